"""Cut a grid down to the table in it: named columns over rows of data."""

from dataclasses import dataclass

import numpy as np

from linreg.errors import DataError
from linreg.reading.grid import Grid
from linreg.reading.layout.blocks import Block, find_blocks
from linreg.reading.layout.comments import find_comments, without_hash
from linreg.reading.layout.fields import filled_rows, has_row_names, match_fields
from linreg.reading.layout.frequencies import MixedFrequencies, find_mixed_frequencies
from linreg.reading.layout.header import Top
from linreg.reading.options import Options
from linreg.reading.receipt import Receipt, on_lines, quoted, size
from linreg.reading.table import Question
from linreg.text import counted, listed

_MOST_CHOICES = 4


@dataclass(frozen=True)
class Cut:
    body: Grid
    header: list[str]
    header_row: int | None = None
    block: int | str | None = None
    blocks: tuple[tuple[int | str, str], ...] = ()


def cut_table(grid: Grid, separator: str | None, options: Options, receipt: Receipt) -> Cut:
    is_empty, is_comment = grid.empty_rows(), find_comments(grid, options.header_row)
    rows = np.flatnonzero(~(is_empty | is_comment) & (grid.lines >= (options.header_row or 0)))
    if options.header_row and (not len(rows) or grid.lines[rows[0]] != options.header_row):
        raise DataError(
            f"No row starts on line {options.header_row}, so it cannot be the header. Choose another."
        )
    if not len(rows):
        raise DataError("The file is empty.")
    given = None if options.header_row is None else Top(0, options.header_row > 0)
    blocks = find_blocks(grid, rows, np.r_[False, is_empty[:-1]][rows], given)
    is_one_table = len(blocks) == 1 and len(blocks[0].rows) > 0
    mixed = find_mixed_frequencies(grid.keep(blocks[0].rows)) if is_one_table else None
    chosen, labels = (0, {}) if mixed else _choose(grid, blocks, options, receipt)
    taken = _alike(blocks) if chosen == "all" else [blocks[int(chosen)]]
    block, data = taken[0], taken[0].rows if len(taken) == 1 else np.concatenate([b.rows for b in taken])

    is_spare = ~(is_empty | is_comment)
    is_spare[data] = is_spare[block.header] = is_spare[block.subheadings] = False
    spare = np.flatnonzero(is_spare)
    start = block.span[len(block.title)]
    receipt.skipped("what stands above the table", grid.lines[spare[spare < start]])
    _note_header(grid, block, receipt)
    if mixed:
        chosen, labels = _choose_frequency(mixed, block, options, receipt)
        if chosen != "all":
            is_chosen = list(mixed.masks.values())[int(chosen)]
            receipt.skipped("the rows of other frequencies", grid.lines[data[~is_chosen]])
            data = data[is_chosen]
    body = grid.keep(data)
    if len(block.header) and block.looks and len(data):
        body = _without_repeats(body, grid.rows(np.r_[block.header, block.subheadings]), receipt)
    if not len(body.lines):
        raise DataError(f"The file has no rows of data under the names on line {grid.lines[start]}.")
    below = "the titles and names between the tables" if len(taken) > 1 else "what stands below the table"
    receipt.skipped(below, grid.lines[spare[spare > start]])
    receipt.skipped("the comments", grid.lines[is_comment])
    receipt.skipped(counted(int(is_empty.sum()), "empty row"), grid.lines[is_empty])

    header = [without_hash(block.names[0]), *block.names[1:]] if len(block.title) else block.names
    if grid.fields is not None:
        named = int(grid.fields[block.header].max()) if len(block.header) else None
        body, header = match_fields(body, header, named, separator, receipt)
    body, header = _without_empty_columns(body, header, bool(len(block.header)), receipt)
    header_row = int(grid.lines[start]) if len(block.header) else 0
    return Cut(body, header, header_row, chosen if labels else None, tuple(labels.items()))


def _choose(
    grid: Grid, blocks: list[Block], options: Options, receipt: Receipt
) -> tuple[int | str, dict[int | str, str]]:
    """The value of `block` to use, and a label for each possible one if there are several."""
    labels: dict[int | str, str] = {}
    for position, block in enumerate(blocks if len(blocks) > 1 else []):
        first, last = grid.lines[block.span[[len(block.title), -1]]]
        labels[position] = f"Lines {first} to {last}: {size(len(block.rows), block.width)}"
    alike = _alike(blocks)
    if len(alike) > 1:
        together = size(sum(len(block.rows) for block in alike), alike[0].width)
        labels["all"] = (
            f"{'Both' if len(alike) == 2 else f'All {len(alike)}'} with the same names: {together}"
        )
    if options.block is not None:
        if options.block not in (labels or (0, "all")):
            raise DataError(f"The file has {counted(len(blocks), 'block')}, and none is {options.block!r}.")
        return options.block if labels else 0, labels

    largest = 0 if options.header_row else max(range(len(blocks)), key=lambda at: blocks[at].cells)
    are_pages = _are_pages(grid, alike) and any(block is blocks[largest] for block in alike)
    likelier: int | str = "all" if are_pages else largest
    rivals = [
        at
        for at, block in enumerate(blocks)
        if at == largest
        or block.names == blocks[largest].names
        or (min(len(block.rows), block.width) > 1 and 10 * block.cells >= blocks[largest].cells)
    ]
    if len(rivals) > 1:
        offered = dict.fromkeys([likelier, *rivals[:_MOST_CHOICES], *(["all"] if "all" in labels else [])])
        text = f"The file holds {len(rivals)} tables, with empty lines between them. Choose what to use."
        receipt.ask(Question(text, "block", {labels[value]: value for value in offered}, labels[likelier]))
    return likelier, labels


