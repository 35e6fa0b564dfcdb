"""Derived columns and conditions on rows: what they need, and a table with them applied."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from linreg import limits
from linreg.effort import overseer
from linreg.errors import DataError
from linreg.language.parser import parse
from linreg.language.syntax import (
    Call,
    Name,
    Node,
    functions_in,
    names_in,
    operands,
    pointing,
    with_names,
    write,
)
from linreg.preparing.expressions.evaluation import AbsentLevel, Evaluator, Learned
from linreg.preparing.expressions.functions import FUNCTIONS
from linreg.preparing.expressions.value import Value, column_value
from linreg.preparing.lookup import Lookup
from linreg.text import match_key

Derive = tuple[tuple[str, str], ...]  # Each new column's name and expression, in order.
_SMOOTH = {"+", "-", "*", "/", "^", "negative", *(name for name in FUNCTIONS if FUNCTIONS[name].is_smooth)}


def conditions_of(where: str) -> list[str]:
    return [write(part) for part in operands(parse(where), "and")] if where.strip() else []


def all_of(conditions: Iterable[str]) -> str:
    parts = tuple(dict.fromkeys(part for text in conditions for part in operands(parse(text), "and")))
    return write(Call("and", parts)) if len(parts) > 1 else "".join(map(write, parts))


def reworded(text: str, new_name: Callable[[str], str]) -> str:
    """An expression in its standard form, with each column under its new name."""
    with pointing(text):
        return write(with_names(parse(text), new_name))


@dataclass(frozen=True)
class Recipe:
    """How the derived columns follow from a table's own, in training and for every new house."""

    derive: Derive = ()
    learned: Learned = field(default_factory=Learned)

    @cached_property
    def trees(self) -> dict[str, Node]:
        if len(self.derive) > limits.MAX_DERIVED:
            raise DataError(f"Up to {limits.MAX_DERIVED} columns can be derived.")
        return {name: parse(text) for name, text in self.derive}

    def check_order(self) -> None:
        later = list(self.trees)
        for name, tree in self.trees.items():
            if early := set(later).intersection(names_in(tree)):
                raise DataError(f"'{name}' uses '{min(early)}', which must be derived before it.")
            later.remove(name)

    def has_lag(self, name: str) -> bool:
        return name in self.trees and "lag" in functions_in(self.trees[name])

    def is_smooth(self, name: str) -> bool:
        return name in self.trees and functions_in(self.trees[name]) <= _SMOOTH

    def behind(self, names: Iterable[str], goes_into: Callable[[str], bool] = lambda _: True) -> list[str]:
        """These columns, and all that they follow from."""
        found = dict.fromkeys(names)
        for name in reversed(self.trees):
            if name in found and goes_into(name):
                found |= dict.fromkeys(names_in(self.trees[name]))
        return list(found)

    def asked_for(self, names: Iterable[str]) -> list[str]:
        """What a new house must give for these. One row has no past, so it gives a lag itself."""
        behind = (each for name in names for each in self.behind([name], lambda its: not self.has_lag(its)))
        return [name for name in dict.fromkeys(behind) if name not in self.trees or self.has_lag(name)]

    def using(self, column: str) -> list[str]:
        """The derived columns that follow from a row's own value of this one, and not only its past."""
        found = [column]
        for name, tree in self.trees.items():
            if not _present_names(tree).isdisjoint(found):
                found.append(name)
        return found[1:]

    def recomputed(self, name: str, numbers: Callable[[str], np.ndarray]) -> np.ndarray:
        """A smooth column, from other values of those that it names. Their shapes need only broadcast."""
        return Evaluator(lambda source: Value("number", numbers(source)), self.learned)(
            self.trees[name]
        ).cells

    def applied(self, houses: pd.DataFrame, wanted: Iterable[str]) -> pd.DataFrame:
        """New houses with the wanted derived columns."""
        return self._work_on(houses, wanted).added_to(houses) if self.derive else houses

    def test(self, condition: str, houses: pd.DataFrame) -> np.ndarray | None:
        """1 where it holds, 0 where not, and NaN for a missing cell. None if they lack one of its columns."""
        tree, lookup = parse(condition), Lookup(houses)
        if not all(name in lookup or self._can_derive(name, lookup) for name in names_in(tree)):
            return None
        with pointing(condition):
            holds = self._work_on(houses, names_in(tree)).evaluate(tree).as_kind("condition")
        return np.broadcast_to(holds.cells, len(houses))

    def _can_derive(self, name: str, lookup: Lookup) -> bool:
        behind = self.behind([name], lambda its: its == name or its not in lookup)
        return name in self.trees and all(source in lookup or source in self.trees for source in behind)

    def _work_on(self, houses: pd.DataFrame, wanted: Iterable[str]) -> _Work:
        """A derived column that the houses give themselves stands only if it cannot be worked out."""
        lookup = Lookup(houses)

        def is_derived(name: str) -> bool:
            if name not in lookup:
                return name in self.trees
            return not self.has_lag(name) and self._can_derive(name, lookup)

        def read(name: str) -> Value:
            if spelling := self.learned.spellings.get(name):
                return column_value(lookup.as_trained(name, spelling), spelling)
            cells = lookup.series(name)
            return column_value(cells, lookup.spelling(name, cells))

        needed = [name for name in self.behind(wanted, is_derived) if is_derived(name)]
        for name in needed:
            if self.has_lag(name) and not self._can_derive(name, lookup):
                raise DataError(
                    f"Give '{name}' as a column, or earlier rows too with those that it is a lag of."
                )
        work = _Work(self, read)
        work.derive(needed)
        return work


