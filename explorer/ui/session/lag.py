"""The guard against a browser that is behind the server, or ahead of it.

Each message from the browser repeats its address and every widget's value, and Streamlit takes any
difference for the visitor's doing. But answers take time. When the server replaces a value (Undo
moves a slider, say), a message already on its way still has the old one, and would put it back.
In the same way, an answer to an earlier edit would wipe out what has been typed or drawn since.

So each side ignores what the other said before it had heard:

- The server keeps the values that it has overruled, and takes none of them for a change until the
  browser has caught up. It knows that by the address, which each run writes last.
- The server gives a widget a value only if the widget lacks it (`widgets.controls.control`).
- A component stamps its edits, and shows the server's data only once that carries the last stamp
  (`components.echo`).
"""

from dataclasses import dataclass, field
from typing import Any

ADDRESS = "address"
"""The key under which the address's queries are overruled. Other keys are those of widgets."""


@dataclass
class Lag:
    """What one browser has been told, and may not have heard yet."""

    written: dict[str, str] | None = None
    """The last query that the address was given."""
    finished: bool = True
    """Whether the last run got as far as writing it."""
    overruled: dict[str, list[Any]] = field(default_factory=dict)
    shown: dict[str, Any] = field(default_factory=dict)
    """By widget key, its last value. A change of page makes Streamlit forget, but no browser."""
    labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    """By widget key, what its chosen options were called. The browser knows them by that."""
    stamps: dict[str, str] = field(default_factory=dict)
    """By component key, the stamp of the last edit that was taken."""

    def overrule(self, key: str, value: Any) -> None:
        self.overruled.setdefault(key, []).append(value)

    def is_echo(self, key: str, value: Any, query: dict[str, str]) -> bool:
        """Whether a message from the address `query` only repeats an overruled value."""
        return self.is_behind(query) and value in self.overruled.get(key, ())

    def start_run(self, query: dict[str, str]) -> None:
        if not self.is_behind(query):
            self.overruled.clear()
        self.finished = False

    def finish_run(self, shown: dict[str, str], wanted: dict[str, str]) -> None:
        """Note that the address, which was `shown`, is now to be `wanted`."""
        for query in (shown, self.written):
            if query and query != wanted:
                self.overrule(ADDRESS, query)
        self.written, self.finished = wanted, True

    def is_behind(self, query: dict[str, str]) -> bool:
        return not self.finished or query != self.written
