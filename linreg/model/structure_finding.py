"""The duplicates, the group and the time that a spec leaves open, found from the rows and residuals."""

from collections.abc import Callable, Set
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from linreg.model.duplicate_detection import detect_duplicates
from linreg.model.group_kinds import is_area, is_measurement, is_postal_code, is_repeated_entity
from linreg.model.spec import FIND, Spec
from linreg.model.structure import (
    FEWEST_PERIODS,
    Drift,
    Structure,
    encode_duplicates,
    encode_values,
    period_codes,
)
from linreg.model.structure_columns import (
    Codes,
    has_one_row_per_period,
    id_columns,
    panels,
    time_columns,
    worth_a_look,
)
from linreg.preparing.columns import kind_of, numbers
from linreg.preparing.names import names_an_individual
from linreg.preparing.roles import coordinates_in
from linreg.stats.covariance.units import count_few_units
from linreg.stats.duplicates import get_first_indices
from linreg.stats.togetherness import (
    added_variance_by_group,
    correlation_in_time,
    drifts_within_groups,
    lies_within,
)
from linreg.terms import Category, Location

_FEWEST_FOUND_PERIODS = 10
_MAX_TREND_INPUT_COUNT = 5

# It reads the rows, so it is called only if there is a column to try. It gives None for an exact fit.
type Residuals = Callable[[], np.ndarray | None]


def find_structure(
    spec: Spec, frame: pd.DataFrame, rows: slice | np.ndarray, categories: Set[str], residuals: Residuals
) -> Structure:
    """The residuals of each level of the model's `categories` add up to 0, so those can only show a drift."""
    if spec.group is None and spec.time is not FIND:
        return Structure(None, spec.time)
    frame = frame.set_axis(pd.Index(map(str, frame.columns.tolist()), dtype=object), axis=1)
    if frame.columns.has_duplicates:  # The model uses none of these.
        frame = frame.loc[:, ~frame.columns.duplicated(keep=False)]
    detector = _ColumnDetector(spec, frame, rows, categories, residuals)
    target = spec.target_column
    duplicates = None
    if spec.group is not None:
        duplicates = detect_duplicates(frame, rows, target, detector.input_names, residuals)
    if not (duplicates and duplicates.is_material):
        return replace(detector.detect_structure(), duplicates=duplicates)
    if target not in duplicates.key and (structure := detector.detect_structure()).entity:
        return structure  # A column identifies what the rows repeat.

    # Copies would make any column that they share look like a group or a time.
    indices = get_first_indices(encode_duplicates(frame[name].iloc[rows] for name in duplicates.key))
    all_residuals = residuals()
    assert all_residuals is not None
    detector = replace(
        detector, rows=np.arange(len(frame))[rows][indices], get_residuals=lambda: all_residuals[indices]
    )
    return replace(detector.detect_structure(), duplicates=duplicates)


