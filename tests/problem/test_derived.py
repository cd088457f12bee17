"""Features that hold a part of the answer are left out, and honest ones like them stay."""

import numpy as np
import pandas as pd
import pytest

from explorer.problem import guards
from tests.problem.test_prepare import ROWS, coin, features, noise, prepare

RANDOM = np.random.default_rng(7)
WEIGHT = RANDOM.normal(3400, 600, ROWS).round()
P, Q, R = RANDOM.integers(10, 60, (3, ROWS)).astype(float)
BLUR, CHANCE = RANDOM.normal(size=ROWS), RANDOM.random(ROWS)
KIND = coin() == "yes"


def left_out(columns, target="out"):
    return dict(prepare(noise() | columns, target=target).dataset.left_out)


@pytest.mark.parametrize(
    ("out", "band"),
    [
        (WEIGHT, WEIGHT < 2500),
        (WEIGHT, np.sort(WEIGHT)[14] > WEIGHT),
        (np.sort(WEIGHT), np.sort(WEIGHT) < 2500),
        (WEIGHT, np.array(["low", "mid", "high"])[np.digitize(WEIGHT, [3000, 3800])]),
        (WEIGHT, np.where(CHANCE < 0.1, np.nan, WEIGHT < 3000)),
        ((WEIGHT / 20).round(), WEIGHT < 2505),
        (P, P >= 40),
        (np.where(KIND, 0, 500 * CHANCE), KIND),
    ],
)
def test_a_flag_or_band_cut_from_the_target_is_left_out(out, band):
    assert left_out({"band": band, "out": out}) == {"band": guards.BAND}


