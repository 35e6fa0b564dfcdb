"""xlsx, xls and ods files: one sheet as a grid of cells."""

import io
import zipfile

import numpy as np

from linreg.errors import DataError
from linreg.reading.formats.isolation import unpack
from linreg.reading.grid import Contents, Grid
from linreg.reading.options import Options
from linreg.reading.receipt import Receipt, quoted, size
from linreg.reading.table import Layout
from linreg.text import listed

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_SWELLING = 300


def recognises(data: bytes) -> bool:
    if not data.startswith(b"PK\x03\x04"):
        return data.startswith(_COMPOUND_FILE)
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).namelist()
    except zipfile.BadZipFile, ValueError, NotImplementedError:
        return False
    return "[Content_Types].xml" in members or "mimetype" in members


def read(data: bytes, options: Options, receipt: Receipt) -> Contents:
    if data.startswith(_COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise DataError("This workbook is protected by a password. Save a copy without one.")
    table, about = unpack("sheet", "workbook", data, _SWELLING, wanted=options.sheet)
    name, sheets = about.get("sheet"), {sheet: size(*extent) for sheet, extent in about["sizes"].items()}
    offered = f"The workbook has {listed([quoted(sheet) for sheet in sheets])}."
    if name is None:
        raise DataError(f"There is no sheet {quoted(options.sheet)}. {offered}")
    if not table.num_rows:
        raise DataError(f"The sheet {quoted(name)} is empty. {offered}")
    receipt.note(f"Read the sheet {quoted(name)}." + (f" {offered}" if len(sheets) > 1 else ""))
    if about["warning"]:
        receipt.note(about["warning"])

    width = table.num_columns // 2
    stored = np.column_stack([flags.to_numpy() for flags in table.columns[width:]])
    lines = about["first_row"] + np.arange(table.num_rows)
    grid = Grid(
        table.columns[:width], lines, stored=stored, declared=dict.fromkeys(about["durations"], "duration")
    )
    layout = Layout("workbook", sheet=name, sheets=tuple(sheets))
    return Contents(grid, layout, sheets=sheets, hidden_lines=about["hidden_rows"])
