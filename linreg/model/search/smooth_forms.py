"""The smooth term that each column gets in the flexible search, within a budget of design columns."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from linreg import limits
from linreg.errors import DataError
from linreg.model.search.candidates import TOO_WEAK, within_budget
from linreg.model.search.trial import Skipped, Trial
from linreg.preparing.columns import kind_of
from linreg.preparing.levels import factorize
from linreg.preparing.names import is_code, names_an_individual
from linreg.preparing.roles import coordinates_in
from linreg.terms import Category, Curve, Location, Term
from linreg.terms.curve import usual_pieces
from linreg.terms.location import usual_centres

_MOST_WIDTH, _LEAST_WIDTH = 1_700, 300
_EFFORT = 3e11  # Rows times the square of the width: a few seconds for one pass.
_OWN_TERMS_SHARE = 0.8  # Of the budget. The rest is kept for pairs.
_ROWS_PER_LEVEL, _FEWEST_PRESENT, _FEWEST_PLACES = 3, 10, 12
_MOST_LOCATIONS = 2


def width_budget(trial: Trial, terms: list[Term]) -> int:
    """Return the number of design columns that a model with these terms may have."""
    most = int(np.clip(math.sqrt(_EFFORT / len(trial.whole)), _LEAST_WIDTH, _MOST_WIDTH))
    absorbed_level_count = max(_count_levels(trial, terms).values(), default=1)
    return min(
        most, int(0.95 * min(limits.MAX_DESIGN_COLUMNS, limits.MAX_LEVEL_MEANS / absorbed_level_count))
    )


def _count_levels(trial: Trial, terms: list[Term]) -> dict[Term, int]:
    """Return the number of levels of each category that has too many for a column each."""
    counts = {term: trial.count_values(term.column) for term in terms if isinstance(term, Category)}
    return {term: count for term, count in counts.items() if count > limits.MAX_LEVELS}


def location_width(location: Location, rows: int) -> int:
    """With its coarser scales."""
    return int(1.2 * (location.centres or usual_centres(rows))) + 4


def smooth_forms(trial: Trial) -> tuple[list[Term], Skipped]:
    some, target, rows = trial.some, trial.start.target_column, len(trial.whole)
    groups = {trial.structure.group, trial.structure.entity}
    unusable = {
        name: why
        for name, why in trial.unusable().items()
        if not (name in groups or _suits_all_the_same(trial.whole[name]))
        or trial.count_values(name) > limits.MAX_ABSORBED_LEVELS
    }
    skipped = trial.with_leaks(unusable)
    usable = some.drop(columns=[target, *skipped])
    forms: list[Term] = [
        Category(name, pooled=True) if name in groups or _is_a_label(cells) else Curve(name)
        for name, cells in usable.items()
    ]
    budget = int(_OWN_TERMS_SHARE * width_budget(trial, forms))
    level_counts = _count_levels(trial, forms)
    absorbed = sorted(level_counts, key=level_counts.__getitem__)[-1:]  # It takes no design columns.

    places = [
        pair
        for pair in coordinates_in(usable)
        if len(usable[list(pair)].dropna().drop_duplicates()) >= _FEWEST_PLACES
    ]
    locations = [Location(*pair) for pair in places[:_MOST_LOCATIONS]]
    if sum(location_width(each, rows) for each in locations) > 0.75 * budget:
        locations = [replace(each, centres=max(2, int(0.6 * budget / len(locations)))) for each in locations]
    budget -= sum(location_width(each, rows) for each in locations)

    coordinates = {name for each in locations for name in each.inputs}
    forms = [form for form in forms if form.inputs[0] not in coordinates and form not in absorbed]
    kept = set(within_budget(list(forms), some, target, budget, spare=2))  # For gaps, and for new levels.
    terms = [form for form in forms if form in kept]
    skipped |= {form.inputs[0]: TOO_WEAK for form in forms if form not in kept}
    if not (terms or locations or absorbed):
        raise DataError("No column is left to try. Pick features by hand.")
    return [*_with_pieces_that_fit(terms, some, rows, budget), *locations, *absorbed], skipped


def _suits_all_the_same(cells: pd.Series) -> bool:
    """A smooth term can learn from gaps, and from an id whose values come again and again."""
    present, distinct = cells.count(), len(factorize(cells)[1])
    if present < _FEWEST_PRESENT or (distinct < 2 and present == len(cells)):
        return False
    return present >= _ROWS_PER_LEVEL * distinct or (2 * present < len(cells) and not _is_a_label(cells))


def _is_a_label(cells: pd.Series) -> bool:
    is_an_id = names_an_individual(cells.name) and cells.dtype.kind in "iu" and cells.nunique() > 2
    return kind_of(cells) == "category" or is_code(cells.name) or is_an_id


def _with_pieces_that_fit(terms: list[Term], some: pd.DataFrame, rows: int, budget: int) -> list[Term]:
    distinct = {term: min(len(factorize(some[term.inputs[0]])[1]), limits.MAX_LEVELS) for term in terms}

    def width(pieces: int) -> int:
        return sum(
            2 + (min(count, pieces + 1) if isinstance(term, Curve) else count)
            for term, count in distinct.items()
        )

    usual = usual_pieces(rows)
    pieces = next((pieces for pieces in range(usual, 0, -1) if width(pieces) <= budget), 1)
    return [
        Curve(term.column, pieces)
        if isinstance(term, Curve) and pieces < min(usual, distinct[term] - 1)
        else term
        for term in terms
    ]
