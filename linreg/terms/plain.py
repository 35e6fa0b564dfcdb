"""A column as it is. Users give it by its bare name."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from linreg.terms.boolean import BooleanLevels, is_boolean
from linreg.terms.category import Category
from linreg.terms.term import Cells, Lesson, OneColumn, Phrasing, Sheet, Term

Feature = str | Term


@dataclass(frozen=True)
class Plain(OneColumn):
    kind = "plain"

    def __str__(self) -> str:
        return str(self.column)

    def learn(self, lesson: Lesson) -> Term:
        column = lesson.columns[self.column]
        if column.kind == "category":
            return Category(self.column).learn(lesson)
        return BooleanLevels(self.column) if lesson.needs_constant and is_boolean(column) else self

    def names(self) -> list[str]:
        return [self.column]

    def values(self, cells: Cells) -> Iterator[np.ndarray]:
        yield cells(self.column)

    def meaning(self, position: int, theta: float, phrasing: Phrasing) -> str:
        return f"{phrasing.one_more(self.column)}, {phrasing.change(theta)}."

    def formula(self, sheet: Sheet, thetas: Mapping[int, float]) -> str:
        return f"{thetas[0]!r}*{sheet.value(self.column)}"


def as_term(feature: Feature) -> Term:
    return feature if isinstance(feature, Term) else Plain(feature)


def renamed(feature: Feature, new_name: Callable[[str], str]) -> Feature:
    return feature.renamed(new_name) if isinstance(feature, Term) else new_name(feature)
