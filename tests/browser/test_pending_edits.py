"""A click or tap that follows typing, without Enter or a wait, acts on the typed value."""

import io
import re
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

import linreg
from linreg.samples import sample_path
from linreg.text import number
from tests.browser.relay import Relay
from tests.examples import made_up_houses

DEVICES = {
    "mouse": {"viewport": {"width": 1280, "height": 1400}},
    "touch": {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True},
}
LATENCY_SECONDS = 0.15


@pytest.fixture(params=DEVICES)
def device(request):
    return request.param


@pytest.fixture
def open_page(visit, url, device):
    """The connection has latency, so that each action precedes the response to the previous one."""
    relay = Relay(url, LATENCY_SECONDS)
    yield lambda path: visit(f"{relay.url}/{path}?data=fifty-houses", **DEVICES[device])
    relay.cut()


@pytest.fixture
def press(device):
    """Click or tap at once. Playwright would otherwise wait until the control is enabled."""
    return lambda control: (control.tap if device == "touch" else control.click)(force=True)


def get_button(visitor, label):
    return visitor.page.get_by_role("button", name=label).first


def get_input(visitor, key):
    """During a rerun, a replaced widget briefly remains after its replacement."""
    return visitor.part(key, "input").first


def get_main(visitor):
    return visitor.page.get_by_test_id("stMain")


def read_download(visitor, press, label):
    with visitor.page.expect_download() as download:
        press(get_button(visitor, label))
    return Path(download.value.path()).read_bytes()


@pytest.mark.parametrize("with_enter", [False, True])
def test_printable_page_uses_typed_input(open_page, press, with_enter):
    visitor = open_page("predict")
    model = linreg.fit(linreg.read_table(sample_path("fifty-houses")).frame, "price", ["size", "bedrooms"])
    expected = number(model.predict(model.typical | {"size": 3000})["prediction"].item())
    visitor.fill("input_size", "3000")
    if with_enter:
        visitor.page.keyboard.press("Enter")
    assert expected in read_download(visitor, press, "Printable valuation").decode()
    expect(visitor.part("answer")).to_contain_text(expected)


def test_excel_table_uses_typed_pin_name(open_page, press):
    visitor = open_page("evaluate")
    visitor.tab("Compare models")
    visitor.click("Pin this model")
    visitor.fill("pin_0", "baseline")
    sheet = openpyxl.load_workbook(io.BytesIO(read_download(visitor, press, "Excel"))).active
    cells = [cell for row in sheet.values for cell in row]
    assert "baseline" in cells and "pin 1" not in cells


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ({"from": "200000"}, ["price >= 200000"]),
        ({"from": "200000", "up_to": "500000"}, ["price >= 200000", "price <= 500000"]),
    ],
)
def test_filter_uses_every_typed_bound(open_page, press, bounds, expected):
    visitor = open_page("")
    visitor.expand("Keep only some rows")
    for key, text in bounds.items():
        visitor.fill(key, text)
    press(get_button(visitor, "Keep these rows"))
    for index, condition in enumerate(expected):
        expect(get_input(visitor, f"condition_{index}")).to_have_value(condition)


@pytest.mark.parametrize("device", ["mouse"])  # At 390 px, the button is below the open calendar.
def test_filter_uses_typed_date(open_page, press):
    visitor = open_page("")
    visitor.upload(made_up_houses(60).to_csv(index=False).encode())
    visitor.expand("Keep only some rows")
    visitor.choose("kept_by", "sold")
    visitor.part("up_to", "[role=spinbutton]").first.focus()
    visitor.page.keyboard.type("20210630")
    press(get_button(visitor, "Keep these rows"))
    expect(get_input(visitor, "condition_0")).to_have_value(re.compile("sold <= .2021-06-30"))


def test_formula_and_log_toggle_both_apply(open_page, press):
    visitor = open_page("features")
    visitor.fill("formula", "price~size")
    press(visitor.part("log_target", "label").first)
    expect(get_input(visitor, "formula")).to_have_value("log(price) ~ size")


def test_keyboard_activation_follows_typed_formula(open_page):
    visitor = open_page("features")
    visitor.fill("formula", "price~size")
    visitor.part("log_target", "input").press("Space")
    expect(get_input(visitor, "formula")).to_have_value("log(price) ~ size")


def test_typed_formula_applies_before_page_change(open_page, press):
    visitor = open_page("features")
    visitor.fill("formula", "log(price) ~ size")
    press(visitor.page.get_by_role("link", name="Use the model"))
    expect(visitor.page.locator("h1")).to_have_text("Evaluate")
    expect(get_main(visitor)).to_contain_text("log(price) from size")


def test_typed_input_applies_before_tab_change(open_page, press):
    visitor = open_page("predict")
    visitor.fill("input_size", "3000")
    press(visitor.page.get_by_role("tab", name="Many at once"))
    expect(get_main(visitor)).to_contain_text("Upload a table with")
    visitor.tab("One at a time")
    expect(get_input(visitor, "input_size")).to_have_value("3000")


def test_typed_text_survives_replacement_of_its_field(open_page, press):
    visitor = open_page("predict")
    visitor.fill("start_line", "5")
    visitor.fill("input_size", "3456")
    expect(get_main(visitor)).to_contain_text("Line 5 has a price")
    expect(visitor.part("input_size", "input")).to_have_count(1)  # The replacement moves the button.
    html = read_download(visitor, press, "Printable valuation").decode()
    assert "line 5, with changes" in html and "size: 3456" in html


def test_consecutive_column_names_all_apply(open_page):
    visitor = open_page("")
    visitor.upload(made_up_houses(60)[["size", "age", "price"]].to_csv(index=False, header=False).encode())
    for index, name in enumerate(["area", "years", "cost"]):
        visitor.fill(f"read_name_{index}", name)
    visitor.page.keyboard.press("Enter")
    expect(get_main(visitor)).to_contain_text("cost from area and years")
