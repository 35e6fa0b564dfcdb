import numpy as np
import pandas as pd
import pytest

from linreg.reading import AmbiguousFile
from tests.reading.files import cells, noted, read, read_column


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1,234.5", " 1,250,000 ", "12"], [1234.5, 1250000, 12]),
        (["1.234,5", "1.250", "0,5"], [1234.5, 1250, 0.5]),
        (["1 234,5", "1\u202f250", "1'000"], [1234.5, 1250, 1000]),
        (["12,34,567", "1,23,456.5"], [1234567, 123456.5]),
        (["$1,200", "-$5", "$-5.50", "($7)", "$ (8.00)", " $-   "], [1200, -5, -5.5, -7, -8, 0]),
        (["5,5 €", "EUR 7", "8 EUR"], [5.5, 7, 8]),
        (["R$ 9,25", "R$ 3"], [9.25, 3]),
        (["kr. 12", "3 kr."], [12, 3]),
        (["$450K", "$1.35M", "$2bn"], [450_000, 1_350_000, 2e9]),
        (["$300,000", "$1.2M", "$280,000", "$1.15m"], [300_000, 1_200_000, 280_000, 1_150_000]),
        (["450k", "1.2m", "980"], [450_000, 1_200_000, 980]),
        (["₹45 Lac", "₹1.2 Cr"], [4_500_000, 12_000_000]),
        (["5 m", "7.5 m"], [5, 7.5]),
        (["1 bed", "2 beds", "3 Beds"], [1, 2, 3]),
        (["1Story", "2Story", "1.5Fin", "SLvl"] * 3, ["1Story", "2Story", "1.5Fin", "SLvl"] * 3),
        (["12A", "14B", "3A", "9B"], ["12A", "14B", "3A", "9B"]),
        (["1st", "2nd", "3rd"], ["1st", "2nd", "3rd"]),
        ([f"{hour:02}" for hour in range(1, 12)], list(range(1, 12))),
        (["42%", "-0.5 %", "7%"], [42, -0.5, 7]),
        (["0.25", "0.5", "42%"], [0.25, 0.5, 0.42]),
        (["−3", "+4", "5-", "1.5e-3", "1.225e+006", ".5", "３.５"], [-3, 4, -5, 0.0015, 1225000, 0.5, 3.5]),
        (["1.5", "2,5", "3.5"], [1.5, 2.5, 3.5]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1,234", "2,500"], [1234, 2500]),
        (["0,125", "2,500"], [0.125, 2.5]),
        (["01730", "02138", "90210"], ["01730", "02138", "90210"]),
        (["1200", "07", "1500"], [1200, 7, 1500]),
        (["12345678901234567891", "12345678901234567892"], ["12345678901234567891", "12345678901234567892"]),
        (["None", "NA", "Brick", "", " Brick "], ["None", "NA", "Brick", None, "Brick"]),
        (["TRUE", "false", "Yes", "NA"], [True, False, True, None]),
        (["yes", "no", "None"], ["yes", "no", "None"]),
        (["1", "2", "2B"] + ["1", "2"] * 20 + ["2B"] * 2, ["1", "2", "2B"] + ["1", "2"] * 20 + ["2B"] * 2),
    ],
)
def test_spellings(written, expected):
    assert cells(read_column(written))["x"] == pytest.approx(expected)


@pytest.mark.parametrize("stray", ["n/a", "?", "#DIV/0!", "inf", "1e999", "about 1200", "-", "0x10", "1,2,3"])
def test_stray_cell_is_missing_and_its_line_is_noted(stray):
    table = read_column(["1.5", stray, "3", "4"])
    assert cells(table)["x"] == [1.5, None, 3, 4]
    assert noted(table, stray, "line 3")


def test_many_strays_make_text_and_say_so():
    table = read_column(["1", "2", "3", "4", "a", "b", "c"])
    assert table.frame["x"].dtype == "str"
    assert noted(table, "not numbers", "lines 6, 7 and 8")


