"""What every penalty does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from linreg.options import check_option
from linreg.solvers.normal_equation import Solution, solve
from linreg.solvers.passes import Rows
from linreg.solvers.standard import Standard
from linreg.solvers.summary import solve_definite
from linreg.tagged import Tagged

if TYPE_CHECKING:
    from linreg.solvers.problem import Problem

Strength = float | Literal["auto"]
_STRENGTHS = 'a number from 0 up, or "auto"'


def _is_strength(value: object) -> bool:
    """False stands for 0, but True is no strength."""
    if isinstance(value, int | float | np.integer | np.floating):
        return value is not True and bool(0 <= value < 1e30)
    return isinstance(value, str) and value == "auto"


@dataclass(frozen=True)
class Penalty(Tagged):
    """Something that the fit keeps small beside its squared error. "auto" has validation choose how much."""

    kinds: ClassVar[dict[str, Any]] = {}
    # Whether it pulls theta towards 0. Theta is then unique despite dependent columns, but has no
    # standard error.
    shrinks: ClassVar[bool] = True
    # How many weaker strengths validation tries past the best so far.
    patience: ClassVar[int] = 100
    strength: Strength = "auto"

    def __post_init__(self) -> None:
        check_option("The penalty's strength", self.strength, _is_strength(self.strength), _STRENGTHS)
        if self.strength != "auto":
            object.__setattr__(self, "strength", float(self.strength))

    @classmethod
    def of(cls, given: object) -> Penalty:
        """A bare number, or "auto", stands for ridge."""
        if isinstance(given, Penalty):
            return given if given.strength else NoPenalty()
        check_option("penalty", given, _is_strength(given), f"Ridge(), Lasso(), {_STRENGTHS}")
        return NoPenalty() if given == 0 else cls.kinds["ridge"](given)

    @classmethod
    def restored(cls, stored: object) -> Any:
        return cls.of(super().restored(stored) if isinstance(stored, list) else stored)

    def at(self, strength: float) -> Self:
        return replace(self, strength=strength)

    def __str__(self) -> str:
        return self.kind

    def ridge(self, problem: Problem) -> np.ndarray:
        """What it adds to the squared error, per square of each feature's theta."""
        return np.zeros(problem.summary.feature_count)

    def pull(self, problem: Problem) -> np.ndarray:
        """What it adds to the cost, per absolute value of each feature's theta."""
        return np.zeros(problem.summary.feature_count)

    def solve(self, problem: Problem, rows: Rows | None = None) -> Solution:
        return solve(problem, rows)

    def strengths(self, problem: Problem) -> np.ndarray:
        """Those that validation tries, from strong to weak."""
        return np.geomspace(100, 1e-8, 41) * problem.rows

    def is_saturated(self, theta: np.ndarray, rows: int) -> bool:
        """Whether this theta leaves the rows nothing to tell its error by. Validation then goes no weaker."""
        return False

    def path(self, problem: Problem, standard: Standard, strengths: np.ndarray) -> Iterator[np.ndarray]:
        """Shifted theta at each strength: a row for each, in batches of those that are found together.

        The problem has no penalty of this kind yet. `standard` is its own, or that of some of its rows.
        """
        products = standard.products
        square = products.among(np.arange(len(standard.sigma)))
        for strength in strengths:
            ridges = self.at(strength).ridge(problem)[problem.is_shrunk] / standard.sigma**2
            yield standard.shifted_theta(solve_definite(square + np.diag(ridges), products.with_y))[None]


@dataclass(frozen=True)
class NoPenalty(Penalty):
    kind = "none"
    shrinks = False
    strength: Strength = 0.0

    def stored(self) -> object:
        return 0.0
