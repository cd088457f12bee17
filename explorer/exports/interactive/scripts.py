"""The player and the app's components that it imports, joined into one script.

A page opened from disk may not import modules, so each becomes a function that returns its exports.

Modules are joined by their text, so keep each `import` on one line and `export` only declarations.
"""

import re
from functools import cache
from importlib.resources import files

COMPONENTS = files("explorer") / "ui" / "components"
"""Read as data: importing that package would import Streamlit."""
HERE = files(__package__)

_IMPORT = re.compile(r'^import (\w+|\{[^}]*\}) from "[^"]*/(\w+\.js)";$', re.MULTILINE)
_NAMED = re.compile(r"^export (?=(?:const|class|(?:async )?function) (\w+))", re.MULTILINE)


@cache
def bundle() -> str:
    """player.js, after all that it needs."""
    modules: dict[str, str] = {}

    def add(name: str, source: str) -> None:
        for _, needed in _IMPORT.findall(source):
            if needed not in modules:
                add(needed, (COMPONENTS / "static" / needed).read_text(encoding="utf-8"))
        modules[name] = f'modules["{name}"] = (() => {{\n{_as_function_body(source)}}})();\n'

    add("player.js", (HERE / "player.js").read_text(encoding="utf-8"))
    return '"use strict";\nconst modules = {};\n' + "".join(modules.values())


def _as_function_body(source: str) -> str:
    def imported(match: re.Match[str]) -> str:
        names = match[1].replace(" as ", ": ") if "{" in match[1] else f"{{ main: {match[1]} }}"
        return f'const {names} = modules["{match[2]}"];'

    exported = _NAMED.findall(source)
    body = _NAMED.sub("", _IMPORT.sub(imported, source))
    body, has_default = re.subn(r"^export default ", "const main = ", body, flags=re.MULTILINE)
    return f"{body}return {{ {', '.join([*exported, 'main'] if has_default else exported)} }};\n"
