"""How kernels are compiled and cached. Numba reads its settings once, so some start a process."""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core.errors import NumbaError

from explorer.cart.kernels.jit import inner, kernel
from explorer.cart.kernels.numba_compat import prefetch
from scripts.compile_kernels import compile_kernels
from tests import support

pytestmark = pytest.mark.slow

HELPER = """
from typing import NamedTuple
from explorer.cart.kernels.jit import inner
from constant import STEP

class Pair(NamedTuple):
    first: int
    second: int

@inner
def stepped(pair: Pair):
    return pair.first + STEP
"""
MAIN = """
from explorer.cart.kernels.jit import kernel
from helper import Pair, stepped

@kernel
def answer(pair):
    return stepped(pair)

print(answer(Pair(first=40, second=0)), "loaded" if answer.stats.cache_hits else "compiled")
"""


def python(*arguments, **settings):
    plain = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=support.CHECKOUT,
        env=plain | {"PYTHONPATH": str(support.CHECKOUT)} | settings,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout[-100:]
    return done.stdout.strip()


@pytest.fixture
def program(tmp_path):
    """A small program that prints its kernel's answer, and whether it came from the cache."""
    for name, source in {"constant": "STEP = 2", "helper": HELPER, "main": MAIN}.items():
        (tmp_path / f"{name}.py").write_text(source)
    return tmp_path / "main.py"


@pytest.fixture
def run(program, monkeypatch, capsys):
    """Runs `program` in this process, with all of its modules read anew."""
    monkeypatch.syspath_prepend(program.parent)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(program.with_name("cache")))

    def forget():
        for name in "constant", "helper", "main":
            sys.modules.pop(name, None)

    def run_again():
        forget()
        import_module("main")
        printed = capsys.readouterr()
        assert printed.err == ""
        return printed.out.strip()

    yield run_again
    forget()


def test_no_kernel_indexes_out_of_bounds(cache):
    # The folder outlives the run, so the engine compiles with checks only after it changes.
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(cache.mkdir("bounds-checked"))}
    assert python("-m", "tests.cart.extremes", 400, **checked).endswith("seed 399")


def test_the_bounds_check_reaches_inner_kernels(tmp_path):
    (tmp_path / "overrun.py").write_text(
        "import numpy as np\n"
        "from explorer.cart.kernels.jit import exposed\n"
        "from explorer.cart.kernels.presort import LABEL_BITS\n"
        "from explorer.cart.kernels.split import partition\n"
        "rows = np.arange(3) << LABEL_BITS\n"
        "try: exposed(partition)(rows, np.zeros(2, np.uint8), rows.copy())\n"
        "except IndexError: print('caught')\n"
    )
    settings = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert python(tmp_path / "overrun.py", **settings) == "caught"


def test_plain_python_grows_the_same_trees():
    program = """
from explorer.cart.cut import Limits, trim
from explorer.cart.grow import Draw, grow
from explorer.cart.kernels.presort import presort
from tests.cart.oracle import random_problem
for seed in range(30):
    X, columns, y, classes, weights, criterion = random_problem(seed, 600 if seed < 3 else None)
    data, limits = presort(X, columns, y, classes), Limits(4, ccp_alpha=1e-3)
    tree = trim(grow(data, criterion, limits, weights, draw=Draw(2, seed)), limits)
    print(tree.feature.tolist(), tree.apply(X).tolist())
"""
    assert python("-c", program, NUMBA_DISABLE_JIT="1") == python("-c", program)


def test_another_process_loads_the_cache_unless_it_checks_bounds(run, program):
    folders = os.pathsep.join(map(str, (support.CHECKOUT, program.parent)))
    settings = {"NUMBA_CACHE_DIR": numba.config.CACHE_DIR, "PYTHONPATH": folders}
    assert run() == "42 compiled"
    assert python("-c", "import main", **settings) == "42 loaded"
    assert python("-c", "import main", **settings, NUMBA_BOUNDSCHECK="1") == "42 compiled"


def test_every_cached_kernel_runs_without_numbas_compiler():
    compile_kernels()
    program = "import sys, scripts.compile_kernels as k; k.compile_kernels(); print(*sys.modules)"
    loaded = python("-c", program, NUMBA_CACHE_DIR=numba.config.CACHE_DIR).split()
    assert "numba.core.caching" in loaded
    assert "numba.np.arraymath" not in loaded


@pytest.mark.filterwarnings("error")
def test_the_cache_sees_a_change_in_anything_that_a_kernel_reaches(run, tmp_path):
    assert [run(), run()] == ["42 compiled", "42 loaded"]
    (tmp_path / "constant.py").write_text("STEP = 3")
    assert run() == "43 compiled"
    helper = HELPER.replace("+ STEP", "- STEP")
    (tmp_path / "helper.py").write_text(helper)
    assert run() == "37 compiled"
    helper = helper.replace("first: int\n    second: int", "second: int\n    first: int")
    (tmp_path / "helper.py").write_text(helper)
    assert run() == "37 compiled"
    (tmp_path / "helper.py").write_text(helper + "# A comment changes nothing.")
    assert run() == "37 loaded"


def cut_short(path: Path):
    path.write_bytes(path.read_bytes()[:40])


def scramble(path: Path):
    stored = bytearray(path.read_bytes())
    stored[400:420] = bytes(byte ^ 0xFF for byte in stored[400:420])
    path.write_bytes(stored)


def block(path: Path):
    path.unlink()
    path.mkdir()


@pytest.mark.filterwarnings("error")
def test_a_damaged_cache_mends_itself_and_an_unwritable_one_is_passed_by(run, tmp_path):
    run()
    (index,), (code,) = tmp_path.rglob("*.nbi"), tmp_path.rglob("*.nbc")
    for damage, path in (cut_short, index), (cut_short, code), (scramble, code):
        damage(path)
        assert run() == "42 compiled"
    assert run() == "42 loaded"
    for path in code, index:
        block(path)
        assert run() == "42 compiled"


def test_a_kernel_runs_with_no_folder_to_cache_in():
    scope = {}
    exec("def doubled(x): return 2 * x", scope)  # Code with no file has nowhere to be cached.
    assert kernel(scope["doubled"])(4) == 8


def test_numba_still_honours_the_private_options():
    with pytest.raises(NumbaError, match="NRT"):
        kernel(lambda: np.zeros(3).sum())()
    helper = inner(lambda x: x + 1)
    helper.compile("(int64,)")
    (code,) = helper.inspect_llvm().values()
    assert "cpython" not in code
    assert "cfunc" not in code


def test_the_prefetch_hint_reaches_llvm():
    hinted = inner(lambda values: prefetch(values))
    hinted.compile("(int64[::1],)")
    assert "call void @llvm.prefetch" in next(iter(hinted.inspect_llvm().values()))


def test_an_inner_kernel_compiles_once_whatever_constants_it_is_given():
    helper = inner(lambda x: x + 1)
    assert inner(lambda: helper(1) + helper(2)).compile("()")
    assert len(helper.signatures) == 1
