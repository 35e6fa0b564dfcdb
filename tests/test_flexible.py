"""The search for the most accurate model."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg import Category, Curve, Interaction, Location, Log
from tests.examples import placed_houses


def chosen_model(frame, target):
    choice = linreg.suggest(frame, target, flexible=True)
    return choice, linreg.fit(frame, choice.target, choice.features)


def test_it_finds_the_place_the_curve_and_the_levels():
    frame = placed_houses(3_000)
    choice, model = chosen_model(frame.assign(per_size=frame["price"] / frame["size"]), "price")
    assert choice.target == Log("price") and "per_size" in choice.skipped and model.rows == 3_000
    assert {Location("lat", "long"), Curve("age"), Category("street", pooled=True)} <= set(choice.features)
    assert choice.errors.mae < 0.85 * choice.simple.errors.mae
    assert choice.errors.mae == approx(model.score(placed_houses(5_000, 1))["mae"], rel=0.05)


def test_it_finds_a_pair_an_informative_gap_and_a_quick_season():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(-1, 1, (3_000, 5)), columns=["a", "b", "day", "idle", "rare"])
    is_known = random.random(3_000) < 0.2
    frame["y"] = (
        3 * frame["a"] * frame["b"] + 2 * is_known + np.sin(50 * frame["day"]) + random.normal(0, 0.3, 3_000)
    )
    choice, _ = chosen_model(frame.assign(rare=frame["rare"].where(is_known)), "y")
    pairs = [set(term.inputs) for term in choice.features if isinstance(term, Interaction)]
    assert {"a", "b"} in pairs and {Curve("rare"), Curve("day", 100)} <= set(choice.features)
    assert choice.errors.rmse < 0.4


def test_on_noise_its_error_is_no_better_than_guessing():
    ratios = []
    for seed in range(5):
        frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(80, 16))).rename(columns={0: "y"})
        ratios.append(linreg.suggest(frame, "y", flexible=True).errors.rmse / frame["y"].std())
    assert 0.99 < np.mean(ratios) < 1.15


def test_an_exact_law_stays_simple():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.lognormal(size=(600, 2)), columns=["a", "b"])
    frame["y"] = 3 * frame["a"] + 7 * frame["b"] + random.normal(0, 0.01, 600)
    choice = linreg.suggest(frame, "y", flexible=True)
    assert set(choice.features) == {"a", "b"} and "no better" in choice.notes[0]


@pytest.mark.parametrize(
    ("file", "target", "most"),
    [
        ("kc_house_data.csv", "price", 59_000),
        ("AmesHousing.csv", "SalePrice", 14_000),
        ("california_housing.csv", "median_house_value", 29_000),
    ],
)
def test_on_public_tables_with_every_fifth_row_held_out(reference, file, target, most):
    frame = linreg.read_table(reference / "real" / file).frame
    is_held_out = np.arange(len(frame)) % 5 == 0
    _, model = chosen_model(frame[~is_held_out], target)
    score = model.score(frame[is_held_out])
    assert score["rows"] == is_held_out.sum() and score["mae"] <= most
    assert score["coverage"] == approx(0.95, abs=0.02) and model.descend().status == "converged"
