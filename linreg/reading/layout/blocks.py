"""The blocks of a grid: stretches of rows between empty lines that each hold a table of their own."""

import re
from dataclasses import dataclass, replace

import numpy as np

from linreg.reading.cells.looks import has_values, look_of
from linreg.reading.grid import Grid, matches
from linreg.reading.layout.header import (
    Looks,
    Row,
    Top,
    count_values,
    find_top,
    fits,
    names_over_values,
    value_columns,
)
from linreg.reading.layout.headings import find_metadata_end, gather_headings
from linreg.reading.layout.preamble import preamble_length

_HEAD_CELLS = 20_000
_TAIL_ROWS = 12
_MOST_BREAKS = 300
_SURVEY_HEADER_ROWS = 3  # Names, question texts and JSON metadata.


@dataclass(frozen=True)
class Block:
    """Its parts are positions in the grid."""

    span: np.ndarray  # Every row, titles included.
    title: np.ndarray
    header: np.ndarray  # Empty where the columns have no names.
    subheadings: np.ndarray
    rows: np.ndarray
    names: Row
    looks: Looks
    width: int
    title_text: str
    is_sure: bool  # Of whether its first row is a header.

    @property
    def cells(self) -> int:
        return len(self.rows) * self.width


def find_blocks(grid: Grid, rows: np.ndarray, after_gap: np.ndarray, first: Top | None = None) -> list[Block]:
    """`rows` are the filled rows, and `after_gap` says of each whether an empty line comes before it.

    `first` is what the user has said about the first of them.
    """
    breaks = _breaks(grid, rows, after_gap)
    blocks: list[Block] = []
    start = 0
    for end in [*breaks, len(rows)]:
        span = rows[start:end]
        head = grid.rows(span[: np.clip(_HEAD_CELLS // len(grid.columns), 40, 600)])
        is_last = end == len(rows)
        if not is_last and not any(map(has_values, head)):
            continue  # Titles or names, which belong to what follows.
        start = end
        block = _examine(grid, span, head, None if blocks else first)
        if blocks and _continues(blocks[-1], block, head):
            last = blocks[-1]
            blocks[-1] = replace(last, span=np.r_[last.span, span], rows=np.r_[last.rows, span])
        elif not blocks or (len(block.rows) and (block.looks or min(len(block.rows), block.width) > 1)):
            blocks.append(block)
    return [_without_footer(grid, block, rows[after_gap]) for block in blocks]


def _breaks(grid: Grid, rows: np.ndarray, after_gap: np.ndarray) -> list[int]:
    """Where an empty line is followed by words, or by years, which may head another table."""
    places = np.flatnonzero(after_gap[1:]) + 1
    if len(places) > _MOST_BREAKS:
        for column in grid.columns:
            places = places[~matches(column.take(rows[places]), r"\s*\W?[0-9][0-9.,]*\s*")]
        places = places[:_MOST_BREAKS]
    return [
        place
        for place, row in zip(places.tolist(), grid.rows(rows[places]), strict=True)
        if not has_values(row)
        or (_holds_years(row) and not _holds_years(grid.rows(rows[place - 1 : place])[0]))
    ]


def _holds_years(row: Row) -> bool:
    numbers = [cell for cell in row if look_of(cell) == "number"]
    return len(numbers) > 1 and all(re.fullmatch("(19|20)[0-9]{2}", cell) for cell in numbers)


def _examine(grid: Grid, span: np.ndarray, head: list[Row], given: Top | None) -> Block:
    indices, looks = span[: len(head)].tolist(), value_columns(head)
    metadata_end = find_metadata_end(head)
    if given and given.is_header:
        top = given
    elif metadata_end and not given:
        top = Top(max(0, metadata_end - _SURVEY_HEADER_ROWS), is_header=True)
    else:
        fields = None if grid.fields is None else grid.fields[span[: len(head)]].tolist()
        top = find_top(head, indices, looks, preamble_length(head, fields, looks))
        top = Top(top.position, is_header=False) if given else top
    first = last = end = top.position
    names = [""] * len(grid.columns)
    if top.is_header and metadata_end > top.position + 1:
        names, last, end = head[first], first + 1, metadata_end
    elif top.is_header:
        headings = gather_headings(head, indices, top.position, looks)
        names, first, last, end = headings.names, headings.first, headings.last + 1, headings.end
    width = sum(any(cells) for cells in zip(*head[first:], strict=True))
    title_text = re.sub(r"[\d\s]", "", "".join(cell for row in head[:first] for cell in row))
    parts = span[:first], span[first:last], span[last:end], span[end:]
    return Block(span, *parts, names, looks, width, title_text, top.is_sure)


def _continues(before: Block, block: Block, head: list[Row]) -> bool:
    """Whether these are more rows of the table before, of which the first merely lacks numbers."""
    if len(block.header) and (block.names == before.names or len(block.title)):
        return False
    if len(block.header) and len(set(names_over_values(block.names, block.looks))) > 1:
        return False
    if 0 in before.looks and all(look_of(row[0]) == "label" for row in head[:25]):
        with_values = sum(bool(count_values(row, before.looks)) for row in head[:25])
        if 2 * with_values < len(head[:25]):
            return False  # Settings, of which a few are numbers.
    shared = [at for at, look in before.looks.items() if any(fits(row[at], look) for row in head[:25])]
    return bool(shared) and 2 * len(shared) >= len(before.looks)


def _without_footer(grid: Grid, block: Block, after_gap: np.ndarray) -> Block:
    """Drop closing remarks: words without any value, that do not look like a row with gaps."""
    tail = block.rows[1:][-_TAIL_ROWS:]
    if not block.looks or len(grid.columns) == 1:
        return block
    dropped = 0
    for count, (row, position) in enumerate(zip(grid.rows(tail)[::-1], tail[::-1], strict=True), 1):
        if _breaks_the_pattern(grid, block, row, position):
            dropped = count
            continue
        if has_values(row) or any(fits(row[at], look) for at, look in block.looks.items()):
            break
        text = " ".join(row).strip()
        is_remark = sum(map(bool, row)) == 1 and (
            ":" in row[0] or row[0][:1] in ("(", "*") or (0 in block.looks and len(text.split()) > 2)
        )
        is_rule = not any(map(str.isalnum, text))
        if any(look_of(cell) != "gap" for cell in row) and (position in after_gap or is_remark or is_rule):
            dropped = count
    return replace(block, rows=block.rows[: len(block.rows) - dropped])


def _breaks_the_pattern(grid: Grid, block: Block, row: Row, position: int) -> bool:
    """Words under a long first column of values: an end mark, or prose that was split into fields."""
    if len(block.rows) <= 2 * _TAIL_ROWS or 0 not in block.looks or look_of(row[0]) != "label":
        return False
    is_alone = not any(row[1:])
    if grid.fields is None:
        return is_alone
    has_other_width = grid.fields[position] not in grid.fields[block.rows[:_TAIL_ROWS]]
    return has_other_width and (is_alone or len(names_over_values(row, block.looks)) > 1)
