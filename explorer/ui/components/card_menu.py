"""What the visitor's tree cards show, and the menu in a tree's toolbar that chooses it."""

from dataclasses import replace
from typing import Any

from explorer.cart.model import Model
from explorer.figures.tree.cards import Extra, Style
from explorer.figures.tree.scene import Frame
from explorer.text import shortened
from explorer.ui.session import exercise, state
from explorer.ui.session.options import TreeLook

LABELS: dict[Extra, str] = {
    "interval": "95% interval",
    "counts": "Rows of each class",
    "share": "Share of all rows",
    "impurity": "Impurity",
    "stability": "How often a split recurs",
}
TEACHING_PAGES = ("splits", "compare", "learn")
NO_CLASS = -1


def with_card_choices(frame: Frame, row: tuple[float, ...] = ()) -> Frame:
    """The frame with what the menu and the open page ask of cards."""
    look = state.options(TreeLook)
    teaching = state.visit().page in TEACHING_PAGES or exercise.in_exercise()
    # Where thresholds are taught, a card must agree with the arithmetic beside it.
    plain = look.plain and not teaching
    return replace(
        frame, shows=look.cards, plain=plain, teaching=teaching, row=row if plain else ()
    )


def resamples() -> bool:
    """Whether the open page's tree can show how often its splits recur."""
    return state.visit().page == "explore" and not exercise.hidden_details()


def card_menu(model: Model, frame: Frame, of_run: bool) -> dict[str, Any]:
    """What card_menu.js shows. Only a run's own tree offers the class of interest."""
    boxes = [
        {"name": extra, "label": LABELS[extra], "on": fixed or extra in frame.shows, "fixed": fixed}
        for extra in _offered(model, frame)
        for fixed in [frame.teaching and extra == "impurity"]
    ]
    if not frame.teaching:
        boxes.append({"name": "plain", "label": "Plain wording", "on": frame.plain, "fixed": False})
    names = model.classes if of_run and not frame.teaching else ()
    classes = [(code, shortened(name, 40, names)) for code, name in enumerate(names)]
    if len(classes) > 2:
        classes.insert(0, (NO_CLASS, "the commonest class"))
    interest = NO_CLASS if model.interest is None else model.interest
    return {"boxes": boxes, "classes": classes, "interest": interest}


def follow_card_menu(action: dict[str, Any], model: Model, frame: Frame) -> None:
    """Apply a choice from the menu. What this menu did not offer stays as it was."""
    if "interest" in action:
        name = dict(enumerate(model.classes)).get(action["interest"])
        state.change(positive_class=name, cutoff=None)
    if "ticked" in action:
        look, ticked = state.options(TreeLook), action["ticked"]
        free = set(_offered(model, frame)) - ({"impurity"} if frame.teaching else set())
        cards = tuple(
            extra for extra in LABELS if extra in (ticked if extra in free else look.cards)
        )
        state.change(
            TreeLook, cards=cards, plain=look.plain if frame.teaching else "plain" in ticked
        )


def _offered(model: Model, frame: Frame) -> list[Extra]:
    style = Style(shows=tuple(LABELS), hidden=frame.hidden)
    applies = {"counts": model.task == "classification", "stability": resamples()}
    return [extra for extra in LABELS if style.has(extra) and applies.get(extra, True)]
