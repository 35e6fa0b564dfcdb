"""The confidence interval for the mean."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import linreg
from tests.examples import drifting, grouped
from tests.test_panels import states


def make_heteroskedastic_rows(random):
    x = random.lognormal(0, 0.5, 500)
    return pd.DataFrame({"x": x, "y": 10 + 2 * x + random.normal(size=500) * x**1.5})


def make_clustered_rows(random):
    codes, x = np.repeat(range(40), 25), random.normal(size=1_000)
    noise = random.normal(size=40)[codes] + random.normal(size=1_000)
    return pd.DataFrame({"firma": codes, "x": x, "y": 10 + 2 * x + noise})


def make_autocorrelated_rows(random):
    x = random.normal(size=300)
    return pd.DataFrame(
        {"date": pd.date_range("2020", periods=300), "x": x, "y": 10 + 2 * x + drifting(random, 300, 0.8)}
    )


@pytest.mark.parametrize(
    ("make_rows", "x", "term"),
    [
        (make_heteroskedastic_rows, 3, "x"),
        (make_heteroskedastic_rows, 2, "curve(x)"),
        (make_clustered_rows, 0, "x"),
        (make_clustered_rows, 0, "curve(x)"),
        (make_autocorrelated_rows, 0, "x"),
        (make_autocorrelated_rows, 0, "curve(x)"),
    ],
)
def test_the_interval_covers_the_true_mean(make_rows, x, term):
    random = np.random.default_rng(0)
    models = (linreg.fit(make_rows(random), f"y ~ {term}") for _ in range(200))
    results = pd.concat(model.predict({"x": x}, interval="mean") for model in models)
    assert 0.9 <= ((results["lower"] <= 10 + 2 * x) & (results["upper"] >= 10 + 2 * x)).mean() <= 0.995


def test_the_interval_matches_statsmodels():
    frame = grouped(np.random.default_rng(1), 50, 6)
    options = {
        None: {"cov_type": "HC3"},
        "shop_id": {"cov_type": "cluster", "cov_kwds": {"groups": frame["shop_id"]}},
    }
    for group, covariance in options.items():
        results = smf.ols("y ~ x", frame).fit(use_t=True, **covariance)
        expected = results.t_test(np.c_[np.ones(5), frame["x"][:5]]).conf_int()
        model = linreg.fit(frame, "y ~ x", group=group)
        for source in (model, linreg.Model.from_json(model.to_json())):
            assert source.predict(frame[:5], interval="mean")[["lower", "upper"]].values == approx(expected)


def test_the_mean_of_one_drifting_group_has_no_interval():
    frame = states(np.random.default_rng(0), 30, 12, 0.8)
    result = linreg.fit(frame, "y ~ policy + category(state)").predict(frame[:1], interval="mean").iloc[0]
    assert np.isfinite(result["prediction"]) and np.isnan([result["lower"], result["upper"]]).all()
    assert "rests on a single group" in result["note"]


@pytest.mark.parametrize("term", ["town", "pooled(town)"])
def test_the_interval_covers_for_absorbed_levels_of_unequal_noise(term):
    random = np.random.default_rng(0)
    town, effects = np.repeat(np.arange(600), 8), random.normal(0, 5, 600)
    is_noisy = np.arange(600) % 5 == 0
    frame = pd.DataFrame({"town": [f"T{code}" for code in town], "x": random.normal(size=len(town))})
    frame["y"] = frame["x"] + effects[town] + random.normal(size=len(town)) * np.where(is_noisy, 3, 1)[town]
    result = linreg.fit(frame, f"y ~ x + {term}").predict(frame[::8].assign(x=0), interval="mean")
    is_covered = ((result["lower"] <= effects) & (effects <= result["upper"])).to_numpy()
    assert min(is_covered[is_noisy].mean(), is_covered[~is_noisy].mean()) >= 0.9
