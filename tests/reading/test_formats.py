import bz2
import datetime
import decimal
import gzip
import io
import json
import lzma
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import xlwt

import linreg
from linreg.errors import DataError
from linreg.reading import Layout, read_table
from tests.office import converted
from tests.reading.files import (
    HOUSE_ROWS,
    HOUSES,
    cells,
    houses_text,
    noted,
    parquet,
    read,
    saved,
    workbook,
    zipped,
)


@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
def test_workbook_with_cover_title_and_total(engine):
    rows = [[], [None, "Sales"], *([None, *row] for row in [*HOUSE_ROWS, [7520, 8.25, "Total"]])]
    data = workbook({"About": [["Read me"]], "Houses": rows, "Other": [["z"], [1]]}, engine)
    table = read_table(data)
    assert cells(table) == HOUSES
    assert table.lines.tolist() == [4, 5, 6, 7]
    assert table.layout == Layout("workbook", None, ".", None, 3, "Houses", ("About", "Houses", "Other"))
    assert cells(read_table(data, sheet="Other")) == cells(read_table(data, sheet=2)) == {"z": [1]}
    with pytest.raises(DataError, match=r'no sheet "Flats".*"Houses"'):
        read_table(data, sheet="Flats")


def test_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Houses")
    for line, row in enumerate(HOUSE_ROWS):
        for position, cell in enumerate(row):
            sheet.write(line, position, cell)
    assert cells(read_table(saved(book))) == HOUSES


def test_stored_numbers_are_never_read_as_text():
    rows = [["a", "b", "zip"], [1.234, "1,5", "01730"], [2.345, 1.125, "02138"], ["3,5", "1.250", 90210]]
    expected = {"a": [1.234, 2.345, 3.5], "b": [1.5, 1.125, 1250], "zip": ["01730", "02138", "90210"]}
    assert cells(read_table(workbook({"Sheet": rows}))) == expected


def test_workbook_dates_errors_booleans_and_merged_cells():
    book = openpyxl.Workbook()
    day, moment = datetime.date(2024, 1, 2), datetime.datetime(2024, 3, 4, 5, 6)
    for row in [["town", "sold", "pool", "x"], ["Ames", day, True, "#DIV/0!"], [None, moment, False, 2]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    table = read_table(saved(book))
    assert cells(table) == {
        "town": ["Ames"] * 2,
        "sold": [pd.Timestamp(day), moment],
        "pool": [True, False],
        "x": [None, 2],
    }
    assert noted(table, "#DIV/0!", "line 2")


@pytest.mark.parametrize(
    "options", [{}, {"use_dictionary": False, "column_encoding": {"price": "DELTA_BYTE_ARRAY"}}]
)
def test_parquet(options):
    moment = datetime.datetime(2024, 1, 2, 3, 4)
    columns = {
        "small": pa.array([1, None, -200], pa.int16()),
        "real": pa.array([1.125, float("inf"), 2], pa.float32()),
        "exact": [decimal.Decimal("1.234")] * 3,
        "price": ["$1,200.50", "", "$3"],
        "town": pa.array(["NA", "Ames", None]).dictionary_encode(),
        "pool": [True, None, False],
        "sold": pa.array([moment] * 3, pa.timestamp("ns", "UTC")),
        "nothing": [None] * 3,
        "tags": [[1], [], [2]],
    }
    table = read_table(parquet(pa.table(columns), **options), missing=["-200"], types={"price": "number"})
    assert cells(table) == {
        "small": [1, None, None],
        "real": [1.125, None, 2],
        "exact": [1.234] * 3,
        "price": [1200.5, None, 3],
        "town": ["NA", "Ames", None],
        "pool": [True, None, False],
        "sold": [moment] * 3,
        "nothing": [None] * 3,
    }
    assert table.layout.format == "parquet" and noted(table, "Skipped", "tags")


def test_parquet_with_any_byte_of_its_footer_changed_does_not_end_the_process():
    data = parquet(pa.table({"x": [1, None]}), store_schema=False)
    footer = int.from_bytes(data[-8:-4], "little")

    def outcome(at):
        try:
            return read_table(data[:at] + bytes([data[at] ^ 2]) + data[at + 1 :]).layout.format
        except DataError:
            return "refused"

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(outcome, range(len(data) - 8 - footer, len(data) - 8))) == {"parquet", "refused"}


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_hidden_rows_durations_merged_cells_and_sizes(extension, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["town", "x", "spent"])
    for row, hours in enumerate([1.5, 30, 7, 2]):
        book.active.append(["Ames" if row < 2 else "Ely", 3 * row + 1, datetime.timedelta(hours=hours)])
    book.active.merge_cells("A2:A3")
    book.active.row_dimensions[4].hidden = True
    book.create_sheet("Other").append(["a", "b"])
    data = converted(saved(book), "xlsx", extension, tmp_path)

    table = read_table(data)
    assert cells(table)["town"] == ["Ames", "Ames", "Ely", "Ely"]
    assert table.frame["spent"].dt.total_seconds().tolist() == [5_400, 108_000, 25_200, 7_200]
    assert table.sheets == {"Sheet": "5 rows × 3 columns", "Other": "1 row × 2 columns"}
    (question,) = table.questions
    assert "hidden row: line 4" in question.text
    assert [
        cells(read_table(data, **{question.option: value}))["x"] for value in question.choices.values()
    ] == [
        [1, 4, 7, 10],
        [1, 4, 10],
    ]