def _present_names(node: Node) -> set[str]:
    if isinstance(node, Call) and node.function != "lag":
        return set().union(*map(_present_names, node.arguments))
    return {node.name} if isinstance(node, Name) else set()


class _Work:
    """The columns derived so far."""

    def __init__(self, recipe: Recipe, read: Callable[[str], Value]) -> None:
        self._recipe, self._derived = recipe, dict[str, Value]()
        self.evaluate = Evaluator(lambda name: self._derived.get(name) or read(name), recipe.learned)

    def derive(self, names: Iterable[str]) -> None:
        wanted = set(names).difference(self._derived)
        for name, text in self._recipe.derive:
            if name in wanted:
                with pointing(text):
                    self._derived[name] = self.evaluate(self._recipe.trees[name])

    def added_to(self, frame: pd.DataFrame) -> pd.DataFrame:
        names = [name for name in self._recipe.trees if name in self._derived]
        new = pd.DataFrame(
            {name: self._derived[name].series(len(frame)).array for name in names}, frame.index
        )
        both = pd.concat([frame.drop(columns=names, errors="ignore"), new], axis=1)
        both.attrs = frame.attrs
        return both


@dataclass(frozen=True)
class Prepared:
    frame: pd.DataFrame  # All the table's rows, with the derived columns last.
    recipe: Recipe
    kept: np.ndarray  # Which rows meet every condition.
    removed: dict[str, int]  # By condition: the rows that fail it, of those that met the ones before.
    absent: list[AbsentLevel]


def namer(frame: pd.DataFrame, derive: Derive) -> Callable[[str], str]:
    """From any spelling of a column's name, derived or not, to its own."""
    taken = set(map(match_key, frame.columns)) if derive else set()
    for name, _ in derive:
        if not name.strip() or match_key(name) in taken:
            raise DataError(
                f"A derived column needs a name of its own, and '{name}' is not one. Pick another."
            )
        taken.add(match_key(name))
    return Lookup(pd.DataFrame(columns=[*frame.columns, *dict(derive)]) if derive else frame).name


def prepare(frame: pd.DataFrame, derive: Derive = (), where: str = "") -> Prepared:
    """The expressions must use the frame's own spelling of each name."""
    recipe, kept = Recipe(derive), np.ones(len(frame), bool)
    if not (derive or where):
        return Prepared(frame, recipe, kept, {}, [])
    overseer().reserve(8 * len(frame) * (2 * len(derive) + 8))
    lookup, removed = Lookup(frame), {}

    def read(name: str) -> Value:
        cells = lookup.series(name)
        return column_value(cells, recipe.learned.spellings.setdefault(name, lookup.spelling(name, cells)))

    work = _Work(recipe, read)
    work.evaluate.counted = kept.copy()
    for text in conditions_of(where):
        work.derive(recipe.behind(names_in(tree := parse(text))))
        with pointing(text):
            holds = work.evaluate(tree).as_kind("condition").cells == 1
        removed[text] = int(np.count_nonzero(kept & ~holds))
        kept &= holds
    work.evaluate.counted = kept  # A level is rare or not among the rows that are kept.
    work.derive(recipe.trees)
    return Prepared(work.added_to(frame), recipe, kept, removed, work.evaluate.absent)
