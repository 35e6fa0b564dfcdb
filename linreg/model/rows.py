"""Choose the rows to train on, and learn each column's levels, origin and fill from them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from linreg import limits
from linreg.effort import overseer
from linreg.errors import DataError
from linreg.model.findings import (
    Finding,
    GapsFilled,
    RowsDropped,
    RowsExcluded,
    RowsFiltered,
    RowsWeightless,
    Unfittable,
)
from linreg.model.spec import Spec
from linreg.preparing.columns import Column, Kind, days, kind_of, numbers
from linreg.preparing.levels import Levels, are_blank, level_label
from linreg.preparing.lookup import Lookup
from linreg.preparing.recipe import Prepared
from linreg.solvers.passes import which_are_finite
from linreg.terms import Term, as_term
from linreg.terms.dataset import Dataset
from linreg.terms.design import Design, learn_design, lenient_inputs
from linreg.terms.term import Lesson
from linreg.text import counted


class NotPositive(DataError):
    """A log was asked of zero or less."""

    def __init__(self, column: str, rows: int) -> None:
        super().__init__(
            f"'{column}' is zero or negative in {counted(rows, 'row')}, so it has no log there. "
            "Use it without the log, or exclude those rows."
        )
        self.column = column


@dataclass(frozen=True)
class TrainingRows:
    dataset: Dataset
    findings: list[Finding]


def training_rows(prepared: Prepared, spec: Spec, may_centre: bool = True) -> TrainingRows:
    """The spec must use the frame's own spelling of each name."""
    frame = prepared.frame
    lookup, terms, target = Lookup(frame), spec.terms, as_term(spec.target)
    series = lookup.each(name for term in (*terms, target) for name in term.inputs)
    kinds = _kinds(spec.target_column, terms, series)
    categories = {name: Levels(name, series[name]) for name in series if kinds[name] == "category"}
    values = {
        name: days(series[name]) if kinds[name] == "date" else numbers(series[name])
        for name in series
        if name not in categories
    }
    are_full = dict(zip(values, which_are_finite(list(values.values())), strict=True))
    gaps = {name: ~np.isfinite(cells) for name, cells in values.items() if not are_full[name]}
    gaps |= {name: levels.missing for name, levels in categories.items()}
    weights = None if spec.weights is None else _weights(lookup.series(spec.weights), prepared.kept)
    missing_groups = {}
    if isinstance(spec.group, str):
        missing_groups[spec.group] = are_blank(lookup.series(spec.group))
    positions, findings = _choose_rows(prepared, spec, gaps, missing_groups, kinds, weights)
    rows = slice(None) if positions is None else positions

    for name in dict.fromkeys(name for term in (target, *terms) for name in term.positive_inputs):
        cells = values[name][rows]
        if (bad := (cells <= 0) & np.isfinite(cells)).any():
            raise NotPositive(name, int(np.count_nonzero(bad)))

    columns = {}
    for name, kind in kinds.items():
        overseer().check()
        column = Column(name, kind, spelling=lookup.spelling(name, series[name]))
        if kind == "category":
            levels, values[name] = categories[name].learn(rows)
            if not levels:
                raise DataError(f"'{name}' has no values in the rows used. Leave it out.")
            column = replace(column, levels=levels)
        elif kind == "date":
            first = np.fmin.reduce(values[name][rows])
            column = replace(column, origin=float(np.floor(np.nan_to_num(first))))
            values[name] = values[name] - column.origin
        if spec.missing == "median" and kind != "category" and name != spec.target_column:
            column = column.filled(values[name][rows])
        elif name in gaps and gaps[name][rows].any():
            column = replace(column, has_gaps=True)
        columns[name] = column

    for name in prepared.recipe.asked_for(name for term in terms for name in term.inputs):
        if name not in columns:
            columns[name] = _source_column(lookup, name, rows)
            values[name] = columns[name].encode(lookup.series(name))

    count = len(frame) if positions is None else len(positions)
    # Only their ratios matter. With a mean of 1, sigma and the penalty keep their meaning.
    roots = None if weights is None else np.sqrt(weights / weights[rows].mean())
    bare = Dataset(Design(columns, (), (), target), values, count, positions, roots)
    # A penalty is on the thetas as they are named, so it needs the columns as they are named.
    may_centre = may_centre and spec.intercept and not spec.penalty.shrinks
    lesson = Lesson(columns, bare.column, terms, may_centre, is_log_target=spec.log_target)
    return TrainingRows(replace(bare, design=learn_design(target, lesson, spec.intercept)), findings)