def _choose_frequency(
    mixed: MixedFrequencies, block: Block, options: Options, receipt: Receipt
) -> tuple[int | str, dict[int | str, str]]:
    """Return the value of `block` to use and a label for each, where each frequency counts as one block."""
    row_counts = [int(mask.sum()) for mask in mixed.masks.values()]
    labels: dict[int | str, str] = {
        index: f"{frequency}: {size(row_counts[index], block.width)}"
        for index, frequency in enumerate(mixed.masks)
    }
    labels["all"] = f"All frequencies: {size(len(block.rows), block.width)}"
    if options.block is not None:
        if options.block not in labels:
            raise DataError(
                f"The file has {counted(len(row_counts), 'block')}, and none is {options.block!r}."
            )
        return options.block, labels
    # Where periods repeat, the rows may be separate events whose dates differ in precision.
    default: int | str = row_counts.index(max(row_counts)) if mixed.is_one_series else "all"
    name = quoted(block.names[mixed.column_index] or f"column {mixed.column_index + 1}")
    text = (
        f"{name} mixes {listed([frequency.lower() for frequency in mixed.masks])}, "
        "so its rows may count the same time more than once. Choose a frequency."
    )
    receipt.ask(
        Question(text, "block", {labels[value]: value for value in [default, *labels]}, labels[default])
    )
    return default, labels


def _are_pages(grid: Grid, alike: list[Block]) -> bool:
    """Whether blocks with the same names are parts of one table."""
    if len(alike) < 2:
        return False
    titles = [block.title_text for block in alike]
    if len(alike) == 2:  # One title, or none, is a page heading. A title of its own sets a table apart.
        return titles[1] in ("", titles[0])
    # Under titles of their own, tables that start from the same month or place hold different measures.
    starts = [row[0] for block in alike for row in grid.rows(block.rows[:1])]
    return len(set(titles[1:])) == 1 or len(set(starts)) == len(starts)


def _alike(blocks: list[Block]) -> list[Block]:
    """The blocks that share their names, and between them have the most cells."""
    groups: dict[tuple[str, ...], list[Block]] = {}
    for block in blocks:
        groups.setdefault(tuple(block.names), []).append(block)
    return max(groups.values(), key=lambda group: (len(group) > 1, sum(block.cells for block in group)))


def _note_header(grid: Grid, block: Block, receipt: Receipt) -> None:
    if len(block.header):
        receipt.note(f"The column names are on {on_lines(grid.lines[block.header])}.")
    else:
        receipt.note("There is no header, so the columns are called column 1, column 2 and so on.")
    receipt.skipped("the units or labels under the names", grid.lines[block.subheadings])
    if not block.is_sure:
        line = int(grid.lines[block.span[len(block.title)]])
        readings = [("It holds the column names", line), ("It is data", 0)]
        choices: dict[str, object] = dict(readings if len(block.header) else reversed(readings))
        text = f"The numbers on line {line} are unlike those below them, so that line may name the columns."
        receipt.ask(Question(text, "header_row", choices, next(iter(choices))))


def _without_repeats(body: Grid, heading_rows: list[list[str]], receipt: Receipt) -> Grid:
    repeats = np.logical_or.reduce([body.rows_equal_to(row) for row in heading_rows])
    receipt.skipped("the header where it repeats", body.lines[repeats])
    return body.keep(np.flatnonzero(~repeats)) if repeats.any() else body


def _without_empty_columns(
    body: Grid, header: list[str], is_named: bool, receipt: Receipt
) -> tuple[Grid, list[str]]:
    used = [at for at, name in enumerate(header) if name or filled_rows(body, [at]).any()]
    if not used:
        raise DataError("No line has the number of fields that the others have. Check the separator.")
    if len(used) < len(header):
        receipt.note(f"Skipped {counted(len(header) - len(used), 'empty column')}.")
    body, header = body.select(used), [header[at] for at in used]
    if is_named and not header[0] and "row" not in header and has_row_names(body):
        header[0] = "row"
        receipt.note('The first column has no name and labels the rows, so it is called "row".')
    return body, header
