"""How kernels are compiled, and the few small ones that several others use.

Kernels never allocate: their callers hand them every array. That lets them run without Numba's
reference counting, which would cost more than the work in a small node, and compile faster.

With `NUMBA_DISABLE_JIT=1` they run as plain Python, so they must mean the same there: for one,
`int()` a narrow integer before adding it up.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from numba.extending import is_jitted

from explorer.arrays import Floats, Ints
from explorer.cart.kernels.numba_compat import (
    NO_ALLOCATION,
    NO_PYTHON_CALLER,
    cache_on_disk,
    compile_once,
)

Function = TypeVar("Function", bound=Callable[..., Any])
Records = np.ndarray
"""An array with a structured dtype. `records[i]["name"]` works compiled and in plain Python."""

_OPTIONS: dict[str, Any] = {"error_model": "numpy", **NO_ALLOCATION}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if not is_jitted(compiled):
        # Compiled integers wrap round without a word, and the hashes rely on it.
        return np.errstate(all="ignore")(function)
    cache_on_disk(compiled)
    return cast(Function, compiled)


def inner(function: Function, **options: Any) -> Function:
    """Compile a function that only kernels call. A test calls it through `exposed`."""
    compiled = numba.njit(forceinline=True, **NO_PYTHON_CALLER, **_OPTIONS, **options)(function)
    if is_jitted(compiled):
        compile_once(compiled)
    return cast(Function, compiled)


def any_order(function: Function) -> Function:
    """Like `inner`, but SIMD may reorder its sums. Keep out of it any sum that could cancel."""
    return inner(function, fastmath={"reassoc"})


def pasted(function: Function) -> Function:
    """Like `inner`, for a large function with one caller: LLVM then optimises it only there."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def exposed(function: Function) -> Function:
    """An `inner` function as a kernel of its own, which Python can call."""
    return kernel(getattr(function, "py_func", function))


class Cells(NamedTuple):
    """A matrix of either memory order under one type, so that a kernel compiles only once."""

    flat: np.ndarray
    row_step: int
    column_step: int


def cells_of(X: Floats) -> Cells:
    """The cells of `X`. Copies only if `X` is scattered."""
    X = np.asarray(X, dtype=np.float64)
    by_column = X.flags.f_contiguous
    flat = X.ravel("F" if by_column else "C")
    flat.flags.writeable = False
    return Cells(flat, 1, X.shape[0]) if by_column else Cells(flat, X.shape[1], 1)


@inner
def at(index: Any) -> Any:
    """An index that cannot be negative, which spares a hot loop Numba's wrap-around test."""
    return np.uint64(index)


@inner
def shell_sort(values: Ints) -> None:
    """Sort in place. Numba's own sort allocates, and takes seconds to compile."""
    gap = 1
    while gap * 9 < len(values):
        gap = gap * 3 + 1
    while gap > 0:
        for i in range(gap, len(values)):
            value = values[i]
            while i >= gap and values[i - gap] > value:
                values[i] = values[i - gap]
                i -= gap
            values[i] = value
        gap //= 3
