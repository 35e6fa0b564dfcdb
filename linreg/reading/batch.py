"""A batch as it was typed, and the rows and cells of it that could not be read."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from linreg.reading.grid import Grid
from linreg.reading.options import EVERY_COLUMN, Options
from linreg.reading.table import ReadErrors, Table
from linreg.reading.values import are_gaps
from linreg.text import distinct

_EXTRA_FIELDS = "extra fields"


def attach_source_cells(table: Table, body: Grid, file_grid: Grid, options: Options) -> Table:
    """Return `table` with `written` and `read_errors`. `body` is its part of `file_grid`, before typing."""
    columns = (
        cells.to_pandas() if cells.type != pa.string() else pd.array(cells, dtype="str")
        for cells in body.columns
    )
    written = pd.DataFrame(dict(zip(table.headings.values(), columns, strict=True)), copy=False)
    errors = ReadErrors(_find_unreadable_cells(table, written, options))
    # Empty lines are skipped earlier, so an empty row is a line whose fields did not match the header's.
    if file_grid.fields is not None and (is_malformed := body.empty_rows()).any():
        positions = np.searchsorted(file_grid.lines, body.lines[is_malformed])
        field_counts = file_grid.fields[positions]
        written = _restore_fields(written, is_malformed, file_grid.keep(positions), table.layout.separator)
        malformed_lines = {
            count: file_grid.lines[positions][field_counts == count] for count in set(field_counts.tolist())
        }
        errors = replace(errors, malformed_lines=malformed_lines)
    return replace(table, written=written, read_errors=errors)


def _find_unreadable_cells(table: Table, written: pd.DataFrame, options: Options) -> dict[str, np.ndarray]:
    """Return, by column, the lines whose cell has no value and is neither blank nor a missing marker."""
    unreadable_lines, spellings = {}, table.spellings
    for name, heading in table.headings.items():
        spelling = spellings[name]
        is_lost = (table.frame[name].isna() & written[heading].notna()).to_numpy()
        if spelling.kind != "text" and is_lost.any():
            markers = (*options.missing.get(EVERY_COLUMN, ()), *(options.of("missing", name, heading) or ()))
            is_gap = are_gaps(
                written[heading][is_lost], replace(spelling, missing=spelling.missing + markers)
            )
            unreadable_lines[name] = table.lines[is_lost][~is_gap]
    return unreadable_lines


def _restore_fields(
    written: pd.DataFrame, is_malformed: np.ndarray, rows: Grid, separator: str | None
) -> pd.DataFrame:
    """Put the fields of `rows` back in order. Those past the last column go into one more column."""
    assert rows.fields is not None
    width, restored = written.shape[1], written.copy()
    for position, cells in enumerate(rows.columns[:width]):
        restored.iloc[is_malformed, position] = cells.to_pylist()
    if rows.fields.max() > width and len(rows.columns) > width:
        surplus = zip(*(cells.to_pylist() for cells in rows.columns[width:]), strict=True)
        delimiter = separator if separator and len(separator) == 1 else " "
        restored.loc[is_malformed, distinct([*written, _EXTRA_FIELDS])[-1]] = [
            delimiter.join(field or "" for field in fields).rstrip(delimiter) for fields in surplus
        ]
    return restored