@dataclass(frozen=True)
class _ColumnDetector:
    spec: Spec
    frame: pd.DataFrame
    rows: slice | np.ndarray
    categories: Set[str]
    get_residuals: Residuals

    @cached_property
    def input_names(self) -> list[str]:
        return list(dict.fromkeys(name for term in self.spec.terms for name in term.inputs))

    @cached_property
    def _columns(self) -> dict[str, pd.Series]:
        return worth_a_look(self.frame, self.rows, self.spec)

    @cached_property
    def _times(self) -> Codes:
        time, columns = self.spec.time, self._columns
        return {time: period_codes(columns[time])} if time in columns else time_columns(columns)

    @cached_property
    def _coordinates(self) -> list[np.ndarray]:
        pairs = [term.inputs for term in self.spec.terms if isinstance(term, Location)]
        pairs = pairs or list(coordinates_in(self.frame))
        return [self._get_numbers(name) for pair in pairs[:1] for name in pair]

    def _get_column(self, name: str) -> pd.Series:
        return self.frame[name].iloc[self.rows]

    def _get_numbers(self, name: str) -> np.ndarray:
        return numbers(self._get_column(name)).astype(float)

    def detect_structure(self) -> Structure:
        spec, group, time = self.spec, self.spec.group, self.spec.time
        if group is not FIND and (time is not FIND or self._columns.keys() <= self.categories):
            return Structure(group, None if time is FIND else time)
        times = self._times
        periods = {name: codes.max() + 1 for name, codes in times.items() if name not in self.categories}
        if time is FIND:
            long_enough = {name: times[name] for name in periods if periods[name] >= _FEWEST_FOUND_PERIODS}
            time = next(iter(self._rank_columns(long_enough, correlation_in_time)), None)
        if group is not FIND:
            return Structure(group, time)

        ids = id_columns(self._columns, spec, times)
        structure = replace(self._detect_group(ids), time=time)
        # Clustering by states allows for the people within them too, so the coarsest comes first.
        for unit, along, codes, occasions in sorted(
            panels(self._columns, spec, ids, times, self._get_column), key=lambda panel: panel[2].max()
        ):
            if unit == structure.group or (structure.group and not lies_within(ids[structure.group], codes)):
                continue
            if (residuals := self.get_residuals()) is None or not self._is_label(unit, codes):
                continue
            fold_group = structure.for_folds.group
            if drifts_within_groups(residuals, codes, occasions):
                can_forecast = (
                    spec.time is FIND and not fold_group and periods.get(along, 0) >= FEWEST_PERIODS
                )
                return Structure(unit, time, Drift(along, fold_group, along if can_forecast else None))
            if treatment := self._find_rare_treatment(unit, along, codes):
                return Structure(unit, time, Drift(along, fold_group, treatment=treatment))
        return structure

    def _rank_columns(
        self, candidates: Codes, measure: Callable[[np.ndarray, np.ndarray], float]
    ) -> list[str]:
        """Return the candidates with a pattern in the residuals, strongest first."""
        residuals = self.get_residuals() if candidates else None
        if residuals is None:
            return []
        strengths = {name: measure(residuals, codes) for name, codes in candidates.items()}
        return sorted(filter(strengths.__getitem__, strengths), key=strengths.__getitem__, reverse=True)

    def _detect_group(self, ids: Codes) -> Structure:
        candidates = {name: codes for name, codes in ids.items() if name not in self.categories}
        ranked = self._rank_columns(candidates, partial(added_variance_by_group, test_count=len(candidates)))
        clusters = [name for name in ranked if self._is_label(name, ids[name])]
        # Random intercepts take an entity's correlation out of the residuals.
        pooled = (term.column for term in self.spec.terms if isinstance(term, Category) and term.pooled)
        clusters += [name for name in pooled if name in candidates and self._repeats_attributes(name)]
        if not clusters:
            return Structure()
        # A stronger pattern that cuts across a named id is more likely an omitted feature.
        named = next(filter(names_an_individual, clusters), clusters[0])
        group = next(name for name in clusters if lies_within(ids[named], ids[name]))
        entities = (
            name
            for name in clusters
            if lies_within(ids[name], ids[group]) and self._is_entity(name, ids[name])
        )
        entity = next(entities, None)
        is_district = entity != group and is_area(self._columns[group], ids[group], self._coordinates)
        return Structure(group, entity=entity, has_fixed_groups=is_district)

    def _is_label(self, name: str, codes: np.ndarray) -> bool:
        """Return whether a column labels clusters, and is neither a measurement nor a postal code."""
        values, residuals = self._columns[name], self.get_residuals()
        if names_an_individual(name) or has_one_row_per_period(codes, self._times.values()):
            return True
        if is_postal_code(values, codes, self._coordinates):
            return False
        assert residuals is not None
        names = [self.spec.target_column, *self.input_names[:_MAX_TREND_INPUT_COUNT]]
        columns = (self._get_numbers(each) for each in names if kind_of(self.frame[each]) == "number")
        responses = [residuals, *(column for column in columns if np.isfinite(column).all())]
        return name in self.input_names or not is_measurement(values, responses)

    def _is_entity(self, name: str, codes: np.ndarray) -> bool:
        return (
            names_an_individual(name)
            or has_one_row_per_period(codes, self._times.values())
            or self._repeats_attributes(name)
        )

    def _repeats_attributes(self, name: str) -> bool:
        return is_repeated_entity(self.frame.iloc[self.rows], name, self.spec.target_column)

    def _find_rare_treatment(self, unit: str, along: str, codes: np.ndarray) -> str | None:
        """Return a feature that leaves its commonest value in only a few of the units."""
        max_unit_count = count_few_units(int(codes.max()) + 1)
        for name in self.input_names:
            if name not in (unit, along):
                values = encode_values(self._get_column(name))
                if 0 < len(pd.unique(codes[values != np.bincount(values).argmax()])) < max_unit_count:
                    return name
        return None
