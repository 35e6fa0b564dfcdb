import bz2
import gzip
import json
import os
import re
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pytest
import xlwt

from linreg import limits
from linreg.errors import DataError
from linreg.reading import read_table
from tests.reading.files import (
    HOUSE_ROWS,
    HOUSES,
    cells,
    edited,
    houses_text,
    parquet,
    read,
    saved,
    workbook,
    zipped,
)

XLSX = workbook({"Houses": HOUSE_ROWS})
ODS = workbook({"Houses": HOUSE_ROWS}, "odf")
PARQUET = parquet(pa.table(HOUSES))
SHEET = "xl/worksheets/sheet1.xml"
REFUSED = {
    "nothing": (b"", "empty"),
    "only commas": (b",,\n,,\n", "empty"),
    "only a mark": (b"\xef\xbb\xbf", "empty"),
    "only names": (b"x,y\n", "no rows"),
    "empty sheet": (workbook({"Blank": []}), "empty"),
    "cut JSON": (b'[{"x": 1, "y": 2},\n{"x"', "cut off on line 2"),
    "JSON without records": (b"[[[1]]]", "no records"),
    "deep JSON": (b"[" * 100_000, "nested too deeply"),
    "model file": (b'{"format": "linreg-model"}', "model file"),
    "password": (
        b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"),
        "protected by a password",
    ),
    "HTML": (b"<!DOCTYPE html>\n<html>", "HTML"),
    "PDF": (b"%PDF-1.7", "PDF"),
    "cut gzip": (gzip.compress(b"x,y\n1,2\n")[:-9], "cut off"),
    "gzip twice": (gzip.compress(gzip.compress(b"x,y\n1,2\n")), "inside an archive"),
    "7z": (b"7z\xbc\xaf", "archive"),
    "binary": (bytes(range(256)) * 4, "not a text file"),
    "prose": (b"This is a letter to you\nand it has no table in it at all\n", "not look like a table"),
    "open quote": (b'x,y\n1,a\n2,"b\n3,c\n', "line 3 is never closed"),
    "two open quotes": (b'x,y\n1,"a\n2,b\n3,"c\n4,d\n', "line 2 is never closed"),
    "cut in a quote": (b'x,y,z\n1,a,b\n2,"b', "line 3 is never closed"),
    "unquoted thousands": (b"size,price\n70,120,000\n80,150,500\n90,170,000\n", "Line 2 has 3 fields"),
    "unquoted thousands after an id": (b"n,price\n1,120,000\n2,150,500\n3,170,000\n", "Line 2 has 3 fields"),
    "cut xlsx": (XLSX[:-200], "cut off"),
    "cut Parquet": (PARQUET[:-20], "cut off"),
    "cut xls": (b"\xd0\xcf\x11\xe0" + bytes(600), "cut off"),
    "too wide": (b"1," * 2001 + b"1\n", "2,002 columns"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusal_names_the_cause(case):
    data, cause = REFUSED[case]
    with pytest.raises(DataError, match=cause):
        read_table(data)


@pytest.mark.parametrize(
    "option",
    [
        {"separator": "::"},
        {"decimal": ";"},
        {"encoding": "klingon"},
        {"encoding": "rot13"},
        {"encoding": "utf-32"},
        {"header_row": -1},
        {"header_row": 99},
        {"sheet": 1.5},
        {"types": {"size": "float"}},
        {"day_first": "yes"},
        {"block": 3},
        {"skip_rows": "all"},
        {"skip_rows": range(9)},
        {"names": {"size": "town"}},
        {"names": {"size": " "}},
        {"first_year": 38},
        {"like": "the last one"},
    ],
)
def test_bad_option(option):
    with pytest.raises(DataError):
        read(houses_text(), **option)


@pytest.mark.parametrize(
    "data",
    [houses_text().encode(), XLSX, ODS, PARQUET, gzip.compress(PARQUET), json.dumps(HOUSES).encode()],
    ids=["csv", "xlsx", "ods", "parquet", "gz", "json"],
)
@pytest.mark.parametrize(("limit", "value"), [("MAX_CELLS", 10), ("MAX_COLUMNS", 2), ("MAX_MEGABYTES", 0)])
def test_limits_hold_for_every_format(monkeypatch, data, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(DataError, match="limit"):
        read_table(data)


def far_cell_xlsx():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active.cell(1_000_000, 1_000).value = 1
    return saved(book)


def far_cell_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Far")
    sheet.write(0, 0, 1)
    sheet.write(65_535, 255, 1)
    return saved(book)


def repeated_rows_ods():
    row = b'<table:table-row table:number-rows-repeated="1000000">'
    cell = b'<table:table-cell table:number-columns-repeated="20" '
    return edited(
        ODS,
        "content.xml",
        lambda xml: xml.replace(b"<table:table-row>", row, 1).replace(b"<table:table-cell ", cell, 3),
    )


def repeated_string_xls():
    book = xlwt.Workbook()
    sheet, text = book.add_sheet("Long"), "x" * 32_000
    for line in range(20_000):
        sheet.write(line, 0, text)
    return saved(book)


def zip_bomb_xlsx():
    return edited(XLSX, SHEET, lambda xml: xml + b" " * 400_000_000)


def repeated_string_parquet():
    repeats = pa.DictionaryArray.from_arrays(pa.array([0] * 100_000), pa.array(["x" * 1_000_000]))
    return parquet(
        pa.table({"x": repeats}), store_schema=False, write_statistics=False, dictionary_pagesize_limit=2**30
    )


def understated_parquet():
    """Each size in its footer is rewritten, at the same length, to say 1 MB."""
    zeros = pa.table({"x": ["0" * 100_000_000] * 4})
    data = parquet(
        zeros, compression="zstd", use_dictionary=False, write_statistics=False, store_schema=False
    )
    length = int.from_bytes(data[-8:-4], "little") + 8
    footer, count = re.subn(rb"\x16[\x80-\xff]{4}\x02", b"\x16\x80\x80\x80\x81\x00", data[-length:])
    assert count
    return data[:-length] + footer


@pytest.mark.parametrize(
    "build",
    [
        far_cell_xlsx,
        far_cell_xls,
        repeated_rows_ods,
        repeated_string_xls,
        zip_bomb_xlsx,
        repeated_string_parquet,
        understated_parquet,
    ],
)
def test_small_file_that_unpacks_to_a_huge_one_is_refused(build):
    with pytest.raises(DataError, match="limit"):
        read_table(build())


def test_false_dimension_is_ignored():
    claimed = edited(XLSX, SHEET, lambda xml: xml.replace(b'ref="A1:C5"', b'ref="A1:XFD1048576"'))
    assert b"XFD" not in XLSX and cells(read_table(claimed)) == HOUSES


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lambda data: zipped({"a.csv": data})])
def test_the_limit_holds_for_what_an_archive_unpacks_to(monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_MEGABYTES", 1)
    with pytest.raises(DataError, match="unpacks to more than the limit of 1 MB"):
        read_table(pack(b"1,2\n" * 300_000))


@pytest.mark.parametrize(("setting", "megabytes"), [(None, 1024), ("10", 10), ("4000", 4000)])
def test_the_environment_lowers_and_raises_the_limit(setting, megabytes):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LINREG_")}
    environment |= {"LINREG_MAX_MEGABYTES": setting} if setting else {}
    code = "from linreg import limits; print(limits.MAX_MEGABYTES)"
    assert int(subprocess.check_output([sys.executable, "-c", code], env=environment)) == megabytes
