"""What fitting and predicting have to report. `wording` puts each into a sentence."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from linreg.errors import DataError
from linreg.preparing.expressions.evaluation import AbsentLevel


@dataclass(frozen=True)
class RowsExcluded:
    count: int


@dataclass(frozen=True)
class RowsFiltered:
    removed: dict[str, int]  # By condition.


@dataclass(frozen=True)
class RowsWeightless:
    count: int
    column: str


@dataclass(frozen=True)
class LevelsAbsorbed:
    column: str
    levels: int
    lone: int  # Those with one row.


@dataclass(frozen=True)
class RowsDropped:
    count: int
    gaps: dict[str, int]  # By column, most first.


@dataclass(frozen=True)
class GapsFilled:
    gaps: dict[str, int]


@dataclass(frozen=True)
class Redundant:
    causes: dict[str, list[str]]  # By the name of each column left out: those it follows from, or none.


@dataclass(frozen=True)
class ExactFit:
    pass


Finding = (
    RowsFiltered
    | AbsentLevel
    | RowsExcluded
    | RowsWeightless
    | RowsDropped
    | GapsFilled
    | LevelsAbsorbed
    | Redundant
    | ExactFit
)


class Unfittable(DataError):
    """A refusal that the findings so far help to explain."""

    def __init__(self, message: str, findings: list[Finding]) -> None:
        super().__init__(message)
        self.findings = findings


REFUSALS = {"missing", "unreadable", "unseen", "not positive", "too large", "malformed"}
Cause = Literal[
    "missing", "unreadable", "unseen", "not positive", "too large", "malformed",
    "filled", "averaged", "new level", "outside", "broken relation", "unusual", "negative", "filtered",
    "wild", "single group",
]  # fmt: skip


@dataclass(frozen=True)
class Doubt:
    """Why some new houses get no prediction, or one that deserves doubt."""

    cause: Cause
    rows: np.ndarray
    name: str = ""  # Of the input or term.
    level: str | None = None
    field_count: int = 0  # Of a malformed line.