def test_percent_and_thousands_are_noted():
    table = read('region,share,sales\nNorth,42%," 1,250,000 "\n')
    assert cells(table) == {"region": ["North"], "share": [42], "sales": [1250000]}
    assert noted(table, "share", "percent") and noted(table, "sales", "thousands")


def test_types_of_the_frame():
    frame = read("a,b,c,d,e,f\n1,1.5,true,true,2024-01-02,x\n2,,false,,,\n3,2,true,no,,y\n").frame
    assert frame.dtypes.astype(str).tolist() == [
        "int64",
        "float64",
        "bool",
        "boolean",
        "datetime64[us]",
        "str",
    ]
    assert all(frame[name].to_numpy().flags.c_contiguous for name in "ab")
    frame.loc[0, "b"] = 7  # Arrow's own memory would be read-only.


def test_another_column_settles_the_decimal_mark():
    table = read('heat,litres\n"27,3",25.461\n"24,82",28.900\n')
    assert cells(table)["litres"] == [25461, 28900]
    assert table.layout.decimal == ","


def test_one_late_cell_settles_the_decimal_mark():
    assert read("x;y\n" + "1.250;1\n" * 5000 + "0.5;1\n").frame["x"][0] == 1.25
    assert read("x;y\n" + "1,250;1\n" * 5000 + "0,125;1\n").frame["x"][0] == 1.25


@pytest.mark.parametrize(
    ("text", "by_mark"),
    [
        ("x;y\n7;1\n1,234;2\n", {".": 1234, ",": 1.234}),
        ("x\ty\n7\t1\n1.234\t2\n", {".": 1.234, ",": 1234}),
        ('x,y\n"1,5",1\n' + "1.234,2\n" * 50, {".": 1.234, ",": 1234}),
    ],
)
def test_open_decimal_mark_is_asked(text, by_mark):
    with pytest.raises(AmbiguousFile, match=r'"1[.,]234" on line 3') as refusal:
        read(text)
    question = refusal.value.question
    answers = {
        mark: read(text, **{question.option: mark}).frame["x"][1] for mark in question.choices.values()
    }
    assert answers == by_mark


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2024-03-15", "2024-03-15"),
        ("2024/3/15 14:30", "2024-03-15 14:30"),
        ("20240315T143000", "2024-03-15 14:30"),
        ("2024-03-15T14:30:00+02:00", "2024-03-15 14:30"),
        ("20240315T143000-0800", "2024-03-15 14:30"),
        ("2024/03/15 14:30:00+02", "2024-03-15 14:30"),
        ("Fri, 15 Mar 2024 14:30:00 +0200", "2024-03-15 14:30"),
        ("3/15/2024 2:30 PM GMT-05:00", "2024-03-15 14:30"),
        ("15.03.2024", "2024-03-15"),
        ("3/15/24 12:05:30 AM", "2024-03-15 00:05:30"),
        ("15/3/2024 2:30 pm", "2024-03-15 14:30"),
        ("15-Mar-24", "2024-03-15"),
        ("Friday, March 15th, 2024", "2024-03-15"),
        ("1 August 2024", "2024-08-01"),
        ("2024-03", "2024-03-01"),
    ],
)
def test_dates(written, expected):
    assert cells(read_column([written, "n/a", written]))["x"] == [
        pd.Timestamp(expected),
        None,
        pd.Timestamp(expected),
    ]


def test_day_or_month_first_is_decided_per_column():
    frame = read("a,b\n01/02/2024,01/02/2024\n13/02/2024,02/13/2024\n").frame
    assert (frame["a"][0].month, frame["b"][0].month) == (2, 1)


