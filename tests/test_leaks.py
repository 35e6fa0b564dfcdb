"""Leak detection in tables with missing values."""

import numpy as np
import pandas as pd
import pytest

import linreg
from linreg.stats.leaks import Leak, find_leaks

KINDS = ["function", "bands", "ratio", "difference", "sum", "weighted mean"]


def make_leaky_table(kind, random, row_count):
    """Return a table with the target y, and the expected leaks."""
    a, b, c, d = random.lognormal(6, 0.5, (4, row_count)).round(2)
    columns, y = {
        "function": ({"a": np.log(a)}, a),
        "bands": ({"a": pd.qcut(a, 4, labels=list("pqrs")).astype(str)}, a),
        "ratio": ({"a": a, "b": b}, a * b),
        "difference": ({"a": a, "b": b}, a - b),
        "sum": ({"a": a, "b": b, "c": c, "d": d / 20}, a + b - c + d / 20),
        "weighted mean": ({"a": a, "b": b, "c": c}, 0.5 * a + 0.3 * b + 0.2 * c),
    }[kind]
    expected = {
        name: Leak(kind) if len(columns) == 1 else Leak("part", tuple(sorted(set(columns) - {name})))
        for name in columns
    }
    return pd.DataFrame(columns).assign(y=y), expected


def add_noisy_features(table, random, column_count, missing_fraction):
    """Return `table` with features that correlate with y, each with its own missing rows."""
    shape = len(table), column_count
    noise = random.normal(size=shape) * table["y"].std() * random.uniform(1, 5, column_count)
    features = pd.DataFrame(noise + table[["y"]].to_numpy()).add_prefix("x")
    return table.join(features.mask(random.random(shape) < missing_fraction))


def test_suggest_skips_price_per_area_with_missing_areas():
    index = np.arange(60)
    area = 600.0 + index * 137 % 1900
    price = (area * (120 + index**2 * 7 % 61 * 9.37)).round(-2)
    homes = pd.DataFrame(
        {"PRICE": price, "BEDS": 1 + index % 4, "SQUARE FEET": area, "$/SQUARE FEET": (price / area).round()}
    )
    homes.iloc[::3, 2:] = np.nan
    suggestion = linreg.suggest(homes, "PRICE")
    assert suggestion.skipped["$/SQUARE FEET"] == "restates the target, together with SQUARE FEET"
    assert not any("$/SQUARE FEET" in str(term) for term in suggestion.features)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("pattern", ["shared", "independent", "high target", "target"])
@pytest.mark.parametrize("feature_count", [0, 30])
def test_leaks_are_found_on_their_complete_rows(kind, pattern, feature_count):
    for seed in range(5):
        random = np.random.default_rng(seed)
        table, expected = make_leaky_table(kind, random, 600)
        table = add_noisy_features(table, random, feature_count, missing_fraction=0.2)
        shared_rows = random.random(len(table)) < 1 / 3
        for name in ["y"] if pattern == "target" else expected:
            is_missing = {
                "independent": random.random(len(table)) < 1 / 3,
                "high target": table["y"] > table["y"].median(),
            }.get(pattern, shared_rows)
            table[name] = table[name].mask(is_missing)
        assert find_leaks(table, "y") == expected


def test_ratio_is_found_where_zero_encodes_a_missing_area():
    table, expected = make_leaky_table("ratio", np.random.default_rng(0), 90)
    table.loc[::3, ["a", "b"]] = 0
    assert find_leaks(table, "y") == expected


def test_rows_are_sampled_among_those_with_a_target():
    table, expected = make_leaky_table("difference", np.random.default_rng(0), 50_000)
    assert find_leaks(table.assign(y=table["y"].where(table.index < 100)), "y") == expected


@pytest.mark.parametrize("missing_fraction", [0.05, 0.3, 0.6, 0.9])
@pytest.mark.parametrize("row_count", [30, 100, 1_000])
def test_noisy_features_with_missing_values_are_not_leaks(missing_fraction, row_count):
    for seed in range(10):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.integers(0, 3, (row_count, 10))).add_prefix("count")
        table = table.mask(random.random(table.shape) < missing_fraction)
        table["y"] = random.lognormal(6, 0.5, row_count)
        assert find_leaks(add_noisy_features(table, random, 20, missing_fraction), "y") == {}


def test_identity_that_holds_only_where_an_unrelated_column_is_present_is_not_a_leak():
    random = np.random.default_rng(0)
    table, _ = make_leaky_table("sum", random, 300)
    table.loc[100:, "y"] += random.normal(0, 100, 200)
    table["unrelated"] = pd.Series(random.normal(size=100))
    assert find_leaks(table, "y") == {}


def test_target_that_is_constant_on_the_complete_rows_has_no_leak():
    a, y = np.random.default_rng(0).uniform(1, 9, (2, 90))
    table = pd.DataFrame({"a": a, "b": 10 - a, "y": y})
    table.loc[:29, "y"], table.loc[30:, ["a", "b"]] = 0.7, np.nan
    assert find_leaks(table, "y") == {}
