"""Running the Graphviz inside pygraphviz. It imports little, so a child process starts fast."""

import os
import re
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

from explorer.schema import ExplorerError

FONT = "Helvetica,Arial,sans-serif"

# Graphviz keeps global state, and each visitor is a thread.
_GRAPHVIZ = threading.Lock()


def draw_apart(dot: str, format: str, dpi: int) -> bytes:
    """As `draw`, in a child process: Graphviz holds the GIL, which would stop every visitor."""
    command = [sys.executable, "-P", "-m", __name__, format, str(dpi)]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    child = subprocess.run(command, input=dot.encode(), capture_output=True, env=env, check=False)
    if child.returncode:
        why = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ExplorerError(why or "Graphviz stopped before the tree was drawn. Try a smaller one.")
    return child.stdout


def draw(dot: str, format: str, dpi: int) -> bytes:
    """The picture, made in this process. A `dpi` of 0 leaves it to Graphviz."""
    try:
        import pygraphviz
    except ImportError as error:
        raise ExplorerError(
            f"The tree cannot be drawn, because Graphviz did not load ({error}). On Debian or "
            "Ubuntu, run: sudo apt install libglib2.0-0 libexpat1 libx11-6 libxext6 libxrender1"
        ) from None
    with _GRAPHVIZ:
        if format != "plain" or FONT in dot:
            _load_fonts_quietly()
        graph = pygraphviz.AGraph(string=dot)
        if dpi:
            graph.graph_attr["dpi"] = str(dpi)
        picture: bytes = graph.draw(format=format, prog="dot")
        graph.close()
    if format == "pdf":
        # So that one tree gives one file. Spaces keep every later object at its offset.
        return re.sub(rb"/CreationDate \(D:[^)]*\)", lambda date: b" " * len(date[0]), picture)
    return picture


@cache
def _load_fonts_quietly() -> None:
    """Start the bundled Fontconfig, hiding its warnings of harmless settings newer than itself."""
    import pygraphviz

    with Path(os.devnull).open("wb") as nowhere:
        standard_error = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            pygraphviz.AGraph(string=f'graph {{ a [fontname="{FONT}"] }}').layout("dot")
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)


if __name__ == "__main__":
    try:
        picture = draw(sys.stdin.buffer.read().decode(), sys.argv[1], int(sys.argv[2]))
    except ExplorerError as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(picture)
