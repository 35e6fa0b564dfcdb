"""Effects and their curves as tables."""

import numpy as np
import pandas as pd

from linreg.api.tables import errors_label
from linreg.errors import DataError
from linreg.model.effects import Effect, Effects
from linreg.model.estimate import Estimate
from linreg.model.sway import level_effects
from linreg.preparing.columns import Column
from linreg.stats.covariance import Covariance
from linreg.stats.residuals import own_units
from linreg.terms import Category
from linreg.terms.pooled import Pooled
from linreg.text import distinct


def _with_bounds(
    estimate: Estimate, covariance: Covariance | None, combinations: np.ndarray, level: float
) -> tuple[np.ndarray, ...]:
    """Each combination of the shifted thetas, its standard error, and its lower and upper bound."""
    values = combinations @ estimate.solution.shifted
    if not covariance:
        return values, *np.full((3, len(values)), np.nan)
    found = covariance.errors_of(estimate.problem, combinations)
    return values, found.errors, *found.bounds(values, level)


def effect_table(
    estimate: Estimate, effects: list[Effect], covariance: Covariance | None, level: float
) -> pd.DataFrame:
    combinations, first = np.zeros((len(effects), len(estimate.names))), estimate.problem.features.start
    for row, effect in zip(combinations, effects, strict=True):
        if effect.features:
            row[first + np.array(effect.features)] = effect.weights
        else:
            row[:] = np.nan
    values = _with_bounds(estimate, covariance, combinations, level)
    names = pd.Index(distinct(effect.name for effect in effects), name="column")
    table = pd.DataFrame(dict(zip(["effect", "std_error", "lower", "upper"], values, strict=True)), names)
    if estimate.spec.log_target:
        table["percent"] = 100 * (own_units(values[0], log_target=True) - 1)
    columns = estimate.design.columns
    turns = [columns[each.column].decode(each.turns[0].value) if each.turns else np.nan for each in effects]
    return table.assign(turning_point=turns).rename_axis(columns=errors_label(covariance))


def _lone_levels(estimate: Estimate, covariance: Covariance | None, column: Column | None) -> list[int]:
    """The codes of those that rest on one group. A band would show all but that group's own error."""
    if not (covariance and column):
        return []
    for stretch in estimate.design.stretches:
        term = stretch.term
        if isinstance(term, Category | Pooled) and term.column == column.name:
            thetas = enumerate(stretch.positions, estimate.problem.features.start + stretch.features.start)
            lone = [at for theta, at in thetas if covariance.rests_on_one_unit(theta)]
            if len(lone) == len(stretch.positions):
                return list(range(len(column.levels)))
            return [term.levels[at][0] for at in lone]
    return []


def curve_table(
    estimate: Estimate,
    finder: Effects,
    name: str,
    by: str | None,
    covariance: Covariance | None,
    level: float,
) -> pd.DataFrame:
    column, grouping = finder.column(name), None if by is None else finder.column(by)
    lone_levels, lone_groups = (_lone_levels(estimate, covariance, each) for each in (column, grouping))
    tables, turns = {}, {}
    for curve in finder.curves(column, grouping):
        rows = curve.rows[:, estimate.problem.theta_columns.start :]
        middle, _, lower, upper = _with_bounds(estimate, covariance, rows, level)
        is_lone = np.isin(curve.values, lone_levels) | (curve.group in lone_groups)
        lower[is_lone] = upper[is_lone] = np.nan
        values = own_units(np.c_[middle, lower, upper] + estimate.shift[-1], estimate.spec.log_target)
        group = grouping.decode(curve.group or 0) if grouping else None
        index = pd.Index([column.decode(value) for value in curve.values], name=column.name)
        tables[group] = pd.DataFrame(values, index, ["prediction", "lower", "upper"]).dropna(how="all")
        turns[group] = [column.decode(turn.value) for turn in curve.turns]
    table = pd.concat(tables, names=[grouping.name]) if grouping else tables[None]
    if len(table) < 2:
        raise DataError(f"The data cannot tell the effect of '{column.name}' from those of the other terms.")
    table.attrs["turning_points"] = turns if grouping else turns[None]
    return table


def absorbed_effects(estimate: Estimate) -> pd.Series:
    """Of each absorbed level, against the average row's."""
    design = estimate.design
    if not design.absorbed:
        return pd.Series(dtype=float, name="effect")
    return pd.Series(
        level_effects(estimate),
        pd.Index(design.columns[design.absorbed].levels, name=design.absorbed),
        name="effect",
    )
