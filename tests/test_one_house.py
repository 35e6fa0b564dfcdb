"""Comparables, solving for an input, and the printed valuation."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg import DataError, Log
from linreg.export.valuation import Appraisal, valuation
from tests.examples import AWKWARD, SMOOTH_TERMS, awkward_houses, placed_houses


@pytest.fixture(scope="module")
def sales():
    return linreg.read_table(linreg.sample_path("king-county")).frame


def test_comparables_are_near_alike_and_never_the_house(sales):
    model = linreg.fit(sales, "log(price) ~ log(size) + grade + age")
    size_gaps = []
    for label in range(0, len(sales), 1_500):
        house = sales.loc[[label]]
        found = model.comparables(house)
        assert label not in found.index and len(found) == 5
        assert found["distance_km"].median() < 3
        size_gaps += np.abs(np.log(found["size"] / house["size"].item())).tolist()
        ratios = (
            model.predict(house)["prediction"].item() / model.predict(sales.loc[found.index])["prediction"]
        )
        assert found["adjusted"].values == approx((found["price"] * ratios).values)
    assert np.median(size_gaps) < 0.15  # Between two sales at random, it is 0.4.


def test_distances_are_in_kilometres(sales):
    house = {"size": 2_000, "lat": 47.6, "long": -122.3}
    found = linreg.fit(sales, "price ~ size").comparables(house)
    north, east, lat, long = np.radians([47.6, -122.3, found["lat"].iloc[0], found["long"].iloc[0]])
    haversine = np.sin((lat - north) / 2) ** 2 + np.cos(north) * np.cos(lat) * np.sin((long - east) / 2) ** 2
    assert found["distance_km"].iloc[0] == approx(2 * 6371 * np.arcsin(np.sqrt(haversine)), rel=1e-4)


def test_without_coordinates_the_area_places_the_house(sales):
    model = linreg.fit(sales, "price ~ size + age")
    found = model.comparables({"size": 2_001, "age": 30, "zipcode": "98103"})
    assert set(found["zipcode"]) == {98103} and "distance_km" not in found
    slopes = (2_001 - found["size"]) * model.theta["size"] + (30 - found["age"]) * model.theta["age"]
    assert found["adjusted"].values == approx((found["price"] + slopes).values)


def test_another_sale_of_the_house_is_no_comparable(houses):
    twice = pd.concat(
        [houses.assign(id=houses.index), houses[:1].assign(id=0, age=houses["age"][0] + 1)], ignore_index=True
    )
    model = linreg.fit(twice, "price ~ size + age")
    assert {0, len(houses)}.isdisjoint(model.comparables(twice[:1]).index)
    assert 7 not in model.comparables(twice.loc[7, ["size", "age"]]).index


def test_what_does_not_matter_does_not_choose_them():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(500, 6)), columns=list("abcdef"))
    model = linreg.fit(frame.assign(y=frame["a"] + random.normal(0, 0.1, 500)), "y", list("abcdef"))
    assert model.comparables(dict.fromkeys("abcdef", 0.0))["a"].abs().max() < 0.05


def test_solving_for_an_input(houses):
    line = linreg.fit(houses, "price ~ size + age")
    expected = (300_000 - line.theta["intercept"] - 20 * line.theta["age"]) / line.theta["size"]
    assert line.solve({"age": 20}, "size", 300_000) == approx(expected)
    with pytest.raises(DataError, match=r"No size from .* gives a price of 5,000,000\. Over that range"):
        line.solve(line.typical, "size", 5e6)
    with pytest.raises(DataError, match="not one of the model's numbers"):
        line.solve(line.typical, "town", 1)


def test_of_two_answers_the_nearer_is_given():
    model = linreg.fit(placed_houses(1_000), Log("price"), SMOOTH_TERMS)
    wanted = model.predict(model.typical | {"age": 85})["prediction"].item()
    young, old = (model.solve(model.typical | {"age": age}, "age", wanted) for age in (5, 80))
    assert young < 45 and old == approx(85)
    assert model.predict(model.typical | {"age": young})["prediction"].item() == approx(wanted)


def test_a_prediction_that_jumps_over_the_wanted_one_has_no_answer(houses):
    model = linreg.fit(houses, "price ~ old", derive={"old": "age > 45"})
    with pytest.raises(DataError, match="No age"):
        model.solve(model.typical, "age", model.theta["intercept"] + model.theta["old"] / 2)


def test_a_valuation_keeps_text_as_text():
    frame = awkward_houses()
    model = linreg.fit(frame, AWKWARD[3], AWKWARD[:3])
    house = frame.iloc[1][AWKWARD[:3]].to_dict()
    page = valuation(Appraisal(model, house, 0.9, "auto"), "<i>mine</i>", "", model.comparables(house))
    assert f"{model.predict(house)['prediction'].item():,.0f}" in page and "90% range" in page
    assert "<b>" not in page and "<i>" not in page and "descent" not in page.lower()
