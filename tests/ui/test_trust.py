from tests.ui.visitor import cards, choose, components, sent, visit


def test_the_tab_shows_intervals_and_calibration_and_resamples_on_request():
    app = visit(dataset="heart", test_size="0", max_depth="1", explore="trust")
    assert "Cross-validated" in components(app)["intervals"] and "calibration" in components(app)
    assert "recurs" not in str(cards(app)) and "stability" not in components(app)
    choose(app, "cards", True)
    assert " of 100" in components(app)["stability"]
    assert "recurs" in str(cards(app)[""]) and "recurs" not in str(cards(app)["L"])
    assert [box["name"] for box in sent(app, "tree")["menu"]["boxes"] if box["on"]] == ["stability"]
