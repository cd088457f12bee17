"""One row: its form, its prediction and path, and what would change the answer."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import streamlit as st

from explorer.arrays import Floats, thinned
from explorer.cart.model import Model
from explorer.explain import whatif
from explorer.explain.regions import typical
from explorer.explain.rules import asked_features
from explorer.explain.wording import cell
from explorer.figures.predict.prediction import alternatives_panel, prediction_panel
from explorer.run import Run
from explorer.text import counted, short_labels
from explorer.ui.components import html_view, tree_view
from explorer.ui.predict.form import feature_control
from explorer.ui.session import current
from explorer.ui.session.cache import remember
from explorer.ui.widgets.messages import escape_markdown
from explorer.ui.widgets.row_picker import row_picker

FIRST_CONTROLS = 7
MOST_CONTROLS = 40
TYPICAL_OF = 5_000


@dataclass
class _Form:
    """What the visitor has typed. It outlasts a change of tree, but not of columns."""

    about: object
    typed: dict[int, float] = field(default_factory=dict)
    fixed: list[int] = field(default_factory=list)


def one_row(model: Model, run: Run | None) -> None:
    """Show the tab that predicts one row. `run` is None for a model from a file."""
    start, spreads = _start(model, run)
    about = hash(model.features), run and current.selected_row(run)
    form: _Form = st.session_state.setdefault("predict_form", _Form(about))
    if form.about != about:
        form = st.session_state["predict_form"] = _Form(about)
    row = start.copy()
    row[list(form.typed)] = list(form.typed.values())
    leaf = int(model.tree.apply(row[None, :])[0])

    controls, results = st.columns([1, 3.4], gap="medium")
    with controls.container(gap="xsmall"):
        if run:
            _starting_row(run, changed=bool(form.typed))
        _controls(model, form, row, spreads)
        if form.typed:
            st.button("Undo my changes", on_click=form.typed.clear, icon=":material/undo:")
    with results:
        left, right = st.columns(2, gap="medium")
        with left:
            html_view(prediction_panel(model, row, leaf), "prediction")
        with right.container(gap="xsmall"):
            _what_if(model, form, row, spreads, leaf)
        tree_view(run or model, "row_tree", selected=leaf, height=376)


def _start(model: Model, run: Run | None) -> tuple[Floats, Floats]:
    """The row that the form starts from, and each feature's spread."""
    if run is None:
        return remember(
            model,
            "start",
            lambda: (whatif.example_row(model.tree), whatif.spreads_of_tree(model.tree)),
        )

    def summarise() -> tuple[Floats, Floats]:
        X = run.dataset.X[thinned(run.train, TYPICAL_OF)]
        return np.array(list(map(typical, model.features, X.T))), whatif.spreads_of_rows(X)

    usual, spreads = remember(run.study, "typical row", summarise)
    chosen = current.selected_row(run)
    return usual if chosen is None else run.dataset.X[chosen], spreads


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


def _controls(model: Model, form: _Form, row: Floats, spreads: Floats) -> None:
    def draw(feature: int) -> None:
        store = partial(form.typed.__setitem__, feature)
        feature_control(model.features[feature], row[feature], spreads[feature], store)

    asked = sorted(asked_features(model.tree), key=lambda f: -model.tree.importances[f])
    for feature in asked[:FIRST_CONTROLS]:
        draw(feature)
    rest = asked[FIRST_CONTROLS:] + sorted(set(range(len(row))).difference(asked))
    if not rest:
        return
    label = counted(len(rest), "other feature")
    with st.expander(label, key="other_features", on_change="rerun") as section:
        if not section.open:
            return
        if len(asked) <= FIRST_CONTROLS:
            st.caption("The tree does not ask about these.")
        if len(rest) > MOST_CONTROLS:
            rest = [st.selectbox("Feature", rest, format_func=_labels(model).__getitem__)]
        for feature in rest:
            draw(feature)


def _what_if(model: Model, form: _Form, row: Floats, spreads: Floats, leaf: int) -> None:
    found = whatif.alternatives(model, row, spreads, form.fixed)

    def apply(position: str) -> None:
        form.typed |= {change.feature: change.after for change in found[int(position)].changes}

    def fix() -> None:
        form.fixed = st.session_state["fixed"]

    html_view(alternatives_panel(model, leaf, found), "alternatives", apply)
    st.session_state["fixed"] = form.fixed
    st.multiselect(
        "Keep fixed",
        sorted({*asked_features(model.tree), *form.fixed}),
        format_func=_labels(model).__getitem__,
        key="fixed",
        on_change=fix,
        placeholder="Features that cannot change",
        help="The smallest change alters the fewest features, and moves them least. It shows how "
        "the tree would answer, not what causes the outcome.",
    )


def _labels(model: Model) -> list[str]:
    return list(short_labels(tuple(model.feature_names)).values())
