"""`Suggestion.fit_model`, `exclude_columns`, and the errors that a suggestion states."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from tests.examples import dated, placed_houses
from tests.pages import App


def get_input_names(choice):
    return set(choice.fit_model().spec.main_terms)


@pytest.fixture(scope="module")
def assays():
    """Water is a second laboratory result, which predicts fat better than the spectrum does."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(300, 3))).add_prefix("band")
    fat = frame["band0"] + frame["band1"] ** 2 + random.normal(size=300)
    return frame.assign(water=70 - fat + random.normal(0, 0.3, 300), fat=fat)


@pytest.mark.parametrize("flexible", [False, True])
def test_fit_model_applies_the_options_of_the_search(flexible):
    frame = placed_houses(500)
    options = {"derive": {"per_room": "size / rooms"}, "where": "rooms > 2", "weights": "rooms"}
    choice = linreg.suggest(frame, "price", flexible=flexible, **options)
    expected = linreg.fit(frame, choice.target, choice.features, **options)
    frame["price"] = 0  # The suggestion keeps the table as it was searched.
    model = choice.fit_model()
    pd.testing.assert_series_equal(model.theta, expected.theta)
    assert model.notes[:-1] == expected.notes and "A search picked these terms" in model.notes[-1]
    loaded = linreg.Model.from_json(model.to_json())
    assert loaded.notes == model.notes and loaded.saved.searched and loaded.source.validated == choice.errors


def test_fit_model_keeps_the_time_that_the_search_was_validated_by():
    frame = dated(np.random.default_rng(0), 400, 0.3)
    frame["y"] += 3 * np.sin(frame.index / 40)
    choice = linreg.suggest(frame, "y", flexible=True)
    assert "Its errors are measured on later rows." in choice.notes and choice.fit_model().time == "date"


def test_a_model_that_no_search_picked_has_no_such_note():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(400, 50))).add_prefix("x")  # More than a search takes.
    choice = linreg.suggest(frame.assign(y=frame.sum(axis=1) + random.normal(size=400)), "y")
    assert not choice.is_searched and len(choice.features) == 50 and choice.fit_model().notes == []


@pytest.mark.parametrize("flexible", [False, True])
def test_excluded_columns_are_not_used(assays, flexible):
    assert "water" in get_input_names(linreg.suggest(assays, "fat", flexible=flexible))
    choice = linreg.suggest(
        assays, "fat", flexible=flexible, exclude_columns="Water", derive={"dry": "100 - water"}
    )
    expected = linreg.suggest(assays.drop(columns="water"), "fat", flexible=flexible)
    assert (choice.features, choice.errors) == (expected.features, expected.errors)
    assert choice.skipped == {"water": "excluded by choice", "dry": "excluded by choice"}


def test_invalid_options_are_refused(assays):
    for options, message in [
        ({"exclude_columns": ["watr"]}, "Did you mean 'water'"),
        ({"exclude_columns": list(assays)}, "No column is left"),
        ({"flexible": "no"}, "flexible must be True or False"),
        ({"seed": -1}, "seed must be"),
    ]:
        with pytest.raises(linreg.DataError, match=message):
            linreg.suggest(assays, "fat", **options)


def test_the_page_keeps_excluded_columns_out_of_both_searches(assays):
    app = App().upload(assays).open("Features").set("multiselect", "excluded_columns", ["water"])
    app.click("Suggest a model")
    assert "water" not in app.widget("text_input", "formula").value
    formula = app.click("Use the most accurate model").widget("text_input", "formula").value
    assert "curve(band1)" in formula and "water" not in formula


@pytest.mark.parametrize("missing_fraction", [0.1, 0.25])
def test_an_important_column_with_missing_values_is_kept(king_county, missing_fraction):
    frame = king_county.drop(columns=["size_above", "size_basement"]).sample(3_000, random_state=0)
    frame["size"] = frame["size"].mask(np.random.default_rng(0).random(3_000) < missing_fraction)
    assert "size" in get_input_names(linreg.suggest(frame, "price"))


def test_a_column_that_its_missing_values_cost_is_named():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    frame = pd.DataFrame({"a": a, "b": np.where(np.arange(500) % 3, b, np.nan), "y": 2 * a + 0.2 * b + noise})
    assert any(note.endswith("missing values would cost: b.") for note in linreg.suggest(frame, "y").notes)


def test_the_stated_error_is_that_of_fit_and_predict():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.uniform(0, 6, 1_000)})
    frame["y"] = np.sin(frame["x"]) + random.normal(0, 0.3, 1_000)
    choice = linreg.suggest(frame, "y", flexible=True)
    folds = choice.fit_model().training.arrangement.folds().of_row
    scores = [linreg.fit(frame[folds != k], "y ~ curve(x)").score(frame[folds == k]) for k in range(5)]
    assert choice.errors.mae == approx(np.mean([score["mae"] for score in scores]), rel=1e-9)


def test_the_flexible_suggestion_is_no_worse_than_plain_least_squares():
    """Each column is skewed, so its curve starts from a log, although the truth is linear."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.lognormal(0, 0.8, (2_400, 12))).add_prefix("x")
    frame["kind"] = random.choice(list("abcdef"), len(frame))
    frame["y"] = (
        frame.iloc[:, :12].sum(axis=1) + 0.3 * (frame["kind"] < "d") + random.normal(0, 0.1, len(frame))
    )
    training, new = frame[:400], frame[400:]
    expected = linreg.fit(training, "y", list(frame.columns[:-1])).score(new)["mae"]
    assert linreg.suggest(training, "y", flexible=True).fit_model().score(new)["mae"] <= 1.03 * expected
