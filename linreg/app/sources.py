"""Where a table comes from: a visitor's upload, a sample, or the host's own file."""

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linreg import limits
from linreg.api.model import Model
from linreg.errors import DataError
from linreg.model.opening import Opening, opening_choices
from linreg.model.spec import Spec
from linreg.model.training import Training
from linreg.preparing.columns import Kind, kind_of
from linreg.preparing.lookup import Lookup
from linreg.reading import Table, read_table
from linreg.samples import sample_path
from linreg.storage.saved import looks_like_model

OWNER_VARIABLE = "LINREG_FILE"
OWNER = "host"  # What an address calls the host's file.
SAMPLES = {"king-county": "King County house sales", "fifty-houses": "Fifty houses"}
_OPENING_CHOICES = {"king-county": Spec("price", ("size", "bedrooms", "floors", "age"))}


@dataclass(frozen=True, eq=False)
class File:
    name: str
    data: bytes
    reading: Mapping[str, Any] = field(default_factory=dict)  # Overrides for `read_table`.
    public: str | None = None  # Its name in an address, if every visitor may see it.
    sheets: Mapping[str, str] = field(default_factory=dict)  # `Table.sheets`, once a sheet has been picked.


@dataclass(frozen=True, eq=False)
class Source:
    file: File
    table: Table

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def reading(self) -> Mapping[str, Any]:
        return self.file.reading

    def line_of(self, training: Training, row: int) -> str:
        """A training row, by its line in the file."""
        return f"line {self.table.lines[training.labels[row]]:,}"

    @property
    def link(self) -> str | None:
        """An address holds no reading overrides, so a table that has some cannot be linked to."""
        return None if self.file.reading else self.file.public

    def applying(self, spec: Spec) -> Spec:
        """Choices made elsewhere, for this table. A column that it lacks is refused; a row is passed over."""
        frame = self.table.frame
        exclude = tuple(row for row in spec.exclude if row in frame.index)
        return replace(spec, exclude=exclude).for_table(frame)

    def has_columns_of(self, spec: Spec) -> bool:
        lookup = Lookup(self.table.frame)
        return all(name in lookup for name in spec.columns)

    def taken_names(self, spec: Spec) -> list[str]:
        """Those of its derived columns that this table has itself."""
        lookup = Lookup(self.table.frame)
        return [name for name, _ in spec.derive if name in lookup]

    def name_for(self, old: str, before: Source) -> str:
        """A column of an earlier reading of this file, by its heading or else by its place."""
        names = {heading: name for name, heading in self.table.headings.items()}
        if old not in before.table.headings:
            return old
        if before.table.headings[old] in names:
            return names[before.table.headings[old]]
        is_same_table = self.table.layout.block == before.table.layout.block
        if is_same_table and len(names) == len(before.table.headings):
            return list(self.table.headings)[list(before.table.headings).index(old)]
        return old

    def carrying(self, spec: Spec, before: Source) -> Spec:
        """Choices made on an earlier reading of this file, whose columns and rows may since have moved."""
        excluded = np.flatnonzero(np.isin(self.table.lines, before.table.lines[np.array(spec.exclude, int)]))
        derived = dict(spec.derive)
        spec = spec.renamed(lambda old: old if old in derived else self.name_for(old, before))
        return replace(spec, exclude=tuple(excluded.tolist()))

    def drop_cells(self) -> Source:
        """Return a copy with only what `carrying` needs of an earlier reading, so that the frame is freed."""
        return Source(self.file, replace(self.table, frame=pd.DataFrame()))

    def has_same_cells(self, other: Source) -> bool:
        """Return whether the two readings differ at most in their column names."""
        frame, other_frame = self.table.frame, other.table.frame
        return frame.shape == other_frame.shape and frame.equals(other_frame.set_axis(frame.columns, axis=1))

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {name: kind_of(cells) for name, cells in self.table.frame.items()}

    @cached_property
    def opening(self) -> Opening:
        chosen = _OPENING_CHOICES.get(self.link or "")
        return Opening(chosen, {}, [], []) if chosen else opening_choices(self.table.frame)


@dataclass(frozen=True, eq=False)
class SavedModel:
    name: str
    model: Model
    link: str | None

    @property
    def reading(self) -> Mapping[str, Any]:
        return self.model.saved.reading


_PUBLIC: list[Source | SavedModel] = []


def read(file: File) -> Source | SavedModel:
    if looks_like_model(file.data):
        return SavedModel(file.name, Model.from_json(file.data), file.public)
    return Source(file, read_table(file.data, **file.reading))


def _published[Public: Source | SavedModel](source: Public) -> Public:
    _PUBLIC.append(source)
    return source


def public_sources() -> list[Source | SavedModel]:
    """Those read so far. They are the only things that visitors share."""
    return list(_PUBLIC)


@functools.lru_cache(maxsize=len(SAMPLES))
def sample(name: str) -> Source:
    data = sample_path(name).read_bytes()
    return _published(Source(File(SAMPLES[name], data, public=name), read_table(data)))


@functools.lru_cache(maxsize=1)
def _read_public(path: Path) -> Source | SavedModel:
    try:
        with path.open("rb") as stream:
            data = stream.read(limits.MAX_MEGABYTES * 2**20 + 1)
    except OSError as error:
        raise DataError(f"{path.name} cannot be opened: {error.strerror}.") from error
    return _published(read(File(path.name, data, public=OWNER)))


def read_owner_file(path: Path) -> Source | SavedModel:
    return _read_public(path.resolve())


def owner() -> Source | SavedModel | None:
    path = os.environ.get(OWNER_VARIABLE)
    return read_owner_file(Path(path)) if path else None
