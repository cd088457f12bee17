"""Reading an interactive file as its script does."""

import gzip
import json
import re
from base64 import b64decode


def unpacked(html):
    """The frames, by (choice, depth) as their controls name them."""
    packed = json.loads(gzip.decompress(b64decode(re.search(r'id="film">([^<]*)', html)[1])))
    options, parts = packed["options"], packed["film"]["parts"]

    def unpack(value):
        if isinstance(value, list):
            return list(map(unpack, value))
        if not isinstance(value, dict):
            return value
        if "$part" in value:
            return unpack(parts[value["$part"]])
        if "$columns" in value:
            return list(zip(*unpack(value["$columns"]), strict=True))
        return {name: unpack(item) for name, item in value.items()}

    frames = {}
    for name, frame in packed["film"]["frames"].items():
        choice, stop = map(int, name.split())
        frames[options["choices"][choice], options["depths"][stop]] = unpack(frame)
    return frames


def all_text(html):
    """All that someone who took the file apart could read, less the script and styles."""
    body = html[html.index("<body>") : html.index('<script type="application/gzip"')]
    return body + json.dumps(list(unpacked(html).values()), ensure_ascii=False)
