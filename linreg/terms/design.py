"""The design: the learned terms, and which of their columns the model uses."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import Self

import numpy as np

from linreg import limits
from linreg.errors import DataError
from linreg.preparing.columns import Column
from linreg.terms.absorbed import Absorbed, AbsorbedRandomIntercept, LevelMeans
from linreg.terms.category import Category
from linreg.terms.coding import check_distinct_factors, learn_terms
from linreg.terms.curve import Curve
from linreg.terms.formula import term_label
from linreg.terms.term import Identity, Lesson, Place, Term
from linreg.text import distinct, listed

MOST_LISTED = 12


@dataclass(frozen=True)
class Stretch:
    """A term's neighbouring columns in the design."""

    term: Term
    features: slice  # Where they are among the features.
    positions: tuple[int, ...]  # Which of the term's own they are.
    is_kept: tuple[bool, ...]  # For each of the term's columns, up to the last that is.

    @property
    def has_many_columns(self) -> bool:
        return len(self.positions) > MOST_LISTED


@dataclass(frozen=True)
class Design:
    columns: dict[str, Column]
    terms: tuple[Term, ...]
    places: tuple[Place, ...]  # One for each feature of [1 X y].
    target: Term
    level_means: LevelMeans | None = None  # Of the absorbed category.

    @cached_property
    def absorbed(self) -> str | None:
        """The column of the one category that has no design columns."""
        return next((term.column for term in self.terms if isinstance(term, Absorbed)), None)

    @cached_property
    def has_random_intercepts(self) -> bool:
        """Whether the absorbed category is a pooled one."""
        return any(isinstance(term, AbsorbedRandomIntercept) for term in self.terms)

    @property
    def absorbed_level_count(self) -> int:
        """Random intercepts have two more, at the negative codes of an unseen and a missing level."""
        return len(self.columns[str(self.absorbed)].levels) + 2 * self.has_random_intercepts

    @cached_property
    def offsets(self) -> np.ndarray:
        """For each of [X y], how far each absorbed level lies from the mean."""
        assert self.level_means
        return self.level_means.of(self.places)

    @cached_property
    def stretches(self) -> list[Stretch]:
        places, found = self.places, []
        starts = [
            at for at, place in enumerate(places) if not (at and (place[0], 0) <= places[at - 1] < place)
        ]
        for start, end in pairwise([*starts, len(places)]):
            positions = [position for _, position in places[start:end]]
            is_kept = [False] * (positions[-1] + 1)
            for position in positions:
                is_kept[position] = True
            found.append(
                Stretch(self.terms[places[start][0]], slice(start, end), tuple(positions), tuple(is_kept))
            )
        return found

    @cached_property
    def inputs(self) -> list[Column]:
        """The columns that the terms in use read."""
        used = {term for term, _ in self.places}
        terms = (term for at, term in enumerate(self.terms) if at in used or isinstance(term, Absorbed))
        names = dict.fromkeys(name for term in terms for name in term.inputs)
        return [self.columns[name] for name in names]

    @cached_property
    def positive_inputs(self) -> set[str]:
        return {name for stretch in self.stretches for name in stretch.term.positive_inputs}

    @cached_property
    def fixed_effect_inputs(self) -> set[str]:
        """The categories, absorbed or not, whose levels each have an unpooled effect."""
        terms = (term for term in self.terms if isinstance(term, Category | Absorbed))
        return {term.column for term in terms if not term.is_smooth}

    @cached_property
    def lenient_inputs(self) -> set[str]:
        return lenient_inputs(self.terms)

    @cached_property
    def layers(self) -> np.ndarray:
        """For each feature, the number of its layer among all the smooth terms', or -1."""
        numbers: dict[tuple[int, str], int] = {}
        layers = np.full(len(self.places), -1)
        for index, stretch in enumerate(self.stretches):
            if stretch.term.is_smooth:
                names = compress(stretch.term.layers(), stretch.is_kept)
                layers[stretch.features] = [numbers.setdefault((index, name), len(numbers)) for name in names]
        return layers

    @cached_property
    def smooth_terms(self) -> dict[str, Stretch]:
        """By label."""
        smooth = [stretch for stretch in self.stretches if stretch.term.is_smooth]
        return dict(zip(distinct(term_label(stretch.term) for stretch in smooth), smooth, strict=True))

    @cached_property
    def lines(self) -> dict[int, str]:
        """The feature that is each curve's line, and that curve's label. It can stand for the column."""
        return {
            each.features.start: label
            for label, each in self.smooth_terms.items()
            if isinstance(each.term, Curve)
        }

    @cached_property
    def smooth_names(self) -> list[str]:
        return list(compress(self.names, self.layers >= 0))

    @cached_property
    def names(self) -> list[str]:
        by_term = [term.names() for term in self.terms]
        # A user's column may itself be called "intercept" or "size^2".
        _, *names = distinct(["intercept", *(by_term[term][position] for term, position in self.places)])
        return names

    @cached_property
    def long_terms(self) -> dict[str, list[str]]:
        """The column names of each term that has so many that they would crowd a chart or a table."""
        long = (each for each in self.stretches if each.term.is_smooth or each.has_many_columns)
        return {term_label(stretch.term): self.names[stretch.features] for stretch in long}

    @property
    def can_expand(self) -> bool:
        """A centred power stands for all lower powers too, so those must be in the design."""
        centred = (stretch for stretch in self.stretches if stretch.term.expansion() is not None)
        return all(stretch.positions == tuple(range(len(stretch.positions))) for stretch in centred)

    def keeping(self, features: Iterable[int]) -> Self:
        places = tuple(self.places[feature] for feature in features)
        return self if places == self.places else replace(self, places=places)

    def uncentred(self) -> Self:
        return replace(self, terms=tuple(term.uncentred() for term in self.terms))


