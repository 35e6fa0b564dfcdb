"""Find columns that are the target in disguise, and so would not be known when a prediction is needed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from linreg.effort import overseer
from linreg.preparing.columns import kind_of, numbers
from linreg.preparing.levels import factorize
from linreg.preparing.sampling import some_rows
from linreg.solvers.summary import JITTER
from linreg.text import words

LEAK_ROWS = 2_000
_FEWEST_ROWS = 10
_MAX_FORWARD_STEPS = 12
_SUM_TOLERANCE = 0.002  # Residual standard deviation, relative to the target's.
_DERIVED_WORDS = {"per", "psf", "ppsf", "ratio"}


@dataclass(frozen=True)
class Leak:
    kind: Literal["function", "bands", "part", "derived"]
    partners: tuple[str, ...] = ()  # For a part: the columns that give the target together with it.


def find_leaks(frame: pd.DataFrame, target: str) -> dict[str, Leak]:
    """Return the leaks by column name. Each is tested on the rows where its own columns are present."""
    target_rows = np.flatnonzero(np.isfinite(numbers(frame[target])))
    if len(target_rows) < _FEWEST_ROWS:
        return {}
    sample = frame.iloc[target_rows[some_rows(len(target_rows), LEAK_ROWS)]]
    values = pd.DataFrame(
        {name: numbers(cells) for name, cells in sample.items() if kind_of(cells) == "number"}
    )
    values = values.astype(float).replace([np.inf, -np.inf], np.nan)
    y = values[target].to_numpy()
    leaks = {}
    with np.errstate(all="ignore"):
        for name, cells in sample.drop(columns=target).items():
            overseer().check()
            if name in values and _is_a_function_of(values[name].to_numpy(), y):
                leaks[name] = Leak("function")
            elif _is_in_bands(cells, y):
                leaks[name] = Leak("bands")

        # Price per square foot, with size, gives the price back; so do parts that add up to it.
        values = values.drop(columns=list(leaks), errors="ignore")
        logs = np.log(values.loc[:, ~(values < 0).any()].replace(0, np.nan))
        found = [*_pairs_that_give(logs, target, 0.02), *_pairs_that_give(values, target, 0.005)]
        found += _parts_that_give(values, target)
    for names in found:
        if leaks.keys().isdisjoint(names):
            # The numbers cannot show which is derived. If the names do not, none is safe.
            derived = [name for name in names if _looks_derived(name, target)] or names
            leaks |= {
                name: Leak("part", tuple(other for other in names if other != name)) for name in derived
            }
    return leaks


def _is_a_function_of(x: np.ndarray, y: np.ndarray) -> bool:
    both = np.isfinite(x) & np.isfinite(y)
    x, y = x[both], y[both]
    if len(y) < _FEWEST_ROWS or len(np.unique(y[:200])) < 3:
        return len(y) >= _FEWEST_ROWS and _correlation(x, y) > 0.99999
    forms = [(x, y), (x, np.log(y)), (np.log(x), y), (np.log(x), np.log(y)), (x, np.log1p(y))]
    closest = float(np.fmax.reduce([_correlation(*form) for form in forms]))
    if closest > 0.99999:
        return True
    # A few evenly spaced points can share their ranks through honest strength.
    return len(y) >= 200 and closest > 0.3 and _correlation(pd.Series(x).rank(), pd.Series(y).rank()) > 0.9999


def _correlation(x: np.ndarray, y: np.ndarray) -> float:
    x, y = x - x.mean(), y - y.mean()
    return float(abs(x @ y) / np.sqrt((x @ x) * (y @ y)))


def _is_in_bands(cells: pd.Series, y: np.ndarray) -> bool:
    """Its levels share out the target's range, with no overlap and, unlike real groups, hardly a gap."""
    codes, levels = factorize(cells)
    present = codes >= 0
    if not 2 <= len(levels) <= len(y) // 10 or present.sum() < _FEWEST_ROWS:
        return False
    spans = pd.Series(y[present]).groupby(codes[present]).agg(["min", "max"]).sort_values(["min", "max"])
    lows, highs = spans.to_numpy().T
    gaps = lows[1:] - highs[:-1]
    return bool(len(gaps) and (gaps >= 0).all() and np.median(gaps) < 0.25 * np.median(highs - lows))


def _looks_derived(name: str, target: str) -> bool:
    return "/" in name or not {*_DERIVED_WORDS, *words(target)}.isdisjoint(words(name))


