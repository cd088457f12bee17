"""Preparing a table on the Data page, and predicting one raw row."""

import json

from explorer.ui.data.steps import set_step
from explorer.ui.session.work import Work
from tests.ui.visitor import again, choose, go, press, said, url, visit, work

SHOP = b"Sales,unit price,plan,joined,left\n" + b"".join(
    b"%d,%d,%s,2023-%02d-15,2024-01-%02d\n"
    % (n % 13, 1 + n % 7, [b"basic", b"lite", b"pro"][n % 3], 1 + n % 12, 1 + n % 28)
    for n in range(60)
)


def shop(page="data", **query):
    return visit(page, files={"table": ("shop.csv", SHOP)}, dataset="upload", **query)


def fill(app, form, column, sign=None, **fields):
    again(app.button_group(key="step_kind").set_value(form))
    again(app.selectbox(key="step_field.column").set_value(column))
    if sign:
        again(app.selectbox(key="step_field.sign").set_value(sign))
    for key, value in fields.items():
        (field,) = [
            w for w in app if (getattr(w, "key", "") or "").split(".")[:2] == ["step_field", key]
        ]
        field.set_value(value)
    return press(app, "Add step")


def test_each_form_writes_its_formula():
    app = shop(target="Sales")
    fill(app, "Calculate", "unit price", sign="log")
    fill(app, "Calculate", "unit price", sign="×", operand="sales")
    fill(app, "Bands", "unit price", edges="2, 5", name="band")
    fill(app, "Days between", "joined")
    fill(app, "Group levels", "plan", levels=["basic"], label="low")
    fill(app, "Group levels", "plan", levels=["pro"], label="high")
    fill(app, "Keep rows", "plan", sign="≠", operand="lite")
    fill(app, "Rename", "Sales", name="Units sold")
    assert json.loads(url(app)["derive"]) == [
        '"log unit price" = log("unit price")',
        '"unit price × Sales" = "unit price" * Sales',
        'band = bands("unit price", 2, 5)',
        '"days from joined to left" = days_between(joined, left)',
        "\"plan group\" = group(plan, 'high' = ('pro'), 'low' = ('basic'))",
        '"Units sold" = rename(Sales)',
    ]
    assert (url(app)["where"], url(app)["target"]) == ("[\"plan != 'lite'\"]", "Units sold")
    assert not said(app)


def test_a_bad_formula_says_where_and_loses_nothing_and_undo_works():
    app = shop(derive="High = Sales > 8", target="High")
    before = work(app).settings
    again(app.text_input(key="step.derive.0").set_value("High = Sale > 9"))
    assert 'Did you mean "Sales"?' in said(app)
    assert app.code[0].value == "High = Sale > 9\n       ^^^^"
    assert app.text_input(key="step.derive.0").value == "High = Sale > 9"
    assert work(app).settings == before
    again(app.text_input(key="step.derive.0").set_value("Big = Sales > 9"))
    assert (url(app)["target"], said(app)) == ("Big", "")
    assert work(again(app.button(key="undo").click())).settings == before
    assert app.text_input(key="step.derive.0").value == "High = Sales > 8"


def test_a_link_with_a_bad_formula_keeps_its_choices_until_that_is_mended():
    app = shop("explore", derive="High = Sales >", target="High", weight="unit price")
    assert "ends too soon" in said(app)
    again(app.text_input(key="step.derive.0").set_value("High = Sales > 8"))
    assert (url(app)["target"], url(app)["weight"], len(app.error)) == ("High", "unit price", 0)


def test_one_row_is_typed_raw_and_a_new_target_sheds_its_sources():
    steps = json.dumps(["half = Sales / 2", "High = Sales > 8"])
    app = shop("predict", derive=steps, target="plan", features='["half"]')
    again(app.number_input(key="feature.number.Sales").set_value(9))
    assert "So half: 4.5" in [caption.value for caption in app.caption]
    assert not [field for field in app.number_input if "half" in field.key]
    go(app, "data", **url(app) | {"features": '["half","unit price","Sales"]'})
    assert work(choose(app, "target", "High")).settings.features == ("unit price",)


def test_a_link_typed_by_hand_may_repeat_its_formulas():
    app = visit("data", dataset="heart", where=["age > 40", "age < 60"])
    assert work(app).settings.where == ("age > 40", "age < 60")


def test_the_reading_form_is_folded_only_after_a_clean_read():
    def is_open(app):
        (form,) = [box for box in app.expander if box.label == "How the file is read"]
        return form.proto.expanded

    assert not is_open(shop())
    assert is_open(shop(decimal="point"))


def test_a_new_column_tied_to_the_target_does_not_join_the_chosen_features():
    chosen = {"derive": ("old = age > 55",), "target": "old", "features": ("sex", "cholesterol")}
    start = Work().changed(dataset="heart", **chosen)
    assert set_step(start, "derive", "", "z = age * 2").settings.features == chosen["features"]
    edited = set_step(start, "derive", "old = age > 55", "old = cholesterol > 240")
    assert edited.settings.features == ("sex",)


def test_choices_follow_a_renaming_there_and_back():
    start = Work().changed(target="species", features=("petal length (cm)", "petal width (cm)"))
    renamed = set_step(start, "derive", "", step := "L = rename(petal length (cm))")
    assert renamed.settings.features == ("L", "petal width (cm)")
    assert set_step(renamed, "derive", step, "") == start
    assert set_step(start, "derive", "", "z = petal length (cm) * 2").settings.features[-1] == "z"
