import csv
import io
import re
import runpy
from contextlib import redirect_stdout

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg.export.csv_file import to_csv, with_predictions
from linreg.export.formatted import Evaluation
from linreg.export.formula import formula, input_cells
from linreg.export.report import report
from linreg.export.script import script
from tests.examples import AWKWARD, EVERY_TERM, awkward_houses
from tests.office import converted, evaluated


def run_script(text, folder, monkeypatch):
    (folder / "analysis.py").write_text(text, encoding="utf-8")
    monkeypatch.chdir(folder)
    monkeypatch.setattr("sys.argv", ["analysis.py"])
    return runpy.run_path("analysis.py")


def test_the_script_repeats_the_analysis(houses, tmp_path, monkeypatch):
    houses.to_csv(tmp_path / "it's.csv", index=False)
    reading = {"missing": ["0"]}
    frame = linreg.read_table(tmp_path / "it's.csv", **reading).frame
    model = linreg.fit(frame, linreg.Log("price"), EVERY_TERM, penalty=2.5, missing="median", exclude=[1, 2])
    run = model.descend(0.05, 70, method="minibatch", seed=3)
    result = run_script(script(model.spec, run.settings, "it's.csv", reading), tmp_path, monkeypatch)
    assert result["model"].theta.equals(model.theta)
    assert result["run"].theta.equals(run.theta)


def test_names_stay_text_in_the_script(tmp_path, monkeypatch):
    frame = awkward_houses().rename(columns={AWKWARD[2]: '{x} """ \\'})
    frame.to_csv(tmp_path / "t.csv", index=False)
    model = linreg.fit(frame, AWKWARD[3], frame.columns.drop(AWKWARD[3]))
    result = run_script(script(model.spec, linreg.Descent(), "t.csv", {}), tmp_path, monkeypatch)
    assert result["model"].theta.to_dict() == approx(model.theta.to_dict())


def test_script_in_a_notebook_kernel_prints_significant_digits(tmp_path, monkeypatch):
    frame = pd.DataFrame({"income": np.arange(20) * 1e4, "age": np.arange(20) % 7})
    frame["rate"] = 3 + 4.2345e-6 * frame["income"] + 2 * frame["age"]
    frame.to_csv(tmp_path / "t.csv", index=False)
    text = script(linreg.fit(frame, "rate", ["income", "age"]).spec, linreg.Descent(), "t.csv", {})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["ipykernel_launcher.py", "-f", "kernel.json"])
    with redirect_stdout(io.StringIO()) as output:  # Like a kernel's stream, it has no reconfigure().
        exec(text, {})
    assert re.search(r"^income +4\.2345e-06 ", output.getvalue(), re.MULTILINE)


def test_csv_cells_cannot_become_formulas():
    frame = pd.DataFrame(
        {"=1+1": ["=1+1", " @x", "-a", "a\"b'c", None], "n": [-1.5, 2, 3, 0.1 + 0.2, np.nan]}
    )
    rows = list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=1+1", "'=1+1", "' @x", "'-a", "a\"b'c", ""]
    assert [row[1] for row in rows] == ["n", "-1.5", "2", "3", "0.30000000000000004", ""]


def test_results_never_replace_an_input_column():
    table = with_predictions(
        pd.DataFrame({"note": ["mine"]}), pd.DataFrame({"prediction": [1], "note": [""]})
    )
    assert list(table.columns) == ["note", "new prediction", "new note"]


def test_names_stay_text_in_the_report():
    frame = awkward_houses().rename(columns={AWKWARD[2]: "</script><i>y"})
    model = linreg.fit(frame, AWKWARD[1], frame.columns.drop(AWKWARD[1]))
    body = report(model, model.descend(), "<b>x</b>.csv", AWKWARD, Evaluation(), None).partition("<body>")[2]
    assert "<b>x" not in body and "<i>y" not in body
    assert "&lt;b&gt;x&lt;/b&gt;" in body


def test_the_formula_in_libreoffice(houses, tmp_path):
    frame = houses.replace({"town": {"Boone": "a\"b'c", "Clive": "New *York", "Ames": "01730"}})
    model = linreg.fit(frame, linreg.Log("price"), EVERY_TERM)
    new = frame.head(8)[list(input_cells(model))].astype(object)
    new.loc[0, "town"] = 1730
    new.loc[6, "town"], new.loc[7, "age"] = "Paris", None
    results = evaluated([(formula(model), row) for row in new.to_numpy().tolist()], tmp_path)
    assert results[:6] == approx(list(model.predict(new)["prediction"][:6]), rel=1e-9)
    assert results[6:] == ["#N/A", "#N/A"]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_runs_whichever_way_libreoffice_splits_the_csv(separator, tmp_path):
    texts = ["=1+1", "a;=1+1;b", "a\t=1+1\tb", 'a;"=1+1";b', "a\n=1+1", "a;+1+1;b", " =1+1"]
    data = to_csv(pd.DataFrame({"n": range(len(texts)), "a;=2+2;b": texts}))
    book = converted(data, "csv", "xlsx", tmp_path, f"--infilter=CSV:{ord(separator)},34,76")
    kinds = {cell.data_type for row in openpyxl.load_workbook(io.BytesIO(book)).active for cell in row}
    assert "s" in kinds and "f" not in kinds
