"""Conditions, derived columns, formulas, weights and large categories, as the pages offer them."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import linreg
from tests.examples import awkward_houses, dated, grouped
from tests.pages import App
from tests.test_large_categories import shops


def prepared_sample():
    app = App().open("Data", rows=True, deriving=True)
    app.fill("where_0", "price < 2e6 and zipcode != 98103").click("Add the condition")
    return app.fill("derive_0", "month").fill("derive_1", "month(date)").click("Add the column")


def test_conditions_count_what_they_remove_and_can_be_picked_changed_and_removed(king_county):
    app, dear = prepared_sample(), king_county["price"] >= 2e6
    labels = [box.label.replace("\\", "") for box in app.at.text_input if "Removes" in box.label]
    assert labels == [
        f"Removes {dear.sum()} rows",
        f"Removes {(~dear & (king_county['zipcode'] == 98103)).sum()} rows",
    ]
    app.set("selectbox", "kept_by", "waterfront").set("multiselect", "levels", ["False"]).click(
        "Keep these rows"
    )
    app.set("selectbox", "kept_by", "age").set("number_input", "up_to", 50).click("Keep these rows")
    app.set("text_input", "condition_1", "zipcode == 98103").click("Remove")
    assert app.model.rows == len(king_county.query("zipcode == 98103 and not waterfront and age <= 50"))
    summary = app.at.dataframe[0].value.set_index("column")
    assert summary.loc["age", "median"] == app.model.typical["age"] and "month" in summary.index


def test_a_mistake_stays_in_its_box_with_its_reason():
    app = App().open("Features").set("text_input", "formula", "price ~ sise + age")
    assert (
        "Did you mean 'size'" in app.says("error")
        and app.widget("text_input", "formula").value == "price ~ sise + age"
    )
    assert not app.set("text_input", "formula", "price ~ size + age").at.error
    app.open("Data", rows=True).fill("where_0", "size > 'big'").click("Add the condition")
    assert "▸'big'" in app.says("error") and app.widget("text_input", "where_0").value == "size > 'big'"
    assert app.model.rows == 21_613


def test_the_formula_and_the_pickers_keep_in_step():
    app = App().open("Features", forms=True).set("text_input", "formula", "log(price)~log(size)*C(view)-1")
    assert app.widget("multiselect", "features").value == ["size", "view"]
    assert app.widget("toggle", "log_target").value and not app.widget("toggle", "intercept").value
    app.set("multiselect", "features", ["size", "age"])
    assert app.widget("text_input", "formula").value == "log(price) ~ log(size) + age - 1"


def test_everything_goes_into_the_link_and_the_model_file():
    app = prepared_sample().open("Features", forms=True).set("selectbox", "weights", "grade")
    app.set("text_input", "formula", "log(price) ~ poly(age, 2) * waterfront + C(month)").tour()
    assert App(**app.space.address).model.theta.equals(app.model.theta)
    alone = App(data="fifty-houses").upload(app.model.to_json(), "model.json")
    alone.tour()
    assert alone.open("Predict").widget("date_input", "date_date") and alone.model.spec == app.model.spec


def test_rows_left_out_for_a_log_are_in_the_link_and_come_back_with_the_log_gone(king_county):
    app = (
        App().open("Features", forms=True).set("multiselect", "form_Log", ["age"]).click("Exclude those rows")
    )
    fresh = App(**app.space.address)
    assert fresh.model.rows == (king_county["age"] > 0).sum() and fresh.model.theta.equals(app.model.theta)
    assert fresh.open("Features", forms=True).set("multiselect", "form_Log", []).model.rows == 21_613


def test_excluded_rows_are_restored_one_by_one():
    app = App(data="fifty-houses", exclude="[3,7,9]").open("Data", rows=True)
    assert list(app.at.dataframe[0].value["line"]) == [5, 9, 11]
    assert app.set("selectbox", "restoring", "line 9").click("Restore this row").model.spec.exclude == (3, 9)


@pytest.mark.parametrize("formula", ["y ~ x + shop", "y ~ shop"])
def test_every_page_works_with_an_absorbed_category(formula):
    app = App().upload(shops(0, 600, 3_000)).open("Features").set("text_input", "formula", formula)
    assert "The 600 levels of shop need none" in app.open("Train").says("info")
    price = linreg.text.number(app.model.predict(app.model.typical | {"shop": "s9"})["prediction"][0])
    app.open("Predict").set("text_input", "typed_shop", "S9")
    assert app.at.metric[0].value == app.at.metric[2].value == price
    app.tour()


def test_pins_take_names_and_a_batch_gets_a_score(houses):
    app = App().upload(houses).open("Evaluate", evaluate_tab="Compare models").click("Pin this model")
    assert list(app.set("text_input", "pin_0", "term").at.dataframe[1].value.columns[1:]) == ["term"]
    app.open("Predict", predict_tab="Many at once").upload(houses.head(40))
    assert app.at.dataframe[0].value["rows"][0] == 40


def test_awkward_names_work_in_conditions_and_formulas():
    app = App().upload(awkward_houses()).open("Data", rows=True).set("selectbox", "kept_by", "=1+1")
    assert app.set("multiselect", "levels", ["a\"b'c", "=1+1"]).click("Keep these rows").model.rows == 24
    app.tour()


def with_a_derived_pin(houses):
    app = App().upload(houses).run(deriving=True).fill("derive_0", "decades").fill("derive_1", "age / 10")
    app.click("Add the column").open("Features").set("text_input", "formula", "price ~ decades + log(size)")
    return app.open("Evaluate", evaluate_tab="Compare models").click("Pin this model")


def test_derived_columns_outlast_a_pin_and_a_refusal(houses):
    app = with_a_derived_pin(houses).open("Data", rows=True, deriving=True)
    app.fill("derive_0", "half").fill("derive_1", "size / 2").click("Add the column")
    assert not app.open("Evaluate", evaluate_tab="Compare models").offers("Pin this model")
    app.open("Data", rows=True).fill("where_0", "age > 25").click("Add the condition")
    app.open("Evaluate", evaluate_tab="Compare models").click("Use pin 1")
    assert "half" in dict(app.model.spec.derive) and "rows are now those of pin 1" in app.says("info")

    app.open("Data", rows=True, deriving=True).fill("where_0", "age > 999").click("Add the condition")
    app.fill("derive_0", "third").fill("derive_1", "size / 3").click("Add the column").click("Go back")
    assert "third" in dict(app.open("Features").click("Undo").study.spec.derive)


def test_another_reading_neither_takes_a_derived_name_nor_blanks_the_pins(houses):
    app = with_a_derived_pin(houses).open("Features").set("text_input", "formula", "price ~ age")
    file = app.study.data.file
    app.space.open(replace(file, reading={"names": {"rooms": "decades"}}))
    assert "name of a derived column" in app.open("Data").says("error") and not app.study.reading
    app.space.open(replace(file, reading={"types": {"size": "text"}}))
    app.open("Evaluate", evaluate_tab="Compare models")
    assert "pin 1 is left out below" in app.says("warning") and len(app.at.dataframe) == 2


def test_a_model_file_takes_a_table_that_has_its_derived_column_already(houses):
    saved = with_a_derived_pin(houses).model.to_json()
    app = App().upload(saved, "model.json").upload(houses.head(300).assign(decades=houses["age"] / 10))
    assert app.model.formula == "price ~ decades + log(size)" and not app.at.error


def test_a_target_left_by_formula_gets_its_terms_back():
    app = App().open("Features").set("text_input", "formula", "log(price) ~ size * view")
    app.set("text_input", "formula", "size ~ age").set("selectbox", "target", "price")
    assert app.model.formula == "log(price) ~ size * view"


def test_entangled_thetas_are_named_where_they_are_shown():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(300, 4)), columns=["school", "work", "age", "wage"])
    frame["age"] = frame["school"] + frame["work"] + frame["age"] / 20
    app = App().upload(frame.assign(union=frame.index % 2))
    for tab in ("What matters", "Effects", "Coefficients"):
        assert "nearly determine age" in app.open("Evaluate", evaluate_tab=tab).says("warning")
    assert "Where union is 1 and not 0, wage is" in app.says("markdown")


@pytest.mark.parametrize(
    ("make", "shape", "title"),
    [(dated, (300, 0.9), "Rows close in time"), (grouped, (40, 8), "Rows of one group")],
)
def test_diagnose_counts_rows_that_miss_alike(make, shape, title):
    app = App().upload(make(np.random.default_rng(0), *shape)).open("Diagnose")
    assert "of the 7 checks" in app.says("markdown") and title in app.says("markdown")
    assert "allow for that" in app.says("warning")


def test_a_heavy_tail_is_not_called_free_of_outliers():
    frame = pd.DataFrame({"x": np.arange(500.0), "y": np.random.default_rng(0).normal(size=500)})
    frame.loc[::50, "y"] = np.linspace(9, 12, 10)
    assert "The worst miss is line 452" in App().upload(frame).open("Diagnose").says("success")


@pytest.mark.parametrize("target, is_a_price", [("wage", False), ("SalePrice", True)])
def test_only_a_price_gets_an_appraisers_words(houses, target, is_a_price):
    app = App().upload(houses.rename(columns={"price": target}))
    app.open("Evaluate", evaluate_tab="Where it misses")
    assert app.model.spec.target == target and "The median prediction is" in app.says("markdown")
    assert ("COD" in [metric.label for metric in app.at.metric]) == is_a_price
    assert ("PRD" in app.at.dataframe[0].value) == is_a_price
    printing = [button.label for button in app.open("Predict").at.download_button]
    assert printing == ["Printable valuation" if is_a_price else "Printable prediction"]


def test_undo_says_what_it_brings_back():
    app = App().open("Features").set("multiselect", "features", ["size"]).open("Diagnose")
    tip = next(button.help for button in app.at.button if "Undo" in button.label)
    assert tip.replace("\\", "") == "Go back to price from size, bedrooms, floors and age."


def test_many_levels_show_their_highest_and_lowest_against_a_named_baseline():
    level = np.arange(600) % 60
    frame = pd.DataFrame(
        {"town": [f"town {k * 7 % 60:02}" for k in level], "price": 100 + level + np.arange(600) % 7}
    )
    app = App().upload(frame).open("Evaluate", evaluate_tab="Effects")
    means = frame.groupby("town")["price"].mean().sort_values(ascending=False)
    assert f"Highest: Where town is {means.index[0]}" in app.says("markdown")
    assert "than for town 00" in app.says("markdown")
    labels = json.loads(app.at.get("plotly_chart")[0].proto.spec)["layout"]["yaxis"]["ticktext"]
    assert labels == [*means.index[:13], *means.index[-12:]]
