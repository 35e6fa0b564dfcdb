"""Whether each assumption of the model holds and, where there is one, the choices that would mend it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from linreg.model.estimate import Estimate
from linreg.model.spec import Spec
from linreg.model.training import Training
from linreg.preparing.sampling import some_rows
from linreg.solvers.problem import Form, Problem
from linreg.solvers.summary import Summary
from linreg.stats import diagnostics, inference
from linreg.stats.togetherness import added_variance_by_group, correlation_in_order, correlation_in_time
from linreg.terms import Log, Polynomial

# A fault must be both too large for chance and large enough to matter.
_SIGNIFICANT = 0.01
_BEND, _FAN, _FAR_OUT, _INFLUENTIAL, INFLATED = 0.02, 1.5, 0.005, 0.5, 10
_GROSS = 1.5  # Times the next largest errors. Less than that is a heavy tail, and no single row's fault.
_BEND_SEARCH_ROWS = 50_000
_MOST_OUTLIERS = 5
_SORTED = 0.9  # Of the steps from row to row, the share that go one way.

Subject = Literal[
    "exact",
    "straightness",
    "spread",
    "normality",
    "outliers",
    "influence",
    "independence",
    "square",
    "time",
    "group",
    "drift",
    "order",
]
Remedy = Literal["log", "square", "exclude", "drop", "join"]


@dataclass(frozen=True)
class Check:
    subject: Subject
    passed: bool
    size: float = 0.0  # Of the fault, in the subject's own measure.
    columns: tuple[str, ...] = ()  # Those at fault, worst first.
    rows: tuple[int, ...] = ()  # Among the training rows.
    remedy: Remedy | None = None
    fix: Spec | None = None


_EXACT = Check("exact", True)


def _with_log_if(helps: Callable[[np.ndarray, np.ndarray], bool], training: Training, check: Check) -> Check:
    """`helps` judges the fitted values and standardised residuals that a log target would roughly have."""
    spec = training.estimate.spec
    if check.passed or spec.log_target or training.actual.min() <= 0:
        return check
    some = some_rows(training.dataset.count, _BEND_SEARCH_ROWS)
    fitted = training.residuals.fitted[some]
    if not helps(fitted, diagnostics.residuals_of_line(fitted, np.log(training.actual[some]))):
        return check
    return replace(check, remedy="log", fix=replace(spec, target=Log(spec.target_column)))


def _excluding(training: Training, subject: Subject, size: float, rows: np.ndarray) -> Check:
    if not len(rows):
        return Check(subject, True, size)
    fix = training.estimate.spec.excluding(training.labels[rows].tolist())
    return Check(subject, False, size, rows=tuple(rows.tolist()), remedy="exclude", fix=fix)


def straightness(training: Training) -> Check:
    if training.is_exact:
        return _EXACT
    residuals, spec = training.residuals, training.estimate.spec
    share, p = diagnostics.bend(residuals.fitted, residuals.weighted)
    if share < _BEND or p > _SIGNIFICANT:
        return Check("straightness", True, share)
    some = some_rows(training.dataset.count, _BEND_SEARCH_ROWS)
    bends = {
        column.name: diagnostics.bend(
            training.dataset.column(column.name, some).astype(float), residuals.weighted[some]
        )[0]
        for column in training.estimate.design.inputs
        if column.kind != "category" and column.name in spec.features
    }
    name = max(bends, key=bends.__getitem__, default=None)
    if name is not None and bends[name] > _BEND:
        return Check(
            "straightness", False, share, (name,), remedy="square", fix=spec.with_term(Polynomial(name, 2))
        )
    check = Check("straightness", False, share)
    return _with_log_if(lambda *logged: diagnostics.bend(*logged)[0] < share, training, check)


def even_spread(training: Training) -> Check:
    if training.is_exact:
        return _EXACT
    ratio, p = diagnostics.fan(training.residuals.fitted, training.residuals.weighted)
    check = Check("spread", 1 / _FAN < ratio < _FAN or p > _SIGNIFICANT, ratio)
    return _with_log_if(lambda *logged: 1 / ratio < diagnostics.fan(*logged)[0] < ratio, training, check)


def normality(training: Training) -> Check:
    if training.is_exact:
        return _EXACT
    scores = diagnostics.studentized(training.estimate.solution, training.residuals)
    share, p = diagnostics.far_out(scores)
    check = Check("normality", share < _FAR_OUT or p > _SIGNIFICANT, share)
    return _with_log_if(lambda _, logged: diagnostics.far_out(logged)[0] < share, training, check)


def outliers(training: Training) -> Check:
    """The few rows that miss by more than chance allows among so many, and by far more than the next."""
    if training.is_exact:
        return _EXACT
    scores, p = diagnostics.outlier_test(training.estimate.solution, training.residuals)
    worst = pd.Series(np.abs(scores)).fillna(0).nlargest(_MOST_OUTLIERS + 1).index.to_numpy()
    sizes = np.abs(scores[worst])
    has_a_gap = (sizes[:-1] > _GROSS * sizes[1:]) | (p[worst[1:]] >= 1)  # Or the next is only to be expected.
    stands_apart = np.flatnonzero(has_a_gap & (p[worst[:-1]] < _SIGNIFICANT))
    count = stands_apart[-1] + 1 if len(stands_apart) else 0
    if not count and p[worst[0]] < _SIGNIFICANT:
        return Check("outliers", True, float(sizes[0]), rows=(int(worst[0]),))
    return _excluding(training, "outliers", float(sizes[0]), worst[:count])


def influence(training: Training) -> Check:
    if training.is_exact:
        return _EXACT
    distances = np.nan_to_num(diagnostics.cooks_distance(training.estimate.solution, training.residuals))
    return _excluding(training, "influence", float(distances.max()), np.flatnonzero(distances > _INFLUENTIAL))


def togetherness(training: Training) -> Check | None:
    """Whether rows that are close in time, or else of one group, miss alike.

    Without such a column, there is a check only where neighbouring rows do.
    """
    structure, residuals = training.structure, training.residuals.weighted
    if training.is_exact:
        return None
    if structure.time:
        size = correlation_in_time(residuals, training.codes(structure.time))
        if size or not structure.group:
            return Check("time", not size, size, (structure.time,))
    if structure.group and structure.drift and not structure.drift.treatment:
        return Check("drift", False, columns=(structure.group, structure.drift.along))
    if structure.group and not structure.drift:
        size = added_variance_by_group(residuals, training.codes(structure.group))
        return Check("group", not size, size, (structure.group,))
    if structure.material_duplicates:  # Adjacent copies would pass for autocorrelation.
        return None
    # In a table sorted by its target, the residuals follow the order whatever the rows are.
    is_sorted = max(np.mean(np.diff(training.actual) >= 0), np.mean(np.diff(training.actual) <= 0)) > _SORTED
    size = 0.0 if is_sorted else correlation_in_order(residuals)
    return Check("order", False, size) if size else None


def lone_features(estimate: Estimate) -> dict[str, int]:
    """The inputs that make one design column only, and its position.

    Levels, powers and products overlap anyway.
    """
    stretches = estimate.design.stretches
    uses = Counter(name for stretch in stretches for name in stretch.term.inputs)
    return {
        stretch.term.inputs[0]: stretch.features.start
        for stretch in stretches
        if len(stretch.positions) == len(stretch.term.inputs) == uses[stretch.term.inputs[0]] == 1
        and not stretch.term.is_smooth
    }


def inflation_factors(estimate: Estimate) -> np.ndarray:
    """NaN for the smooth terms' columns, whose penalty deals with their overlap.

    The others are judged beside each curve's line.
    """
    problem, design = estimate.problem, estimate.design
    if not design.smooth_terms:
        return inference.variance_inflation(problem)
    factors, free = np.full(len(design.places), np.nan), np.flatnonzero(design.layers < 0)
    if len(free):
        beside = np.union1d(free, list(design.lines)).astype(int)
        form = Form(problem.intercept)
        factors[beside] = inference.variance_inflation(
            Problem(problem.original.keeping(beside), form, problem.penalty)
        )
    return np.where(design.layers < 0, factors, np.nan)


def independence(estimate: Estimate) -> Check:
    factors = inflation_factors(estimate)
    lone = {name: float(factors[feature]) for name, feature in lone_features(estimate).items()}
    inflated = sorted((name for name in lone if lone[name] > INFLATED), key=lambda name: -lone[name])
    if not inflated:
        return Check("independence", True, float(np.fmax.reduce(factors, initial=1)))
    if pair := _column_and_square(estimate, inflated):
        fix = estimate.spec.without(pair[1:]).with_term(Polynomial(pair[0], 2))
        return Check("square", False, columns=pair, remedy="join", fix=fix)
    check = Check("independence", False, lone[inflated[0]], tuple(inflated))
    if len(inflated) == 1 and any(each.has_many_columns for each in estimate.design.stretches):
        return check  # It differs mostly between the levels, which is what they were added to allow for.
    return replace(check, remedy="drop", fix=estimate.spec.without(inflated[:1]))


def _column_and_square(estimate: Estimate, names: list[str]) -> tuple[str, str] | None:
    """A square that came with the table, perhaps over 10, 100 or 1,000. Its mean gives it away."""
    plain = {name: at for name, at in lone_features(estimate).items() if name in estimate.spec.features}
    names, summary = [name for name in names if name in plain], estimate.problem.original
    places = [plain[name] for name in names]
    means = summary.means[Summary.FEATURES][places]
    spreads = np.hypot(summary.spreads, summary.between)[Summary.FEATURES][places]
    mean_squares = means**2 + spreads**2 / summary.weight
    is_a_flag = np.isclose(mean_squares, means, rtol=1e-7, atol=0)  # It is its own square.
    for scale in (1, 10, 100, 1_000):
        matches = np.isclose(mean_squares[:, None], scale * means, rtol=1e-7, atol=0) & ~is_a_flag[:, None]
        for column, square in np.argwhere(matches):
            return names[column], names[square]
    return None
