"""Views that follow a control as it moves. `session.ahead` makes frames; live.js plays them."""

import hmac
import secrets
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any

from explorer.run import Study
from explorer.schema import ExplorerError
from explorer.ui.components.mount import LIVE, mount
from explorer.ui.server import films
from explorer.ui.session import ahead, current, redraw, state
from explorer.ui.session.ahead import Reel, Stage
from explorer.ui.session.cache import remember

MOST_CELLS = 1_000_000
"""With more training cells, one step of a frame would be long enough to slow other visitors."""
REELS = "reels"


def follow(draw: Callable[..., object], /, *arguments: Any, **named: Any) -> None:
    """Call `draw` now, and later for each stop of the controls above it, on another thread.

    It may show tree, plane and HTML views, and must call nothing of Streamlit's. It takes the run
    and the options from `current` and `state`, which then answer for that stop.
    """
    drawer, stage = partial(draw, *arguments, **named), ahead.stage.get() or Stage()
    stage.drawers.append(drawer)
    redraw.always(partial(_draw_following, drawer, stage))


def _draw_following(drawer: Callable[[], object], stage: Stage) -> None:
    stage.following = bool(stage.controls)
    try:
        drawer()
    finally:
        stage.following = False


def offer_frames() -> None:
    """Offer the browser the frames of the controls and views that have been drawn."""
    stage = ahead.stage.get()
    reels: dict[str, Reel] = {}
    if stage and stage.controls and stage.drawers:
        with suppress(ExplorerError):
            reels = _offer(stage, current.study())
    current.derived()[REELS] = reels


def _offer(stage: Stage, study: Study) -> dict[str, Reel]:
    """Mount the player. Returns the reels, which stay on offer for as long as they are kept."""
    visit, query, reels = state.visit(), state.query(), {}
    controls: dict[str, dict[str, Any]] = {}
    views = {key: copy(view) for key, view in visit.views.items()}
    rows = remember(study, "identity", secrets.token_hex)
    for key, control in stage.controls.items():
        controls[key] = {"stops": list(control.stops), "film": None}
        if study.training.X.size <= MOST_CELLS:
            # The name outlasts moves of its own control, and so the browser keeps the frames.
            rest = {name: value for name, value in query.items() if name != control.parameter}
            subject = repr((key, visit.page, rows, rest, views))
            name = hmac.new(visit.token.encode(), subject.encode(), "sha256").hexdigest()
            reel = Reel(control, stage.drawers, visit.work, visit.page, views, visit.drawings)
            films.offered[name] = reels[name] = reel
            controls[key]["film"] = f"{films.URL}/{name}"
    mount(LIVE, {"controls": controls, "drawnFor": stage.labels}, "player")
    return reels