def test_a_chart_sheet_in_xls_is_not_the_table():
    book = xlwt.Workbook()
    for name, rows in {"Chart1": [[1, 2], [3, 4], [5, 6], [7, 8]], "Houses": HOUSE_ROWS}.items():
        sheet = book.add_sheet(name)
        for line, row in enumerate(rows):
            for position, cell in enumerate(row):
                sheet.write(line, position, cell)
    # A chart sheet holds a copy of its points. The byte before its name's length says what kind it is.
    table = read_table(saved(book).replace(b"\0\x06\0Chart1", b"\x02\x06\0Chart1"))
    assert cells(table) == HOUSES and table.layout.sheets == ("Houses",)


def test_newer_spreadsheet_errors_are_missing():
    rows = [["town", "x"], ["#FIELD!", 1], ["Ames", "#BLOCKED!"], ["Ely", 3]]
    assert cells(read_table(workbook({"Sheet": rows}))) == {"town": [None, "Ames", "Ely"], "x": [1, None, 3]}


def test_parquet_gives_the_model_of_its_frame():
    x, z, noise = np.random.default_rng(0).normal(5, 1, (3, 500))
    frame = pd.DataFrame({"x": x, "z": z, "w": x + z}, dtype="float32").assign(
        spent=pd.to_timedelta(np.arange(500) % 17, "h"),
        grade=pd.Categorical(np.resize(["1", "2", "3"], 500)),
        floor=pd.Categorical(np.resize([1, 2, 2, 5], 500)),
        y=x + noise,
    )
    frame.index = pd.RangeIndex(2000, 3000, 2, name="step")
    table = read_table(frame.to_parquet())
    features = ["x", "z", "w", "spent", "grade", "floor", "step"]
    expected = linreg.fit(frame.reset_index(), "y", features).theta
    assert "w" not in expected and "grade[2]" in expected
    pd.testing.assert_series_equal(linreg.fit(table.frame, "y", features).theta, expected)


def test_parquet_dates_of_the_old_kind_reach_the_year_9999():
    never = datetime.datetime(9999, 12, 31)
    data = parquet(pa.table({"end": [never]}), use_deprecated_int96_timestamps=True, store_schema=False)
    assert cells(read_table(data)) == {"end": [never]}


def test_a_frame_that_was_read_can_be_saved_with_its_spellings():
    table = read("a;b\n1,5;42%\n2,5;7%\n")
    assert pd.read_parquet(io.BytesIO(table.frame.to_parquet())).attrs == table.frame.attrs


SURVEY = pd.DataFrame(
    {
        "income": [1.5, 2.25, np.nan, 4],
        "sex": [1.0, 2, 2, 1],
        "trust": [1.0, 3, 5, 2],
        "zip": ["01730", "98103", "98103", "10001"],
        "seen": [datetime.date(2024, 1, day) for day in (2, 3, 4, 5)],
    }
)
LABELS = {"sex": {1: "man", 2: "woman"}, "trust": {1: "none", 5: "full"}}


