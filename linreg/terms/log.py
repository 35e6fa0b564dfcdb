"""The natural logarithm of a column, as a feature or as the target."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from linreg.preparing.columns import Kind
from linreg.terms.term import Cells, OneColumn, Phrasing, Sheet


@dataclass(frozen=True)
class Log(OneColumn):
    kind = "log"

    def __str__(self) -> str:
        return f"log({self.column})"

    def reads_as(self, name: str, kind: Kind) -> Kind:
        if kind != "number":
            raise self.refuse(kind)
        return kind

    @property
    def positive_inputs(self) -> tuple[str, ...]:
        return self.inputs

    def names(self) -> list[str]:
        return [str(self)]

    def values(self, cells: Cells) -> Iterator[np.ndarray]:
        yield np.log(cells(self.column), dtype=float)

    def meaning(self, position: int, theta: float, phrasing: Phrasing) -> str:
        return f"With {self.column} 10% higher, {phrasing.change(theta * math.log(1.1))}."

    def formula(self, sheet: Sheet, thetas: Mapping[int, float]) -> str:
        return f"{thetas[0]!r}*LN({sheet.value(self.column)})"
