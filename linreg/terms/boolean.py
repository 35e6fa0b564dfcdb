"""Full dummy coding of a boolean column: one indicator for False and one for True."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from linreg.preparing.columns import Column, Kind
from linreg.terms.term import Cells, Identity, OneColumn, Phrasing, Sheet


@dataclass(frozen=True)
class BooleanLevels(OneColumn):
    """What a boolean column learns to be where no other term spans its False level."""

    kind = "boolean levels"

    def __str__(self) -> str:
        return self.column

    def reads_as(self, name: str, kind: Kind) -> Kind:
        if kind != "number":
            raise self.refuse(kind)
        return kind

    def names(self) -> list[str]:
        return [f"{self.column}[False]", f"{self.column}[True]"]

    def identities(self) -> list[Identity]:
        """The indicator for True is the column itself, and so has the plain column's identity."""
        return [((self.column, name),) for name in (self.names()[0], self.column)]

    def values(self, cells: Cells) -> Iterator[np.ndarray]:
        is_true = cells(self.column)
        yield np.subtract(1, is_true, dtype=float)
        yield is_true

    def meaning(self, position: int, theta: float, phrasing: Phrasing) -> str | None:
        if len(phrasing.kept) < 2:
            return None
        return f"Where {self.column} is {('no', 'yes')[position]}, this takes the place of the intercept."

    def formula(self, sheet: Sheet, thetas: Mapping[int, float]) -> str:
        is_true = sheet.value(self.column)
        indicators = f"(1-{is_true})", is_true
        return "+".join(f"{theta!r}*{indicators[position]}" for position, theta in thetas.items())


def is_boolean(column: Column) -> bool:
    return column.spelling.kind == "boolean"
