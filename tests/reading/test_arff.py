"""ARFF files."""

import pandas as pd
import pytest

from linreg import DataError
from tests.reading.files import cells, read

HEADER = """% Houses, it's said
@RELATION houses

@attribute 'floor size' REAL % m2
@attribute zone {1, 2}
@attribute\tsold {0,1}
@attribute town string
@data
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_dense_rows(line_end):
    rows = "70.125, 1, 0, 'Le Mars, IA'\n% checked\n\n?,2,1,\"5% off\"\n82\t2\t1\t'O\\'Neill'\n"
    table = read((HEADER + rows).replace("\n", line_end))
    assert cells(table) == {
        "floor size": [70.125, None, 82],
        "zone": ["1", "2", "2"],
        "sold": [0, 1, 1],
        "town": ["Le Mars, IA", "5% off", "O'Neill"],
    }
    assert table.lines.tolist() == [9, 12, 13] and table.layout.format == "arff"


def test_sparse_rows_omit_zero_and_the_first_level():
    table = read(HEADER + "{0 70, 3 Ames}\n{1 2, 2 1, 3 ?}\n")
    assert cells(table) == {"floor size": [70, 0], "zone": ["1", "2"], "sold": [0, 1], "town": ["Ames", None]}


def test_date_attribute():
    table = read("@relation r\n@attribute day date 'yyyy-MM-dd HH:mm'\n@data\n'2024-03-15 10:30'\n")
    assert table.frame["day"].tolist() == [pd.Timestamp("2024-03-15 10:30")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "no rows"),
        (HEADER + "70,1,0\n", "line 9 do not match the 4"),
        (HEADER + "{0 70, 4 1}\n", "line 9 do not match the 4"),
        (HEADER + "{0 70, 1\n", "line 9 do not match the 4"),
        ("@relation r\n@attribute bag relational\n@data\n1\n", "attribute on line 2"),
    ],
)
def test_invalid_file_is_refused(text, message):
    with pytest.raises(DataError, match=message):
        read(text)
