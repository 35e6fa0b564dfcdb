"""One table or model file, with the choices made on it and the results worked out from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import pandas as pd

from linreg.api.fitting import fit_spec
from linreg.api.model import Model
from linreg.api.suggesting import suggest_instead
from linreg.app.case import Case
from linreg.app.history import Choice, History
from linreg.app.jobs import Unfinished, bare
from linreg.app.memo import Memo
from linreg.app.sources import File, SavedModel, Source
from linreg.descent.run import Descent
from linreg.errors import DataError
from linreg.model.opening import opening_features
from linreg.model.spec import FIND, Spec
from linreg.preparing.recipe import prepare
from linreg.terms import Category
from linreg.wording.notes import opening_notes

MOST_PINS = 6


@dataclass(frozen=True)
class Fitted:
    """A model with what has been worked out from it. A new model starts afresh, so nothing goes stale."""

    choice: Choice
    model: Model
    results: Memo = field(default_factory=lambda: Memo(32))
    runs: Memo = field(default_factory=lambda: Memo(16))


@dataclass(eq=False)
class Study:
    """Everything that belongs to one table, or to one model file without its table."""

    source: Source | SavedModel
    history: History = field(default_factory=History)
    defaults: Spec | None = None  # The choices it opened with, if they were not the visitor's.
    opening_notes: list[str] = field(default_factory=list)  # What those choices left out.
    displaced: Choice | None = None  # The visitor's choices, while the file is read without their columns.
    descent: Descent = field(default_factory=Descent)
    fitted: Fitted | None = None  # The last choices that could be fitted.
    refusal: DataError | Unfinished | None = None  # Why the present ones could not.
    searching: Choice | None = None  # The choices that a search has been asked to improve on.
    excluded_columns: list[str] = field(default_factory=list)  # Kept out of searches.
    pinned_runs: list[tuple[Spec, Descent]] = field(default_factory=list)
    own_theta: dict[str, float] = field(default_factory=dict)  # As typed on the Train page.
    house: Case = field(default_factory=Case)
    scenarios: dict[str, Case] = field(default_factory=dict)
    batch: File | None = None
    results: Memo = field(default_factory=lambda: Memo(4))
    tab_id: str | None = None  # The browser tab that owns it, if its source has a link.
    copy_number: int = 1  # Among the visitor's different files of one name.
    _tried: Choice | None = None

    def fork(self, tab_id: str) -> Self:
        """Return a copy for the browser tab `tab_id`. It shares only the table and the fitted model."""
        return replace(
            self,
            tab_id=tab_id,
            history=replace(self.history, pins=dict(self.history.pins)),
            searching=None,
            pinned_runs=list(self.pinned_runs),
            own_theta=dict(self.own_theta),
            scenarios=dict(self.scenarios),
            results=Memo(4),
        )

    def is_available_to(self, tab_id: str) -> bool:
        """Return whether the browser tab `tab_id` may edit it. All tabs share a study that has no link."""
        return not self.source.link or self.tab_id == tab_id

    @property
    def name(self) -> str:
        return self.source.name + (f" ({self.copy_number})" if self.copy_number > 1 else "")

    @property
    def data(self) -> Source | None:
        """None for a model file without its table."""
        return self.source if isinstance(self.source, Source) else None

    @property
    def choice(self) -> Choice | None:
        return self.history.present

    @property
    def spec(self) -> Spec | None:
        return self.choice.spec if self.choice else None

    @property
    def reading(self) -> Mapping[str, Any]:
        return self.source.reading

    @property
    def is_fitted(self) -> bool:
        return self.choice is self._tried or not self.data

    @property
    def holds_work(self) -> bool:
        """Whether there is anything in it that its address would not bring back."""
        made = (
            self.history.undos,
            self.history.redos,
            self.history.pins,
            self.pinned_runs,
            self.own_theta,
            self.house != Case(),
            self.scenarios,
            self.batch,
        )
        return not self.source.link or any(made)

    def suits(self, choice: Choice) -> bool:
        """Whether the table, as it is now read, has the columns."""
        return bool(self.data and not choice.origin and self.data.has_columns_of(choice.spec))

    def open_with_defaults(self, source: Source) -> None:
        self.history.present = self.defaults = None
        try:
            opening = source.opening
        except DataError as error:
            self.refusal = bare(error)
        else:
            self.history.present, self.defaults = Choice(opening.spec), opening.spec
            self.opening_notes = opening_notes(opening)

    def adopt(self, opened: Model, spec: Spec) -> None:
        """Take the choices that a model file holds. `spec` has its columns as this table spells them."""
        saved = opened.saved
        self.take(Choice(spec, spec, opened.source.validated) if saved.searched else Choice(spec))
        self.descent = saved.descent if self.can_run(saved.descent) else Descent()

    def can_run(self, descent: Descent) -> bool:
        return bool(self.data) or descent.method != "minibatch"

    def choose(self, spec: Spec) -> None:
        if self.choice and spec.target_column != self.choice.spec.target_column:
            self.history.leave_target(self.choice)
        self.take(self.choice.edited(spec.after(self.choice.spec)) if self.choice else Choice(spec))

    def edit_spec(self, edit: Callable[[Spec], Spec]) -> None:
        """Apply `edit` to the current spec. The spec that a widget was drawn with may predate other edits."""
        assert self.spec
        self.choose(edit(self.spec))

    def take(self, choice: Choice) -> None:
        before = self.fitted.choice if self.fitted and self.refusal else self.choice
        if before and before.spec != choice.spec:
            self.history.remember(before)
            self.history.redos = []
        self._make_present(choice)

    def _make_present(self, choice: Choice) -> None:
        if self.spec and self.spec.target != choice.spec.target:  # A typed theta is in the target's units.
            self.own_theta, self.descent = {}, replace(self.descent, start=())
        self.history.present = choice

    def use_pin(self, pin: Choice) -> None:
        """Columns that were derived since stay at hand."""
        self.take(replace(pin, spec=pin.spec.also_deriving(self.spec.derive if self.spec else ())))

    def retarget(self, column: str) -> None:
        """A target that was modelled before gets its own terms back."""
        if not (self.choice and self.data):
            return
        spec, earlier = self.choice.spec, self.history.of_target(column)
        spec = replace(spec, weights=None) if spec.weights == column else spec
        self.history.leave_target(self.choice)
        if earlier and self.suits(earlier):
            own = earlier.spec
            kept = replace(spec, target=own.target, features=own.features, group=own.group, time=own.time)
            kept = kept.with_conditions([*spec.conditions, *own.conditions_for_logs]).after(spec)
            self.take(earlier.edited(kept.also_deriving(own.essential.derive)))
            return
        group, time = (FIND if name == column else name for name in (spec.group, spec.time))
        opening = partial(opening_features, prepare(self.data.table.frame, spec.derive, spec.where))
        features = spec.without([column]).features
        if not features or spec.features == opening(spec.target_column):  # Nobody picked those.
            features = opening(column)
        self.take(Choice(replace(spec, target=column, features=features, group=group, time=time).after(spec)))

    @property
    def previous(self) -> Choice | None:
        """What Undo would bring back."""
        return self._find_restorable(self.history.undos)

    @property
    def undone(self) -> Choice | None:
        """What Redo would bring back."""
        return self._find_restorable(self.history.redos)

    def _find_restorable(self, stack: list[Choice]) -> Choice | None:
        return next(
            (choice for choice in stack[::-1] if choice.spec != self.spec and self.suits(choice)), None
        )

    def undo(self) -> None:
        if self.choice and (choice := self.previous):
            self.history.redos = [*self.history.redos, self.choice]
            self.history.undos = [other for other in self.history.undos if other is not choice]
            self._make_present(choice)

    def redo(self) -> None:
        if self.choice and (choice := self.undone):
            self.history.remember(self.choice)
            self.history.redos = [other for other in self.history.redos if other is not choice]
            self._make_present(choice)

    def return_to_fitted(self) -> None:
        if self.fitted:
            self.history.undos = [choice for choice in self.history.undos if choice is not self.fitted.choice]
            if self.choice and self.choice.spec.derive != self.fitted.choice.spec.derive:
                self.history.remember(self.choice)  # Those took some typing.
            self.history.present = self.fitted.choice

    def refit(self) -> None:
        choice, fitted = self.choice, self.fitted
        if choice and self.data and not self.is_fitted:
            try:
                if fitted and fitted.choice.spec == choice.spec:
                    self.fitted = replace(fitted, choice=choice)
                else:
                    self.fitted = Fitted(choice, fit_spec(self.data.table.frame, choice.spec))
                self.refusal = None
            except (DataError, Unfinished) as error:
                self.refusal = bare(error)
        self._tried = choice

    def try_again(self) -> None:
        self._tried = None
        for memo in (self.results, *((self.fitted.results, self.fitted.runs) if self.fitted else ())):
            memo.forget_failures()

    def ask_for_suggestion(self) -> None:
        self.searching = self.choice

    def search(self, source: Source, start: Choice) -> None:
        frame, spec = source.table.frame, start.spec
        # Terms that a search picked before would be flattered by validation, so they are no rival.
        rival = replace(spec, features=()) if start.picked else spec
        excluded_columns = self.get_excluded_columns(source, spec)
        found = suggest_instead(frame, rival, exclude_columns=excluded_columns)
        chosen = found.spec.after(spec)
        if found.is_searched:
            chosen = _with_common_baselines(frame, chosen)
        if self.choice is start:
            self.take(Choice(chosen, chosen if found.is_searched else None, found.errors, found))

    def get_excluded_columns(self, source: Source, spec: Spec) -> list[str]:
        """Return the columns to keep out of a search, as far as they still exist and are not the target."""
        names = {*source.kinds, *dict(spec.derive)} - {spec.target_column}
        return [name for name in self.excluded_columns if name in names]

    def reread(self, source: Source, before: Source) -> None:
        """Move everything over to another reading of the same file."""
        for choice in filter(None, [self.choice, *self.history.pins.values()]):
            if taken := source.taken_names(choice.spec):
                raise DataError(f"'{taken[0]}' is the name of a derived column. Give the table's another.")
        carry = partial(
            Choice.carried, source=source, before=before, has_same_cells=source.has_same_cells(before)
        )
        is_untouched = self.spec == self.defaults
        history, displaced = self.history.carried(carry), self.displaced and carry(self.displaced)
        wanted = displaced if is_untouched else history.present
        if displaced and not is_untouched:
            history.remember(displaced)
        self.pinned_runs = [(source.carrying(spec, before), descent) for spec, descent in self.pinned_runs]
        self.excluded_columns = [source.name_for(name, before=before) for name in self.excluded_columns]
        self.house = self.house.renamed(partial(source.name_for, before=before))
        self.scenarios = {
            name: case.renamed(partial(source.name_for, before=before))
            for name, case in self.scenarios.items()
        }
        self.source, self.history, self.results = source, history, Memo(4)
        self.fitted = self.refusal = self.displaced = None
        if wanted and self.suits(wanted):
            self.history.present, self.defaults = wanted, None
        else:
            self.displaced = wanted
            self.open_with_defaults(source)


def _with_common_baselines(frame: pd.DataFrame, spec: Spec) -> Spec:
    """A rare baseline gives the same predictions, but wide intervals."""
    model = fit_spec(frame, spec)
    for column in model.estimate.design.inputs:
        if column.levels:
            spec = spec.with_term(
                Category(column.name, column.show(model.profile.spans[column.name].typical))
            )
    return spec


def start_study(source: Source | SavedModel) -> Study:
    study = Study(source)
    if isinstance(source, Source):
        study.open_with_defaults(source)
    else:
        study.adopt(source.model, source.model.spec)
        assert study.choice
        study.fitted = Fitted(study.choice, source.model)
    return study
