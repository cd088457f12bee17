"""The class of interest: its cut-off, what that finds, and its curves."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer.evaluation.curves import cost_of_cutoff, cutoff_for_cost, cutoff_for_rate
from explorer.explain.weighting import cutoff_unit, shown_cutoff
from explorer.figures.common.plots import to_json
from explorer.figures.segments.curves import CURVES_KEY, curve_figures, outcome_sentence
from explorer.run import Run
from explorer.ui.components import plot_view, tree_view
from explorer.ui.session import current, state
from explorer.ui.session.cache import remember
from explorer.ui.widgets.controls import bind
from explorer.ui.widgets.messages import escape_markdown

LEAST_COST = 1e-6


def class_of_interest(run: Run) -> None:
    """Show the tab for choosing a class of interest and its cut-off."""
    model = run.model
    if model.positive is None and model.interest is not None:
        # Only a chosen class has a cut-off, so the default is shown as if it had been chosen.
        run = current.run(
            replace(state.settings(), positive_class=model.classes[model.interest], cutoff=None)
        )
        model = run.model
    pick, *rest = st.columns([3, 4, 3, 2], gap="medium", vertical_alignment="bottom")
    with pick:
        class_picker(run)
    with st.container(gap="xsmall"):
        if model.positive is None:
            st.caption(
                "A tree can be right on most rows and still miss most of a rare class. Choose the "
                "class that matters to see how much of it is found, and to find more."
            )
        else:
            _cutoff_controls(run, *rest)
            st.markdown(escape_markdown(outcome_sentence(run)))
            _curves(run)
    tree_view(
        run,
        "segments_tree",
        selected=current.selected_node(run),
        on_select=state.select,
        height=400,
    )


def class_picker(run: Run) -> None:
    """Draw the choice of the class of interest."""
    model = run.model
    bind(
        st.selectbox,
        "Class of interest",
        "positive_class",
        shown=None if model.interest is None else model.classes[model.interest],
        options=model.classes,
        index=None,
        placeholder="Choose a class",
        on_change=lambda name: state.change(positive_class=name, cutoff=None),
        help="The class that you want to find, such as customers who leave. Segments are ranked, "
        "and the tree is coloured, by its share.",
    )


def _cutoff_controls(run: Run, *places: DeltaGenerator) -> None:
    model, cutoff = run.model, run.model.cutoff
    unit = cutoff_unit(model)

    def store(new: float | None) -> None:
        state.change(positive_class=run.settings.positive_class, cutoff=new)

    def from_slider(percent: float) -> None:
        store(percent / 100 if unit else cutoff_for_rate(model, percent / 100))

    with places[0]:
        bind(
            st.slider,
            f"Cut-off{unit}",
            "cutoff",
            shown=round(shown_cutoff(model, 0.5 if cutoff is None else cutoff) * 100, 1),
            min_value=0.0,
            max_value=100.0,
            step=0.1 if model.is_weighted else 0.5,
            format="not set" if cutoff is None else "%g%%",
            on_change=from_slider,
            help="A leaf predicts the class of interest where its share reaches this. Without a "
            "cut-off, each leaf predicts its commonest class, or with balanced classes its "
            "heaviest. A cut-off chosen by looking at the test rows makes their scores a little "
            "too good.",
        )

    def from_cost(cost: float | None) -> None:
        store(None if cost is None else cutoff_for_cost(model, cost))

    cost = cost_of_cutoff(model)
    with places[1]:
        bind(
            st.number_input,
            "Or the cost of a miss",
            "cutoff",
            key="miss_cost",
            shown=cost and max(float(f"{cost:.3g}"), LEAST_COST),
            on_change=from_cost,
            min_value=LEAST_COST,
            value=None,
            step=1.0,
            format="%g",
            placeholder="In false alarms",
            help="If missing one row of the class costs as much as 4 false alarms, enter 4. This "
            "sets the cut-off at which the total cost on the training rows is least.",
        )
    places[2].button(
        "No cut-off", on_click=lambda: state.change(cutoff=None), disabled=cutoff is None
    )


def _curves(run: Run) -> None:
    figures = remember(
        run, "curves", lambda: {k: to_json(v) for k, v in curve_figures(run).items()}
    )
    if not figures:
        st.caption("Curves need scored rows both of this class and of another.")
        return
    for place, (title, figure) in zip(st.columns(3), figures.items(), strict=True):
        with place.container(gap=None):
            st.markdown(f"**{title}**")
            plot_view(figure, f"curve_{title.split()[0]}", height=250)
    st.caption(CURVES_KEY)
