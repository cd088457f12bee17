"""For each sample, the page and the settings that make its point."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl

import streamlit as st

from explorer.settings import Settings, from_query
from explorer.ui.data import DATA_PAGE
from explorer.ui.session import state
from explorer.ui.session.address import ON_PAGE
from explorer.ui.session.options import Exercise, Selection, SplitsView, Tried
from explorer.ui.session.work import Work


@dataclass(frozen=True)
class Showcase:
    """A sample's point in a few words, and the page and link parameters that show it."""

    point: str
    page: str
    query: str = ""


SHOWCASES = {
    "iris": Showcase("why two questions do", "explore", "max_depth=2"),
    "wine": Showcase("which features matter", "explore", "explore=importance"),
    "breast_cancer": Showcase(
        "fewer missed tumours",
        "segments",
        "segments=class-of-interest&positive_class=malignant&cutoff=0.1",
    ),
    "penguins": Showcase("categories and blanks", "explore", "max_depth=2"),
    "heart": Showcase("overfitting", "tune", "seed=2"),
    "churn": Showcase(
        "a rare class found",
        "segments",
        "segments=class-of-interest&positive_class=left&class_weight=balanced",
    ),
    "concrete": Showcase("a staircase of means", "explore", 'features=["cement"]&max_depth=2'),
    "purchases": Showcase("the arithmetic", "splits", "criterion=entropy"),
    "tennis": Showcase("the textbook's gains", "splits", "criterion=entropy"),
    "wifi": Showcase("four rooms told apart", "explore"),
    "moons": Showcase("a forest's smoother curve", "forest", "max_depth=none&noise=0.4&size=500"),
    "circles": Showcase("a box of four questions", "explore", "max_depth=4&max_leaf_nodes=5"),
    "xor": Showcase("a blind first question", "splits", "noise=0&size=500&max_depth=4"),
    "blobs": Showcase("noise being chased", "tune", "noise=0.6&size=1000&max_depth=none"),
    "diagonal": Showcase("the staircase", "explore", "noise=0&max_depth=none"),
}


def showcase_button(dataset: str) -> None:
    """Offer the page and the settings that make a sample's point."""
    if state.options(Exercise) == Exercise():
        st.button(
            f"See {SHOWCASES[dataset].point}",
            key="showcase",
            type="tertiary",
            icon=":material/lightbulb:",
            on_click=_open,
            args=(dataset,),
        )


def showcased(work: Work, dataset: str) -> Work:
    """`work` with the settings and views of a sample's showcase."""
    showcase = SHOWCASES[dataset]
    query = dict(parse_qsl(showcase.query), dataset=dataset)
    kinds = Settings, Selection, SplitsView, Tried, *ON_PAGE[showcase.page]
    return work.having(*(from_query(kind(), query)[0] for kind in kinds))


def _open(dataset: str) -> None:
    state.apply(showcased, dataset)
    state.visit().next_page = str(Path(DATA_PAGE).with_stem(SHOWCASES[dataset].page))
