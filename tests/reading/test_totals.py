import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from linreg.reading import read_table
from tests.office import converted
from tests.reading.files import cells, noted, read, saved

FIVE = "".join(f"{name},{x},{1 + 2 * x}\n" for x, name in enumerate("abcde", 1))


@pytest.mark.parametrize("ids", ["abcde", "12345"])
@pytest.mark.parametrize(
    "ending",
    [
        "Mean,3,7\nSD,1.58,3.16\nN,5,5\n",
        "Mean,3,7\nSE,0.71,1.41\n",
        "Keskiarvo,3,7\nKeskihajonta,1.58,3.16\nLukumäärä,5,5\n",
        "平均,3,7\n標準誤差,0.707,1.414\n",
        "\nSummary\nTotal,15,35\nMin,1,3\nMax,5,11\nSkewness,0,0\n",
    ],
)
def test_closing_statistics_in_any_language(ids, ending):
    table = read("id,x,y\n" + FIVE.translate(str.maketrans("abcde", ids)) + ending)
    assert cells(table)["y"] == [3, 5, 7, 9, 11]
    assert noted(table, "statistics") and not table.questions


def test_subtotals_in_another_language():
    table = read(
        "ort;size;age;price\na;1;10;12\nb;2;30;14\nZwischensumme;3;40;26\n"
        "c;3;20;16\nd;5;40;20\nZwischensumme;8;60;36\nSumme;11;100;62\n"
    )
    assert cells(table)["ort"] == list("abcd") and not noted(table, "does not add up")


def test_a_bare_row_of_sums_and_means():
    table = read("size,age,price\n1,10,12\n2,30,14\n3,20,16\n5,40,20\n7,25,24\n18,25,86\n")
    assert len(table.frame) == 5 and noted(table, "totals", "line 7")


def test_a_large_total_that_does_not_add_up_is_skipped_and_asked_about():
    text = "town,sales\nAmes,10\nEly,30\nBoone,25\nTotal,90\n"
    (question,) = (table := read(text)).questions
    assert len(table.frame) == 3
    assert [len(read(text, keep_totals=value).frame) for value in question.choices.values()] == [3, 4]


@pytest.mark.parametrize(
    "text",
    [
        "heat,time,yield\n100,10,51.2\n200,10,63.9\n100,50,55.7\n200,50,70.1\n150,30,64.4\n",
        "x,y\n" + "".join(f"{x},{x}\n" for x in range(200)),
        "n,a,b\n1,1,2\n2,1,3\n3,2,5\n4,3,8\n5,5,13\n6,8,21\n7,13,34\n",
        "plot,x,y\nA,3.7,120\n,3.7,120\nB,5.1,333\n,5.1,333\nC,9.4,781\n,9.4,781\n",
    ],
    ids=["centre point", "counting", "Fibonacci", "replicates"],
)
def test_patterned_rows_are_data(text):
    assert len(read(text).frame) == text.count("\n") - 1


def test_a_total_under_many_rows():
    values = np.random.default_rng(0).integers(1, 900, (40_000, 2))
    text = pd.DataFrame([*values, values.sum(axis=0)], columns=["x", "y"]).to_csv(index=False)
    assert len(read(text).frame) == 40_000


@pytest.mark.parametrize(("code", "word"), [(9, "Sum"), (1, "Average")])
@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods", "csv"])
def test_subtotals_that_libreoffice_works_out(code, word, extension, tmp_path):
    """Laid out as its Data > Subtotals does it."""
    random, rows, book = np.random.default_rng(code), [], openpyxl.Workbook()
    sheet = book.active
    sheet.append(["town", "street", "size", "price"])
    for town, count in {"Ames": 4, "Boone": 1, "Le Mars": 6}.items():
        group = [
            [town, "Main St", int(random.integers(40, 200)), round(random.uniform(90, 400), 2)]
            for _ in range(count)
        ]
        rows += group
        for row in group:
            sheet.append(row)
        spans = (f"{column}{sheet.max_row - count + 1}:{column}{sheet.max_row}" for column in "CD")
        sheet.append([f"{town} {word}", None, *(f"=SUBTOTAL({code},{span})" for span in spans)])
    sheet.append(
        [f"Grand {word}", None, *(f"=SUBTOTAL({code},{column}2:{column}{sheet.max_row})" for column in "CD")]
    )
    table = read_table(io.BytesIO(converted(saved(book), "xlsx", extension, tmp_path)))
    assert table.frame.to_numpy().tolist() == rows


def get_row_counts(text):
    """Return the default row count, and the count after each answer to the only question."""
    (question,) = (table := read(text)).questions
    assert question.assumed == next(iter(question.choices))
    assert 'only the arithmetic of "sales"' in question.text
    answers = [read(text, **{question.option: value}) for value in question.choices.values()]
    assert not any(answer.questions for answer in answers)
    return len(table.frame), [len(answer.frame) for answer in answers]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "N,0.1;Good,0.2;Average,0.3;All,0.3;All,0.4;N,0.5;Max,0.9;Average,1.0;All,1.4;Total Wine,2.4",
            (10, [10, 5]),
        ),
        ("Max,0.0;Average,0.1;Total Wine,0.7;Good,3.2;All,3.9;Average,4.8", (6, [6, 4])),
        ("Max,0.1;Good,0.1;Average,0.2;All,2.2;N,3.0;Total Wine,5.0", (6, [6, 5])),
        ("Max,2;Total Wine,0;Average,0;Good,1;,3;N,3;N,3", (7, [7, 3])),
    ],
)
def test_weak_matches_in_one_column_are_kept_with_a_question(rows, expected):
    assert get_row_counts("label,sales\n" + rows.replace(";", "\n") + "\n") == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("a,1203;b,877;Mezisoučet,2080;c,431;d,1999;e,52;Mezisoučet,2482;Celkem,4562", (5, [5, 8])),
        ("a,1203;b,877;c,431;d,1999;Total sales,4510", (4, [4, 5])),
        ("Total sales,4510;a,1203;b,877;c,431;d,1999", (4, [4, 5])),
    ],
    ids=["subtotals", "last row", "first row"],
)
def test_strong_matches_in_one_column_are_skipped_with_a_question(rows, expected):
    assert get_row_counts("label,sales\n" + rows.replace(";", "\n") + "\n") == expected


@pytest.mark.parametrize(
    "rows", ["a,12;b,31;c,24;d,9;Total,76", "a,12;b,31;Subtotal,43;c,24;d,9;Subtotal,33;Grand total,76"]
)
def test_total_label_confirms_one_column(rows):
    table = read("label,sales\n" + rows.replace(";", "\n") + "\n")
    assert cells(table)["sales"] == [12, 31, 24, 9] and not table.questions


def test_sorted_columns_do_not_confirm_each_other():
    for seed in range(100):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(np.sort(random.pareto(1.5, (30, 3)).round(1), axis=0), columns=list("xyz"))
        frame["label"] = random.choice(["Average", "Good", "All", "Max", "Total Wine", "N"], 30)
        assert len(read(frame.to_csv(index=False)).frame) == 30