@pytest.mark.parametrize("kind", ["dta", "sav", "zsav", "xpt"])
def test_stata_spss_and_sas(kind, tmp_path):
    path = tmp_path / "survey"
    if kind == "dta":
        frame = SURVEY.assign(income=[1.5, 2.25, "a", 4.0])
        pyreadstat.write_dta(frame, path, variable_value_labels=LABELS, missing_user_values={"income": ["a"]})
    elif kind == "xpt":
        pyreadstat.write_xport(SURVEY, path)
    else:
        options = {
            "variable_value_labels": LABELS,
            "missing_ranges": {"income": [-7]},
            "compress": kind == "zsav",
        }
        pyreadstat.write_sav(SURVEY.fillna(-7), path, **options)
    assert cells(read_table(path)) == {
        "income": [1.5, 2.25, None, 4],
        "sex": [1, 2, 2, 1] if kind == "xpt" else ["man", "woman", "woman", "man"],
        "trust": [1, 3, 5, 2],
        "zip": list(SURVEY["zip"]),
        "seen": list(pd.to_datetime(SURVEY["seen"])),
    }
    with pytest.raises(DataError, match="damaged"):
        read_table(path.read_bytes()[:300])


@pytest.mark.parametrize("version", [114, 118])
def test_stata_as_pandas_writes_it(version):
    pd.DataFrame(HOUSES).astype({"town": "category"}).to_stata(
        file := io.BytesIO(), write_index=False, version=version
    )
    assert cells(read_table(file)) == HOUSES


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda data: zipped(
            {"data/": b"", "README.txt": b"Houses " * 99, "data/a.csv": data, "__MACOSX/._a": b"0"}
        ),
    ],
)
def test_one_table_in_an_archive(pack):
    for data in (houses_text().encode(), workbook({"Houses": HOUSE_ROWS})):
        table = read_table(pack(data))
        assert cells(table) == HOUSES and not table.questions


def test_an_archive_of_two_tables_asks():
    data = zipped({"small.csv": "z\n1\n", "houses.csv": houses_text()})
    (question,) = (table := read_table(data)).questions
    assert cells(table) == HOUSES
    assert cells(read_table(data, **{question.option: question.choices["small.csv"]})) == {"z": [1]}


@pytest.mark.parametrize(
    "text",
    [
        *(pd.DataFrame(HOUSES).to_json(orient=orient) for orient in ("records", "columns", "index", "split")),
        pd.DataFrame(HOUSES).to_json(orient="records", lines=True),
        json.dumps(HOUSES),
        json.dumps(HOUSE_ROWS),
        json.dumps(
            {"meta": {"count": 4}, "result": {"items": pd.DataFrame(HOUSES).to_dict("records")}}, indent=1
        ),
        pd.DataFrame(HOUSES).astype(str).to_json(orient="records"),
    ],
)
def test_json(text):
    assert cells(read(text)) == HOUSES
    assert cells(read_table(text.encode("utf-16"))) == HOUSES


def test_json_keeps_its_types_and_flattens_records():
    table = read(
        '{"zip": "98103", "at": {"lat": 1.250}, "pool": true, "price": "$1,200", "tags": [1]}\n'
        '{"zip": "10001", "pool": false, "price": null, "sold": "2024-03-15"}\n'
    )
    assert cells(table) == {
        "zip": ["98103", "10001"],
        "at.lat": [1.25, None],
        "pool": [True, False],
        "price": [1200, None],
        "sold": [None, pd.Timestamp("2024-03-15")],
    }


def test_aligned_columns_with_spaces_and_blanks_in_them():
    table = read(
        "Sales in the county during the year 2024\n\n"
        "town name     floor area   baths  sale price\n"
        "-----------   ----------   -----  ----------\n"
        "Ames                2104     2.5     399,900\n"
        "Le Mars             1600             329,900\n"
        "Des Moines          2400     3.0     369,000\n"
        "Ely                          1.0      99,000\n"
    )
    assert cells(table) == {
        "town name": ["Ames", "Le Mars", "Des Moines", "Ely"],
        "floor area": [2104, 1600, 2400, None],
        "baths": [2.5, None, 3, 1],
        "sale price": [399_900, 329_900, 369_000, 99_000],
    }
    assert table.lines.tolist() == [5, 6, 7, 8]


def test_a_frame_as_pandas_prints_it():
    assert cells(read(pd.DataFrame(HOUSES).to_string(index=False))) == HOUSES
