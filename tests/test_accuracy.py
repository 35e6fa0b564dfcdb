"""Theta against certified values and exact arithmetic."""

import json
import re
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import linreg
from linreg.double_double import Precise

DEGREES = {"Norris": 1, "Pontius": 2, "NoInt1": 1, "NoInt2": 1, "Filip": 10, "Longley": 1}
DEGREES |= {f"Wampler{k}": 5 for k in range(1, 6)}


@pytest.mark.parametrize("name", DEGREES)
def test_nist(reference, name):
    lines = (reference / f"nist/{name}.dat").read_text().splitlines()
    certified = np.array([line.split()[1:] for line in lines[30:60] if re.match(r"\s*B\d", line)], float)
    frame = pd.DataFrame(np.loadtxt(lines[60:]))
    terms = [linreg.Polynomial(column, DEGREES[name]) for column in frame.columns[1:]]
    table = linreg.fit(frame, 0, terms, intercept=not name.startswith("NoInt")).coefficients(robust=False)
    assert table["theta"].to_numpy() == approx(certified[:, 0], rel=1e-13, abs=0)
    assert table["std_error"].to_numpy() == approx(
        certified[:, 1], rel=1e-5, abs=1e-8 * (not certified[0, 1])
    )


@pytest.mark.parametrize("closeness", [1, 1e-2, 1e-4, 1e-7])
def test_both_routes_match_exact_arithmetic_on_many_rows(closeness):
    """Whole numbers make the cross-products exact in Python's integers."""
    random = np.random.default_rng(1)
    first = random.integers(0, 10**8, 30_000) + 10**10
    second = first + random.integers(0, int(10**8 * closeness), len(first))
    y = 3 * first - 2 * second + random.integers(0, 10**6, len(first))
    rows = np.c_[np.ones_like(y), first, second, y].astype(object)
    with mpmath.workdps(80):
        products = mpmath.matrix((rows.T @ rows).tolist())
        exact = [float(value) for value in mpmath.lu_solve(products[:3, :3], products[:3, 3])]
    model = linreg.fit(pd.DataFrame({"a": first, "b": second, "y": y}), "y", ["a", "b"])
    assert list(model.theta) == approx(exact, rel=1e-8)


def test_a_nearly_perfect_fit_keeps_its_error():
    random = np.random.default_rng(2)
    x, noise = random.normal(size=(2, 50_000))
    model = linreg.fit(pd.DataFrame({"x": x, "y": 3 * x + 1e-9 * noise}), "y", ["x"])
    assert model.coefficients().at["x", "std_error"] == approx(1e-9 / 50_000**0.5, rel=0.02, abs=0)


def test_real_files(reference):
    for case in json.loads((reference / "real/expected.json").read_text()):
        frame = linreg.read_table(reference / "real" / case["file"], **case.get("read", {})).frame
        model = linreg.fit(frame, case["target"], case["features"])
        assert (model.rows, model.r2) == (case["rows"], approx(case["r2"], rel=1e-8)), case["file"]
        assert model.theta[list(case["theta"])].to_dict() == approx(case["theta"], rel=1e-8), case["file"]


MODERATE = st.floats(1e-30, 1e30) | st.floats(-1e30, -1e-30)


@given(st.lists(st.tuples(MODERATE, MODERATE), min_size=1, max_size=40))
def test_double_double_sums_of_products_match_fractions(pairs):
    left, right = np.array(pairs).T
    products = [Fraction(a) * Fraction(b) for a, b in pairs]
    total = (Precise(left) * Precise(right)).sum(axis=0)
    error = Fraction(total.high) + Fraction(total.low) - sum(products)
    assert abs(error) <= 1e-27 * max(map(abs, products))
