"""Time Tree Explorer beside its peers. A full run rewrites docs/development/speed.md."""

import argparse
import os
import platform
import re
from importlib import import_module, metadata
from pathlib import Path

from benchmarks.harness import Result

PAGE = Path(__file__).parent.parent / "docs/development/speed.md"
FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)
PARTS = {
    "engine": (
        "continuous",
        "on_every_core",
        "varied",
        "small_tables",
        "grids",
        "forest",
        "predict",
        "predict_by_levels",
        "predict_one_row",
        "fit_memory",
    ),
    "peers": ("peers", "peers_on_every_core", "intel_forest"),
    "reading": ("reading",),
    "everyday": ("other_formats", "features"),
    "pictures": ("table_to_picture",),
    "notebook": ("model_to_picture",),
    "tune": ("depth_curve",),
    "forest_page": ("forest_page",),
    "commands": ("commands", "predict_a_file"),
    "browser": ("following_the_hand", "slider_on_a_sample", "slider_on_a_million_rows", "starting"),
    "classroom": ("thirty_at_once", "sixty_at_once", "memory_over_time", "memory_after_leaving"),
}
"""By module, its functions. Each yields rows of the table, or sentences to go below it."""
VERSIONS = (
    "numba",
    "numpy",
    "pandas",
    "streamlit",
    "scikit-learn",
    "lightgbm",
    "xgboost-cpu",
    "ydf",
)


def machine() -> str:
    cpus = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpus.read_text()) if cpus.exists() else None
    packages = ", ".join(f"{name} {metadata.version(name)}" for name in VERSIONS)
    return (
        f"Measured on {os.cpu_count()} cores of {named[1] if named else platform.machine()}, with "
        f"{platform.system()}, Python {platform.python_version()}, {packages}."
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    names = ", ".join(dict.fromkeys(name for pair in PARTS.items() for name in (pair[0], *pair[1])))
    parser.add_argument("parts", nargs="*", help=f"print only these: {names}")
    wanted = set(parser.parse_args().parts)
    if unknown := wanted - set(names.split(", ")):
        parser.error(f"no part is called {unknown.pop()}")

    rows = ["| Work | Beside | Ours | Theirs | Ratio | Target |", "|---|---|--:|--:|--:|---|"]
    notes: list[str] = []
    for module, functions in PARTS.items():
        for function in functions:
            if wanted and not wanted & {module, function}:
                continue
            for found in getattr(import_module(f"benchmarks.{module}"), function)():
                lines = rows if isinstance(found, Result) else notes
                lines.append(found.as_row() if isinstance(found, Result) else f"- {found}")
                print(lines[-1], flush=True)
    if not wanted:
        figures = "\n".join([machine(), "", *rows, "", *notes, ""])
        PAGE.write_text(FIGURES.sub(lambda _: figures, PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
