"""Headers of surveys, statistical offices and transposed tables."""

import json

import pandas as pd
import pytest

from linreg.reading import read_table
from tests.reading.files import HOUSES, cells, houses_text, noted, read, workbook

COUNTRIES = ["AT", "BE", "CZ", "DE", "EE", "FI"]
AGES = [21, 45, 33, 58, 27, 39]


@pytest.mark.parametrize("corner", ["unit,item,geo\\time", "freq,unit,geo\\TIME_PERIOD"])
@pytest.mark.parametrize(
    "periods",
    [
        ["2023"],
        ["2010", "2011", "2012"],
        ["2021", "2015"],
        ["2023-Q1", "2023-Q2"],
        ["2023-01"],
        ["2020M02", "2020M01"],
    ],
)
def test_eurostat_tsv_is_split_at_tabs(corner, periods):
    values = ["6200 ", "1987 b", ": ", "18000 p", "410 ", "75 bep"]
    text = corner + "".join(f"\t{period} " for period in periods) + "\n"
    text += "".join(
        f"A,00,{country}" + f"\t{value}" * len(periods) + "\n"
        for country, value in zip(COUNTRIES, values, strict=True)
    )
    expected = {corner: [f"A,00,{country}" for country in COUNTRIES]}
    assert cells(read(text)) == expected | {period: [6200, 1987, None, 18000, 410, 75] for period in periods}


@pytest.mark.parametrize(
    "text", [houses_text(",\t"), houses_text("\t;"), houses_text().replace("\n", "\t\n")]
)
def test_tabs_that_pad_another_separator_do_not_split(text):
    assert cells(read(text)) == HOUSES


def test_single_year_above_numbers_is_a_header_with_a_question():
    table = read("country,2023\nAT,6200\nBE,950\nCZ,18000\n")
    assert cells(table) == {"country": ["AT", "BE", "CZ"], "2023": [6200, 950, 18000]}
    assert [question.option for question in table.questions] == ["header_row"]


def make_qualtrics_rows(last_name, questions):
    import_ids = ["startDate", "duration", "QID1", "QID2", "QID3"]
    return [
        ["StartDate", "Duration (in seconds)", "Q1", "Q2", last_name],
        ["Start Date", "Duration (in seconds)", "How old are you?", *questions],
        [json.dumps({"ImportId": name, "timeZone": "UTC"}) for name in import_ids],
        *(
            [f"2024-05-0{day} 10:00:00", 100 + 2 * age, age, "Rent", "Ames"]
            for day, age in enumerate(AGES, 1)
        ),
    ]


def write_csv(rows):
    return pd.DataFrame(rows, dtype=object).to_csv(index=False, header=False).encode()


def write_xlsx(rows):
    return workbook({"Sheet": rows})


@pytest.mark.parametrize("options", [{}, {"header_row": 1}])
@pytest.mark.parametrize(
    ("last_name", "questions"),
    [
        ("Q2", ["Your answer?"] * 2),
        ("Q2", ["Do you rent?", "Which town?"]),
        ("Q3", ["Read this.\n" * 40 + "Rent?", "Town?"]),
    ],
)
def test_qualtrics_names_are_the_first_row(last_name, questions, options):
    table = read_table(write_csv(make_qualtrics_rows(last_name, questions)), **options)
    assert list(table.frame)[:4] == ["StartDate", "Duration (in seconds)", "Q1", "Q2"]
    assert table.frame["Q1"].tolist() == AGES


def test_qualtrics_metadata_in_single_quotes():
    rows = make_qualtrics_rows("Q2", ["Your answer?"] * 2)
    rows[2] = [cell.replace('"', "'") for cell in rows[2]]
    assert read_table(write_csv(rows)).frame["Q1"].tolist() == AGES


def test_backslash_in_the_first_cell_does_not_make_a_header():
    assert cells(read("\\N,2\n3,4\n5,7\n")) == {"column 1": [None, 3, 5], "column 2": [2, 4, 7]}


def test_multiline_description_does_not_replace_the_names():
    names, descriptions, _, *responses = make_qualtrics_rows("Q3", ["Read this.\n" * 40, "Town?"])
    table = read_table(write_csv([names, descriptions, *responses]))
    assert list(table.frame) == names and table.frame["Q1"].tolist() == AGES


@pytest.mark.parametrize("write_file", [write_csv, write_xlsx])
@pytest.mark.parametrize(
    ("questions", "items", "answers", "expected"),
    [
        (
            ["Team?", None, "Site?"],
            ["Response", "Other (please specify)", "Response"],
            ["Sales", None, "North"],
            ["Team?", "Team? Other (please specify)", "Site?"],
        ),
        (["Team?", "Site?"], ["Response", "Response"], ["Sales", "North"], ["Team?", "Site?"]),
        (["Team?", "Rooms?"], ["Response", "Open-Ended Response"], ["Sales", 3], ["Team?", "Rooms?"]),
        (
            ["Pets?", None, None],
            ["Cat", "Dog", "Fish"],
            ["Cat", "Dog", None],
            ["Pets? Cat", "Pets? Dog", "Pets? Fish"],
        ),
        (
            ["Rate us", None, "Age?"],
            ["Price", "Speed", "Response"],
            [4, 5, 30],
            ["Rate us Price", "Rate us Speed", "Age?"],
        ),
    ],
)
def test_surveymonkey_second_row_is_part_of_the_header(write_file, questions, items, answers, expected):
    ids = [5000 + 37 * index**2 for index in range(8)]
    rows = [["Respondent ID", *questions], [None, *items], *([respondent, *answers] for respondent in ids)]
    table = read_table(write_file(rows))
    assert list(table.frame) == ["Respondent ID", *expected]
    assert table.frame["Respondent ID"].tolist() == ids


def test_first_row_without_values_is_data_if_its_labels_are_levels():
    table = read("size,town,county\n,Ames,Ames\n70,Ames,Ames\n82,Ely,Linn\n95,Ely,Linn\n")
    assert cells(table)["size"] == [None, 70, 82, 95]


@pytest.mark.parametrize(
    "attributes",
    [
        ["State,,NY,TX,TX", "Id,1001,3949,3944,3946", "{}", "Kind,country,metro,metro,metro"],
        ["Id,1001,3949,3944,3946", "Rank,0,1,2,3", "{}", "Kind,country,metro,metro,metro", "State,,NY,TX,TX"],
        ["Id,1001,3949,3944,3946", "{}"],
    ],
)
def test_transposed_table_is_named_by_its_row_of_distinct_words(attributes):
    names = ["Name", "Nation", "Northtown", "Westtown", "Southtown"]
    text = "\n".join(attributes).format(",".join(names)) + "\n"
    text += "".join(
        f"2020-0{month}-28,{100 + month}.5,{3 * month}.5,{month**2}.5,7.5\n" for month in range(1, 9)
    )
    table = read(text)
    assert list(table.frame) == names
    assert table.frame["Westtown"].tolist() == [month**2 + 0.5 for month in range(1, 9)]


@pytest.mark.parametrize("dashes", ["-,-,-", "--,--,--", "–,–,–", "-,,-"])
def test_second_header_row_of_dashes_is_skipped(dashes):
    table = read(houses_text().replace("\n", f"\n{dashes}\n", 1))
    assert cells(table) == HOUSES and noted(table, "under the names", "line 2")
