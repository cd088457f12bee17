"""A step's question, with its choices and right answers worked out from what is on screen."""

from dataclasses import dataclass

from explorer.columns import natural_key
from explorer.ui.learn.facts import Facts


@dataclass(frozen=True)
class Quiz:
    choices: tuple[str, ...]
    right: tuple[str, ...]


def quiz_of(facts: Facts) -> Quiz:
    step = facts.step
    right = _expanded(step.answer, facts)
    offered = [choice for written in step.choices for choice in _expanded(written, facts)]
    choices = list(dict.fromkeys([*offered, *right]))
    if choices != step.choices:
        # So that a choice's place does not give it away.
        choices.sort(key=natural_key)
    return Quiz(tuple(choices), right)


def _expanded(written: str, facts: Facts) -> tuple[str, ...]:
    return facts.all_of(written[1:-1]) if written.startswith("{") else (written,)
