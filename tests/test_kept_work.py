"""No edit discards work, and no claim outlives what it is about."""

import io
import json
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import linreg
from linreg.app.page import PAGES
from linreg.model.spec import Spec
from linreg.wording.changes import describe_change
from tests.pages import App


def with_a_pin_and_a_log(app):
    app.open("Evaluate", evaluate_tab="Compare models").click("Pin this model")
    return app.open("Features").set("toggle", "log_target", True).open("Data", read_overrides=True)


def assert_pin_and_undo_work(app, target="price"):
    assert app.model.spec.target == linreg.Log(target)
    assert len(app.open("Evaluate", evaluate_tab="Compare models").at.dataframe[0].value) == 2
    assert app.open("Features").click("Undo").model.spec.target == target


def test_pins_and_undo_outlast_a_missing_marker(houses):
    app = with_a_pin_and_a_log(App().upload(houses.assign(age=houses["age"].mask(houses.index < 9, -200))))
    assert app.set("text_input", "read_missing", "-200").model.rows == 591
    assert_pin_and_undo_work(app)


def test_pins_and_undo_outlast_another_sheet(houses):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        houses.to_excel(writer, sheet_name="sales", index=False)
        houses.head(9)[["age", "size"]].to_excel(writer, sheet_name="new", index=False)
    app = with_a_pin_and_a_log(App().upload(book.getvalue()))
    assert_pin_and_undo_work(
        app.set("selectbox", "read_sheet", "new").set("selectbox", "read_sheet", "sales")
    )


def test_choices_follow_their_columns_into_another_encoding(houses):
    text = houses[["size", "age", "price"]].rename(columns={"price": "prix é"}).to_csv(index=False)
    app = with_a_pin_and_a_log(App().upload(text.encode("cp1252")))
    assert_pin_and_undo_work(app.set("selectbox", "read_encoding", "Cyrillic"), "prix й")


@pytest.mark.parametrize(
    ("kind", "key", "wrong", "right"),
    [("number_input", "read_header", 2, 1), ("selectbox", "read_separator", "Pipe", "Comma")],
)
def test_choices_outlast_a_wrong_reading(houses, kind, key, wrong, right):
    app = with_a_pin_and_a_log(App().upload(houses)).set(kind, key, wrong)
    for title in PAGES:
        app.open(title)
    assert_pin_and_undo_work(app.open("Data", read_overrides=True).set(kind, key, right))


def add_filter_and_derived_column(app):
    app.open("Data", rows=True, deriving=True, read_overrides=True)
    app.fill("where_0", "size > 1000").click("Add the condition")
    return app.fill("derive_0", "half").fill("derive_1", "size / 2").click("Add the column")


def rename_column(app, heading, name):
    app.open("Data", read_overrides=True).set("selectbox", "typed_column", heading)
    return app.set("text_input", "read_name", name)


def test_reset_after_wrong_separator_keeps_choices_and_names(houses):
    app = rename_column(add_filter_and_derived_column(App().upload(houses)), "size", "area")
    expected = app.model.spec
    assert (expected.where, expected.derive) == ("area > 1000", (("half", "area / 2"),))
    app.set("selectbox", "read_separator", "Pipe").click("Work everything out again")
    assert app.model.spec == expected
    assert app.open("Features").click("Undo").model.spec.derive == ()


def test_choices_survive_encoding_change_during_wrong_separator(houses):
    text = houses[["size", "age", "price"]].rename(columns={"price": "prix é"}).to_csv(index=False)
    app = with_a_pin_and_a_log(App().upload(text.encode("cp1252")))
    app.set("selectbox", "read_separator", "Pipe").set("selectbox", "read_encoding", "Cyrillic")
    assert_pin_and_undo_work(app.set("selectbox", "read_separator", "Comma"), "prix й")


def test_excluded_row_survives_wrong_reading(houses):
    app = App().upload(houses)
    app.study.choose(app.study.spec.excluding([599]))
    app.run(read_overrides=True).set("selectbox", "read_separator", "Pipe")
    app.set("text_input", "read_skip", "601").click("Work everything out again")
    assert app.model.spec.exclude == (599,)


@pytest.mark.parametrize("column", ["garden", "size"])
def test_renaming_keeps_the_stated_error_of_a_suggestion(houses, column):
    app = App().upload(houses).open("Features").click("Suggest a model")
    expected = app.open("Evaluate").at.markdown[0].value
    assert rename_column(app, column, "renamed").study.choice.search_misses
    assert app.open("Evaluate").at.markdown[0].value == expected
    assert not app.open("Data", read_overrides=True).set("text_input", "read_skip", "3").study.choice.misses


