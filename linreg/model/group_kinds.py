"""What the values of a possible cluster variable stand for: a measurement, an entity or an area."""

import numpy as np
import pandas as pd
from scipy import special

from linreg.model.structure import encode_values, group_codes
from linreg.preparing.columns import kind_of, numbers
from linreg.preparing.levels import factorize, level_label
from linreg.preparing.names import is_code, names_an_area, names_an_individual
from linreg.preparing.sampling import some_rows
from linreg.stats.duplicates import compute_match_probability
from linreg.stats.togetherness import estimate_intraclass_correlation

_TREND_DEGREE, _TREND_SIGNIFICANCE_LEVEL = 3, 0.001
_MIN_YEAR, _MAX_YEAR = 1800, 2100
_SAMPLE_PAIR_COUNT = 2_000
_MIN_AGREEMENT = 0.9  # Cohen's kappa of a column that is constant within groups, up to typing errors.
_MIN_SPATIAL_CORRELATION, _MAX_SPATIAL_CORRELATION = 0.5, 1 - 1e-6
_POSTAL_CODE_PATTERN = r"[0-9]{4,6}(-[0-9]{3,4})?"


def is_measurement(values: pd.Series, responses: list[np.ndarray]) -> bool:
    """Return whether `values` are numbers that measure something, and not ids.

    Ids are integers that are serial or of one length, and no response follows their order.
    """
    if kind_of(values) != "number":
        return False
    codes, unique_values = pd.factorize(numbers(values), sort=True)
    if len(unique_values) <= _TREND_DEGREE + 1 or not _has_id_format(unique_values.astype(float)):
        return True
    is_present = codes >= 0
    return any(_follows_trend(response[is_present], codes[is_present]) for response in responses)


def _follows_trend(response: np.ndarray, codes: np.ndarray) -> bool:
    """Return whether a cubic in `codes` explains most of how the mean of `response` differs between them.

    It must also pass an F test on the ranks of the means, with one observation per code.
    """
    sizes, centered = np.bincount(codes), response - response.mean()
    means = np.bincount(codes, centered) / sizes
    basis = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(sizes)), _TREND_DEGREE)

    def compute_explained_squares(values: np.ndarray, weights: np.ndarray) -> float:
        roots = np.sqrt(weights)
        return float(np.sum(((roots * values) @ np.linalg.qr(roots[:, None] * basis)[0][:, 1:]) ** 2))

    ranks = pd.Series(means).rank().to_numpy()
    if not ranks.var():
        return False
    unexplained = 1 - compute_explained_squares(ranks, np.ones(len(ranks))) / (len(ranks) * ranks.var())
    p_value = special.betainc((len(sizes) - _TREND_DEGREE - 1) / 2, _TREND_DEGREE / 2, max(unexplained, 0))
    between = sizes @ means**2
    expected_between = (centered @ centered - between) * (len(sizes) - 1) / max(1, len(codes) - len(sizes))
    is_dominant = 2 * compute_explained_squares(means, sizes) > between - expected_between
    return bool(is_dominant and p_value < _TREND_SIGNIFICANCE_LEVEL)


def _has_id_format(unique_values: np.ndarray) -> bool:
    if not np.isfinite(unique_values).all() or (unique_values % 1).any() or unique_values.min() < 0:
        return False
    if np.mean((unique_values >= _MIN_YEAR) & (unique_values <= _MAX_YEAR)) > 0.75:
        return False
    digit_counts = np.log10(unique_values.clip(1)).astype(int) + 1
    usual_digit_count = np.bincount(digit_counts).argmax()
    is_serial = np.ptp(unique_values) < 2 * len(unique_values)
    return bool(is_serial or (usual_digit_count >= 3 and np.mean(digit_counts == usual_digit_count) > 0.75))


def pair_rows_within_groups(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a sample of the rows that share their code, and for each a random other row with that code."""
    shuffled = np.random.default_rng(0).permutation(len(codes))
    order = shuffled[np.argsort(codes[shuffled], kind="stable")]
    starts = np.flatnonzero(codes[order[1:]] == codes[order[:-1]])
    starts = starts[some_rows(len(starts), _SAMPLE_PAIR_COUNT)]
    return order[starts], order[starts + 1]


def compare_within_groups(codes: np.ndarray, attributes: pd.DataFrame) -> tuple[list[float], list[float]]:
    """Return the information, in nats, of each column that is constant within groups, and of each other one.

    Dates, and ids of single rows, do not count.
    """
    first_rows, second_rows = pair_rows_within_groups(codes)
    constant_columns: list[float] = []
    varying_columns: list[float] = []
    for _, column in attributes.iloc[np.r_[first_rows, second_rows]].items() if len(first_rows) else ():
        first_codes, second_codes = np.split(encode_values(column), 2)
        chance = compute_match_probability(first_codes)
        agreement = np.mean(first_codes == second_codes)
        is_row_id = not chance and not agreement and column.dtype.kind != "f"
        if chance < 1 and not is_row_id and kind_of(column) != "date":
            is_constant = (agreement - chance) / (1 - chance) > _MIN_AGREEMENT
            (constant_columns if is_constant else varying_columns).append(
                -np.log(max(chance, 1 / len(codes)))
            )
    return constant_columns, varying_columns


def is_repeated_entity(frame: pd.DataFrame, name: str, target: str) -> bool:
    """Return whether column `name` has many small groups that each repeat most of the other columns.

    The address of a relisted house does.
    """
    codes = group_codes(frame[name])
    if (codes.max() + 1) ** 2 < len(codes) or names_an_area(name):
        return False
    constant_columns, varying_columns = compare_within_groups(codes, frame.drop(columns=[name, target]))
    return sum(constant_columns) > sum(varying_columns)


def has_group_level_column(frame: pd.DataFrame, name: str, target: str) -> bool:
    """Return whether a number column is constant within each value of column `name`."""
    attributes = frame.drop(columns=[name, target]).select_dtypes("number")
    return bool(compare_within_groups(group_codes(frame[name]), attributes)[0])


def _has_postal_code_format(values: pd.Series) -> bool:
    """Return whether the values have four to six digits and, unlike serial numbers, gaps between them."""
    labels = pd.Series([level_label(value) for value in factorize(values)[1][:200]])
    if not labels.str.fullmatch(_POSTAL_CODE_PATTERN).all():
        return False
    return is_code(values.name) or bool(np.ptp(labels.str.partition("-")[0].astype(int)) > 2 * len(labels))


def _is_spatial_partition(codes: np.ndarray, coordinates: list[np.ndarray]) -> bool:
    """Return whether each group covers a patch of the map, and not a single point."""
    correlations = [
        estimate_intraclass_correlation(values[is_present], codes[is_present])
        for values in coordinates
        if (is_present := np.isfinite(values)).any()
    ]
    return bool(correlations and _MIN_SPATIAL_CORRELATION < np.mean(correlations) < _MAX_SPATIAL_CORRELATION)


def is_postal_code(values: pd.Series, codes: np.ndarray, coordinates: list[np.ndarray]) -> bool:
    if names_an_individual(values.name) or not _has_postal_code_format(values):
        return False
    return is_code(values.name) or _is_spatial_partition(codes, coordinates)


def is_area(values: pd.Series, codes: np.ndarray, coordinates: list[np.ndarray]) -> bool:
    if names_an_individual(values.name):
        return False
    return (
        names_an_area(values.name)
        or _has_postal_code_format(values)
        or _is_spatial_partition(codes, coordinates)
    )
