"""Formulas whose stored value is not their result, and xls files with an irregular structure."""

import io
import re
import struct

import pytest
import xlrd
import xlsxwriter
import xlwt

from linreg import read_table
from tests.office import converted
from tests.reading.files import cells, edited, noted, saved, workbook

EXPECTED = {"x": [1, 2, 3, 4, 5], "y": [3, None, 0, None, 11]}


def write_xlsx(formulas):
    """Return a workbook whose y is 3, three `formulas`, and 11. Each is a formula and its stored value."""
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_column("Z3", ["x", *EXPECTED["x"]])
        sheet.write_column("AA3", ["y", 3, None, None, None, 11])
        for row, (formula, value) in enumerate(formulas, 5):
            sheet.write_formula(f"AA{row}", formula, value=value)
    return file.getvalue()


def write_xls():
    """Return a workbook with a cover sheet, whose formulas store 0 and whose fifth row is hidden."""
    book = xlwt.Workbook()
    book.add_sheet("Cover").write(1, 1, xlwt.Formula("NA()"))
    sheet = book.add_sheet("Data")
    y = [3, xlwt.Formula("NA()"), xlwt.Formula("A4-3"), xlwt.Formula("NA()"), 11]
    for row, values in enumerate([("x", "y"), *zip(EXPECTED["x"], y, strict=True)]):
        for column, value in enumerate(values):
            sheet.write(row, column, value)
    sheet.row(4).hidden = True
    return saved(book).replace(b"\x03\0\0\0\0\0\xff\xff", bytes(8))  # xlwt stores an empty string.


def test_error_formulas_in_xlsx_are_missing_and_a_calculated_zero_is_kept():
    data = write_xlsx([("=NA()", 0), ("=Z6-3", 0), ("=#N/A", 0)])
    table = read_table(edited(data, "xl/workbook.xml", lambda xml: xml.replace(b' fullCalcOnLoad="1"', b"")))
    assert cells(table) == EXPECTED and noted(table, "2 cells", "#N/A")


def test_formulas_that_were_never_calculated_are_missing():
    table = read_table(write_xlsx([("=NA()", 0), ("=Z6*2", 0), ("=1/0", 0)]))
    assert cells(table)["y"] == [3, None, None, None, 11] and noted(table, "never calculated")


def test_values_that_the_writer_supplied_are_kept():
    table = read_table(write_xlsx([("=NA()", 0), ("=Z6-3", 0), ("=Z7*2", 8)]))
    assert cells(table)["y"] == [3, None, 0, 8, 11]


def test_error_formulas_in_xls_are_missing():
    data = write_xls()
    assert xlrd.open_workbook(file_contents=data).sheet_by_name("Data").cell_value(2, 1) == 0
    assert cells(read_table(data)) == EXPECTED


def test_error_formulas_in_ods_are_missing():
    rows = [["x", "y"], [1, 3], [2, -7], [3, 0], [4, -7], [5, 11]]
    formula = b'office:value="0" table:formula="of:=NA()"'
    data = edited(
        workbook({"Data": rows}, "odf"),
        "content.xml",
        lambda xml: re.sub(rb'office:value="-7"', formula, xml),
    )
    assert cells(read_table(data)) == EXPECTED


@pytest.mark.parametrize("extension", ["xls", "ods"])
def test_errors_as_libreoffice_saves_them(extension, tmp_path):
    data = write_xlsx([("=NA()", ""), ("=Z6-3", ""), ("=1/0", "")])
    assert cells(read_table(converted(data, "xlsx", extension, tmp_path))) == EXPECTED


def test_an_xls_with_a_record_that_xlrd_rejects_keeps_its_hidden_rows():
    # Turn each PrintRowCol record into a ColInfo record that is too short.
    data = write_xls().replace(struct.pack("<HH", 0x002A, 2), struct.pack("<HH", 0x007D, 2))
    with pytest.raises(struct.error):
        xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    assert cells(read_table(data, keep_hidden=False))["x"] == [1, 2, 3, 5]


def test_an_xls_whose_row_records_cannot_be_scanned_is_read_with_a_note():
    # Turn each PrintRowCol record into a Row record that is too short.
    table = read_table(write_xls().replace(struct.pack("<HH", 0x002A, 2), struct.pack("<HH", 0x0208, 2)))
    assert cells(table)["x"] == EXPECTED["x"] and noted(table, "irregular")
