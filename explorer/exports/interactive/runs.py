"""A table's trees at each depth and criterion, as one file."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from html import escape

from explorer.experiments.slices import useful_features, usual_slice
from explorer.explain.ranking import rank
from explorer.explain.regions import held_values
from explorer.exports.interactive import frames
from explorer.exports.interactive.frames import View
from explorer.exports.interactive.page import Show, page
from explorer.exports.report import SUMMARY_TOPICS
from explorer.exports.row_table import training_rows
from explorer.exports.summary import description
from explorer.figures.common import markup
from explorer.figures.explore import details, scores
from explorer.figures.explore.details import FEW_ROWS
from explorer.figures.regions.figure import bare_regions_figure, region_parts
from explorer.figures.splits.reasons import rival_table
from explorer.figures.tree.cards import Detail
from explorer.figures.tree.scene import Frame
from explorer.run import DEPTHS_AHEAD, SMALL_CELLS, Run, fit
from explorer.schema import CRITERIA, Criterion, ExplorerError, criteria_for
from explorer.tables.samples import SAMPLES, load_sample, needs_no_file
from explorer.text import counted

DEEPEST = 10
"""The slider's last step on a small table. The chosen depth is a stop too, wherever it lies."""
RANKED_CELLS, CELLS_A_FEATURE, FEWEST_RANKED = 300_000_000, 5_000, 7
"""Ranking a node's features passes over the table, so a large one has fewer nodes ranked."""
LISTED_ROWS = 200


def to_interactive(
    run: Run,
    include_rows: bool = False,
    hidden: Collection[Detail] = (),
    locked: Collection[str] = (),
    prompt: str = "",
    plain: bool = False,
) -> str:
    """The file. It is made to be sent on, so it plots rows only if asked, or if they are a sample.

    An exercise's `hidden` details are not in it, nor any stop of a `locked` control. With
    `plain` its questions are in plain wording, except in an exercise, as on the page.
    """
    return page(show_of_run(run, include_rows, hidden, locked, prompt, plain))


def show_of_run(
    run: Run,
    include_rows: bool = False,
    hidden: Collection[Detail] = (),
    locked: Collection[str] = (),
    prompt: str = "",
    plain: bool = False,
) -> Show:
    """As `to_interactive`, before it is packed."""
    own, public = run.settings, _is_sample(run)
    include_rows = include_rows or public
    criteria = (own.criterion,) if "criterion" in locked else criteria_for(run.model.task)
    depths = [own.max_depth] if "max_depth" in locked else _depths(run, criteria, include_rows)
    start = criteria.index(own.criterion), depths.index(own.max_depth)
    maker = _FrameMaker(
        run, include_rows, frozenset(hidden), plain and not (hidden or locked or prompt)
    )
    made = {start: maker.frame(run)}
    for choice in sorted(range(len(criteria)), key=lambda at: at != start[0]):
        for stop, depth in enumerate(depths):
            if (choice, stop) != start:
                settings = replace(own, criterion=criteria[choice], max_depth=depth)
                made[choice, stop] = maker.frame(fit(run.study, settings))
    notices = [n for n in run.notices if not hidden and (include_rows or n.topic in SUMMARY_TOPICS)]
    notes = [] if hidden else [f"As it opens: {' '.join(description(run))}"]
    if public and (sample := SAMPLES.get(own.dataset)):
        notes.append(f"Data: {sample.source}. {sample.licence}.")
    return Show(
        title=f"Predicting {run.model.target.name} from {run.dataset.table.name}",
        frames=made,
        start=start,
        choices=[CRITERIA[name].title for name in criteria],
        compares=True,
        depths=depths,
        holds_rows=include_rows,
        lead=[*filter(None, [prompt]), *(f"Warning: {n.text}" for n in notices if n.warning)][:2],
        notes=notes + [notice.text for notice in notices],
        appendix=_training_rows(run) if hidden and include_rows else "",
    )


def _is_sample(run: Run) -> bool:
    """By its cells, since the settings of a file that was named in a command still name iris."""
    with suppress(ExplorerError):
        if needs_no_file(run.settings.dataset) and run.dataset.table.test_start is None:
            return run.dataset.table.raw.frame.equals(load_sample(run.settings).frame)
    return False


