"""Bytes to a typed table, beside `pandas.read_csv` with its default options.

Each reading runs in a process of its own, so that its peak memory can be told apart.
"""

import io
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Result, agree
from explorer.tables.read import read_table

MEGABYTES, ROUNDS = 100, 5


def numbers(random: np.random.Generator, rows: int, columns: int = 10) -> pd.DataFrame:
    frame = pd.DataFrame(random.normal(50, 20, (rows, columns)).round(4)).add_prefix("x")
    return frame.assign(label=np.where(frame["x0"] + frame["x1"] > 100, "yes", "no"))


def mixed(random: np.random.Generator, rows: int) -> pd.DataFrame:
    """An export of orders: an ID, dates, categories, counts, amounts and blanks."""
    return pd.DataFrame(
        {
            "order": [f"A{number:09d}" for number in random.integers(10**9, size=rows)],
            "day": np.datetime64("2020-01-01") + random.integers(1500, size=rows),
            "city": random.choice([f"City {number}" for number in range(200)], rows),
            "plan": random.choice(["basic", "plus", "pro, yearly"], rows),
            "age": random.integers(18, 90, rows),
            "visits": random.poisson(8, rows),
            "amount": random.lognormal(4, 1, rows).round(2),
            "score": np.where(random.random(rows) < 0.1, np.nan, random.random(rows).round(5)),
            "left": random.choice(["yes", "no"], rows),
        }
    )


TABLES: dict[str, Callable[[np.random.Generator, int], pd.DataFrame]] = {
    "10 number columns": numbers,
    "dates, text and numbers": mixed,
    "1,000 number columns": lambda random, rows: numbers(random, rows, 1000),
}


def write(table: str, path: Path, megabytes: float) -> None:
    import pyarrow as pa
    from pyarrow import csv

    random = np.random.default_rng(0)
    row_bytes = len(TABLES[table](random, 1000).to_csv(index=False, header=False)) / 1000
    frame = TABLES[table](random, int(megabytes * 1e6 / row_bytes))
    if TABLES[table] is mixed:
        frame.to_csv(path, index=False)
    else:  # Many times quicker, where nothing needs quotes.
        csv.write_csv(pa.table(frame), path, csv.WriteOptions(quoting_style="none"))


def peak_bytes() -> int:
    status = Path("/proc/self/status")
    if status.exists():  # On Linux, getrusage starts from the parent's peak.
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure(reader: str, path: Path) -> None:
    """Prints the seconds, the peak memory over the file's size (its bytes included), and rows."""
    before = peak_bytes()
    data = path.read_bytes()
    start = time.perf_counter()
    frame = read_table(data, path.name).frame if reader == "ours" else pd.read_csv(io.BytesIO(data))
    print(time.perf_counter() - start, (peak_bytes() - before) / len(data), len(frame))


def reading() -> Iterator[Result | str]:
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        for table in TABLES:
            path = Path(folder, "table.csv")
            write(table, path, MEGABYTES)
            command = [sys.executable, "-m", "benchmarks.reading", str(path)]
            runs = [
                [subprocess.check_output([*command, who]).split() for who in ("ours", "pandas")]
                for _ in range(ROUNDS)
            ]
            seconds, memory, rows = np.median(np.array(runs, dtype=float), axis=0).T
            agree("Rows read", *rows, 0)
            yield Result(f"Read a {MEGABYTES} MB CSV, {table}", "`pandas.read_csv`", *seconds, 1.5)
            peaks.append(f"{memory[0]:.1f}×")
    yield f"Peak memory while reading those files: {', '.join(peaks)} their size (target 6×)."


if __name__ == "__main__":
    measure(sys.argv[2], Path(sys.argv[1]))
