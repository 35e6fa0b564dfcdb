"""A category with too many levels to give each a column.

Taking each level's mean out of every column gives the other terms the thetas that they would have had.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linreg.preparing.columns import Kind
from linreg.terms.term import Cells, OneColumn, Place


@dataclass(frozen=True)
class Absorbed(OneColumn):
    """Users give a category, which learns that it must be this."""

    kind = "absorbed"

    def __str__(self) -> str:
        return self.column

    def reads_as(self, name: str, kind: Kind) -> Kind:
        return "category"

    def names(self) -> list[str]:
        return []

    def values(self, cells: Cells) -> Iterator[np.ndarray]:
        return iter(())


@dataclass(frozen=True)
class AbsorbedRandomIntercept(Absorbed):
    """A pooled category with too many levels for columns.

    Each level's mean is shrunk before it is taken out, which solves Henderson's mixed model equations.
    """

    kind = "absorbed pooled levels"

    def __str__(self) -> str:
        return f"pooled({self.column})"

    @property
    def is_smooth(self) -> bool:
        return True


@dataclass(frozen=True)
class LevelMeans:
    """How far each absorbed level lies from the mean of all rows. A level without rows is at that mean."""

    weights: np.ndarray  # Of each level's rows together.
    places: tuple[Place, ...]
    offsets: np.ndarray  # Shape (places and then y, levels).
    penalty: float = 0.0  # On each squared random intercept: the noise variance over that of the levels.

    @property
    def effective_dof(self) -> float:
        """The number of free coefficients that the levels amount to, apart from the intercept."""
        weights = self.weights[self.weights > 0]
        return max(0.0, float(np.sum(weights / (weights + self.penalty))) - 1)

    @cached_property
    def leverages(self) -> np.ndarray:
        """What estimating each level adds to the leverage of a row of unit weight."""
        variances = 1 / (self.weights + self.penalty)
        # A shrunk level leans on the overall mean, which the variation between levels makes less certain.
        shrinkages = self.penalty * variances
        of_mean = shrinkages**2 / (self.weights @ shrinkages) if self.penalty else 0
        return variances + of_mean - 1 / self.weights.sum()

    def of(self, places: tuple[Place, ...]) -> np.ndarray:
        """The offsets of these design columns and y."""
        if places == self.places:
            return self.offsets
        row_of = {place: row for row, place in enumerate(self.places)}
        return self.offsets[[*(row_of[place] for place in places), -1]]
