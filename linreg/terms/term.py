"""What every term does. A column's name is only ever a lookup key; nothing is evaluated."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from linreg.double_double import Precise
from linreg.errors import DataError
from linreg.preparing.columns import Column, Kind
from linreg.tagged import Tagged

Cells = Callable[[str], np.ndarray]  # From a column's name to its numbers or level codes, for some rows.
Place = tuple[int, int]  # A design column: its term's position, and its own within that term.
Identity = tuple[tuple[str, str], ...]  # The inputs and names of the factors in a design column, sorted.


def learned(default: Any) -> Any:
    """A field that `learn` fills. Users neither pass nor see it."""
    return field(default=default, kw_only=True, repr=False, compare=False)


@dataclass(frozen=True)
class Lesson:
    """What a term may learn from."""

    columns: Mapping[str, Column]
    cells: Cells  # The training rows.
    terms: tuple[Term, ...]  # All the model's terms, as the user gave them.
    may_centre: bool = False  # Whether an intercept will absorb a shift of its columns.
    needs_constant: bool = False  # Whether nothing else in the model stands for its baseline.
    is_in_pair: bool = False  # Whether its columns will be multiplied by another term's.
    is_log_target: bool = False
    # For an interaction: the indices of the factors that drop their baseline because of an earlier one.
    contrast_factors: Collection[int] = ()


@dataclass(frozen=True)
class Phrasing:
    """What a term needs to put a theta into words."""

    columns: Mapping[str, Column]
    change: Callable[[float], str]  # From a change in the fitted value to "price is 12 higher".
    kept: tuple[int, ...]  # Which of the term's columns have a theta.
    flags: Collection[str]  # The columns that are only ever 0 or 1.

    def one_more(self, name: str) -> str:
        column = self.columns[name]
        if column.spelling.kind == "boolean":
            return f"Where {name} is yes"
        if column.kind == "date":
            return f"For each day later in {name}"
        return f"Where {name} is 1 and not 0" if name in self.flags else f"For each 1 more of {name}"


class Sheet(Protocol):
    """Spreadsheet expressions for the inputs."""

    def value(self, name: str) -> str: ...

    def by_level(self, name: str, values: Mapping[int, float]) -> str: ...


class Term(Tagged, ABC):
    """One or more columns of the design matrix. Each kind is a frozen dataclass."""

    kinds: ClassVar[dict[str, Any]] = {}

    @property
    @abstractmethod
    def inputs(self) -> tuple[str, ...]:
        """The table's columns that it reads."""

    @abstractmethod
    def renamed(self, new_name: Callable[[str], str]) -> Self: ...

    @abstractmethod
    def names(self) -> list[str]:
        """One for each of its columns."""

    @abstractmethod
    def values(self, cells: Cells) -> Iterator[np.ndarray]:
        """Its columns, one after another."""

    @property
    def factors(self) -> tuple[Term, ...]:
        """The terms that it is a product of."""
        return (self,)

    def reads_as(self, name: str, kind: Kind) -> Kind:
        """How it needs an input to be read, given what that holds. Raises DataError if it cannot use it."""
        return kind

    @property
    def positive_inputs(self) -> tuple[str, ...]:
        """Those that must be above zero."""
        return ()

    def learn(self, lesson: Lesson) -> Term:
        """The term with whatever it takes from the training rows. Only this one is asked for its columns."""
        return self

    def identities(self) -> list[Identity]:
        """Two terms may give the same column, which then enters once."""
        return [((self.inputs[0], name),) for name in self.names()]

    def precise_values(self, cells: Cells) -> Iterator[Precise]:
        """Its columns with twice the digits, where working them out would round some away."""
        return (Precise(np.asarray(column, float)) for column in self.values(cells))

    def expansion(self) -> np.ndarray | None:
        """If `values` are centred forms of the named columns: E in [1 values] = [1 named] E, as fractions."""
        return None

    def uncentred(self) -> Self:
        """The term whose `values` are the named columns themselves."""
        return self

    @property
    def is_smooth(self) -> bool:
        """Whether a penalty that the fit learns holds it in. Such a term also takes gaps and new levels."""
        return False

    def layers(self) -> list[str]:
        """For a smooth term, each column's layer. The thetas of one layer are expected to be of one size."""
        return []

    def meaning(self, position: int, theta: float, phrasing: Phrasing) -> str | None:
        """One theta in words, if it says anything alone. Otherwise its column's whole effect is given."""
        return None

    def formula(self, sheet: Sheet, thetas: Mapping[int, float]) -> str:
        """The sum of theta times column, for the columns at these positions."""
        why = ", which needs a table of learned values" if self.is_smooth else ""
        raise DataError(f"A spreadsheet formula cannot hold {self}{why}. Use the model file instead.")


@dataclass(frozen=True)
class OneColumn(Term):
    """A term that reads one column of the table."""

    column: str

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.column,)

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        return replace(self, column=new_name(self.column))

    def refuse(self, kind: Kind) -> DataError:
        return DataError(f"{self} needs numbers, but '{self.column}' is a {kind}. Use it as it is.")
