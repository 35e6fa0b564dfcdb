"""The pages without a browser."""

import io
import runpy

import numpy as np
import pandas as pd
import pytest

import linreg
from linreg.app.hosting.audience import is_private
from tests.examples import EVERY_TERM, awkward_houses, grouped, made_up_houses
from tests.pages import App

TABLES = {
    "two rows": pd.DataFrame({"x": [1.5, 2], "y": [3, 5]}),
    "exact fit": pd.DataFrame({"x": [1, 2, 3, 5, 8, 9], "y": [2, 4, 6, 10, 16, None]}),
    "only text features": pd.DataFrame({"g": list("AABBCC"), "y": [0, 0, 0, 0, -2, 3]}),
    "clashing names": made_up_houses(50).set_axis(
        ["line", "predicted", "intercept", "term", "note", "theta", "typical"], axis=1
    ),
    "awkward names": awkward_houses(),
    "wide": pd.DataFrame(np.random.default_rng(0).normal(size=(300, 45))).add_prefix("x"),
}


@pytest.mark.parametrize("name", [None, *TABLES])
def test_every_pane_draws(name):
    (App().upload(TABLES[name]) if name else App()).tour()


@pytest.mark.parametrize("options", [{}, {"intercept": False}, {"penalty": "auto", "missing": "median"}])
def test_a_model_file_alone_and_then_with_its_table(houses, options):
    model = linreg.fit(houses, linreg.Log("price"), EVERY_TERM, exclude=[4], **options)
    saved = model.to_json(linreg.Descent(0.001, 30))
    app = App().upload(saved)
    assert not app.model.training
    app.tour()
    app.open("Data").upload(houses)
    assert (bool(app.model.training), app.model.spec, app.study.descent.iterations) == (True, model.spec, 30)
    app.tour()
    beside = App().upload(houses).upload(saved)
    assert (bool(beside.model.training), beside.model.spec, beside.study.descent.alpha) == (
        True,
        model.spec,
        0.001,
    )


def test_a_model_file_is_not_refitted_on_a_table_that_only_shares_its_names(houses):
    model = linreg.fit(houses, "price", ["size", "age"])
    app = App().upload(made_up_houses(600, seed=1)).upload(model.to_json())
    assert app.model.theta.equals(model.theta) and not app.model.training
    assert app.click("Back to mine.csv").model.rows == 600


def test_a_bad_file_or_a_sample_costs_nothing(houses):
    app = App().upload(houses).upload("")
    assert "was not read" in app.says("error")
    assert app.model.rows == 600
    assert app.click("Fifty houses").click("King County").click("Back to mine.csv").model.rows == 600


def test_an_ambiguous_file_asks():
    app = App().upload("x;y\n1,234;2\n2,345;3\n3,456;5\n")
    assert "1,234" in app.says("warning")
    question = app.at.session_state["workspace"].unread[1].question
    app.click(next(label for label, value in question.choices.items() if value == ","))
    assert app.model.mu["x"] == pytest.approx(2.345)


def test_reading_can_be_overruled(houses):
    app = App().upload(houses.assign(age=houses["age"].mask(houses.index < 9, -200))).run(read_overrides=True)
    assert app.set("text_input", "read_missing", "-200").model.rows == 591
    app.set("selectbox", "typed_column", "rooms").set("selectbox", "column_type", "Text")
    assert app.study.source.table.frame["rooms"].dtype == "str"


def test_a_file_without_a_header_is_named_on_the_data_page_and_keeps_its_choices():
    app = App().upload("50,3,101\n60,2,118\n80,4,163\n95,3,187\n70,1,140\n")
    app.open("Features").set("multiselect", "features", ["column 1"]).set("toggle", "log_target", True)
    app.open("Data").set("text_input", "read_name_0", "size").set("text_input", "read_name_2", "price")
    assert (app.model.spec.target, app.model.spec.features) == (linreg.Log("price"), ("size",))
    assert app.run(read_overrides=True).set("text_input", "read_skip", "2, 4 - 4").model.rows == 3
    app.open("Predict", predict_tab="Many at once").upload("55,3,\n65,2,\n")
    assert "Predicted 2 of the 2 rows" in app.says("markdown")


