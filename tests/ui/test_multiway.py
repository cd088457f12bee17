from tests.ui.visitor import components, sent, visit


def test_a_category_also_gets_the_textbooks_gain_unless_the_answer_is_hidden():
    app = visit("splits", dataset="tennis")
    shown = sent(app, "multiway_story")["html"] + sent(app, "multiway")["html"]
    assert all(figure in shown for figure in ("0.247", "0.226", "0.156"))
    assert "multiway" not in components(visit("splits", dataset="tennis", answer="hidden"))
    assert "multiway" not in components(visit("splits", dataset="iris"))
