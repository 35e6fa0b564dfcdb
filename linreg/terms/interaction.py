"""The product of two terms: every column of one times every column of the other."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from linreg.double_double import Precise
from linreg.errors import DataError
from linreg.preparing.columns import Kind
from linreg.terms.category import Category
from linreg.terms.plain import Feature, as_term, renamed
from linreg.terms.term import Cells, Identity, Lesson, Sheet, Term


@dataclass(frozen=True)
class Interaction(Term):
    kind = "interaction"
    first: Feature
    second: Feature

    def __post_init__(self) -> None:
        if isinstance(self.first, Interaction) or isinstance(self.second, Interaction):
            raise DataError("An interaction joins two terms; it cannot hold another interaction.")

    def __str__(self) -> str:
        return f"{self.first} × {self.second}"

    @property
    def factors(self) -> tuple[Term, ...]:
        return as_term(self.first), as_term(self.second)

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(name for factor in self.factors for name in factor.inputs)

    @property
    def positive_inputs(self) -> tuple[str, ...]:
        return tuple(name for factor in self.factors for name in factor.positive_inputs)

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        return replace(self, first=renamed(self.first, new_name), second=renamed(self.second, new_name))

    def reads_as(self, name: str, kind: Kind) -> Kind:
        for factor in self.factors:
            kind = factor.reads_as(name, kind) if name in factor.inputs else kind
        return kind

    def learn(self, lesson: Lesson) -> Term:
        """The baseline's share of the product is the other factor's own term, if it has one."""
        lesson = replace(lesson, may_centre=False, is_in_pair=True)

        def learn_factor(index: int) -> Term:
            factor, other = self.factors[index], self.factors[1 - index]
            drops_baseline = index in lesson.contrast_factors or _stands_alone(other, lesson)
            return factor.learn(replace(lesson, needs_constant=not drops_baseline))

        return Interaction(learn_factor(0), learn_factor(1))

    def names(self) -> list[str]:
        return [f"{left}:{right}" for left, right in self._pairs()]

    def _pairs(self) -> list[tuple[str, str]]:
        first, second = self.factors
        return list(product(first.names(), second.names()))

    def layers(self) -> list[str]:
        return ["products"] * len(self._pairs())

    @property
    def is_smooth(self) -> bool:
        return any(factor.is_smooth for factor in self.factors)

    def identities(self) -> list[Identity]:
        first, second = self.factors
        return [
            tuple(sorted(left + right)) for left, right in product(first.identities(), second.identities())
        ]

    def values(self, cells: Cells) -> Iterator[np.ndarray]:
        first, second = self.factors
        for left, right in product(first.values(cells), second.values(cells)):
            yield np.multiply(left, right, dtype=float)

    def precise_values(self, cells: Cells) -> Iterator[Precise]:
        first, second = self.factors
        return (
            left * right for left, right in product(first.precise_values(cells), second.precise_values(cells))
        )

    def formula(self, sheet: Sheet, thetas: Mapping[int, float]) -> str:
        """All the levels that multiply the same thing share one look-up."""
        if self.is_smooth:
            return super().formula(sheet, thetas)
        outer, inner = self.factors
        is_swapped, width = isinstance(outer, Category), len(inner.names())
        if is_swapped:
            outer, inner = inner, outer
        grouped: dict[int, dict[int, float]] = defaultdict(dict)
        for position, theta in thetas.items():
            left, right = divmod(position, width)
            grouped[right if is_swapped else left][left if is_swapped else right] = theta
        return "+".join(
            f"{outer.formula(sheet, {position: 1})}*({inner.formula(sheet, within)})"
            for position, within in grouped.items()
        )


def _stands_alone(factor: Term, lesson: Lesson) -> bool:
    """Whether the model has this factor's columns outside any interaction."""
    if factor.is_smooth:  # Its penalty settles what the product shares with other terms.
        return True
    own = [term for term in lesson.terms if len(term.factors) == 1 and term.inputs == factor.inputs]
    present = {
        identity for term in own for identity in term.learn(replace(lesson, needs_constant=True)).identities()
    }
    return present.issuperset(factor.learn(lesson).identities())
