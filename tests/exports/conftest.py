import pytest

from tests.databases import running_postgres


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as connection:
        yield connection
