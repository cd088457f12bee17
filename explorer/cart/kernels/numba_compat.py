"""Every private name of Numba that the engine uses. Tests notice if one stops working."""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import EnumMeta
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils, config, serialize, types
from numba.extending import intrinsic, is_jitted

NO_ALLOCATION = {"_nrt": False, "no_cfunc_wrapper": True}
"""Compile without reference counting, and without a wrapper for C callers."""
NO_PYTHON_CALLER: dict[str, Any] = {"no_cpython_wrapper": True}


def cache_on_disk(compiled: Any) -> None:
    """Keep a kernel's machine code between runs, if any folder can be written."""
    with suppress(RuntimeError, OSError):
        compiled._cache = _MendingCache(compiled.py_func, compiled.targetoptions)


def compile_once(compiled: Any) -> None:
    """Stop Numba from compiling a function again for each constant that a kernel passes to it."""
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: template(tuple(map(types.unliteral, args)), kws)


def fingerprint(function: Callable[..., Any]) -> bytes:
    """A digest of a function's code, and of each function, constant and record that it reaches.

    Numba's own cache watches only the kernel's file, though it compiles in all of these.
    """
    return hashlib.sha256("\n".join(_describe(function, set())).encode()).digest()


def _describe(thing: Any, seen: set[int]) -> Iterator[str]:
    if is_jitted(thing):
        yield repr(thing.targetoptions)
        thing = thing.py_func
    if isinstance(thing, FunctionType):
        if id(thing) not in seen:
            seen.add(id(thing))
            yield from _describe_code(thing.__code__, thing.__globals__, seen)
            yield from _describe((thing.__defaults__, *thing.__annotations__.values()), seen)
    elif isinstance(thing, tuple):
        for item in thing:
            yield from _describe(item, seen)
    elif isinstance(thing, EnumMeta):
        yield repr(thing.__members__)
    elif isinstance(thing, type) and hasattr(thing, "_fields"):
        yield repr(thing._fields)
        yield from _describe(tuple(thing.__annotations__.values()), seen)
    elif isinstance(thing, np.ndarray):
        yield repr((thing.dtype, thing.tolist()))
    elif isinstance(thing, frozenset):
        yield repr(sorted(map(repr, thing)))
    elif not (callable(thing) or isinstance(thing, ModuleType)):
        yield repr(thing)


def _describe_code(code: CodeType, scope: dict[str, Any], seen: set[int]) -> Iterator[str]:
    yield repr((code.co_code, code.co_names))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _describe_code(constant, scope, seen)
        else:
            yield from _describe(constant, seen)
    for name in code.co_names:
        value = scope.get(name)
        if isinstance(value, ModuleType):
            value = tuple(map(vars(value).get, code.co_names))
        yield from _describe(value, seen)


class _SealedResults(caching.CompileResultCacheImpl):
    """Stores machine code under a checksum: LLVM would crash on damaged code, or run stale code."""

    source: Callable[[], bytes]

    def reduce(self, result: Any) -> tuple[bytes, bytes]:
        payload = serialize.dumps(super().reduce(result))
        return self._seal(payload), payload

    def rebuild(self, context: Any, stored: tuple[bytes, bytes]) -> Any:
        seal, payload = stored
        if seal != self._seal(payload):
            return None
        return super().rebuild(context, pickle.loads(payload))

    def _seal(self, payload: bytes) -> bytes:
        return hashlib.sha256(self.source() + payload).digest()


class _MendingCache(caching.FunctionCache):
    """A cache whose faults cost a compile, which also replaces what was damaged."""

    _impl_class = _SealedResults

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function)
        settings = repr((options, vars(config)["BOUNDSCHECK"])).encode()
        # Not yet: a kernel may call a function that is defined below it.
        self._impl.source = lambda: fingerprint(function) + settings + _OWN_SOURCE

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method first imports all of Numba's compiler, and SciPy. Code that never
            # allocates runs without them, which spares each command a third of a second.
            return self._load_overload(signature, context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        # Saving reads the index first, which is still damaged if it could not be replaced.
        with suppress(Exception):
            super().save_overload(signature, result)


_OWN_SOURCE = Path(__file__).read_bytes()
"""Stands for the intrinsic below, whose code `fingerprint` cannot reach."""


@intrinsic
def _prefetch(typing_context: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(array)(context, builder, arguments[0]).data
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # Read, keep close, data.
        operands = [builder.bitcast(start, cgutils.voidptr_t), *flags]
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, operands)
        return context.get_dummy_value()

    return numba.void(array), emit


def _no_prefetch(array: np.ndarray) -> None:
    """Plain Python has no use for the hint."""


prefetch: Any = _no_prefetch if vars(config)["DISABLE_JIT"] else _prefetch
"""Start loading an array's first items. It saves a third of `tally_levels` on large tables."""