def test_open_date_order_stays_text_and_asks():
    table = read_column(["01/02/2024", "03/04/2024"])
    (question,) = table.questions
    assert table.frame["x"].dtype == "str" and question.text in table.notes
    assert question.choices == {"Day first: 1 February 2024": True, "Month first: 2 January 2024": False}
    answered = read_column(["01/02/2024", "03/04/2024"], **{question.option: True})
    assert answered.frame["x"][0].month == 2 and not answered.questions


def test_extra_missing_markers_match_every_spelling():
    table = read("a;b;c\n-200;-200,0;gone\n1;2,5;here\n", missing=["-200", "gone"])
    assert cells(table) == {"a": [None, 1], "b": [None, 2.5], "c": [None, "here"]}
    assert cells(read_column(["-200.0", "1"], missing=["-200"]))["x"] == [None, 1]


@pytest.mark.parametrize(
    ("kind", "written", "expected"),
    [
        ("number", ["007", "a", "b", "c", "yes"], [7, None, None, None, 1]),
        ("text", ["1.50", "NA", "true"], ["1.50", "NA", "true"]),
        ("date", ["20240315", "soon"], [pd.Timestamp("2024-03-15"), None]),
    ],
)
def test_type_can_be_chosen(kind, written, expected):
    assert cells(read_column(written, types={" X": kind, "absent": "text"}))["x"] == expected


def test_notes_are_bounded():
    strays = np.where(np.eye(100), "x" * 500, "1")
    table = read("\n".join(",".join(row) for row in [[f"c{at}" for at in range(100)], *strays]))
    assert len(table.notes) == 40 and max(map(len, table.notes)) < 200


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["250.000,-", "1.200,- €", "5-"], [250_000, 1_200, -5]),
        (["2'000.–", "3'500.50"], [2_000, 3_500.5]),
        (["$250,000", "$310,000"], [250_000, 310_000]),
        (["2009-10", "2010-11", "2011-12"], ["2009-10", "2010-11", "2011-12"]),
        (["Market 2020", "Decline 2021"], ["Market 2020", "Decline 2021"]),
    ],
)
def test_spellings_that_resemble_others(written, meant):
    assert read("n;value\n" + "".join(f"7;{cell}\n" for cell in written)).frame["value"].tolist() == meant


def test_years_of_two_digits_stay_in_one_century():
    table = read("n,born\n1,3/15/55\n2,4/20/72\n3,5/25/04\n")
    assert table.frame["born"].dt.year.tolist() == [1955, 1972, 2004]
    assert any("1950 to 2049" in note for note in table.notes)


def test_euros_with_three_decimals_are_asked_about():
    with pytest.raises(AmbiguousFile):
        read("n,price\n1,1.250 €\n2,980 €\n")


@pytest.mark.parametrize(
    ("written", "meant", "named"),
    [
        (["50 m2", "72 m²", "61m2"], [50, 72, 61], "m2"),
        (["74 bhp", "103.52 bhp", "90"], [74, 103.52, 90], "bhp"),
        (["88平米", "105平米"], [88, 105], "平米"),
        (["%10,5", "%7"], [10.5, 7], "percent"),
        (["1.5", "2.0 p", "3.1", "4.2 e"], [1.5, 2, 3.1, 4.2], '"p"'),
        (["12.4", "13.1*", "9.9"], [12.4, 13.1, 9.9], '"*"'),
    ],
)
def test_a_unit_or_flag_is_dropped_and_named(written, meant, named):
    table = read_column(written)
    assert cells(table)["x"] == meant
    assert noted(table, named) and not table.questions


@pytest.mark.parametrize(("usual", "other"), [("{} m2", "{} sqft"), ("${}", "{} €"), ("{}", "{} acres")])
def test_mixed_units_ask(usual, other):
    written = [usual.format(50), usual.format(60), other.format(700), usual.format(80)]
    table = read_column(written)
    (question,) = table.questions
    assert cells(table)["x"] == [50, 60, None, 80] and "line 4" in question.text
    answers = [read_column(written, units=value) for value in question.choices.values()]
    assert not any(answer.questions for answer in answers)
    assert cells(answers[0]) == cells(table) and cells(answers[-1])["x"] == [50, 60, 700, 80]


