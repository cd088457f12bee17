"""What it takes to run the app on another computer than the visitor's."""

import os
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.support import CHECKOUT

LIST_UNCOMPILED = """
import gc, pkgutil, runpy
from numba.core.caching import NullCache
from numba.extending import is_jitted
import explorer.cart, explorer.evaluation

runpy.run_path("scripts/compile_kernels.py", run_name="__main__")
for package in (explorer.cart, explorer.evaluation):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        pkgutil.resolve_name(module.name)
kernels = [k for k in gc.get_objects() if is_jitted(k) and not isinstance(k._cache, NullCache)]
assert len(kernels) > 5
inner = {name for k in kernels for name in k.py_func.__code__.co_names}
print([k.__name__ for k in kernels if not k.signatures and k.__name__ not in inner])
"""


@pytest.mark.parametrize(
    ("name", "path", "accept", "status"),
    [
        ("other.example", "/tune", "text/html,*/*", 403),
        ("streamlit.app.other.example", "/", "text/html", 403),
        ("trees.streamlit.app", "/", "text/html", 200),
        ("localhost", "/", "text/html", 200),
        ("other.example", "/_stcore/health", "*/*", 200),
    ],
)
def test_a_page_under_a_refused_name_says_what_to_do(app_url, name, path, accept, status):
    with closing(HTTPConnection("127.0.0.1", urlsplit(app_url).port, timeout=60)) as connection:
        connection.request("GET", path, headers={"Host": name, "Accept": accept})
        response = connection.getresponse()
        assert response.status == status
        if status == 403:
            text = response.read().decode()
            assert response.headers.get_content_type() == "text/plain"
            assert f'"{name}"' in text and "STREAMLIT_SERVER_ALLOWED_HOSTS" in text


def test_the_image_has_every_kernel_compiled():
    environment = os.environ | {"NUMBA_DISABLE_JIT": "0"}
    command = [sys.executable, "-c", LIST_UNCOMPILED]
    assert subprocess.check_output(command, cwd=CHECKOUT, env=environment).strip() == b"[]"
