"""Random tables, written as people write them."""

import csv
import io

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from linreg.reading import read_table
from tests.reading.files import cells

# By code page: column names, towns, and words for a subtotal, a total, a mean and a deviation.
LANGUAGES = {
    "cp1252": ("Stadt Größe Fläche Höhe Preis", "Köln,Ulm,Bonn", "Teilsumme Zusammen Schnitt Streuung"),
    "cp1250": ("Město Počet Výška Šířka Cena", "Plzeň,Brno,Zlín", "Mezisoučet Celkem Průměr Odchylka"),
    "cp1251": ("Город Площадь Этаж Возраст Цена", "Тула,Омск,Уфа", "Подытог Сумма Среднее Отклонение"),
    "cp932": ("市区町村 面積 階数 築年数 価格", "東京,大阪,京都", "小計 総計 平均 標準偏差"),
    "utf-8": ("town size rooms age price", "Ames,Le Mars,Ely", "Subtotal Total Mean SD"),
}
ABOVE = [
    [],
    [["Sales report"], []],
    [["Sales, by town"], ["Exported:", "2024-05-01"], []],
    [["# Collected in the spring"], ["# and checked twice"]],
    [["count", "share"], [12, 0.4], []],
]
BELOW = [[], [[], ["Source: county records"]], [["# the end"]]]


def random_numbers(random, rows, columns):
    scales, decimals = 10.0 ** random.integers(1, 5, columns), random.choice([0, 0, 1, 2], columns)
    values = random.lognormal(0, 0.5, (rows, columns)) * scales
    return np.column_stack([column.round(places) for column, places in zip(values.T, decimals, strict=True)])


@st.composite
def untidy_files(draw):
    random, encoding = (
        np.random.default_rng(draw(st.integers(0, 2**32))),
        draw(st.sampled_from(list(LANGUAGES))),
    )
    names, towns, words = LANGUAGES[encoding]
    names, towns = names.split(), towns.split(",")
    subtotal, total, mean, deviation = words.split()
    width, sizes = draw(st.integers(2, 4)), draw(st.lists(st.integers(2, 9), min_size=3, max_size=3))
    values = random_numbers(random, sum(sizes), width)
    clean = {names[0]: np.repeat(towns, sizes).tolist()} | dict(
        zip(names[1:], values.T.tolist(), strict=False)
    )
    separator, decimal = draw(st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ".")]))
    units = draw(
        st.lists(st.sampled_from(["{}", "{}", "{} m2", "${}", "{}%", "{}kg"]), min_size=width, max_size=width)
    )

    def row(label, numbers):
        figures = (f"{number:.2f}".removesuffix(".00").replace(".", decimal) for number in numbers)
        return [label, *(unit.format(written) for unit, written in zip(units, figures, strict=True))]

    rows = [*draw(st.sampled_from(ABOVE)), list(clean)]
    rows += draw(
        st.sampled_from([[], [["", *["(m)"] * width]], [[f"What is the {name}?" for name in clean]]])
    )
    has_subtotals = draw(st.booleans())
    for town, group in zip(towns, np.split(values, np.cumsum(sizes)[:-1]), strict=True):
        rows += [row(town, numbers) for numbers in group]
        rows += [row(subtotal, group.sum(axis=0))] if has_subtotals else []
        rows += draw(st.sampled_from([[], [], [["# checked, twice"]]]))
    sums, means, spreads = (
        row(total, values.sum(0)),
        row(mean, values.mean(0)),
        row(deviation, values.std(0, ddof=1)),
    )
    rows += draw(st.sampled_from([[], [sums], [means, spreads], [[], sums, means]])) + draw(
        st.sampled_from(BELOW)
    )
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return clean, text.getvalue().encode(encoding)


@settings(max_examples=300)
@given(untidy_files())
def test_an_untidy_file_gives_the_clean_table_or_a_question_that_leads_to_it(case):
    clean, data = case
    table = read_table(data)
    answered = (
        read_table(data, **{q.option: value}) for q in table.questions for value in q.choices.values()
    )
    assert cells(table) == clean or clean in map(cells, answered)


@st.composite
def ordinary_frames(draw):
    random, rows = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(3, 60))
    makers = [
        lambda: random_numbers(random, rows, 1)[:, 0],
        lambda: random.integers(0, 4, rows),
        lambda: random.integers(1, 12, rows),
        lambda: np.sort(random.pareto(1.5, rows).round(1)),
        lambda: np.arange(rows) + random.choice([0, 1, 1990]),
        lambda: 5_000 * random.integers(10, 60, rows),
        lambda: np.where(random.random(rows) < 0.2, np.nan, random.normal(size=rows).round(2)),
        lambda: random.choice(["Average", "Good", "All", "Max", "Total Wine", "N", None], rows),
        lambda: [f"Lot {lot}" for lot in range(rows)],
    ]
    chosen = [draw(st.sampled_from(makers[:6])), *draw(st.lists(st.sampled_from(makers), max_size=5))]
    return pd.DataFrame({f"c{at}": make() for at, make in enumerate(draw(st.permutations(chosen)))})


@settings(max_examples=400)
@given(ordinary_frames(), st.booleans())
def test_ordinary_rows_are_never_dropped(frame, is_double_spaced):
    text = frame.to_csv(index=False, lineterminator="\n\n" if is_double_spaced else "\n")
    table = read_table(text.encode())
    assert list(table.frame) == list(frame) and len(table.frame) == len(frame)
