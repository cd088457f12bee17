"""A fitted model's trees: a picker for those of an ensemble, or a single tree at each depth."""

from dataclasses import replace

import numpy as np

from explorer.arrays import thinned
from explorer.cart.tree import Stop
from explorer.evaluation.metrics import ClassScores
from explorer.experiments.slices import TYPICAL_OF
from explorer.explain.regions import MOST_POINTS, held_values, short_paths
from explorer.exports.interactive import frames
from explorer.exports.interactive.frames import View
from explorer.exports.interactive.page import Show
from explorer.figures.common import markup, plots
from explorer.figures.explore import details, scores
from explorer.figures.regions.figure import bare_regions_figure
from explorer.figures.regions.plane import Plane
from explorer.figures.regions.scatter import Scatter
from explorer.figures.tree.scene import Frame
from explorer.foreign import Ensemble, Member, ModelScore
from explorer.number_format import format_score
from explorer.run import Run
from explorer.text import counted

MOST_MEMBERS = 20
"""A view has no Python behind it, so each tree in its picker is drawn ahead."""
DEEPEST_CUT = 8


def show_of_model(ensemble: Ensemble, tree: int, include_rows: bool = False) -> Show:
    """The view of a model, open at the member `tree`, which counts from 0."""
    chosen = ensemble[tree]
    first = max(min(tree // MOST_MEMBERS * MOST_MEMBERS, len(ensemble) - MOST_MEMBERS), 0)
    offered = range(first, min(first + MOST_MEMBERS, len(ensemble)))
    depth = chosen.model.tree.max_depth
    cuts = len(ensemble) == 1 and not chosen.model.boosted
    depths = [*range(min(depth, DEEPEST_CUT + 1) if cuts else 0), depth]
    start = tree - first, len(depths) - 1
    maker = _FrameMaker(include_rows, None if cuts else ensemble.score())
    made = {
        (choice, stop): maker.frame(ensemble[index], cut if cuts else None, (choice, stop) == start)
        for choice, index in enumerate(offered)
        for stop, cut in enumerate(depths)
    }
    aside = f"of {len(ensemble):,}"
    if len(offered) < len(ensemble):
        aside += f". This view has {offered[0]} to {offered[-1]}: pass tree= for another."
    return Show(
        title=ensemble.name,
        frames=made,
        start=start,
        choices=list(map(ensemble.title, offered)),
        after_choices=aside,
        depths=list(depths),
        holds_rows=include_rows and chosen.X is not None,
    )


class _FrameMaker:
    """Makes each tree's frame, on the same axes for all the depths of one."""

    def __init__(self, include_rows: bool, whole: ModelScore | None) -> None:
        self.include_rows, self.whole = include_rows, whole
        self._planes: dict[Member, Plane] = {}

    def frame(self, whole: Member, depth: int | None, chosen: bool) -> View:
        member = whole if depth is None else _cut(whole, depth)
        model, run, look = member.model, member.run, Frame(hidden=frozenset(member.hidden))
        most = frames.OPEN_LEAVES if chosen else frames.OPEN_LEAVES_OF_OTHERS
        notes = markup.note(" ".join(member.notes)) if member.notes else ""
        if run is None:
            views = frames.tree_views(
                model, look, most, lambda node: {"panel": details.rule_panel(model, node)}
            )
            return views | {"headline": notes}
        plane, kind = self._plane(whole), "training" if member.fitted_on_rows else "given"
        typical_of = thinned(run.train, TYPICAL_OF)
        held = held_values(model.tree, plane.features, run.dataset.X, typical_of)

        def about(node: int) -> View:
            if member.scored:
                panel = details.node_panel(run, node, discreet=not self.include_rows, kind=kind)
            else:
                panel = details.rule_panel(model, node)
            return {"panel": panel} | frames.outline(model, node, plane, held)

        views = frames.tree_views(model, look, most, about)
        figure = bare_regions_figure(run, plane, held, legend=False, labelled=not self.include_rows)
        views["regions"] = figure
        plotted = _add_points(figure, run, plane, member.scored) if self.include_rows else []
        rows = counted(len(run.train), f"{kind} row")
        views["headline"] = self._headline(member, rows) + notes
        if member.scored and model.task == "classification":
            views |= frames.matrix_views(run, rows, plotted)
        elif "impurity" not in member.hidden:
            views["matrix"] = scores.importance_bars(run)
        return views

    def _headline(self, member: Member, rows: str) -> str:
        tiles = [_tile(self.whole, f"{rows},<br>by the whole model")] if self.whole else []
        if member.run and member.scored:
            found = member.run.scores
            if isinstance(found, ClassScores):
                score = ModelScore(found.train_accuracy, is_accuracy=True)
            else:
                score = ModelScore(found.train_r2, is_accuracy=False)
            tiles.append(_tile(score, "them,<br>by this tree alone" if self.whole else rows))
        return markup.score_tiles("".join(tiles)) if tiles else ""

    def _plane(self, member: Member) -> Plane:
        """On the two features that gain most or, where gains are unknown, that most rows meet."""
        if member not in self._planes:
            assert member.run
            tree = member.model.tree
            rows = tree.n_node_samples[tree.splits]
            met = np.bincount(tree.feature[tree.splits], rows, len(tree.columns))
            features = sorted(np.lexsort((-met, -tree.importances))[:2].tolist())
            self._planes[member] = frames.plane_for(member.run, features, self.include_rows)
        return self._planes[member]


def _cut(member: Member, depth: int) -> Member:
    tree = member.model.tree
    if depth >= tree.max_depth:
        return member
    model = replace(member.model, tree=tree.collapse(tree.depth >= depth, Stop.MAX_DEPTH))
    note = f"Cut back for this view: the model's own tree has depth {tree.max_depth}."
    return replace(member, model=model, notes=(*member.notes, note))


def _tile(score: ModelScore, rows: str) -> str:
    value = "n/a" if np.isnan(score.value) else format_score(score.value, score.is_accuracy)
    if score.is_accuracy:
        return markup.tile(value, f"correct on {rows}")
    return markup.tile(f"R² {value}", f"on {rows}")


def _add_points(figure: plots.Figure, run: Run, plane: Plane, scored: bool) -> list[int]:
    """Plot a sample of the rows, named by their position in X, and return them."""
    rows = thinned(run.train, MOST_POINTS)
    facts = list(zip(rows.tolist(), short_paths(run.tree, run.leaves[rows]), strict=True))
    tooltip = {"customdata": facts, "hovertemplate": "Row %{customdata[0]} of X<extra></extra>"}
    figure["data"].append(Scatter(run, plane, rows).dots(np.ones(len(rows)), **tooltip))
    colours = "their outcome" if scored else "their leaf"
    which = "the rows" if len(rows) == len(run.train) else f"a sample of {len(rows):,} rows"
    figure["layout"]["meta"]["caption"] += f" Points are {which}, coloured by {colours}."
    return list(rows.tolist())
