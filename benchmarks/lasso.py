"""The lasso, with its strength chosen by validation, and tables of more columns than rows."""

import numpy as np
from sklearn.linear_model import LassoCV

import linreg
from benchmarks.measure import Result, best_seconds, faster
from benchmarks.tables import numeric_frame
from linreg.text import duration


def against_lasso_cv(rows, columns):
    """The peer is handed standardised columns, and ten of them matter."""
    frame, random = numeric_frame(rows + 5_000, columns), np.random.default_rng(1)
    features = frame.drop(columns="price")
    x = ((features - features.mean()) / features.std()).to_numpy()
    y = x[:, :10] @ random.normal(size=10) + random.normal(size=len(x))
    frame["price"], found = y, {}
    training = frame[:rows].copy()

    def ours():
        found["ours"] = linreg.fit(training, "price", features.columns, penalty=linreg.Lasso())

    def theirs():
        found["theirs"] = LassoCV().fit(x[:rows], y[:rows])

    result = faster(
        f"Lasso by validation, {rows:,} × {columns:,}: `LassoCV`", best_seconds(ours), best_seconds(theirs, 3)
    )
    their_error = np.sqrt(np.mean((found["theirs"].predict(x[rows:]) - y[rows:]) ** 2))
    ratio = found["ours"].score(frame[rows:])["rmse"] / their_error
    return Result(result.work, f"{result.measured}, with {ratio:.3f} of its RMSE")


def run():
    for shape in [(1_000_000, 20), (100_000, 200), (200, 1_500)]:
        yield against_lasso_cv(*shape)
    wide = numeric_frame(50, 1_999)
    seconds = best_seconds(
        lambda: linreg.fit(wide, "price", wide.columns[:-1], penalty="auto").cross_validate()
    )
    yield Result("Choose a ridge penalty and validate, 50 × 1,999", duration(seconds))