def test_an_excluded_row_stays_the_same_row_when_another_is_skipped(houses):
    app = App().upload(houses)
    app.study.choose(app.study.spec.excluding([10]))
    assert app.run(read_overrides=True).set("text_input", "read_skip", "3").model.spec.exclude == (9,)


def test_a_file_of_two_tables_asks_and_offers_both():
    app = App().upload("x,y\n1,2\n2,4\n3,6\n\nYearly\nx,y\n30,10\n40,5\n")
    assert "2 tables" in app.says("warning") and app.model.theta["x"] == pytest.approx(2)
    assert app.click("Both").model.rows == 5 and not app.at.warning
    assert app.set("selectbox", "read_block", 1).model.theta["x"] == pytest.approx(-0.5)


def test_no_grid_holds_a_formula():
    app = App().upload(awkward_houses())
    for grid in app.at.dataframe:
        texts = [*grid.value.columns, *grid.value.select_dtypes("str").to_numpy().ravel()]
        assert "\u2060=1+1" in texts and "=1+1" not in texts


@pytest.mark.parametrize(
    ("address", "hosts", "private"),
    [
        ("127.0.0.1", ["localhost:8501", "[::1]:8501"], True),
        ("::1", [], True),
        (None, [], False),
        ("0.0.0.0", ["localhost"], False),
        ("127.0.0.1", ["demo.example.org"], False),
    ],
)
def test_only_a_loopback_server_with_no_other_name_is_private(address, hosts, private):
    assert is_private(address, hosts) == private


def test_terms_are_chosen_with_widgets(houses):
    app = App().upload(houses).open("Features", forms=True)
    app.set("multiselect", "features", ["size", "age", "rooms", "town"])
    app.set("multiselect", "form_Log", ["size"]).set("multiselect", "form_Polynomial", ["age"])
    app.set("selectbox", "degree_age", 3).set("multiselect", "form_Category", ["rooms"])
    app.set("selectbox", "baseline_town", "Clive").set("selectbox", "interacting_with", "town").click(
        "Add interaction"
    )
    app.set("toggle", "log_target", True).set("radio", "penalty_kind", "ridge")
    app.set("toggle", "penalty_is_validated", False).set("number_input", "penalty", 4.0)
    size, town = linreg.Log("size"), linreg.Category("town", "Clive")
    terms = [
        size,
        linreg.Polynomial("age", 3),
        linreg.Category("rooms"),
        town,
        linreg.Interaction(size, town),
    ]
    assert app.model.spec == linreg.fit(houses, linreg.Log("price"), terms, penalty=4).spec


def test_a_refused_choice_keeps_the_last_model_and_offers_a_way_on(houses):
    app = App().upload(houses.assign(price=houses["price"].mask(houses.index < 7, 0))).open("Features")
    app.set("toggle", "log_target", True)
    assert "zero or negative in 7 rows" in app.says("error")
    assert not app.click("Go back").at.error
    assert app.set("toggle", "log_target", True).click("Exclude those rows").model.rows == 593


def test_suggest_pin_and_compare():
    app = App().open("Evaluate", evaluate_tab="Compare models").click("Pin this model")
    app.open("Features").click("Suggest a model").open("Evaluate", evaluate_tab="Coefficients")
    assert "optimistic" in app.says("warning")
    misses = app.run(evaluate_tab="Compare models").at.dataframe[0].value["median miss"]
    assert misses[0] > 24 and misses[1] < 10.5


def test_excluding_an_influential_row_can_be_undone():
    app = App().open("Diagnose").click("Exclude 1 row")
    assert app.model.training.dataset.column("bedrooms").max() == 11
    assert app.click("Restore 1 excluded row").model.rows == 21_613


def test_rows_with_a_blank_target_are_predicted():
    app = App().upload(TABLES["exact fit"]).open("Predict", predict_tab="Many at once")
    assert list(app.at.dataframe[0].value["prediction"]) == [18]


