"""Value labels: their order, their codes, and those that mean no answer."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import linreg
from linreg import Model, read_table
from tests.reading.files import cells, write_statistical

SCALE = {1: "Very low", 2: "Low", 3: "Middle", 4: "High", 5: "Very high"}
NONRESPONSE = {77: "Refusal", 88: "Don't know", 99: "No answer"}
KINDS = pytest.mark.parametrize("kind", ["dta", "sav"])


def write_survey(kind, codes, labels):
    """Return a file in which y is 1 + 2 * x for the valid codes, which are below 70."""
    x = np.array(codes, float)
    frame = {"x": x, "y": np.where(x < 70, 1 + 2 * x, 11)}
    return write_statistical(kind, frame, variable_value_labels={"x": labels})


@KINDS
@pytest.mark.parametrize(("labels", "types"), [({1: "None", 5: "All"}, {}), (SCALE, {"x": "number"})])
def test_nonresponse_codes_are_missing_and_ask(kind, labels, types):
    data = write_survey(kind, [*SCALE] * 4 + [77, 88, 88], labels | NONRESPONSE)
    table = read_table(data, types=types)
    (question,) = table.questions
    assert '77 for "Refusal"' in question.text and question.assumed == next(iter(question.choices))
    model = linreg.fit(table.frame, "y ~ x")
    assert (model.rows, model.theta["x"]) == (20, approx(2))
    assert model.predict({"x": [3, 99]})["prediction"].isna().tolist() == [False, True]

    as_missing, as_real = (
        read_table(data, types=types, missing=value) for value in question.choices.values()
    )
    assert cells(as_missing) == cells(table) and cells(as_real)["x"][-3:] == [77, 88, 88]
    assert not as_missing.questions and not as_real.questions


def test_nonresponse_levels_of_a_category_are_missing_and_ask():
    data = write_survey("sav", [2, 1, 88], SCALE | NONRESPONSE)
    table = read_table(data)
    answers = [cells(read_table(data, missing=value))["x"] for value in table.questions[0].choices.values()]
    assert cells(table)["x"] == ["Low", "Very low", None]
    assert answers == [["Low", "Very low", None], ["Low", "Very low", "Don't know"]]


def test_which_labels_mean_no_answer():
    nonresponse = [
        "REFUSED",
        "Don’t know",
        "[-1] keine Angabe",
        "-8. Not applicable",
        "DK/NA",
        "Missing data",
    ]
    answers = [
        "None",
        "No response",
        "DK",
        "Missing teeth",
        "Refused treatment",
        "Not at all",
        "Does not apply at all",
    ]
    labels = dict(enumerate(nonresponse + answers))
    assert cells(read_table(write_survey("sav", list(labels), labels)))["x"] == [None] * 6 + answers


def test_abbreviations_mean_no_answer_among_numbers():
    data = write_survey("dta", [1, 2, 98, 99], {98: "DK", 99: "NA"})
    assert cells(read_table(data))["x"] == [1, 2, None, None]


def test_answering_a_marker_question_keeps_the_nonresponse_codes_missing():
    data = write_survey("sav", [*SCALE] * 2 + [88, 9999], NONRESPONSE)
    (question,) = (question for question in read_table(data).questions if "lies apart" in question.text)
    answers = [cells(read_table(data, missing=value))["x"][-2:] for value in question.choices.values()]
    assert answers == [[None, None], [None, 9999]]


@KINDS
def test_a_labelled_scale_is_in_code_order_or_gives_its_codes(kind):
    data = write_survey(kind, [3, 5, 1, 4, 2] * 2, SCALE)
    table = read_table(data)
    by_level = Model.from_json(linreg.fit(table.frame, "y ~ x").to_json())
    assert list(by_level.theta.index[1:]) == [f"x[{SCALE[code]}]" for code in (2, 3, 4, 5)]
    assert list(by_level.theta) == approx([3, 2, 4, 6, 8]) and not table.questions

    numbers = read_table(data, names={"x": "sat"}, types={"sat": "number"}).frame
    assert list(numbers["sat"][:5]) == [3, 5, 1, 4, 2]
    for model in (by_level, linreg.fit(numbers, "y ~ sat")):
        predictions = model.predict(read_table(data, like=model).frame)["prediction"]
        assert list(predictions) == approx(list(table.frame["y"]))


def test_string_codes_and_repeated_labels():
    frame = {"x": ["b", "", "c", "a"], "y": [1.0, 2, 3, 4]}
    data = write_statistical("sav", frame, variable_value_labels={"x": {"a": "Two", "b": "One ", "c": "Two"}})
    table = read_table(data)
    assert cells(table)["x"] == ["One", None, "Two", "Two"]
    assert list(table.frame["x"].cat.categories) == ["Two", "One"]


def test_labels_that_are_numbers_are_the_values():
    pd.DataFrame({"floor": pd.Categorical(["10", "2", "5"])}).to_stata(
        file := io.BytesIO(), write_index=False
    )
    assert cells(read_table(file, types={"floor": "number"})) == {"floor": [10, 2, 5]}


@settings(max_examples=15)
@given(st.permutations(["a", "b", "c", "10", "9"]))
def test_an_ordered_categorical_keeps_its_order_in_a_fit(levels):
    x = pd.Categorical(sorted(levels) * 2, ["unused", *levels], ordered=True)
    model = linreg.fit(pd.DataFrame({"x": x, "y": x.codes * 1.0}), "y ~ x")
    assert list(model.theta.index[1:]) == [f"x[{level}]" for level in levels[1:]]
    assert list(model.theta) == approx([1, 1, 2, 3, 4])


def test_parquet_keeps_the_order_of_a_categorical():
    x = pd.Categorical([*sorted(SCALE.values()), None], list(SCALE.values()), ordered=True)
    frame = pd.DataFrame({"x": x})
    pd.testing.assert_frame_equal(read_table(frame.to_parquet(row_group_size=2)).frame, frame)
