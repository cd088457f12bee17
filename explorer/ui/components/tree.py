"""The tree that can be zoomed, unfolded and clicked."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.arrays import Ints
from explorer.cart.model import Model
from explorer.figures.common.plots import to_json
from explorer.figures.tree.cards import Detail
from explorer.figures.tree.scene import SMALLEST_ZOOM, Frame, cards_holding, tree_scene
from explorer.run import Run
from explorer.ui.components.mount import mount
from explorer.ui.session import exercise, presenting, state
from explorer.ui.session.cache import remember
from explorer.ui.session.options import TreeLook

FULL_HEIGHT = "clamp(380px, min(100vh - var(--te-top, 144px) - 10px, 130vw), 900px)"
"""Down to the foot of the window, whatever stands above the tree."""
USUAL_ROOM = 640, 590
"""At 1366×768. The browser reports its own room only if that differs, which costs a second run."""


@dataclass
class _ViewState:
    """What one visitor has done to one tree view."""

    frame: Frame
    subject: object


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
) -> None:
    """Draw a tree. Given a Run, its toolbar also offers the rows at each split.

    The path to the node `selected` is lit and unfolded. `on_select` gets a clicked node's path, or
    "" when the selection is cleared. `marked` nodes get a dashed ring, as does a folded subtree
    that holds one; `faded` nodes are dimmed. `hidden` parts never reach the browser. `height` is
    pixels or a CSS length.
    """
    model = source.model if isinstance(source, Run) else source
    text_scale = presenting.text_scale()
    height = round(height * text_scale) if isinstance(height, int) else height
    look, view = state.options(TreeLook), _view_state(key, model, height)
    rows_of = source if isinstance(source, Run) and look.detailed else None

    def draw() -> tuple[dict[str, Any], str]:
        frame = replace(
            view.frame,
            width=view.frame.width / text_scale,
            height=view.frame.height / text_scale,
            sideways=look.direction == "right",
            hidden=exercise.hidden_details().union(hidden),
        )

        def make() -> tuple[dict[str, Any], str]:
            scene = tree_scene(model, frame, rows_of)
            return scene, to_json(scene)

        return remember(model, (frame, rows_of is not None), make)

    def unfold(path: str) -> None:
        view.frame = replace(view.frame, unfolded=view.frame.unfolded | {path})

    def act(action: dict[str, Any]) -> None:
        if "unfold" in action:
            for step in ("", "L", "R"):
                unfold(action["unfold"] + step)
        if "select" in action and on_select:
            on_select(action["select"])
        if "all" in action:
            view.frame = replace(view.frame, unfolded=frozenset(), unfold_all=action["all"])
        if "look" in action:
            state.change(TreeLook, **action["look"])

    def resize(room: list[int]) -> None:
        view.frame = replace(view.frame, width=room[0], height=room[1])

    scene, scene_json = draw()
    path = model.tree.path(selected) if selected else ""
    if selected and all(card["node"] != selected for card in scene["nodes"]):
        unfold(path[:-1])
        scene, scene_json = draw()
    dimmed = set(faded)
    data = {
        "key": key,
        "scene": scene_json,
        "selected": path,
        "selectable": on_select is not None,
        "marked": cards_holding(scene, model, np.array(list(marked))) if len(marked) else [],
        "faded": [card["path"] for card in scene["nodes"] if card["node"] in dimmed],
        "height": height,
        "room": [view.frame.width, view.frame.height],
        "zoom": [SMALLEST_ZOOM * text_scale, 1.2 * text_scale],
        "unfolded": view.frame.unfold_all or bool(view.frame.unfolded),
        "detailed": look.detailed if isinstance(source, Run) else None,
    }
    mount("tree.js", data, key, act=act, resize=resize)


def _view_state(key: str, model: Model, height: int | str) -> _ViewState:
    """A tree view's size and unfolded subtrees, which last until it shows other data."""
    subject = model.target.name, len(model.features), int(model.tree.n_node_samples[0])
    usual = Frame(USUAL_ROOM[0], height - 16 if isinstance(height, int) else USUAL_ROOM[1])
    view: _ViewState = state.visit().views.setdefault(key, _ViewState(usual, subject))
    if view.subject != subject:
        view.frame = Frame(view.frame.width, view.frame.height)
        view.subject = subject
    return view
