import io
import re

import openpyxl
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg.api.side_by_side import side_by_side
from linreg.export import paper
from tests.examples import AWKWARD, awkward_houses
from tests.office import converted


@pytest.fixture(scope="module")
def models(king_county):
    return {
        "short": linreg.fit(king_county, "log(price) ~ log(size)"),
        "long": linreg.fit(king_county, "log(price) ~ log(size) + floors + C(zipcode)", where="price < 2e6"),
    }


def test_the_table_sets_thetas_side_by_side_and_folds_levels(models):
    table, row = linreg.regression_table(models), models["short"].coefficients().loc["log(size)"]
    assert list(table) == ["short", "long"]
    assert list(table.index[:4]) == ["log(size)", "floors", "intercept", "zipcode (each level)"]
    assert table.loc["log(size)", "short"] == f"{row['theta']:.5f}*** ({row['std_error']:.5f})"
    assert list(table.loc["Condition"]) == ["", "price < 2000000"] and table.loc["floors", "short"] == ""
    assert list(linreg.regression_table(models, robust=False).loc["Standard errors"]) == ["classical"] * 2


def test_excel_holds_whole_numbers_and_shows_them_as_the_table_does(models, tmp_path):
    book = paper.to_excel(side_by_side(models))
    assert openpyxl.load_workbook(io.BytesIO(book)).active["B2"].value == approx(
        models["short"].theta["log(size)"], rel=1e-14
    )
    shown = pd.read_csv(
        io.BytesIO(converted(book, "xlsx", "csv:Text - txt - csv (StarCalc):44,34,76", tmp_path))
    )
    assert " ".join(shown["short"][:2]) == linreg.regression_table(models).loc["log(size)", "short"]


def test_names_stay_text_in_every_format():
    model = linreg.fit(awkward_houses(), AWKWARD[3], AWKWARD[:3])
    table = side_by_side({"=A1": model, r"\input{x} 5% & <i>": model})
    sheet = openpyxl.load_workbook(io.BytesIO(paper.to_excel(table))).active
    assert sheet["B1"].value == "=A1" and all(cell.data_type != "f" for row in sheet.rows for cell in row)
    assert not re.search("<[bi]>", paper.to_html(table))
    latex = paper.to_latex(table)
    assert r"\textbackslash{}input\{x\} 5\% \& \textless{}i\textgreater{}" in latex
    assert {len(re.findall(r"(?<!\\)&", line)) for line in latex.splitlines() if line.endswith(r"\\")} == {2}
