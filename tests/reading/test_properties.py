import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from linreg.errors import DataError
from linreg.reading import read_table
from tests.reading.files import HOUSE_ROWS, HOUSES, cells, houses_text, parquet, workbook

WORDS = ["Ames", "Le Mars", "São Paulo", "a, b", "c; d", 'the "Elms"', "two\nlines"]
CENTS = st.integers(-(10**9), 10**9).map(lambda cents: cents / 100)
PIECES = [
    *'0123456789,,;\t|"\n\n\r .-$%(e/:',
    "NA",
    "x",
    "1,234",
    "1/2/2024",
    "Total",
    "true",
    "é",
    "\0",
    "1e999",
]


@st.composite
def written_tables(draw):
    rows = draw(st.integers(2, 12))
    kinds = [
        CENTS,
        *draw(
            st.lists(
                st.sampled_from([CENTS, st.sampled_from(WORDS), st.none() | CENTS]), min_size=1, max_size=4
            )
        ),
    ]
    table = {
        f"name {at}": draw(st.lists(kind, min_size=rows, max_size=rows)) for at, kind in enumerate(kinds)
    }
    marks = str.maketrans(draw(st.sampled_from([{",": ""}, {}, {",": ".", ".": ","}, {",": " ", ".": ","}])))
    currency = draw(st.sampled_from(["{}", "${}", "{} €"]))
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=draw(st.sampled_from(",;\t|")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    writer.writerows([*draw(st.sampled_from([[], [["Sales report"], []]])), list(table)])
    for row in zip(*table.values(), strict=True):
        writer.writerow(
            currency.format(f"{cell:,.2f}".translate(marks)) if isinstance(cell, float) else cell
            for cell in row
        )
    return table, text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


@settings(max_examples=150)
@given(written_tables())
def test_random_table_in_a_random_dialect_reads_back(case):
    table, data = case
    assert cells(read_table(data)) == table


def assert_table_or_refusal(data):
    try:
        table = read_table(data)
    except DataError as refusal:
        assert str(refusal).endswith(".")
    else:
        assert len(table.frame) == len(table.lines) > 0
        assert table.frame.columns.is_unique


@settings(max_examples=300)
@given(
    st.binary()
    | st.lists(st.sampled_from(PIECES), min_size=5, max_size=60).map(lambda pieces: "".join(pieces).encode())
)
def test_arbitrary_bytes_give_a_table_or_a_refusal(data):
    assert_table_or_refusal(data)


FILES = [houses_text().encode(), parquet(pa.table(HOUSES)), workbook({"Houses": HOUSE_ROWS})]


@given(st.integers(0, 2), st.floats(0, 1), st.binary(min_size=1, max_size=4))
def test_damaged_file_gives_a_table_or_a_refusal(which, share, damage):
    data = FILES[which]
    at = int(share * len(data))
    assert_table_or_refusal(data[:at] + damage + data[at + len(damage) :])


def test_several_threads_read_at_once():
    with ThreadPoolExecutor(6) as pool:
        assert [cells(table) for table in pool.map(read_table, FILES * 4)] == [HOUSES] * 12
