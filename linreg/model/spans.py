"""The range of each column over the training rows, and the typical row."""

from collections.abc import Iterable

import numpy as np

from linreg.model.estimate import Span
from linreg.preparing.columns import Column
from linreg.solvers.passes import which_are_finite
from linreg.terms.dataset import Dataset


def spans_of(columns: Iterable[Column], dataset: Dataset, actual: np.ndarray) -> dict[str, Span]:
    by_name = {column.name: column for column in columns}
    categories = [column for column in by_name.values() if column.kind == "category"]
    typical = _typical_levels(categories, dataset, actual)
    return {
        name: Span(0, typical[name], len(column.levels) - 1, True)
        if name in typical
        else _number_span(dataset.column(name))
        for name, column in by_name.items()
    }


def _number_span(cells: np.ndarray) -> Span:
    if not which_are_finite([cells])[0]:  # A column that only a derived one reads may have gaps.
        cells = cells[np.isfinite(cells)] if np.isfinite(cells).any() else np.zeros(1)
    middle = (len(cells) - 1) // 2
    typical = float(np.partition(cells, middle)[middle])
    whole = typical.is_integer() and (cells.dtype.kind != "f" or bool((cells == np.round(cells)).all()))
    return Span(float(cells.min()), typical, float(cells.max()), whole)


def _typical_levels(categories: list[Column], dataset: Dataset, actual: np.ndarray) -> dict[str, float]:
    """The commonest of each, unless that would put a country in the wrong continent."""
    typical, alike = {}, np.ones(dataset.count, bool)
    for column in sorted(categories, key=lambda column: -len(column.levels)):
        codes = dataset.column(column.name)
        level = _commonest(codes, actual)
        has_it = codes == level
        is_expected = np.count_nonzero(alike) * has_it.mean() > 1
        if is_expected and not (alike & has_it).any() and (codes[alike] >= 0).any():
            level = _commonest(codes[alike], actual[alike])
            has_it = codes == level
        if (alike & has_it).any():
            alike &= has_it
        typical[column.name] = float(level)
    return typical


def _commonest(codes: np.ndarray, actual: np.ndarray) -> int:
    """Of levels that tie, as all do in a panel, the one whose mean target is in the middle."""
    is_present = codes >= 0
    counts = np.bincount(codes[is_present], minlength=1)
    tied = np.flatnonzero(counts == counts.max())
    if len(tied) <= 2:
        return int(tied[0])
    totals = np.bincount(codes[is_present], actual[is_present])[tied]
    return int(tied[np.argsort(totals, kind="stable")[(len(tied) - 1) // 2]])
