"""The lessons, read from text/.

To add one, put a TOML file there, numbered for its order. A step's `scene` comes from `SCENES`, and
each `{fact}` is a method in facts.py. Test each claim of its text in tests/ui/test_lessons.py.
"""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

_TERM = re.compile(r"\[\[(?:([^\]|]+)\|)?([^\]|]+)\]\]")
_FACT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Step:
    """One screen of a lesson.

    Its texts are Markdown, with `{fact}` for a fact and `[[term]]` or `[[words|term]]`.
    """

    title: str
    scene: str
    text: str
    attempt: str
    """The one thing to try."""
    ask: str
    choices: list[str]
    answer: str
    hint: str
    why: str
    start: dict[str, str] = field(default_factory=dict)
    """The options that it opens with, as link parameters."""
    sliders: dict[str, list[str]] = field(default_factory=dict)
    """The settings on offer, with their stops."""
    free: list[str] = field(default_factory=list)
    """Further settings that the scene itself changes."""
    feature: str = ""
    threshold: str = ""
    """The question that is first on trial."""
    case: dict[str, str] = field(default_factory=dict)
    """A new row, by how it differs from a typical one."""

    @property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(term for _, term in _TERM.findall(self.text)))


@dataclass(frozen=True)
class Lesson:
    title: str
    about: str
    steps: tuple[Step, ...]


def fill_template(text: str, fact: Callable[[str], str]) -> str:
    """A step's text with its terms in bold and its facts in place."""
    marked = _TERM.sub(lambda found: f"**{found[1] or found[2]}**", text)
    return _FACT.sub(lambda found: fact(found[1]), marked)


def _read(file: Path) -> Lesson:
    lesson = tomllib.loads(file.read_text("utf-8"))
    steps = (step | {"start": lesson["start"] | step.get("start", {})} for step in lesson["step"])
    return Lesson(lesson["title"], lesson["about"], tuple(Step(**step) for step in steps))


LESSONS = {
    file.stem.partition("-")[2]: _read(file)
    for file in sorted(Path(__file__).with_name("text").glob("*.toml"))
}
"""In order, by the name that links use: that of the file, without its number."""
