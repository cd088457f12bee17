"""Telling a visitor that the server does not answer to the name they used."""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from explorer.text import shortened
from explorer.ui import compat

REFUSAL = """\
Tree Explorer does not answer to the address "{host}".

It answers only to the names that it was given, so that no other web site can reach it.

If you run this server and the address is yours, add its name, without the port, to
allowedHosts in .streamlit/config.toml, or to the environment variable
STREAMLIT_SERVER_ALLOWED_HOSTS, which overrides that. Then start the server again.

If you are a visitor, send this message to whoever gave you the link.
"""
LONGEST_HOST = 260


def explain_refusals(app: ASGIApp) -> ASGIApp:
    """Middleware that refuses a page whose session Streamlit would refuse, leaving it blank.

    Other requests pass, as a load balancer checks the server's health by its IP address.
    """

    async def explaining(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope) if scope["type"] == "http" else Headers()
        host = headers.get("host", "")
        if "text/html" in headers.get("accept", "") and not compat.answers_to(host):
            refusal = REFUSAL.format(host=shortened(host, LONGEST_HOST))
            await PlainTextResponse(refusal, status_code=403)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return explaining
