"""Figures from Andrew Ng's machine learning courses."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg.api.explanation import descent_prediction
from linreg.descent.verdict import judge
from linreg.wording.descent import verdict_text

HOUSE = {"size": 1650, "bedrooms": 3}


def test_one_feature_cost_and_descent(reference):
    x, y = np.loadtxt(reference / "course/ex1data1.txt", delimiter=",").T
    X = np.c_[np.ones(len(x)), x]
    assert linreg.compute_cost(X, y, [0, 0]) == approx(32.072734, abs=1e-6)
    assert linreg.compute_cost(X, y, [-1, 2]) == approx(54.242455, abs=1e-6)
    theta, costs = linreg.gradient_descent(X, y, np.zeros(2), 0.01, 1500)
    assert theta == approx([-3.630291, 1.166362], abs=1e-6)
    assert len(costs) == 1500
    run = linreg.fit(pd.DataFrame({"x": x, "y": y}), "y", ["x"]).descend(0.01, 1500, normalize=False)
    assert list(run.theta) == approx([-3.630291, 1.166362], abs=1e-6)


def test_normal_equation(course, course_model):
    expected = [89597.909543, 139.210674, -8738.019112]
    assert list(course_model.theta) == approx(expected, abs=1e-6)
    X = np.c_[np.ones(47), course[["size", "bedrooms"]]]
    assert linreg.normal_equation(X, course["price"]) == approx(expected, abs=1e-6)
    assert course_model.predict(HOUSE)["prediction"].item() == approx(293_081.464335, abs=1e-6)


def test_both_solvers_give_one_model_in_both_units(course_model):
    run = course_model.descend()
    assert run.status == "converged"
    for solver in (run, course_model):
        assert list(solver.theta_scaled) == approx([340412.66, 110631.05, -6649.47], rel=1e-6)
        assert list(solver.theta) == approx([89597.91, 139.2107, -8738.02], rel=1e-6)
    assert descent_prediction(run, HOUSE) == approx(293_081.46, abs=0.05)


def test_a_nearly_flat_cost_hides_a_wrong_sign(course, course_model):
    run = course_model.descend(0.01, 400)
    expected = [334302.063993, 100087.116006, 3673.548451]
    assert run.status == "unfinished"
    assert list(run.theta_scaled) == approx(expected, abs=1e-6)
    assert descent_prediction(run, HOUSE) == approx(289_314.620338, abs=1e-6)
    assert "3.2% above its minimum, and theta for bedrooms is 4,827 against the exact -8,738" in verdict_text(
        run, judge(run)
    )
    normalised, _, _ = linreg.feature_normalize(course[["size", "bedrooms"]])
    theta, _ = linreg.gradient_descent(
        np.c_[np.ones(47), normalised], course["price"], np.zeros(3), 0.01, 400
    )
    assert theta == approx(expected, abs=1e-6)


def test_divergence_with_a_finite_cost(course_model):
    run, advice = course_model.descend(1.35, 400), course_model.advice()
    assert run.status == "diverged"
    assert np.isfinite(run.costs).all()
    assert (advice.alpha_limit, advice.alpha) == approx((1.30995, 1.02174), abs=1e-5)


@pytest.mark.filterwarnings("error")
def test_without_normalising_the_remedy_is_to_normalise(course_model):
    run = course_model.descend(0.01, 400, normalize=False)
    assert run.status == "diverged"
    assert np.isfinite([*run.costs, *run.theta]).all()
    assert course_model.advice(normalize=False).alpha_limit == approx(4.33e-7, rel=1e-3)
    assert judge(run).fix.normalize


def test_four_features(reference):
    frame = linreg.read_table(reference / "course/houses.txt").frame
    model = linreg.fit(frame, "column 5", frame.columns[:4])
    assert list(model.theta) == approx([221.502264, 0.268366, -32.903624, -67.288042, -1.465168], abs=1e-6)
    house = dict(zip(frame.columns, [1200, 3, 1, 40], strict=False))
    assert model.predict(house)["prediction"].item() == approx(318.93636, abs=1e-5)


def test_size_squared(course):
    theta = linreg.fit(course, "price", ["size", linreg.Polynomial("size", 2), "bedrooms"]).theta
    assert (theta["bedrooms"], theta["intercept"]) == approx((-9448.9568, 77461.2476), abs=1e-4)


def test_standard_errors(course_model):
    table = course_model.coefficients(robust=False)
    assert table.at["size", "std_error"] == approx(14.7951, abs=1e-4)
    assert course_model.coefficients().at["size", "std_error"] == approx(16.2078, abs=1e-4)
    assert list(table["p"][1:]) == approx([4.2e-12, 0.575], rel=0.01, abs=0)


def test_intervals(course_model):
    new = course_model.predict(HOUSE, interval="textbook").iloc[0]
    mean = course_model.predict(HOUSE, interval="mean", robust=False).iloc[0]
    assert (new["lower"], new["upper"]) == approx((158_238, 427_925), abs=1)
    assert (mean["lower"], mean["upper"]) == approx((271_807, 314_356), abs=1)
    assert new["note"] == ""


def test_an_unusual_combination_of_usual_values(course_model):
    assert "unusual combination" in course_model.predict({"size": 900, "bedrooms": 5})["note"].item()
    assert course_model.profile.top_leverage == approx(0.246, abs=1e-3)
