"""The folders of scripts that the browser fetches from the server."""

import hashlib
from functools import cache
from importlib import metadata, util
from pathlib import Path

from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

SCRIPTS = Path(__file__).parent.with_name("components") / "static"


def routes(base: str) -> list[Mount]:
    """Routes below the path `base`. They answer under any host name, so serve only public files."""
    plotly = util.find_spec("plotly")
    assert plotly and plotly.origin
    folders = {scripts_url(): SCRIPTS, plotly_url(): Path(plotly.origin).with_name("package_data")}
    return [Mount(f"{base}/{url}", StaticFiles(directory=path)) for url, path in folders.items()]


@cache
def scripts_url() -> str:
    """The address of our scripts. It changes with them, so a browser never mixes old and new."""
    scripts = b"".join(script.read_bytes() for script in sorted(SCRIPTS.glob("*.js")))
    return f"assets/scripts-{hashlib.sha256(scripts).hexdigest()[:12]}"


@cache
def plotly_url() -> str:
    """The address of the folder in which the plotly package carries plotly.js."""
    return f"assets/plotly-{metadata.version('plotly')}"
