"""What only a browser shows: a phone, a screen reader, a map and a printed page."""

import re

from playwright.sync_api import expect

from tests.examples import placed_houses


def luminance(colour):
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in colour]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_captions_stand_out_and_inputs_have_plain_names(visit):
    for scheme in ("light", "dark"):
        visitor = visit(color_scheme=scheme)
        styles = (
            visitor.page.get_by_test_id(name).first.evaluate(f"element => getComputedStyle(element).{style}")
            for name, style in [
                ("stCaptionContainer", "color"),
                ("stApp", "backgroundColor"),
                ("stCaptionContainer", "opacity"),
            ]
        )
        ink, paper, (opacity,) = ([float(part) for part in re.findall(r"[\d.]+", style)] for style in styles)
        seen = [(opacity * own + (1 - opacity) * under) / 255 for own, under in zip(ink, paper, strict=True)]
        darker, lighter = sorted([luminance(seen), luminance([part / 255 for part in paper])])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5
    visitor.upload(b"lot_size ($),price\n1,2\n2,4.5\n3,6\n4,8.2")
    visitor.open("Predict")
    expect(visitor.page.get_by_label("lot_size ($)", exact=True)).to_have_count(1)


def test_on_a_phone_the_menu_closes_and_a_swipe_scrolls(visit):
    visitor = visit(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    page = visitor.page
    visitor.open("Train")
    expect(page.get_by_test_id("stSidebarNavLink").first).not_to_be_in_viewport()
    before, box = visitor.curve("cost"), visitor.part("cost").bounding_box()
    expect(visitor.part("cost", ".modebar")).to_be_hidden()
    touch, x, y = page.context.new_cdp_session(page), box["x"] + 220, box["y"] + 250
    page.wait_for_timeout(500)  # For the menu to slide away.
    for step, kind in enumerate(["touchStart", *["touchMove"] * 8]):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - 20 * step}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 50")
    assert visitor.curve("cost") == before


def test_the_accurate_model_has_a_map_and_a_one_page_valuation(visit):
    visitor = visit()
    visitor.upload(placed_houses(800).to_csv(index=False).encode())
    visitor.open("Features")
    visitor.click("Suggest a model")
    visitor.click("Use the most accurate model")
    visitor.open("Evaluate")
    visitor.tab("Effects")
    expect(visitor.part("map", ".heatmaplayer image")).to_have_count(1)
    visitor.open("Predict")
    visitor.type("start_line", 12)
    printed = visitor.page.context.new_page()
    printed.set_content(visitor.download("valuation").decode())
    assert "km away" in printed.inner_text("body") and printed.pdf(format="A4").count(b"/Type /Page\n") == 1