def _depths(run: Run, criteria: Collection[Criterion], include_rows: bool) -> list[int | None]:
    """The slider's stops, up to where the trees stop growing. None is no limit."""
    own, small = run.settings.max_depth, run.study.training.X.size <= SMALL_CELLS
    last = DEEPEST if small else DEPTHS_AHEAD[0]
    asked = (replace(run.settings, criterion=name, max_depth=last) for name in criteria)
    trees = [run.study.grown(settings).tree for settings in asked]
    reach = max(tree.max_depth for tree in trees)
    unlimited = own is None or (include_rows and small and reach > last)
    if not include_rows and run.model.task == "regression":
        # The mean of a row or two is their cells, so go no deeper into those than was chosen.
        telling = trees[0].depth[trees[0].n_node_samples < FEW_ROWS]
        reach = min(reach, max(int(telling.min(initial=last + 1)) - 1, run.tree.max_depth))
    steps = sorted({*range(min(reach, last) + 1), own or 0})
    return [*steps, None] if unlimited else [*steps]


class _FrameMaker:
    """Makes each stop's frame. A node that many depths share is described once."""

    def __init__(
        self, run: Run, include_rows: bool, hidden: frozenset[Detail], plain: bool
    ) -> None:
        self.run, self.include_rows, self.hidden, self.plain = run, include_rows, hidden, plain
        self.plane = frames.plane_for(run, useful_features(run), include_rows)
        rows, features = run.study.training.X.shape
        self.rankings_left = max(
            RANKED_CELLS // ((rows + CELLS_A_FEATURE) * features), FEWEST_RANKED
        )
        self._splits: dict[tuple[str, str], View] = {}

    def frame(self, run: Run) -> View:
        most = frames.OPEN_LEAVES if run is self.run else frames.OPEN_LEAVES_OF_OTHERS
        if self.hidden:
            return self._exercise(run, most)
        held = self._held(run)

        def about(node: int) -> View:
            return self._said(run, node) | frames.outline(run.model, node, self.plane, held)

        if run is self.run:  # If rankings run out, the top of the chosen tree has had its turn.
            splits = sorted(run.tree.splits.tolist(), key=lambda node: run.tree.depth[node])
            for node in splits[:FEWEST_RANKED]:
                self._said(run, node)
        views = frames.tree_views(run.model, Frame(plain=self.plain), most, about)
        views["headline"] = scores.headline(run)
        plotted: list[int] = []
        if self.include_rows:
            parts = region_parts(run, self.plane, held=held, shaded=True)
            views["regions"] = parts.figure()
            plotted = [] if parts.grid else parts.scatter.rows.tolist()
        else:
            views["regions"] = bare_regions_figure(run, self.plane, held, legend=False)
        if run.model.task == "classification":
            rows = counted(run.scores.rows, "test row" if run.scores.held_out else "training row")
            return views | frames.matrix_views(run, rows, plotted)
        return views | {"matrix": scores.importance_bars(run)}

    def _exercise(self, run: Run, most: int) -> View:
        """Only the views that tell nothing of the hidden details, as on the Explore page."""

        def about(node: int) -> View:
            return {"panel": self._panel(run, node)} if self.hidden == {"impurity"} else {}

        views = frames.tree_views(run.model, Frame(hidden=self.hidden, teaching=True), most, about)
        if not self.hidden & {"rows", "answer"}:
            views["headline"] = scores.headline(run)
        return views

    def _held(self, run: Run) -> dict[int, float]:
        """The slice. Without rows it must not be moved to the values of a leaf of few rows."""
        if self.include_rows:
            return usual_slice(run, self.plane.features)
        return held_values(run.tree, self.plane.features, run.dataset.X, run.train)

    def _said(self, run: Run, node: int) -> View:
        if run.tree.is_leaf[node]:
            return {"panel": self._panel(run, node)}
        key = run.settings.criterion, run.tree.path(node)
        if key not in self._splits:
            self._splits[key] = {"panel": self._panel(run, node), "rivals": self._rivals(run, node)}
        return self._splits[key]

    def _panel(self, run: Run, node: int) -> str:
        return details.node_panel(run, node, plain=self.plain, discreet=not self.include_rows)

    def _rivals(self, run: Run, node: int) -> str:
        if not self.include_rows and run.tree.n_node_samples[node] < 2 * FEW_ROWS:
            return markup.note("Rival questions are left out here: they would describe few rows.")
        if not self.rankings_left:
            return markup.note("On a table this large, only some nodes list their rival questions.")
        self.rankings_left -= 1
        return rival_table(run, rank(run.group(node)))


def _training_rows(run: Run) -> str:
    """The rows from which a student works out what an exercise hides."""
    title, frame = training_rows(run, LISTED_ROWS)
    cells = frame.astype("str").fillna("missing")
    rows = [list(map(escape, row)) for row in cells.itertuples(index=False)]
    return f"<h2>{title}</h2>{markup.table(title, list(map(escape, cells.columns)), rows)}"
