"""Small files built in memory."""

import io
import tempfile
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pyreadstat

from linreg.reading import read_table

HOUSES = {
    "size": [2104, 1600, 2400, 1416],
    "baths": [2.5, 1.75, 3.0, 1.0],
    "town": ["Ames", "Le Mars", "Ames", "Ely"],
}
HOUSE_ROWS = [list(HOUSES), *map(list, zip(*HOUSES.values(), strict=True))]


def read(text, **options):
    return read_table(text.encode(), **options)


def cells(table):
    """The frame as lists by column, with None for missing values."""
    return {
        name: [None if pd.isna(cell) else cell for cell in column] for name, column in table.frame.items()
    }


def read_column(written, **options):
    """A table whose column x holds these cells."""
    return read("n,x\n" + "".join(f'{row},"{cell}"\n' for row, cell in enumerate(written)), **options)


def noted(table, *words):
    return any(all(word in note for word in words) for note in table.notes)


def houses_text(separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in HOUSE_ROWS)


def workbook(sheets, engine="openpyxl"):
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine=engine) as writer:
        for name, rows in sheets.items():
            pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object).to_excel(
                writer, sheet_name=name, header=False, index=False
            )
    return file.getvalue()


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def edited(archive, member, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return file.getvalue()


def parquet(table, **options):
    file = io.BytesIO()
    pq.write_table(table, file, **options)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def write_statistical(kind, frame, **options):
    """Return the bytes of a file of `kind` "dta", "sav" or "xport"."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "table"
        getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(frame), path, **options)
        return path.read_bytes()
