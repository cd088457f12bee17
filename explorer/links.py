"""A link's version, its mark against being cut short, and every migration of older links."""

from collections.abc import Mapping

from explorer.schema import ExplorerError
from explorer.settings import SETTINGS
from explorer.tables.samples import needs_no_file

VERSION = 2
FIRST, LAST = "v", "end"
"""The parameters round all the others. A link without `FIRST` is of version 1, or typed by hand."""
MOVED_TABS = ("rules", "class-of-interest")
"""The tabs of Segments that released links ask of Predict."""


def sealed(parameters: Mapping[str, str]) -> dict[str, str]:
    """A link's query. Its ends are marks, not a checksum, so that people can still edit it."""
    inner = {name: value for name, value in parameters.items() if name not in (FIRST, LAST)}
    return {FIRST: str(VERSION), **inner, LAST: "1"}


def unsealed(query: Mapping[str, str], page: str = "") -> Mapping[str, str]:
    """The parameters of a link to `page`, in today's meaning. Refuses one that is not whole."""
    if FIRST not in query:
        return _with_moved_tab(_from_version_1(query, page))
    if LAST not in query:
        raise ExplorerError(
            f'This link was cut short, so none of it was used: a whole one ends in "&{LAST}=1". '
            "Ask for it again, or for a saved project."
        )
    if query[FIRST] != str(VERSION):
        raise ExplorerError(
            "This link is from a newer Tree Explorer, so none of it was used. Upgrade to open it."
        )
    return _with_moved_tab(query)


def page_meant(query: Mapping[str, str], page: str) -> str:
    """The page that now has the view which a link to `page` asks for."""
    if page == "explore" and query.get("explore") == "data":
        return "data"
    return "segments" if page == "predict" and query.get("predict") in MOVED_TABS else page


def asks_for_export(query: Mapping[str, str]) -> bool:
    """Whether a link names Predict's Export tab, which is now the header's menu."""
    return query.get("predict") == "export"


def _with_moved_tab(query: Mapping[str, str]) -> Mapping[str, str]:
    if query.get("explore") == "data":
        query = {name: value for name, value in query.items() if name != "explore"}
    if asks_for_export(query):
        query = {name: value for name, value in query.items() if name != "predict"}
    if query.get("predict") not in MOVED_TABS:
        return query
    return {"segments" if name == "predict" else name: value for name, value in query.items()}


def _from_version_1(query: Mapping[str, str], page: str) -> Mapping[str, str]:
    meant = {}
    if "dataset" in query and not needs_no_file(query["dataset"]):
        meant["percent"] = "points"  # Its thresholds take a file's 25% as 25.
    if page == "forest" and query.keys() & SETTINGS.keys():
        meant["forest_limits"] = "tree"  # A forest had no limits of its own.
    return meant | dict(query)
