"""Each term's share of the explained variance, where the orders are sampled."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.linalg import hadamard

import linreg
from linreg import Category, Curve, Interaction, Lasso, Polynomial, Ridge


def make_spectra(random, row_count, column_count):
    """Return a table of highly correlated columns x0, x1, ..., two categories and the target y."""
    x = random.normal(size=(row_count, 1)) * 3 + random.normal(size=(row_count, column_count)).cumsum(axis=1)
    town, kind = random.integers(0, 4, row_count), random.integers(0, 2, row_count)
    y = x @ random.normal(size=column_count) + 2 * town + kind + random.normal(size=row_count)
    return pd.DataFrame(x).add_prefix("x").assign(town=town.astype(str), kind=kind.astype(str), y=y)


def compute_shares(frame, terms, **options):
    """Return the shares by term, with the factors of each product sorted."""
    shares = linreg.fit(frame, "y", terms, **options).tests()["share"]
    return {tuple(sorted(label.split(":"))): share for label, share in shares.items()}


def compute_exact_shares(frame, names):
    """Return the Shapley values of the explained sum of squares, from a regression on every subset."""
    y, blocks = frame["y"].to_numpy(), {name: pd.get_dummies(frame[[name]]) for name in names}
    errors = {}
    for size in range(len(names) + 1):
        for subset in combinations(names, size):
            x = np.column_stack([np.ones(len(y)), *(blocks[name] for name in subset)])
            errors[frozenset(subset)] = np.sum((y - x @ np.linalg.lstsq(x, y)[0]) ** 2)
    gains = {
        (name,): sum(
            (error - errors[subset | {name}]) / math.comb(len(names) - 1, len(subset))
            for subset, error in errors.items()
            if name not in subset
        )
        for name in names
    }
    return {name: gain / sum(gains.values()) for name, gain in gains.items()}


@settings(max_examples=30)
@given(
    seed=st.integers(0, 2**32),
    column_count=st.sampled_from([3, 8, 30]),
    penalty=st.sampled_from([0, Ridge(5), Lasso(0.05)]),
    extra=st.sampled_from(["none", "categories", "products", "curve"]),
    intercept=st.booleans(),
)
def test_shares_do_not_depend_on_column_order(seed, column_count, penalty, extra, intercept):
    random = np.random.default_rng(seed)
    frame = make_spectra(random, 120, column_count)
    frame["z"] = random.normal(size=120)
    terms = [f"x{index}" for index in range(column_count)]
    terms += {
        "none": [],
        "categories": [Category("town"), Category("kind"), Polynomial("z", 2)],
        "products": [Interaction("x0", "x1"), Interaction("x0", "x2"), Interaction("x1", "x2")],
        "curve": [Curve("z")],
    }[extra]
    # Without an intercept, the first category has one more column, which makes it a different model.
    options = {"penalty": penalty, "intercept": intercept or extra in ("categories", "curve")}
    shuffled = [terms[index] for index in random.permutation(len(terms))]
    shuffled = [Interaction(t.second, t.first) if isinstance(t, Interaction) else t for t in shuffled]
    expected = compute_shares(frame, terms, **options)
    assert compute_shares(frame.iloc[:, ::-1], shuffled, **options) == approx(expected, abs=1e-6)


def test_shares_of_a_wide_ridge_with_duplicate_columns_do_not_depend_on_column_order():
    frame = make_spectra(np.random.default_rng(0), 40, 60).assign(x60=lambda frame: frame["x7"])
    names = [f"x{index}" for index in range(61)]
    expected = compute_shares(frame, names, penalty=1)
    assert compute_shares(frame, names[::-1], penalty=1) == approx(expected, abs=1e-9)


def test_shares_do_not_depend_on_column_names():
    frame, names = make_spectra(np.random.default_rng(0), 100, 20), [f"x{index}" for index in range(20)]
    renamed = frame.rename(columns=dict(zip(names, names[::-1], strict=True)))
    expected = list(compute_shares(frame, names).values())
    assert list(compute_shares(renamed, names[::-1]).values()) == approx(expected)


@pytest.mark.parametrize("level_count", [4, 600], ids=["dummy columns", "absorbed"])
def test_sampled_shares_are_close_to_exact_shapley_values(level_count):
    random = np.random.default_rng(0)
    frame = make_spectra(random, 1_500, 6)
    level = np.arange(1_500) % level_count
    frame["town"], frame["y"] = [f"town {index}" for index in level], frame["y"] + level % 4
    names = [*frame.filter(like="x"), "town"]
    actual = compute_shares(frame, [*names[:-1], Category("town")])
    assert actual == approx(compute_exact_shares(frame, names), abs=0.01)


def test_sampled_shares_are_exact_for_orthogonal_columns():
    design, coefficients = hadamard(32)[:, 1:], np.array([1, 1, 1, 2, 2, 3, 4, 5, 6, 7])
    frame = pd.DataFrame(design[:, :10]).add_prefix("x")
    names = list(frame)
    frame["y"] = design[:, :10] @ coefficients + design[:, 20]
    assert list(compute_shares(frame, names).values()) == approx(coefficients**2 / np.sum(coefficients**2))
