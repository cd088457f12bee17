from functools import cache

import pytest

from explorer.exports.sql.dialects import Dialect
from tests.databases import running_postgres


@pytest.fixture(scope="session")
def _transpile():
    return cache(Dialect.transpile)


@pytest.fixture(autouse=True)
def _transpile_each_expression_once(_transpile, monkeypatch):
    """The tests write the same SQL again and again. The app keeps none: it holds users' values."""
    monkeypatch.setattr(Dialect, "transpile", _transpile)


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as connection:
        yield connection
