"""Inference and diagnostics against statsmodels, and validation against plain refits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from statsmodels.stats.outliers_influence import variance_inflation_factor

import linreg
from linreg.api.fitting import fit_spec
from linreg.model import checks
from linreg.stats.folds import Arrangement
from tests.examples import made_up_houses


def same(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-8)


@pytest.fixture(scope="module", params=[(300, True), (6000, True), (300, False)])
def pair(request):
    rows, intercept = request.param
    frame = made_up_houses(rows).eval("size = size / 1000")
    towns = pd.get_dummies(frame["town"], drop_first=intercept, dtype=float)
    X = np.c_[
        np.ones((rows, int(intercept))),
        frame[["size", "age"]],
        towns,
        towns.iloc[:, -2:].mul(frame["age"], axis=0),
    ]
    terms = ["size", "age", "town", linreg.Interaction("age", "town")]
    return linreg.fit(frame, "price", terms, intercept=intercept), sm.OLS(frame["price"].to_numpy(), X), frame


@pytest.mark.parametrize("robust", [False, True])
def test_coefficients(pair, robust):
    peer = pair[1].fit(method="qr", cov_type="HC3" if robust else "nonrobust", use_t=True)
    same(
        pair[0].coefficients(robust, 0.9),
        np.c_[peer.params, peer.bse, peer.tvalues, peer.pvalues, peer.conf_int(0.1)],
    )


def test_statistics(pair):
    model, peer = pair[0], pair[1].fit(method="qr")
    errors = [np.sqrt(np.mean(peer.resid**2)), np.abs(peer.resid).mean()]
    same(model.statistics()[["aic", "rmse", "mae"]], [peer.aic, *errors])
    same(
        model.statistics(robust=False)[["r2", "adjusted_r2", "f", "f_p"]],
        [peer.rsquared, peer.rsquared_adj, peer.fvalue, peer.f_pvalue],
    )
    if model.spec.intercept:
        robust = pair[1].fit(method="qr", cov_type="HC3", use_t=True)
        same(model.statistics()[["f", "f_p"]], [robust.fvalue, robust.f_pvalue])
        X = pair[1].exog
        same(model.vif(), [variance_inflation_factor(X, j) for j in range(1, X.shape[1])])


def test_diagnostics(pair):
    peer = pair[1].fit(method="qr").get_influence()
    theirs = np.c_[peer.resid, peer.resid_studentized_internal, peer.hat_matrix_diag, peer.cooks_distance[0]]
    if len(theirs) < 1000:  # statsmodels refits once for each row.
        same(pair[0].diagnostics()["externally_studentized"], peer.resid_studentized_external)
    same(pair[0].diagnostics()[["residual", "studentized", "leverage", "cooks_distance"]], theirs)


def test_textbook_intervals(pair):
    model, peer, frame = pair
    theirs = peer.fit(method="qr").get_prediction().summary_frame(alpha=0.2)
    for ours, robust, kind in (("textbook", None, "obs"), ("mean", False, "mean")):
        same(
            model.predict(frame, 0.8, ours, robust)[["lower", "upper"]],
            theirs[[f"{kind}_ci_lower", f"{kind}_ci_upper"]],
        )


def test_a_level_with_one_row_leaves_everything_finite(houses):
    frame = houses.assign(town=["Lone", *houses["town"][1:]])
    model = linreg.fit(frame, "price", ["size", "town"])
    assert np.isfinite(model.coefficients(robust=True)).all(axis=None)
    assert np.isfinite(model.cross_validate().rmse)
    assert model.diagnostics()["cooks_distance"].isna().sum() == 1


@pytest.mark.parametrize(
    "options", [{}, {"penalty": 40}, {"penalty": "auto"}, {"missing": "median"}, {"intercept": False}]
)
@pytest.mark.parametrize("target", ["price", linreg.Log("price")])
def test_validation_learns_nothing_from_the_held_out_fold(houses, target, options):
    frame = houses.head(120)
    if "missing" in options:
        frame = frame.assign(size=frame["size"].mask(frame["age"] > 60))
    features = ["size", "age", "town"]
    misses = []
    folds = Arrangement(len(frame)).folds(4, seed=7)
    for rows in (folds.rows([fold]) for fold in folds.tested):
        model = linreg.fit(frame.drop(rows), target, features, **options)
        misses += list(model.predict(frame.loc[rows])["prediction"] - frame["price"][rows])
    result = linreg.fit(frame, target, features, **options).cross_validate(4, seed=7)
    same([result.rmse, result.mae], [np.sqrt(np.mean(np.square(misses))), np.mean(np.abs(misses))])


def test_a_chosen_penalty_helps_when_rows_are_few():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(random.normal(size=(1045, 40))).add_prefix("x")
    frame["y"] = frame.sum(axis=1) + random.normal(0, 6, len(frame))
    train, test = frame[:45], frame[45:]

    def error(penalty):
        return (
            linreg.fit(train, "y", features=frame.columns[:-1], penalty=penalty).predict(test)["prediction"]
            - test["y"]
        ).std()

    assert error("auto") < 0.7 * error(0)
    assert error("auto") < 1.15 * min(map(error, [1, 10, 30, 100, 1000]))


def test_models_are_compared_on_the_rows_they_share(houses):
    frame = houses.assign(age=houses["age"].mask(houses.index < 100))
    small, large = (linreg.fit(frame, "price", features) for features in (["size"], ["size", "age"]))
    table = linreg.compare({"small": small, "large": large})
    assert list(table["rows"]) == [500, 500]
    assert table.at["small", "rmse"] == approx(linreg.fit(frame[100:], "price", "size").cross_validate().rmse)
    with pytest.raises(linreg.DataError, match="same table and target"):
        linreg.compare({"small": small, "other": linreg.fit(frame, "size", "age")})


def all_checks(model):
    return {
        "straightness": checks.straightness(model.training),
        "spread": checks.even_spread(model.training),
        "normality": checks.normality(model.training),
        "outliers": checks.outliers(model.training),
        "influence": checks.influence(model.training),
        "independence": checks.independence(model.estimate),
    }


@pytest.mark.parametrize(
    "fault", [None, "straightness", "spread", "normality", "outliers", "influence", "independence"]
)
def test_each_check_finds_its_fault_and_its_remedy_mends_it(fault):
    a, b, noise = np.random.default_rng(4).normal(size=(3, 2000))
    frame = pd.DataFrame({"a": a, "b": a + b / 20 if fault == "independence" else b, "y": 50 + 3 * a + noise})
    frame["y"] += a**2 * (fault == "straightness")
    if fault in ("spread", "normality"):
        frame["y"] = np.exp(a / 2 + noise / 2)
    if fault == "outliers":
        frame.loc[7, "y"] += 9
    if fault == "influence":
        frame.loc[7, "a"] = 40
    model = linreg.fit(frame, "y", ["a", "b"])
    if fault:
        assert not all_checks(model)[fault].passed
        model = fit_spec(frame, all_checks(model)[fault].fix)
    assert all(check.passed for check in all_checks(model).values())
