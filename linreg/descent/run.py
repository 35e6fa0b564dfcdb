"""A run of gradient descent on a model: its settings, its course and its status."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral, Real
from typing import Literal, get_args

import numpy as np
import pandas as pd

from linreg.effort import overseer
from linreg.errors import DataError
from linreg.model.estimate import Estimate
from linreg.model.training import Training
from linreg.options import check_choice, check_option, parse_boolean
from linreg.solvers.arguments import check_descent, check_seed, check_thetas
from linreg.solvers.descent import Steps, Trace, batch_steps, follow, minibatch_steps
from linreg.solvers.landscape import Advice, Landscape
from linreg.solvers.passes import each, one_blas_thread
from linreg.stats.summaries import get_level_penalty_rows

Method = Literal["batch", "momentum", "minibatch"]
Status = Literal["converged", "unfinished", "diverged"]
Thetas = tuple[tuple[str, float], ...]  # By name.
MOST_BATCH_SIZE = 4_096
_MOST_ADVISED_MINIBATCH_STEPS = 5_000
_BYTES_PER_ITERATION = 16  # Its cost, and a copy while the pieces are joined.


@dataclass(frozen=True)
class Descent:
    """The arguments of `Model.descend`. None stands for the advised value."""

    alpha: float | None = None
    iterations: int | None = None
    normalize: bool = True
    method: Method = "batch"
    momentum: float | None = None
    batch_size: int = 32
    seed: int = 0
    stop_early: bool = False
    start: Thetas = ()  # In original units. The others start at 0.

    def __post_init__(self) -> None:
        check_descent(self.alpha, self.iterations)
        check_choice("method", self.method, get_args(Method))
        for name in ("normalize", "stop_early"):
            object.__setattr__(self, name, parse_boolean(name, getattr(self, name)))
        if self.momentum is not None and not (isinstance(self.momentum, Real) and 0 <= self.momentum < 1):
            raise DataError("momentum must be from 0 up to, but not including, 1.")
        if not (isinstance(self.batch_size, Integral) and 1 <= self.batch_size <= MOST_BATCH_SIZE):
            raise DataError(f"batch_size must be a whole number from 1 to {MOST_BATCH_SIZE:,}.")
        check_seed(self.seed)
        check_thetas(self.start)
        if self.momentum is not None and self.method == "batch":
            object.__setattr__(self, "method", "momentum")

    def advised(self) -> Descent:
        return replace(self, alpha=None, iterations=None, momentum=None)


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    estimate: Estimate
    settings: Descent  # With the advised values filled in.
    alpha: float
    trace: Trace
    seconds: float
    training: Training | None = None  # For mini-batches.

    def __repr__(self) -> str:
        return f"<Run {self.status} after {self.iterations:,} iterations at alpha {self.alpha:.6g}>"

    @cached_property
    def landscape(self) -> Landscape:
        return landscape_for(self.estimate, self.settings)

    @property
    def costs(self) -> np.ndarray:
        return self.trace.costs

    @property
    def iterations(self) -> int:
        """How many were run."""
        return len(self.costs)

    @property
    def final_cost(self) -> float:
        return float(self.costs[-1]) if self.iterations else self.trace.start_cost

    @property
    def minimum_cost(self) -> float:
        return self.landscape.minimum

    @property
    def theta(self) -> pd.Series:
        return self.estimate.named(self.landscape.to_original @ self.trace.path[-1])

    @property
    def theta_scaled(self) -> pd.Series:
        return self.estimate.named(
            self.estimate.problem.standardised(self.theta.to_numpy(), self.shifted_theta)
        )

    @property
    def shifted_theta(self) -> np.ndarray:
        return self.landscape.shifted(self.trace.path[-1])

    @cached_property
    def advised_alpha(self) -> float:
        return advise(self.estimate, self.settings.advised(), self.training).alpha

    @property
    def alpha_limit(self) -> float:
        return self.landscape.alpha_limit(self.settings.momentum or 0.0)

    @property
    def is_stochastic(self) -> bool:
        """Whether each step uses only a sample of the rows."""
        return self.settings.method == "minibatch" and self.settings.batch_size < self.estimate.problem.rows

    @cached_property
    @one_blas_thread()
    def status(self) -> Status:
        if self.trace.ending == "blew up":
            return "diverged"
        if self.landscape.agrees(self.trace.path[-1]):
            return "converged"
        if self.settings.method == "minibatch" and self._stays_above_its_start:
            return "diverged"
        if self.is_stochastic:  # The cost may stay bounded past `alpha_limit`, which is batch descent's.
            return "unfinished"
        # Momentum makes the cost rise now and then, so a rise alone proves nothing.
        rose = self.final_cost > (1 + 1e-9) * min(self.trace.start_cost, self.costs.min())
        return "diverged" if rose and self.alpha >= self.alpha_limit else "unfinished"

    @property
    def _stays_above_its_start(self) -> bool:
        """Mini-batches diverge in bursts, below the limit too.

        Near the minimum, a small rise is only noise.
        """
        recent = np.median(self.costs[-1 - self.iterations // 10 :])
        return bool(max(recent, self.final_cost) > max(self.trace.start_cost, 2 * self.minimum_cost))

    def history(self, every: int = 1) -> pd.DataFrame:
        """The cost at the start, every so many iterations, and at the end."""
        check_option("every", every, isinstance(every, Integral) and every >= 0, "a whole number from 0 up")
        marks = np.unique(np.r_[np.arange(0, self.iterations, max(1, every)), self.iterations])
        return pd.DataFrame({"iteration": marks, "cost": np.r_[self.trace.start_cost, self.costs][marks]})

    @property
    def prediction_gap(self) -> float:
        """The root mean square difference between its predictions and the exact ones, on the scale fitted."""
        problem, gap = self.estimate.problem, self.shifted_theta - self.estimate.solution.shifted
        return float(np.linalg.norm(problem.data_factor[:, :-1] @ gap) / np.sqrt(problem.summary.weight))


def landscape_for(estimate: Estimate, settings: Descent) -> Landscape:
    """A start for a theta that the model does not have is passed over."""
    landscape, given = estimate.landscape(settings.normalize), dict(settings.start)
    return (
        landscape.starting_at(np.array([given.get(name, 0.0) for name in estimate.names]))
        if given
        else landscape
    )


def _momentum(landscape: Landscape, settings: Descent) -> float:
    if settings.method != "momentum":
        return 0.0
    return landscape.best_momentum if settings.momentum is None else settings.momentum


def advise(estimate: Estimate, settings: Descent, training: Training | None) -> Advice:
    landscape = landscape_for(estimate, settings)
    if settings.method != "minibatch":
        return landscape.advice(_momentum(landscape, settings), settings.alpha)
    # One extreme row can make its batch far steeper than the whole table is.
    rows, problem = _rows(training).dataset, estimate.problem

    def longest(_: slice, block: np.ndarray) -> float:
        columns = landscape.in_its_units(block[problem.theta_columns.start :].T)[:, :-1]
        return float(np.einsum("ij,ij->i", columns, columns).max())

    steepest = 2 / landscape.alpha_limit() + max(each(rows, estimate.shift, longest)) / min(
        settings.batch_size, rows.count
    )
    advice = landscape.advice(alpha=settings.alpha or 0.25 / steepest)
    iterations = min(advice.iterations, _MOST_ADVISED_MINIBATCH_STEPS)
    return replace(advice, alpha_limit=2 / steepest, iterations=iterations, needed=np.inf)


def _rows(training: Training | None) -> Training:
    if training is None:
        raise DataError("Mini-batch descent needs the training rows, which a model file does not hold.")
    return training


def examples(training: Training, normalize: bool, rows: slice | np.ndarray) -> np.ndarray:
    """[X y] as descent sees it, for some of the training rows: shape (rows, terms + 1)."""
    problem = training.estimate.problem
    block = training.dataset.block(rows, training.estimate.shift)
    return training.estimate.landscape(normalize).in_its_units(block[problem.theta_columns.start :].T)


def _minibatches(training: Training, settings: Descent, alpha: float, iterations: int) -> Steps:
    problem, landscape = training.estimate.problem, landscape_for(training.estimate, settings)
    penalty_rows, design = problem.penalty_rows, training.estimate.design
    if design.has_random_intercepts:
        penalty_rows = np.vstack([penalty_rows, get_level_penalty_rows(design)])
    penalty = landscape.in_its_units(penalty_rows) / np.sqrt(problem.summary.weight)
    draw = partial(examples, training, settings.normalize)
    return minibatch_steps(
        draw,
        landscape.start,
        problem.rows,
        penalty,
        alpha,
        iterations,
        settings.batch_size,
        settings.seed,
        landscape.pull,
    )


@one_blas_thread()
def run_descent(
    estimate: Estimate,
    settings: Descent,
    training: Training | None,
    progress: Callable[[float], None] | None,
    max_seconds: float,
) -> Run:
    check_option("progress", progress, progress is None or callable(progress), "a function or None")
    check_option(
        "max_seconds", max_seconds, isinstance(max_seconds, Real) and max_seconds >= 0, "a number from 0 up"
    )
    landscape = landscape_for(estimate, settings)
    alpha, iterations, momentum = settings.alpha, settings.iterations, _momentum(landscape, settings)
    if alpha is None or iterations is None:
        advice = advise(estimate, settings, training)
        alpha, iterations = advice.alpha, iterations or advice.iterations
    settings = replace(
        settings,
        alpha=alpha,
        iterations=iterations,
        momentum=momentum if settings.method == "momentum" else None,
    )

    overseer().reserve(_BYTES_PER_ITERATION * iterations)
    began, start = time.perf_counter(), landscape.start
    if settings.method == "minibatch":
        steps = _minibatches(_rows(training), settings, alpha, iterations)
    else:
        steps = batch_steps(landscape.factor, start, alpha, iterations, momentum, landscape.pull)
    trace = follow(
        steps,
        landscape.factor,
        start,
        landscape.agrees if settings.stop_early else None,
        (lambda done: progress(done / iterations)) if progress else None,
        max_seconds,
        landscape.pull,
    )
    return Run(estimate, settings, alpha, trace, time.perf_counter() - began, training)
