"""How good a tree is, measured on rows that it has not seen."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from explorer.evaluation.search import grid_search

__all__ = ["grid_search"]


def __getattr__(name: str) -> Any:
    # Loaded on first use: `--help` imports `choices`, and must not wait for the engine.
    if name == "grid_search":
        from explorer.evaluation.search import grid_search

        return grid_search
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
