"""Predict for new houses: one result for each, and a doubt wherever it deserves one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.language.parser import parse
from linreg.language.syntax import names_in
from linreg.model.estimate import Estimate, Profile, Span
from linreg.model.findings import REFUSALS, Doubt
from linreg.model.mean_interval import compute_mean_half_widths
from linreg.options import check_choice
from linreg.preparing.columns import Column
from linreg.preparing.levels import MISSING, UNSEEN, level_label
from linreg.preparing.lookup import Lookup
from linreg.reading.values import are_gaps
from linreg.solvers.passes import each
from linreg.stats.covariance import Covariance
from linreg.stats.covariance.estimator import critical_t
from linreg.stats.inference import noise_variance, residual_freedom
from linreg.stats.intervals import Offsets, textbook_offsets
from linreg.stats.residuals import each_fitted, own_units
from linreg.terms.dataset import Dataset
from linreg.terms.design import Design

Interval = Literal["auto", "textbook", "mean"]
_MOST_NAMED_LEVELS = 50
_LARGEST_LOG = 300
# Of the highest target in training. A log target grows exponentially along a plain feature.
WILD_MULTIPLE = 2


@dataclass(frozen=True)
class Predictions:
    columns: dict[str, np.ndarray]  # prediction, lower, upper and, for a log target, mean.
    doubts: list[Doubt]


def encode(estimate: Estimate, frame: pd.DataFrame) -> tuple[Dataset, Lookup]:
    """New houses as rows of the design, and as a table with their derived columns."""
    design = estimate.design
    lookup = Lookup(estimate.recipe.applied(frame, (column.name for column in design.inputs)))
    lookup.check_for(column.name for column in design.inputs)
    values = {column.name: column.encode(lookup.for_model(column)) for column in design.inputs}
    return Dataset(design, values, len(frame)), lookup


def predicted_by(estimate: Estimate, shifted: np.ndarray, houses: Dataset) -> np.ndarray:
    """At any theta, in the target's units. It has no range, and checks nothing."""
    columns = estimate.problem.theta_columns
    fitted = np.concatenate(each(houses, estimate.shift, lambda _, block: shifted @ block[columns]))
    return own_units(fitted + estimate.shift[-1] + houses.level_offsets(), estimate.spec.log_target)


def predict_values(estimate: Estimate, frame: pd.DataFrame) -> np.ndarray:
    """Return the predictions of `predict` alone, which need no calibration; NaN where it gives none."""
    rows = encode(estimate, frame)[0]
    predictions = predicted_by(estimate, estimate.solution.shifted, rows)
    for column in estimate.design.inputs:
        if column.levels and column.name not in estimate.design.lenient_inputs:
            predictions[rows.values[column.name] < 0] = np.nan
    return np.where(np.isfinite(predictions), predictions, np.nan)


def predict(
    estimate: Estimate,
    profile: Profile,
    frame: pd.DataFrame,
    level: float,
    interval: Interval,
    mean_covariance: Covariance | None = None,
) -> Predictions:
    """`mean_covariance` is that of theta, for the interval for the mean. Without it there is none."""
    design, spec, offsets = estimate.design, estimate.spec, _offsets(estimate, profile, level, interval)
    houses, lookup = encode(estimate, frame)
    calibration = profile.calibration if interval == "auto" else None
    missing_masks = houses.get_missing_masks() if calibration and calibration.missing_variances else {}
    fitted, lower, upper, leverage = (np.empty(len(frame)) for _ in range(4))

    def fill(part: slice, values: np.ndarray, _: np.ndarray, leverages: np.ndarray) -> list[np.ndarray]:
        """Returns each input's doubtful rows, which are quick to find while its cells are in the cache."""
        fitted[part], leverage[part] = values, leverages
        if design.lines:
            leverages = leverages + houses.compute_bend_variances(part, estimate.problem.rows)
        if calibration:
            masks = {name: mask[part] for name, mask in missing_masks.items()}
            leverages = calibration.compute_added_variances(leverages, masks)
        below, above = offsets(fitted[part], leverages)
        lower[part], upper[part] = fitted[part] + below, fitted[part] + above
        return [part.start + profile.spans[name].strays(cells[part]) for name, cells in houses.values.items()]

    doubts: list[Doubt] = []
    for column, strays in zip(
        design.inputs, zip(*each_fitted(estimate.solution, houses, fill), strict=True), strict=False
    ):
        if len(rows := np.concatenate(strays)):
            cells, written = houses.values[column.name][rows], lookup.series(column.name).iloc[rows]
            if column.kind == "category":
                found = _level_doubts(column, rows, cells, written)
            else:
                found = _number_doubts(column, rows, cells, written, column.name in design.positive_inputs)
            doubts += _softened(found, design) if column.name in design.lenient_inputs else found

    if interval == "mean":
        half_widths = compute_mean_half_widths(estimate, profile, houses, mean_covariance, level)
        lower, upper = fitted - half_widths, fitted + half_widths

    far = np.flatnonzero(~(leverage <= profile.top_leverage * (1 + 1e-9)))
    overflowed = ~np.isfinite(leverage[far]) | (spec.log_target & (fitted[far] > _LARGEST_LOG))
    doubts.append(Doubt("too large", np.setdiff1d(far[overflowed], _rows_of(doubts, REFUSALS))))
    refused = _rows_of(doubts, REFUSALS)
    fitted[refused] = lower[refused] = upper[refused] = np.nan
    doubts += _broken_relations(estimate, houses, lookup, refused)
    doubts += _unmet_conditions(estimate, frame, _rows_of(doubts))
    doubts.append(Doubt("unusual", np.setdiff1d(far, _rows_of(doubts))))
    if interval == "mean" and np.isfinite(noise_variance(estimate.solution)):
        doubts.append(Doubt("single group", np.flatnonzero(np.isnan(lower) & ~np.isnan(fitted))))

    target: Span = profile.spans[spec.target_column]
    if spec.log_target:
        typical, lower, upper = (own_units(logs, log_target=True) for logs in (fitted, lower, upper))
        doubts.append(Doubt("wild", np.flatnonzero(typical > WILD_MULTIPLE * target.high)))
        to_mean = profile.smearing if interval == "mean" else 1
        columns = {"prediction": typical, "lower": lower * to_mean, "upper": upper * to_mean}
        return Predictions(columns | {"mean": typical * profile.smearing}, doubts)
    if target.low >= 0:
        doubts.append(Doubt("negative", np.flatnonzero(fitted < -1e-9 * target.high)))
    if interval == "auto" and profile.stops_at_zero:
        np.maximum(lower, 0, out=lower, where=fitted > 0)
    return Predictions({"prediction": fitted, "lower": lower, "upper": upper}, doubts)