def _source_column(lookup: Lookup, name: str, rows: np.ndarray | slice) -> Column:
    """One that only a derived column reads. Its commonest levels are kept, to offer for new houses."""
    cells = lookup.series(name)
    column = Column(name, kind_of(cells), spelling=lookup.spelling(name, cells))
    if column.kind != "category":
        return column
    commonest = cells.iloc[rows].astype("str").value_counts().index[: limits.MAX_LEVELS]
    return replace(column, levels=tuple(sorted(filter(None, map(level_label, commonest)))) or ("none",))


def _weights(cells: pd.Series, kept: np.ndarray) -> np.ndarray:
    """0 where there is none."""
    if kind_of(cells) != "number":
        raise DataError(f"The weights '{cells.name}' do not hold numbers. Pick a column that does.")
    weights = np.nan_to_num(numbers(cells).astype(float), posinf=0) * kept
    if negative := int(np.count_nonzero(weights < 0)):
        raise DataError(
            f"The weight '{cells.name}' is negative in {counted(negative, 'row')}. "
            "Keep only the rows where it is above 0, or pick other weights."
        )
    return weights / (weights.max(initial=0) or 1)


def check_target(name: str, kind: Kind) -> None:
    if kind != "number":
        raise DataError(f"The target '{name}' does not hold numbers. Pick a column that does.")


def _kinds(target: str, terms: tuple[Term, ...], series: dict[str, pd.Series]) -> dict[str, Kind]:
    readings = [(term, name) for term in terms for name in term.inputs]
    if not readings:
        raise DataError("There are no features. Pick at least one.")
    if any(name == target for _, name in readings):
        raise DataError(f"'{target}' is the target, so it cannot also be a feature. Remove it from them.")
    kinds = {name: kind_of(cells) for name, cells in series.items()}
    check_target(target, kinds[target])
    for _ in range(2):  # A column that one term makes a category must then suit the terms before it too.
        for term, name in readings:
            kinds[name] = term.reads_as(name, kinds[name])
    return kinds


def _choose_rows(
    prepared: Prepared,
    spec: Spec,
    gaps: dict[str, np.ndarray],
    missing_groups: dict[str, np.ndarray],
    kinds: dict[str, Kind],
    weights: np.ndarray | None,
) -> tuple[np.ndarray | None, list[Finding]]:
    used, findings = wanted_rows(prepared, spec)
    if weights is not None and (weightless := int(np.count_nonzero(used & (weights == 0)))):
        findings.append(RowsWeightless(weightless, str(spec.weights)))
        used &= weights > 0
    lenient = lenient_inputs(spec.terms) if gaps else set()
    fillable = [name for name in gaps if kinds[name] != "category" and name != spec.target_column]
    filled = {name: gaps[name] for name in fillable if spec.missing == "median"}
    dropping = {name: gap for name, gap in gaps.items() if name not in filled and name not in lenient}
    dropping |= missing_groups
    if causes := _gap_counts(dropping, used):
        before = np.count_nonzero(used)
        for gap in dropping.values():
            used &= ~gap
        findings.append(RowsDropped(int(before - np.count_nonzero(used)), causes))
    if not used.any():
        raise Unfittable("No rows are left to fit. Drop the emptiest column.", findings)
    for name, gap in filled.items():
        if gap[used].all():
            raise DataError(f"'{name}' has no values, so it has no median to fill with. Leave it out.")
    if causes := _gap_counts(filled, used):
        findings.append(GapsFilled(causes))
    return None if used.all() else np.flatnonzero(used), findings


def wanted_rows(prepared: Prepared, spec: Spec) -> tuple[np.ndarray, list[Finding]]:
    """Those that meet the conditions and are not excluded."""
    if not len(prepared.frame):
        raise DataError("The table has no rows.")
    findings: list[Finding] = [RowsFiltered(prepared.removed)] if prepared.removed else []
    findings += prepared.absent
    if not prepared.kept.any():
        raise Unfittable("No row meets the conditions. Loosen or remove one.", findings)
    excluded = _excluded_rows(prepared.frame, spec) & prepared.kept
    if spec.exclude:
        findings.append(RowsExcluded(int(np.count_nonzero(excluded))))
    return prepared.kept & ~excluded, findings


def _excluded_rows(frame: pd.DataFrame, spec: Spec) -> np.ndarray:
    if not spec.exclude:
        return np.zeros(len(frame), bool)
    labels, index = pd.Index(spec.exclude, tupleize_cols=False), frame.index.to_flat_index()
    if len(unknown := labels[~labels.isin(index)]):
        raise DataError(f"No row has the index label {unknown[:1].tolist()[0]!r}, so it cannot be excluded.")
    return index.isin(labels)


def _gap_counts(gaps: dict[str, np.ndarray], used: np.ndarray) -> dict[str, int]:
    counts = sorted(((int(np.count_nonzero(gap & used)), name) for name, gap in gaps.items()), reverse=True)
    return {name: count for count, name in counts if count}
