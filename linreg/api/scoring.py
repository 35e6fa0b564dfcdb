"""Where a model misses: by part of its training rows, and on a batch whose targets are known."""

from itertools import pairwise

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.model.estimate import Estimate
from linreg.preparing.columns import Column, days, kind_of, numbers
from linreg.preparing.levels import UNSEEN, LevelCodes, factorize, level_label
from linreg.preparing.lookup import Lookup
from linreg.preparing.names import is_code, names_an_individual
from linreg.stats.scores import score
from linreg.text import number

_BANDS, _FEW_VALUES, _MOST_LEVELS = 5, 12, 100


def scores_by(actual: np.ndarray, predicted: np.ndarray, cells: pd.Series, is_category: bool) -> pd.DataFrame:
    """Over the rows that have a prediction. A column of many numbers or dates is cut into fifths."""
    is_tested = ~np.isnan(predicted)
    actual, predicted, cells = actual[is_tested], predicted[is_tested], cells[is_tested]
    is_label = is_category or is_code(cells.name) or names_an_individual(cells.name)
    has_levels = is_label or kind_of(cells) == "category" or cells.dtype.kind == "b"
    codes, labels = _levels(cells) if has_levels else _bands(cells)
    codes = np.where(codes < 0, len(labels), codes).astype(np.int16)
    parts = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=len(labels))))
    found = [(label, rows) for label, rows in zip([*labels, "(missing)"], parts, strict=False) if len(rows)]
    index = pd.Index([label for label, _ in found], name=cells.name)
    return pd.DataFrame([score(actual[rows], predicted[rows]) for _, rows in found], index)


def _levels(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """The commonest, and then all others as one."""
    places, distinct = factorize(cells)
    labels = [level_label(value) for value in distinct]
    codes = LevelCodes(labels).of(labels)[places]
    counts = np.bincount(codes[codes >= 0], minlength=1)
    common = np.argsort(-counts, kind="stable")[: min(_MOST_LEVELS, np.count_nonzero(counts))]
    kept = sorted(labels[code] for code in common.tolist())
    found = LevelCodes(kept).of(labels)[places]
    return np.where(found == UNSEEN, len(kept), found), [*kept, "(all others)"]


def _bands(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    column = Column(str(cells.name), kind_of(cells))
    values = (days if column.kind == "date" else numbers)(cells).astype(float)
    present = values[np.isfinite(values)]
    distinct = pd.unique(present)
    if len(distinct) <= _FEW_VALUES:
        edges = np.sort(distinct)
        labels = [column.show(value) for value in edges]
    else:
        edges = np.unique(np.quantile(present, np.arange(_BANDS) / _BANDS, method="higher"))
        show = column.show if column.kind == "date" or (distinct % 1 == 0).all() else number
        labels = [f"{show(low)} to {show(high)}" for low, high in pairwise([*edges, present.max()])]
    return np.where(np.isfinite(values), np.searchsorted(edges, values, side="right") - 1, -1), labels


def batch_score(estimate: Estimate, houses: pd.DataFrame, predictions: pd.DataFrame) -> pd.Series:
    """Over the houses that have a prediction and a target, and meet the model's conditions."""
    recipe, columns, target = estimate.recipe, estimate.design.columns, estimate.spec.target_column
    actual = columns[target].encode(Lookup(recipe.applied(houses, [target])).for_model(columns[target]))
    is_scored = np.isfinite(actual) & predictions["prediction"].notna().to_numpy()
    for condition in estimate.spec.conditions:
        if (holds := recipe.test(condition, houses)) is not None:
            is_scored &= holds == 1
    if not is_scored.any():
        raise DataError(f"No row has both a prediction and a known {target}, so there is nothing to score.")
    actual, scored = actual[is_scored].astype(float), predictions[is_scored]
    is_covered = (scored["lower"] <= actual) & (actual <= scored["upper"])
    return pd.Series(score(actual, scored["prediction"].to_numpy()) | {"coverage": is_covered.mean()})
