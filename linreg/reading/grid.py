"""Cells before they have types: what all formats have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg import limits
from linreg.errors import DataError
from linreg.reading.spelling import CellKind
from linreg.reading.table import Layout

SAMPLE_CELLS = 1_000


@dataclass(frozen=True)
class Grid:
    columns: list[pa.ChunkedArray]  # Text, unless the format has types. An empty cell is null.
    lines: np.ndarray  # (rows,)
    fields: np.ndarray | None = None  # (rows,) how many fields each line of a text file has
    stored: np.ndarray | None = None  # (rows, columns) the cells that the file holds as numbers
    unended_line: int | None = None  # The last line of a text file, if no line end follows it.
    declared: dict[int, CellKind] = field(default_factory=dict)  # What the file says some columns hold.
    # The stored values of the columns that were decoded: codes, period counts, or times with a zone.
    raw: dict[int, pa.ChunkedArray] = field(default_factory=dict)
    labels: dict[int, dict[float | str, str]] = field(default_factory=dict)  # Value labels, by code.

    def keep(self, rows: np.ndarray) -> Grid:
        """The rows at these positions, which must ascend."""
        is_one_run = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        part = slice(rows[0], rows[-1] + 1) if is_one_run else rows  # A slice needs no copy.
        columns = [column[part] if is_one_run else column.take(rows) for column in self.columns]
        fields, stored = (None if whole is None else whole[part] for whole in (self.fields, self.stored))
        raw = {index: values.take(rows) for index, values in self.raw.items()}
        return replace(self, columns=columns, lines=self.lines[part], fields=fields, stored=stored, raw=raw)

    def select(self, positions: Sequence[int]) -> Grid:
        return replace(
            self,
            columns=[self.columns[position] for position in positions],
            stored=None if self.stored is None else self.stored[:, list(positions)],
            declared={new: self.declared[old] for new, old in enumerate(positions) if old in self.declared},
            raw={new: self.raw[old] for new, old in enumerate(positions) if old in self.raw},
            labels={new: self.labels[old] for new, old in enumerate(positions) if old in self.labels},
        )

    def rows(self, positions: np.ndarray) -> list[list[str]]:
        """The trimmed cells of a few rows."""
        if not len(positions):
            return []
        span = slice(positions[0], positions[-1] + 1)  # Slicing first spares joining a column's chunks.
        within = pa.array(positions - positions[0])
        columns = [column[span].take(within).to_pylist() for column in self.columns]
        return [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]

    def rows_equal_to(self, cells: Sequence[str]) -> np.ndarray:
        equal = np.ones(len(self.lines), bool)
        for column, cell in zip(self.columns, cells, strict=False):
            if equal.any():
                candidates = column if equal.all() else column.filter(equal)
                equal[equal] = mask(pc.equal(pc.ascii_trim_whitespace(candidates), cell), null=not cell)
        return equal

    def empty_rows(self) -> np.ndarray:
        return self.rows_equal_to([""] * len(self.columns))


@dataclass(frozen=True)
class Contents:
    """What every format makes of a file."""

    grid: Grid
    layout: Layout
    names: list[str] | None = None  # Without them, the table has yet to be found in the grid.
    sheets: dict[str, str] = field(default_factory=dict)  # Each sheet's size, in words.
    hidden_lines: Sequence[int] = ()


def mask(flags: pa.ChunkedArray, null: bool = False) -> np.ndarray:
    return (flags.fill_null(null) if flags.null_count else flags).to_numpy(zero_copy_only=False)


def matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return mask(pc.match_substring_regex(cells, f"(?i)^(?:{pattern})$"))


def contains(cells: pa.ChunkedArray, text: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, text)).as_py())


def blanked(cells: pa.ChunkedArray, where: np.ndarray) -> pa.ChunkedArray:
    return pc.if_else(where, pa.scalar(None, cells.type), cells) if where.any() else cells


def sample(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Filled cells in ten runs spread over the column."""
    filled = cells.drop_null() if cells.null_count else cells
    if len(filled) <= SAMPLE_CELLS:
        return filled
    runs = (filled.slice(len(filled) * tenth // 10, SAMPLE_CELLS // 10) for tenth in range(10))
    return pa.chunked_array([pa.concat_arrays([chunk for run in runs for chunk in run.chunks])])


def check_size(rows: int, columns: int) -> None:
    if columns > limits.MAX_COLUMNS:
        raise DataError(
            f"The table has {columns:,} columns and the limit is {limits.MAX_COLUMNS:,}. "
            "Remove the columns that you do not need."
        )
    if rows * columns > limits.MAX_CELLS:
        raise DataError(
            f"The table has {rows:,} rows of {columns:,} columns and the limit is "
            f"{limits.MAX_CELLS:,} cells. Keep fewer rows or columns."
        )