@pytest.mark.parametrize(
    "damage",
    [{"alpha": "-1"}, {"features": '["nope"]'}, {"normalize": "[]"}, {"target": "{"}, {"data": "host"}],
)
def test_a_damaged_link_says_so(damage):
    app = App(**{"data": "king-county"} | damage)
    assert "link is damaged" in app.says("info")
    assert app.model.rows == 21_613


def test_a_missing_marker_is_offered_and_travels_with_the_model_file(houses):
    frame = houses.assign(age=houses["age"].mask(houses.index < 9, -200))
    app = App().upload(frame).click("Treat -200 as missing")
    saved = app.model.to_json(reading=app.study.reading, searched=True)
    for restored in (App().upload(saved).upload(frame), App().upload(frame).upload(saved)):
        assert (bool(restored.model.training), restored.model.rows, bool(restored.study.choice.picked)) == (
            True,
            591,
            True,
        )
    assert "theta differs" in App().upload(saved).upload(houses.head(99)).says("info")


def test_choices_outlast_a_look_at_another_sheet_or_sample(houses):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        houses.to_excel(writer, sheet_name="sales", index=False)
        houses.head(4)[["town", "size"]].to_excel(writer, sheet_name="new", index=False)
    app = App().open("Features").set("multiselect", "features", ["size", "grade"])
    app.open("Data").upload(book.getvalue()).open("Features").set("multiselect", "features", ["size", "town"])
    app.open("Data").set("selectbox", "read_sheet", "new").set("selectbox", "read_sheet", "sales")
    assert app.model.spec.features == ("size", "town")
    app.open("Predict", predict_tab="Many at once").upload(book.getvalue()).set(
        "selectbox", "batch_sheet", "new"
    )
    assert "Predicted 4 of the 4 rows" in app.says("markdown")
    assert app.open("Data").click("King County").model.spec.features == ("size", "grade")


def test_a_link_with_only_alpha_shows_the_iterations_that_ran():
    app = App(data="king-county", alpha="0.1").open("Train")
    assert f"after {app.at.number_input[1].value} iterations" in app.says("success")


def test_the_script_on_the_page_gives_the_apps_theta(tmp_path, monkeypatch):
    app = App(data="king-county", alpha="0.02", iterations="60").open("Features").click("Suggest a model")
    (script := tmp_path / "analysis.py").write_text(app.open("Export").at.code[-1].value)
    monkeypatch.setattr("sys.argv", [str(script)])
    result = runpy.run_path(str(script))
    assert result["model"].theta.equals(app.model.theta)
    assert result["run"].theta.equals(app.model.descend(0.02, 60).theta)


def test_numbers_to_predict_stay_numbers_among_many_stray_cells():
    app = App(data="fifty-houses").open("Predict", predict_tab="Many at once")
    app.upload("size;bedrooms\n1.650,5;3\n2.000;3\nask;3\nask;3\nask;3\n")
    expected = app.model.predict({"size": 2000, "bedrooms": 3})["prediction"].item()
    assert app.at.dataframe[0].value["prediction"][1] == round(expected)


@pytest.mark.parametrize("sample", ["king-county", "fifty-houses"])
def test_a_sample_raises_no_question(sample):
    assert linreg.read_table(linreg.sample_path(sample)).questions == []


def test_export_asks_before_a_model_file_that_gives_a_row_away(houses):
    frame = houses[["town", "price"]].assign(town=houses["town"].mask(houses.index == 5, "Zion"))
    app = App().upload(frame).open("Export")

    def is_offered():
        return not next(b for b in app.at.get("download_button") if "Model" in b.proto.label).proto.disabled

    assert "town Zion" in app.says("warning") and not is_offered()
    app.at.checkbox[0].check()
    app.run()
    assert is_offered()


def test_one_control_changes_how_rows_belong_together():
    app = App().upload(grouped(np.random.default_rng(0), 40, 10)).open("Evaluate")
    assert app.model.group == "shop_id" and "clustered by shop_id" in app.says("markdown")
    assert "Standard errors are classical." in app.set("toggle", "classical", True).says("caption")
    assert app.set("selectbox", "structure", "Independent").model.error_kind() == "HC3"
