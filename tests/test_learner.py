"""What someone who is learning the method does on the pages."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg import DataError, Descent, Model
from linreg.app.grids import _sort_keys
from linreg.app.panels.descent_views import _typed_alphas
from linreg.export.csv_file import template
from linreg.export.script import script
from tests.pages import App


@pytest.fixture
def food_trucks(reference):
    return App().upload((reference / "course/ex1data1.txt").read_bytes(), "ex1data1.txt")


def test_the_first_step_is_worked_with_the_visitors_settings(food_trucks):
    app = food_trucks.open("Train").set("toggle", "normalize", False).set("number_input", "alpha_typed", 0.01)
    worked = " ".join(each.value for each in app.at.latex)
    assert "h_\\theta(x) =" in worked and "(-5.839) = 0.05839" in worked and "(-65.33) = 0.6533" in worked
    steps = app.run(train_tab="Why vectorise").at.dataframe[0].value
    assert list(steps["Matrix form"]) == approx([0.0584, 0.653], abs=3e-4)
    assert "raw data at alpha 0.01" in app.says("markdown")


def test_any_theta_has_its_cost_and_descent_can_start_there(food_trucks):
    app = food_trucks.open("Train", train_tab="Your own theta")
    intercept, slope = app.model.theta.index
    app.set("number_input", f"theta_{intercept}", -1.0).set("number_input", f"theta_{slope}", 2.0)
    assert "the cost is 54.24" in app.says("markdown") and len(app.at.get("plotly_chart")) == 2
    assert "takes the cost from 54.24" in app.click("Start descent here").says("markdown")
    assert "Converged" in app.says("success")
    assert "takes the cost from 32.07" in app.click("Start from 0").says("markdown")


def test_a_start_outlasts_its_features():
    app = App(data="fifty-houses").open("Train", train_tab="Your own theta")
    app.set("number_input", "theta_bedrooms", 5e4).click("Start descent here")
    assert app.reloaded().study.descent.start == (("bedrooms", 5e4),)
    app.open("Features").set("multiselect", "features", ["size"]).tour()


@pytest.mark.parametrize("settings", [{}, {"normalize": False, "alpha": 1e-9}, {"method": "minibatch"}])
def test_descent_starts_where_it_is_told(houses, settings):
    model, theta = linreg.fit(houses, "price ~ size + poly(age, 2)"), [9e9, -20, 3, 1]
    x = np.c_[np.ones(len(houses)), houses["size"], houses["age"], houses["age"] ** 2]
    run = model.descend(start=theta, **settings)
    assert (
        run.history()["cost"][0]
        == approx(np.mean((x @ theta - houses["price"]) ** 2) / 2)
        == model.cost(theta)
    )
    assert settings or (run.status == "converged" and run.iterations > model.advice().iterations)
    assert Model.from_json(model.to_json(run.settings)).saved.descent == run.settings
    for wrong in ([1, 2], {"sise": 1}, {"size": np.nan}):
        with pytest.raises(DataError, match=r"theta|one value for each"):
            model.cost(wrong)


@pytest.mark.parametrize("text", ["0.01,0.03,0.1", "0.01, 0.03; 0.1", "0,01 0,03 0,1", "1e-2,3e-2,.1"])
def test_alphas_are_read_however_they_are_parted(text):
    assert _typed_alphas(text) == [0.01, 0.03, 0.1]


def test_every_alpha_takes_as_many_steps_as_a_run_that_ran_out_of_time(monkeypatch):
    monkeypatch.setattr(linreg.limits, "MAX_RUN_SECONDS", 0.3)
    monkeypatch.setattr(linreg.limits, "read_settings", lambda *_: None)  # The first page would reset it.
    app = App(data="fifty-houses", method='"minibatch"', iterations="1000000").open(
        "Train", train_tab="Several alphas"
    )
    runs = app.at.dataframe[0].value
    yours = runs.loc[runs["run"].str.contains("yours"), "iterations"].item()
    assert f"after {yours:,.0f} iterations" in app.says("warning") and runs["iterations"].max() == yours


def test_train_comes_back_as_it_was_left():
    app = App().open("Train", train_tab="Contours", method_settings=True).open("Compare").open("Train")
    assert app.widget("radio", "method") and app.widget("selectbox", "across")


def test_tables_sort_by_number_and_show_codes_as_typed():
    app = App().open("Evaluate", evaluate_tab="Coefficients")
    per_unit = app.at.dataframe[0].value.set_index("term")
    assert per_unit["p"].dtype == float and per_unit["p"].idxmin() == "size"
    scaled = app.set("segmented_control", "coefficient_units", "Per standard deviation").at.dataframe[0].value
    assert scaled["theta"][0] == approx(app.model.theta_scaled["size"], rel=1e-3)
    assert "98001 to 98199" in list(app.open("Data").at.dataframe[0].value["range"])


def test_left_out_columns_are_one_sentence_and_named_where_they_are_missed(houses):
    app = App().upload(houses.assign(**{f"copy {times}": times * houses["size"] for times in (2, 3, 4)}))
    assert any("left out of the model" in each.label for each in app.open("Features").at.expander)
    assert "copy 2 is left out" in app.open("Evaluate", evaluate_tab="Coefficients").says("markdown")


def test_every_row_with_a_note_can_be_seen(houses):
    app = App().upload(houses).open("Predict", predict_tab="Many at once")
    batch = pd.concat([houses] * 2, ignore_index=True)
    app.upload(batch.assign(size=batch["size"].mask(batch.index == len(batch) - 1)))
    assert f"Rows 1 to 200 of {len(batch):,}" in app.says("caption")
    assert list(app.set("toggle", "only_noted", True).at.dataframe[-1].value["note"]) == [
        "No prediction: size is missing."
    ]


@pytest.mark.parametrize(
    "text",
    [
        "size;sold;town;price\n1.250,5;31.01.2020;Ås;9\n900,25;02.03.2020;Bø;7\n2,5;04.03.2020;Ås;4\n7,5;05.04.2020;Bø;1\n8,5;06.05.2020;Ås;2",
        "rate,lift,price\n92%,yes,5\n0.5%,no,3\n0.7%,no,4\n0.2%,yes,1\n40%,yes,2",
    ],
)
def test_the_template_is_the_typical_row(text):
    frame = linreg.read_table(text.encode()).frame
    model = linreg.fit(frame, "price", frame.columns[:-1])
    again = model.predict(linreg.read_table(template(model), like=model).frame)
    assert again["prediction"].item() == approx(model.predict(model.typical)["prediction"].item())


def test_the_script_prices_the_house_on_a_console_that_lacks_its_letters(houses, tmp_path):
    frame = houses.rename(columns={"size": "площадь"})
    frame.to_csv(tmp_path / "t.csv", index=False)
    model = linreg.fit(frame, "price", ["площадь", "sold", "town"])
    house = model.typical | {"площадь": 2_000.0}
    (tmp_path / "run.py").write_text(
        script(model.spec, Descent(), str(tmp_path / "t.csv"), {}, house=house), "utf-8"
    )
    output = subprocess.check_output(
        [sys.executable, tmp_path / "run.py"], env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert str(int(model.predict(house)["prediction"].item())).encode() in output


@pytest.mark.parametrize(
    ("texts", "keys"),
    [
        (["1.3e-97", "0.68", "< 1e-300"], [1.3e-97, 0.68, 1e-300]),
        (["+2.5%", "-1,200%"], [2.5, -1200]),
        (["1 to 4", "1 to 13"], None),
        (["1.25", "1.250"], None),
        (["1,5", "2"], None),
        (["2.3e+20", "2"], None),
        (["01730", "98125"], None),
    ],
)
def test_only_text_that_is_plainly_numbers_is_sorted_as_such(texts, keys):
    found = _sort_keys(pd.Series(texts))
    assert keys == (None if found is None else list(found))


@pytest.mark.parametrize("alpha, words", [(0.01, "at so small an alpha"), (1.3, "so near its limit")])
def test_the_verdict_says_why_more_steps_are_needed(alpha, words):
    app = App(data="fifty-houses", alpha=str(alpha), iterations="34").open("Train")
    assert words in app.says("warning")


def test_the_equations_show_weights(houses):
    app = App().upload(houses).open("Features", forms=True).set("selectbox", "weights", "rooms")
    assert sum("w^{(i)}" in equation.value for equation in app.open("Train").at.latex) == 2


def test_a_typed_theta_goes_with_the_targets_units():
    app = App(data="fifty-houses").open("Train", train_tab="Your own theta")
    app.set("number_input", "theta_size", 300.0).click("Start descent here")
    assert app.study.descent.start and "converted from original" in app.says("caption")
    app.open("Features").set("toggle", "log_target", True)
    assert not app.study.descent.start and not app.study.own_theta
