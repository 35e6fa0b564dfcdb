"""LibreOffice, as an independent writer of files and judge of formulas."""

import os
import shutil
import subprocess

import openpyxl
import pytest
from openpyxl.utils.datetime import WINDOWS_EPOCH

_NEWER_FUNCTIONS = ["SWITCH(", "NUMBERVALUE(", "UNICHAR("]  # Inside xlsx files, their names have a prefix.


def run_office(folder, *arguments):
    if not shutil.which("soffice") and not os.environ.get("CI"):
        pytest.skip("LibreOffice (soffice) is not on PATH")
    command = ["soffice", f"-env:UserInstallation={folder.as_uri()}/profile", "--headless", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)


def converted(data, old, new, folder, *options):
    (folder / f"in.{old}").write_bytes(data)
    run_office(folder, *options, "--convert-to", new, "--outdir", "out", f"in.{old}")
    return (folder / f"out/in.{new.partition(':')[0]}").read_bytes()


def opened_csv(text, folder):
    """The workbook that LibreOffice makes of a CSV, with percentages, amounts and dates recognised."""
    return converted(text.encode(), "csv", "xlsx", folder, "--infilter=CSV:44,34,76,1,,1033,false,true")


def evaluated(cases, folder, epoch=WINDOWS_EPOCH):
    """Each case is a formula and the cells of row 2, each a value or a pair of value and number format."""
    book = openpyxl.Workbook()
    book.epoch = epoch
    for index, (formula, cells) in enumerate(cases):
        sheet = book.create_sheet(str(index), index)
        for position, cell in enumerate(cells, 1):
            value, shown_as = cell if isinstance(cell, tuple) else (cell, None)
            written = sheet.cell(2, position, value)
            written.number_format = shown_as or written.number_format
        for name in _NEWER_FUNCTIONS:
            formula = formula.replace(name, f"_xlfn.{name}")
        sheet["A3"] = formula
    book.save(folder / "in.xlsx")
    run_office(folder, "--convert-to", "xlsx", "--outdir", "out", "in.xlsx")
    sheets = openpyxl.load_workbook(folder / "out/in.xlsx", data_only=True).worksheets
    return [sheet["A3"].value for sheet in sheets[: len(cases)]]