def test_a_flag_cut_from_a_rating_is_left_out_but_not_one_that_goes_with_class_codes():
    assert left_out({"good": P >= 40, "quality": P // 10}, "quality") == {"good": guards.BAND}
    assert not left_out({"milk": P < 20, "type": P // 10}, "type")


@pytest.mark.parametrize(
    ("out", "group"),
    [
        (BLUR + 7 * KIND, KIND),
        ((4 * BLUR + 30 * KIND).round(), KIND),
        (BLUR + 3 * KIND, KIND),
        (np.where(KIND, 0, WEIGHT), KIND),
        (np.where(KIND, BLUR, 1e9 * np.exp(2 * BLUR)), KIND),
        (np.arange(ROWS) + 3.5 * (np.arange(ROWS) % 2) * (CHANCE < 0.1), np.arange(ROWS) >= 500),
    ],
)
def test_groups_that_truly_differ_stay(out, group):
    assert not left_out({"group": group, "out": out})


@pytest.mark.parametrize(
    ("out", "terms"),
    [
        (P + Q, "pq"),
        (P + Q + R, "pqr"),
        (P + Q + (CHANCE < 0.01) * 9, "pq"),
        (P - Q, "p"),
        (1.2 * P * Q, "pq"),
        ((703 * P / Q**2).round(1), "p"),
        (((P + Q + R) / 3).round(1), "pqr"),
        ((1 / (0.55 / P + 0.45 / Q)).round(), "pq"),
    ],
)
def test_the_terms_of_a_formula_for_the_target_are_left_out(out, terms):
    columns = {"p": np.where(CHANCE > 0.95, np.nan, P), "q": Q, "r": R, "like": out + 9 * BLUR}
    assert left_out(columns | {"out": out}) == dict.fromkeys(terms, guards.PART)


@pytest.mark.parametrize(("name", "decimals"), [("price per carat", 1), ("ppc", 9)])
def test_a_ratio_made_from_the_target_goes_and_its_honest_half_stays(name, decimals):
    columns = {"carat": P / 10, name: (10 * WEIGHT / P).round(decimals), "out": WEIGHT}
    assert list(left_out(columns)) == [name]


def test_a_noisy_law_or_a_lesson_stays():
    assert not left_out({"p": P, "q": Q, "out": (P + Q + 2 * BLUR).round()})
    assert not left_out({"p": P, "q": Q, "out": P * Q * (1 + BLUR / 10)})
    assert not left_out({"p": P, "q": Q, "out": 3 * P + 2 * Q})
    assert not left_out({"p": P, "q": Q, "y": P + Q}, "y")
    assert features(prepare({"p": P, "q": Q, "total": P + Q}, target="total")) == ["p", "q"]


def test_a_value_recorded_for_one_outcome_only_is_left_out():
    boat = np.where(KIND & (CHANCE < 0.4), P, np.nan)
    for out in (KIND, np.where(KIND, "saved", coin(seed=3)), np.where(KIND, WEIGHT, 0)):
        assert left_out({"boat": boat, "out": out}) == {"boat": guards.ONE_SIDED}
    likelier = np.where(CHANCE < 0.1 + 0.5 * KIND, P, np.nan)
    assert not left_out({"cabin": likelier, "out": KIND})
    assert not left_out({"rare": np.where(KIND & (CHANCE < 0.02), P, np.nan), "out": KIND})


def test_blanks_that_nearly_match_a_class_give_it_away_but_not_an_amount():
    relapse = np.where(KIND | (CHANCE < 0.06), P, np.nan)
    assert left_out({"relapse": relapse, "out": KIND}) == {"relapse": guards.ONE_SIDED}
    assert not left_out({"hours": relapse, "out": np.where(KIND, WEIGHT, 0)})


def test_a_small_count_loses_its_parts_though_its_values_are_classes():
    parts = {"cats": P // 30, "dogs": Q // 25}
    assert left_out(parts | {"out": P // 30 + Q // 25}) == dict.fromkeys(parts, guards.PART)


@pytest.mark.parametrize("kind", [int, bool])
def test_the_other_dummies_of_the_targets_category_are_left_out(kind):
    plans = {name: (k == P % 3).astype(kind) for k, name in enumerate(["out", "gold", "free"])}
    rare = {"rare": ((P % 3 > 0) & (CHANCE < 0.1)).astype(kind)}
    assert left_out(plans | rare) == {"gold": guards.PART, "free": guards.PART}
    assert not left_out({"gold": plans["gold"], "out": plans["out"]})


def test_an_amount_named_after_the_target_goes_if_only_one_class_has_it():
    paid = np.where(KIND & (CHANCE < 0.5), P, 0)
    columns = {"refund paid": paid, "prior refund": paid, "fee": paid, "refund days": Q}
    found = left_out(columns | {"is_refund": KIND}, "is_refund")
    assert found == {"refund paid": guards.NAMESAKE}


def test_an_event_and_its_time_do_not_predict_each_other():
    columns = {"days_to_death": WEIGHT, "Death": KIND, "time in bed": P}
    assert left_out(columns, "Death") == {"days_to_death": guards.FOLLOW_UP}
    assert left_out(columns, "days_to_death") == {"Death": guards.FOLLOW_UP}
    assert not left_out({"time": WEIGHT, "event": P % 5}, "time")


@pytest.mark.parametrize("name", ["dtime", "futime", "OS_months", "pfs.time"])
def test_a_follow_up_time_is_known_by_its_initials(name):
    columns = {name: WEIGHT, "death": KIND, "bedtime": P}
    assert left_out(columns, "death") == {name: guards.FOLLOW_UP}


def test_a_corrected_copy_is_left_out_but_not_an_earlier_value():
    copy = np.where(CHANCE < 0.015, WEIGHT + 300, WEIGHT)
    assert left_out({"out2": copy, "out": WEIGHT}) == {"out2": guards.COPY}
    assert not left_out({"previous out": copy, "out": WEIGHT})


def test_one_warning_names_them_all_and_they_can_be_put_back():
    columns = noise() | {"p": P, "q": Q, "big": P + Q > 80, "total": P + Q}
    (notice,) = prepare(columns, target="total").notices
    assert notice.topic == "leak" and notice.columns == ("big", "p", "q")
    assert '"big" marks a range of "total"; "total" can be calculated from "p" and' in notice.text
    assert len(features(prepare(columns, target="total", all_but=()))) == 6


START = pd.Timestamp("2000-01-01") + pd.to_timedelta(RANDOM.integers(7000, size=ROWS), "D")
DAYS = RANDOM.integers(1, 4000, ROWS)


@pytest.mark.parametrize(
    ("out", "dropped"),
    [
        (DAYS, True),
        (DAYS + 1, True),
        (DAYS * 24, True),
        (DAYS // 30.4375, True),
        (DAYS + 300 * BLUR, False),
    ],
)
def test_the_end_of_a_target_that_is_a_span_of_dates_is_left_out(out, dropped):
    dates = {"from": START, "to": START + pd.to_timedelta(DAYS, "D")}
    assert left_out(dates | {"out": out}) == ({"to": guards.PART} if dropped else {})


HOME = np.exp(BLUR).round(3)


@pytest.mark.parametrize(
    ("feature", "out", "warned"),
    [
        (HOME, HOME * np.where(KIND, 1, 1 + 2 * CHANCE), True),
        (HOME * np.where(KIND, 1, 1 + 2 * CHANCE), HOME, True),
        (HOME, HOME * (1.1 + 2 * CHANCE), False),
        (KIND * 1, P - 9, False),
        (-BLUR, BLUR + 0.3 * CHANCE, True),
        (-BLUR, BLUR + CHANCE, False),
    ],
)
def test_a_part_a_whole_or_a_near_copy_stays_with_a_warning(feature, out, warned):
    for chosen in None, ("a", "doubt"):
        problem = prepare(noise() | {"doubt": feature, "out": out}, target="out", features=chosen)
        assert "doubt" in features(problem)
        assert [n.columns for n in problem.notices if n.topic == "leak"] == [("doubt",)] * warned
