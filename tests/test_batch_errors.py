"""Every row of a batch is returned as typed, with the cause of any refusal."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg.export.csv_file import template
from tests.pages import App
from tests.reading.files import read

TRAINING = "id,size,age,price\n" + "".join(
    f"r{index},{900 + 37 * index},{index * 7 % 31},{200 + 9 * index + index % 5}\n" for index in range(30)
)
BATCH = "id,size,age\na,1000,5\nb,1,250,5\nc,12O,5\nd,,5\ne,n/a,5\nf,1200,9\n"
MALFORMED = (
    "No prediction: the line has 4 fields, which does not match the header. Check its separators and quotes."
)
UNREADABLE, MISSING = "No prediction: size is not a number.", "No prediction: size is missing."


def fit_model(features=("size", "age"), **options):
    return linreg.fit(read(TRAINING).frame, "price", features, **options)


@pytest.fixture
def get_download(monkeypatch):
    """Return a function that gives the rows of the batch panel's latest predictions file."""
    contents = {}
    monkeypatch.setattr(
        "linreg.app.panels.many_houses.download",
        lambda label, stem, extension, content, **options: contents.update({stem: content}),
    )
    return lambda: list(csv.DictReader(io.StringIO(contents["predictions"]().decode("utf-8-sig"))))


def test_notes_distinguish_malformed_unreadable_and_missing():
    model = fit_model()
    result = model.predict(read(BATCH, like=model))
    assert list(result["note"]) == ["", MALFORMED, UNREADABLE, MISSING, MISSING, ""]
    assert list(result["prediction"].notna()) == [True, False, False, False, False, True]


def test_median_imputation_does_not_apply_to_read_errors():
    model = fit_model(missing="median")
    result = model.predict(read(BATCH, like=model))
    assert list(result["note"][1:3]) == [MALFORMED, UNREADABLE]
    assert result[["prediction", "lower", "upper"]][1:3].isna().all(axis=None)
    assert result["prediction"][3:].notna().all()


def test_unreadable_cell_is_the_cause_for_a_derived_column():
    model = fit_model(["area", "age"], derive={"area": "size / 10"})
    result = model.predict(read("size,age\n12O,5\n12O,\n1000,5\n", like=model))
    assert list(result["note"]) == [UNREADABLE, f"{UNREADABLE} No prediction: age is missing.", ""]


def test_missing_marker_of_the_batch_is_not_a_read_error():
    model = fit_model()
    batch = read("size,age\nPOA,5\n-1,5\n1000,5\n", like=model, missing=["POA", "-1"])
    assert list(model.predict(batch)["note"]) == [MISSING, MISSING, ""]


@pytest.mark.parametrize(
    ("line", "expected"),
    [("b,1,250,5", ["b", "1", "250", "5"]), ("b,1,250,000,,5", ["b", "1", "250", "000,,5"])],
)
def test_surplus_fields_are_returned(line, expected):
    written = read(f"id,size,age\na,1000,5\n{line}\nc,1100,6\n", like=fit_model()).written
    assert list(written.columns) == ["id", "size", "age", "extra fields"]
    assert list(written.iloc[1]) == expected


def test_page_returns_a_batch_as_typed_and_names_the_interval(get_download):
    app = App().upload(TRAINING).open("Predict", predict_tab="Many at once").upload(BATCH)
    rows = get_download()
    assert [row["size"] for row in rows] == ["1000", "1", "12O", "", "n/a", "1200"]
    assert [row["note"] for row in rows[1:3]] == [MALFORMED, UNREADABLE]
    assert rows[0]["interval"] == "calibrated prediction interval"
    app.set("selectbox", "interval", "textbook")
    assert get_download()[0]["interval"] == "textbook prediction interval"
    app.set("selectbox", "interval", "mean")
    assert get_download()[0]["interval"] == "confidence interval for the mean"


def test_page_returns_rows_with_a_blank_target_as_typed(get_download):
    lines = [
        f'"{1000 + 37 * index:,}",{13 + index % 9}/02/2024,{index % 7}.50%,{200 + 9 * index + index % 5}'
        for index in range(30)
    ]
    lines[3:3] = ['"1,250",14/02/2024,5.50%,', "12O,15/02/2024,2.0%,", "1,250,14/02/2024,5.50%,300"]
    app = App().upload("\n".join(["size,sold,rate,price", *lines, ""]))
    app.open("Features").set("text_input", "formula", "price ~ size + rate")
    app.open("Predict", predict_tab="Many at once")
    rows = get_download()
    assert [[row["size"], row["sold"], row["rate"]] for row in rows] == [
        ["1,250", "14/02/2024", "5.50%"],
        ["12O", "15/02/2024", "2.0%"],
        ["1", "250", "14/02/2024"],
    ]
    expected = app.model.predict({"size": 1250, "rate": 5.5})["prediction"].item()
    assert float(rows[0]["prediction"]) == approx(expected)
    assert rows[1]["note"] == UNREADABLE and "5 fields" in rows[2]["note"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("+/-", np.arange(30) - 20),
        ("a;=b", np.arange(30) * 1e-7),
        *(("test", [level] * 20 + ["other"] * 10) for level in ("-ve", "+ve", "=1+1", "@a", "a;-b", "a|+b")),
        ("elapsed", pd.to_timedelta(np.arange(30) * 10_000.25, unit="s")),
        ("elapsed", pd.to_timedelta(np.arange(30) * -3, unit="h")),
    ],
)
def test_template_round_trip(name, cells):
    model = linreg.fit(pd.DataFrame({name: cells, "pay": np.arange(30) ** 1.5}), "pay", [name])
    result = model.predict(linreg.read_table(template(model), like=model).frame)
    assert result["prediction"].item() == approx(model.predict(model.typical)["prediction"].item())
