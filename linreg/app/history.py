"""The models chosen on one table: the present one, those to go back to, and those pinned."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Self

from linreg.api.suggesting import Suggestion
from linreg.app.sources import Source
from linreg.errors import DataError
from linreg.model.spec import Spec
from linreg.stats.residuals import Misses

_MOST_UNDOS = 100


@dataclass(frozen=True, eq=False)
class Choice:
    """A spec, with how it came about. Undo and pins keep the two together, so no claim outlives its model."""

    spec: Spec
    picked: Spec | None = None  # What a search picked, while the spec still leans on it.
    misses: Misses | None = None  # Of `picked`, on rows that the search never saw.
    suggestion: Suggestion | None = None  # Only while the spec is exactly the one suggested.
    simpler: Choice | None = None  # The simple suggestion, while this is the most accurate one.
    # The last reading that had the spec's columns, while the current one lacks them. The spec uses its names.
    origin: Source | None = None

    @property
    def search_misses(self) -> Misses | None:
        return self.misses if self.picked and self.spec.essential == self.picked.essential else None

    def edited(self, spec: Spec) -> Self:
        if self.picked and self.picked.target_column == spec.target_column:
            columns = set(self.picked.main_terms)
            if 2 * len(columns & set(spec.main_terms)) > len(columns):
                return replace(self, spec=spec, suggestion=None, simpler=None)
        return type(self)(spec)

    def carried(self, source: Source, before: Source, has_same_cells: bool) -> Self:
        """Translate it from the reading `before` to `source`. `misses` holds only on the same cells."""
        origin = self.origin or before.drop_cells()
        carry = partial(source.carrying, before=origin)
        if not source.has_columns_of(spec := carry(self.spec)):
            return type(self)(self.spec, self.picked, origin=origin)
        return type(self)(spec, self.picked and carry(self.picked), self.misses if has_same_cells else None)


@dataclass
class History:
    present: Choice | None = None
    undos: list[Choice] = field(default_factory=list)
    pins: dict[str, Choice] = field(default_factory=dict)
    # The last model of each target that was left for another.
    by_target: list[Choice] = field(default_factory=list)
    redos: list[Choice] = field(default_factory=list)  # What Undo took back, until the next edit.

    def remember(self, choice: Choice) -> None:
        if not self.undos or self.undos[-1].spec != choice.spec:
            self.undos = [*self.undos, choice][-_MOST_UNDOS:]

    def pin(self, choice: Choice) -> None:
        names = (f"pin {number}" for number in count(1))
        self.pins[next(name for name in names if name not in self.pins)] = choice

    def unpin(self, name: str) -> None:
        self.pins.pop(name, None)

    def rename_pin(self, old: str, text: str) -> None:
        new = " ".join(text.split())
        if not new or (new != old and new in self.pins):
            raise DataError("Each pinned model needs a name of its own.")
        self.pins = {new if name == old else name: choice for name, choice in self.pins.items()}

    def of_target(self, column: str) -> Choice | None:
        return next((choice for choice in self.by_target if choice.spec.target_column == column), None)

    def leave_target(self, choice: Choice) -> None:
        before = self.of_target(choice.spec.target_column)
        self.by_target = [*(other for other in self.by_target if other is not before), choice]

    def carried(self, carry: Callable[[Choice], Choice]) -> Self:
        return type(self)(
            self.present and carry(self.present),
            [carry(choice) for choice in self.undos],
            {name: carry(choice) for name, choice in self.pins.items()},
            [carry(choice) for choice in self.by_target],
            [carry(choice) for choice in self.redos],
        )
