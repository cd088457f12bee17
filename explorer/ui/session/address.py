"""The page's address as a function of the work, and the work that an address asks for."""

from collections.abc import Mapping

from explorer.evaluation.choices import Validation
from explorer.settings import Settings, from_query, to_query
from explorer.tables.samples import needs_no_file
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
    Selection,
    Source,
    SplitsView,
    TreeLook,
    TuneView,
)
from explorer.ui.session.work import FIELD_OF, UPLOAD, Work

ON_EVERY_PAGE = (Exercise, Presentation, Selection, TreeLook, SplitsView)
ON_PAGE: dict[str, tuple[type, ...]] = {
    "explore": (ExploreTab, ExploreView),
    "splits": (ExploreView,),
    "compare": (CompareView, ExploreView),
    "tune": (TuneView, Validation, ExploreView),
    "forest": (ForestView, ExploreView),
    "predict": (PredictView, RuleOrder, NewFile),
    "learn": (LessonPosition, Mix, ExploreView, TuneView, Validation, ForestView),
}
"""The options that a page's address holds, besides the settings."""


def query_of(work: Work, page: str) -> dict[str, str]:
    """Every setting, and the other options of `page` that are not at their defaults."""
    kinds = [*ON_EVERY_PAGE, *ON_PAGE.get(page, ())]
    if work.settings.dataset == UPLOAD:
        kinds.append(Source)
    if work.settings.holdout == "file":
        kinds.append(SecondSource)
    query = to_query(work.settings)
    for kind in kinds:
        defaults = to_query(kind()).items()
        query |= dict(item for item in to_query(work.options(kind)).items() if item not in defaults)
    return query


def followed(work: Work, page: str, query: Mapping[str, str]) -> tuple[Work, list[str]]:
    """`work` as a link to `page` asks for it, and a sentence for each value that is no good."""
    if "dataset" in query:
        # So do the app's own links, which leave out only what is at its default.
        work = work.having(*(kind() for kind in (Settings, *ON_EVERY_PAGE, *ON_PAGE.get(page, ()))))
    query, problems = _upgraded(query), []
    for kind in FIELD_OF:
        options, bad = from_query(work.options(kind), query)
        work = work.having(options)
        problems += bad
    return work, problems


def _upgraded(link: Mapping[str, str]) -> Mapping[str, str]:
    """A link with the parameters that keep an older version's meaning.

    A version 1 link has no `percent`, and its thresholds take a file's 25% as 25.
    """
    if "dataset" in link and not needs_no_file(link["dataset"]):
        return {"percent": "points", **link}
    return link
