"""The rows and folds on which a search tries its models, and what it has to show at the end."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from linreg import limits
from linreg.effort import overseer
from linreg.errors import DataError
from linreg.model.fitting import train
from linreg.model.prediction import predict_values
from linreg.model.rows import check_target, wanted_rows
from linreg.model.spec import Spec
from linreg.model.structure import Structure, encode_duplicates, group_codes
from linreg.model.training import Training
from linreg.preparing.columns import kind_of, numbers
from linreg.preparing.levels import are_blank, factorize
from linreg.preparing.recipe import Prepared, Recipe
from linreg.preparing.roles import why_unusable
from linreg.stats.duplicates import get_first_indices
from linreg.stats.folds import FOLDS, Arrangement, Folds
from linreg.stats.leaks import Leak, find_leaks
from linreg.stats.residuals import Misses
from linreg.terms import Feature, Log, as_term

MOST_ROWS = 25_000
_FEW_ROWS = 300
_MAX_LEVEL_FRACTION = 0.02  # Of a sample. Larger levels would make it unrepresentative if drawn whole.
_MIN_ROW_COUNT = 2 * FOLDS


class Exclusion(StrEnum):
    BY_USER = "excluded by choice"


Skipped = dict[str, str | Leak]  # By column: why it was not tried.


@dataclass(frozen=True)
class Comparison:
    """The errors of the suggested model and of another, on the held-out rows that both predict."""

    suggested: Misses
    other: Misses


@dataclass(frozen=True)
class Search:
    spec: Spec
    misses: Misses  # On rows that the search never saw: all of those that the model predicts.
    held_out: np.ndarray  # Those predictions, for the trial's rows.
    steps: dict[str, Misses]  # After each term or stage is added.
    skipped: Skipped
    is_sampled: bool
    comparison: Comparison | None = None  # With the model that it was set against.
    is_rival: bool = False  # Whether that model did better, and is the one suggested.
    is_selected: bool = True  # Whether a search, this one or an earlier one, picked the terms.
    structure: Structure = Structure()  # noqa: RUF009  What its folds went by.
    incomplete_columns: tuple[str, ...] = ()  # Not picked, with missing values that count against them.

    @property
    def excluded_columns(self) -> tuple[str, ...]:
        return tuple(name for name, reason in self.skipped.items() if reason is Exclusion.BY_USER)


@dataclass(frozen=True)
class Trial:
    start: Spec  # It gives the target and every choice other than the terms.
    whole: pd.DataFrame  # The rows that may be used,
    some: pd.DataFrame  # and those that are searched.
    recipe: Recipe
    targets: list[Feature]
    seed: int
    excluded_columns: tuple[str, ...]  # By the user's choice.
    structure: Structure = Structure()  # noqa: RUF009  It is frozen.
    _value_counts: dict[str, int] = field(default_factory=dict)

    @property
    def is_sampled(self) -> bool:
        return len(self.whole) > MOST_ROWS

    @cached_property
    def actual(self) -> np.ndarray:
        return numbers(self.some[self.start.target_column]).astype(float)

    @cached_property
    def _is_present(self) -> np.ndarray:
        return self.some.notna().to_numpy()

    @cached_property
    def arrangement(self) -> Arrangement:
        return self.structure.make_splitter(len(self.some), self.some.__getitem__)

    @property
    def fold_count(self) -> int:
        """On few rows, a search without a fifth of them would be much worse than the one on all."""
        return 2 * FOLDS if len(self.some) <= _FEW_ROWS else FOLDS

    @cached_property
    def folds(self) -> Folds:
        return self.arrangement.folds(self.fold_count, self.seed)

    def arranged(self, structure: Structure) -> Self:
        """Return the trial for rows with this structure. It keeps one row of each set of duplicates."""
        some = self.some
        if self.is_sampled and structure.group and self.count_values(structure.group) > limits.MAX_LEVELS:
            some = _draw_rows(self.whole, self.seed, structure.group)
        if duplicates := structure.material_duplicates:
            codes = encode_duplicates(some[name] for name in duplicates.key)
            if codes.max() + 1 >= _MIN_ROW_COUNT:
                some = some.iloc[get_first_indices(codes)].reset_index(drop=True)
                structure = replace(structure, duplicates=None)
        return replace(self, some=some, structure=structure)

    def fit_rows(self, target: Feature, features: Iterable[Feature], rows: np.ndarray) -> Training | None:
        """Fit on some of the searched rows, as `fit` would. None if those rows do not allow it."""
        frame = self.some.iloc[rows]
        empty_names = set(frame.columns[~self._is_present[rows].any(axis=0)])
        usable = (term for term in features if empty_names.isdisjoint(as_term(term).inputs))
        spec = Spec(target, tuple(usable), missing=self.start.missing, weights=self.start.weights)
        try:
            return train(frame, spec, self.structure)
        except DataError:
            return None

    def predict_folds(self, fit_fold: Callable[[int], Training | None], folds: Sequence[int]) -> np.ndarray:
        """Return the prediction of each row in `folds` by the model fitted for its fold; otherwise NaN."""
        predictions = np.full(len(self.some), np.nan)
        for fold in overseer().steps(folds):
            if training := fit_fold(fold):
                rows = self.folds.rows([fold])
                predictions[rows] = predict_values(training.estimate, self.some.iloc[rows])
        return predictions

    def count_values(self, name: str) -> int:
        if name not in self._value_counts:
            self._value_counts[name] = len(factorize(self.whole[name])[1])
        return self._value_counts[name]

    def get_training_rows(self, fold: int) -> np.ndarray:
        return self.folds.rows(self.folds.training(fold))

    def unusable(self) -> Skipped:
        others = self.whole.drop(columns=self.start.target_column)
        return {name: why for name, cells in others.items() if (why := why_unusable(cells))}

    def with_leaks(self, skipped: Skipped) -> Skipped:
        """Also those that would not be known when a prediction is needed."""
        target, weights = self.start.target_column, self.start.weights
        skipped = skipped | dict.fromkeys(self.recipe.using(target), Leak("derived"))
        skipped |= dict.fromkeys(self.excluded_columns, Exclusion.BY_USER)
        if weights is not None and weights != target:
            skipped[weights] = "the weights"
        return skipped | find_leaks(self.some.drop(columns=list(skipped)), target)


def trial_of(prepared: Prepared, start: Spec, seed: int, excluded_columns: tuple[str, ...]) -> Trial:
    """The frame's names must be text."""
    frame, target = prepared.frame, start.target_column
    check_target(target, kind_of(frame[target]))
    y = numbers(frame[target]).astype(float)
    is_weighed = True if start.weights is None else numbers(frame[start.weights]) > 0
    has_group = ~are_blank(frame[start.group]) if isinstance(start.group, str) else True
    rows = np.flatnonzero(np.isfinite(y) & wanted_rows(prepared, start)[0] & is_weighed & has_group)
    if len(rows) < _MIN_ROW_COUNT or np.ptp(y[rows]) == 0:
        raise DataError(f"A suggestion needs {_MIN_ROW_COUNT} rows or more, with a target that varies.")
    whole = frame.iloc[rows]
    targets: list[Feature] = [target, Log(target)] if y[rows].min() > 0 else [target]
    some = _draw_rows(whole, seed, _find_large_category(whole) if len(whole) > MOST_ROWS else None)
    return Trial(start, whole, some, prepared.recipe, targets, seed, excluded_columns)


