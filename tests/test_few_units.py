"""Thetas that rest on a few rows, a few groups or a short stretch of time."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats
from scipy.signal import lfilter

import linreg
from linreg.export.formatted import Evaluation
from linreg.export.report import report

TRIALS = 200
POLICY = "y ~ policy + category(state) + category(year)"


def rare_level(random, rows, name="z", spread=1):
    kind = np.array([name] * rows + ["b", "c"] * 60)
    y = random.normal(size=len(kind)) * np.where(kind == name, spread, 1)
    return pd.DataFrame({"kind": kind, "flag": kind == name, "x": random.normal(3, size=len(kind)), "y": y})


def states(random, treated, count=50):
    state, year = np.repeat(np.arange(count), 10), np.tile(np.arange(10), count)
    y = random.normal(size=(count, 10)).cumsum(axis=1).ravel()
    return pd.DataFrame({"state": state, "year": year, "policy": (state < treated) & (year > 4), "y": y})


def days(random, length):
    day = np.arange(120)
    y = lfilter([1], [1, -0.5], random.normal(size=len(day)))
    return pd.DataFrame({"day": day, "event": (day >= 50) & (day < 50 + length), "y": y})


@pytest.mark.parametrize(
    ("make", "shape", "formula", "theta", "options"),
    [
        (rare_level, (2,), "y ~ x + kind", "kind[z]", {}),
        (rare_level, (3, "z", 3), "y ~ x + kind", "kind[z]", {}),
        (rare_level, (3, "a"), "y ~ x + kind", "kind[c]", {}),
        (rare_level, (3,), "y ~ x + flag", "flag", {}),
        (states, (2,), POLICY, "policy", {"group": "state"}),
        (states, (3,), POLICY, "policy", {"group": "state"}),
        (states, (47,), POLICY, "policy", {"group": "state"}),
        (states, (3, 20), POLICY, "policy", {"group": "state"}),
        (days, (1,), "y ~ event", "event", {"time": "day"}),
        (days, (10,), "y ~ event", "event", {"time": "day"}),
    ],
)
def test_the_interval_holds(make, shape, formula, theta, options):
    random, options = np.random.default_rng(0), {"group": None, "time": None} | options
    rows = pd.DataFrame(
        linreg.fit(make(random, *shape), formula, **options).coefficients().loc[theta] for _ in range(TRIALS)
    )
    assert ((rows["lower"] <= 0) & (rows["upper"] >= 0)).mean() >= 0.91
    # Two units have one degree of freedom, which costs a factor of 4.4 against a known variance.
    against_known = (rows["upper"] - rows["theta"]).median() / (1.96 * rows["theta"].std())
    assert against_known < (5 if shape[0] == 2 else 2.5)


def test_a_rare_level_keeps_its_hc3_error_and_gets_welchs_freedom():
    frame = rare_level(np.random.default_rng(1), 4)
    model, theirs = linreg.fit(frame, "y ~ kind"), smf.ols("y ~ kind", frame).fit(cov_type="HC3", use_t=True)
    ours = model.coefficients()
    assert ours["std_error"].values == approx(theirs.bse.values)
    assert ours["p"].values[:2] == approx(theirs.pvalues.values[:2])
    welch = (1 / 4 + 1 / 60) ** 2 / (1 / 4**3) - 1  # The large level's part is negligible.
    assert ours.loc["kind[z]", "p"] == approx(2 * stats.t.sf(abs(theirs.tvalues.iloc[2]), welch))
    bounds = ["lower", "upper"]
    assert model.effects().loc["kind[z]", bounds].values == approx(ours.loc["kind[z]", bounds].values)
    band = model.effect("kind").eval("upper - lower")
    error = frame["y"][:4].std() / np.sqrt(3)
    assert stats.t.isf(0.025, 5) < band["z"] / 2 / error < stats.t.isf(0.025, 3)


def test_one_group_alone_gives_no_error():
    model = linreg.fit(states(np.random.default_rng(0), 1), POLICY, group="state", time=None)
    table = model.coefficients()
    assert table.loc[["policy", "state[7]"]].drop(columns="theta").isna().all(axis=None)
    assert table.loc["year[7]"].notna().all() and np.isnan(model.tests().loc["policy", "p"])
    assert model.coefficients(robust=False).notna().all(axis=None)
    assert "rests on a single state" in report(model, model.descend(), "states", [], Evaluation(), None)


def test_small_regions_are_compared_only_where_their_states_can_show_the_error():
    random, region = np.random.default_rng(0), np.repeat([*"abcde"], [2, 2, 1, 1, 44])
    frames = [states(random, 0).assign(region=lambda rows: region[rows["state"]]) for _ in range(TRIALS)]
    tables = [linreg.fit(frame, "y ~ region", group="state", time=None).coefficients() for frame in frames]
    assert list(tables[0]["p"].isna()) == [False, False, True, True, False]
    assert np.mean([table.loc["region[b]", "p"] < 0.05 for table in tables]) <= 0.1


@pytest.mark.parametrize("sizes", [(15, 15, 15, 4, 1), (16, 16, 16, 2), (5,) * 10, (3,) * 12])
def test_regions_of_few_states_are_seldom_found_by_chance(sizes):
    random, region = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    found = []
    for _ in range(2 * TRIALS):
        frame = states(random, 0, len(region)).assign(region=lambda rows: region[rows["state"]])
        found.append(linreg.fit(frame, "y ~ category(region)", group="state", time=None).tests()["p"].item())
    assert np.mean(np.array(found) < 0.05) <= 0.09 and not np.isnan(found).any()


@pytest.mark.parametrize("treated", [1, 3])
def test_a_model_file_keeps_the_counts(treated):
    model = linreg.fit(states(np.random.default_rng(0), treated), POLICY, group="state")
    loaded = linreg.Model.from_json(model.to_json())
    for table in ("coefficients", "effects", "tests"):
        pd.testing.assert_frame_equal(getattr(loaded, table)(), getattr(model, table)())


def test_a_long_table_is_counted_as_a_short_one_is():
    short = states(np.random.default_rng(0), 3)
    long = pd.concat([short] * 150, ignore_index=True)
    counts = [
        linreg.fit(frame, POLICY, group="state", time=None).source.covariance.few_units[1]
        for frame in (short, long)
    ]
    x = smf.ols("y ~ policy + C(state) + C(year)", short).exog
    pulls = np.linalg.pinv(x)[1].reshape(50, 10)
    shares, hat = np.sum(pulls**2, axis=1) / np.sum(pulls**2), x[:10] @ np.linalg.pinv(x)[:, :10]
    seen = 1 - 3 * pulls[0] @ hat @ pulls[0] / np.sum(pulls**2)
    assert counts[0] == approx(1 + seen**1.5 / np.sum(shares**2))
    assert counts[1] == approx(counts[0], rel=0.05)


@pytest.mark.parametrize("weights", [None, "w"])
def test_absorbed_states_are_counted_as_their_levels_are(weights, monkeypatch):
    frame = states(np.random.default_rng(0), 3).assign(w=lambda rows: 1 + rows["year"] % 3)
    with_levels = linreg.fit(frame, POLICY, group="state", weights=weights).coefficients().loc["policy"]
    monkeypatch.setattr(linreg.limits, "MAX_LEVELS", 20)
    absorbed = linreg.fit(frame, POLICY, group="state", weights=weights).coefficients().loc["policy"]
    assert absorbed.values == approx(with_levels.values)
    assert absorbed["upper"] > absorbed["theta"] + 3 * absorbed["std_error"]


@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"intercept": False}])
def test_a_large_category_is_counted_as_a_small_one_is(options, monkeypatch):
    frame = states(np.random.default_rng(0), 3).assign(w=lambda rows: 1 + rows["year"] % 3)
    frame["region"] = np.minimum(frame["state"] // 2, 12).astype(str)  # Most states are in the last.

    def counts():
        model = linreg.fit(frame, "y", ["policy", "year", "region"], group="state", time=None, **options)
        return bool(model.training.dataset.split), model.source.covariance.few_units

    is_split, by_look_up = counts()
    monkeypatch.setattr("linreg.terms.dataset._MANY_LEVELS", 100)
    assert is_split and len(by_look_up) > 10 and counts() == (False, approx(by_look_up))
