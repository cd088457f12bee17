"""What an exercise locks. Every change is checked here, whichever control asked for it."""

from contextlib import suppress
from typing import get_args

from explorer.cart.edits import CART, EMPTY_ROOT
from explorer.schema import ExplorerError
from explorer.settings import SETTINGS, Edit, Option
from explorer.ui.session.options import Control, Exercise
from explorer.ui.session.results import Results
from explorer.ui.session.work import TEST_FILE, Work

TEST_ROWS = ("holdout", "holdout_column", "test_size", "seed")
SINGLE_CONTROLS: dict[str, Control] = {
    "max_depth": "max_depth",
    "min_samples_split": "min_samples_split",
    "min_samples_leaf": "min_samples_leaf",
    "criterion": "criterion",
}
GROUP_NAMES = {"data": "the data, its target and its features", "test_rows": "the test rows"}


def control_of(setting: Option) -> Control:
    """The control that an exercise hides in order to lock `setting`."""
    if setting.name in TEST_ROWS:
        return "test_rows"
    if setting.stage in ("source", "read", "derive", "prepare"):
        return "data"
    return SINGLE_CONTROLS.get(setting.name, "more_limits")


def begun(work: Work) -> Work:
    """The work with its exercise set up: an empty root, or else the teacher's edits counted."""
    edits, exercise = work.settings.edits, work.exercise
    blind = work.splits.answer == "hidden"
    if exercise.hide_controls and exercise.given_edits is None:
        building = exercise.building or blind or work.splits.mode == "build"
        work = work.changed(Exercise, given_edits=0 if blind else len(edits), building=building)
    return work.changed(edits=(EMPTY_ROOT,)) if blind and not edits else work


def refusal(before: Work, after: Work) -> str:
    """Why the exercise does not allow the change from `before` to `after`; nothing if it does."""
    old, new, exercise = before.settings, after.settings, before.exercise
    if after.exercise != exercise:
        same = (after.project, new, after.files) == (before.project, old, before.files)
        by_project = after.project and not same and exercise != Exercise()
        return "This exercise locks its settings: end it to open a project." if by_project else ""
    for control, slot in (("data", old.dataset), ("test_rows", TEST_FILE)):
        if control in exercise.hide_controls and _swaps_file(before, after, slot):
            return f"This exercise locks {GROUP_NAMES[control]}."
    if new == old:
        return ""
    for name, setting in SETTINGS.items():
        control = control_of(setting)
        locked = name != "edits" and control in exercise.hide_controls
        if locked and getattr(old, name) != getattr(new, name):
            return f"This exercise locks {GROUP_NAMES.get(control, setting.label)}."
    if not exercise.building and set(exercise.hide_controls) == set(get_args(Control)):
        return "This exercise locks the tree's splits."
    given = old.edits[: exercise.given_edits or 0]
    added = new.edits[len(old.edits) :] if new.edits[: len(old.edits)] == old.edits else ()
    if new.edits[: len(given)] != given or any(_replaces(edit, given) for edit in added):
        return "This exercise keeps the splits that it came with."
    return next(filter(None, (_past_a_limit(edit, after) for edit in added)), "")


def _swaps_file(before: Work, after: Work, slot: str) -> bool:
    """Whether a file in use gives way to another. One that makes no tree was the wrong one."""
    old, new = before.files.get(slot), after.files.get(slot)
    if old and not (new and new.data == old.data):
        with suppress(ExplorerError):
            Results(before).study()
            return True
    return False


def _replaces(edit: Edit, given: tuple[Edit, ...]) -> bool:
    """Whether `edit` is made at or above one of the `given` splits, and so takes it away."""
    path, action, _, _ = edit
    return action != CART and any(at.startswith(path) for at, _, column, _ in given if column)


def _past_a_limit(edit: Edit, work: Work) -> str:
    """Why a split by hand, which the limits never remove, breaks one that is locked."""
    (path, _, column, _), settings = edit, work.settings
    if not column or not work.exercise.hide_controls:
        return ""
    with suppress(ExplorerError):
        tree = Results(work).run().tree
        rows = [tree.find(path + side) for side in "LR"]
        sides = [int(tree.n_node_samples[node]) for node in rows if node is not None]
        broken = {
            "max_depth": settings.max_depth is not None and len(path) >= settings.max_depth,
            "min_samples_split": bool(sides) and sum(sides) < settings.min_samples_split,
            "min_samples_leaf": bool(sides) and min(sides) < settings.min_samples_leaf,
            "max_leaf_nodes": tree.n_leaves > (settings.max_leaf_nodes or tree.n_leaves),
        }
        for name, setting in SETTINGS.items():
            if broken.get(name) and control_of(setting) in work.exercise.hide_controls:
                limit = getattr(settings, name)
                return f"This exercise locks {setting.label} at {limit}: that split breaks it."
    return ""
