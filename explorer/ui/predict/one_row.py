"""One row: its form, its prediction and path, and what would change the answer."""

import numpy as np
import streamlit as st

from explorer.arrays import Floats, thinned
from explorer.cart.model import Model
from explorer.explain import whatif
from explorer.explain.regions import typical
from explorer.explain.rules import asked_features
from explorer.explain.wording import cell
from explorer.figures.predict.prediction import alternatives_panel, picked_changes, prediction_panel
from explorer.quantities import example_text
from explorer.run import Run
from explorer.text import counted, short_labels
from explorer.ui.components import html_view, tree_view
from explorer.ui.predict.form import feature_control
from explorer.ui.predict.sources import Fields
from explorer.ui.predict.typed import typed_values, with_typed
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import TypedRow
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.row_picker import row_picker

FIRST_CONTROLS = 7
MOST_CONTROLS = 40
TYPICAL_OF = 5_000


def one_row(model: Model, run: Run | None) -> None:
    """Show the tab that predicts one row. `run` is None for a model from a file."""
    fields = remember(model, "fields", lambda: Fields.of(model))
    start, spreads = _start(model, run, fields)
    typed, unusable = typed_values(state.work(), fields.columns)
    values = start.copy()
    values[list(typed)] = list(typed.values())
    values = fields.completed(values)
    row = values[: len(model.features)]
    leaf = int(model.tree.apply(row[None, :])[0])

    controls, results = st.columns([1, 2.8], gap="small")
    with controls.container(gap="xsmall"):
        if run:
            _starting_row(run, changed=bool(typed))
        _controls(model, fields, values, spreads)
        for column in unusable:
            problem = f'What was typed for "{column.name}" is not used. Use {example_text(column)}.'
            st.warning(escape_markdown(problem))
        if typed or unusable:
            st.button(
                "Reset the values",
                icon=":material/restart_alt:",
                on_click=lambda: state.change(TypedRow, typed=(), typed_row=None),
            )
    with results:
        left, right = st.columns([3, 2])
        with left:
            html_view(prediction_panel(model, row, leaf), "prediction")
        with right.container(gap="xsmall"):
            _what_if(model, fields, row, spreads, leaf)
        tree_view(run or model, "row_tree", selected=leaf, height=376, row=tuple(row.tolist()))


def _start(model: Model, run: Run | None, fields: Fields) -> tuple[Floats, Floats]:
    """The row that the form starts from, and each field's spread."""

    def from_tree() -> tuple[Floats, Floats]:
        tree, ones = model.tree, np.ones(len(fields.columns) - len(model.features))
        row, spreads = whatif.example_row(tree), whatif.spreads_of_tree(tree)
        return np.r_[row, ones * np.nan], np.r_[spreads, ones]

    if run is None:
        return remember(model, "start", from_tree)

    def summarise() -> tuple[Floats, Floats]:
        X = fields.values(run.dataset, thinned(run.train, TYPICAL_OF))
        return np.array(list(map(typical, fields.columns, X.T))), whatif.spreads_of_rows(X)

    usual, spreads = remember(run.study, "typical row", summarise)
    chosen = current.selected_row(run)
    return usual if chosen is None else fields.values(run.dataset, np.array([chosen]))[0], spreads


def _starting_row(run: Run, changed: bool) -> None:
    data, chosen = run.dataset, current.selected_row(run)

    row_picker(
        "Start from line",
        run,
        chosen,
        value=None,
        key="start_row",
        placeholder="A typical row",
        help="A typical row has each number's median and each category's commonest value. "
        "Clear any value below to see what the tree does when it is missing.",
    )
    if chosen is not None:
        actual = cell(data.target, float(data.y[chosen]))
        st.caption(escape_markdown(f"{'Before your changes' if changed else 'Actual'}: {actual}"))


def _controls(model: Model, fields: Fields, row: Floats, spreads: Floats) -> None:
    def draw(feature: int) -> None:
        column = fields.columns[feature]
        feature_control(
            column,
            row[feature],
            spreads[feature],
            lambda value: state.apply(with_typed, [(column, value)]),
        )

    features = sorted(asked_features(model.tree), key=lambda f: -model.tree.importances[f])
    asked = fields.typed_for(features)
    for feature in asked[:FIRST_CONTROLS]:
        draw(feature)
    for feature in (feature for feature in features if feature in fields.computed):
        column = fields.columns[feature]
        st.caption(escape_markdown(f"So {column.name}: {cell(column, row[feature])}"))
    unasked = set(range(len(row))).difference(asked, fields.computed)
    rest = asked[FIRST_CONTROLS:] + sorted(unasked)
    if not rest:
        return
    label = counted(len(rest), "other feature")
    with st.expander(label, key="other_features", on_change="rerun") as section:
        if not section.open:
            return
        if len(asked) <= FIRST_CONTROLS:
            st.caption("The tree does not ask about these.")
        if len(rest) > MOST_CONTROLS:
            labels = list(short_labels(tuple(c.name for c in fields.columns)).values())
            rest = [st.selectbox("Feature", rest, format_func=labels.__getitem__)]
        for feature in rest:
            draw(feature)


def _what_if(model: Model, fields: Fields, row: Floats, spreads: Floats, leaf: int) -> None:
    places = {column.name: place for place, column in enumerate(model.features)}
    fixed = [places[name] for name in state.options(TypedRow).fixed if name in places]
    # Neither can move alone, and the search moves one feature at a time.
    computed = [feature for feature in asked_features(model.tree) if feature in fields.computed]
    tied = [*computed, *fields.typed_for(computed)]
    found = whatif.alternatives(model, row, spreads, [*fixed, *tied])

    def apply(pick: str) -> None:
        state.apply(with_typed, picked_changes(model, pick))

    html_view(alternatives_panel(model, leaf, found), "alternatives", apply)
    if tied:
        st.caption("These keep columns with a formula, and their sources, as they are.")
    offered = sorted({*asked_features(model.tree), *fixed})
    bind(
        st.multiselect,
        "Keep fixed",
        "fixed",
        TypedRow,
        shown=[model.features[place].name for place in fixed],
        options=[model.features[place].name for place in offered],
        placeholder="What cannot change",
        help="The smallest change alters the fewest features, and moves them least. It shows how "
        "the tree would answer, not what causes the outcome.",
    )
