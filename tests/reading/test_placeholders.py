"""Words such as POA that fill most of a number column."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.files import cells, noted, read_column


@settings(max_examples=25)
@given(st.integers(13, 60), st.integers(10, 700), st.sampled_from(["{}", "£{:,}"]), st.randoms())
def test_any_share_of_placeholders_is_missing_with_a_question(value_count, missing_count, template, random):
    expected = [1000 + 37 * index for index in range(value_count)] + [None] * missing_count
    random.shuffle(expected)
    written = ["POA" if value is None else template.format(value) for value in expected]
    table = read_column(written)
    (question,) = table.questions
    assert cells(table)["x"] == expected and "POA" in question.text
    assert cells(read_column(written, types=question.choices["Keep every cell as text"]))["x"] == written


def test_placeholders_among_dates():
    table = read_column([f"2024-01-{day:02}" for day in range(1, 21)] + ["Pending"] * 30)
    assert table.frame["x"].dtype.kind == "M" and "Pending" in table.questions[0].text


def test_word_among_few_numbers_is_a_level_with_a_note():
    table = read_column([*range(1, 7), *["Studio"] * 20])
    assert table.frame["x"].dtype == "str" and noted(table, "Studio", "text")


@pytest.mark.parametrize("words", [["Unknown road"] * 30, list("abcdefg") * 5])
def test_text_with_digits_stays_text(words):
    table = read_column([f"Flat {number}, Mill Road" for number in range(20)] + words)
    assert table.frame["x"].dtype == "str" and not table.questions
