import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.signal import lfilter
from sklearn import linear_model

import linreg
from linreg import DataError, Lasso, Model
from tests.examples import features_of, regressions


def sparse_truth(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)) + 0.4 * random.normal(size=(rows, 1))
    y = 3 + x[:, :4] @ [2, -2, 1.5, 1] + random.normal(size=rows)
    return pd.DataFrame(
        np.c_[x * np.arange(1, columns + 1), y], columns=[*(f"x{j}" for j in range(columns)), "y"]
    )


def fitted(frame, penalty, **options):
    return linreg.fit(frame, "y", [name for name in frame if name[0] == "x"], penalty=penalty, **options)


@pytest.mark.parametrize("mix", [1, 0.4])
@pytest.mark.parametrize("options", [{}, {"intercept": False}, {"weights": "w"}])
@pytest.mark.parametrize("shape", [(300, 12), (40, 150)])
def test_it_matches_scikit_learn(shape, options, mix):
    frame = sparse_truth(*shape)
    x, frame["w"] = frame.filter(like="x"), 1 + frame.index % 3
    model = fitted(frame, Lasso(0.15, mix), **options)
    theirs = linear_model.ElasticNet(
        0.15, l1_ratio=mix, fit_intercept=model.spec.intercept, tol=1e-14, max_iter=200_000
    )
    theirs.fit(x / model.sigma, frame["y"], frame["w"] if model.spec.weights else None)
    assert model.theta_scaled[x.columns].values == approx(theirs.coef_, abs=1e-8)
    assert list(model.theta[x.columns] == 0) == list(theirs.coef_ == 0)
    assert model.predict(frame)["prediction"].values == approx(theirs.predict(x / model.sigma))


@settings(max_examples=60)
@given(regressions(), st.floats(1e-4, 3), st.booleans())
def test_no_theta_could_do_better(frame, strength, with_twins):
    """The conditions of Karush, Kuhn and Tucker."""
    frame = frame.assign(x_twin=frame["x0"] * 2) if with_twins else frame
    model, x = fitted(frame, Lasso(strength)), frame[features_of(frame)]
    slopes = ((x - model.mu) / model.sigma).T @ (frame["y"] - model.predict(frame)["prediction"]) / len(frame)
    is_kept = model.theta[x.columns] != 0
    assert slopes[is_kept].values == approx(
        strength * np.sign(model.theta[x.columns][is_kept].values), abs=1e-7
    )
    assert (slopes[~is_kept].abs() <= strength + 1e-7).all()


@pytest.mark.parametrize("shape", [(400, 30), (80, 300)])
def test_validation_finds_the_few_that_matter(shape):
    frame, new = sparse_truth(*shape), sparse_truth(4_000, shape[1], 1)
    model, x = fitted(frame, Lasso()), frame.filter(like="x")
    theirs = linear_model.LassoCV(max_iter=20_000).fit(x / model.sigma, frame["y"])
    their_error = np.sqrt(np.mean((theirs.predict(new.filter(like="x") / model.sigma) - new["y"]) ** 2))
    assert model.score(new)["rmse"] < 1.05 * their_error
    assert model.theta.iloc[1:5].all() and np.count_nonzero(model.theta) < shape[1] / 2
    assert model.validation_curve().idxmin() == model.penalty
    path = model.path()
    assert path.iloc[0].abs().max() < 0.01 and path.loc[model.penalty].values == approx(
        model.theta_scaled.values[1:]
    )


def test_ranges_hold_with_more_columns_than_rows():
    new = sparse_truth(1_000, 150, 99)
    for penalty in (Lasso(), linreg.Ridge()):
        covered = [
            fitted(sparse_truth(80, 150, seed), penalty).score(new, 0.9)["coverage"] for seed in range(20)
        ]
        assert 0.875 < np.mean(covered) < 0.94


@pytest.mark.parametrize("settings", [{}, {"method": "momentum"}, {"normalize": False}])
@pytest.mark.parametrize(("shape", "mix"), [((300, 12), 1), ((300, 12), 0.5), ((40, 100), 1)])
def test_proximal_steps_reach_the_same_zeros(shape, mix, settings):
    frame = sparse_truth(*shape)
    frame.iloc[:, :-1] /= np.arange(1, shape[1] + 1)
    model = fitted(frame, Lasso(0.2, mix))
    run = model.descend(**settings)
    assert run.status == "converged" and list(run.theta == 0) == list(model.theta == 0)
    scaled, misses = model.theta_scaled.values[1:], frame["y"] - model.predict(frame)["prediction"]
    penalty = 0.2 * (mix * np.abs(scaled).sum() + (1 - mix) * scaled @ scaled / 2)
    assert run.final_cost == approx(np.mean(misses**2) / 2 + penalty) == run.minimum_cost


@pytest.mark.parametrize("penalty", [Lasso(), Lasso(0.3, 0.5), Lasso(1e6), linreg.Ridge()])
def test_a_wide_model_is_saved_and_described(penalty):
    frame = sparse_truth(30, 90)
    model = fitted(frame, penalty)
    loaded = Model.from_json(model.to_json())
    pd.testing.assert_frame_equal(loaded.predict(frame), model.predict(frame))
    assert loaded.spec == model.spec and loaded.path().values == approx(model.path().values, abs=1e-7)
    assert len(model.tests()) == len(model.vif()) == len(model.effects()) == 90
    assert model.statistics()["r2"] == approx(1 - model.diagnostics()["residual"].var() / frame["y"].var())


