"""A column's powers from 1 to a degree."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Integral
from typing import Self

import numpy as np

from linreg import limits
from linreg.double_double import Precise
from linreg.errors import DataError
from linreg.preparing.columns import Kind
from linreg.preparing.sampling import some_rows
from linreg.terms.plain import Plain
from linreg.terms.term import Cells, Lesson, OneColumn, Phrasing, Sheet, Term, learned


@dataclass(frozen=True)
class Polynomial(OneColumn):
    """Powers of a year are nearly one column.

    Those of its distance from the middle are not, so they are fitted.
    """

    kind = "polynomial"
    degree: int
    centre: float = learned(0.0)

    def __post_init__(self) -> None:
        is_integer = isinstance(self.degree, Integral) and not isinstance(self.degree, bool)
        if not is_integer or not 1 <= self.degree <= limits.MAX_DEGREE:
            raise DataError(
                f"The degree for '{self.column}' must be a whole number from 1 to {limits.MAX_DEGREE}."
            )
        object.__setattr__(self, "degree", int(self.degree))

    def __str__(self) -> str:
        return f"{self.column} up to power {self.degree}"

    def reads_as(self, name: str, kind: Kind) -> Kind:
        if kind == "category":
            raise self.refuse(kind)
        return kind

    def learn(self, lesson: Lesson) -> Term:
        if self.degree == 1:
            return Plain(self.column)
        if not lesson.may_centre:
            return self.uncentred()
        cells = lesson.cells(self.column)
        return replace(self, centre=float(np.median(cells[some_rows(len(cells), 1_000)].astype(float))))

    def names(self) -> list[str]:
        return [self.column, *(f"{self.column}^{power}" for power in range(2, self.degree + 1))]

    def values(self, cells: Cells) -> Iterator[np.ndarray]:
        distance = np.subtract(cells(self.column), self.centre, dtype=float)
        for power in range(1, self.degree + 1):
            yield distance**power

    def precise_values(self, cells: Cells) -> Iterator[Precise]:
        distance, power = Precise(cells(self.column).astype(float)) - Precise(self.centre), Precise(1.0)
        for _ in range(self.degree):
            power = power * distance
            yield power

    def expansion(self) -> np.ndarray | None:
        """The binomial theorem."""
        if not self.centre:
            return None
        powers, minus_centre = range(self.degree + 1), -Fraction(self.centre)
        return np.array([[math.comb(k, j) * minus_centre ** (k - j) for k in powers] for j in powers])

    def uncentred(self) -> Self:
        return replace(self, centre=0.0)

    def meaning(self, position: int, theta: float, phrasing: Phrasing) -> str | None:
        return Plain(self.column).meaning(position, theta, phrasing) if phrasing.kept == (0,) else None

    def formula(self, sheet: Sheet, thetas: Mapping[int, float]) -> str:
        distance = f"({sheet.value(self.column)}{-self.centre:+})"
        return "+".join(f"{theta!r}*{distance}^{position + 1}" for position, theta in thetas.items())