def test_days_without_separators():
    frame = read("date,code\n20231230,20231230\n20231231,20231231\n20240101,20240101\n").frame
    assert frame["date"].diff().dt.days.tolist()[1:] == [1, 1]
    assert frame["code"].dtype == "int64"


@pytest.mark.parametrize(("name", "years"), [("born", [1938, 1952]), ("lease end", [2038, 1952])])
def test_a_year_that_may_lie_in_either_century_asks(name, years):
    text = f"n,{name}\n1,15/03/38\n2,20/04/52\n"
    (question,) = (table := read(text)).questions
    assert table.frame[name].dt.year.tolist() == years
    answered = {label: read(text, first_year=value) for label, value in question.choices.items()}
    assert {label: table.frame[name][0].year for label, table in answered.items()} == {
        "In 1938": 1938,
        "In 2038": 2038,
    }


def test_durations_are_told_from_times_of_day():
    frame = read("start,spent\n10:30:00,26:03:00\n11:00:00,1:30:00\n").frame
    assert frame["start"].dtype == "str"
    assert frame["spent"].dt.total_seconds().tolist() == [93_780, 5_400]


@pytest.mark.parametrize(
    ("values", "marker"),
    [
        ([1, 2, -99.99, 3, 4, -99.99, 5, 6, 7, -99.99, 8, 9, 10], -99.99),
        ([1, 2, 3, 4, -99, 2, 3, 1], -99),
        ([34, 999, 51, 27, 68, 999, 45], 999),
    ],
)
def test_a_likely_missing_marker_asks(values, marker):
    text = "x,price\n" + "".join(f"{value},{990 + 3 * row}\n" for row, value in enumerate(values))
    (question,) = read(text).questions
    missing, real = (read(text, **{question.option: value}) for value in question.choices.values())
    assert cells(missing)["x"] == [None if value == marker else value for value in values]
    assert missing.frame["price"][3] == 999
    assert cells(real)["x"] == values and not real.questions


@pytest.mark.parametrize(
    "values", [[-1, 0, 1, 2, -1, -1, 0], [99, 85, 70, 99, 93, 61], [999, 450, 799, 999, 600]]
)
def test_ordinary_extremes_are_not_asked_about(values):
    assert not read_column(values).questions


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["$1,200/mo", "$900+/mo"], [1200, 900]),
        (["Rs. 1,200/-", "Rs. 900/-"], [1200, 900]),
        (["±1,200", "±90"], [1200, 90]),
        (["4.5 out of 5 stars", "3 out of 5 stars"], [4.5, 3]),
        (["4.5/5", "3.9/5"], [4.5, 3.9]),
        (["1.5", "2.5 d", "3.5", "4.5 bu", "5.5", "6.5E"], [1.5, 2.5, 3.5, 4.5, 5.5, 6.5]),
    ],
)
def test_marks_of_listings_and_statistical_offices(written, meant):
    table = read_column(written)
    assert cells(table)["x"] == meant and not table.questions


@pytest.mark.parametrize(
    "written", [["34M", "25F", "61M"], ["2. Widowed", "2. Widowed"], ["50-", "55-"], ["1960s", "1970s"]]
)
def test_labels_that_start_with_a_number(written):
    assert cells(read_column(written))["x"] == written


@pytest.mark.parametrize("word", ["POA", "T", "[x]", ": c", "<0.5"])
def test_a_word_that_recurs_among_many_numbers_asks(word):
    written = [word if row % 4 == 3 else f"{row}.5" for row in range(40)]
    (question,) = (table := read_column(written)).questions
    assert cells(table)["x"] == [None if cell == word else float(cell) for cell in written]
    missing, text = (read_column(written, types=value) for value in question.choices.values())
    assert cells(missing) == cells(table) and not missing.questions
    assert cells(text)["x"] == written
