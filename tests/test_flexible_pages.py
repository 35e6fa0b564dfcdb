"""The pages with smooth terms, a lasso, and houses to compare."""

import subprocess
import sys

import pytest
from pytest import approx

from linreg import Category, Curve, Descent, Lasso, Location
from linreg.export.formatted import Evaluation
from linreg.export.report import report
from linreg.export.script import script
from tests.examples import placed_houses
from tests.pages import App


@pytest.fixture
def app():
    return App().upload(placed_houses(500))


def test_two_suggestions_stand_side_by_side_and_every_page_takes_the_accurate_one(app, tmp_path):
    simple = app.open("Features").click("Suggest a model").model.spec
    assert app.says("markdown").count("On rows that the search never saw, it misses") == 2
    accurate = app.click("Use the most accurate model").model
    assert Location("lat", "long") in accurate.spec.features
    assert app.click("Use the simple model").model.spec == simple
    app.click("Use the most accurate model").tour()

    assert "agree: every theta matches" in app.open("Compare").says("markdown")
    for title, opened in [("Compare", {}), ("Evaluate", {"evaluate_tab": "Coefficients"})]:
        assert all(len(table.value) < 40 for table in app.open(title, **opened).at.dataframe)
    assert "cannot hold" in app.open("Export").says("info")
    assert "wave 1" not in report(accurate, accurate.descend(), "mine", [], Evaluation(), None)

    placed_houses(500).to_csv(tmp_path / "mine.csv", index=False)
    code = script(accurate.spec, Descent(), str(tmp_path / "mine.csv"), {})
    assert f"R2 {accurate.r2:.4f} on 500 rows; descent converged" in subprocess.check_output(
        [sys.executable, "-c", code], text=True
    )
    App().upload(accurate.to_json(), "model.json").tour()


def test_smooth_terms_are_picked_by_hand(app):
    app.open("Features", forms=True).set("multiselect", "features", ["size", "street", "lat", "long"])
    app.set("multiselect", "form_Curve", ["size"]).set("multiselect", "form_Pooled", ["street"])
    app.set("multiselect", "form_Location", ["lat and long"])
    assert app.model.spec.features == (
        Curve("size"),
        Location("lat", "long"),
        Category("street", pooled=True),
    )
    app.open("Predict").set("selectbox", "level_street", "(a new one)")
    assert "counts as average" in app.says("warning")
    app.open("Features", forms=True).set("multiselect", "form_Location", []).set(
        "multiselect", "form_Pooled", []
    )
    assert app.model.spec.features == (Curve("size"), "street", "lat", "long")


@pytest.mark.parametrize("strength", [None, 1e9])
def test_a_lasso_on_every_page(app, strength):
    app.open("Features", forms=True).set("radio", "penalty_kind", "lasso")
    assert app.model.spec.penalty == Lasso()
    if strength:
        app.set("toggle", "penalty_is_validated", False).set("number_input", "penalty", strength)
    kept = (app.model.theta.iloc[1:] != 0).sum()
    assert f"the lasso keeps {kept} of" in app.open("Evaluate").says("markdown")
    assert "and the active-set solver agree" in app.open("Compare").says("markdown")
    assert "normal equation" not in app.says("markdown") + app.says("caption")
    app.tour()


def test_start_from_a_row_keep_scenarios_and_solve(app):
    frame = app.study.data.table.frame
    row = frame.dropna().index[3]
    app.open("Predict").set("number_input", "start_line", row + 2)
    price = app.model.predict(frame.loc[[row]])["prediction"].item()
    assert app.at.metric[0].value == f"{price:,.0f}"
    nearest = app.run(house_tab="Comparables").at.dataframe[0].value
    assert row + 2 not in list(nearest["line"]) and "km away" in nearest

    app.run(house_tab="Scenarios").fill("scenario_0", "as sold").click("Keep")
    app.run(house_tab="What if").set("selectbox", "varied", "size")
    app.set("number_input", "wanted_price", price + 20_000).click("Use that value")
    assert app.study.house.edits["size"] == round(frame.at[row, "size"] + 20_000 / app.model.theta["size"])
    assert "No size from" in app.set("number_input", "wanted_price", 1e9).says("info")
    sides = app.run(house_tab="Scenarios").at.dataframe[0].value
    assert list(sides.columns[1:]) == ["as sold", "now"] and float(sides.iloc[1, 2]) == approx(
        20_000, abs=200
    )
    assert app.click("Go back to as sold").at.metric[0].value == f"{price:,.0f}"

    app.set("number_input", "start_line", int(frame["age"].isna().idxmax()) + 2)
    assert "age is missing" in app.says("warning")


def test_a_lassos_strength_does_not_outlive_its_units(app):
    app.open("Features", forms=True).set("radio", "penalty_kind", "lasso")
    app.set("toggle", "penalty_is_validated", False).set("toggle", "log_target", True)
    assert app.model.spec.penalty == Lasso()
    assert not app.set("toggle", "penalty_is_validated", False).click("Suggest a model").model.penalty


def test_pooled_levels_follow_the_other_effects():
    app = App().upload(placed_houses(400)).open("Features")
    app.set("text_input", "formula", "price ~ pooled(street) + size").open("Evaluate", evaluate_tab="Effects")
    assert app.at.dataframe[0].value["column"].tolist()[:2] == ["size", "street[street 0]"]
