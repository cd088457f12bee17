"""Changes to a visitor's work, its history and an exercise's locks, with no page."""

import io
import json
import random
import time
import weakref
from dataclasses import replace

import pandas as pd
import pytest

from explorer.cart.edits import CART, EMPTY_ROOT, LEAF
from explorer.settings import SETTINGS, Settings
from explorer.ui.data import choices
from explorer.ui.data.switching import read_as, remove_file, switch_to, take_file, usable
from explorer.ui.server import memory
from explorer.ui.session.address import followed, query_of
from explorer.ui.session.cache import LruCache
from explorer.ui.session.history import MOST_SPARE_FILES, MOST_STEPS, SPARE_SECONDS, History
from explorer.ui.session.locks import begun, control_of, refusal
from explorer.ui.session.options import Exercise, Presentation, Selection, TuneView, TypedRow
from explorer.ui.session.results import Results
from explorer.ui.session.visit import Visit
from explorer.ui.session.work import UPLOAD, Upload, Work

ORDERS = pd.DataFrame(
    {
        "shop": [f"shop {n // 6}" for n in range(60)],
        "size": ["small", "large", "medium"] * 20,
        "code": [n * 7 % 5 for n in range(60)],
        "spend": [n * 37 % 41 + 0.5 for n in range(60)],
        "late": ["yes" if n // 6 % 2 else "no" for n in range(60)],
    }
)
LEVELS = ("small", "medium", "large")
EVERYTHING = json.dumps(sorted({control_of(setting) for setting in SETTINGS.values()}))
BY_HAND = ("", "at-most", "size", ("small",))
TEACHERS = ("", "at-most", "age", ("50",))


def workbook(frame=ORDERS, name="orders.xlsx"):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        pd.DataFrame({"a": range(80), "b": [1, 2] * 40}).to_excel(writer, sheet_name="notes")
        frame.to_excel(writer, sheet_name="orders", index=False)
    return Upload(name, book.getvalue(), LruCache(2**30))


def text_file(frame=ORDERS, name="orders.csv"):
    return Upload(name, frame.to_csv(index=False).encode(), LruCache(2**30))


def corrected():
    work = choices.reread(take_file(Work(), UPLOAD, workbook()), sheet="orders")
    work = choices.set_order(choices.set_kinds(work, {"code": "category"}), "size", LEVELS)
    return choices.use(choices.choose_target(work, "spend"), {"shop": False})


def features(work):
    return [column.name for column in Results(work).run().dataset.features]


def exercise(**link):
    return begun(followed(Work(), "splits", {"dataset": "heart"} | link)[0])


def adding(work, edit):
    return work.changed(edits=(*work.settings.edits, edit))


def test_a_table_is_as_it_was_left_but_the_limits_go_along():
    left = corrected().changed(ccp_alpha=4.0)
    away = switch_to(left, "iris").changed(max_depth=5)
    assert away.settings == Settings(max_depth=5)
    assert switch_to(away, UPLOAD).settings == replace(left.settings, max_depth=5)


def test_each_sheet_keeps_its_own_choices_in_an_edited_copy_too():
    left = adding(corrected(), BY_HAND)
    notes = read_as(left, sheet="notes")
    assert notes.settings == Settings(dataset=UPLOAD, sheet="notes")
    notes = choices.choose_target(notes, "a")
    for work in (notes, take_file(notes, UPLOAD, workbook(ORDERS[:50], "copy.xlsx"))):
        back = read_as(work, sheet="orders")
        assert back.settings == left.settings
        assert read_as(back, sheet="notes").settings == notes.settings


def test_the_sheet_that_opened_unasked_keeps_its_choices():
    work = choices.choose_target(take_file(Work(), UPLOAD, workbook()), "code")
    assert read_as(read_as(work, sheet="notes"), sheet="orders").settings.target == "code"


def test_what_belongs_to_a_target_comes_back_with_it():
    own = {"task": "classification", "positive_class": "yes", "cutoff": 0.2, "edits": (BY_HAND,)}
    left = take_file(Work(), UPLOAD, text_file()).changed(**own)
    other = choices.choose_target(left, "spend")
    assert other.settings == Settings(dataset=UPLOAD, target="spend")
    assert choices.choose_target(other, "late").settings == replace(left.settings, target="late")


def test_the_splits_come_back_with_their_targets_kind():
    left = adding(corrected(), BY_HAND)
    as_text = choices.set_kinds(left, {"spend": "text"})
    assert not as_text.settings.edits
    assert choices.set_kinds(as_text, {"spend": None}).settings == left.settings


@pytest.mark.parametrize("row", [None, 55])
def test_a_typed_row_stays_with_its_table_and_goes_to_an_edited_copy(row):
    values = (("size", "large"),)
    work = corrected().having(TypedRow(values, row), Selection(row=row))
    away = switch_to(work, "iris")
    back = switch_to(away, UPLOAD)
    assert (away.typed, back.typed, back.selection) == (TypedRow(), work.typed, work.selection)
    copy = take_file(work, UPLOAD, workbook(ORDERS[:50], "copy.xlsx"))
    assert (copy.typed, copy.selection) == (TypedRow(values), Selection())


def test_a_drawing_waits_outside_the_link():
    away = switch_to(switch_to(Work(), "drawn").changed(drawing="AAAA"), "wine")
    assert "drawing" not in query_of(away, "explore")
    assert switch_to(away, "drawn").settings.drawing == "AAAA"


@pytest.mark.parametrize("name", ["orders.xlsx", "orders (2).xlsx"])
@pytest.mark.parametrize("by_way_of", [UPLOAD, "iris"])
def test_an_edited_copy_takes_the_choices_that_still_apply(name, by_way_of):
    copy = workbook(ORDERS.drop(columns="code")[:50], name)
    work = take_file(switch_to(corrected(), by_way_of), UPLOAD, copy)
    assert (work.settings.sheet, work.settings.orders) == ("orders", (("size", LEVELS),))
    assert (work.settings.target, features(work)) == ("spend", ["size", "late"])


@pytest.mark.parametrize("name", ["orders.csv", "other.csv"])
def test_another_table_is_not_read_as_the_last_was(name):
    work = choices.reread(take_file(Work(), UPLOAD, text_file()), header_row=3)
    other = text_file(pd.DataFrame({"x": range(30), "y": ["a", "b"] * 15}), name)
    assert take_file(work, UPLOAD, other).settings == Settings(dataset=UPLOAD)


def test_a_removed_file_leaves_none_of_its_choices():
    work = remove_file(corrected())
    assert (work.files, work.settings) == ({}, Settings())
    assert "spend" not in repr(work.tables)


@pytest.mark.parametrize("chosen", [["size", "code", "spend"], ["size"]])
def test_the_features_outlast_a_try_of_other_targets(chosen):
    work = choices.choose_features(take_file(Work(), UPLOAD, text_file()), chosen)
    for target in ("size", "shop", "spend", "late"):
        work = choices.choose_target(work, target)
        assert features(work)
    assert features(work) == chosen


def test_the_column_of_groups_is_no_feature_for_as_long_as_it_is_that():
    work = choices.use(take_file(Work(), UPLOAD, text_file()), {"code": False})
    assert features(work) == ["shop", "size", "spend"]
    work = choices.choose_holdout(choices.choose_holdout(work, "groups"), "groups", "shop")
    assert features(work) == ["size", "spend"]
    work = choices.choose_holdout(work, "groups", "size")
    assert features(work) == ["shop", "spend"]
    work = choices.choose_holdout(choices.choose_holdout(work, "groups", "code"), "random")
    assert features(work) == ["shop", "size", "spend"]


def test_a_guessed_target_that_is_read_as_text_stays_the_target():
    work = choices.set_kinds(take_file(Work(), UPLOAD, text_file()), {"late": "text"})
    assert Results(work).run().dataset.target.name == "late"


def random_change(work, rng):
    table = choices.table_or_plain(work)
    column = rng.choice(table.columns).name
    changes = [
        lambda: work.changed(max_depth=rng.randrange(1, 6)),
        lambda: switch_to(work, rng.choice(["iris", "penguins", UPLOAD])),
        lambda: choices.choose_target(work, column),
        lambda: choices.use(work, {column: rng.random() < 0.5}),
        lambda: choices.set_kinds(work, {column: rng.choice(["category", "text", None])}),
        lambda: choices.choose_holdout(work, "groups", column),
        lambda: choices.choose_holdout(work, "random"),
        lambda: adding(work, (rng.choice(["", "L", "R"]), LEAF, "", ())),
    ]
    return rng.choice(changes)()


@pytest.mark.parametrize("seed", range(4))
def test_a_random_walk_agrees_with_a_list_and_a_cursor(seed):
    rng, start = random.Random(seed), take_file(Work(), UPLOAD, text_file())
    visit, line, cursor = Visit(History(start)), [start], 0
    for _ in range(80):
        if (roll := rng.random()) < 0.35:
            visit.travel(back := roll < 0.22)
            cursor = max(cursor - 1, 0) if back else min(cursor + 1, len(line) - 1)
        else:
            for _ in range(rng.choice([1, 1, 2])):
                visit.record(random_change(visit.work, rng))
            if visit.work != line[cursor]:
                line[cursor + 1 :], cursor = [visit.work], cursor + 1
        visit.turn_to("explore")
        work = visit.work
        assert work == line[cursor]
        assert usable(work) == (work, [])
        assert followed(Work(), "explore", query_of(work, "explore"))[0].settings == work.settings
        returned = switch_to(switch_to(work, "wine"), work.settings.dataset)
        assert returned.settings == work.settings


def test_looking_about_is_no_step_and_undo_leaves_the_presentation():
    history = History().after(Work().changed(max_depth=1), 0).undone(0)
    looking = history.present.having(Selection("L"), Presentation(True), TuneView("pruning"))
    history = history.after(looking, 0)
    assert not history.past
    assert history.redone(0).present == Work().changed(max_depth=1).having(Presentation(True))


def test_the_history_is_bounded():
    history = History()
    for seed in range(1, 2 * MOST_STEPS):
        history = history.after(Work().changed(seed=seed), 0)
    assert len(history.past) == MOST_STEPS


def test_a_file_that_only_the_history_holds_goes_in_time_and_in_number():
    history = History().after(Work().changed(seed=1), 0)
    history = history.after(history.present.with_file(UPLOAD, text_file()), 0).undone(5)
    assert history.trimmed(SPARE_SECONDS).redone(0).present.files
    later = history.trimmed(SPARE_SECONDS + 6)
    assert (len(later.past), later.future) == (1, ())
    for _ in range(10):
        history = history.after(history.present.with_file(UPLOAD, text_file()), 0).trimmed(0)
    assert len(history.past) == MOST_SPARE_FILES


def test_the_servers_sweep_frees_the_undone_upload_of_an_idle_tab():
    long_ago = time.monotonic() - SPARE_SECONDS - 1
    visit = Visit(History().after(Work(files={UPLOAD: text_file()}), 0).undone(long_ago))
    file = weakref.ref(visit.own.future[0].work.files[UPLOAD])
    memory.release()
    assert file() is None


@pytest.mark.parametrize("name", [name for name in SETTINGS if name != "edits"])
def test_each_setting_is_locked_by_its_control_alone(name):
    control = control_of(SETTINGS[name])
    others = [other for other in json.loads(EVERYTHING) if other != control]
    for hidden, locked in (([control], True), (others, False)):
        work = exercise(hide_controls=json.dumps(hidden))
        assert bool(refusal(work, work.changed(**{name: "another"}))) == locked


@pytest.mark.parametrize(
    ("edit", "refused"),
    [
        (EMPTY_ROOT, "came with"),
        (("", "at-most", "age", ("60",)), "came with"),
        (("RL", "at-most", "age", ("60",)), "max depth at 2"),
        (("R", "at-most", "age", ("74",)), "per leaf at 10"),
        (("R", "at-most", "age", ("60",)), ""),
        (("", CART, "", ()), ""),
    ],
)
def test_an_edit_cannot_remove_the_teachers_or_pass_a_locked_limit(edit, refused):
    link = {"max_depth": "2", "min_samples_leaf": "10", "edits": json.dumps([TEACHERS])}
    work, free = exercise(**link, mode="build", hide_controls=EVERYTHING), exercise(**link)
    why = refusal(work, adding(work, edit))
    assert refused in why if refused else not why
    assert not refusal(free, adding(free, edit))


def test_a_students_own_edits_stay_theirs_after_a_reload():
    work = exercise(edits=json.dumps([TEACHERS]), mode="build", hide_controls=EVERYTHING)
    again = exercise(**query_of(adding(work, ("L", LEAF, "", ())), "splits"))
    assert not refusal(again, again.changed(edits=(TEACHERS,)))
    assert refusal(again, again.changed(edits=()))


@pytest.mark.parametrize("start", [{}, {"mode": "build"}, {"answer": "hidden"}])
def test_with_everything_hidden_only_an_exercise_in_building_takes_edits(start):
    work = exercise(**start, hide_controls=EVERYTHING)
    work = exercise(**query_of(work, "splits") | {"mode": "build", "answer": "shown"})
    assert bool(refusal(work, adding(work, TEACHERS))) == (not start)
    assert bool(refusal(work, adding(work, EMPTY_ROOT))) == (not start)


def test_an_exercise_takes_files_only_until_it_has_its_table():
    work = exercise(dataset=UPLOAD, file="orders.csv", target="late", hide_controls=EVERYTHING)
    for file in (text_file(ORDERS.drop(columns="late"), "wrong.csv"), text_file(), text_file()):
        before, work = work, take_file(work, UPLOAD, file)
        assert not refusal(before, work)
    assert "locks the data" in refusal(work, take_file(work, UPLOAD, text_file(ORDERS[:50])))


def test_a_project_cannot_end_an_exercise_but_its_button_can():
    work = exercise(hide_controls=EVERYTHING)
    assert "end it to open a project" in refusal(work, Work(project="mine.treeproject"))
    saved = replace(work, project="exercise.treeproject")
    assert not refusal(saved, saved.having(Exercise()))


def test_a_refusal_takes_back_the_whole_action_and_ending_the_exercise_lifts_it():
    visit = Visit(History(start := exercise(hide_controls='["criterion"]')))
    for values in ({"max_depth": 1}, {"criterion": "entropy"}, {"seed": 2}):
        visit.record(visit.work.changed(**values))
    assert (visit.history, visit.refusal) == (History(start), "This exercise locks criterion.")
    assert not refusal(start, start.having(Exercise()).changed(criterion="entropy"))


def test_choices_follow_their_columns_and_levels_into_another_encoding():
    def chosen(spell):
        sizes = tuple(map(spell, ("малый", "средний", "большой")))
        return Settings(
            dataset=UPLOAD,
            target=spell("итог"),
            positive_class=spell("нет"),
            features=(spell("размер"), spell("код")),
            kinds=((spell("код"), "category"),),
            orders=((spell("размер"), sizes),),
            edits=(("", "at-most", spell("размер"), sizes[:1]),),
            holdout="groups",
            holdout_column=spell("магазин"),
        )

    words = {"small": "малый", "medium": "средний", "large": "большой", "yes": "да", "no": "нет"}
    frame = ORDERS.replace(words).set_axis(["магазин", "размер", "код", "сумма", "итог"], axis=1)
    file = Upload("t.csv", frame.to_csv(index=False).encode("cp1251"), LruCache(2**30))
    garbled = chosen(lambda word: word.encode("cp1251").decode("cp1252"))
    work = choices.reread(take_file(Work(), UPLOAD, file).having(garbled), encoding="cp1251")
    assert work.settings == replace(chosen(str), encoding="cp1251")
    assert choices.reread(work, encoding=None).settings == garbled


def test_the_target_follows_its_column_to_another_header_row():
    work = choices.reread(take_file(Work(), UPLOAD, text_file()), header_row=0)
    work = choices.choose_target(work, Results(work).table().columns[1].name)
    assert choices.reread(work, header_row=1).settings.target == "size"
