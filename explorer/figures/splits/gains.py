"""Gain against every candidate split of one feature, above the rows that it would divide."""

from dataclasses import replace
from typing import Any

import numpy as np

from explorer.arrays import Floats, Ints, thinned
from explorer.cart.model import Model
from explorer.cart.ties import ties
from explorer.explain.arithmetic import Unit, in_unit, measure_name
from explorer.explain.candidates import Sweep
from explorer.explain.wording import question
from explorer.figures.common import palette, plots
from explorer.figures.common.axes import Axis, axis_of
from explorer.figures.common.sweeps import (
    axis_for,
    curve,
    line_layout,
    missing_label,
    on_axis,
    short_numbers,
)
from explorer.number_format import rounded
from explorer.quantities import bare_unit
from explorer.text import counted

MOST_BARS = 60
MOST_DOTS = 400
MOST_STACKED, TALLEST_STACK = 30, 4
SHOWN_CLASSES = 8
GAIN_DOMAIN, ROWS_DOMAIN = (0.4, 1.0), (0.0, 0.35)
HEADROOM = 1.18


def gain_figure(
    model: Model,
    line: Sweep,
    best: float,
    unit: Unit = "bits",
    stops: Ints | None = None,
    hidden: bool = False,
) -> plots.Figure:
    """A feature's gain curve above the node's rows.

    `best` is the most that any feature gains at the node. `hidden` draws only the rows.
    """
    axis, factor = axis_for(line), in_unit(line.node_rows.criterion, unit)
    stops = line.stops() if stops is None else stops
    rows, upright = _row_traces(model, line, axis)
    layout: dict[str, Any] = {
        "xaxis": line_layout(axis) | {"anchor": "y2"},
        "yaxis2": upright | {"domain": (0, 1) if hidden else ROWS_DOMAIN},
        "annotations": missing_label(axis),
        "margin": {"l": 58, "r": 12, "t": 24, "b": 42},
        "barmode": "stack",
        "dragmode": False,
    }
    alt = f"{counted(len(line.places), 'row')} along {line.column.name}."
    if hidden:
        return plots.figure(rows, alt, **layout)

    top = max(best, line.gain.max(initial=0), np.nan_to_num(line.candidates.gain_is_missing))
    top = (top or line.node_rows.impurity or 1) * factor * HEADROOM
    squares = bare_unit(model.target, squared=True) if model.task == "regression" else ""
    layout["yaxis"] = _upright(
        f"Gain in {squares}" if squares else "Gain", domain=GAIN_DOMAIN, range=[-top / 30, top]
    )
    traces, keys = _gain_traces(line, axis, stops, factor, best)
    if len(line.peaks):
        peak = int(line.peaks[0])
        alt += (
            f" Gain in {measure_name(line.node_rows.criterion, unit)} peaks at "
            f"{rounded(line.gain[peak] * factor)}, for {question(line.condition(peak), 3)}."
        )
    if len(stops) < len(line):
        keys.append(f"{len(stops)} of {len(line):,} candidates drawn")
    if ((line.places < axis.low) | (line.places > axis.high)).any():
        keys.append("far values are drawn at the ends")
    if len(keys) < 2:
        keys.append("Gain: how much less mixed the rows become")
    key = "".join(f"<span>{text}</span>" for text in keys)
    return plots.figure(traces + rows, alt, key=key, **layout)


def _gain_traces(
    line: Sweep, axis: Axis, stops: Ints, factor: float, best: float
) -> tuple[list[dict[str, Any]], list[str]]:
    """The gain curve with its peaks and variants, and a key entry in HTML for each extra one."""
    faint = {"color": palette.MUTED, "width": 1.5}
    traces, keys = [], []
    if not line.allowed.all():
        unlimited = replace(line, node_rows=line.node_rows.unlimited())
        traces.append(curve(unlimited, axis, stops, factor, **faint, dash="dot"))
        keys.append("┈ leaves too few rows")
    if line.missing and len(line):
        other = line.other_side()
        traces.append(curve(other, axis, other.stops(), factor, **faint) | {"mode": "lines"})
        side = "yes" if other.missing_left else "no"
        keys.append(f'<b style="color:{palette.MUTED}">━</b> if missing rows answer {side}')
    traces.append(curve(line, axis, stops, factor, color=palette.INK, width=2) | {"name": "Gain"})

    peaks = line.peaks[:MOST_BARS] if line.gain.max(initial=0) > 0 else line.peaks[:1]
    tops = [(line.positions[peak], line.gain[peak]) for peak in peaks]
    if 0 < line.missing < len(line.places):
        tops.append((np.nan, line.candidates.gain_is_missing))
    wins = np.zeros(0, dtype=bool)
    if tops and line.node_rows.impurity > 0:
        x, y = np.array(tops).T
        wins = ties(y, best, line.node_rows.impurity) & ties(best, y, line.node_rows.impurity)
        marker = {
            "symbol": np.where(wins, "star", "circle").tolist(),
            "size": np.where(wins, 15, 8).tolist(),
            "color": palette.INK,
            "opacity": 1,
        }
        at = {"x": axis.plotted(on_axis(axis, x)), "y": short_numbers(y * factor)}
        traces.append(at | {"mode": "markers", "marker": marker, "name": "Peak"})
        keys.insert(0, _winners(int(wins.sum())))
    if best > 0 and not wins.any():
        level = {"x": axis.plotted(axis.range), "y": [best * factor] * 2, "mode": "lines"}
        traces.append(level | {"line": faint | {"dash": "dash"}, "name": "Best"})
    return [trace | {"hoverinfo": "skip"} for trace in traces], keys


