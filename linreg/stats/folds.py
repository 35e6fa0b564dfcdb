"""How rows are parted for validation: at random, group by group, or from earlier to later."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from linreg.solvers.arguments import check_seed

FOLDS = 5


@dataclass(frozen=True)
class Folds:
    of_row: np.ndarray
    first_tested: int = 0  # In time, the folds before this one are only ever trained on.

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1

    @property
    def tested(self) -> range:
        return range(self.first_tested, self.count)

    def training(self, tested: int) -> list[int]:
        """The folds that may be learned from to predict this one."""
        return [fold for fold in range(tested if self.first_tested else self.count) if fold != tested]

    def rows(self, folds: list[int]) -> np.ndarray:
        return np.flatnonzero(self.of_row == folds[0] if len(folds) == 1 else np.isin(self.of_row, folds))


@dataclass(frozen=True)
class Arrangement:
    """Which rows belong together, and which come later."""

    rows: int
    groups: np.ndarray | None = None
    periods: np.ndarray | None = None

    def subset(self, rows: np.ndarray) -> Self:
        groups, periods = (None if codes is None else codes[rows] for codes in (self.groups, self.periods))
        return type(self)(len(rows), groups, periods)

    def folds(self, count: int = FOLDS, seed: int = 0) -> Folds:
        """Fewer than `count`, where there are fewer groups or periods."""
        check_seed(seed)
        if self.periods is not None:
            distinct, period = np.unique(self.periods, return_inverse=True)
            # The later half is predicted, stretch by stretch. Less to learn from would flatter no model.
            stretches = min(2 * count, len(distinct))
            if stretches > 1:
                return Folds(period * stretches // len(distinct), (stretches + 1) // 2)
        if self.groups is not None:
            distinct, group = np.unique(self.groups, return_inverse=True)
            if len(distinct) > 1:
                return Folds(_dealt(len(distinct), count, seed)[group])
        return Folds(_dealt(self.rows, count, seed))


def _dealt(items: int, folds: int, seed: int) -> np.ndarray:
    """Each item's fold. Sizes differ by one at most."""
    in_turn = np.tile(np.arange(folds, dtype=np.int8), items // folds + 1)[:items]
    return np.random.default_rng(seed).permuted(in_turn)
