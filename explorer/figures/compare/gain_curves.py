"""Why two trees chose differently: their gain curves on one plot, and the impurity curves."""

from typing import Any, NamedTuple

import numpy as np

from explorer.cart.cut import Limits
from explorer.cart.node_rows import NodeRows
from explorer.cart.ties import ties
from explorer.experiments.compare import Comparison
from explorer.explain.arithmetic import impurity_of
from explorer.explain.candidates import Sweep
from explorer.explain.edits import edit_for
from explorer.explain.ranking import rank
from explorer.explain.trial import Trial, trial_of
from explorer.explain.wording import question
from explorer.figures.common import palette, plots
from explorer.figures.common.sweeps import axis_for, curve, line_layout, missing_label, on_axis
from explorer.number_format import percent
from explorer.run import Run
from explorer.schema import Criterion
from explorer.text import counted

LOOKS = ({"color": palette.INK, "width": 2}, {"color": palette.ACCENT, "width": 2, "dash": "dash"})


class _Rival(NamedTuple):
    """One of the two trees at a node: its rows, its best gain and the split that it chose."""

    name: str
    look: dict[str, Any]
    node_rows: NodeRows
    best: float
    choice: Trial | None


def rival_gains(pair: Comparison, which: int, names: tuple[str, str]) -> plots.Figure | None:
    """Both trees' gains where they diverge, for each feature that either asks about there.

    Gini and entropy have different scales, so each is drawn as a share of its own best gain.
    None if neither tree asks a question there.
    """
    nodes = int(pair.divergences.a[which]), int(pair.divergences.b[which])
    rivals = list(map(_rival, (pair.a, pair.b), nodes, names, LOOKS))
    lines: list[Sweep] = []
    stars: list[tuple[int, _Rival, Trial]] = []
    for rival in rivals:
        if choice := rival.choice:
            if not (lines and _same_line(lines[0], choice.line)):
                lines.append(choice.line)
            stars.append((len(lines), rival, choice))
    if not lines:
        return None

    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": []}
    axes = list(map(axis_for, lines))
    for panel, (line, axis) in enumerate(zip(lines, axes, strict=True), 1):
        domain = (0, 1) if len(lines) == 1 else (0, 0.48) if panel == 1 else (0.52, 1)
        suffix = "" if panel == 1 else "2"
        layout[f"xaxis{suffix}"] = line_layout(axis, 56 // len(lines)) | {"domain": domain}
        layout["annotations"] += missing_label(axis, f"x{suffix}")
        for rival in rivals:
            own = line.scored_for(rival.node_rows)
            trace = curve(own, axis, own.stops(), 1 / (rival.best or 1), **rival.look)
            named = {"name": plots.label(rival.name, 40), "showlegend": panel == 1}
            traces.append(trace | named | {"xaxis": f"x{suffix}", "hovertemplate": "%{y:.1%}"})
    for panel, rival, choice in stars:
        axis = axes[panel - 1]
        traces.append(
            {
                "x": axis.plotted(on_axis(axis, np.array([choice.position]))),
                "y": [choice.gain / (rival.best or 1)],
                "xaxis": "x" if panel == 1 else "x2",
                "mode": "markers+text",
                "text": rival.name[0],
                "textposition": "top center",
                "marker": {"symbol": "star", "size": 15, "color": rival.look["color"]},
                "hovertemplate": plots.label(question(choice.condition, 3), 120)
                + "<extra></extra>",
                "showlegend": False,
                "cliponaxis": False,
            }
        )
    chosen = "; ".join(f"{r.name} asks {question(c.condition, 3)}" for _, r, c in stars)
    up = {"tickformat": ".0%", "range": [0, 1.17], "dtick": 0.25, "fixedrange": True}
    return plots.figure(
        traces,
        f"Gain against every candidate split, for both trees. {chosen}.",
        _caption(rivals),
        showlegend=True,
        yaxis=plots.axis("Gain, as a share of the best", **up),
        margin={"l": 48, "r": 12, "t": 26, "b": 42},
        **layout,
    )


def impurity_curves(
    share: float | None = None, class_name: str = "", first: Criterion = "gini"
) -> plots.Figure:
    """Gini and entropy of two classes against one's share, with a line at `share` if given.

    The `first` criterion looks as tree A's does in `rival_gains`.
    """
    p = (1 - np.cos(np.linspace(0, np.pi, 81))) / 2
    mixes = np.column_stack([p, 1 - p])
    gini, entropy = impurity_of(mixes, "gini"), impurity_of(mixes, "entropy")
    curves = [
        ("Gini", gini, LOOKS[first != "gini"]),
        ("Entropy (bits)", entropy, LOOKS[first == "gini"]),
        ("Gini × 2", 2 * gini, {"color": palette.MUTED, "width": 1.5, "dash": "dot"}),
    ]
    traces = [
        {"x": p.round(4), "y": y.round(4), "name": name, "mode": "lines", "line": look}
        for name, y, look in curves
    ]
    marks: dict[str, Any] = {}
    if share is not None:
        upright = {"type": "line", "x0": share, "x1": share, "y0": 0, "y1": 1.03}
        marks["shapes"] = [upright | {"line": {"color": palette.MUTED, "width": 1}}]
        text = f"this node: {percent(share)}"
        marks["annotations"] = [{"x": share, "y": 1.08, "text": text, "showarrow": False}]
    title = f"Share of {class_name}" if class_name else "Share of one class"
    return plots.figure(
        traces,
        "Gini and entropy are 0 for a pure node and highest for an even mix.",
        "Both are 0 for a pure node and peak at an even mix. Entropy climbs faster near the ends, "
        "so it minds a few stray rows more.",
        showlegend=True,
        hovermode="x unified",
        xaxis=plots.axis(title, tickformat=".0%", range=[0, 1], fixedrange=True),
        yaxis=plots.axis("Impurity", range=[0, 1.15], fixedrange=True),
        margin={"l": 48, "r": 20, "t": 26, "b": 42},
        **marks,
    )


def node_impurity_curves(run: Run, node: int) -> plots.Figure:
    """`impurity_curves` for a node's largest class against all the others."""
    code = int(run.model.shares[node].argmax())
    rest = " (against the rest)" if len(run.model.classes) > 2 else ""
    share, name = float(run.model.shares[node, code]), run.model.classes[code] + rest
    name += ", by weight" if run.model.is_weighted else ""
    return impurity_curves(share, name, run.tree.criterion)


def _rival(run: Run, node: int, name: str, look: dict[str, Any]) -> _Rival:
    node_rows, tree = run.group(node), run.tree
    choice = None if tree.is_leaf[node] else trial_of(node_rows, edit_for("", tree.condition(node)))
    is_best = choice and tree.path(node) not in run.forced
    best = float(tree.gain[node]) if is_best else rank(node_rows).best_gain
    return _Rival(name, look, node_rows, max(best, choice.gain if choice else 0), choice)


def _same_line(ours: Sweep, theirs: Sweep) -> bool:
    alike = ours.column == theirs.column and ours.missing_left == theirs.missing_left
    return alike and np.array_equal(ours.lanes, theirs.lanes, equal_nan=True)


def _rating(own: _Rival, asker: str, choice: Trial) -> str:
    """What one tree makes of the question that the other asks."""
    name, node_rows = own.name[0], own.node_rows
    smaller = int(min(choice.left.sum(), (~choice.left).sum()))
    if not node_rows.allows_split(choice.left):
        least = node_rows.limits.min_samples_leaf
        why = (
            f"{name}'s min samples per leaf is {least:,}"
            if smaller < least
            else "that weighs too little"
        )
        return (
            f"{name} may not ask {asker}'s question: it leaves {counted(smaller, 'row')} on one "
            f"side, and {why}."
        )
    gain = trial_of(node_rows, choice.edit).gain
    if not ties(own.best, gain, node_rows.impurity):
        # With many categories, CART does not try every subset.
        worth = f"more than any that {name} tried"
    elif ties(gain, own.best, node_rows.impurity):
        worth = "as much as the best"
    else:
        worth = f"{percent(gain / own.best, 1)} of the best"
    return f"By {name}'s measure, {asker}'s question gains {worth}."


def _caption(rivals: list[_Rival]) -> str:
    """How each tree rates the other's question."""
    said = [
        _rating(own, other.name[0], other.choice)
        for own, other in (rivals, rivals[::-1])
        if other.choice and own.choice
    ]
    if any(rival.node_rows.limits != Limits() for rival in rivals):
        said.append("A curve ends where a side would have too few rows.")
    return " ".join(["A star marks each tree's choice.", *said])
