"""Lines of a text file that have more or fewer fields than its header."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from linreg.errors import DataError
from linreg.reading.cells.looks import look_of
from linreg.reading.grid import Grid, blanked, matches
from linreg.reading.receipt import Receipt, on_lines

_HEAD_ROWS = 100


def filled_rows(grid: Grid, positions: range | list[int]) -> np.ndarray:
    return ~grid.select(positions).empty_rows()


def has_row_names(body: Grid) -> bool:
    return not body.columns[0].null_count and len(pc.unique(body.columns[0])) == len(body.lines)


def _header_omits_row_names(body: Grid, separator: str | None) -> bool:
    """R writes one name too few. Between commas, a number such as 1,050 without quotes looks the same."""
    if separator != ",":
        return has_row_names(body)
    first = body.columns[0][0].as_py() or ""
    is_split = any(
        matches(left[:_HEAD_ROWS], "[^0-9]*[0-9]{1,3}").all()
        and matches(right[:_HEAD_ROWS], r"[0-9]{3}(\.[0-9]+)?").all()
        for left, right in pairwise(body.columns)
    )
    return has_row_names(body) and not is_split and (first in ("0", "1") or look_of(first) != "number")


def match_fields(
    body: Grid, header: list[str], named: int | None, separator: str | None, receipt: Receipt
) -> tuple[Grid, list[str]]:
    """Match each line's fields to the header's. Where that cannot be done, the row is all missing."""
    assert body.fields is not None
    if named == len(header) == body.fields.min() == body.fields.max():
        return body, header
    usual = int(np.bincount(body.fields).argmax())
    width = named or usual
    too_long = filled_rows(body, range(width, len(header)))
    if too_long.any() and (body.fields == width + 1).all() and _header_omits_row_names(body, separator):
        header, width, too_long = ["", *header[:width]], width + 1, np.zeros_like(too_long)
    if body.columns[width - 1].null_count:  # An empty last field may have been pushed there.
        too_long |= body.fields > max(width, usual)
    if 2 * too_long.sum() > len(too_long) > 1 or too_long.all():
        raise DataError(
            f"Line {body.lines[too_long][0]} has {body.fields[too_long][0]} fields where {width} are "
            "expected, and most lines are like it. Put quotes around cells that contain the separator, "
            "or choose the separator and the header row."
        )
    short = body.fields < min(width, max([usual, *(at + 1 for at, name in enumerate(header) if name)]))
    unplaced = short & (separator == " ")  # Between spaces, nothing shows which field is absent.
    cut_off = short & (body.lines == body.unended_line) & (short.sum() == 1) & ~unplaced
    for rows, problem in (
        (too_long, f"More than {width} fields, so the whole row is missing"),
        (unplaced, f"Fewer than {width} fields, so the whole row is missing"),
        (cut_off, "The file looks cut off in its last row, so that row is missing"),
        (short & ~unplaced & ~cut_off, f"Fewer than {width} fields, so the last cells are missing"),
    ):
        if rows.any():
            receipt.note(f"{problem}: {on_lines(body.lines[rows])}.")
    columns = [blanked(column, too_long | unplaced | cut_off) for column in body.columns[:width]]
    return replace(body, columns=columns), header[:width]
