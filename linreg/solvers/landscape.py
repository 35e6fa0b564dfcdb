"""The shape of the cost: how large alpha may be, which is fastest, and how long descent will take."""

import bisect
import copy
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from linreg import limits
from linreg.effort import overseer
from linreg.solvers.descent import batch_steps, cost, follow
from linreg.solvers.normal_equation import Solution
from linreg.solvers.summary import triangular

_AGREEMENT = 1e-6
# A theta whose effect is under this share of y's spread is held to that size, since 0 has no digits.
_NEGLIGIBLE = 1e-4
_MARGIN = 0.1  # Advice aims this far inside the agreement.
_ITERATIONS_WHEN_HOPELESS = 10_000
STEPS_PER_CONDITION = 10  # For 6 digits, at the best alpha.


@dataclass(frozen=True)
class Advice:
    alpha_limit: float  # From here up, descent diverges.
    alpha: float
    iterations: int
    momentum: float
    needed: float  # Iterations for 6 digits at this alpha; inf if it never gets there.
    condition: float  # Steepest curvature over flattest.

    @property
    def reachable(self) -> bool:
        return self.needed <= limits.MAX_ITERATIONS


@dataclass(frozen=True)
class Landscape:
    """The cost as a function of normalised theta, or of original theta."""

    solution: Solution
    normalize: bool
    groups: tuple[np.ndarray, ...] = ()  # The features that are normalised together.

    @cached_property
    def _group_factors(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(group, self.solution.problem.group_factor(group)) for group in self.groups]

    def in_its_units(self, matrix: np.ndarray) -> np.ndarray:
        """Rows of theta's columns and y in shifted units, as descent sees them."""
        return self.solution.problem.for_descent(matrix, self.normalize, self._group_factors)

    @cached_property
    def pull(self) -> np.ndarray | None:
        """What a lasso adds to the cost, per absolute value of each theta."""
        problem = self.solution.problem
        if problem.active is None:
            return None
        pull = problem.penalty.pull(problem) / (problem.sigma if self.normalize else 1)
        return np.r_[0, pull] if problem.intercept else pull

    @cached_property
    def factor(self) -> np.ndarray:
        """F such that J(theta) = ‖F·(theta, -1)‖² / 2, apart from any `pull`."""
        problem = self.solution.problem
        return self.in_its_units(
            problem.factor if problem.active is None else problem.short_factor
        ) / math.sqrt(problem.summary.weight)

    @cached_property
    def _columns(self) -> np.ndarray:
        """Descent's columns and y, as combinations of the shifted ones."""
        return self.in_its_units(np.eye(self.factor.shape[1]))

    @cached_property
    def exact(self) -> np.ndarray:
        if not self.normalize:
            return self.solution.theta
        # From the shifted theta, since the original intercept may have lost its digits to a large offset.
        return solve_triangular(self._columns[:-1, :-1], self.solution.shifted + self._columns[:-1, -1])

    @cached_property
    def start(self) -> np.ndarray:
        """Where its advice takes descent to start."""
        return np.zeros(len(self.exact))

    def starting_at(self, theta: np.ndarray) -> Landscape:
        """`theta` is in original units. All that does not depend on the start is shared with this one."""
        start, other = solve_triangular(self.to_original, theta), copy.copy(self)
        vars(other).update(start=start, _spectrum=self._spectrum, _known_needs={})
        vars(other).pop("_error_budget", None)
        return other

    def cost_at(self, theta: np.ndarray) -> float:
        return float(cost(self.factor, np.r_[theta, -1], self.pull))

    def slope_at(self, theta: np.ndarray) -> np.ndarray:
        """Of the cost, apart from any `pull`."""
        return self.factor[:, :-1].T @ (self.factor @ np.r_[theta, -1])

    def shifted(self, theta: np.ndarray) -> np.ndarray:
        return self._columns[:-1] @ np.r_[theta, -1]

    @property
    def minimum(self) -> float:
        if self.pull is None:
            return float(self.factor[-1, -1] ** 2 / 2)
        return self.cost_at(self.exact)

    @cached_property
    def to_original(self) -> np.ndarray:
        if not self.normalize:
            return np.eye(len(self.exact))
        return self.solution.problem.from_shifted @ self._columns[:-1, :-1]

    @cached_property
    def hessian(self) -> np.ndarray:
        return self.factor[:, :-1].T @ self.factor[:, :-1]

    @cached_property
    def _judged(self) -> np.ndarray:
        """Theta is judged as it is, and also wherever an original theta gathers the errors of several."""
        is_mixture = np.count_nonzero(self.to_original, axis=1) > 1
        return np.vstack([np.eye(len(self.exact)), self.to_original[is_mixture]])

    @cached_property
    def tolerance(self) -> np.ndarray:
        summary = self.solution.problem.summary
        spread = summary.spreads[-1] / math.sqrt(summary.weight)
        floor = _NEGLIGIBLE * spread / np.sqrt(np.diag(self.hessian))
        return _AGREEMENT * np.maximum(np.abs(self._judged @ self.exact), np.abs(self._judged) @ floor)

    def furthest_off(self, theta: np.ndarray) -> int:
        """Which original theta is furthest from its exact value, for its size."""
        allowed = np.abs(self.to_original) @ self.tolerance[: len(theta)]
        return int(np.argmax(np.abs(self.to_original @ (theta - self.exact)) / allowed))

    def agrees(self, thetas: np.ndarray) -> np.ndarray:
        """Whether each theta matches the exact one to 6 digits in every coefficient."""
        return np.all(np.abs((thetas - self.exact) @ self._judged.T) <= self.tolerance, axis=-1)

    @cached_property
    def _spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        curvatures, directions = np.linalg.eigh(self.hessian)
        return np.maximum(curvatures, np.finfo(float).eps * curvatures[-1]), directions

    @cached_property
    def _flattest(self) -> tuple[float, np.ndarray]:
        """Its curvature and direction. Under a lasso, only the thetas that it keeps have to settle."""
        active = self.solution.problem.active
        if active is None or not active.any():
            return self._spectrum[0][0], self._spectrum[1][:, 0]
        curvatures, directions = np.linalg.eigh(self.hessian[np.ix_(active, active)])
        direction = np.zeros(len(active))
        direction[active] = directions[:, 0]
        return max(curvatures[0], self._spectrum[0][0]), direction

    @property
    def condition(self) -> float:
        return float(self._spectrum[0][-1] / self._flattest[0])

    @property
    def flattest_direction(self) -> np.ndarray:
        return self._flattest[1]

    def alpha_limit(self, momentum: float = 0.0) -> float:
        return float(2 * (1 + momentum) / self._spectrum[0][-1])

    @cached_property
    def _error_budget(self) -> tuple[np.ndarray, np.ndarray]:
        """Each direction's share of each starting error, and the room that rounding leaves for them."""
        curvatures, directions = self._spectrum
        reach = np.abs(self._judged @ directions)
        pushes = np.abs(directions.T) @ (np.abs(self.hessian) @ np.abs(self.exact))
        rounding = np.finfo(float).eps * reach @ (pushes / curvatures)
        room = np.minimum(_MARGIN * self.tolerance, self.tolerance - rounding)
        return reach * np.abs(directions.T @ (self.exact - self.start)), room

    @cached_property
    def _known_needs(self) -> dict[tuple[float, float], float]:
        return {}

    def iterations_needed(self, alpha: float, momentum: float = 0.0) -> float:
        """One page asks about the same few alphas many times."""
        if (alpha, momentum) not in self._known_needs:
            count = self._iterations_needed if self.pull is None else self._proximal_steps_needed
            self._known_needs[alpha, momentum] = count(alpha, momentum)
        return self._known_needs[alpha, momentum]

    def _proximal_steps_needed(self, alpha: float, momentum: float) -> float:
        """No formula says when the last theta reaches 0, so this tries, as far as is affordable."""
        if alpha >= self.alpha_limit(momentum):
            return math.inf
        most, start = affordable_steps(self.factor), self.start
        estimate = math.ceil(2 * STEPS_PER_CONDITION * (1 - momentum) / (alpha * self._flattest[0]))
        if estimate > 3 * most:
            return estimate
        steps = batch_steps(self.factor, start, alpha, most, momentum, self.pull)
        trace = follow(
            steps, self.factor, start, self._is_well_inside, lambda _: overseer().check(), pull=self.pull
        )
        if trace.ending == "completed":
            return max(estimate, 3 * most)
        return len(trace.costs) if trace.ending == "settled" else math.inf

    def _is_well_inside(self, thetas: np.ndarray) -> np.ndarray:
        return self.agrees(self.exact + (thetas - self.exact) / _MARGIN)

    def _iterations_needed(self, alpha: float, momentum: float) -> float:
        """The steps after which theta is sure to agree.

        Along a direction of curvature c, the error follows
            e[k+1] = (1 + momentum - alpha c) e[k] - momentum e[k-1].
        With r and s that recurrence's larger and smaller root,
            |e[k] / e[0]| ≤ |s|^k + |r|^k |1 - s| min(k, 1 / (1 - |s/r|)).
        """
        shares, room = self._error_budget
        if alpha >= self.alpha_limit(momentum):
            return math.inf
        half = (1 + momentum - alpha * self._spectrum[0]) / 2
        offset = np.where(half < 0, -1, 1) * np.sqrt(half**2 - momentum + 0j)
        larger, smaller = np.minimum(np.abs(half + offset), 1), np.abs(half - offset)
        kick = np.abs(1 - half + offset)
        build_up = 1 / np.maximum(1 - smaller / np.maximum(larger, 1e-300), 1e-15)

        def enough(steps: int) -> bool:
            left = smaller**steps + larger**steps * kick * np.minimum(steps, build_up)
            return bool((shares @ left <= room).all())

        plenty = next((10**power for power in range(1, 16) if enough(10**power)), None)
        return bisect.bisect_left(range(plenty), True, 1, key=enough) if plenty else math.inf

    def excess_after(self, alpha: float, steps: int) -> float:
        """How far above its minimum batch descent leaves the cost. Alpha must be within its limit."""
        curvatures, directions = self._spectrum
        errors = np.abs(1 - alpha * curvatures) ** steps * (directions.T @ (self.exact - self.start))
        return float(curvatures @ errors**2 / 2)

    def _best_share(self, with_momentum: bool) -> float:
        """The fastest alpha as a share of its limit. Past 3/4, momentum first throws the cost far up."""
        return min(1 / (1 + 1 / self.condition), 0.75 if with_momentum else 1)

    @property
    def best_momentum(self) -> float:
        """The momentum that damps the flattest direction critically."""
        return min(0.9999, (1 - 2 / (1 + math.sqrt(self.condition / self._best_share(True) - 1))) ** 2)

    def advice(self, momentum: float = 0.0, alpha: float | None = None) -> Advice:
        limit = self.alpha_limit(momentum)
        if alpha is None:
            alpha = limit * self._best_share(momentum > 0)
            if self.iterations_needed(alpha, momentum) > limits.MAX_ITERATIONS:
                alpha = min(alpha, 0.99 * limit)  # At least let the steep directions settle.
        needed = self.iterations_needed(alpha, momentum)
        iterations = int(needed) if needed <= limits.MAX_ITERATIONS else _ITERATIONS_WHEN_HOPELESS
        return Advice(limit, alpha, iterations, momentum, needed, self.condition)

    def plane(self, first: int, second: int, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
        """The cost over a grid of two thetas, the rest held at their exact values: (len(ys), len(xs))."""
        columns = np.c_[self.factor[:, [first, second]], self.factor @ np.r_[self.exact, -1]]
        grid = np.meshgrid(xs - self.exact[first], ys - self.exact[second])
        costs = cost(triangular(columns), np.stack([*grid, np.ones_like(grid[0])], axis=-1))
        if self.pull is not None:
            rest = np.delete(self.pull * np.abs(self.exact), [first, second]).sum()
            costs += rest + self.pull[first] * np.abs(xs) + self.pull[second] * np.abs(ys)[:, None]
        return costs


def affordable_steps(factor: np.ndarray) -> int:
    """In about two seconds."""
    return int(min(100_000, 4e9 / factor.size))
