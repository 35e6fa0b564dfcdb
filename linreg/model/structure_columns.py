"""The columns that may be a time, an id, or the units of a panel."""

import datetime
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np
import pandas as pd

from linreg.model.spec import Spec
from linreg.model.structure import encode_values, group_codes, period_codes
from linreg.preparing.columns import kind_of, numbers
from linreg.preparing.names import (
    is_code,
    names_a_time,
    names_an_area,
    names_an_individual,
    names_an_individual_or_time,
)
from linreg.preparing.time_order import compute_time_order
from linreg.stats.duplicates import combine_codes
from linreg.stats.togetherness import lies_within
from linreg.terms import Category
from linreg.text import words

_FEWEST_GROUPS, _FEWEST_UNNAMED_GROUPS, _FEWEST_REPEATING_GROUPS = 5, 8, 10
_MOST_OCCASION_COLUMNS, _MOST_OCCASIONS = 3, 50
_MOST_ROWS_PER_CELL, _LEAST_FILLED = 1.3, 0.3  # In a panel, whose cells are one group at one time.
_ISO_DAY = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_PROBE_ROW_COUNT = 50

type Columns = dict[str, pd.Series]
type Codes = dict[str, np.ndarray]  # By column: each row's group or period.


def worth_a_look(frame: pd.DataFrame, rows: slice | np.ndarray, spec: Spec) -> Columns:
    """Fractions are neither ids nor dates, and most tables of numbers have nothing else."""
    named = {spec.time, *(term.column for term in spec.features if isinstance(term, Category))}
    used_names = {spec.target_column, *(name for term in spec.terms for name in term.inputs)}

    def may_hold_labels(name: str, index: int) -> bool:
        """A column of integers is read as floats if it has a missing value."""
        return name not in used_names and not np.any(numbers(frame.iloc[:_PROBE_ROW_COUNT, index]) % 1 > 0)

    return {
        name: frame.iloc[rows, index]
        for index, (name, dtype) in enumerate(frame.dtypes.items())
        if name != spec.target_column
        and (
            dtype.kind not in "fb"
            or name in named
            or names_an_individual_or_time(name)
            or (dtype.kind == "f" and may_hold_labels(name, index))
        )
    }


def time_columns(columns: Columns) -> Codes:
    """Dates or, failing those, years; failing those, numbered days or months, which may only be seasons."""
    filled = {name: cells for name, cells in columns.items() if cells.count() >= 0.9 * len(cells)}
    dates = [name for name, cells in filled.items() if _holds_dates(cells)]
    counted = [name for name, cells in filled.items() if names_a_time(name) and _counts_periods(cells)]
    dates = dates or [name for name in counted if "date" in words(name)]  # Such as 2015.25.
    years = [name for name in counted if not {"year", "yr"}.isdisjoint(words(name))]
    ordered = (name for name in dates or years or counted if compute_time_order(columns[name]) is not None)
    return {name: period_codes(columns[name]) for name in ordered}


def _holds_dates(cells: pd.Series) -> bool:
    """Also as text, in a frame that was read without parsing its dates."""
    first = cells.iloc[int(cells.notna().to_numpy().argmax())]
    return isinstance(first, datetime.date) or (isinstance(first, str) and bool(_ISO_DAY.match(first)))


def _counts_periods(cells: pd.Series) -> bool:
    """In even steps, unlike a measured time; or as text that sorts by time, such as 2019Q1."""
    if kind_of(cells) != "number":
        return bool(cells.dropna().astype("str").str.match("[0-9]{4}").all())
    steps = np.diff(np.unique(numbers(cells.dropna()).astype(float)))
    return bool(len(steps) and np.mean(np.abs(steps / np.median(steps) - 1) < 0.15) > 0.7)


