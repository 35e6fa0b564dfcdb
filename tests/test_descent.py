from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import linreg
from linreg.descent.vectorising import three_ways
from linreg.descent.verdict import judge
from linreg.wording.descent import forecast, verdict_text
from tests.examples import EVERY_TERM, features_of, regressions


def fitted(frame):
    return linreg.fit(frame, "y", features_of(frame))


@pytest.fixture(scope="module")
def model(houses):
    return linreg.fit(houses, "price", ["size", "age", "rooms"])


@given(regressions(), st.floats(0.01, 0.99), st.booleans(), st.sampled_from([0.0, 0.5]))
def test_iterates_and_costs_equal_a_row_by_row_loop(frame, share, normalize, momentum):
    model, x = fitted(frame), frame[features_of(frame)]
    rows = np.c_[np.ones(len(x)), (x - x.mean()) / x.std() if normalize else x]
    alpha = share * model.advice(normalize=normalize).alpha_limit
    run = model.descend(alpha, 15, normalize, momentum=momentum or None)
    theta = previous = np.zeros(rows.shape[1])
    for step in range(15):
        gradient = sum((row @ theta - y) * row for row, y in zip(rows, frame["y"], strict=True)) / len(rows)
        theta, previous = theta - alpha * gradient + momentum * (theta - previous), theta
        cost = sum((row @ theta - y) ** 2 for row, y in zip(rows, frame["y"], strict=True)) / (2 * len(rows))
        assert run.trace.path[step + 1] == approx(theta, rel=1e-8, abs=1e-10 * np.abs(theta).max())
        assert run.costs[step] == approx(cost, rel=1e-9)


@given(regressions(), st.booleans())
def test_the_limit_is_sharp(frame, normalize):
    model = fitted(frame)
    limit = model.advice(normalize=normalize).alpha_limit
    under = model.descend(0.99 * limit, 300, normalize)
    assert (np.diff(under.history()["cost"]) <= 1e-12 * under.trace.start_cost).all()
    assert under.status != "diverged"
    assert model.descend(1.01 * limit, 5000, normalize).status == "diverged"


@given(regressions(), st.booleans(), st.sampled_from(["batch", "momentum"]))
def test_advice_converges_or_says_beforehand_that_it_cannot(frame, normalize, method):
    model = fitted(frame)
    advice = model.advice(normalize=normalize, method=method)
    if advice.reachable and advice.iterations > 100_000:
        return  # Only to keep the test quick.
    run = model.descend(normalize=normalize, method=method)
    if advice.reachable:
        assert run.status == "converged"
        assert list(run.theta) == approx(list(model.theta), rel=1e-6, abs=0)
    else:
        assert not normalize
        assert "No alpha can converge in time, because the features are not normalised" in forecast(
            run.estimate, run.settings
        )


@pytest.fixture(params=["sample", "original"])
def sales(request, king_county):
    if request.param == "sample":
        return king_county
    return linreg.read_table(request.getfixturevalue("reference") / "real/kc_house_data.csv").frame.drop(
        columns="id"
    )


def test_king_county_with_zip_codes(sales):
    numeric = sales.columns.drop(["price", "zipcode", "date"])
    model = linreg.fit(sales, "price", [*numeric, linreg.Category("zipcode")])
    plain, quick = model.descend(), model.descend(method="momentum")
    assert (plain.status, quick.status) == ("converged", "converged")
    # With its 69 levels decorrelated, ZIP code no longer makes plain descent take 20,000 steps.
    assert plain.iterations < (1_000 if len(numeric) < 15 else 15_000)
    assert quick.iterations < plain.iterations / 5


@pytest.mark.parametrize("intercept", [True, False])
def test_every_kind_of_term_converges(houses, intercept):
    model = linreg.fit(houses, linreg.Log("price"), EVERY_TERM, intercept=intercept)
    assert list(model.descend(method="momentum").theta) == approx(list(model.theta), rel=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        {"alpha": 0.1, "iterations": 5},
        {"alpha": 1e-7, "iterations": 400},
        {"alpha": 3, "iterations": 400},
        {"alpha": 1e300, "iterations": 400},
        {"alpha": 0.01, "normalize": False},
        {"normalize": False},
        {"method": "minibatch"},
        {"alpha": 9, "method": "momentum"},
    ],
)
def test_the_remedy_works(model, settings):
    run = model.descend(**settings)
    assert run.status != "converged"
    assert np.isfinite([*run.costs, *run.theta]).all()
    assert model.descend(**asdict(judge(run).fix)).status == "converged"


def test_nearly_dependent_features_are_named(houses):
    frame = houses.assign(metres=(houses["size"] / 10.7639).round(1))
    run = linreg.fit(frame, "price", ["age", "size", "metres"]).descend()
    for text in (forecast(run.estimate, run.settings), verdict_text(run, judge(run))):
        assert "size and metres are nearly" in text or "metres and size are nearly" in text


def test_stopping_early_stops_at_the_first_agreement(model):
    run = model.descend(0.1, 10_000, stop_early=True)
    assert (run.status, model.descend(0.1, run.iterations - 1).status) == ("converged", "unfinished")


def test_minibatches_are_seeded_and_come_close(model):
    one, again, other = (model.descend(method="minibatch", seed=seed) for seed in (1, 1, 2))
    assert list(one.costs) == list(again.costs) != list(other.costs)
    assert one.final_cost < 1.1 * one.minimum_cost


def test_one_whole_minibatch_is_batch_descent(houses):
    model = linreg.fit(houses, "price", ["size", "town"], penalty=30)
    whole = model.descend(0.3, 20, method="minibatch", batch_size=600)
    assert whole.costs == approx(model.descend(0.3, 20).costs)


def test_long_runs_report_progress_and_stay_bounded(model):
    shares = []
    run = model.descend(1e-6, 1_000_000, progress=shares.append)
    assert shares == sorted(shares) and shares[-1] == 1
    assert len(run.trace.path) <= 1_001
    assert model.descend(1e-6, 1_000_000, max_seconds=0).trace.ending == "out of time"


@pytest.mark.parametrize(
    "settings", [{"alpha": 0}, {"alpha": np.nan}, {"iterations": 1_000_001}, {"momentum": 1}]
)
def test_bad_settings(model, settings):
    with pytest.raises(linreg.DataError, match=next(iter(settings))):
        model.descend(**settings)


def test_the_three_ways_take_the_same_step(model):
    shape, ways = three_ways(model.training, model.descend(0.1, 1))
    assert shape == (600, 4)
    for way in ways:
        assert way.theta == approx(model.descend(0.1, 1).theta_scaled.to_numpy())
