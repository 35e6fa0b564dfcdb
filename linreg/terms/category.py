"""One theta for each level of a column, except its baseline."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from linreg import limits
from linreg.errors import DataError
from linreg.options import parse_boolean
from linreg.preparing.columns import Kind
from linreg.terms.absorbed import Absorbed
from linreg.terms.pooled import Pooled
from linreg.terms.term import Cells, Lesson, OneColumn, Phrasing, Sheet, Term, learned
from linreg.text import listed


@dataclass(frozen=True)
class Category(OneColumn):
    """By default the baseline is the first level. Pooled levels have none."""

    kind = "category"
    baseline: str | None = None
    pooled: bool = False
    levels: tuple[tuple[int, str], ...] = learned(())  # The code and name of each level that has a column.

    def __post_init__(self) -> None:
        object.__setattr__(self, "pooled", parse_boolean("pooled", self.pooled))
        if self.pooled and self.baseline is not None:
            raise DataError(
                f"Pooled levels are measured from their average, so '{self.column}' has no baseline."
            )

    def __str__(self) -> str:
        return f"pooled({self.column})" if self.pooled else f"{self.column} as a category"

    def __repr__(self) -> str:
        option = "pooled=True" if self.pooled else f"baseline={self.baseline!r}"
        return f"Category(column={self.column!r}, {option})"

    def stored(self) -> object:
        """A baseline may be given as the number or date that the column holds."""
        is_text = self.baseline is None or isinstance(self.baseline, str)
        return super().stored() if is_text else replace(self, baseline=str(self.baseline)).stored()

    def reads_as(self, name: str, kind: Kind) -> Kind:
        return "category"

    @property
    def is_smooth(self) -> bool:
        return self.pooled

    def learn(self, lesson: Lesson) -> Term:
        if self.pooled:
            return Pooled(self.column).learn(lesson)
        if len(lesson.columns[self.column].levels) > limits.MAX_LEVELS:
            return Absorbed(self.column)
        levels, baseline = tuple(enumerate(lesson.columns[self.column].levels)), self._baseline_code(lesson)
        # A lone level is kept, so that it is reported as constant and does not just vanish.
        if lesson.needs_constant or len(levels) == 1:
            return replace(self, levels=levels)
        return replace(self, levels=tuple(level for level in levels if level[0] != baseline))

    def _baseline_code(self, lesson: Lesson) -> int:
        """A baseline given in one term holds in all."""
        column = lesson.columns[self.column]
        factors = (factor for term in lesson.terms for factor in term.factors if isinstance(factor, Category))
        given = [
            factor.baseline
            for factor in factors
            if factor.column == self.column and factor.baseline is not None
        ]
        code = int(column.encode(pd.Series(given[-1:]))[0]) if given else 0
        if code < 0:
            raise DataError(
                f"'{self.column}' has no level '{given[-1]}' in the rows used. "
                f"Pick the baseline from {listed(column.levels)}."
            )
        return code

    def names(self) -> list[str]:
        return [f"{self.column}[{level}]" for _, level in self.levels]

    def values(self, cells: Cells) -> Iterator[np.ndarray]:
        codes = cells(self.column)
        for code, _ in self.levels:
            yield codes == code

    def meaning(self, position: int, theta: float, phrasing: Phrasing) -> str:
        with_theta = {self.levels[kept][1] for kept in phrasing.kept}
        bases = [level for level in phrasing.columns[self.column].levels if level not in with_theta]
        where = f"Where {self.column} is {self.levels[position][1]}"
        if not bases:
            return f"{where}, this takes the place of the intercept."
        base = bases[0] if len(bases) == 1 else "the baseline"
        return f"{where}, {phrasing.change(theta)} than for {base}."

    def formula(self, sheet: Sheet, thetas: Mapping[int, float]) -> str:
        return sheet.by_level(
            self.column, {self.levels[position][0]: theta for position, theta in thetas.items()}
        )


@dataclass(frozen=True)
class AveragingCategory(Category):
    """For validation: a level that the training folds lack is the average of those that they have."""

    shares: tuple[float, ...] = learned(())  # Of the training rows, by code.

    def values(self, cells: Cells) -> Iterator[np.ndarray]:
        codes = cells(self.column)
        is_new = np.array(self.shares)[codes] == 0
        for code, _ in self.levels:
            yield np.where(is_new, self.shares[code], codes == code)
