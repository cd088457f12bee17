"""The page's address as a function of the work, and the work that an address asks for."""

from collections.abc import Iterable, Mapping

from explorer.evaluation.choices import Validation
from explorer.links import page_meant, sealed, unsealed
from explorer.settings import Settings, from_query, to_query
from explorer.ui.session.options import (
    CompareView,
    Exercise,
    ExploreTab,
    ExploreView,
    ForestView,
    LessonPosition,
    Mix,
    NewFile,
    PredictView,
    Presentation,
    RuleOrder,
    SecondSource,
    SegmentsView,
    Selection,
    Source,
    SplitsView,
    TreeLook,
    Tried,
    TuneView,
    TypedRow,
)
from explorer.ui.session.work import FIELD_OF, UPLOAD, Work

ON_EVERY_PAGE = (Exercise, Presentation, Selection, TreeLook, SplitsView)
ON_PAGE: dict[str, tuple[type, ...]] = {
    "explore": (ExploreTab, ExploreView),
    "splits": (Tried, ExploreView),
    "compare": (CompareView, ExploreView),
    "tune": (TuneView, Validation, ExploreView),
    "forest": (ForestView, Validation, ExploreView),
    "predict": (PredictView, TypedRow, NewFile),
    "segments": (SegmentsView, RuleOrder, NewFile),
    "learn": (LessonPosition, Mix, ExploreView, TuneView, Validation, ForestView, Tried, TypedRow),
}
"""The options that a page's address holds, besides the settings."""


def query_of(work: Work, page: str) -> dict[str, str]:
    """Every setting, and the other options of `page` that are not at their defaults."""
    kinds = [*ON_EVERY_PAGE, *ON_PAGE.get(page, ())]
    if work.settings.dataset == UPLOAD:
        kinds.append(Source)
    if work.settings.holdout == "file":
        kinds.append(SecondSource)
    return link_to(work, kinds)


def link_to(work: Work, kinds: Iterable[type]) -> dict[str, str]:
    """A query with every setting, and the options of `kinds` that are not at their defaults."""
    query = to_query(work.settings)
    for kind in kinds:
        defaults = to_query(kind()).items()
        query |= dict(item for item in to_query(work.options(kind)).items() if item not in defaults)
    return sealed(query)


def followed(work: Work, page: str, query: Mapping[str, str]) -> tuple[Work, list[str]]:
    """`work` as a link to `page` asks for it, and a sentence for each value that is no good.

    Raises if the link as a whole cannot be used.
    """
    page, query, problems = page_meant(query, page), unsealed(query, page), []
    if "dataset" in query:
        # So do the app's own links, which leave out only what is at its default.
        work = work.having(*(kind() for kind in (Settings, *ON_EVERY_PAGE, *ON_PAGE.get(page, ()))))
    for kind in FIELD_OF:
        options: object = work.options(kind)
        options, bad = from_query(options, query)
        work = work.having(options)
        problems += bad
    return work, problems
