"""From a model file's fields to a model, checking that they fit together."""

from dataclasses import replace

import numpy as np

from linreg import limits
from linreg.errors import DataError
from linreg.model.effects import Effect
from linreg.model.estimate import Estimate, LeftOut, Profile, form_of
from linreg.preparing.recipe import Recipe
from linreg.solvers.normal_equation import Solution
from linreg.solvers.problem import Form, Problem
from linreg.solvers.summary import Summary
from linreg.stats.covariance import Covariance
from linreg.stats.intervals import PROBABILITIES, Calibration
from linreg.stats.residuals import Misses
from linreg.stats.summaries import allowing_for_absorbed
from linreg.storage.packing import unpacked
from linreg.storage.saved import Context, Saved
from linreg.storage.schema import ModelFile, StoredMisses
from linreg.terms import as_term
from linreg.terms.absorbed import Absorbed, LevelMeans
from linreg.terms.design import Design, check_width

_EARLIEST_DAY, _LATEST_DAY = -7e5, 3e6  # From 1970, to the years 1 and 9999.


def opened(file: ModelFile) -> Saved:
    design = _design(file)
    estimate = Estimate(file.choices, design, _solution(file, design), _left_out(file), _recipe(file, design))
    _require(list(estimate.names) == file.names, "names")
    covariance = None
    if stored := file.covariance:
        upper = _from_upper_triangle(stored.middle, len(file.theta), "covariance")
        _require(len(upper) == len(file.theta), "covariance")
        middle = upper + np.triu(upper, 1).T
        covariance = Covariance(stored.estimator, middle, stored.freedom, stored.few_units)
    context = Context(file.descent, file.reading.model_dump(exclude_none=True), file.searched)
    validated = _misses(file.validated) if file.validated else None
    results = _profile(file, estimate), file.structure, covariance, validated, _effects(file)
    return Saved(estimate, file.notes, *results, context)


def damaged(field: str) -> DataError:
    return DataError(
        f"The model file is damaged: {field!r:.60} is missing, "
        "unknown or does not fit the rest. Save it again."
    )


def _require(condition: object, field: str) -> None:
    if not condition:
        raise damaged(field)


def _design(file: ModelFile) -> Design:
    columns, target = {column.name: column for column in file.columns}, file.choices.target_column
    for column in file.columns:
        _require(len(column.levels) <= limits.MAX_ABSORBED_LEVELS, "columns")
        _require(bool(column.levels) == (column.kind == "category"), "columns")
    _require(target in columns and len(file.terms) == len(file.choices.features), "choices")
    for term in file.terms:
        _require(all(name in columns and name != target for name in term.inputs), "terms")
        try:
            check_width(term)
            is_read_so = all(
                term.reads_as(name, columns[name].kind) == columns[name].kind for name in term.inputs
            )
        except DataError as error:
            raise damaged("terms") from error
        _require(is_read_so, "terms")
    widths = [len(term.names()) for term in file.terms]
    for field, places in (("places", file.places), ("left_out", file.left_out)):
        _require(places == sorted(set(places)), field)
        _require(
            all(0 <= term < len(widths) and 0 <= position < widths[term] for term, position in places), field
        )
    design = Design(columns, tuple(file.terms), tuple(file.places), as_term(file.choices.target))
    _require(design.can_expand, "places")
    absorbed = [factor for term in file.terms for factor in term.factors if isinstance(factor, Absorbed)]
    _require(len(absorbed) == bool(design.absorbed) == bool(file.level_means), "level_means")
    _require(file.places or design.absorbed, "places")
    return replace(design, level_means=_level_means(file, design))


def _level_means(file: ModelFile, design: Design) -> LevelMeans | None:
    if not (file.level_means and design.absorbed):
        return None
    stored, places, levels = file.level_means, (*file.places, *file.left_out), design.absorbed_level_count
    weights, offsets = (_unpacked(text, "level_means") for text in (stored.weights, stored.offsets))
    _require(len(weights) == levels and len(offsets) == levels * (len(places) + 1), "level_means")
    _require(np.abs(offsets).max() < 1e150, "level_means")
    _require(bool(stored.penalty) == design.has_random_intercepts, "level_means")
    _require(weights.min() >= 0 and (weights + stored.penalty).min() > 0, "level_means")
    _require(file.choices.intercept and np.isclose(weights.sum(), file.weight), "level_means")
    return LevelMeans(weights, places, offsets.reshape(-1, levels), stored.penalty)


def _unpacked(text: str, field: str) -> np.ndarray:
    try:
        values = unpacked(text)
    except ValueError as error:
        raise damaged(field) from error
    _require(np.all(np.abs(values) < 1e305), field)
    return values


def _recipe(file: ModelFile, design: Design) -> Recipe:
    recipe = Recipe(file.choices.derive, file.learned)
    try:
        recipe.check_order()
        needed = recipe.asked_for(column.name for column in design.inputs)
        _require(file.choices.columns and design.columns.keys() >= set(needed), "choices")
    except DataError as error:
        raise damaged("choices") from error
    return recipe


