"""Months, quarters and dates written as numbers are read as dates, in training and in new rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import linreg
from linreg import DataError, Model, read_table
from linreg.export.formula import formula
from linreg.reading.values import infer_dates
from tests.office import evaluated
from tests.reading.files import cells, noted, read, read_column

MONTHS = pd.date_range("2009-11-01", periods=30, freq="MS")
MONTH_FORMATS = [
    "%b-%y", "%b %y", "%b'%y", "%y-%b", "%b%Y", "%B, %Y", "%b/%Y", "%m/%Y", "%m-%Y", "%Y %b", "%Y-%B",
    "%YM%m", "%Y-M%m", "%Y年%m月",
]  # fmt: skip
QUARTER_FORMATS = [
    "Q%q %Y",
    "%YQ%q",
    "%Y-Q%q",
    "%Y q%q",
    "%Y:Q%q",
    "Q%q/%Y",
    "Q%q-%y",
    "%qQ%y",
    "%Y Quarter %q",
]


def read_named(name, values, **options):
    return read(
        f"{name},y\n" + "".join(f'"{value}",{row % 7}\n' for row, value in enumerate(values)), **options
    )


@settings(max_examples=60)
@given(
    st.sampled_from([("M", form) for form in MONTH_FORMATS] + [("Q", form) for form in QUARTER_FORMATS]),
    st.dates(pd.Timestamp("1960").date(), pd.Timestamp("2015").date()),
    st.sampled_from([str, str.upper, str.lower]),
    st.sampled_from([1, -1]),
)
def test_periods_round_trip(notation, start, change_case, direction):
    periods = pd.period_range(start, periods=20, freq=notation[0])[::direction]
    table = read_named("when", map(change_case, periods.strftime(notation[1])))
    assert list(table.frame["when"]) == list(periods.start_time) and not table.questions


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1/2010", "2010-01-01"),
        ("2010m7", "2010-07-01"),
        ("Sept-98", "1998-09-01"),
        ("3rd quarter 1990", "1990-07-01"),
        ("2020-S2", "2020-07-01"),
        ("H1 2020", "2020-01-01"),
        ("2020-W01", "2019-12-30"),
        ("2020W53", "2020-12-28"),
    ],
)
def test_a_period_is_its_first_day(written, expected):
    table = read_column([written, "n/a", written])
    assert cells(table)["x"] == [pd.Timestamp(expected), None, pd.Timestamp(expected)]
    assert noted(table, "first day")


@pytest.mark.parametrize(
    "written",
    [
        ["Q1", "Q2", "Q3"],
        ["Q1_10", "Q2_11", "Q3_12"],
        ["S1-10", "S2-11", "S1-12"],
        ["Jan", "Feb", "Mar"],
    ],
)
def test_labels_stay_text(written):
    assert cells(read_column(written))["x"] == written


@pytest.mark.parametrize(
    ("periods", "others"),
    [(["2020 JAN", "2020 FEB"], ["2020", "2020 Q1"]), (["2020-01", "2020-02", "2020-03"], ["2020-Q1"])],
)
def test_mixed_frequencies_are_not_dates(periods, others):
    assert infer_dates(pd.Series(periods))[1] == pd.Timestamp("2020-02-01")
    assert infer_dates(pd.Series(periods + others)) is None


@pytest.mark.parametrize("form", ["%b-%d", "%d-%b"])
def test_days_without_a_year_stay_text_and_ask(form):
    written = list(pd.date_range("2023-01-01", "2023-12-31").strftime(form))
    table = read_column(written)
    (question,) = table.questions
    assert cells(table)["x"] == written and "1 January without a year" in question.text
    assert list(question.choices.values()) == [{"x": "text"}, {"x": "date"}]


def test_one_month_of_each_year_is_a_date_and_asks():
    written = ["Dec-10", "Dec-11", "Dec-12"]
    table = read_column(written)
    (question,) = table.questions
    assert list(table.frame["x"].dt.year) == [2010, 2011, 2012]
    months, days = (read_column(written, types=value) for value in question.choices.values())
    assert cells(months) == cells(table) and cells(days)["x"] == written
    assert not months.questions and not days.questions


@pytest.mark.parametrize(("frequency", "count"), [("MS", 49), ("MS", 8), ("QS", 12), ("6MS", 9)])
@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
def test_even_spacing_decides_the_order_of_day_and_month(frequency, count, form):
    dates = pd.date_range("1967-07-01", periods=count, freq=frequency)
    table = read_column(dates.strftime(form))
    assert list(table.frame["x"]) == list(dates) and not table.questions


@pytest.mark.parametrize("frequency", ["MS", "YS-JUL"])
def test_dates_that_are_even_in_both_orders_still_ask(frequency):
    table = read_column(pd.date_range("2020-01-01", periods=12, freq=frequency).strftime("%d/%m/%Y"))
    assert [question.option for question in table.questions] == ["day_first"]


@pytest.mark.parametrize("start", ["1955-01-01", "1969-11-01", "2024-01-01"])
@pytest.mark.parametrize(("name", "unit"), [("date", "ms"), ("sold", "ms"), ("sold", "ns")])
def test_json_epoch_times_are_dates(start, name, unit):
    dates = pd.date_range(start, periods=60, freq="MS")
    records = pd.DataFrame({name: dates.as_unit(unit).asi8, "y": 1.5}).to_json(orient="records")
    assert list(read(records).frame[name]) == list(dates)


def test_milliseconds_within_a_day_need_a_date_name():
    values = [1704067200123, 1704153611456]
    assert read_named("created_at", values).frame["created_at"][0] == pd.Timestamp("2024-01-01 00:00:00.123")
    assert list(read_named("revenue", values).frame["revenue"]) == values


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("date", [24654, 24685.5, 24716], ["1967-07-01", "1967-08-01 12:00", "1967-09-01"]),
        ("Sale Date", [1827, 24654], ["1904-12-31", "1967-07-01"]),
        ("timestamp", [1704067200, 1704070861], ["2024-01-01", "2024-01-01 01:01:01"]),
        ("month", [200912, 201001], ["2009-12-01", "2010-01-01"]),
        ("Monat", MONTHS.strftime("%m.%Y"), MONTHS),
    ],
)
def test_numbers_that_may_be_dates_ask(name, values, expected):
    table = read_named(name, values)
    (question,) = table.questions
    assert list(table.frame[name]) == list(map(float, values))
    assert f"{pd.Timestamp(expected[0]):%B %Y}" in question.text
    dates, numbers = (read_named(name, values, types=value) for value in question.choices.values())
    assert list(dates.frame[name]) == list(map(pd.Timestamp, expected))
    assert cells(numbers) == cells(table) and not dates.questions and not numbers.questions


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("price", [24654, 24685]),
        ("time", [24654, 30000]),
        ("date", [2012.917, 2013.5]),
        ("date", [1990, 1991]),
    ],
)
def test_other_numbers_get_no_question(name, values):
    table = read_named(name, values)
    assert list(table.frame[name]) == values and not table.questions


@pytest.mark.parametrize(
    ("written", "options"),
    [
        (MONTHS.strftime("%b-%y"), {}),
        (MONTHS.strftime("%YM%m"), {}),
        (MONTHS.strftime("%d/%m/%Y"), {}),
        (MONTHS.as_unit("ms").asi8, {}),
        (MONTHS.strftime("%Y%m").astype(int), {"types": {"date": "date"}}),
        ((MONTHS - pd.Timestamp("1899-12-30")).days, {"types": {"date": "date"}}),
    ],
)
def test_a_single_new_row_is_read_as_in_training(written, options):
    days = (MONTHS - MONTHS[0]).days
    data = pd.DataFrame({"date": written, "y": days}).to_csv(index=False).encode()
    model = Model.from_json(linreg.fit(read_table(data, **options).frame, "y ~ date").to_json())
    batch = read(f"date,y\n{written[3]},0\n", like=model)
    assert not batch.questions
    for new_row in (batch.frame, {"date": written[3]}, {"date": "2010-02-01"}):
        assert model.predict(new_row)["prediction"].iloc[0] == approx(days[3])


def test_the_spreadsheet_formula_does_not_take_a_numeric_month_for_a_date_serial(tmp_path):
    frame = pd.DataFrame({"date": MONTHS.strftime("%Y%m"), "y": (MONTHS - MONTHS[0]).days})
    model = linreg.fit(read(frame.to_csv(index=False), types={"date": "date"}).frame, "y ~ date")
    cases = [(formula(model), [cell]) for cell in (201002, MONTHS[3].to_pydatetime())]
    assert evaluated(cases, tmp_path) == ["#N/A", approx(frame["y"][3])]


def test_typed_integers_can_be_epoch_times():
    frame = pd.DataFrame({"sold": pd.array([None, 1704067200000], "Int64"), "id": np.uint64([2**64 - 1, 0])})
    assert cells(read_table(frame.to_parquet())) == {
        "sold": [None, pd.Timestamp("2024")],
        "id": [2**64 - 1, 0],
    }


def test_pandas_periods_are_dates():
    frame = pd.DataFrame({"month": MONTHS.to_period("M"), "y": (MONTHS - MONTHS[0]).days})
    model = linreg.fit(frame, "y ~ month")
    assert model.theta["month"] == approx(1)
    assert list(model.predict(frame)["prediction"]) == approx(list(frame["y"]), abs=1e-8)


def test_an_expression_that_was_trained_on_text_refuses_periods_read_as_dates():
    frame = pd.DataFrame({"month": MONTHS.strftime("%b-%y"), "y": np.arange(30.0)})
    model = linreg.fit(frame, "y ~ is_first", derive={"is_first": "month == 'Nov-09'"})
    data = frame.to_csv(index=False).encode()
    with pytest.raises(DataError, match=r"read as dates.*like=model"):
        model.predict(read_table(data).frame)
    assert model.predict(read_table(data, like=model).frame)["prediction"].iloc[0] == approx(0, abs=1e-9)