def _pairs_that_give(table: pd.DataFrame, target: str, closeness: float) -> list[list[str]]:
    """Pairs whose sum, difference or mean is the target, give or take a constant, when neither alone is."""
    if target not in table:
        return []
    table = table[table[target].notna()]
    if len(table) < 2 * _FEWEST_ROWS:
        return []
    names = table.columns.drop(target)
    x, is_present, y = _center_columns(table, target)
    # Entry (i, j) of each matrix is over the rows where columns i and j are both present.
    mask = np.ones_like(y) if is_present.all() else is_present
    row_counts, x_sums, y_sums = mask.T @ mask, x.T @ mask, (mask * y).T @ mask
    y_squares = (mask * y**2).T @ mask
    total = y_squares - y_sums**2 / row_counts
    own = (x**2).T @ mask - x_sums**2 / row_counts
    with_y = (x * y).T @ mask - x_sums * y_sums / row_counts
    between = x.T @ x - x_sums * x_sums.T / row_counts
    is_testable = (row_counts >= 2 * _FEWEST_ROWS) & (total > JITTER * y_squares)
    pairs = []
    for first_weight, second_weight in ((1, 1), (1, -1), (-1, 1), (0.5, 0.5), (2, -1), (-1, 2)):
        first, second = (w * w * own - 2 * w * with_y for w in (first_weight, second_weight))
        left = total + first + second.T + 2 * first_weight * second_weight * between
        alone = total + np.minimum(first, second.T)
        is_close = is_testable & (np.abs(left) < closeness**2 * total) & (alone > 0.01 * total)
        pairs += [[names[i], names[j]] for i, j in np.argwhere(np.triu(is_close, 1))]
    return pairs


def _center_columns(table: pd.DataFrame, target: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the centered features (0 where missing), their 0/1 presence mask and the centered target."""
    centered = table - table.mean()
    x = centered.drop(columns=target).to_numpy(float)
    return np.nan_to_num(x), np.isfinite(x).astype(float), centered[[target]].to_numpy(float)


def _parts_that_give(table: pd.DataFrame, target: str) -> list[list[str]]:
    """Any number of columns of which the target is the total, the balance or a weighted mean."""
    for names in _propose_column_sets(table, target):
        complete = table[[*names, target]].dropna()
        weights = _fit_sum_weights(complete, target)
        if weights is None:
            continue
        # Unrelated columns in `names` may have excluded rows, on which the identity must hold too.
        residuals = table[target] - table[weights.index] @ weights
        complete_residuals = complete[target] - complete[weights.index] @ weights
        if residuals.std() <= complete_residuals.std() + _SUM_TOLERANCE * table[target].std():
            return [list(weights.index)]
    return []


def _propose_column_sets(table: pd.DataFrame, target: str) -> Iterator[list[str]]:
    """Yield feature sets that may contain all the addends of `target` and enough complete rows."""
    row_counts = table.drop(columns=target).count()
    yield list(row_counts.index[row_counts >= 0.9 * len(table)])
    if (row_counts < 0.9 * len(table)).any():
        yield list(row_counts.index)
    if (row_counts < len(table)).any():
        yield from _select_forward(table, target)


def _select_forward(table: pd.DataFrame, target: str) -> Iterator[list[str]]:
    """Yield the selected features after each step of forward selection by likelihood ratio.

    A candidate is scored on the rows where it and the selected features are present, so missing values
    in other columns exclude no rows.
    """
    names = table.columns.drop(target)
    x, mask, y = _center_columns(table / table.std().replace(0, 1).fillna(1), target)
    selected: list[int] = []
    for _ in range(_MAX_FORWARD_STEPS):
        overseer().check()
        basis = np.c_[np.ones(len(x)), x[:, selected]]
        width, row_counts = basis.shape[1], mask.sum(axis=0)
        products = (basis[:, :, None] * basis[:, None, :]).reshape(len(x), -1)
        inverses = np.linalg.pinv((mask.T @ products).reshape(-1, width, width), hermitian=True)
        basis_x, basis_y = x.T @ basis, mask.T @ (basis * y)
        x_squares = np.sum(x**2, axis=0)
        # The cross-products of each candidate and the target, after both are regressed on `basis`.
        xx = x_squares - np.einsum("ji,jik,jk->j", basis_x, inverses, basis_x)
        xy = x.T @ y[:, 0] - np.einsum("ji,jik,jk->j", basis_x, inverses, basis_y)
        yy = mask.T @ y[:, 0] ** 2 - np.einsum("ji,jik,jk->j", basis_y, inverses, basis_y)
        is_eligible = (row_counts >= width + _FEWEST_ROWS) & (xx > JITTER * x_squares) & (yy > 0)
        is_eligible[selected] = False
        if not is_eligible.any():
            return
        scores = -row_counts * np.log(np.maximum(1 - xy**2 / (xx * yy), JITTER))
        selected.append(int(np.where(is_eligible, scores, -np.inf).argmax()))
        yield list(names[sorted(selected)])
        rows = mask[:, selected[-1]] > 0
        x, mask, y = x[rows], mask[rows], y[rows]


def _fit_sum_weights(complete: pd.DataFrame, target: str) -> pd.Series | None:
    """Return the nonzero weights by column if `target` is an exact signed sum or weighted mean."""
    x, y = complete.drop(columns=target), complete[target].to_numpy()
    x = x.loc[:, x.std() > 0]
    if not 2 <= x.shape[1] <= len(y) - _FEWEST_ROWS or not y.std():
        return None
    scaled = ((x - x.mean()) / x.std()).to_numpy()
    effects = np.linalg.lstsq(scaled.T @ scaled, scaled.T @ (y - y.mean()))[0]
    if np.std(y - scaled @ effects) > _SUM_TOLERANCE * y.std():
        return None
    weights = (effects / x.std())[np.abs(effects) > 0.005 * y.std()]
    is_total, is_mean = np.allclose(weights.abs(), 1, 0.02), np.isclose(weights.abs().sum(), 1, 0.02)
    return weights if is_total or is_mean else None
