"""In LibreOffice, the formula equals `predict` or is an error, for every spelling of a cell."""

import datetime
import re

import pandas as pd
import pytest
from openpyxl.utils.datetime import MAC_EPOCH
from pytest import approx

import linreg
from linreg import Category
from linreg.export.formula import formula
from tests.office import evaluated
from tests.reading.files import read

NUMBER_CELLS = [
    0, 1, 2, 5, 1.5, 0.92, -3, 850.5, 1250, 1.25, None, "", " ", "\u00a0", "12", "1.5", "1,5", "12,50",
    "0,125", "0.125", "1,250", "1.250", "1234,567", "1234.567", "1,250.5", "1.250,5", "1,234,567", "1,23,456",
    "1 250", "1'250", "-1,250", "-1.250", "(5)", "5-", "−5", "+5", "5%", "5 %", "0.5%", "$5", "$1,250", "5 €",
    "$1.2K", "1.2k", "2M", "85 m²", "1e3", "12O", "1/2", "n/a", "-", "250,-", "yes",
]  # fmt: skip
DATE_CELLS = [
    datetime.date(2024, 3, 4), datetime.datetime(2024, 3, 4, 18), 2024, 20240304, None, "", "2024",
    "20240304", "2024-03-04", "2024-3-4", "2024/03/04", "2024.03.04", "2024-03", "2024-03-04 18:00",
    "2024-03-04T18:00:30", "2024-03-04T18:00:00Z", "2024-03-04T18:00:00+02:00", "2024-03-04T18:00-05",
    "2024-03-04 18:00:00-05:00", "20240304T1800", "20240304T180030Z", "20240304T180000+0200",
    "20240304T1800-05", "03/04/2024", "3/4/24", "3/4/38", "03.04.2024", "13. 12. 2024 18:00", "03-04-2024",
    "03/04/2024 6:00 PM", "4 March 2024", "4-Mar-2024", "4 OCT 2024", "Mar 4, 2024", "4-Mar-24", "4-Mar-38",
    "Mar 2024", "Mar-2024", "Jan-10", "Jan 10", "10-Jan", "Q1 1990", "1990Q1", "1990-Q1", "1990M01",
    "03/2024", "2024/03", "Mon, 4 Mar 2024", "2024-13-01", "18:00", 202403, 3.2024, 1709510400,
]  # fmt: skip
DURATION_CELLS = [0.5, None, "", "5", "26:03:00", "26:03", "0:30:15.5", "-1:30:00", "1 day, 2:00:00"]
# The training cells, the cells to try, and those among them that must not be an error.
COLUMNS = {
    "plain": (["10.5", "20", "35"], NUMBER_CELLS, [0, 1, 1.5, -3]),
    "fractions": (["0.1", "0.5", "90%"], NUMBER_CELLS, [0.92, "5%"]),
    "percent": (["10%", "55%", "100%"], NUMBER_CELLS, [0, 1, 2, 5, 1.5, "5%", "0.5%", "12"]),
    "grouped": (["852", "2,104", "4,478"], NUMBER_CELLS, [1, 850.5, 1250]),
    "currency": (["$950", "$1,200.50", "($3,100)"], NUMBER_CELLS, [1.25, "$1,250", "1,23,456", "(5)"]),
    "multiples": (["$950", "$1.2K", "$2M"], NUMBER_CELLS, [1250, "$1.2K", "2M"]),
    "decimal comma": (["1,5", "2,25", "30"], NUMBER_CELLS, [1.5, "1,5", "12,50"]),
    "grouped decimal comma": (["980,5", "1.250,5", "3.050"], NUMBER_CELLS, [850.5, "1.250", "1.250,5"]),
    "unit": (["85 m²", "120 m²", "60 m²"], NUMBER_CELLS, [5, "85 m²"]),
    "ISO": (["2024-01-13", "2024-02-20", "2024-05-01"], DATE_CELLS, ["2024-03-04T18:00:30", "Mar 4, 2024"]),
    "day first": (["13/01/2024", "20/02/2024", "01/05/2024"], DATE_CELLS, ["3/4/38", "2024-03-04"]),
    "month first": (["01-13-2024", "02-20-2024", "05-01-2024"], DATE_CELLS, ["03-04-2024"]),
    "dotted": (["13.01.2024", "20.02.2024", "01.05.2024"], DATE_CELLS, ["13. 12. 2024 18:00"]),
    "compact": (["20240113T000000", "20240220T060000", "20240501T000000"], DATE_CELLS, [20240304]),
    "duration": (["26:03:00", "30:00:00", "51:30:00"], DURATION_CELLS, [0.5, "26:03:00"]),
}


