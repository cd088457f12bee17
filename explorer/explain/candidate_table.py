"""Every candidate split of a node as a table."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.constants import ALL_SUBSETS_UP_TO
from explorer.cart.grow import midpoint
from explorer.cart.node_rows import NodeRows
from explorer.cart.survey import Subsets
from explorer.explain.arithmetic import Unit, in_unit, measure_name
from explorer.explain.candidates import Sweep, surveyed, sweep
from explorer.explain.wording import cell
from explorer.schema import Column

COLUMNS = ("feature", "question", "threshold", "last yes", "first no", "missing", "rows yes")
ASKS_THRESHOLD, ASKS_MISSING = "<= threshold", "is missing"
MOST_DOWNLOADED = 200_000
"""Past this many candidates, the download keeps each feature's best."""


def candidate_table(
    node_rows: NodeRows,
    features: Iterable[int] | None = None,
    unit: Unit = "bits",
    most: int | None = None,
) -> pd.DataFrame:
    """A table with a row for each candidate, in column order and then by rising threshold.

    "allowed" is false where a side would have less than a leaf needs. With `most`, each
    feature keeps only that many: its allowed candidates first, and of those the best.
    """
    features = range(len(node_rows.data.columns)) if features is None else features
    parts = [_best(list(_parts(node_rows, feature, most)), most) for feature in features]
    if len({part["threshold"].dtype for part in parts if "threshold" in part}) > 1:
        parts = [_all_text(part) for part in parts]
    table = pd.concat(parts, ignore_index=True).dropna(axis="columns", how="all")
    allowed = table.get("allowed", False)
    table = table.reindex(columns=[*(c for c in COLUMNS[:-1] if c in table), COLUMNS[-1], "gain"])
    table.insert(len(table.columns) - 1, "rows no", len(node_rows.rows) - table["rows yes"])
    table["gain"] *= in_unit(node_rows.criterion, unit)
    table["allowed"] = allowed
    return table.rename(columns={"gain": f"gain in {measure_name(node_rows.criterion, unit)}"})


def download_limit(node_rows: NodeRows) -> int | None:
    """The `most` that keeps the whole table to `MOST_DOWNLOADED` rows; None if it needs no cut."""
    columns = node_rows.data.columns
    share = max(MOST_DOWNLOADED // len(columns), 1)
    levels = min(max(len(column.levels) for column in columns) + 1, ALL_SUBSETS_UP_TO)
    thresholds = len(node_rows.rows) * (2 if np.isnan(node_rows.data.X.min()) else 1)
    return share if max(thresholds, 2 ** (levels - 1)) > share else None


def _best(parts: list[dict[str, Any]], most: int | None) -> pd.DataFrame:
    table = pd.concat(map(pd.DataFrame, parts), ignore_index=True)
    return table.iloc[_kept(table["gain"].to_numpy(), table["allowed"].to_numpy(), most)]


def _kept(gain: Floats, allowed: Bools, most: int | None) -> Ints:
    """Rising positions of the `most` best candidates."""
    if most is None or len(gain) <= most:
        return np.arange(len(gain))
    return np.sort(np.lexsort([-gain, ~allowed])[:most])


def _parts(node_rows: NodeRows, feature: int, most: int | None) -> Iterator[dict[str, Any]]:
    column = node_rows.data.columns[feature]
    named = {"feature": column.name}
    if column.kind == "category" and not column.ordered:
        yield named | _subsets(node_rows, feature)
        return
    line = sweep(node_rows, feature)
    low, high = line.candidates.low, line.candidates.high
    if column.ordered:
        low, high = line.lanes[:-1], line.lanes[1:]
    sides = sorted([line, line.other_side()], key=lambda side: side.missing_left)
    for side in sides if line.missing else [line]:
        # Cut before wording the thresholds, which is the slow part.
        kept = _kept(side.gain, side.allowed, most)
        middle = np.array(list(map(midpoint, low[kept].tolist(), high[kept].tolist())))
        ends = {"threshold": middle, "last yes": low[kept], "first no": high[kept]}
        ends = {name: _cells(column, values) for name, values in ends.items()}
        missing = ("yes" if side.missing_left else "no") if line.missing else None
        scored = {"missing": missing, "rows yes": side.rows_left[kept], "gain": side.gain[kept]}
        yield named | {"question": ASKS_THRESHOLD} | ends | scored | {"allowed": side.allowed[kept]}
    if 0 < line.missing < len(node_rows.rows):
        allowed = node_rows.allows_split(np.isnan(line.places))
        alone = {"missing": "yes", "rows yes": line.missing, "allowed": allowed}
        yield named | {"question": ASKS_MISSING, "gain": [line.candidates.gain_is_missing]} | alone


def _subsets(node_rows: NodeRows, feature: int) -> dict[str, Any]:
    """Every subset where the engine can try them all, and else the cuts of the levels in order."""
    column, found = (
        node_rows.data.columns[feature],
        surveyed(node_rows.unlimited(), feature).candidates,
    )
    assert isinstance(found, Subsets)
    if not len(found.gain):
        return _cuts(sweep(node_rows, feature))
    _, level_of, sizes = np.unique(
        node_rows.values(feature), return_inverse=True, return_counts=True
    )
    rows_yes, weights = found.chosen @ sizes, np.bincount(level_of, node_rows.weights_or_ones)
    names = np.array([cell(column, code) for code in found.levels], dtype=object)
    return {
        "question": ["is " + " or ".join(names[chosen]) for chosen in found.chosen],
        "rows yes": rows_yes,
        "allowed": node_rows.allows(rows_yes, found.chosen @ weights),
        "gain": np.nan_to_num(found.gain),
    }


def _cuts(line: Sweep) -> dict[str, Any]:
    # Naming every level on the yes side would take room by the square of their number.
    names = [cell(line.column, code) for code in line.lanes[:-1]]
    questions = [
        f"is {name} or any category above" if i else f"is {name}" for i, name in enumerate(names)
    ]
    return {
        "question": questions,
        "rows yes": line.rows_left,
        "gain": line.gain,
        "allowed": line.allowed,
    }


def _cells(column: Column, values: Floats) -> Any:
    if column.kind == "number" and not column.clock:
        return values
    return pd.array([cell(column, value) for value in values.tolist()], dtype="str")


def _all_text(part: pd.DataFrame) -> pd.DataFrame:
    """Numbers share a column with dates or categories."""
    return part.astype({name: "str" for name in COLUMNS[2:5] if name in part})