def _effects(file: ModelFile) -> list[Effect] | None:
    for effect in file.effects or ():
        _require(effect.column in file.spans and len(effect.features) == len(effect.weights), "effects")
        _require(all(0 <= feature < len(file.places) for feature in effect.features), "effects")
        span = file.spans[effect.column]
        _require(all(span.low <= turn.value <= span.high for turn in effect.turns), "effects")
    return file.effects


def _from_upper_triangle(text: str, width: int, field: str) -> np.ndarray:
    """With as many rows as the text fills."""
    values, ends = _unpacked(text, field), np.cumsum(np.arange(width, 0, -1)).tolist()
    _require(len(values) in ends, field)
    matrix = np.zeros((ends.index(len(values)) + 1, width))
    matrix[np.triu_indices(len(matrix), m=width)] = values
    return matrix


def _left_out(file: ModelFile) -> LeftOut:
    count, width = len(file.left_out), 1 + len(file.places)
    _require([len(row) for row in file.relations] == [width] * count, "relations")
    _require(len(file.slack) == count, "slack")
    return LeftOut(tuple(file.left_out), np.reshape(file.relations, (count, width)), np.array(file.slack))


def _form(file: ModelFile, design: Design) -> Form:
    form = form_of(design, file.choices.intercept)
    _require((file.smoothing is None) == (form.layers is None), "smoothing")
    if file.smoothing is None:
        return form
    smoothing = np.array(file.smoothing)
    _require(np.array_equal(np.sign(smoothing), design.layers >= 0) and smoothing.max() < 1e150, "smoothing")
    return replace(form, smoothing=smoothing)


def _solution(file: ModelFile, design: Design) -> Solution:
    features, intercept = len(file.places), file.choices.intercept
    factor = _from_upper_triangle(file.factor, features + 2, "factor")
    _require(len(file.shift) == features + 2 and file.shift[0] == 0, "shift")
    _require(len(file.theta) == len(file.shifted_theta) == features + intercept, "theta")
    _require(np.isclose(factor[0, 0] ** 2, file.weight), "rows")
    _require(file.penalty.strength != "auto", "penalty")
    form = _form(file, design)
    _require(intercept or not (form.expansions or design.smooth_terms), "terms")
    _require(all(np.abs(expansion).max() < 1e300 for _, expansion in form.expansions), "terms")
    summary = Summary(file.rows, file.weight, np.array(file.shift), factor)
    problem = Problem(allowing_for_absorbed(summary, design), form, file.penalty)
    theta, shifted = np.array(file.theta), np.array(file.shifted_theta)
    if problem.penalty.pull(problem).any():
        problem = Solution(problem, theta, shifted).with_zeros_held().problem
    _require(
        (problem.active is not None or np.diag(problem.factor)[:-1].all())
        and not problem.summary.constant[-1],
        "factor",
    )
    _require(np.isfinite(problem.inverse).all(), "factor")

    # Predictions come from the shifted theta. An edit to a value that restates it must not pass unseen.
    implied = problem.from_shifted @ shifted
    implied[0] += file.shift[-1]
    slack = np.abs(problem.from_shifted) @ np.abs(shifted) + np.abs(theta)
    _require(np.all(np.abs(implied - theta) <= 1e-9 * slack), "theta")
    for field, stored, derived in (("mu", file.mu, problem.mu), ("sigma", file.sigma, problem.sigma)):
        _require(
            len(stored) == features
            and np.allclose(stored / problem.sigma, derived / problem.sigma, 1e-9, 1e-9),
            field,
        )
    return Solution(problem, theta, shifted)


def _profile(file: ModelFile, estimate: Estimate) -> Profile:
    design = estimate.design
    inputs = (column.name for column in (*design.inputs, *estimate.inputs))
    _require(file.spans.keys() == {file.choices.target_column, *inputs}, "spans")
    for name, span in file.spans.items():
        column = design.columns[name]
        _require(span.low <= span.typical <= span.high, "spans")
        _require(not column.levels or 0 <= span.typical < len(column.levels), "spans")
        days = (column.origin + value for value in (span.low, span.high, column.fill or 0))
        _require(column.kind != "date" or all(_EARLIEST_DAY < day < _LATEST_DAY for day in days), "spans")
    calibration = None
    if stored := file.calibration:
        _require(
            [len(band) for band in stored.quantiles] == [len(PROBABILITIES)] * len(stored.centres),
            "calibration",
        )
        _require(stored.centres == sorted(set(stored.centres)) and stored.scale.least > 0, "calibration")
        calibration = Calibration(
            stored.scale,
            np.array(stored.centres),
            np.array(stored.quantiles),
            stored.missing_variances,
            stored.leverage_scale,
        )
    ratios = None
    if file.level_noise_ratios is not None:
        ratios = _unpacked(file.level_noise_ratios, "level_noise_ratios")
        _require(design.absorbed and len(ratios) == design.absorbed_level_count, "level_noise_ratios")
    return Profile(
        file.spans,
        file.top_leverage,
        file.smearing,
        _misses(file.misses),
        calibration,
        file.stops_at_zero,
        file.log_weights,
        ratios,
    )


def _misses(stored: StoredMisses) -> Misses:
    return Misses(stored.rmse, stored.mae, np.nan if stored.median_error is None else stored.median_error)