def lenient_inputs(terms: Iterable[Term]) -> set[str]:
    """Those that only smooth terms read. A row may lack them, or have a level that training did not."""
    readings = [
        (name, factor.is_smooth) for term in terms for factor in term.factors for name in factor.inputs
    ]
    return {name for name, _ in readings} - {name for name, is_smooth in readings if not is_smooth}


def learn_design(target: Term, lesson: Lesson, intercept: bool) -> Design:
    _check_large_categories(lesson)
    for term in lesson.terms:
        check_distinct_factors(term)
    terms = tuple(learn_terms(lesson, intercept))
    return Design(dict(lesson.columns), terms, tuple(index_columns(terms).values()), target)


def index_columns(terms: Iterable[Term]) -> dict[Identity, Place]:
    """Map each distinct design column to its first occurrence among the learned terms."""
    places: dict[Identity, Place] = {}
    for index, term in enumerate(terms):
        check_width(term)
        for position, identity in enumerate(term.identities()):
            places.setdefault(identity, (index, position))
        if len(places) > limits.MAX_DESIGN_COLUMNS:
            raise _too_wide(len(places))
    return places


def _check_large_categories(lesson: Lesson) -> None:
    large = [name for name, column in lesson.columns.items() if len(column.levels) > limits.MAX_LEVELS]
    large = [name for name in large if name not in lenient_inputs(lesson.terms)]
    if len(large) > 1:
        raise DataError(
            f"Only one category may have over {limits.MAX_LEVELS} levels, and {listed(large)} do. "
            "Leave one out, or derive a column that groups its rare levels."
        )
    if any(len(term.factors) > 1 and name in term.inputs for term in lesson.terms for name in large):
        raise DataError(
            f"'{large[0]}' has over {limits.MAX_LEVELS} levels, which is too many for an interaction. "
            "Derive a column that groups its rare levels."
        )


def check_width(term: Term) -> None:
    """Before listing the columns of a product, which may be a quarter of a million."""
    width = math.prod(len(factor.names()) for factor in term.factors)
    if width > limits.MAX_DESIGN_COLUMNS:
        raise _too_wide(width)


def _too_wide(width: int) -> DataError:
    return DataError(
        f"These terms need at least {width:,} design columns, and the limit is "
        f"{limits.MAX_DESIGN_COLUMNS:,}. Drop a large category or an interaction."
    )
