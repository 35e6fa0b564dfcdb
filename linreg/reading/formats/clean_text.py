"""A shortcut for the large, clean files that programs write: their decimals are parsed as they are split.

It gives the same table as the long way, and gives up at the first sign that it might not.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.looks import look_of
from linreg.reading.formats.delimited import count_lines, parse
from linreg.reading.formats.separators import first_rows
from linreg.reading.grid import Grid, check_size
from linreg.reading.layout.frequencies import find_mixed_frequencies
from linreg.reading.options import ALIGNED

FEWEST_BYTES = 2**22
_PROOF_OF_A_POINT = re.compile(r"-?[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,})")


def split_clean(data: bytes, separator: str, head: bytes) -> tuple[Grid, list[str]] | None:
    """The rows of data and the header."""
    if separator in (" ", ALIGNED) or b"\\" in data or b' "' in head:
        return None
    rows = first_rows(head, separator)
    if len(rows) < 3 or any(len(row) != len(rows[0]) for row in rows):
        return None
    header = [cell.strip() for cell in rows[0]]
    if len(set(header)) < len(header) or any(look_of(name) != "label" for name in header):
        return None
    decimals = [
        position
        for position, cells in enumerate(zip(*rows[1:100], strict=True))
        if 2 * sum(bool(_PROOF_OF_A_POINT.fullmatch(cell)) for cell in cells) > len(cells)
    ]
    if len(decimals) < 2:
        return None
    line_count = count_lines(data)
    check_size(line_count, len(header))
    try:  # One such column stays text, as evidence of the decimal mark for the others.
        columns = parse(data, separator, len(header), floats=decimals[1:])
    except pa.ArrowInvalid:
        return None
    has_comments = columns[0].type == pa.string() and pc.any(pc.starts_with(columns[0], "#")).as_py()
    is_always_filled = any(not columns[position].null_count for position in decimals[1:])
    is_cut_in_quotes = data.count(b'"', data.rfind(b"\n", 0, -1)) % 2
    if len(columns[0]) != line_count - 1 or has_comments or is_cut_in_quotes or not is_always_filled:
        return None
    grid = Grid(columns, np.arange(2, line_count + 1))
    return None if find_mixed_frequencies(grid) else (grid, header)
