"""The Python API beside its peers."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyfixest
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score

import linreg
from benchmarks.measure import Result, best_seconds, faster, within
from benchmarks.tables import numeric_frame
from linreg.solvers.passes import one_blas_thread
from linreg.text import duration

STEPS = 1_500


def fit(frame):
    return linreg.fit(frame, "price", frame.columns.drop("price"))


def whole_job(frame):
    model = fit(frame)
    return model.coefficients(robust=False), model.descend(0.01, STEPS).status


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def memory(work, peak, size, of):
    return Result(work, f"{peak / size:.1%} of {of} ({peak / 1e6:.0f} MB)")


def against_peers(frame, shape):
    X, y = frame.drop(columns="price"), frame["price"]
    ours, job = best_seconds(lambda: whole_job(frame), 9), f"Fit, classical errors and 1,500 steps, {shape}"
    yield faster(
        f"{job}: Ridge, Cholesky", ours, best_seconds(lambda: Ridge(0, solver="cholesky").fit(X, y), 9)
    )
    yield faster(f"{job}: glum", ours, best_seconds(lambda: GeneralizedLinearRegressor(alpha=0).fit(X, y), 3))
    yield faster(f"{job}: statsmodels", ours, best_seconds(lambda: sm.OLS(y, sm.add_constant(X)).fit(), 2))
    yield memory(
        f"Extra memory, {shape}",
        peak_bytes(lambda: whole_job(frame)),
        frame.memory_usage().sum(),
        "the frame",
    )


def with_default_errors(frame):
    X, y = frame.drop(columns="price"), frame["price"]
    ours = best_seconds(lambda: fit(frame).coefficients(), 9)
    peers = {
        "statsmodels": lambda: sm.OLS(y, sm.add_constant(X)).fit(cov_type="HC3").bse,
        "pyfixest": lambda: pyfixest.feols(f"price ~ {' + '.join(X)}", frame, vcov="HC3").se(),
    }
    # They allocate so much that slow page faults can make a run take six times as long.
    # Many runs find a fair one.
    times = {name: best_seconds(work, 9) for name, work in peers.items()}
    name = min(times, key=times.get)
    job = f"Fit and default (HC3) errors, 1,000,000 × 20: {name}, the faster of {' and '.join(peers)}"
    return faster(job, ours, times[name])


def against_plain_descent(frame):
    X, y = frame.drop(columns="price"), frame["price"].to_numpy()
    rows = np.c_[np.ones(len(X)), (X - X.mean()) / X.std()]

    def thirty_steps():
        theta = np.zeros(rows.shape[1])
        for _ in range(30):
            theta -= 0.01 / len(y) * (rows.T @ (rows @ theta - y))

    ours, job = (
        best_seconds(lambda: fit(frame).descend(0.01, STEPS).status),
        "Fit and 1,500 steps, 1,000,000 × 20",
    )
    yield faster(f"{job}: LinearRegression", ours, best_seconds(lambda: LinearRegression().fit(X, y), 3))
    yield faster(f"{job}: vectorised loop (30 steps timed)", ours, best_seconds(thirty_steps, 2) * STEPS / 30)
    times = [
        best_seconds(lambda m=model: m.descend(0.01, STEPS).status, 30)
        for model in (fit(frame), fit(frame[:1000]))
    ]
    yield within("`descend` at 1,000,000 rows against 1,000", *times)


def with_category(frame):
    towns = np.array([f"town {k}" for k in range(50)])
    frame = frame.assign(town=towns[np.random.default_rng(0).integers(0, 50, len(frame))])
    X, y = frame.drop(columns="price"), frame["price"]
    theirs = best_seconds(lambda: LinearRegression().fit(pd.get_dummies(X, drop_first=True), y), 2)
    job = "20 numbers and 50 levels, 1,000,000 rows"
    yield faster(f"{job}: `get_dummies` and LinearRegression", best_seconds(lambda: fit(frame)), theirs)
    yield memory(
        f"{job}: extra memory", peak_bytes(lambda: fit(frame)), len(frame) * 70 * 8, "the design matrix"
    )


def validating_and_predicting(frame):
    X, y = frame.drop(columns="price"), frame["price"]
    theirs = best_seconds(
        lambda: cross_val_score(LinearRegression(), X, y, cv=KFold(5, shuffle=True, random_state=0)), 2
    )
    ours = best_seconds(lambda: fit(frame).cross_validate(5))
    yield faster("Fit and 5-fold validation, 1,000,000 × 20: `cross_val_score`", ours, theirs)
    new = numeric_frame(2 * len(frame), X.shape[1])
    frame, new = new[: len(frame)].copy(), new[len(frame) :].drop(columns="price")
    model, peer = fit(frame), sm.OLS(frame["price"], sm.add_constant(frame[X.columns])).fit()
    with_ones, ours = sm.add_constant(new), best_seconds(lambda: model.predict(new), 9)
    theirs = best_seconds(lambda: peer.get_prediction(with_ones).summary_frame(), 9)
    yield faster("Predict 1,000,000 rows with intervals: statsmodels", ours, theirs)


def wide_profile(frame):
    model, halves = (
        fit(frame),
        [np.ascontiguousarray(half) for half in np.array_split(frame.to_numpy().T, 2, axis=1)],
    )
    with one_blas_thread(), ThreadPoolExecutor(2) as pool:
        products = best_seconds(lambda: list(pool.map(lambda half: np.dot(half, half.T), halves)), 9)
    parts = {
        "the bare cross-product": products,
        "the rest of `fit`": best_seconds(lambda: fit(frame), 9) - products,
        "standard errors": best_seconds(lambda: model.coefficients(robust=False)),
        "descent": best_seconds(lambda: model.descend(0.01, STEPS).status),
    }
    return Result(
        "Where the time goes at 100,000 × 200",
        ", ".join(f"{name} {duration(seconds)}" for name, seconds in parts.items()),
    )


def near_the_widest():
    frame = numeric_frame(4_000, 1_900)
    model, alone, job = fit(frame), best_seconds(lambda: fit(frame), 2), "4,000 × 1,900, against its fit"
    yield within(f"Validation, {job}", best_seconds(lambda: model.cross_validate(seed=1), 2), alone)
    chosen = best_seconds(lambda: linreg.fit(frame, "price", model.spec.features, penalty="auto"), 2)
    yield within(f"Ridge by validation, {job}", chosen, alone)


def run():
    frame = numeric_frame(1_000_000, 20)
    yield from against_peers(frame, "1,000,000 × 20")
    yield with_default_errors(frame)
    wide = numeric_frame(100_000, 200)
    yield from against_peers(wide, "100,000 × 200")
    yield wide_profile(wide)
    yield from near_the_widest()
    tenfold = numeric_frame(10_000_000, 20)
    times = [best_seconds(lambda f=each: whole_job(f)) for each in (tenfold, frame)]
    del tenfold
    yield within("The same job, 10,000,000 × 20 against 1,000,000 × 20", *times)
    yield from against_plain_descent(frame)
    yield from with_category(frame)
    yield from validating_and_predicting(frame)
    sales = linreg.read_table(linreg.sample_path("king-county")).frame
    seconds = best_seconds(lambda: linreg.suggest(sales, "price"), 2)
    yield Result("Suggest a model for King County", duration(seconds))
