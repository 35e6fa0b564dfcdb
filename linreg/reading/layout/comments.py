"""Rows that start with #. Where that is usual in the first column, as with #101, they are data."""

import re

import numpy as np
import pyarrow.compute as pc

from linreg.reading.cells.looks import has_values, look_of
from linreg.reading.cells.patterns import SPREADSHEET_ERRORS
from linreg.reading.grid import Grid, mask, matches, sample

_HEAD_ROWS = 300
# A spreadsheet's error, such as #N/A or #WERT!, or a code such as #A12.
_CELL = "|".join([*map(re.escape, SPREADSHEET_ERRORS), r"#\S+[!?]", "#N/?[A-Z]", "#(?-i:[A-Z]+)-?[0-9]+"])


def find_comments(grid: Grid, header_row: int | None) -> np.ndarray:
    first = grid.columns[0]
    is_comment = mask(pc.starts_with(first, "#"))
    if not is_comment.any():
        return is_comment
    others = sample(first.filter(~is_comment)).to_pylist()
    if len(others) < 2:
        return np.zeros_like(is_comment)
    if 2 * sum(look_of(cell.strip()) != "label" for cell in others) > len(others):
        is_comment &= ~matches(first, _CELL)  # Among values, no other cell starts so.
    else:
        is_comment = matches(first, r"(?s)#(?:[# ].*|[-=]*)")
    if len(grid.columns) > 1:  # A spreadsheet shows ##### where a value does not fit its column.
        is_comment &= ~(matches(first, "#{3,}") & mask(grid.columns[1].is_valid()))
    is_empty = grid.empty_rows()
    is_comment[np.argmin(is_empty)] = False  # The header may be "#" or "# of rooms".
    is_comment[_commented_names(grid, is_comment, is_empty)] = False
    return is_comment & (grid.lines != header_row)


def _commented_names(grid: Grid, is_comment: np.ndarray, is_empty: np.ndarray) -> list[int]:
    """The comment, if any, that stands between prose and the first row of data and names every column."""
    if grid.fields is None:
        return []
    usual = int(np.bincount(grid.fields[~is_empty]).argmax())
    head = np.flatnonzero(~is_empty)[:_HEAD_ROWS]
    even = head[grid.fields[head] == usual]
    rows = grid.rows(even)
    first = next((at for at, row in enumerate(rows) if has_values(row) and not is_comment[even[at]]), 0)
    if not first or not all(rows[first - 1][:usual]) or has_values(rows[first - 1]):
        return []
    # Under a header of the ordinary kind, it is a remark that happens to have as many fields.
    above = head[head < even[first - 1]]
    above = above[~is_comment[above]]
    return [even[first - 1]] if len(above) and grid.fields[above[-1]] != usual else []


def without_hash(name: str) -> str:
    """The first name on a line that was written as a comment."""
    return re.sub(r"^# (?!of )", "", name)
