"""JSON objects whose keys are data."""

import json

import pandas as pd
import pytest

from tests.reading.files import cells, read

SERIES = {"2019": 10.5, "2020": 11, "2021": 11.5}
YEARS, VALUES = [2019, 2020, 2021], [10.5, 11, 11.5]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (SERIES, {"year": YEARS, "value": VALUES}),
        ({"about": {"title": "Index", "base": 1990}, "data": SERIES}, {"year": YEARS, "data": VALUES}),
        ({"gdp": SERIES, "debt": {"2020": 3}}, {"year": YEARS, "gdp": VALUES, "debt": [None, 3, None]}),
        ({year: {"gdp": value} for year, value in SERIES.items()}, {"year": YEARS, "gdp": VALUES}),
        (
            {"unit": "C", "data": {year: {"gdp": value} for year, value in SERIES.items()}},
            {"year": YEARS, "gdp": VALUES},
        ),
        (
            {"2024-01-02": 1, "2024-01-03": 2},
            {"date": list(pd.date_range("2024-01-02", periods=2)), "value": [1, 2]},
        ),
        ({"Ames": {"size": 70}, "Ely": {"size": 82}}, {"key": ["Ames", "Ely"], "size": [70, 82]}),
        ({"2019": {"year": 1}, "2020": {"year": 2}}, {"year_": [2019, 2020], "year": [1, 2]}),
        ({"size": 70, "price": 5}, {"size": [70], "price": [5]}),
        ({"2019": [1, 2], "2020": [3, 4]}, {"2019": [1, 2], "2020": [3, 4]}),
    ],
)
def test_keys_that_are_data_become_the_first_column(content, expected):
    assert list(cells(read(json.dumps(content))).items()) == list(expected.items())
