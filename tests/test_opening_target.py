"""The opening model of downloads, and the question about a target that is not evident."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import linreg
from linreg.model.opening import opening_choices
from tests.pages import App

QUESTION = "No column is evidently the target"


def make_frame(*names, row_count=40):
    values = np.random.default_rng(0).uniform(10, 90, (row_count, len(names))).round(2)
    return pd.DataFrame(values, columns=list(names))


@pytest.mark.parametrize("name", ["MLS#", "Listing No", "Parcel Number", "listing_ref", "code_commune"])
def test_identifier_is_not_a_feature(name):
    frame = make_frame("PRICE", "SQUARE FEET").assign(**{name: 11_640_000 + 977 * (np.arange(40) ** 2 % 23)})
    spec = opening_choices(frame).spec
    assert (spec.target, spec.features) == ("PRICE", ("SQUARE FEET",))


def test_counts_with_an_id_suffix_are_features():
    frame = make_frame("price").assign(
        **{"Rooms #": np.arange(40) % 5, "Reynolds number": np.arange(9, 49) ** 3}
    )
    assert opening_choices(frame).spec.features == ("Rooms #", "Reynolds number")


@pytest.mark.parametrize(
    ("names", "target", "is_evident"),
    [
        (["valeur_fonciere", "surface", "longitude", "latitude"], "valeur_fonciere", True),
        (["Kaufpreis", "Fläche"], "Kaufpreis", True),
        (["Open", "Close", "Adj Close", "Volume"], "Close", True),
        (["house price of unit area", "age"], "house price of unit area", True),
        (["year", "calls"], "calls", True),
        (["depth", "magnitude", "latitude", "longitude"], "magnitude", False),
        (["mpg", "weight", "acceleration"], "acceleration", False),
    ],
)
def test_opening_target(names, target, is_evident):
    opening = opening_choices(make_frame(*names))
    assert (opening.spec.target, opening.is_target_evident) == (target, is_evident)


def test_mostly_missing_price_is_the_target():
    frame = make_frame("price", "size", "fee")
    frame.loc[:24, "price"] = np.nan
    spec = opening_choices(frame).spec
    assert (spec.target, spec.features) == ("price", ("size", "fee"))


@settings(max_examples=20)
@given(st.integers(30, 80), st.lists(st.integers(2, 25), min_size=1, max_size=6))
def test_text_only_listings_open_with_a_model_that_fits(row_count, level_counts):
    random = np.random.default_rng(0)
    frame = make_frame("Price", row_count=row_count)
    for index, level_count in enumerate(level_counts):
        frame[f"text {index}"] = [f"level {code}" for code in random.integers(level_count, size=row_count)]
    spec = opening_choices(frame).spec
    model = linreg.fit(frame, spec.target, spec.features)
    assert model.rows == row_count > len(model.theta)


def test_data_page_asks_for_a_target_and_omits_the_error_until_one_is_confirmed():
    app = App().upload(make_frame("mpg", "weight", "acceleration"))
    assert QUESTION in app.says("warning") and "guessing" not in app.says("markdown")
    assert "40 rows and 3 columns" in app.says("markdown")
    assert app.open("Evaluate").model.spec.target == "acceleration"
    app.open("Data").click("Predict acceleration")
    assert QUESTION not in app.says("warning") and "guessing" in app.says("markdown")


def test_another_target_gets_its_own_features():
    app = App().upload(make_frame("mpg", "weight", "acceleration")).set("selectbox", "opening_target", "mpg")
    assert app.model.spec.formula == "mpg ~ weight + acceleration" and QUESTION not in app.says("warning")


def test_evident_target_has_no_question():
    app = App().upload(make_frame("price", "size", "age"))
    assert QUESTION not in app.says("warning") and "guessing" in app.says("markdown")
