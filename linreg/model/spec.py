"""What to fit: the arguments of `fit` as one frozen value, and the edits a user makes to them."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Literal, Self, get_args

import pandas as pd

from linreg.errors import DataError
from linreg.language.parser import parse
from linreg.language.syntax import Call, Name, names_in, write
from linreg.options import check_choice
from linreg.preparing.expressions.functions import HAS_LOG
from linreg.preparing.recipe import Derive, Recipe, all_of, conditions_of, namer, reworded
from linreg.solvers.penalties import Lasso, NoPenalty, Penalty
from linreg.terms import Feature, Interaction, Log, Term, as_term
from linreg.terms.formula import Formula
from linreg.terms.plain import renamed

Missing = Literal["drop", "median"]
FIND: Literal[True] = True  # For `group` and `time`: look for the column in the table.


@dataclass(frozen=True)
class Spec:
    target: Feature
    features: tuple[Feature, ...]
    intercept: bool = True
    penalty: Penalty = field(default_factory=NoPenalty)
    missing: Missing = "drop"
    exclude: tuple[Hashable, ...] = ()  # Index labels of rows to leave out.
    group: Literal[True] | str | None = FIND
    time: Literal[True] | str | None = FIND
    derive: Derive = ()
    where: str = ""
    weights: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.target, str | Integral | Log):
            raise DataError("The target must be a column's name, or Log of one.")
        check_choice("missing", self.missing, get_args(Missing))
        if any(isinstance(label, bool) for label in self.exclude):
            raise DataError("exclude takes index labels, not a mask. Pass frame.index[mask].")

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(map(as_term, self.features))

    @property
    def target_column(self) -> str:
        return self.target if isinstance(self.target, str) else as_term(self.target).inputs[0]

    @property
    def columns(self) -> list[str]:
        """All that it needs of a table."""
        recipe = Recipe(self.derive)
        return [name for name in recipe.behind([*self.uses, *recipe.trees]) if name not in recipe.trees]

    @property
    def uses(self) -> list[str]:
        """The columns, derived or not, that its terms, conditions and options name."""
        named = [name for name in (self.group, self.time, self.weights) if isinstance(name, str)]
        named += names_in(parse(self.where)) if self.where else []
        return [self.target_column, *(name for term in self.terms for name in term.inputs), *named]

    @property
    def essential(self) -> Self:
        """Without the derived columns that nothing uses. It gives the same model."""
        needed = Recipe(self.derive).behind(self.uses) if self.derive else []
        return replace(self, derive=tuple(pair for pair in self.derive if pair[0] in needed))

    def also_deriving(self, others: Derive) -> Self:
        """Where both have a name, its own expression stands."""
        return replace(
            self, derive=(*self.derive, *(pair for pair in others if pair[0] not in dict(self.derive)))
        )

    @property
    def formula(self) -> str:
        return str(Formula(self.target, self.features, self.intercept))

    def with_formula(self, formula: Formula) -> Self:
        return replace(self, target=formula.target, features=formula.features, intercept=formula.intercept)

    @property
    def conditions(self) -> list[str]:
        return conditions_of(self.where)

    def with_conditions(self, conditions: Iterable[str]) -> Self:
        return replace(self, where=all_of(conditions))

    @property
    def log_conditions(self) -> dict[str, str]:
        """For each column whose log it takes, the condition that leaves out the rows which have none."""
        logged = (name for term in (as_term(self.target), *self.terms) for name in term.positive_inputs)
        return {name: write(Call(HAS_LOG, (Name(name),))) for name in logged}

    @property
    def conditions_for_logs(self) -> list[str]:
        return [condition for condition in self.conditions if condition in self.log_conditions.values()]

    def after(self, before: Spec) -> Self:
        """Rows that were left out for a log come back when that log goes.

        A lasso's strength is in the target's units, so one that was set for another target is chosen anew.
        """
        idle = set(before.log_conditions.values()) - set(self.log_conditions.values())
        kept = [condition for condition in self.conditions if condition not in idle]
        spec = self.with_conditions(kept) if idle else self
        if (
            isinstance(self.penalty, Lasso)
            and self.penalty == before.penalty
            and self.target != before.target
        ):
            return replace(spec, penalty=replace(self.penalty, strength="auto"))
        return spec

    @property
    def log_target(self) -> bool:
        return isinstance(self.target, Log)

    @property
    def main_terms(self) -> dict[str, Feature]:
        """Each column's own term, by column."""
        own = (term for term in self.features if not isinstance(term, Interaction))
        return {name: term for term in own for name in as_term(term).inputs}

    @property
    def interactions(self) -> tuple[Interaction, ...]:
        return tuple(term for term in self.features if isinstance(term, Interaction))

    def with_term(self, new: Feature) -> Self:
        """Give a column a new form, in its own term and in its interactions."""

        def swap(old: Feature) -> Feature:
            if isinstance(old, Interaction):
                return Interaction(swap(old.first), swap(old.second))
            return old if set(as_term(old).inputs).isdisjoint(as_term(new).inputs) else new

        return replace(self, features=tuple(dict.fromkeys([*map(swap, self.features), new])))

    def without(self, columns: Iterable[str]) -> Self:
        gone = set(columns)
        return replace(
            self, features=tuple(term for term in self.features if gone.isdisjoint(as_term(term).inputs))
        )

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        group, time = (
            name if name is FIND or name is None else new_name(name) for name in (self.group, self.time)
        )
        features = tuple(dict.fromkeys(renamed(feature, new_name) for feature in self.features))
        return replace(
            self,
            target=renamed(self.target, new_name),
            features=features,
            group=group,
            time=time,
            derive=tuple((name, reworded(text, new_name)) for name, text in self.derive),
            where=reworded(self.where, new_name) if self.where.strip() else "",
            weights=None if self.weights is None else new_name(self.weights),
        )

    def for_table(self, frame: pd.DataFrame) -> Self:
        """With each name as the table spells it. A column that it lacks is refused."""
        spec = self.renamed(namer(frame, self.derive))
        Recipe(spec.derive).check_order()
        return spec

    def without_derived(self, name: str) -> Self:
        """Its terms go with it. Anything else that needs it must be changed first."""
        rest = replace(self.without([name]), derive=tuple(pair for pair in self.derive if pair[0] != name))
        if name in rest.columns:
            raise DataError(
                f"'{name}' is still used by the target, a condition, an option or another column."
            )
        return rest

    def excluding(self, labels: Iterable[Hashable]) -> Self:
        return replace(self, exclude=tuple(dict.fromkeys([*self.exclude, *labels])))