def _find_large_category(frame: pd.DataFrame) -> str | None:
    """Return the text column with the most levels among those that a model could absorb."""
    counts = {
        name: len(factorize(values)[1]) for name, values in frame.items() if kind_of(values) == "category"
    }
    max_count = min(limits.MAX_ABSORBED_LEVELS, len(frame) // 2)
    names = (name for name, count in counts.items() if limits.MAX_LEVELS < count <= max_count)
    return max(names, key=counts.__getitem__, default=None)


def _draw_rows(frame: pd.DataFrame, seed: int, category: str | None) -> pd.DataFrame:
    """Return up to MOST_ROWS rows, in order. Levels of `category` are drawn whole, with all their rows."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(frame))
    if category is not None:
        codes = group_codes(frame[category])
        if np.bincount(codes).max() <= _MAX_LEVEL_FRACTION * MOST_ROWS:
            order = np.argsort(random.permutation(codes.max() + 1)[codes], kind="stable")
    some = frame.iloc[np.sort(order[:MOST_ROWS])].reset_index(drop=True)
    for name, cells in some.items():
        if kind_of(cells) == "category":
            some[name] = cells.mask(are_blank(cells))
    return some


def once_prepared(spec: Spec) -> Spec:
    """For a trial's rows, which have their derived columns and meet the conditions."""
    return replace(spec, exclude=(), derive=(), where="")
