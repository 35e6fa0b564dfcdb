"""Fixed-width text: columns that line up, in which a cell may hold single spaces or be blank."""

import re
import statistics
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.looks import look_of
from linreg.reading.grid import Grid, blanked, check_size, mask

_LONGEST_LINE = 4_000
_MOST_LETTERS = 2**22
_HEADER_LINES = 3
_RULER = re.compile(" *[-=]{2,}(?: +[-=]{2,})+")  # Each column underlined to its width.
_NUMBER = re.compile(r"(?:^|\s)\W{0,2}[0-9]")


def need_alignment(lines: list[str]) -> bool:
    """Where the rows and their header all have as many words, splitting at white space gives the same."""
    lines = [line for line in lines if line.strip() and not line.startswith("#")]
    rows = _find_rows(lines)
    if not rows or any('"' in lines[at] for at in rows):
        return False
    inside = [line for line in lines[rows[0] : rows[-1] + 1] if "  " in line.strip() or _NUMBER.search(line)]
    widths = {len(line.split()) for line in inside}
    above = lines[max(0, rows[0] - _HEADER_LINES) : rows[0]]
    padded = [len(line.split()) for line in above if "  " in line.strip()]
    header_widths = {width for width in padded if 2 * width >= min(widths)}  # Shorter lines are titles.
    return len(widths) > 1 or bool(header_widths and widths.isdisjoint(header_widths))


def find_cuts(lines: list[str]) -> list[int] | None:
    """Where each column starts, if the lines are aligned."""
    lines = [line.rstrip().expandtabs() for line in lines if line.strip()]
    longest = max(map(len, lines), default=0)
    lines = lines[: _MOST_LETTERS // (longest + 1)]
    rows = _find_rows(lines)
    if len(rows) < 2 or longest > _LONGEST_LINE:
        return None
    letters = "".join(line.ljust(longest + 1) for line in lines).encode("ascii", errors="replace")
    ink = np.frombuffer(letters, np.uint8).reshape(len(lines), -1) != ord(" ")
    # Titles and remarks run across the gaps that nearly all rows leave.
    gaps = _runs(ink[rows].mean(axis=0) <= 0.2)
    gaps = [(start, end) for start, end in gaps if start > 0 and end < ink.shape[1]]
    if not gaps:
        return None
    respects = np.mean([~ink[:, start:end].all(axis=1) for start, end in gaps], axis=0)
    if np.mean(respects[rows] == 1) < 0.5:
        return None
    body = [at for at in rows if respects[at] > 0.5]
    used = fields = ink[body].max(axis=0)
    for at in range(max(0, body[0] - _HEADER_LINES), body[0]):
        if _RULER.fullmatch(lines[at]):
            cuts = [start - 1 for start, _ in _runs(ink[at])[1:]]
            if not fields[cuts].any():
                return [0, *cuts]
        if "  " in lines[at].strip() and respects[at] > 0.6 and not _is_prose(ink[at], fields):
            used = used | ink[at]

    cuts = [0]
    for left, right in pairwise(_runs(used)):
        sides = ([lines[at][slice(*run)].strip() for at in body] for run in (left, right))
        if right[0] - left[1] > 1 or _are_separate(*sides):
            cuts.append(right[0] - 1)
    return cuts if len(cuts) > 1 else None


def _is_prose(line: np.ndarray, fields: np.ndarray) -> bool:
    """Whether a line's ink has too many words to name these fields, or joins most of them."""
    count = len(_runs(fields))
    still_apart = sum(bool(fields[start:end].any()) for start, end in _runs(fields | line))
    return len(_runs(line)) > 2 * count + 2 or 2 * still_apart <= count


def _find_rows(lines: list[str]) -> list[int]:
    """The padded lines with numbers. Prose above and below them has far fewer, among many words."""
    counts = {
        at: count
        for at, line in enumerate(lines)
        if "  " in line and not line.startswith("#") and (count := len(_NUMBER.findall(line)))
    }
    usual = statistics.median(counts.values()) if counts else 0
    full = [
        at
        for at, count in counts.items()
        if 2 * count > usual or (5 * count > usual and 2 * count >= len(lines[at].split()))
    ]
    return [at for at in counts if full[0] <= at <= full[-1]]


def _runs(flags: np.ndarray) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(np.r_[False, flags, False])).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _are_separate(left: list[str], right: list[str]) -> bool:
    """One space parts two columns if either holds values. Between words, it is inside a name."""
    if not any(left) or not any(right):
        return False
    return any(
        2 * sum(look_of(cell) != "label" for cell in side if cell) > sum(map(bool, side))
        for side in (left, right)
    )


def split_aligned(text: str, cuts: list[int]) -> Grid:
    """A line with a word across a cut is a title, or out of line. It stays whole, in the first column."""
    lines = pa.chunked_array([pa.array(text.expandtabs().split("\n")[:-1], pa.string())])
    check_size(len(lines), len(cuts))
    is_broken = np.zeros(len(lines), bool)
    for cut in cuts[1:]:
        is_broken |= mask(pc.match_substring_regex(pc.utf8_slice_codeunits(lines, cut - 1, cut + 1), r"\S\S"))
    columns = []
    for start, end in pairwise([*cuts, None]):
        cells = pc.utf8_slice_codeunits(lines, start, end)
        cells = pc.utf8_trim_whitespace(
            blanked(cells, is_broken) if start else pc.if_else(is_broken, lines, cells)
        )
        columns.append(blanked(cells, mask(pc.equal(cells, ""))))
    return Grid(columns, np.arange(1, len(lines) + 1))
