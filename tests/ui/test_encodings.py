from tests.ui.visitor import PETS, cards, press, text, upload, visit


def test_one_click_on_the_right_spelling_settles_the_encoding():
    data = PETS.replace(b"dog", "пёс".encode("cp1251"))
    app = upload(visit(max_depth="1"), "pets.csv", data)
    assert "letters are ambiguous" in text(app)
    app = press(app, "пёс")
    assert cards(app)["R"]["title"] == ["пёс"]
    assert "letters are ambiguous" not in text(app)
