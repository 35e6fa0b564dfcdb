"""From a frame and a choice of terms to an estimate."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.model.design_effects import estimate_design_effects
from linreg.model.estimate import Estimate, LeftOut, form_of
from linreg.model.findings import ExactFit, LevelsAbsorbed, Redundant, Unfittable
from linreg.model.rows import training_rows
from linreg.model.spec import Spec
from linreg.model.structure import Structure, check_structure
from linreg.model.training import Training
from linreg.preparing.recipe import Prepared, prepare
from linreg.solvers.dependence import find_redundant, independent_features, relations
from linreg.solvers.normal_equation import Solution
from linreg.solvers.passes import one_blas_thread
from linreg.solvers.problem import Problem
from linreg.solvers.summary import Summary, central_shift
from linreg.stats.duplicates import get_first_indices
from linreg.stats.folds import Arrangement
from linreg.stats.random_intercepts import estimate_level_penalty
from linreg.stats.summaries import summary_of, with_level_means
from linreg.stats.tuning import choose_penalty
from linreg.terms.dataset import Dataset
from linreg.terms.design import Design

_RELATION_SLACK = 1e-5  # Of a column's usual size. Anything less is rounding.


@one_blas_thread()
def train(frame: pd.DataFrame, spec: Spec, structure: Structure | None = None) -> Training:
    """Fit `spec`. A `structure` that is given is used in place of the one that the residuals would show."""
    frame = frame.copy(deep=False)  # Copy-on-write: later edits to the caller's frame do not reach this one.
    spec = spec.for_table(frame)
    prepared = prepare(frame, spec.derive, spec.where)
    training = replace(_train(prepared, spec), known_structure=structure)
    if structure is None:
        check_structure(spec, training.cells)
    design = training.estimate.design
    if design.has_random_intercepts and training.structure.material_duplicates:
        # Copies would pass for rows without noise, and their levels would not be shrunk enough.
        distinct_rows = training.dataset.unabsorbed.subset(get_first_indices(training.duplicate_codes))
        penalty = estimate_level_penalty(distinct_rows, training.estimate.shift, form_of(design, True))
        refitted = _train(prepared, spec, level_penalty=penalty * training.copy_count)
        training = replace(refitted, known_structure=training.structure)
    if spec.penalty.strength == "auto" or design.smooth_terms:
        return _retune_for_dependence(training)
    return training


def _retune_for_dependence(training: Training) -> Training:
    """Learn the smoothing and the penalty again, if the first fit shows that the rows are not independent."""
    estimate, dataset, structure = training.estimate, training.dataset, training.structure
    is_penalty_tuned = estimate.spec.penalty.strength == "auto"
    clusterings = training.get_clusterings() if estimate.design.smooth_terms else []
    if not (clusterings or (is_penalty_tuned and structure.for_folds != Structure())):
        return training
    began, form = time.perf_counter(), estimate.problem.form
    if clusterings:
        design_effects = estimate_design_effects(dataset, training.weighted_residuals, clusterings)
        form = replace(form, design_effects=design_effects)
    problem = _tune_problem(
        Problem(estimate.problem.summary, form, estimate.spec.penalty), dataset, training.arrangement
    )
    return replace(
        training,
        estimate=replace(estimate, solution=_solve_problem(problem, dataset)),
        known_structure=structure,
        reading_seconds=training.reading_seconds + time.perf_counter() - began,
    )


def _tune_problem(problem: Problem, dataset: Dataset, arrangement: Arrangement) -> Problem:
    """Return the problem with its smoothing learned and any automatic penalty chosen."""
    problem = problem.smoothed()
    if problem.penalty.strength != "auto":
        return problem
    return replace(problem, penalty=choose_penalty(problem, dataset, arrangement))


def _solve_problem(problem: Problem, dataset: Dataset) -> Solution:
    """The rows lack the penalty on absorbed random intercepts, so they cannot refine that solution."""
    return problem.solve(None if dataset.design.has_random_intercepts else dataset)


def _train(prepared: Prepared, spec: Spec, may_centre: bool = True, level_penalty: float = 0.0) -> Training:
    began = time.perf_counter()
    rows = training_rows(prepared, spec, may_centre)
    dataset, findings = rows.dataset, list(rows.findings)
    design, absorbed = dataset.design, 0
    if design.smooth_terms:
        _check_smooth_terms(design, spec)
    if design.absorbed:
        if not spec.intercept:  # All the levels together amount to one.
            return _train(prepared, replace(spec, intercept=True), may_centre, level_penalty)
        sizes = np.bincount(dataset.absorbed_codes())
        level_count = len(design.columns[design.absorbed].levels)
        if design.has_random_intercepts:
            findings.append(LevelsAbsorbed(design.absorbed, level_count, lone=0))
        elif level_count == dataset.count:
            raise DataError(
                f"'{design.absorbed}' has {level_count:,} different values, one for each row, so it would "
                "explain everything and predict nothing. Leave it out."
            )
        else:
            findings.append(LevelsAbsorbed(design.absorbed, level_count, int(np.count_nonzero(sizes == 1))))
            absorbed = level_count - 1
    thetas = int(np.count_nonzero(design.layers < 0)) + spec.intercept + absorbed
    if dataset.count < (absorbed + 2 if spec.penalty.shrinks else thetas + bool(design.smooth_terms)):
        raise Unfittable(
            f"There are fewer rows ({dataset.count:,}) than parameters ({thetas:,}), so theta is not "
            "determined. Use fewer features, more rows, or a penalty above 0.",
            findings,
        )
    shift = central_shift(dataset.bare) if spec.intercept else np.zeros(dataset.width)
    form = form_of(design, spec.intercept).for_predicting()
    if design.absorbed:
        if design.has_random_intercepts and not level_penalty:
            level_penalty = estimate_level_penalty(dataset, shift, form)
        dataset = with_level_means(dataset, shift, level_penalty)
    design, summary = dataset.design, summary_of(dataset, shift)
    if summary.constant[-1]:
        where = f"within each {design.absorbed}" if absorbed else "in the rows used"
        raise DataError(
            f"The target '{spec.target_column}' is constant {where}, so there is nothing to explain. "
            "Pick another."
        )

    redundant = find_redundant(Problem(summary, form, spec.penalty), dataset.rounding)
    kept = independent_features(summary, redundant)
    if redundant:
        findings.append(_redundancy(design, summary, redundant))
    if not kept and not design.absorbed:
        raise Unfittable("No feature varies in the rows used. Pick another.", findings)
    dataset = replace(dataset, design=design.keeping(kept))
    if not dataset.design.can_expand:
        return _train(prepared, spec, may_centre=False, level_penalty=level_penalty)
    usual_sizes = np.hypot(summary.sizes, summary.between)[Summary.FEATURES] / np.sqrt(summary.weight)
    slack = _RELATION_SLACK * usual_sizes[list(redundant)]
    left_out = LeftOut(design.keeping(redundant).places, relations(summary, spec.intercept, redundant), slack)

    problem = Problem(summary.keeping(kept), form_of(dataset.design, spec.intercept), spec.penalty)
    problem = _tune_problem(problem, dataset, Arrangement(dataset.count))
    summarised = time.perf_counter()
    estimate = Estimate(spec, dataset.design, _solve_problem(problem, dataset), left_out, prepared.recipe)
    solved = estimate.problem
    free = len(solved.ridges) if solved.active is None else np.count_nonzero(solved.active)
    if dataset.count <= free + absorbed and not solved.ridges.any():
        findings.append(ExactFit())
    return Training(
        estimate, prepared.frame, dataset, findings, summarised - began, time.perf_counter() - summarised
    )


def _check_smooth_terms(design: Design, spec: Spec) -> None:
    if not spec.intercept:
        label = next(iter(design.smooth_terms))
        raise DataError(f"{label} is measured from the average, so the model needs its intercept.")
    if spec.penalty.shrinks and (design.layers >= 0).all():
        raise DataError(
            f"The {spec.penalty} penalty has nothing to shrink: curves, locations and pooled levels learn a "
            "penalty of their own."
        )


def _redundancy(design: Design, summary: Summary, redundant: dict[int, list[int]]) -> Redundant:
    between = np.broadcast_to(summary.between, len(summary.shift))[Summary.FEATURES]
    causes = {design.names[j]: [design.names[cause] for cause in others] for j, others in redundant.items()}
    for j in redundant:
        if between[j] and not redundant[j]:  # It varies, but only from one absorbed level to another.
            causes[design.names[j]] = [str(design.absorbed)]
    return Redundant(causes)