def test_undo_and_redo_name_their_change(houses):
    app = add_filter_and_derived_column(App().upload(houses)).open("Features")
    expected = app.model.spec
    assert not app.offers("Redo")
    app.click("Undo: derive half").click("Undo: filter size")
    assert (app.model.spec.derive, app.model.spec.where) == ((), "")
    app.open("Data", read_overrides=True).set("text_input", "read_skip", "3").open("Diagnose")
    assert app.click("Redo: filter size").click("Redo: derive half").model.spec == expected
    assert not app.offers("Redo")
    assert not app.click("Undo").open("Features").set("toggle", "log_target", True).offers("Redo")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"target": linreg.Log("price")}, "predict log(price)"),
        ({"features": ("size", "a", "b", "c")}, "add a, b and 1 more, remove age"),
        ({"features": ("age", "size")}, "change the terms"),
        ({"where": ""}, "remove filter age > 1"),
        ({"derive": ()}, "delete column half"),
        ({"exclude": (2, 3)}, "exclude 2 rows, restore 1 row"),
        ({"intercept": False, "weights": "age"}, "change the intercept and the weights"),
    ],
)
def test_describe_change(changes, expected):
    before = Spec("price", ("size", "age"), exclude=(1,), derive=(("half", "size / 2"),), where="age > 1")
    assert describe_change(before, replace(before, **changes)) == expected


def test_sheet_picker_stays_after_an_empty_sheet(houses):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        houses.to_excel(writer, sheet_name="sales", index=False)
        pd.DataFrame().to_excel(writer, sheet_name="blank")
    app = App().upload(book.getvalue()).run(read_overrides=True).set("text_input", "read_skip", "3")
    assert "is empty" in app.set("selectbox", "read_sheet", "blank").says("error")
    assert not app.set("selectbox", "unread_sheet", "sales").at.error
    assert app.model.rows == 599
    app.open("Predict", predict_tab="Many at once").upload(book.getvalue())
    assert "is empty" in app.set("selectbox", "batch_sheet", "blank").says("error")
    assert "Predicted 600" in app.set("selectbox", "batch_sheet", "sales").says("markdown")


def test_each_paste_keeps_a_distinct_name():
    app = App()
    for text in ("x\ty\n1\t2\n2\t5\n3\t7\n", "x\ty\n1\t3\n2\t4\n3\t8\n4\t9\n"):
        app.at.text_area[0].set_value(text)
        app.click("Read them")
    assert (app.study.name, app.model.rows) == ("pasted.txt (2)", 4)
    app.click("Back to pasted.txt")
    assert (app.study.name, app.model.rows) == ("pasted.txt", 3)
    assert app.click("Fifty houses").click("Back to pasted.txt (2)").model.rows == 4
    script = app.open("Export").at.code[-1].value
    assert "pasted.txt" in script and "pasted.txt (2)" not in script


def test_an_upload_outlasts_pastes_and_reread_samples(houses):
    app = App().upload(houses)
    app.at.text_area[0].set_value("x\ty\n1\t2\n2\t5\n3\t7\n")
    app.click("Read them").click("Read them").click("Fifty houses")
    app.run(read_overrides=True).set("text_input", "read_skip", "3")
    assert "no longer opens this experiment" in app.says("info")
    app.click("King County")
    assert [button.label.replace("\\", "") for button in app.at.button if "Back" in button.label] == [
        "Back to Fifty houses",
        "Back to pasted.txt",
        "Back to mine.csv",
    ]
    assert app.click("Back to mine.csv").model.rows == 600


def test_a_target_gets_its_own_terms_back():
    app = App().open("Features").set("toggle", "log_target", True)
    before = app.model.spec
    assert "size" not in app.set("selectbox", "target", "size").model.spec.features
    assert app.set("selectbox", "target", "price").model.spec == before


def test_typed_settings_outlast_another_method():
    app = App().open("Train", method_settings=True)
    app.set("number_input", "alpha_typed", 0.02).set("number_input", "iterations", 77)
    assert app.set("radio", "method", "momentum").study.descent == linreg.Descent(0.02, 77, method="momentum")