def _winners(count: int) -> str:
    if count > 1:
        return "★ a tie for the best split: CART takes the first"
    return "★ the best split" if count else "╌ the best gain of any feature"


def _row_traces(
    model: Model, line: Sweep, axis: Axis
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Bars or stacks of the classes, or the target as dots; and the axis up their side."""
    y, quiet = line.node_rows.y, {"yaxis": "y2", "hoverinfo": "skip"}
    if model.task == "regression":
        scale, shown = palette.scale_of(model), thinned(np.arange(len(y)), MOST_DOTS)
        assert scale
        x = on_axis(axis, line.places[shown] + np.sin(shown * 12.9898) * axis.scatter)
        marker = {"color": [scale.colour(value) for value in y[shown].tolist()], "size": 5}
        dots = {"x": axis.plotted(x), "y": y[shown].tolist(), "mode": "markers", "marker": marker}
        ticks = plots.short_ticks(np.abs(y).max()) | axis_of(model.target, y).unit_ticks()
        return [dots | quiet], _upright(plots.label(model.target.name, 14), nticks=3, **ticks)

    centres, width, bar_of = _bars(axis, line.places)
    if len(y) <= MOST_STACKED and np.bincount(bar_of).max() <= TALLEST_STACK:
        return [_stacks(axis.plotted(centres[bar_of]), bar_of, y) | quiet], _upright(
            "Rows", range=[0.3, TALLEST_STACK + 0.7], showticklabels=False, showgrid=False
        )
    commonest = np.argsort(-np.bincount(y), kind="stable")[:SHOWN_CLASSES]
    layers = [(palette.class_colour(code), y == code) for code in np.sort(commonest).tolist()]
    layers.append((palette.MUTED, ~np.isin(y, commonest)))
    bars = {"type": "bar", "x": axis.plotted(centres), "width": axis.plotted([width])[0]} | quiet
    look = {"line": {"width": 0}}
    traces = [
        bars | {"y": np.bincount(bar_of[rows], None, len(centres)), "marker": {"color": c} | look}
        for c, rows in layers
        if rows.any()
    ]
    few = {"dtick": 1} if np.bincount(bar_of).max() < 4 else {"nticks": 3}
    return traces, _upright("Rows", **few)


def _stacks(x: list[float | None], bar_of: Ints, y: Ints) -> dict[str, Any]:
    """A marker for each row, stacked in its bar, for when there are few enough to count."""
    heights = np.tril(bar_of[:, None] == bar_of).sum(axis=1)
    marker = {
        "color": list(map(palette.class_colour, y.tolist())),
        "symbol": list(map(palette.class_shape, y.tolist())),
        "size": 11,
    }
    return {"x": x, "y": heights.tolist(), "mode": "markers", "marker": marker}


def _bars(axis: Axis, places: Floats) -> tuple[Floats, float, Ints]:
    """Centres, width and each row's bar: a bar for each value if they are few, or equal bins."""
    spots, length = on_axis(axis, places), axis.high - axis.low
    if len(np.unique(spots[: 20 * MOST_BARS])) <= MOST_BARS:
        centres, bar_of = np.unique(spots, return_inverse=True)
        if len(centres) <= MOST_BARS + 1:
            gap = float(np.diff(centres).min(initial=length))
            widest = 0.7 if axis.lanes else length / 25
            return centres, min(max(gap * 0.8, length / 130), widest), bar_of
    width = length / MOST_BARS
    bar_of = np.minimum((spots - axis.low) / width, MOST_BARS - 1).astype(np.int64)
    centres = np.append(axis.low + width * (np.arange(MOST_BARS) + 0.5), np.nan)
    return on_axis(axis, centres), width * 0.9, np.where(np.isnan(places), MOST_BARS, bar_of)


def _upright(title: str, **more: Any) -> dict[str, Any]:
    fixed = {"fixedrange": True, "automargin": False, "tickfont": {"size": 12}}
    return plots.axis("", **fixed | more) | {"title": {"text": title, "font": {"size": 13}}}
