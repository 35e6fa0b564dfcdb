"""`read_table`: the steps from a file to a table."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Protocol

import numpy as np

from linreg import limits
from linreg.effort import overseer
from linreg.errors import DataError
from linreg.reading.batch import attach_source_cells
from linreg.reading.cells.frame import typed_frame
from linreg.reading.cells.markers import ask_about_markers
from linreg.reading.formats import read_contents
from linreg.reading.grid import Grid
from linreg.reading.layout.cutting import Cut, cut_table
from linreg.reading.layout.names import column_names
from linreg.reading.layout.totals import find_totals
from linreg.reading.options import Options, markers_by_column
from linreg.reading.receipt import Receipt, on_lines
from linreg.reading.spelling import CellKind, Mark, Spelling, spellings_of
from linreg.reading.table import Question, Table
from linreg.several import several
from linreg.text import counted

Source = str | os.PathLike | BinaryIO | bytes
_BYTES_PER_CELL = 20  # As text, and then as a value.


class Spelled(Protocol):
    """A model or a table."""

    @property
    def spellings(self) -> Mapping[str, Spelling]: ...


def read_table(
    source: Source,
    *,
    separator: str | None = None,
    decimal: Mark | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    sheet: str | int | None = None,
    block: int | str | None = None,
    skip_rows: Iterable[int] = (),
    keep_totals: bool | None = None,
    keep_hidden: bool | None = None,
    names: Mapping[str, str] | None = None,
    types: Mapping[str, CellKind] | None = None,
    units: Mapping[str, str] | None = None,
    missing: Iterable[str] | Mapping[str, Iterable[str]] = (),
    day_first: bool | None = None,
    first_year: int | None = None,
    like: Spelled | None = None,
) -> Table:
    """Read a table from a file. Whatever is not given is worked out from the content.

    Raises DataError for a file that cannot be used, and its subclass AmbiguousFile where only the user
    can tell what the numbers mean. docs/files.md describes the options.
    """
    if like is not None and not hasattr(like, "spellings"):
        raise DataError("like must be a model, or a table that read_table returned.")
    options = Options(
        separator=separator,
        decimal=decimal,
        encoding=encoding,
        header_row=header_row,
        sheet=sheet,
        block=block,
        skip_rows=several(skip_rows),
        keep_totals=keep_totals,
        keep_hidden=keep_hidden,
        names=names or {},
        types=types or {},
        units=units or {},
        missing=markers_by_column(missing),
        day_first=day_first,
        first_year=first_year,
        like=None if like is None else like.spellings,
    )
    receipt = Receipt()
    contents = read_contents(_read_bytes(source), options, receipt)
    layout, grid = contents.layout, _without_skipped(contents.grid, options, receipt)
    if contents.names is None:
        cut = cut_table(grid, layout.separator, options, receipt)
    else:
        cut = Cut(grid, contents.names, layout.header_row)
    body = _without_hidden(cut.body, contents.hidden_lines, options, receipt)
    headings = column_names(cut.header, options, receipt)

    overseer().reserve(_BYTES_PER_CELL * len(body.lines) * len(headings))
    frame, cell_receipt = typed_frame(body, headings, layout.separator, options)
    if layout.format in ("text", "workbook") and not keep_totals:
        totals = find_totals(body, frame, keep_totals is False, receipt)
        if totals.any():  # Their labels may have made a column text, so start afresh.
            body = body.keep(np.flatnonzero(~totals))
            frame, cell_receipt = typed_frame(body, headings, layout.separator, options)
    receipt.include(cell_receipt)
    for question in ask_about_markers(frame, options):
        receipt.ask(question)

    marks = Counter(spelling.decimal for spelling in spellings_of(frame).values())
    decimal = decimal or ("," if marks[","] > marks["."] else ".")
    table = Table(
        frame,
        receipt.sentences(),
        body.lines,
        replace(layout, decimal=decimal, header_row=cut.header_row, block=cut.block),
        receipt.questions,
        headings,
        contents.sheets,
        dict(cut.blocks),
    )
    return table if like is None else attach_source_cells(table, body, grid, options)


def _read_bytes(source: Source) -> bytes:
    most = limits.MAX_MEGABYTES * 2**20
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                return _read_bytes(file)
        except OSError as error:
            raise DataError(f"Cannot open {os.fspath(source)!r:.200}: {error.strerror}.") from error
    too_large = f"The file is over the limit of {limits.MAX_MEGABYTES:,} MB. Keep fewer rows or columns."
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif not source.seekable():
        data = source.read(most + 1)
    elif source.seek(0, os.SEEK_END) > most:
        raise DataError(too_large)
    else:
        source.seek(0)  # An upload is read again whenever an option changes.
        data = source.read()
    if not isinstance(data, bytes):
        raise DataError('The file is open in text mode. Open it with "rb", or pass its path.')
    if len(data) > most:
        raise DataError(too_large)
    return data


def _without(grid: Grid, lines: Sequence[int], what: str, receipt: Receipt) -> Grid:
    is_skipped = np.isin(grid.lines, lines)
    if is_skipped.all():
        raise DataError(f"No row is left without {what}.")
    receipt.skipped(what, grid.lines[is_skipped])
    return grid.keep(np.flatnonzero(~is_skipped))


def _without_skipped(grid: Grid, options: Options, receipt: Receipt) -> Grid:
    return (
        _without(grid, options.skip_rows, "the rows that you chose", receipt) if options.skip_rows else grid
    )


def _without_hidden(body: Grid, hidden: Sequence[int], options: Options, receipt: Receipt) -> Grid:
    lines = body.lines[np.isin(body.lines, hidden)]
    if len(lines) and options.keep_hidden is False:
        return _without(body, hidden, "the hidden rows", receipt)
    if len(lines) and options.keep_hidden is None:
        text = f"The sheet has {counted(len(lines), 'hidden row')}: {on_lines(lines)}."
        choices: dict[str, object] = {"Use hidden rows too": True, "Skip hidden rows": False}
        receipt.ask(Question(text, "keep_hidden", choices, "Use hidden rows too"))
    return body
