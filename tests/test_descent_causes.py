"""The Train page's verdict, equations and worked step match the run."""

import numpy as np
import pytest
from pytest import approx

import linreg
from linreg.descent.vectorising import three_ways
from linreg.descent.verdict import judge
from linreg.wording.descent import verdict_text
from tests.pages import App


@pytest.fixture
def model(houses):
    return linreg.fit(houses, "price", ["size", "age"])


@pytest.mark.parametrize("iterations", [20, 50, 400, 5_000])
def test_bounded_minibatch_cost_past_the_batch_limit_is_not_divergence(reference, iterations):
    frame = linreg.read_table(reference / "course/ex1data2.txt").frame
    run = linreg.fit(frame, "column 3", ["column 1", "column 2"]).descend(
        1.32, iterations, method="minibatch"
    )
    assert run.alpha > run.alpha_limit and run.final_cost < run.trace.start_cost / 5
    assert verdict_text(run, judge(run)) == (
        f"Unfinished after {iterations:,} iterations: alpha 1.32 is too large for batches of 32, "
        "so the cost fluctuates above its minimum."
    )


@pytest.mark.parametrize(("batch_size", "limit_multiple"), [(32, 3), (4_096, 1.01)])
def test_growing_minibatch_cost_is_past_the_limit(model, batch_size, limit_multiple):
    alpha = limit_multiple * model.descend().alpha_limit
    run = model.descend(alpha, 300, method="minibatch", batch_size=batch_size)
    assert (run.status, judge(run).cause) == ("diverged", "past the limit")


@pytest.mark.parametrize(("alpha", "expected"), [(0.1, "noise"), (1e-5, "time"), (1e-9, "too small")])
def test_cause_of_a_timed_out_minibatch_run(model, alpha, expected):
    run = model.descend(alpha, 1_000_000, method="minibatch", max_seconds=0)
    assert (run.trace.ending, judge(run).cause) == ("out of time", expected)
    assert ("time ran out" in verdict_text(run, judge(run))) == (expected == "time")


@pytest.mark.parametrize(("normalize", "alpha"), [(True, 0.1), (False, 1e-8)])
def test_vectorised_step_starts_where_descent_does(model, normalize, alpha):
    run = model.descend(alpha, 1, normalize=normalize, start={"intercept": 5e4, "size": 300})
    for way in three_ways(model.training, run)[1]:
        assert way.theta == approx((run.theta_scaled if normalize else run.theta).to_numpy())


def test_why_vectorise_follows_a_new_start():
    app = App(data="fifty-houses").open("Train").set("number_input", "alpha_typed", 0.1)
    assert "first step from 0" in app.run(train_tab="Why vectorise").says("markdown")
    app.run(train_tab="Your own theta").set("number_input", "theta_bedrooms", 5e4).click("Start descent here")
    assert "first step from your own theta" in app.run(train_tab="Why vectorise").says("markdown")
    expected = app.model.descend(0.1, 1, start={"bedrooms": 5e4}).theta_scaled
    np.testing.assert_allclose(app.at.dataframe[0].value["Matrix form"].astype(float), expected, 1e-6)


@pytest.mark.parametrize("method", ["batch", "momentum", "minibatch"])
def test_update_equation_matches_the_method(method):
    app = App(data="fifty-houses").open("Train", method_settings=True).set("radio", "method", method)
    equations = app.says("latex")
    assert ("+ beta" in equations) == (method == "momentum")
    assert ("i in B" in equations) == (method == "minibatch")
