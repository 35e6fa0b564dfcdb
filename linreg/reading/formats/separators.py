"""Which separator splits a text file's first lines into a table."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from linreg.errors import DataError
from linreg.reading.cells.looks import VALUE_LOOKS, has_values, look_of
from linreg.reading.formats.aligned import find_cuts, need_alignment
from linreg.reading.options import ALIGNED, SEPARATORS

_SAMPLE_ROWS = 400
_CLEAR_LEAD = 0.05
_PADDING_TAB = re.compile(rb'[,;|]"? *\t|\t *"?[,;|]')
_GLUED_NUMBERS = re.compile(r"[0-9][,;|\t ]+[-+]?[0-9]|[;|\t]|^,|,$")


def squeeze_spaces(data: bytes) -> bytes:
    """Leave one space between fields, and none at the ends of a line."""
    data = b"\n" + data.replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b" \n", b"\n").replace(b"\n ", b"\n")[1:]


def first_rows(head: bytes, separator: str) -> list[list[str]]:
    text = (squeeze_spaces(head) if separator == " " else head).decode(errors="replace")
    rows: list[list[str]] = []
    with suppress(csv.Error):  # An endless quoted cell ends the sample; the full parse names its line.
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        rows.extend(islice((row for row in reader if "".join(row).strip()), _SAMPLE_ROWS))
    uncommented = [row for row in rows[1:] if row[0] != "#" and not row[0].startswith("# ")]
    return rows[:1] + uncommented if uncommented else rows


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of fields. Later rows weigh more, since titles come first."""
    weights: Counter[int] = Counter()
    for position, row in enumerate(rows):
        weights[len(row)] += len(rows) + position
    return max(weights, key=lambda width: (width > 1, weights[width]), default=1)


def guess_separator(head: bytes) -> str:
    written = head.decode(errors="replace").split("\n")[:-1]
    lines = list(filter(None, map(str.strip, written)))[:_SAMPLE_ROWS]
    if lines and (declared := re.fullmatch(r'"?sep=([,;|])"?', lines[0])):
        return declared[1]
    best, best_score = None, 0.0
    for separator in ("\t", " ") if _is_split_evenly_by_tabs(head) else SEPARATORS:
        score = _score(first_rows(head, separator), separator) if separator.encode() in head else 0
        if score > best_score + (3 if separator == " " and best else 1) * _CLEAR_LEAD:
            best, best_score = separator, score
    if (
        best not in ("\t", "|")
        and (best == " " or best_score < 0.9)
        and need_alignment(written)
        and find_cuts(written)
    ):
        return ALIGNED
    if best and best_score >= _one_column_score(lines[:100]):
        return best
    if sum(len(line.split()) for line in lines) > 4 * len(lines):
        raise DataError(
            "This does not look like a table: no separator splits its lines into the same number of "
            "fields. Save it as CSV, or choose the separator."
        )
    return "\t" if any(re.fullmatch(r'[^"]*\w,[^"]*', line) for line in lines) else ","


def _is_split_evenly_by_tabs(head: bytes) -> bool:
    """Return whether every line has the same number of tabs, none of which pads another separator.

    A cell rarely contains a tab, so commas, semicolons and pipes are then part of the cells.
    """
    if b"\t" not in head or _PADDING_TAB.search(head):
        return False
    rows = first_rows(head, "\t")
    filled_column_count = sum(any(cells) for cells in zip(*rows, strict=False))
    return len(set(map(len, rows))) == 1 and filled_column_count > 1


def _score(rows: list[list[str]], separator: str) -> float:
    """Even rows and a header of their width count for a separator, and cells left unsplit against it."""
    width = usual_width(rows)
    if width == 1:
        return 0
    even = [row for row in rows if len(row) == width]
    cells = [(cell, look_of(cell)) for row in even[-10:] for cell in map(str.strip, row[:30])]
    holds_values = any(look in VALUE_LOOKS for _, look in cells)
    unsplit = sum(look == "label" and bool(_GLUED_NUMBERS.search(cell)) for cell, look in cells) / len(cells)
    from_first_even = rows[next(at for at, row in enumerate(rows) if len(row) == width) :]
    if separator == " " and (not holds_values or len(even) < max(2, 0.8 * len(from_first_even))):
        return 0
    has_header = holds_values and not has_values([cell.strip() for cell in even[0][:30]])
    if separator == " " and any(len(row) != width for row in from_first_even[2:10]):
        has_header = False  # Some line of any prose has the right number of words.
    if has_header and len(even) > 2:  # Then any prose above the header is a preamble, however long.
        rows = from_first_even
    split = sum(len(row) > 1 for row in rows)
    return (len(even) + split) / (2 * len(rows)) + 0.5 * has_header - 0.7 * unsplit


def _one_column_score(lines: list[str]) -> float:
    """High for a name above whole-line values, such as 1,5 or $1,200."""
    values = sum(look_of(line) in VALUE_LOOKS for line in lines[1:]) / max(1, len(lines) - 1)
    is_named = bool(lines) and look_of(lines[0]) == "label"
    if is_named and re.search("[,;|\t]", lines[0]):
        values = 0
    return max(0.3, values * (1.2 if is_named else 0.9))
