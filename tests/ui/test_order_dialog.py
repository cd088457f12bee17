from tests.ui.visitor import again, buttons, press, upload, visit

SIZES = b"size,late\n" + b"small,no\nlarge,yes\nmedium,no\n" * 10


def opened(app):
    app.session_state["visit"].ordering = "size"
    return again(app)


def test_the_dialog_sets_an_order_or_removes_it_and_closes():
    app = opened(upload(visit("data"), "sizes.csv", SIZES))
    levels = ("small", "medium", "large")
    again(app.multiselect(key="levels of size").set_value(list(levels)))
    press(app, "Use this order")
    assert app.session_state["visit"].work.settings.orders == (("size", levels),)
    assert not buttons(app, "Use this order")
    press(opened(app), "No order")
    assert not app.session_state["visit"].work.settings.orders
