"""A category whose levels are drawn towards the average, the more so the fewer rows they have."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from linreg import limits
from linreg.preparing.columns import Kind
from linreg.preparing.levels import MISSING, UNSEEN
from linreg.terms.absorbed import AbsorbedRandomIntercept
from linreg.terms.term import Cells, Lesson, OneColumn, Term, learned


@dataclass(frozen=True)
class Pooled(OneColumn):
    """Users give `Category(column, pooled=True)`, which learns that it must be this."""

    kind = "pooled levels"
    levels: tuple[tuple[int, str], ...] = learned(())  # The code and name of each level that has a column.

    def __str__(self) -> str:
        return f"pooled({self.column})"

    def reads_as(self, name: str, kind: Kind) -> Kind:
        return "category"

    @property
    def is_smooth(self) -> bool:
        return True

    def learn(self, lesson: Lesson) -> Term:
        """A gap counts as a level. Past the limit on levels, the category is absorbed.

        Only one can be. In any other, the rarest levels stay at the average.
        """
        if not lesson.is_in_pair and self.column == _select_absorbed_column(lesson):
            return AbsorbedRandomIntercept(self.column)
        codes, names = lesson.cells(self.column), lesson.columns[self.column].levels
        commonest = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[: limits.MAX_LEVELS]
        levels = [(code, names[code]) for code in sorted(commonest.tolist())]
        if lesson.columns[self.column].has_gaps:
            levels.append((MISSING, "(missing)"))
        return replace(self, levels=tuple(levels))

    def names(self) -> list[str]:
        return [f"{self}[{name}]" for _, name in (*self.levels, (UNSEEN, "(new)"))]

    def layers(self) -> list[str]:
        return ["levels"] * (len(self.levels) + 1)

    def values(self, cells: Cells) -> Iterator[np.ndarray]:
        """No training row has a new level. So its theta is 0, and as uncertain as the levels are varied."""
        codes = cells(self.column)
        for code, _ in self.levels:
            yield codes == code
        yield codes == UNSEEN if MISSING in dict(self.levels) else codes < 0


def _select_absorbed_column(lesson: Lesson) -> str | None:
    """Return the largest pooled category over the limit on levels, unless an unpooled one is absorbed."""
    factors = [factor for term in lesson.terms for factor in term.factors]
    level_counts = {name: len(lesson.columns[name].levels) for factor in factors for name in factor.inputs}
    large_names = [name for name, count in level_counts.items() if count > limits.MAX_LEVELS]
    if any(name in large_names for factor in factors if not factor.is_smooth for name in factor.inputs):
        return None
    return max(large_names, key=level_counts.__getitem__, default=None)
