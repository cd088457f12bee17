"""Plotting a sweep, which is every candidate split of one feature: its axis and its gain curve."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.explain.candidates import Sweep
from explorer.explain.wording import cell
from explorer.figures.common import plots
from explorer.figures.common.axes import MARGIN, Axis, axis_of
from explorer.schema import Column

DOTTED_UP_TO = 50
"""A curve with no more candidates than this shows each as a dot."""
TAIL = 0.01
MOST_NAMED_LANES = 24


def axis_for(line: Sweep) -> Axis:
    """The axis on which a sweep's places and positions lie."""
    among = tuple(column.name for column in line.node_rows.data.columns)
    if line.column.kind != "category":
        axis = replace(axis_of(line.column, line.places), scatter=0.0, among=among)
        return _without_tails(axis, line)
    names = tuple(cell(line.column, code) for code in line.lanes)
    column, lanes = Column(line.column.name, "category", names), tuple(range(len(names)))
    return Axis(column, -0.5, max(len(names), 1) - 0.5, lanes, 0.3, line.missing > 0, among)


def _without_tails(axis: Axis, line: Sweep) -> Axis:
    """The axis less a few far values that would squeeze the rest, unless the peak is among them."""
    sample = line.places[:: len(line.places) // 5000 + 1]
    sample = np.sort(sample[~np.isnan(sample)])
    tail = int(len(sample) * TAIL)
    if not tail:
        return axis
    kept = np.clip(
        [sample[tail], sample[-1 - tail], *line.positions[line.peaks[:1]]], axis.low, axis.high
    )
    low, high = float(kept.min()), float(kept.max())
    if not 0 < high - low < (axis.high - axis.low) / 2:
        return axis
    return replace(axis, low=low - (high - low) * MARGIN, high=high + (high - low) * MARGIN)


def on_axis(axis: Axis, positions: Floats) -> Floats:
    """Positions clipped to the axis's ends, with NaN in the lane for missing values."""
    clipped = np.clip(positions, axis.low, axis.high)
    return np.where(np.isnan(positions), sum(axis.missing_span) / 2, clipped)


def line_layout(axis: Axis, letters: int = 56) -> dict[str, Any]:
    """An axis that keeps its place, with room for this many letters of category names."""
    layout: dict[str, Any] = axis.layout()
    layout |= {"fixedrange": True, "automargin": False, "tickangle": 0}
    if len(axis.lanes) > MOST_NAMED_LANES:
        name = plots.label(axis.column.name, 30, axis.among)
        title = f"{name}: {len(axis.lanes):,} categories in a row"
        layout |= {"tickvals": [], "ticktext": [], "title": {"text": title}}
    elif axis.lanes:
        ticks = list(range(0, len(axis.lanes), math.ceil(len(axis.lanes) / (letters // 7))))
        room = letters // max(len(ticks) + axis.has_missing, 1)
        names = [plots.label(axis.column.levels[tick], room, axis.column.levels) for tick in ticks]
        layout |= {"tickvals": ticks, "ticktext": names}
    elif "tickvals" in layout:
        # On a narrow screen, a tick at the very start would run into the word "missing".
        start = axis.low + (axis.high - axis.low) / 25
        early = sum(tick < start for tick in layout["tickvals"])
        layout |= {key: layout[key][early:] for key in ("tickvals", "ticktext") if key in layout}
    return layout


def missing_label(axis: Axis, xref: str = "x") -> list[dict[str, Any]]:
    """The annotation that names the lane for missing values, if there is one."""
    where = {"x": axis.plotted(on_axis(axis, np.array([np.nan])))[0], "xref": xref}
    below = {"y": 0, "yref": "paper", "yanchor": "top", "showarrow": False, "font": {"size": 12}}
    return [{"text": "missing"} | where | below] if axis.has_missing else []


def curve(line: Sweep, axis: Axis, stops: Ints, factor: float, **look: Any) -> dict[str, Any]:
    """A trace of the allowed candidates' gains, times `factor`."""
    gain = np.where(line.allowed, line.gain, np.nan)[stops] * factor
    mode = "lines+markers" if len(stops) <= DOTTED_UP_TO else "lines"
    x = axis.plotted(on_axis(axis, line.positions[stops]))
    return {"x": x, "y": short_numbers(gain), "mode": mode, "line": look, "marker": {"size": 5}}


def short_numbers(values: Floats) -> list[float | None]:
    """Values to six digits, with None for NaN, to keep a figure's JSON small."""
    return [None if math.isnan(value) else float(f"{value:.6g}") for value in values.tolist()]
