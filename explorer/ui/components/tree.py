"""The tree that can be zoomed, unfolded and clicked."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.arrays import Ints
from explorer.cart.model import Model
from explorer.explain.arithmetic import Unit
from explorer.figures.common.plots import to_json
from explorer.figures.tree.cards import Detail
from explorer.figures.tree.scene import SMALLEST_ZOOM, Frame, cards_holding, tree_scene
from explorer.run import Run
from explorer.ui.components.card_menu import card_menu, follow_card_menu, with_card_choices
from explorer.ui.components.mount import mount
from explorer.ui.session import exercise, presenting, state
from explorer.ui.session.cache import remember
from explorer.ui.session.figures import remember_figure
from explorer.ui.session.options import TreeLook

FULL_HEIGHT = "clamp(380px, min(100vh - var(--te-top, 144px) - 10px, 130vw), 900px)"
"""Down to the foot of the window, whatever stands above the tree."""
USUAL_ROOM = 640, 590
"""At 1366×768. The browser reports its own room only if that differs, which costs a second run."""
SMALLEST_WHOLE_ZOOM = 0.4
"""For a tree that must show whole. A phone's sharp screen still draws such text."""
SCENE_TO_JSON = 6
"""A scene and its JSON take about this many times the memory of the JSON."""


@dataclass
class ViewState:
    """What one visitor has done to one tree view."""

    frame: Frame
    subject: object

    def scaled(self, text_scale: float) -> Frame:
        """The frame in which a scene is laid out, if the browser enlarges it by `text_scale`."""
        width, height = self.frame.width / text_scale, self.frame.height / text_scale
        return replace(self.frame, width=width, height=height)

    def unfold(self, path: str) -> None:
        self.frame = replace(self.frame, unfolded=self.frame.unfolded | {path})

    def fold_as_asked(self, action: dict[str, Any]) -> None:
        """Follow a click on a folded card, or on the button that folds or unfolds them all."""
        if "unfold" in action:
            for step in ("", "L", "R"):
                self.unfold(action["unfold"] + step)
        if "all" in action:
            self.frame = replace(self.frame, unfolded=frozenset(), unfold_all=action["all"])

    def resize(self, room: list[int]) -> None:
        self.frame = replace(self.frame, width=room[0], height=room[1])

    def options(self, text_scale: float, whole: bool = False) -> dict[str, Any]:
        """What tree.js needs to frame a scene."""
        smallest = SMALLEST_WHOLE_ZOOM if whole else SMALLEST_ZOOM * text_scale
        return {
            "room": [self.frame.width, self.frame.height],
            "zoom": [smallest, 1.2 * text_scale],
            "unfolded": self.frame.unfold_all or bool(self.frame.unfolded),
        }


def tree_view(
    source: Model | Run,
    key: str,
    *,
    selected: int | None = None,
    on_select: Callable[[str], None] | None = None,
    marked: Collection[int] | Ints = (),
    faded: Collection[int] | Ints = (),
    hidden: Collection[Detail] = (),
    height: int | str = 440,
    whole: bool = False,
    unit: Unit = "bits",
    row: tuple[float, ...] = (),
    extra: Mapping[int, str] | None = None,
) -> None:
    """Draw a tree. Given a Run, its toolbar also offers the rows at each split.

    The path to the node `selected` is lit and unfolded. `on_select` gets a clicked node's path, or
    "" when the selection is cleared. `marked` nodes get a dashed ring, as does a folded subtree
    that holds one; `faded` nodes are dimmed. `hidden` parts never reach the browser. `height` is
    pixels or a CSS length. A `whole` tree shrinks to fit, where another would fold. `row` is a new
    row that stands beside the tree. `extra` has a last line for cards, by node.
    """
    model = source.model if isinstance(source, Run) else source
    text_scale = presenting.text_scale()
    height = presenting.scaled_height(height)
    room = USUAL_ROOM[0], height - 16 if isinstance(height, int) else USUAL_ROOM[1]
    look, view = state.options(TreeLook), view_state(key, model, room)
    rows_of = source if isinstance(source, Run) and look.detailed else None

    def current_frame() -> Frame:
        frame = replace(
            view.scaled(text_scale),
            sideways=look.direction == "right",
            hidden=exercise.hidden_details().union(hidden),
            whole=whole,
            unit=unit,
        )
        return with_card_choices(frame, row)

    def draw() -> tuple[dict[str, Any], str]:
        frame = current_frame()

        def make() -> tuple[dict[str, Any], str]:
            scene = tree_scene(model, frame, rows_of, extra)
            return scene, to_json(scene)

        asked = frame, rows_of is not None, bool(extra)
        if extra or not isinstance(source, Run):
            return remember(model, asked, make)
        return remember_figure(source, asked, make, lambda made: SCENE_TO_JSON * len(made[1]))

    asked = current_frame()

    def act(action: dict[str, Any]) -> None:
        view.fold_as_asked(action)
        follow_card_menu(action, model, asked)
        if "select" in action and on_select:
            on_select(action["select"])
        if "look" in action:
            state.change(TreeLook, **action["look"])

    scene, scene_json = draw()
    path = model.tree.path(selected) if selected else ""
    if selected and all(card["node"] != selected for card in scene["nodes"]):
        view.unfold(path[:-1])
        scene, scene_json = draw()
    dimmed = set(faded)
    data = view.options(text_scale, whole) | {
        "key": key,
        "scene": scene_json,
        "selected": path,
        "selectable": on_select is not None,
        "marked": cards_holding(scene, model, np.array(list(marked))) if len(marked) else [],
        "faded": [card["path"] for card in scene["nodes"] if card["node"] in dimmed],
        "height": height,
        "detailed": look.detailed if isinstance(source, Run) else None,
        "menu": card_menu(model, asked, isinstance(source, Run)),
    }
    mount("tree.js", data, key, act=act, resize=view.resize)


def view_state(key: str, model: Model, usual_room: tuple[int, int]) -> ViewState:
    """A tree view's size and unfolded subtrees, which last until it shows other data."""
    subject = model.target.name, len(model.features), int(model.tree.n_node_samples[0])
    view: ViewState = state.visit().views.setdefault(key, ViewState(Frame(*usual_room), subject))
    if view.subject != subject:
        view.frame = Frame(view.frame.width, view.frame.height)
        view.subject = subject
    return view
