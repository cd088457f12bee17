"""SQLite, DuckDB and a private PostgreSQL server, each answering a query over a table `data`."""

import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from datetime import date, datetime
from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa

from tests.support import unused_port

_POSTGRES_TYPES = {
    float: "DOUBLE PRECISION",
    int: "BIGINT",
    bool: "BOOLEAN",
    date: "DATE",
    datetime: "TIMESTAMP",
}


def postgres_programs():
    """The folder that holds initdb, which Debian keeps off PATH. Raises if there is none."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=0
    )
    assert found, "PostgreSQL is not installed. Run `make test`."
    return Path(found).resolve().parent


@contextmanager
def running_postgres():
    """A connection to a new server on a free loopback port, in Berlin's time zone."""
    import psycopg

    programs, port = postgres_programs(), unused_port()
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        password = os.urandom(16).hex()
        Path(folder, "password").write_text(password)
        place = {"cwd": folder, "user": user, "stdout": subprocess.DEVNULL}
        options = ["-Utest", "-Amd5", "--pwfile=password", "-EUTF8", "--no-locale", "--no-sync"]
        subprocess.run([programs / "initdb", "-Ddata", *options], check=True, **place)
        options = [
            "-h127.0.0.1",
            f"-p{port}",
            "-k",
            "",
            "-F",
            "--timezone=Europe/Berlin",
            "--jit=0",
        ]
        with subprocess.Popen([programs / "postgres", "-Ddata", *options], **place) as server:
            try:
                ready = [programs / "pg_isready", "-q", "-h127.0.0.1", f"-p{port}", "-Utest"]
                while subprocess.run(ready).returncode:
                    assert server.poll() is None, "PostgreSQL did not start."
                    time.sleep(0.1)
                address = f"postgresql://test:{password}@127.0.0.1:{port}/postgres"
                with psycopg.connect(address, autocommit=True) as connection:
                    yield connection
            finally:
                server.send_signal(signal.SIGINT)


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'


def ask_sqlite(query, cells, declared=""):
    names = ", ".join(f"{_quoted(name)} {declared}" for name in cells)
    rows = [
        [value.isoformat() if isinstance(value, date) else value for value in row]
        for row in zip(*cells.values(), strict=True)
    ]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE data ({names})")
        database.executemany(f"INSERT INTO data VALUES ({','.join('?' * len(cells))})", rows)
        return [row[0] for row in database.execute(f"SELECT prediction FROM ({query})")]


@cache
def _duckdb():
    """One database for all queries: opening it takes longer than most of them."""
    database = duckdb.connect(config={"threads": 1})
    database.execute("SET GLOBAL TimeZone = 'Europe/Berlin'")
    return database


def ask_duckdb(query, cells):
    """`cells` may be the path of a CSV file, whose types DuckDB then guesses."""
    with _duckdb().cursor() as database:
        database.begin()  # Closing rolls it back.
        if isinstance(cells, Path):
            database.read_csv(cells, header=True).create("data")
        else:
            database.register("data", pa.table(cells))
        return [row[0] for row in database.execute(f"SELECT prediction FROM ({query})").fetchall()]


def ask_postgres(connection, query, cells, declared=None):
    def type_of(values):
        return _POSTGRES_TYPES.get(type(next((v for v in values if v is not None), "")), "TEXT")

    names = ", ".join(f"{_quoted(name)} {declared or type_of(cells[name])}" for name in cells)
    with connection.transaction(force_rollback=True), connection.cursor() as cursor:
        cursor.execute(f"CREATE TABLE data ({names})")
        with cursor.copy("COPY data FROM STDIN") as copy:
            for row in zip(*cells.values(), strict=True):
                copy.write_row(row)
        return [row[-1] for row in cursor.execute(query)]
