"""A category's cells as levels and their codes."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from linreg import limits
from linreg.errors import DataError
from linreg.text import match_key

MISSING, UNSEEN = -1, -2  # Level codes.


def level_label(value: object) -> str:
    if value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0") if np.isfinite(value) else ""
    return " ".join(str(value).split()).removesuffix(" 00:00:00")


def factorize(series: pd.Series) -> tuple[np.ndarray, Sequence[object]]:
    """Each cell's place among the distinct values, or -1 where it is missing."""
    if pd.api.types.infer_dtype(series) == "mixed":  # Lists and the like cannot be hashed.
        series = series.astype("str")
    cells, distinct = pd.factorize(series)
    return cells, distinct.array  # The array keeps float32 as it is, so 0.1 stays "0.1".


def are_blank(series: pd.Series) -> np.ndarray:
    """Which cells name no level: the missing ones, and those of spaces alone."""
    if series.dtype.kind in "fiubmM":
        return series.isna().to_numpy()
    cells, distinct = factorize(series)
    return np.array([not level_label(value) for value in distinct] + [True])[cells]


def _by_distance(series: pd.Series) -> tuple[np.ndarray, np.ndarray] | None:
    """Whole numbers that lie close together need no hashing. Some values between them may not occur."""
    if series.dtype != np.int64 or series.empty:
        return None
    cells = series.to_numpy()
    low, high = int(cells.min()), int(cells.max())
    return (
        (cells - low, np.arange(high - low + 1) + low)
        if high - low < min(len(cells), limits.MAX_ABSORBED_LEVELS)
        else None
    )


class Levels:
    """A category's cells, factorised once, before it is known which rows will be used."""

    def __init__(self, name: str, series: pd.Series) -> None:
        self._name = name
        self._cells, distinct = _by_distance(series) or factorize(series)
        self._refuse_above(len(distinct), 3 * limits.MAX_ABSORBED_LEVELS)  # Before any work per level.
        self._ranks = distinct.codes if isinstance(distinct, pd.Categorical) and distinct.ordered else None
        self._whole_numbers = np.asarray(distinct) if series.dtype.kind in "iu" else None
        if self._whole_numbers is None:
            self._labels = [level_label(value) for value in distinct]
            self.missing = np.array([not label for label in self._labels] + [True])[self._cells]
        else:
            self.missing = self._cells < 0

    def _refuse_above(self, count: int, most: int) -> None:
        if count > most:
            raise DataError(
                f"'{self._name}' has {count:,} different values, and a category may have "
                f"{limits.MAX_ABSORBED_LEVELS:,}. Leave it out, group its values, or read it as a number."
            )

    def learn(self, rows: np.ndarray | slice) -> tuple[tuple[str, ...], np.ndarray]:
        """The levels seen in `rows`, under their commonest spelling, and every cell's code.

        An ordered categorical keeps its order. Other levels are sorted.
        """
        cells = self._cells[rows]
        counts = np.bincount(cells if cells.min() >= 0 else cells[cells >= 0])
        if self._whole_numbers is None:
            levels = self._spelled_levels(counts)
            codes = LevelCodes(levels).of(self._labels)
        else:  # Each has one spelling, which saves most of the work.
            seen = np.flatnonzero(counts)
            seen = seen[np.argsort(self._whole_numbers[seen])]
            levels = tuple(map(str, self._whole_numbers[seen].tolist()))
            codes = np.r_[np.full(len(self._whole_numbers), UNSEEN), MISSING].astype(_code_type(levels))
            codes[seen] = np.arange(len(seen))
        self._refuse_above(len(levels), limits.MAX_ABSORBED_LEVELS)
        return levels, codes[self._cells]

    def _spelled_levels(self, counts: np.ndarray) -> tuple[str, ...]:
        spellings: dict[str, str] = {}
        for fewer, label in sorted(zip((-counts).tolist(), self._labels, strict=False)):
            if fewer:
                spellings.setdefault(match_key(label), label)
        if self._ranks is not None:
            keys = dict.fromkeys(match_key(self._labels[index]) for index in np.argsort(self._ranks))
            return tuple(spellings[key] for key in keys if key in spellings)
        levels = [spellings[key] for key in sorted(spellings)]
        values = _as_numbers(levels)
        if np.isnan(values).any():
            return tuple(levels)
        return tuple(levels[index] for index in np.argsort(values, kind="stable"))


def _as_numbers(labels: Sequence[str]) -> np.ndarray:
    return pd.to_numeric(pd.Series(labels, dtype="str"), errors="coerce").to_numpy(float, na_value=np.nan)


def _code_type(levels: Sequence[str]) -> type:
    return np.int16 if len(levels) < 2**15 else np.int32


class LevelCodes:
    """Finds the level that a label stands for."""

    def __init__(self, levels: Sequence[str]) -> None:
        self._levels = levels
        self._by_key = {match_key(level): code for code, level in enumerate(levels)} | {"": MISSING}

    @cached_property
    def _by_value(self) -> dict[float, int]:
        """Spreadsheets turn the code 01730 into 1730. That finds its level, if only one has that value."""
        values = pd.Series(_as_numbers(self._levels)).dropna().drop_duplicates(keep=False)
        return dict(zip(values, values.index, strict=True))

    def of(self, labels: Sequence[str]) -> np.ndarray:
        """One code per label, then MISSING, which `factorize`'s -1 picks."""
        codes = np.array([*(self._by_key.get(match_key(label), UNSEEN) for label in labels), MISSING])
        if len(unseen := np.flatnonzero(codes == UNSEEN)):
            values = _as_numbers([labels[at] for at in unseen.tolist()])
            codes[unseen] = [self._by_value.get(value, UNSEEN) for value in values]
        return codes.astype(_code_type(self._levels))
