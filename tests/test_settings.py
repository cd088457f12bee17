from dataclasses import fields

import pytest

from explorer.settings import Settings, from_query, to_query


@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(max_depth=None, target="none", features=(), cutoff=0.1 + 0.2, merge_leaves=True),
        Settings(features=('a"b\\', "R&D, <=50K"), kinds=(("年齢", "category"),), header_row=0),
        Settings(orders=(("size", ("S", "M")),), edits=(("LR", "split", "age", ("41.5",)),)),
    ],
)
def test_settings_survive_a_link(settings):
    assert from_query(Settings(), to_query(settings)) == (settings, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("max_depth", "-1"),
        ("max_depth", "three"),
        ("max_depth", "9" * 30),
        ("test_size", "nan"),
        ("ccp_alpha", "inf"),
        ("criterion", "best"),
        ("features", "a,b"),
        ("features", "[" * 5000),
        ("kinds", '[["a", "colour"]]'),
        ("edits", '[["L"]]'),
    ],
)
def test_a_bad_value_is_named_and_the_others_stay(name, text):
    settings, problems = from_query(Settings(), {name: text, "seed": "7"})
    assert settings == Settings(seed=7)
    assert [problem.split()[0] for problem in problems] == [name]


@pytest.mark.parametrize("name", [setting.name for setting in fields(Settings)])
def test_half_a_surrogate_pair_reaches_neither_a_setting_nor_a_message(name):
    half = '"\\ud800"'
    lists = f"[{half}]", f'[[{half},"number"]]', f'[["a",[{half}]]]', f'[["","split",{half},[]]]'
    for text in ("\ud800", *lists):
        settings, problems = from_query(Settings(), {name: text})
        assert "".join([*to_query(settings).values(), *problems]).encode()
        assert problems or getattr(settings, name) == text != "\ud800"


def test_a_stages_key_ignores_later_choices():
    chosen = Settings(dataset="wine", sheet="B", seed=3, max_depth=9)
    assert chosen.up_to("read") == Settings(dataset="wine", sheet="B")
    assert chosen.up_to("prepare") == Settings(dataset="wine", sheet="B", seed=3)