def test_ridge_on_few_rows_matches_scikit_learn():
    frame = sparse_truth(25, 400)
    model, x = fitted(frame, 7.0), frame.filter(like="x")
    assert model.theta_scaled.values[1:] == approx(
        linear_model.Ridge(7).fit(x / model.sigma, frame["y"]).coef_
    )
    assert len(model.estimate.problem.summary.factor) <= 26


def test_mistakes_are_named():
    for act, cause in [
        (lambda: Lasso(mix=0), "use Ridge"),
        (lambda: Lasso(-1), "from 0 up"),
        (lambda: fitted(sparse_truth(30, 5), 0).path(), "no penalty"),
        (lambda: fitted(sparse_truth(10, 50), Lasso(0)), "fewer rows"),
        (lambda: fitted(sparse_truth(10, 50), linreg.Ridge(0)), "fewer rows"),
    ]:
        with pytest.raises(DataError, match=cause):
            act()


def test_validation_leaves_some_freedom_for_a_range():
    for seed in range(20):
        frame = sparse_truth(30, 100, seed)
        assert fitted(frame, Lasso()).predict(frame)["lower"].notna().all()
    assert "its error unknown" in fitted(frame, Lasso(1e-5)).notes[0]


@pytest.mark.parametrize("overlap", [0, 0.999])
def test_the_ridge_path_of_many_columns_matches_scikit_learn(overlap):
    x = lfilter([1], [1, -overlap], np.random.default_rng(0).normal(size=(1_500, 520)))
    frame = pd.DataFrame(x).add_prefix("x").assign(y=x[:, 0] + np.random.default_rng(1).normal(size=1_500))
    model = fitted(frame, 1.0)
    path = model.path()
    for strength in path.index[::10]:
        assert path.loc[strength].values == approx(
            linear_model.Ridge(strength).fit(x / model.sigma.values, frame["y"]).coef_, abs=1e-5
        )


@pytest.mark.parametrize("penalty", [linreg.Ridge(), Lasso(mix=0.6)])
@pytest.mark.parametrize("options", [{}, {"intercept": False}, {"weights": "w"}])
@pytest.mark.parametrize("shape", [(300, 12), (2_000, 12), (40, 36), (30, 60)])
def test_the_validation_curve_is_that_of_refitting_without_each_fold(shape, options, penalty):
    frame = sparse_truth(*shape).assign(w=lambda rows: 1 + rows.index % 3)
    frame["x_rare"] = 5.0 + (frame.index == 0)  # Constant without its one row.
    model, x = fitted(frame, penalty, **options), frame.filter(like="x").to_numpy()
    fold, y = model.training.arrangement.folds().of_row, frame["y"].to_numpy()
    weights = (frame["w"] / frame["w"].mean()).to_numpy() if "weights" in options else np.ones(len(y))
    for strength, rmse in model.validation_curve().iloc[[0, 4, 8]].items():
        theirs = (
            linear_model.ElasticNet(strength, l1_ratio=0.6, tol=1e-13, max_iter=500_000)
            if isinstance(penalty, Lasso)
            else linear_model.Ridge(strength)
        ).set_params(fit_intercept=model.spec.intercept)
        misses = np.empty(len(y))
        for held in (fold == k for k in range(5)):
            seen = weights[~held]
            centred = x[~held] - np.average(x[~held], axis=0, weights=seen)
            sigma = np.where(np.ptp(x[~held], axis=0), np.sqrt(seen @ centred**2 / (seen.sum() - 1)), 1)
            misses[held] = theirs.fit(x[~held] / sigma, y[~held], seen).predict(x[held] / sigma) - y[held]
        assert rmse == approx(np.sqrt(np.average(misses**2, weights=weights)), rel=1e-5)


def test_a_lasso_that_keeps_hundreds_of_columns_matches_scikit_learn():
    frame = sparse_truth(700, 260)
    model, x = fitted(frame, Lasso(0.002)), frame.filter(like="x")
    theirs = linear_model.Lasso(0.002, tol=1e-13, max_iter=100_000).fit(x / model.sigma, frame["y"])
    assert np.count_nonzero(theirs.coef_) > 200
    assert model.theta_scaled.values[1:] == approx(theirs.coef_, abs=1e-8)


@pytest.mark.parametrize("others", [0.0, 0.003, 0.03])
def test_one_row_with_a_column_to_itself_spoils_no_range_or_diagnosis(others):
    random = np.random.default_rng(0)
    x, rare, noise = random.normal(size=(3, 200))
    frame = pd.DataFrame({"x": x, "rare": np.r_[1, others * rare[1:]], "y": 3 * x + noise})
    frame.loc[0, "y"] += 8
    model = linreg.fit(frame, "y ~ x + rare", penalty=linreg.Lasso(0.1))
    ranges = model.predict({"x": [-2, 0, 2], "rare": 0})
    assert model.theta["rare"] > 0 and (ranges["upper"] - ranges["lower"]).between(3, 5.5).all()
    assert model.diagnostics()["externally_studentized"].abs().max() < 10
