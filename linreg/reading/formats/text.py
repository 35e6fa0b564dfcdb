"""Text files, from their bytes to a grid."""

import re
from dataclasses import replace

import pyarrow as pa

from linreg.errors import DataError
from linreg.reading.cells.looks import has_values
from linreg.reading.formats.aligned import find_cuts, split_aligned
from linreg.reading.formats.clean_text import FEWEST_BYTES, split_clean
from linreg.reading.formats.delimited import split
from linreg.reading.formats.encoding import as_utf8
from linreg.reading.formats.separators import first_rows, guess_separator, squeeze_spaces, usual_width
from linreg.reading.grid import Contents, Grid
from linreg.reading.options import ALIGNED, SEPARATORS, Options
from linreg.reading.receipt import Receipt
from linreg.reading.table import Layout

_HEAD_BYTES = 2**18
_CELL_WITH_A_HASH = re.compile(rb"#(?:[0-9]|[A-Z/0]+[!?,])")  # Such as #101 or #N/A.
_LEADING_COMMENTS = re.compile(rb"(?:[ \t]*(?:#.*)?\n)*+")


def read(data: bytes, options: Options, receipt: Receipt) -> Contents:
    data, encoding = as_utf8(data, options.encoding, receipt)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\x1a" in data[-3:]:  # DOS programs end a file with Ctrl-Z.
        data = data[: data.rindex(b"\x1a")]
    is_unended = not data.endswith(b"\n")
    comments, data = _leading_comments(data + b"\n" if is_unended else data)
    separator = options.separator or guess_separator(_head(data))
    kept, header = _commented_header(comments, _head(data), separator, options.header_row)
    if header:
        data = header + b"\n" * (len(comments) - kept) + data

    parted = "in aligned columns" if separator == ALIGNED else f"separated by {SEPARATORS[separator]}"
    receipt.note(f"Read as {encoding.removesuffix('-sig')} text, {parted}.")
    layout = Layout("text", separator, encoding=encoding)
    may_be_clean = len(data) >= FEWEST_BYTES and not comments and options == Options()
    if may_be_clean and (clean := split_clean(data, separator, _head(data))):
        receipt.note("The column names are on line 1.")
        return Contents(clean[0], replace(layout, header_row=1), clean[1])

    grid = _split_aligned(data) if separator == ALIGNED else _split_delimited(data, separator)
    grid = replace(grid, lines=grid.lines + kept) if kept else grid
    grid = replace(grid, unended_line=int(grid.lines[-1])) if is_unended else grid
    receipt.skipped(
        "the comments above the table", [at for at, line in enumerate(comments[:kept], 1) if line]
    )
    return Contents(grid, layout)


def _head(data: bytes) -> bytes:
    return data[: min(data.find(b"\n", _HEAD_BYTES) + 1 or len(data), 8 * _HEAD_BYTES)]


def _leading_comments(data: bytes) -> tuple[list[bytes], bytes]:
    """The lines that start with #, and the rest. Their prose must not be split like a row."""
    end = found.end() if (found := _LEADING_COMMENTS.match(data)) else 0
    if b"#" not in data[:end] or end == len(data):
        return [], data
    comments, rest = data[:end].split(b"\n")[:-1], data[end : end + 4_096].split(b"\n")[:-1]
    is_usual = 2 * sum(line.startswith(b"#") for line in rest) > len(rest) > 0
    if is_usual or _CELL_WITH_A_HASH.match(comments[-1]):
        return [], data
    return comments, data[end:]


def _commented_header(
    comments: list[bytes], head: bytes, separator: str, header_row: int | None
) -> tuple[int, bytes]:
    """The position of the comment that names the columns, and those names; or the end and nothing."""
    if not comments:
        return 0, b""
    separator = " " if separator == ALIGNED else separator
    rows = first_rows(head, separator)
    candidates = range(len(comments) - 1, max(-1, len(comments) - 5), -1)
    if header_row is not None:
        candidates = range(header_row - 1, header_row) if 0 < header_row <= len(comments) else range(0)
    elif not rows or not has_values([cell.strip() for cell in rows[0]]):
        candidates = range(0)
    found = []
    for at in candidates:
        line = _uncommented(comments[at], separator)
        names = next(iter(first_rows(line + b"\n", separator)), [])
        is_setting = len(names) == 2 and names[0].rstrip().endswith(("=", ":"))
        if header_row or (len(names) == usual_width(rows) and re.search(rb"\w", line) and not is_setting):
            # Under the names there may be a line of units, which are in brackets or repeat.
            are_units = line.strip().startswith((b"(", b"["))
            found += [] if are_units else [(len(set(names)), at, line)]
    return max(found)[1:] if found else (len(comments), b"")


def _uncommented(comment: bytes, separator: str) -> bytes:
    if re.match(rb"\s*#(?: of |[,;|])", comment):  # Part of a name, as in "# of rooms" or "#,town".
        return comment
    if separator == "\t":  # Each name may have a # of its own, and tabs to line it up.
        comment = re.sub(rb"\t+#(?=\w)", b"\t", comment)
    return comment.replace(b"#", b" ", 1)


def _split_aligned(data: bytes) -> Grid:
    cuts = find_cuts(_head(data).decode(errors="ignore").split("\n")[:-1])
    if not cuts:
        raise DataError("The columns of this file do not line up. Choose another separator.")
    return split_aligned(data.decode(), cuts)


def _split_delimited(data: bytes, separator: str) -> Grid:
    head, mark = _head(data), re.escape(separator.encode())
    if separator == " ":
        data = squeeze_spaces(data)
    elif b'"' in head and re.search(padded_quote := mark + b' +"(?=[^"])', head):
        data = re.sub(padded_quote, separator.encode() + b'"', data)  # Arrow wants the quote first.
    # A path may end in a backslash before its closing quote, but then the cell ends too.
    if b"\\" in data and re.search(rb'\\"(?![\n"]|' + mark + b")", data):
        data = data.replace(b'\\"', b'""')
    rows = first_rows(_head(data), separator)
    try:
        return split(data, separator, usual_width(rows), max(map(len, rows), default=1))
    except pa.ArrowInvalid as error:
        raise DataError(
            "A line of this file runs on for megabytes. Look for a quote mark that is never closed."
        ) from error
