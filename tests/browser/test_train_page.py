"""Typing and layout on the Train page, which only a browser shows."""

import pytest
from playwright.sync_api import expect


def type_keys(visitor, key, keys):
    """Replace a box's text key by key, and return its value after the rerun."""
    box = visitor.part(key, "input")
    box.press("Control+a")
    for name in keys:
        box.press(name)
    with visitor.rerun():
        box.press("Enter")
    return float(box.input_value())


@pytest.mark.parametrize(("locale", "expected"), [("en-US", 1250), ("de-DE", 1.25)])
def test_number_boxes_accept_a_decimal_comma(visit, url, locale, expected):
    visitor = visit(f"{url}/?data=fifty-houses", locale=locale)
    visitor.open("Train")
    assert type_keys(visitor, "alpha_typed", "0,05") == 0.05
    assert "Diverged" not in visitor.text() and "0.05" in visitor.part("alpha").inner_text()
    visitor.open("Predict")
    cases = [
        ("1,250", expected),
        ("2,5", 2.5),
        ("0,125", 0.125),
        ("1,2345", 1.2345),
        ("-3,5", -3.5),
        ("1,250.5", 1250.5),
        ("1.250,75", 1250.75),
        ("1,5e3", 1500),
        ([*"1,250", "Backspace"], 1.25),
        ([*"25", "ArrowLeft", ",", "7"], 2.75),
    ]
    assert [type_keys(visitor, "input_size", keys) for keys, _ in cases] == [value for _, value in cases]

    box = visitor.part("input_size", "input")
    box.press("Control+a")
    visitor.page.keyboard.insert_text("980,5")  # One input event, as in a paste.
    expect(box).to_have_value("980.5")


def test_stop_message_is_in_the_viewport(visit, url):
    address = f"{url}/?data=king-county&method=%22minibatch%22&iterations=1000000&batch_size=4096"
    visitor = visit(address, viewport={"width": 1280, "height": 800})
    visitor.page.get_by_test_id("stTopNavLink").filter(has_text="Train", visible=True).first.click()
    expect(visitor.page.get_by_test_id("stProgress")).to_contain_text("Descending")
    visitor.click("Stop")
    expect(visitor.page.get_by_text("Descending was stopped.")).to_be_in_viewport(ratio=1)
    expect(visitor.page.get_by_role("button", name="Try again")).to_be_in_viewport(ratio=1)
