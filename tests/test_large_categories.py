"""Categories that are absorbed, and those that keep their thetas but whose columns are never built."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import linreg
from linreg import DataError, Model, limits


def shops(seed, levels, rows):
    random = np.random.default_rng(seed)
    shop = np.r_[np.arange(levels), random.integers(0, levels, rows - levels)]
    x, effect = random.normal(size=(2, levels))[:, shop] + [random.normal(size=rows), np.zeros(rows)]
    frame = pd.DataFrame(
        {"shop": [f"s{code}" for code in shop], "x": 50 + x, "z": random.uniform(1, 9, rows)}
    )
    frame = frame.assign(
        kind=random.choice(list("abc"), rows),
        lot=np.where(random.random(rows) < 0.6, 5, random.integers(0, 16, rows)),
        w=random.uniform(1, 9, rows),
        town=shop // 2,
        van=random.integers(0, 35, rows),
    )
    return frame.assign(y=x + 3 * effect + frame["z"] ** 2 / 9 + random.normal(size=rows))


@given(
    st.integers(0, 2**32),
    st.integers(70, 100),
    st.sampled_from([None, "w"]),
    st.sampled_from([None, "shop", "town", "van"]),
)
@settings(max_examples=25)
def test_absorbing_equals_dummies(seed, levels, weights, group):
    frame, formula = shops(seed, levels, 6 * levels), "y ~ x * kind + poly(z, 2) + shop + C(lot)"
    dummies = linreg.fit(frame, formula, weights=weights, group=group)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "MAX_LEVELS", 20)
        absorbed = linreg.fit(frame, formula, weights=weights, group=group)
    slopes, new = absorbed.mu.index, shops(seed + 1, levels, levels)
    for model in (absorbed, Model.from_json(absorbed.to_json())):
        for robust in (False, True):
            expected = dummies.coefficients(robust).loc[slopes]
            pd.testing.assert_frame_equal(model.coefficients(robust).loc[slopes], expected, rtol=1e-7)
        pd.testing.assert_frame_equal(model.tests(False), dummies.tests(False), rtol=1e-7)
        pd.testing.assert_frame_equal(
            model.effects(), dummies.effects().loc[model.effects().index], rtol=1e-6
        )
        assert list(model.statistics()[["r2", "adjusted_r2", "aic"]]) == approx(
            list(dummies.statistics()[["r2", "adjusted_r2", "aic"]])
        )
        pd.testing.assert_frame_equal(
            model.predict(new, interval="textbook"), dummies.predict(new, interval="textbook")
        )
    pd.testing.assert_frame_equal(absorbed.diagnostics(), dummies.diagnostics(), atol=1e-6)
    gaps = absorbed.absorbed_levels()
    assert gaps["s7"] - gaps["s0"] == approx(dummies.theta["shop[s7]"])


@pytest.mark.parametrize("formula", ["y ~ x + shop + z", "y ~ shop + x - 1"])
@pytest.mark.parametrize("is_lopsided", [False, True])
def test_a_category_whose_columns_are_not_built_matches_statsmodels(formula, is_lopsided):
    frame = shops(0, 60, 3_000)
    frame.loc[1_000:, "shop"] = "s5" if is_lopsided else frame["shop"]
    model, peer = (
        linreg.fit(frame, formula, weights="w", group=None),
        smf.wls(formula, frame, weights=frame["w"]).fit(cov_type="HC3"),
    )
    ours = model.coefficients().rename(lambda name: name.replace("[", "[T." if model.spec.intercept else "["))
    ours = ours.rename({"intercept": "Intercept"}).loc[peer.params.index]
    assert ours["theta"].values == approx(peer.params.values) and ours["std_error"].values == approx(
        peer.bse.values
    )
    clustered = linreg.fit(frame, formula, weights="w", group="van").coefficients()["std_error"]
    by_van = peer.model.fit(cov_type="cluster", cov_kwds={"groups": frame["van"]}).bse
    assert sorted(clustered) == approx(sorted(by_van))
    classical = model.predict(frame.head(70), interval="mean", robust=False)[["lower", "upper"]]
    assert classical.values == approx(peer.model.fit().get_prediction(frame.head(70)).conf_int())
    mean = peer.get_prediction(frame.head(70))
    result = model.predict(frame.head(70), interval="mean")
    assert ((result["lower"] + result["upper"]) / 2).values == approx(mean.predicted_mean)
    # The mean of a shop with few rows has fewer degrees of freedom.
    t_values = (result["upper"] - result["prediction"]).values / mean.se_mean
    assert t_values.min() == approx(stats.t.isf(0.025, peer.df_resid)) and t_values.max() < stats.t.isf(
        0.025, 2
    )


def test_wagepans_people_are_absorbed(reference):
    frame = pd.read_csv(reference / "econ/wagepan.csv")
    model = linreg.fit(frame, "lwage ~ expersq + union + married + educ + C(nr) + C(year)", group="nr")
    assert list(model.coefficients().loc["union", ["theta", "std_error"]]) == approx(
        [0.0800019, 0.0227431], abs=1e-7
    )
    assert "educ is left out: it follows from nr in the rows used." in model.notes
    assert model.descend().status == "converged"
    assert "nr '1' is not in the training data" in model.predict(frame.head(1).assign(nr=1))["note"][0]


def test_validation_learns_the_levels_without_the_held_out_rows():
    frame = shops(0, 600, 3_000)
    model = linreg.fit(frame, "y ~ x + shop", group=None)
    fold = frame.index[model.training.arrangement.folds().of_row == 0]
    expected = linreg.fit(frame.drop(fold), "y ~ x + shop").predict(frame.loc[fold])["prediction"].dropna()
    assert model.held_out()["predicted"][expected.index].values == approx(expected.values)


def test_ranges_hold_with_few_rows_to_a_level():
    frame = shops(3, 700, 6_000)
    coverage = linreg.fit(frame.head(2_500), "y ~ x + poly(z, 2) + shop").score(frame.tail(3_500))["coverage"]
    assert 0.93 < coverage < 0.975


@pytest.mark.parametrize("options", [{}, {"intercept": False}, {"penalty": "auto"}])
def test_a_large_category_may_be_the_only_feature(options):
    frame = shops(0, 600, 3_000)
    model = Model.from_json(linreg.fit(frame, "y", ["shop"], **options).to_json())
    assert model.predict(frame)["prediction"].values == approx(
        frame.groupby("shop")["y"].transform("mean").values
    )


def test_the_most_levels_and_the_refusals_past_them():
    frame = shops(0, 100_001, 250_000)
    with pytest.raises(DataError, match="100,001 different values"):
        linreg.fit(frame, "y ~ x + shop")
    model = linreg.fit(frame, "y ~ x + poly(z, 2) + shop", where="shop != 's0'", group=None)
    assert model.theta["x"] == approx(1, abs=0.01)
    assert model.predict(frame.tail(9))["prediction"].values == approx(model.training.predicted[-9:])
    for formula, cause in [
        ("y ~ shop + C(town)", "Only one category"),
        ("y ~ shop * x", "too many for an interaction"),
    ]:
        with pytest.raises(DataError, match=cause):
            linreg.fit(frame.head(2_000), formula)
