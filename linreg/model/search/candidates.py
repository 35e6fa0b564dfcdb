"""The forms in which a search may try each column."""

import numpy as np
import pandas as pd

from linreg import limits
from linreg.preparing.columns import days, kind_of, numbers
from linreg.preparing.levels import factorize
from linreg.preparing.names import is_code
from linreg.terms import Category, Feature, Log, as_term

_FEW_VALUES = 15  # Whole numbers with up to this many values are also tried as a category.
_ROWS_PER_LEVEL = 5
_MOST_YEARS = 30  # As levels, more would leave too many new houses without one.
_ROWS_TO_KNOW_A_RANGE = 2_000
_NARROW = 1.25  # Highest over lowest. Below it, as for years, a log is the same line in stranger units.
TOO_WEAK = "too weak for a search this wide"


def forms_of(whole: pd.Series, searched: pd.Series) -> list[Feature]:
    """A form must suit the whole column, and not only the rows that are searched."""
    name, kind = str(whole.name), kind_of(whole)
    levels = len(factorize(searched)[1])
    can_be_category = (
        2 <= levels <= max(2, len(searched) // _ROWS_PER_LEVEL) and whole.nunique() <= limits.MAX_LEVELS
    )
    if kind == "category":
        return [name] if can_be_category else []
    if is_code(name):
        return [Category(name)] if can_be_category else []
    cells = (days if kind == "date" else numbers)(searched).astype(float)
    distinct = np.unique(cells[np.isfinite(cells)])
    if kind == "date" or len(distinct) <= 2:
        return [name] if len(distinct) > 1 else []
    has_a_log = distinct[-1] > _NARROW * distinct[0] and not (numbers(whole) <= 0).any()
    forms: list[Feature] = [name, Log(name)] if has_a_log else [name]
    are_labels = (distinct % 1 == 0).all() and (levels <= _FEW_VALUES or np.ptp(distinct) < distinct[0])
    are_many_years = levels > _MOST_YEARS and distinct[0] >= 1500 and distinct[-1] <= 2100
    is_repeated = levels <= len(searched) // 10 and not are_many_years
    return [*forms, Category(name)] if can_be_category and are_labels and is_repeated else forms


def may_explode(form: Feature, searched: pd.Series) -> bool:
    """Whether a log target would grow exponentially along a column whose far end these rows may not show."""
    if (
        form != as_term(form).inputs[0]
        or kind_of(searched) != "number"
        or len(searched) >= _ROWS_TO_KNOW_A_RANGE
    ):
        return False
    cells = numbers(searched.dropna()).astype(float)
    low, middle, upper, high = np.quantile(cells, [0, 0.5, 0.75, 1])
    if len(np.unique(cells)) <= 2:
        return False
    is_a_size = low > 0 and high > 3 * low  # Its log is tried instead.
    return bool(is_a_size or high - middle > 10 * max(upper - middle, cells.std() / 2))


def is_category(form: Feature, frame: pd.DataFrame) -> bool:
    return isinstance(form, Category) or kind_of(frame[as_term(form).inputs[0]]) == "category"


def within_budget(
    forms: list[Feature], some: pd.DataFrame, target: str, budget: int, spare: int = 0
) -> list[Feature]:
    """On a very wide table, keep the forms that explain most on their own.

    Each takes `spare` design columns besides its values.
    """
    codes = {
        form: factorize(some[as_term(form).inputs[0]])[0] + 1 for form in forms if is_category(form, some)
    }
    widths = {
        form: spare + (min(int(codes[form].max()), limits.MAX_LEVELS) if form in codes else 1)
        for form in forms
    }
    if sum(widths.values()) <= budget:
        return forms
    y = numbers(some[target]) - numbers(some[target]).mean()

    def explained(form: Feature) -> float:
        if form in codes:
            between = np.bincount(codes[form], y) ** 2 / np.maximum(np.bincount(codes[form]), 1)
            return float(between.sum() - codes[form].max() * y.var())
        cells = some[as_term(form).inputs[0]]
        x = (days if kind_of(cells) == "date" else numbers)(cells).astype(float)
        x = np.log(x) if isinstance(form, Log) else x
        x = np.nan_to_num(x - np.nanmean(x), posinf=0, neginf=0)
        return float((x @ y) ** 2 / (x @ x or 1) - y.var())

    kept = []
    for form in sorted(forms, key=explained, reverse=True):
        if widths[form] <= budget:
            kept.append(form)
            budget -= widths[form]
    return kept
