"""Tree Explorer: see a CART decision tree, and why it is the way it is."""

__all__ = ["explore"]

TYPE_CHECKING = False  # Even `typing` takes longer to import than this package does.
if TYPE_CHECKING:
    from explorer.notebook import explore


def __getattr__(name: str) -> object:
    if name != "explore":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from explorer.notebook import explore

    return explore


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