def id_columns(columns: Columns, spec: Spec, times: Codes) -> Codes:
    """The columns whose values repeat in enough groups to be clusters.

    One that the model takes for a measure is none.
    """
    found, measures = {}, spec.main_terms.keys() - _categories(columns, spec)
    for name, values in columns.items():
        if not (name in measures or name in times or names_a_time(name) or values.dtype.kind in "Mm"):
            codes = group_codes(values)
            sizes = np.bincount(codes[values.notna().to_numpy()])
            if len(sizes) < _FEWEST_GROUPS or sizes.sum() < 1.3 * len(sizes):
                continue
            # With fewer, the rows cannot tell clusters from the levels of an omitted feature.
            effective_count = sizes.sum() ** 2 / (sizes @ sizes)
            if effective_count >= _FEWEST_UNNAMED_GROUPS or names_an_individual(name):
                found[name] = codes
    return found


def has_one_row_per_period(codes: np.ndarray, times: Iterable[np.ndarray]) -> bool:
    return any(
        3 * periods.max() < len(codes) and pd.Index(codes * len(codes) + periods).is_unique
        for periods in times
    )


def _categories(columns: Columns, spec: Spec) -> list[str]:
    """Those whose levels the model tells apart, pooled or not."""
    return [
        name
        for name, term in spec.main_terms.items()
        if name in columns and (isinstance(term, Category) or kind_of(columns[name]) == "category")
    ]


def panels(
    columns: Columns, spec: Spec, ids: Codes, times: Codes, get_column: Callable[[str], pd.Series]
) -> Iterator[tuple[str, str, np.ndarray, np.ndarray]]:
    """Each id or category with a column along which it may drift, and then the codes of both."""
    categories = _categories(columns, spec)
    others = (name for name in categories if name not in ids and name not in times)
    units = ids | {name: group_codes(columns[name]) for name in others if not names_a_time(name)}
    for name, codes in units.items():
        is_named = names_an_individual(name)
        if not (times or is_named or codes.max() + 1 >= _FEWEST_REPEATING_GROUPS):
            continue
        for along, occasions in (times or _occasions(columns, spec, name)).items():
            has_two_way_effects = name in categories and along in categories
            if has_two_way_effects and not times:  # Otherwise what the cells share is just an interaction.
                features = (get_column(each) for each in spec.main_terms if each not in (name, along))
                has_two_way_effects = any(_is_set_by_cell(values, codes, occasions) for values in features)
            is_city = bool(times) and name in ids and names_an_area(name) and not is_code(name)
            is_unit = is_named or occasions.max() < codes.max() or bool(times)
            if is_unit and _is_a_panel(codes, occasions, is_named or is_city or has_two_way_effects):
                yield name, along, codes, occasions


def _is_set_by_cell(values: pd.Series, codes: np.ndarray, occasions: np.ndarray) -> bool:
    """Return whether a feature is constant by unit and occasion, as a policy is, and by neither alone."""
    value_codes = encode_values(values)
    return lies_within(combine_codes([codes, occasions]), value_codes) and not any(
        lies_within(margin, value_codes) for margin in (codes, occasions)
    )


def _occasions(columns: Columns, spec: Spec, unit: str) -> Codes:
    """Without a time, what a unit is measured at: a feature with a few values."""
    features = (
        name for name in spec.main_terms if name in columns and name != unit and not names_an_individual(name)
    )
    few = (name for name in features if columns[name].nunique() <= _MOST_OCCASIONS)
    return {name: period_codes(columns[name]) for name in islice(few, _MOST_OCCASION_COLUMNS)}


def _is_a_panel(codes: np.ndarray, occasions: np.ndarray, is_named: bool) -> bool:
    """A few treatments with many rows at each dose are none: what they share is an interaction."""
    rows, groups, count = len(codes), int(codes.max()) + 1, int(occasions.max()) + 1
    if groups < _FEWEST_GROUPS or rows < 3 * groups:
        return False
    if is_named and groups >= _FEWEST_REPEATING_GROUPS:
        return True
    if not _LEAST_FILLED * groups * count <= rows <= _MOST_ROWS_PER_CELL * groups * count:
        return False
    return rows <= _MOST_ROWS_PER_CELL * len(pd.unique(codes * count + occasions))
