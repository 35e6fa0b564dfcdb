"""Split text at a separator into a grid of cells, each row with its line."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from linreg.errors import DataError
from linreg.reading.grid import Grid, check_size

_MOST_UNEVEN_ROWS = 2_000_000


def split(data: bytes, separator: str, width: int, widest: int) -> Grid:
    """`width` is the usual number of fields, and `widest` the most among the first lines."""
    line_count = count_lines(data)
    check_size(line_count, widest)
    try:
        columns = parse(data, separator, width)
        fields = np.full(len(columns[0]), width, np.int32)
    except pa.ArrowInvalid:
        columns, fields = _split_uneven(data, separator, width, widest)
    if b'"' not in data:
        return Grid(columns, np.arange(1, len(fields) + 1), fields)
    spans = np.ones(len(fields), np.int64)
    if len(fields) != line_count:
        spans += sum(pc.count_substring(column, "\n").fill_null(0).to_numpy() for column in columns)
    lines = np.cumsum(spans) - spans + 1
    _check_quotes(data, separator, lines, spans)
    return Grid(columns, lines, fields)


def count_lines(data: bytes) -> int:
    """Several times quicker than bytes.count, in pieces that stay in the processor's cache."""
    codes = np.frombuffer(data, np.uint8)
    return sum(
        int(np.count_nonzero(codes[at : at + 2**18] == ord("\n"))) for at in range(0, len(codes), 2**18)
    )


def _split_uneven(
    data: bytes, separator: str, width: int, widest: int
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """Parse the rows of another width on their own, padded, and put them back in their places."""
    uneven: list[pa.csv.InvalidRow] = []
    try:
        even = parse(data, separator, width, uneven)
    except pa.ArrowInvalid as error:
        if len(uneven) <= _MOST_UNEVEN_ROWS:
            raise
        raise DataError(f"Millions of lines do not have {width} fields. Check the separator.") from error
    places = np.array([row.number - 1 for row in uneven], np.int64)
    fields = np.full(len(even[0]) + len(uneven), width)
    fields[places] = [row.actual_columns for row in uneven]
    # A spare column shows whether a long row has more than empty fields. A later table may be wider still.
    widest = max(widest, width + 1, *np.flatnonzero(np.bincount(fields) >= 3))
    check_size(len(fields), widest - 1)
    padded = "".join(_fitted(row, separator, widest) for row in uneven)
    odd = parse(padded.encode(), separator, widest, [])
    if len(odd[0]) != len(uneven):
        raise _open_quote(uneven[len(odd[0])].number)
    even += [pa.chunked_array([pa.nulls(len(even[0]), pa.string())])] * (widest - width)
    order = np.argsort(np.concatenate([np.flatnonzero(fields == width), places]), kind="stable")
    joined = (pa.chunked_array(top.chunks + end.chunks) for top, end in zip(even, odd, strict=True))
    return [column.take(order) for column in joined], fields


def _fitted(row: pa.csv.InvalidRow, separator: str, width: int) -> str:
    text = row.text.rstrip(separator)
    count = row.actual_columns - (len(row.text) - len(text))
    if count > width:  # Its cells are never used: only that it is too long, and how many lines it takes.
        return separator * (width - 1) + '"…' + "\n" * text.count("\n") + '"\n'
    return text + separator * (width - count) + "\n"


def _check_quotes(data: bytes, separator: str, lines: np.ndarray, spans: np.ndarray) -> None:
    """A stray quote mark swallows the lines after it, so a row of several lines must be quoted properly."""
    is_long = spans > 1
    text = data.split(b"\n") if is_long.any() else []
    for line, span in zip(lines[is_long].tolist(), spans[is_long].tolist(), strict=True):
        record = b"\n".join(text[line - 1 : line - 1 + span]).decode()
        try:
            padless = record if separator == " " else re.sub('" +', '"', record)
            list(csv.reader([padless], delimiter=separator, strict=True))
        except csv.Error as error:
            raise _open_quote(line) from error
    if not is_long[-1] and _ends_inside_quotes(data[data.rfind(b"\n", 0, -1) + 1 :].decode(), separator):
        raise _open_quote(int(lines[-1]))


def _ends_inside_quotes(line: str, separator: str) -> bool:
    with suppress(csv.Error):
        return any(cell.endswith("\n") for row in csv.reader([line], delimiter=separator) for cell in row)
    return False


def _open_quote(line: int) -> DataError:
    return DataError(
        f"A quote mark on line {line} is never closed, or the file was cut off there. "
        "Close the quote or remove it."
    )


def parse(
    data: bytes,
    separator: str,
    width: int,
    uneven: list[pa.csv.InvalidRow] | None = None,
    floats: Sequence[int] = (),
) -> list[pa.ChunkedArray]:
    """Columns of text. Rows of another width go to `uneven`, or raise ArrowInvalid without it.

    With `floats`, the first row is passed over as a header, and the columns at those positions are numbers.
    """

    def set_aside(row: pa.csv.InvalidRow) -> str:
        assert uneven is not None
        uneven.append(row)
        return "skip" if len(uneven) <= _MOST_UNEVEN_ROWS else "error"

    names = [str(position) for position in range(width)]
    # Arrow knows a row's number only when it reads on one thread.
    reading = pa.csv.ReadOptions(
        column_names=names, use_threads=uneven is None, block_size=2**22, skip_rows=int(bool(floats))
    )
    parsing = pa.csv.ParseOptions(
        delimiter=separator,
        newlines_in_values=b'"' in data,
        ignore_empty_lines=False,
        invalid_row_handler=None if uneven is None else set_aside,
    )
    converting = pa.csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.string()) | {names[at]: pa.float64() for at in floats},
        null_values=[""],
        strings_can_be_null=True,
        check_utf8=False,  # Decoding has checked it.
    )
    return pa.csv.read_csv(pa.BufferReader(data), reading, parsing, converting).columns