def _offsets(estimate: Estimate, profile: Profile, level: float, interval: Interval) -> Offsets:
    check_choice("interval", interval, get_args(Interval))
    if interval == "mean" and estimate.problem.penalty.shrinks:
        raise DataError("A penalty shifts the mean on purpose, so there is no interval for the mean.")
    reach = float(
        critical_t(residual_freedom(estimate.problem), level) * np.sqrt(noise_variance(estimate.solution))
    )
    if interval == "auto" and profile.calibration:
        return profile.calibration.offsets(level)
    return textbook_offsets(reach)


def _softened(doubts: list[Doubt], design: Design) -> Iterator[Doubt]:
    """For an input of smooth terms. A gap is no cause for doubt where training had some."""
    for doubt in doubts:
        if doubt.cause == "unseen":
            yield replace(doubt, cause="new level")
        elif doubt.cause != "missing":
            yield doubt
        elif not design.columns[doubt.name].has_gaps:
            yield replace(doubt, cause="averaged")


def _rows_of(doubts: list[Doubt], causes: set[str] | None = None) -> np.ndarray:
    chosen = (doubt.rows for doubt in doubts if causes is None or doubt.cause in causes)
    return np.concatenate([np.empty(0, np.intp), *chosen])


def _level_doubts(column: Column, rows: np.ndarray, codes: np.ndarray, written: pd.Series) -> list[Doubt]:
    unseen = rows[codes == UNSEEN]
    which, values = pd.factorize(written.array[codes == UNSEEN])
    named = enumerate(values[:_MOST_NAMED_LEVELS])
    return [
        Doubt("missing", rows[codes == MISSING], column.name),
        *(Doubt("unseen", unseen[which == index], column.name, level_label(value)) for index, value in named),
        Doubt("unseen", unseen[which >= _MOST_NAMED_LEVELS], column.name),
    ]


def _number_doubts(
    column: Column, rows: np.ndarray, cells: np.ndarray, written: pd.Series, must_be_positive: bool
) -> list[Doubt]:
    is_number = np.isfinite(cells)
    is_blank = ~is_number & are_gaps(written, column.spelling)
    is_too_low = is_number & (cells <= 0) & must_be_positive
    return [
        Doubt("unreadable", rows[~is_number & ~is_blank], column.name),
        Doubt("missing" if column.fill is None else "filled", rows[is_blank], column.name),
        Doubt("not positive", rows[is_too_low], column.name),
        Doubt("outside", rows[is_number & ~is_too_low], column.name),
    ]


def _unmet_conditions(estimate: Estimate, frame: pd.DataFrame, doubted: np.ndarray) -> list[Doubt]:
    """Houses of a kind that training left out, as far as they give the columns to tell."""
    doubts, recipe, target = [], estimate.recipe, estimate.spec.target_column
    for condition in estimate.spec.conditions:
        if target not in recipe.behind(names_in(parse(condition))):
            with suppress(DataError):  # A column that the prediction does not need must not stop it.
                if (holds := recipe.test(condition, frame)) is not None:
                    doubts.append(
                        Doubt("filtered", np.setdiff1d(np.flatnonzero(holds == 0), doubted), condition)
                    )
    return doubts


def _broken_relations(
    estimate: Estimate, houses: Dataset, lookup: Lookup, refused: np.ndarray
) -> list[Doubt]:
    """A column that was left out need not be given. Where it is, it must follow from the rest as it did."""
    design, left_out = estimate.design, estimate.left_out
    given = [
        index
        for index, (term, _) in enumerate(left_out.places)
        if all(name in lookup for name in design.terms[term].inputs)
    ]
    if not given or not houses.count:
        return []
    both = replace(design, places=design.places + tuple(left_out.places[index] for index in given))
    extra = {c.name: c.encode(lookup.for_model(c)) for c in both.inputs if c.name not in houses.values}
    rows, kept = Dataset(both, houses.values | extra, houses.count), 1 + len(design.places)
    weights, slack = left_out.relations[given], left_out.slack[given, None]

    def first_broken(_: slice, block: np.ndarray) -> np.ndarray:
        allowed = slack + 1e-9 * np.abs(weights) @ np.abs(block[:kept])
        broken = np.abs(block[kept:-1] - weights @ block[:kept]) > allowed
        return np.where(broken.any(axis=0), broken.argmax(axis=0), -1)

    which = np.concatenate(each(rows, np.zeros(rows.width), first_broken))
    which[refused] = -1
    names = both.names[len(design.places) :]
    return [
        Doubt("broken relation", np.flatnonzero(which == index), names[index])
        for index in np.unique(which[which >= 0])
    ]
