"""Curves beyond their training range, and prediction intervals for rows with missing values."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from tests.examples import drifting

SHAPES = {
    "line": lambda x: 3 * x,
    "parabola": lambda x: 6 * (x - 0.4) ** 2,
    "saturating": lambda x: 2 * np.log(x + 0.5),
    "wave": lambda x: x + np.sin(7 * x),
}


def make_rows(random, shape, low, high, row_count):
    x = random.uniform(low, high, row_count)
    return pd.DataFrame({"x": x, "y": SHAPES[shape](x) + random.normal(0, 0.3, row_count)})


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("row_count", [80, 1_000])
def test_intervals_cover_beyond_the_range(shape, row_count):
    random, coverages = np.random.default_rng(0), []
    for _ in range(30):
        model = linreg.fit(make_rows(random, shape, 0, 1, row_count), "y ~ curve(x)")
        near = pd.concat(make_rows(random, shape, *bounds, 100) for bounds in [(-0.15, 0), (1, 1.15)])
        new = [near, *(make_rows(random, shape, *bounds, 100) for bounds in [(1.15, 1.5), (1.5, 2)])]
        coverages.append([model.score(rows)["coverage"] for rows in new])
    assert np.mean(coverages, axis=0).min() >= 0.9


@pytest.mark.parametrize("is_skewed", [False, True])
@pytest.mark.parametrize("target", ["price", "log(price)"])
def test_larger_houses_get_about_the_error_of_the_true_form(is_skewed, target):
    random, ratios, coverages = np.random.default_rng(0), [], []
    for _ in range(10):
        size = random.lognormal(4.5, 0.6, 3_000) if is_skewed else random.uniform(50, 400, 3_000)
        frame = pd.DataFrame({"size": size, "price": 1e5 + 2000 * size + random.normal(0, 15_000, 3_000)})
        if target != "price":
            frame["price"] = 2000 * size * random.lognormal(0, 0.1, 3_000)
        training, new = frame[size <= 260], frame[(size > 280) & (size < 400)]
        true_form = "size" if target == "price" else "log(size)"
        curve, line = (
            linreg.fit(training, f"{target} ~ {term}").score(new) for term in ("curve(size)", true_form)
        )
        ratios.append(curve["mae"] / line["mae"])
        coverages.append(curve["coverage"])
    assert np.mean(ratios) < 1.5 and np.mean(coverages) >= 0.9


def test_a_line_continues_and_its_interval_grows():
    x = np.linspace(0, 10, 60)
    model = linreg.fit(
        pd.DataFrame({"x": x, "y": 5 + 3 * x + 0.3 * np.cos(np.arange(60) * 2.1)}), "y ~ curve(x)"
    )
    for values in ([10, 12, 15, 19], [0, -2, -5, -9]):
        result = model.predict({"x": values}, interval="textbook")
        assert result["prediction"].values == approx(5 + 3 * np.array(values), abs=0.6)
        assert (np.diff(result["upper"] - result["lower"]) > 0).all()


def test_a_trend_is_continued_by_the_flexible_suggestion():
    random, ratios, coverages = np.random.default_rng(0), [], []
    for _ in range(8):
        frame = pd.DataFrame({"date": pd.date_range("2022", periods=910), "promo": random.uniform(0, 1, 910)})
        frame["sales"] = 100 + 0.2 * frame.index + 20 * frame["promo"] ** 2 + random.normal(0, 5, 910)
        score = linreg.suggest(frame[:730], "sales", flexible=True).fit_model().score(frame[730:])
        ratios.append(
            score["mae"] / linreg.fit(frame[:730], "sales ~ date + promo").score(frame[730:])["mae"]
        )
        coverages.append(score["coverage"])
    assert np.mean(ratios) < 1.05 and np.mean(coverages) >= 0.9


@pytest.mark.parametrize("autocorrelation", [0.8, 1.0])
def test_a_curve_of_time_is_validated_as_it_extrapolates(autocorrelation):
    random, stated, actual, coverages = np.random.default_rng(0), [], [], []
    for _ in range(60):
        noise = drifting(random, 220, autocorrelation)
        frame = pd.DataFrame({"date": pd.date_range("2000", periods=220, freq="MS")})
        frame["y"] = 0.3 * frame.index + noise
        model = linreg.fit(frame[:200], "y ~ curve(date)", time="date")
        score = model.score(frame[200:])
        stated.append(model.cross_validate().mae)
        actual.append(score["mae"])
        coverages.append(score["coverage"])
    assert np.mean(stated) == approx(np.mean(actual), rel=0.25) and np.mean(coverages) >= 0.9


@pytest.mark.parametrize("row_count", [40, 300, 2_000])
@pytest.mark.parametrize("typed", [1e6, 10, -1e3])
def test_a_mistyped_training_value_tilts_neither_the_fit_nor_the_extrapolation(row_count, typed):
    frame = make_rows(np.random.default_rng(0), "line", 0, 1, row_count)
    grid = {"x": np.linspace(0.1, 1.3, 13)}
    expected = linreg.fit(frame[1:], "y ~ curve(x)").predict(grid)["prediction"]
    model = linreg.fit(frame.assign(x=frame["x"].mask(frame.index == 0, typed)), "y ~ curve(x)")
    assert model.predict(grid)["prediction"].values == approx(expected.values, abs=0.1 + 25 / row_count)
    assert model.effects().loc["x", "effect"] == approx(3, abs=0.1 + 40 / row_count)


@pytest.mark.parametrize("target", ["price", "log(price)"])
@pytest.mark.parametrize("typed", [16_500, 1e9, 0, -1e9])
def test_a_mistyped_new_value_gives_no_absurd_prediction(houses, target, typed):
    model = linreg.fit(houses, f"{target} ~ curve(size) + curve(age)")
    result = model.predict(model.typical | {"size": typed}).iloc[0]
    assert abs(result["prediction"]) < 2.5 * houses["price"].max() and "outside" in result["note"]
    assert np.isfinite([result["lower"], result["upper"]]).all()


def make_incomplete_houses(random, row_count, missing_fraction):
    frame = pd.DataFrame(
        {"size": random.uniform(50, 250, row_count), "age": random.uniform(0, 80, row_count)}
    )
    noise = random.normal(0, 20_000, row_count)
    frame["price"] = 1e5 + 2000 * frame["size"] + 30 * (frame["age"] - 40) ** 2 + noise
    return frame.assign(size=frame["size"].mask(random.random(row_count) < missing_fraction))


@pytest.mark.parametrize("missing_fraction", [0.01, 0.05, 0.4])
@pytest.mark.parametrize(
    ("formula", "missing"),
    [("price ~ curve(size) + curve(age)", "drop"), ("price ~ size + poly(age, 2)", "median")],
)
def test_intervals_cover_complete_and_incomplete_rows(missing_fraction, formula, missing):
    random, coverages = np.random.default_rng(0), []
    for _ in range(25):
        model = linreg.fit(make_incomplete_houses(random, 400, missing_fraction), formula, missing=missing)
        new = make_incomplete_houses(random, 300, 0)
        coverages.append([model.score(rows)["coverage"] for rows in (new, new.assign(size=np.nan))])
    complete, incomplete = np.mean(coverages, axis=0)
    assert 0.92 <= complete <= 0.98 and incomplete >= 0.9
    loaded = linreg.Model.from_json(model.to_json())
    pd.testing.assert_frame_equal(
        loaded.predict(new.assign(size=np.nan)), model.predict(new.assign(size=np.nan))
    )


@pytest.mark.parametrize("missing_fraction", [0.05, 0.4])
def test_the_stated_error_includes_incomplete_rows(missing_fraction):
    frame = make_incomplete_houses(np.random.default_rng(0), 6_000, missing_fraction)
    choice = linreg.suggest(frame[:2_000], "price", flexible=True)
    for suggestion in (choice, choice.simple):
        assert suggestion.errors.mae == approx(suggestion.fit_model().score(frame[2_000:])["mae"], rel=0.08)
    assert "both models predict" in choice.notes[0]
