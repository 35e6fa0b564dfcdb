"""One browser tab: the study that it shows, and what it has asked for."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from linreg.api.fitting import fit_spec
from linreg.api.model import Model
from linreg.app.history import Choice
from linreg.app.jobs import Job, Unfinished, bare
from linreg.app.shelf import Shelf
from linreg.app.sources import File, SavedModel, Source, read
from linreg.app.study import Study, start_study
from linreg.errors import DataError
from linreg.reading import AmbiguousFile


@dataclass(eq=False)
class Workspace:
    shelf: Shelf
    study: Study
    waiting: File | None = None
    unread: tuple[File, DataError] | None = None
    messages: list[str] = field(default_factory=list)
    views: dict[str, Any] = field(default_factory=dict)  # Display options, such as a chart's scale.
    address: dict[str, str] = field(default_factory=dict)  # The query that the tab was last given.
    tab_id: str = field(default_factory=lambda: secrets.token_hex(8))

    def show(self, study: Study) -> None:
        self.study, self.unread = study, None
        self.acquire_study()

    def acquire_study(self) -> None:
        """Make `study` the shelf's most recent. If another tab owns it, continue on a fork."""
        if not self.study.is_available_to(self.tab_id):
            self.study = self.study.fork(self.tab_id)
        self.shelf.put(self.study)

    def open(self, file: File) -> None:
        self.waiting = file

    def open_upload(self, name: str, data: bytes) -> None:
        file = File(name, data)
        if study := self.shelf.of_same_upload(file, self.tab_id):
            self.show(study)
        else:
            self.open(file)

    def open_sheet(self, file: File, sheet: str) -> None:
        if study := self.shelf.of_sheet(file, sheet, self.tab_id):
            self.show(study)
        else:
            self.open(replace(file, reading={"sheet": sheet}))

    def open_public(self, source: Source | SavedModel) -> None:
        self.show(self.shelf.of_public(source, self.tab_id))

    def move_on(self) -> None:
        """From a file that could not be read. One that only awaits an answer is kept."""
        if self.unread and not isinstance(self.unread[1], AmbiguousFile):
            self.unread = None

    def while_unchanged(self) -> Callable[[], bool]:
        """Tells a job whether the tab still shows the model that it was started for."""
        study, choice = self.study, self.study.choice
        return lambda: self.study is study and study.choice is choice and not self.waiting

    def next_job(self) -> Job | None:
        """What has to be done before a page can be drawn."""
        study, start = self.study, self.study.searching
        if file := self.waiting:
            reading = partial(self._read_waiting, file)
            return Job("Reading the file", file, reading, lambda: self.waiting is file, is_timed=False)
        if study.data and start and start is study.choice:
            searching = partial(self._search, study, study.data, start)
            return Job(
                "Trying columns, logs and categories", (study, start), searching, self.while_unchanged()
            )
        if not study.is_fitted:
            return Job("Fitting", study.choice, study.refit, self.while_unchanged())
        return None

    def _search(self, study: Study, source: Source, start: Choice) -> None:
        try:
            study.search(source, start)
        except (DataError, Unfinished) as error:
            self.messages.append(str(error))
        study.searching = None

    def _read_waiting(self, file: File) -> None:
        try:
            self._read(file)
        except DataError as error:
            self.unread = file, bare(error)
        except Unfinished as error:
            self.messages.append(f"{file.name} was not read. {error}")
        if self.waiting is file:
            self.waiting = None

    def _read(self, file: File) -> None:
        old = self.study.source
        # Cached, so that a file which turns out not to be the model's own table is not parsed again.
        plainly = cache(partial(read, file))
        if isinstance(old, SavedModel) and self._restore(file, plainly, old.model):
            return
        source = plainly()
        if isinstance(source, SavedModel):
            if not (isinstance(old, Source) and self._restore(old.file, lambda: old, source.model)):
                self.show(start_study(source))
        elif (same := self.shelf.of_sheet(file, source.table.layout.sheet, self.tab_id)) and same.data:
            same.reread(source, same.data)
            self.show(same)
        else:
            self.show(start_study(source))
            if isinstance(old, SavedModel) and source.has_columns_of(old.model.spec):
                self._borrow_terms(source, old.model)

    def _borrow_terms(self, source: Source, opened: Model) -> None:
        taken = source.taken_names(opened.spec)
        derive = tuple(pair for pair in opened.spec.derive if pair[0] not in taken)
        spec = source.applying(replace(opened.spec, exclude=(), derive=derive))
        self.study.history.present = Choice(spec, spec if opened.saved.searched else None)
        self.study.descent = opened.saved.descent
        self.messages.append(
            "This is not the table that the model file was fitted on. Its terms were fitted again "
            "here, so theta differs from the saved one."
        )

    def _restore(self, file: File, as_given: Callable[[], Source | SavedModel], opened: Model) -> bool:
        """Another table may merely share the column names, so only one that gives this very model counts."""
        with suppress(DataError):
            reading = opened.saved.reading or file.reading
            source = as_given() if reading == file.reading else read(replace(file, reading=reading))
            if not isinstance(source, Source):
                return False
            model = fit_spec(source.table.frame, opened.spec)
            ours, theirs = model.theta_scaled, opened.theta_scaled
            if ours.index.equals(theirs.index) and np.allclose(ours, theirs, 1e-7, 1e-9 * theirs.abs().max()):
                study = self.shelf.of_sheet(file, source.table.layout.sheet, self.tab_id) or start_study(
                    source
                )
                if study.data and study.data is not source:
                    study.reread(source, study.data)
                study.adopt(opened, model.spec)
                self.show(study)
                self.messages.append("The model file and the table match, so the choices were restored.")
                return True
        return False
