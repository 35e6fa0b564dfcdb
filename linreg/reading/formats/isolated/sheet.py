"""One sheet of a workbook. The table has each column as text, and then whether each cell is a number."""

import datetime
import io
import re
from contextlib import suppress
from itertools import islice
from typing import Any

import pyarrow as pa
import python_calamine as calamine

from .sheet_markup import declared_sizes, markup_of

_ODS_DURATION = re.compile(r"(-?)PT([0-9]+)H([0-9]+)M([0-9.]+)S")


def unpack(
    data: bytes, most_cells: int, most_columns: int, wanted: str | int | None
) -> tuple[pa.Table, dict[str, Any]]:
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.PasswordError:
        return pa.table({}), {"refusal": "This workbook is protected by a password. Save a copy without one."}
    names = book.sheet_names
    sheets = [about for about in book.sheets_metadata if about.typ == calamine.SheetTypeEnum.WorkSheet]
    if isinstance(wanted, int) and wanted < len(names):
        wanted = names[wanted]
    sheet = _first_table(book, sheets) if wanted is None else None
    if wanted in names:
        sheet = _load(book, str(wanted))

    sizes = declared_sizes(data) | ({sheet.name: (sheet.height, sheet.width)} if sheet else {})
    for name in (about.name for about in sheets if about.name not in sizes):
        other = book.get_sheet_by_name(name, load_merged_cells=False)
        sizes[name] = other.height, other.width
    about: dict[str, Any] = {
        "sheet": sheet and sheet.name,
        "sizes": {entry.name: sizes[entry.name] for entry in sheets},
    }
    if sheet is None or sheet.start is None:
        return pa.table({}), about
    if sheet.width > most_columns or sheet.height * sheet.width > most_cells:
        return pa.table({}), {"too_large": (sheet.height, sheet.width)}

    top, left = sheet.start
    markup = markup_of(data, sheet.name, names.index(sheet.name))
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    for row_index, column in markup.error_cells:
        if top <= row_index < top + sheet.height and left <= column < left + sheet.width:
            rows[row_index - top][column - left] = "#N/A"
    with suppress(calamine.MergedCellsNotSupported):
        markup.merged += sheet.merged_cell_ranges
    for (first, column), (last, _) in markup.merged:
        if top <= first < top + sheet.height and left <= column < left + sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:  # A merged cell applies to all its rows.
                row[column - left] = rows[first - top][column - left]

    texts, flags, durations = [], [], []
    duration_types = {datetime.timedelta, datetime.time} if markup.has_durations else {datetime.timedelta}
    for position, cells in enumerate(zip(*rows, strict=True)):
        texts.append(pa.array(list(map(_written, cells)), pa.string()))
        flags.append(pa.array([type(cell) in (int, float) for cell in cells]))
        if not duration_types.isdisjoint(map(type, cells)):
            durations.append(position)
    about |= {"first_row": top + 1, "durations": durations, "hidden_rows": markup.hidden_rows}
    about["warning"] = markup.warning
    return pa.table(texts + flags, [str(at) for at in range(2 * len(texts))]), about


def _load(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _first_table(
    book: calamine.CalamineWorkbook, sheets: list[calamine.SheetMetadata]
) -> calamine.CalamineSheet | None:
    """Pass over hidden sheets, empty ones and covers, unless there is nothing else."""
    hidden = {about.name: about.visible != calamine.SheetVisibleEnum.Visible for about in sheets}
    best, best_rows = None, (-1, -1)
    for name in sorted(hidden, key=hidden.__getitem__):
        sheet = _load(book, name)
        rows = list(islice(sheet.iter_rows(), sheet.end[0] - sheet.height + 101)) if sheet.end else []
        full = [row for row in rows if len(row) - row.count("") > 1]
        with_digits = sum(any(str(cell).strip("$€£ -(")[:1].isdigit() for cell in row) for row in full)
        if with_digits > 2:
            return sheet
        if (with_digits, len(rows)) > best_rows and (best is None or not hidden[name]):
            best, best_rows = sheet, (with_digits, len(rows))
    return best


def _written(cell: Any) -> str | None:
    if type(cell) is float:
        return str(int(cell) if cell.is_integer() and abs(cell) < 1e16 else cell)
    if type(cell) is str:
        duration = cell.endswith("S") and _ODS_DURATION.fullmatch(cell)
        return duration.expand(r"\1\2:\3:\4") if duration else cell or None
    if type(cell) is datetime.timedelta:
        hours, rest = divmod(abs(cell), datetime.timedelta(hours=1))
        return f"{'-' if cell.days < 0 else ''}{hours}{str(rest).removeprefix('0')}"
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)
