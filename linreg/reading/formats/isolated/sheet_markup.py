"""What calamine does not tell about a sheet: hidden rows, formulas, merged cells in ods, its size unread."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from itertools import product
from xml.etree import ElementTree

from .xls_records import scan_sheet

Place = tuple[int, int]
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_DIMENSION = re.compile(rb'dimension ref="([A-Z]+)([0-9]+):([A-Z]+)([0-9]+)"')
_MOST_SHEET_ROWS = 2**20
_ERROR_FORMULA = re.compile(r"(?:\w+:)?=? *(?:NA\( *\)|#[A-Z/0]+[!?]?) *", re.IGNORECASE)
_ODS_VALUE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_XLSX_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_XLSX_ZERO_FORMULA = re.compile(
    rb"<(?:\w+:)?c [^>]*\br=.([A-Z]+)([0-9]+)[^>]*>\s*<(?:\w+:)?f\b[^>]*(?:/>|>([^<]*)</[\w:]+>)"
    rb"\s*<(?:\w+:)?v>0(?:\.0)?<"
)


@dataclass
class Markup:
    hidden_rows: list[int] = field(default_factory=list)  # From 1.
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # First and last cell, from 0.
    has_durations: bool = False  # Whether times show as elapsed hours, which ods does not store by cell.
    error_cells: list[Place] = field(default_factory=list)  # Formulas whose stored value is not their result.
    warning: str | None = None


def markup_of(data: bytes, sheet: str, sheet_index: int) -> Markup:
    if not data.startswith(b"PK"):
        try:
            hidden_rows, error_cells = scan_sheet(data, sheet_index)
        except Exception:  # noqa: BLE001 (xlrd has no single exception type; calamine has read the cells)
            return Markup(
                warning="The file's structure is irregular, so hidden rows and =NA() were not detected."
            )
        return Markup(hidden_rows, error_cells=error_cells)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "content.xml" in archive.namelist():
        return _ods_markup(archive.read("content.xml"), sheet)
    path = _xlsx_paths(archive).get(sheet)
    return _parse_xlsx_markup(archive.read(path), archive.read("xl/workbook.xml")) if path else Markup()


def _parse_xlsx_markup(sheet_xml: bytes, workbook_xml: bytes) -> Markup:
    """A writer that cannot calculate stores 0 for every formula, and sets `fullCalcOnLoad`."""
    tags = re.findall(rb"<(?:\w+:)?row [^>]*hidden=.(?:1|true)[^>]*", sheet_xml)
    markup = Markup([int(found[1]) for tag in tags if (found := re.search(rb" r=.([0-9]+)", tag))])
    zero_formulas = _XLSX_ZERO_FORMULA.findall(sheet_xml) if b"f>" in sheet_xml else []
    if not zero_formulas:
        return markup
    requests_calculation = re.search(rb"fullCalcOnLoad=.(?:1|true)", workbook_xml)
    is_uncalculated = requests_calculation and len(zero_formulas) == len(_XLSX_FORMULA.findall(sheet_xml))
    markup.error_cells = [
        (int(row) - 1, _column_number(letters) - 1)
        for letters, row, formula in zero_formulas
        if is_uncalculated or _ERROR_FORMULA.fullmatch(formula.decode())
    ]
    if is_uncalculated:
        markup.warning = (
            "The sheet's formulas were never calculated, so their cells are missing. "
            "To get their values, recalculate and save the file in a spreadsheet program."
        )
    return markup


def declared_sizes(data: bytes) -> dict[str, tuple[int, int]]:
    """Rows and columns of the xlsx sheets that state them, which spares reading sheets that are not used."""
    if not data.startswith(b"PK"):
        return {}
    sizes, archive = {}, zipfile.ZipFile(io.BytesIO(data))
    for name, path in _xlsx_paths(archive).items():
        if found := _DIMENSION.search(archive.open(path).read(2_048)):
            left, top, right, bottom = found.groups()
            sizes[name] = int(bottom) - int(top) + 1, _column_number(right) - _column_number(left) + 1
    return sizes


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _xlsx_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    members = set(archive.namelist())
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= members:
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    paths = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        target = targets.get(next((value for key, value in sheet.items() if key.endswith("}id")), None), "")
        paths[sheet.get("name", "")] = target[1:] if target.startswith("/") else f"xl/{target}"
    return {name: path for name, path in paths.items() if path in members}


def _ods_markup(content: bytes, sheet: str) -> Markup:
    markup = Markup(has_durations=b'truncate-on-overflow="false"' in content)
    if not any(sign in content for sign in (b"table:visibility", b"rows-spanned", b"table:formula")):
        return markup
    row, name = 0, None
    for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
        if event == "start" and element.tag == f"{_TABLE}table":
            name = element.get(f"{_TABLE}name")
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            if name == sheet:
                row = _add_ods_row(markup, element, row)
            element.clear()
    return markup


def _add_ods_row(markup: Markup, element: ElementTree.Element, row: int) -> int:
    """Returns the next row's position."""
    following = row + int(element.get(f"{_TABLE}number-rows-repeated", 1))
    if element.get(f"{_TABLE}visibility", "visible") != "visible":
        markup.hidden_rows += range(row + 1, min(following, _MOST_SHEET_ROWS) + 1)
    column = 0
    for cell in element:
        if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
            markup.merged.append(((row, column), (row + height - 1, column)))
        next_column = column + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if cell.get(_ODS_VALUE_TYPE) == "error" or _ERROR_FORMULA.fullmatch(cell.get(f"{_TABLE}formula", "")):
            markup.error_cells += product(range(row, following), range(column, next_column))
        column = next_column
    return following
