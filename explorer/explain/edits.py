"""Turning a condition into the edit that asks it, and edits into words."""

from explorer.cart.edits import CART, EMPTY_ROOT, LEAF, Edited, place
from explorer.cart.force import AT_MOST, MISSING, ONE_OF, OR_MISSING
from explorer.explain.wording import shown_threshold
from explorer.schema import Condition, IsMissing, Notice, Threshold
from explorer.settings import Edit
from explorer.text import counted

TOPIC = "edits"
MOST_PROBLEMS = 3
LISTED_LEVELS = 3


def edit_for(path: str, condition: Condition) -> Edit:
    """The edit that asks `condition` at a node."""
    column = condition.column
    if isinstance(condition, IsMissing):
        return path, MISSING, column.name, ()
    suffix = OR_MISSING if condition.saw_missing and condition.missing_left else ""
    if isinstance(condition, Threshold):
        return path, AT_MOST + suffix, column.name, (shown_threshold(condition),)
    names = tuple(column.levels[code] for code in condition.left)
    if column.ordered and condition.left == tuple(range(len(names))):
        return path, AT_MOST + suffix, column.name, names[-1:]
    return path, ONE_OF + suffix, column.name, names


def edit_text(edit: Edit) -> str:
    """An edit in words, such as "Ask age <= 30 at root → yes"."""
    path, action, name, values = edit
    if edit == EMPTY_ROOT:
        return "Start from an empty root"
    if action == LEAF:
        return f"Make {place(path)} a leaf"
    if action == CART:
        return f"Let CART finish below {place(path)}"
    listed = ", ".join(values[:LISTED_LEVELS]) + (", …" if len(values) > LISTED_LEVELS else "")
    test = "is missing" if action == MISSING else f"{'is' if ONE_OF in action else '<='} {listed}"
    if action.endswith(OR_MISSING):
        test += " or missing"
    return f"Ask {name} {test} at {place(path)}"


def edit_notices(edited: Edited) -> tuple[Notice, ...]:
    problems = list(edited.problems[:MOST_PROBLEMS])
    if extra := len(edited.problems) - len(problems):
        problems.append(f"{counted(extra, 'more edit')} did not apply either.")
    notices = [Notice(text, warning=True, topic=TOPIC) for text in problems]
    done = []
    if edited.forced:
        done.append(f"{counted(len(edited.forced), 'split')} forced")
    if edited.closed:
        done.append(f"growth stopped at {counted(len(edited.closed), 'node')}")
    if done:
        notices.insert(0, Notice(f"This tree was edited by hand: {', '.join(done)}.", topic=TOPIC))
    return tuple(notices)
