import numpy as np
import pytest
from playwright.sync_api import expect

from linreg.text import number
from tests.examples import made_up_houses


def tune_compare_and_predict(visitor, house):
    """From the Features page on. Returns the Compare page's table."""
    visitor.open("Train")
    expect(visitor.part("verdict")).to_contain_text("Converged")
    before = visitor.curve("cost")
    visitor.type("alpha_typed", 0.01)
    expect(visitor.part("verdict")).to_contain_text("Unfinished")
    expect(visitor.part("cost", ".js-line").first).not_to_have_attribute("d", before)
    visitor.open("Compare")
    assert "do not agree" in visitor.text()
    visitor.open("Train")
    expect(visitor.part("alpha_typed", "input")).to_have_value("0.01")
    with visitor.rerun():
        visitor.part("alpha", "input").press("ArrowRight")
    expect(visitor.part("alpha_typed", "input")).to_have_value("0.015")
    with visitor.rerun():
        visitor.part("verdict", "button").first.click()
    visitor.open("Compare")
    assert "every theta matches" in visitor.text()
    thetas = visitor.rows()
    visitor.open("Predict")
    for name, value in house.items():
        visitor.type(f"input_{name}", value)
    return thetas


def pick_only(visitor, names):
    visitor.open("Features")
    with visitor.rerun():
        visitor.part("features").get_by_label("Clear all").click()
    assert "Pick at least one" in visitor.text()
    for name in names:
        visitor.choose("features", name)


def test_upload_pick_tune_compare_predict(visit):
    frame, visitor = made_up_houses(80), visit()
    visitor.upload(frame.to_csv(index=False).encode())
    pick_only(visitor, ["size", "age"])
    thetas = tune_compare_and_predict(visitor, {"size": 1650, "age": 20})
    exact = np.linalg.lstsq(np.c_[np.ones(80), frame[["size", "age"]]], frame["price"])[0]
    np.testing.assert_allclose(
        [[float(cell.replace(",", "")) for cell in row[1:3]] for row in thetas], np.c_[exact, exact], 1e-5
    )
    expect(visitor.part("answer")).to_contain_text(number(exact @ [1, 1650, 20]))


def test_the_course_house(visit, reference):
    visitor = visit()
    visitor.upload(reference / "course/ex1data2.txt")
    pick_only(visitor, ["column 1", "column 2"])
    thetas = tune_compare_and_predict(visitor, {"column-1": 1650, "column-2": 3})
    name, descent, exact, descent_normalised, exact_normalised = thetas[1]
    assert [name, descent, exact, exact_normalised] == ["column 1", "139.2107", "139.2107", "110631.1"]
    # The true 110,631.05 lies on the edge of rounding, so descent may show either neighbour.
    assert float(descent_normalised) in (110631.0, 110631.1)
    visitor.choose("interval", "Textbook, new case")
    expect(visitor.part("answer").get_by_test_id("stMetricValue")).to_have_text(
        ["293,081", "158,238 to 427,925", "293,081"]
    )


def test_king_county_from_its_original_file(visit, reference):
    visitor = visit()
    visitor.upload(reference / "real/kc_house_data.csv")
    visitor.open("Features")
    assert "sqft_basement is left out" in visitor.text()
    tune_compare_and_predict(visitor, {"sqft_living": 2000})
    expect(visitor.part("answer")).to_contain_text("Predicted price")


def test_every_train_tab_and_the_animation(visit, url):
    visitor = visit(
        f'{url}/train?data=fifty-houses&target="price"&features=["size"]&alpha=0.05&iterations=300'
    )
    for title, chart in [
        ("Several alphas", "ladder"),
        ("Contours", "contours_False"),
        ("Cost curve", "cost"),
    ]:
        visitor.tab(title)
        expect(visitor.part(chart, ".js-line").first).to_be_attached()
    visitor.tab("Why vectorise")
    assert "X is 50 × 2" in visitor.text()
    visitor.tab("Watch it run")
    runs = visitor.runs
    for chart in ("animation", "line"):
        label = visitor.part(chart, ".slider-label").first
        expect(label).to_have_text("iteration 0")
        play, pause = visitor.part(chart, ".updatemenu-button").all()
        play.click()
        expect(label).not_to_have_text("iteration 0")
        pause.click()
        visitor.page.wait_for_timeout(300)
        paused = label.text_content()
        visitor.page.wait_for_timeout(400)
        assert label.text_content() == paused != "iteration 300"
        rail = visitor.part(chart, ".slider-rail-touch-rect")
        rail.click(position={"x": rail.bounding_box()["width"] - 2, "y": 5})
        expect(label).to_have_text("iteration 300")
    assert visitor.runs == runs


def test_a_long_run_shows_progress_and_yields_to_a_new_setting(visit, url):
    visitor = visit(f'{url}/train?data=king-county&method="minibatch"&batch_size=4096&iterations=5')
    visitor.part("iterations", "input").fill("1000000")
    visitor.part("iterations", "input").press("Enter")
    expect(visitor.page.get_by_text("Descending")).to_be_visible()
    visitor.type("iterations", 7)
    expect(visitor.part("verdict")).to_contain_text("after 7 iterations")


@pytest.mark.parametrize("pause", [100, 250, 330])
def test_quick_moves_over_a_slow_link_end_where_the_slider_does(visit, url, pause):
    visitor = visit(f"{url}/train?data=king-county&alpha=0.5")
    visitor.page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (data) { setTimeout(() => send.call(this, data), 300); };
    }""")
    visitor.part("alpha", "input").focus()
    for _ in range(6):
        visitor.page.keyboard.press("ArrowLeft")
        visitor.page.wait_for_timeout(pause)
    visitor.page.wait_for_timeout(1000)
    expect(visitor.part("alpha", "input")).to_have_attribute("aria-valuetext", "0.05")
    expect(visitor.part("cost")).to_contain_text("alpha 0.05")
    expect(visitor.part("alpha_typed", "input").last).to_have_value("0.05")


def test_a_double_click_on_a_page_keeps_its_values_and_back_leaves_it(visit):
    visitor = visit()
    with visitor.rerun():
        visitor.page.get_by_test_id("stTopNavLink").filter(has_text="Train", visible=True).first.dblclick(
            delay=30
        )
    expect(visitor.part("iterations", "input")).to_have_value("46")
    for alpha in (0.1, 0.2):
        visitor.type("alpha_typed", alpha)
    assert "normalize" not in visitor.page.url
    visitor.page.go_back()
    expect(visitor.page.get_by_role("heading", name="Data")).to_be_visible()