def fit_column(training_cells, feature="x"):
    table = read(pd.DataFrame({"x": training_cells, "y": [100, 230, 410]}).to_csv(index=False))
    return linreg.fit(table.frame, "y", [feature])


def predict_cell(model, cell):
    return model.predict({"x": cell})["prediction"].item()


def is_error(result):
    return isinstance(result, str) and result.startswith("#")


@pytest.fixture(scope="module")
def formula_results(tmp_path_factory):
    """Map each column to its (cell, result) pairs. One LibreOffice process evaluates all of them."""
    formulas = {name: formula(fit_column(column[0])) for name, column in COLUMNS.items()}
    cells = {name: tried + required for name, (_, tried, required) in COLUMNS.items()}
    cases = [(formulas[name], [cell]) for name in COLUMNS for cell in cells[name]]
    results = iter(evaluated(cases, tmp_path_factory.mktemp("office")))
    return {name: [(cell, next(results)) for cell in cells[name]] for name in COLUMNS}


@pytest.mark.parametrize("name", COLUMNS)
def test_formula_equals_predict_or_is_an_error(name, formula_results):
    training_cells, _, required_cells = COLUMNS[name]
    model = fit_column(training_cells)
    assert model.estimate.inputs[0].kind != "category"
    mismatches = [
        (cell, result, predict_cell(model, cell))
        for cell, result in formula_results[name]
        if (cell in required_cells or not is_error(result))
        and result != approx(predict_cell(model, cell), rel=1e-9)
    ]
    assert mismatches == []


def test_percent_format_scales_the_stored_fraction(tmp_path):
    model = fit_column(COLUMNS["percent"][0])
    cells = [(0.01, "0%"), (1, "0%"), (3, "0.00%"), (0.005, "0.0%"), (1, '0"%"')]
    expected = [predict_cell(model, percentage) for percentage in (1, 100, 300, 0.5, 1)]
    assert evaluated([(formula(model), [cell]) for cell in cells], tmp_path) == approx(expected)


@pytest.mark.parametrize("feature", ["x", Category("x")])
@pytest.mark.parametrize("year", [1910, 2024])
def test_formula_in_the_1904_date_system(feature, year, tmp_path):
    model = fit_column([f"13/01/{year}", f"20/02/{year}", f"01/05/{year}"], feature)
    cells = [datetime.date(year, 2, 20), f"20/02/{year}", f"{year}-02-20"]
    results = evaluated([(formula(model), [cell]) for cell in cells], tmp_path, MAC_EPOCH)
    assert results == approx([predict_cell(model, cells[0])] * 3)


def test_number_that_matches_two_zero_padded_levels_is_an_error(tmp_path):
    model = linreg.fit(pd.DataFrame({"x": ["01", "001", "02"], "y": [1, 5, 9]}), "y", "x")
    results = evaluated([(formula(model), [cell]) for cell in (1, "001", 2)], tmp_path)
    assert results == ["#N/A", approx(5), approx(9)]


def test_formula_for_four_number_columns_is_the_equation_with_one_guard():
    frame = linreg.read_table(linreg.sample_path("king-county")).frame
    model = linreg.fit(frame, "price", ["size", "bedrooms", "floors", "age"])
    coefficient = r"([-+]?[0-9.]+)"
    pattern = "".join([coefficient, *(rf"{coefficient}\*{letter}2" for letter in "ABCD")])
    match = re.fullmatch(rf"=IF\(COUNT\(A2:D2\)=4,{pattern},NA\(\)\)", formula(model))
    assert [float(text) for text in match.groups()] == approx(list(model.theta))
