"""The `encoding` question for files that are not Unicode."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linreg.reading import read_table


def make_csv(towns, encoding):
    return ("town,price\n" + "".join(f"{town},{index}\n" for index, town in enumerate(towns))).encode(
        encoding
    )


def assert_question_offers_decoding(towns, encoding):
    data = make_csv(towns, encoding)
    table = read_table(data)
    (question,) = table.questions
    assert question.option == "encoding" and 2 <= len(question.choices) <= 5
    answered = {label: read_table(data, encoding=value) for label, value in question.choices.items()}
    assert answered[question.assumed].frame.equals(table.frame)
    assert not any(result.questions for result in answered.values())
    (label,) = (label for label, result in answered.items() if result.frame["town"].tolist() == towns)
    assert all(town in label for town in towns)


@pytest.mark.parametrize(
    ("towns", "encoding"),
    [
        (["Café", "Crèche", "m²", "£"], "cp1252"),
        (["Forlì"], "cp1252"),
        (["Zoë"], "cp1252"),
        (["Tromsø"], "cp1252"),
        (["£"], "cp1252"),
        (["Zürich"], "mac-roman"),
        (["Genève", "Besançon"], "mac-roman"),
        (["°C"], "mac-roman"),
        (["Łódź"], "cp1250"),
        (["Тула"], "cp1251"),
        (["東京", "大阪"], "cp932"),
        (["臺北市", "高雄市"], "big5"),
    ],
)
def test_question_shows_the_words_under_the_correct_code_page(towns, encoding):
    assert_question_offers_decoding(towns, encoding)


@settings(max_examples=30)
@given(st.text("àäåçèéìñöøüß", min_size=1, max_size=3), st.sampled_from(["cp1252", "mac-roman"]))
def test_western_and_mac_roman_are_always_offered(letters, encoding):
    assert_question_offers_decoding(["".join(f"b{letter}" for letter in letters)], encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_unicode_has_no_question(encoding):
    table = read_table(make_csv(["Zoë", "Forlì"], encoding))
    assert table.frame["town"].tolist() == ["Zoë", "Forlì"] and not table.questions