def test_a_search_is_claimed_only_for_what_it_picked():
    def is_claimed():
        return "A search picked" in app.open("Evaluate").says("warning")

    app = App().open("Features").click("Suggest a model")
    suggested = app.model.spec
    assert app.at.expander[0].label.startswith("What each step") and is_claimed()
    app.open("Features").click("Undo")
    assert "What each step" not in app.at.expander[0].label and not is_claimed()
    assert app.open("Features").click("Suggest a model").model.spec == suggested
    app.set("selectbox", "target", "age")
    assert "What each step" not in app.at.expander[0].label and not is_claimed()


def test_a_failed_uploads_error_does_not_follow_the_visitor():
    app = App().upload("")
    assert "was not read" in app.says("error")
    assert not app.open("Train").open("Data").at.error


def test_a_pinned_run_stays_with_its_model():
    def runs():
        return " ".join(app.open("Train", train_tab="Several alphas").at.dataframe[0].value["run"])

    app = App(data="fifty-houses").open("Train", train_tab="Several alphas").click("Pin this run")
    app.open("Features").set("toggle", "log_target", True)
    assert "pin 1" not in runs() and "1 run pinned on another model" in app.says("caption")
    app.open("Features").click("Undo")
    assert "pin 1" in runs()


def test_a_link_on_top_of_kept_work_can_be_undone():
    app = App(data="fifty-houses").open("Features").set("toggle", "log_target", True)
    other = App(app.at.session_state["token"], data="fifty-houses", target='"price"', features='["size"]')
    assert other.model.spec.features == ("size",)
    assert other.open("Features").click("Undo").model.spec.log_target


def test_a_link_may_name_a_feature_as_the_target():
    app = App(data="king-county", target='"size"')
    assert (app.model.spec.target, app.model.spec.features) == ("size", ("bedrooms", "floors", "age"))
    app.tour()


def test_a_link_cannot_ask_a_model_file_for_mini_batches(houses, tmp_path, monkeypatch):
    (path := tmp_path / "model.json").write_text(linreg.fit(houses, "price", ["size", "age"]).to_json())
    monkeypatch.setenv("LINREG_FILE", str(path))
    app = App(data="host", method='"minibatch"')
    assert "not followed" in app.says("info")
    app.tour()


COLUMNS = st.sampled_from(["price", "size", "bedrooms", "age", "SIZE", "nope"])
ONE_COLUMN = st.one_of(
    COLUMNS,
    st.tuples(st.sampled_from(["log", "plain"]), COLUMNS),
    st.tuples(st.just("polynomial"), COLUMNS, st.sampled_from([1, 2, 9, 99])),
    st.tuples(st.just("category"), COLUMNS, st.sampled_from([None, "3", 3, "x"])),
)
NUMBERS = st.sampled_from([0, 1, 0.5, 7, -1, 1e-320, 1e29, 1e308, 2**53 + 1, 10**400, None, "auto"])
ADDRESS_VALUES = {
    "target": ONE_COLUMN,
    "features": st.lists(ONE_COLUMN | st.tuples(st.just("interaction"), ONE_COLUMN, ONE_COLUMN), max_size=3),
    "exclude": st.lists(NUMBERS | st.just([1]), max_size=2) | st.just(list(range(49))),
    "method": st.sampled_from(["batch", "momentum", "minibatch"]),
    "where": st.sampled_from(
        ["size > 2000", "size > 1e9", "size", "nope > 1", "(", " ", 3, "true", "new > 1"]
    ),
    "derive": st.lists(
        st.tuples(
            st.sampled_from(["age", "size", "new", ""]),
            st.sampled_from(["1 / size", "new", "'a'", "lag(price, size)", "("]),
        ),
        max_size=2,
    ),
    "missing": st.sampled_from(["drop", "median"]),
    **dict.fromkeys(["group", "time", "weights"], COLUMNS | st.none()),
    **dict.fromkeys(["intercept", "normalize", "stop_early"], st.booleans()),
    **dict.fromkeys(["penalty", "alpha", "iterations", "momentum", "batch_size", "seed"], NUMBERS),
}


@st.composite
def addresses(draw):
    names = draw(st.lists(st.sampled_from(list(ADDRESS_VALUES)), min_size=1, max_size=3, unique=True))
    return {name: json.dumps(draw(ADDRESS_VALUES[name])) for name in names}


@given(addresses())
@settings(max_examples=30, phases=[Phase.generate])
def test_no_address_breaks_a_page(query):
    app = App(data="fifty-houses", **query)
    for title in PAGES:
        app.open(title, forms=True, method_settings=True)
        assert app.at.title[0].value == title
