"""A period column that mixes years, quarters and months."""

import calendar

import pytest

from linreg import DataError
from linreg.reading.formats import text as text_format
from tests.reading.files import noted, read

SHORT_HEADER = '"Title","Index"\n"CDID","AB12"\n"Unit","Index"\n"Important notes",\n'
FULL_HEADER = (
    '"Title","Index"\n"CDID","AB12"\n"Source dataset ID","MM23"\n"PreUnit",""\n"Unit","Index, 2015=100"\n'
    '"Release date","15-01-2025"\n"Next release","19 February 2025"\n"Important notes",\n'
)


def make_rows(year_count, quarter_format="{} Q{}", month_format="{0} {2}"):
    """Return the rows of years, of quarters and of months. Their values start at 100, 200 and 300."""
    years = range(1990, 1990 + year_count)
    quarters = [quarter_format.format(year, quarter) for year in years for quarter in range(1, 5)]
    months = [
        month_format.format(year, month, calendar.month_abbr[month].upper())
        for year in years
        for month in range(1, 13)
    ]
    return [
        [f'"{period}","{start + index**2 % 89}.5"\n' for index, period in enumerate(periods)]
        for start, periods in [(100, years), (200, quarters), (300, months)]
    ]


def join_rows(header, groups):
    return header + "".join(row for rows in groups for row in rows)


@pytest.mark.parametrize("header", [SHORT_HEADER, FULL_HEADER, "Title,Index\n"])
@pytest.mark.parametrize("year_count", [2, 35, 100])
def test_stacked_frequencies_default_to_months_and_offer_the_others(header, year_count):
    text = join_rows(header, make_rows(year_count))
    table = read(text)
    assert list(table.frame) == ["Title", "Index"] and len(table.frame) == 12 * year_count
    assert table.frame["Index"].between(300, 400).all() and noted(table, "other frequencies")
    (question,) = table.questions
    assert "years, quarters and months" in question.text and question.assumed.startswith("Months")
    answered = [read(text, **{question.option: value}) for value in question.choices.values()]
    assert [len(result.frame) / year_count for result in answered] == [12, 1, 4, 17]
    assert not any(result.questions for result in answered)


@pytest.mark.parametrize("formats", [("{}-Q{}", "{}-{:02}"), ("{}Q{}", "{}M{:02}"), ("Q{1} {0}", "{2} {0}")])
def test_interleaved_frequencies_in_other_formats(formats):
    years, quarters, months = make_rows(3, *formats)
    by_year = [[years[index], *quarters[4 * index :][:4], *months[12 * index :][:12]] for index in range(3)]
    table = read(join_rows("period,value\n", by_year))
    assert len(table.frame) == 36 and table.frame["value"].between(300, 400).all()


def test_repeated_periods_keep_all_rows_by_default():
    table = read("built,price\n1990,5\n1990-05,7\n1990,2\n2001-03,11\n1990-05,4\n")
    assert len(table.frame) == 5 and table.questions[0].assumed.startswith("All frequencies")


def test_one_frequency_has_no_question():
    table = read(join_rows(SHORT_HEADER, make_rows(3)[1:2]))
    assert len(table.frame) == 12 and not table.questions


def test_fast_path_asks_too(monkeypatch):
    monkeypatch.setattr(text_format, "FEWEST_BYTES", 0)
    text = join_rows("period,value,rate\n", make_rows(3)).replace('"\n', '",1.25\n')
    assert len(read(text).frame) == 36


def test_unknown_block_is_refused():
    with pytest.raises(DataError, match="3 blocks"):
        read(join_rows(SHORT_HEADER, make_rows(2)), block=3)
