import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import linreg
from linreg import DataError
from tests.examples import features_of, regressions


@given(regressions(), st.integers(0, 2**32), st.booleans())
def test_a_whole_number_weight_gives_the_theta_of_repeated_rows(frame, seed, intercept):
    counts = np.r_[0, np.random.default_rng(seed).integers(1, 6, len(frame) - 1)]
    weighted = linreg.fit(frame.assign(w=counts), "y", features_of(frame), weights="w", intercept=intercept)
    repeated = linreg.fit(frame.loc[frame.index.repeat(counts)], "y", features_of(frame), intercept=intercept)
    assert weighted.theta.values == approx(repeated.theta.values, rel=1e-8)
    assert weighted.r2 == approx(repeated.r2) and weighted.rows == len(frame) - 1


def test_wagepan_weighted_by_hours(reference):
    frame = pd.read_csv(reference / "econ/wagepan.csv")
    model = linreg.fit(frame, "lwage ~ educ + exper", weights="hours", group=None)
    assert model.theta["educ"] == approx(0.1070038, abs=1e-7)
    assert model.coefficients(robust=False)["std_error"]["educ"] == approx(0.0044948, abs=1e-7)
    assert model.coefficients()["std_error"]["educ"] == approx(0.0047317, abs=1e-7)


def uneven(random, rows):
    x, w = random.normal(size=rows), random.uniform(0.05, 1, rows) ** 2 * 1e-4
    return pd.DataFrame(
        {
            "x": x,
            "w": w,
            "g": random.integers(0, 40, rows),
            "y": x + random.normal(size=rows) / np.sqrt(w * 1e4),
        }
    )


@pytest.mark.parametrize("rows", [300, 30_000])
def test_everything_matches_statsmodels(rows):
    frame = uneven(np.random.default_rng(0), rows)
    model, peer = (
        linreg.fit(frame, "y ~ x", weights="w"),
        sm.WLS(frame["y"], sm.add_constant(frame["x"]), frame["w"]),
    )
    fit, statistics = peer.fit(), model.statistics(robust=False)
    assert list(statistics[["r2", "adjusted_r2", "f", "aic"]]) == approx(
        [fit.rsquared, fit.rsquared_adj, fit.fvalue, fit.aic]
    )
    clustered = linreg.fit(frame, "y ~ x", weights="w", group="g").coefficients()["std_error"]
    assert clustered.values == approx(
        peer.fit(cov_type="cluster", cov_kwds={"groups": frame["g"]}).bse.values
    )
    influence, ours = sm.OLS(peer.wendog, peer.wexog).fit().get_influence(), model.diagnostics()
    assert ours["residual"].values == approx(fit.resid.values)
    assert ours["studentized"].values == approx(influence.resid_studentized_internal)
    assert ours["cooks_distance"].values == approx(influence.cooks_distance[0])
    assert model.descend().theta.values == approx(fit.params.values, rel=1e-5)


def test_a_mini_batch_of_all_rows_takes_the_weighted_step():
    model = linreg.fit(uneven(np.random.default_rng(0), 300), "y ~ x", weights="w")
    assert model.descend(0.1, 20, method="minibatch", batch_size=300).costs == approx(
        model.descend(0.1, 20).costs
    )


def test_validation_weighs_the_training_rows():
    frame = uneven(np.random.default_rng(1), 40)
    held_out = linreg.fit(frame, "y ~ x", weights="w").held_out(folds=40)["predicted"]
    without = linreg.fit(frame.drop(7), "y ~ x", weights="w")
    assert held_out[7] == approx(without.predict(frame)["prediction"][7])


def test_ranges_hold_for_new_rows_whose_weight_is_unknown():
    random = np.random.default_rng(2)
    coverage = [
        linreg.fit(uneven(random, 200), "y ~ x", weights="w").score(uneven(random, 500))["coverage"]
        for _ in range(30)
    ]
    assert 0.93 < np.mean(coverage) < 0.975


@pytest.mark.parametrize(
    ("weights", "cause"), [("town", "do not hold numbers"), ("gap", "negative in"), ([1, 2], "column's name")]
)
def test_bad_weights_are_refused(houses, weights, cause):
    with pytest.raises(DataError, match=cause):
        linreg.fit(houses.assign(gap=houses["age"] - 9), "price ~ size", weights=weights)
