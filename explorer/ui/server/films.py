"""The route by which a browser gets a control's frames, as server-sent events."""

from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Protocol
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from explorer.ui.server.idle import when_idle

URL = "films"
HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


class Source(Protocol):
    def steps(self, stops: Iterable[str]) -> Iterator[str]:
        """Work out these stops' frames. Each short step gives a frame's JSON, or nothing yet."""


offered: WeakValueDictionary[str, Source] = WeakValueDictionary()
"""By a name that only its visitor can know. The route answers under any host name."""


def route(base: str) -> Route:
    """The route below the path `base`."""
    return Route(f"{base}/{URL}/{{name}}", _stream)


async def _stream(request: Request) -> Response:
    source = offered.get(request.path_params["name"])
    if source is None:
        return Response(status_code=204)
    events = _events(source.steps(request.query_params.getlist("stop")))
    return StreamingResponse(events, headers=HEADERS, media_type="text/event-stream")


async def _events(steps: Iterator[str]) -> AsyncIterator[str]:
    while (frame := await when_idle(lambda: next(steps, None))) is not None:
        if frame:
            yield f"data: {frame}\n\n"
