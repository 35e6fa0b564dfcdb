"""Rows that agree in a set of key columns, and whether chance explains how many do."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import special

_SIGNIFICANCE_LEVEL = 0.01
_MIN_RATIO_TO_CHANCE = 10  # Dependent columns agree several times more often than independent ones.


def combine_codes(columns: Iterable[np.ndarray]) -> np.ndarray:
    """Return one code per row, shared by the rows that agree in every array of non-negative codes."""
    combined, *remaining = columns
    for codes in remaining:
        combined = pd.factorize(combined.astype(np.int64) * (int(codes.max()) + 1) + codes)[0]
    return combined


def get_first_indices(codes: np.ndarray) -> np.ndarray:
    """Return the index of the first row with each code, in ascending order."""
    return np.flatnonzero(~pd.Index(codes).duplicated())


def count_matching_pairs(codes: np.ndarray) -> float:
    sizes = np.bincount(codes).astype(float)
    return float(sizes @ (sizes - 1) / 2)


def compute_match_probability(codes: np.ndarray) -> float:
    """Return the probability that two different rows have the same code."""
    return 2 * count_matching_pairs(codes) / max(1, len(codes) * (len(codes) - 1))


def count_pairs_without_each(columns: Sequence[np.ndarray]) -> list[float]:
    """Return, for each column, the number of pairs of rows that agree in all the others."""

    def hash_column(index: int) -> np.ndarray:
        return pd.util.hash_array(columns[index].astype(np.int64) * len(columns) + index)

    row_hashes = np.zeros(len(columns[0]), np.uint64)
    for index in range(len(columns)):
        row_hashes += hash_column(index)
    return [count_matching_pairs(pd.factorize(row_hashes - hash_column(i))[0]) for i in range(len(columns))]


def are_matches_beyond_chance(columns: Sequence[np.ndarray]) -> bool:
    """Return whether far more pairs of rows agree in all `columns` than coincidence gives.

    The expected count is the largest of several estimates. One takes the columns as independent. Each of
    the others scales the pairs that differ in one column alone by the odds of a match in that column:
    coincidences come with many such near matches, and copies with none.
    """
    codes = combine_codes(columns)
    pair_count, distinct_indices = count_matching_pairs(codes), get_first_indices(codes)
    if not pair_count or len(distinct_indices) ** 2 < 2 * len(codes):
        return False
    # Copies would inflate the probabilities, so these come from the distinct rows.
    probabilities = [compute_match_probability(column[distinct_indices]) for column in columns]
    expected_count = float(np.prod(probabilities)) * len(codes) * (len(codes) - 1) / 2

    for probability, count in zip(probabilities, count_pairs_without_each(columns), strict=True):
        if probability < 1:
            expected_count = max(expected_count, (count - pair_count) * probability / (1 - probability))
    return bool(
        pair_count > _MIN_RATIO_TO_CHANCE * expected_count
        and special.pdtrc(pair_count - 1, expected_count) < _SIGNIFICANCE_LEVEL
    )
