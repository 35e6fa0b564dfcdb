"""A batch, a typed value, a workbook and the formula all read a cell as the training table did."""

import csv
import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg import Category, DataError, Model, read_table
from linreg.export.csv_file import to_csv
from linreg.export.formula import formula, input_cells
from linreg.export.formula_cells import is_native_number
from linreg.model.opening import opening_choices
from linreg.preparing.columns import kind_of
from tests.office import evaluated, opened_csv
from tests.reading.files import cells, read, workbook

TRAINING = """size;sold;share;garden;baths;town;rent;age;price
1.250;13/02/2024;92%;yes;1,5;Le Mars;$1.2K;10;310
980,5;01/02/2024;50%;no;2,5;Ames;$950;-200;205
2.400;25/03/2024;100%;no;1,5;Ames;$2K;30;488
1.700;02/04/2024;8%;yes;2,5;Le Mars;$1.5K;4;402
1.100;17/01/2024;75%;no;1,5;Ely;$800;55;240
3.050;09/05/2024;64%;yes;2,5;Ely;$2.6K;12;655
1.420;28/02/2024;1%;yes;1,5;Ames;$1.1K;71;290
2.010;11/03/2024;37%;no;2,5;Le Mars;$1.9K;26;431
1.875;30/04/2024;81%;no;1,5;Ely;$1.3K;8;377
1.330;06/01/2024;23%;yes;2,5;Ames;$990;43;301
2.720;19/05/2024;58%;no;2,5;Ely;$2.2K;19;540
1.560;21/03/2024;45%;yes;1,5;Le Mars;$1.4K;37;352
"""
FEATURES = ["size", "sold", "share", Category("garden"), Category("baths"), "town", "rent", "age"]
WRITTEN = {"size": "1.250", "sold": "01/02/2024", "share": "92%", "garden": "no", "baths": "1,5"}
WRITTEN |= {"town": "Le\u00a0Mars", "rent": "$1.2K", "age": "10"}
MEANT = {"size": 1250, "sold": "2024-02-01", "share": 92, "garden": False, "baths": 1.5}
MEANT |= {"town": "Le Mars", "rent": 1200, "age": 10}


@pytest.fixture(scope="module")
def model():
    """As it comes back from its file."""
    return Model.from_json(linreg.fit(read(TRAINING, missing=["-200"]).frame, "price", FEATURES).to_json())


@pytest.fixture(scope="module")
def price(model):
    terms = {
        "intercept": 1,
        "size": 1250,
        "sold": 26,
        "share": 92,
        "town[Le Mars]": 1,
        "rent": 1200,
        "age": 10,
    }
    return approx(sum(model.theta[term] * value for term, value in terms.items()))


def as_csv(house):
    return pd.DataFrame([house]).to_csv(index=False)


def test_a_typed_value(model, price):
    assert model.predict(MEANT)["prediction"].item() == price
    assert model.predict(WRITTEN)["prediction"].item() == price
    assert list(model.predict(MEANT | {"size": pd.Series([1250.0, "1.250"])})["prediction"]) == [price, price]


def test_a_batch_with_no_evidence_of_its_own(model, price):
    table = read(as_csv(WRITTEN), like=model)
    assert model.predict(table.frame)["prediction"].item() == price and not table.questions


def test_a_batch_that_proves_other_habits_keeps_them(model):
    frame = read("size,sold\n1.250,01/02/2024\n980.5,02/13/2024\n", like=model).frame
    assert (frame["size"][0], frame["sold"][0].month) == (1.25, 1)


@pytest.mark.parametrize("age", [-200, "-200", "-200,0", "n/a"])
def test_a_missing_marker_is_missing(model, age):
    assert model.predict(MEANT | {"age": age})["note"].item() == "No prediction: age is missing."


def test_another_unit_is_not_priced(model):
    assert "rent is not a number" in model.predict(MEANT | {"rent": "1200 €"})["note"].item()
    table = read(as_csv(WRITTEN | {"rent": "1200 €"}), like=model)
    assert cells(table)["rent"] == [None] and "mixes units" in table.questions[0].text


@pytest.mark.parametrize("stored", [0.92, 92])
def test_a_percentage_in_a_workbook(model, price, stored):
    table = read_table(
        workbook({"New": [list(MEANT), list((MEANT | {"share": stored}).values())]}), like=model
    )
    assert model.predict(table.frame)["prediction"].item() == price


def test_a_model_of_fractions_reads_percent_signs_so():
    frame = read_table(workbook({"Old": [["share", "y"], [0.1, 1], [0.5, 5], [0.9, 9]]})).frame
    model = linreg.fit(frame, "y", "share")
    assert model.predict({"share": "30%"})["prediction"].item() == approx(3)
    assert model.predict(read("share\n30%\n", like=model).frame)["prediction"].item() == approx(3)
    with pytest.raises(DataError, match="like=model"):
        model.predict(read("share\n30%\n").frame)


@pytest.mark.parametrize("change", [{"size": "1.250"}, {"share": 0.92}, {"rent": "1200 €"}])
def test_a_batch_that_was_read_on_its_own_and_differently_is_refused(model, change):
    frame = read(as_csv(MEANT | {"baths": 2} | change)).frame
    with pytest.raises(DataError, match="like=model"):
        model.predict(frame)


def test_renamed_columns_are_found_under_their_old_names():
    text = "50,100\n60,120\n80,160\n"
    model = linreg.fit(read(text, names={"column 1": "size", "column 2": "price"}).frame, "price", "size")
    assert list(model.predict(read(text, like=model).frame)["prediction"]) == approx([100, 120, 160])


def test_unused_columns_come_back_as_typed(model):
    typed = {
        "a": "1.10",
        "b": "1E5",
        "c": "+12065550100",
        "d": "12345678901234567",
        "e": "01/02/2024",
        "f": " x ",
    }
    table = read(as_csv(WRITTEN | typed), like=model)
    assert list(csv.DictReader(io.StringIO(to_csv(table.written).decode("utf-8-sig")))) == [WRITTEN | typed]


def test_the_formula(model, price, tmp_path):
    changes = [
        {},
        MEANT,
        {"share": (0.92, "0%"), "garden": False, "sold": datetime.date(2024, 2, 1)},
        {"garden": "FALSE", "sold": "1/2/24", "rent": "$1200", "baths": 1.5},
    ]
    refused = [{"age": -200}, {"age": " "}, {"garden": "maybe"}, {"sold": "02/13/2024"}, {"rent": "12 €"}]
    refused += [{"share": 0.92}, {"size": 1.25}]  # Ambiguous: 0.92% or 92%, and 1.25 or 1,250.
    rows = [[(WRITTEN | change)[name] for name in input_cells(model)] for change in changes + refused]
    results = evaluated([(formula(model), row) for row in rows], tmp_path)
    assert results[: len(changes)] == [price] * len(changes)
    assert all(result.startswith("#") for result in results[len(changes) :])


def test_the_formula_with_dates_and_truth_values_as_levels(tmp_path):
    frame = read(
        "day,ok,y\n2024-01-02,TRUE,1\n2024-01-03,FALSE,5\n2024-01-02,FALSE,2\n2024-01-03,TRUE,4\n"
    ).frame
    text = formula(linreg.fit(frame, "y", [Category("day"), "ok"]))
    rows = [[datetime.date(2024, 1, 3), True], ["2024-01-03", "no"]]
    assert evaluated([(text, row) for row in rows], tmp_path) == approx([4, 5])


REAL = {
    "AmesHousing.csv": "SalePrice",
    "kc_house_data.csv": "price",
    "california_housing.csv": "median_house_value",
    "taiwan_valuation.xlsx": "Y house price of unit area",
    "AirQualityUCI.csv": "C6H6(GT)",
    "winequality-red.csv": "quality",
    "auto-mpg.data": "column 1",
    "Advertising.csv": "Sales",
    "dc_airbnb.csv": "minimum_nights",
    "rollingsales_bronx_2016.csv": "LAND SQUARE FEET",
    "Consumo_cerveja.csv": "Final de Semana",
}


@pytest.mark.parametrize("name", REAL)
def test_a_real_file_as_its_own_batch_and_under_its_formula(reference, name, tmp_path):
    """The targets are chosen so that the oddly written columns are features."""
    path, target = reference / "real" / name, REAL[name]
    frame = read_table(path, missing=["-200"] if "Air" in name else []).frame
    features = [
        column
        for column in frame.columns.drop(target)
        if (kind_of(frame[column]) != "category" or frame[column].nunique() <= 12)
        and frame[column].count() > 300 * (len(frame) > 400)
    ][:30]
    trained = linreg.fit(frame, target, features)
    model = Model.from_json(trained.to_json())
    batch, expected = read_table(path, like=model), trained.diagnostics()["predicted"]
    predictions = model.predict(batch.frame)["prediction"]
    assert len(batch.frame) == len(frame)
    np.testing.assert_allclose(predictions[expected.index], expected, 1e-9, 1e-9)

    rows = expected.index[:: len(expected) // 12]
    written = batch.written.set_axis(batch.frame.columns, axis=1).loc[rows, list(input_cells(model))]
    # Once as text, and once as LibreOffice converts it. It misreads day-first dates and thousands points.
    sheet = openpyxl.load_workbook(io.BytesIO(opened_csv(written.to_csv(index=False), tmp_path))).active
    as_converted = [[(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows(min_row=2)]
    as_text = written.to_numpy().tolist()
    for position, column in enumerate(written):
        spelling = model.spellings[column]
        for text_row, converted_row in zip(as_text, as_converted, strict=True):
            if spelling.day_first or (spelling.grouped and spelling.decimal == ","):
                converted_row[position] = text_row[position]
            elif is_native_number(spelling):  # The formula requires a numeric cell.
                text_row[position] = converted_row[position]
    results = evaluated([(formula(model), row) for row in as_text + as_converted], tmp_path)
    assert results == approx(2 * list(expected[rows]), rel=1e-7, abs=1e-6)


def test_the_airbnb_listing_in_a_workbook(reference, tmp_path):
    path = reference / "real/dc_airbnb.csv"
    frame = read_table(path).frame
    model = linreg.fit(frame, "price", opening_choices(frame).spec.features)
    book = opened_csv("".join(path.read_text().splitlines(keepends=True)[:2]), tmp_path)
    assert model.predict(read_table(book, like=model).frame)["prediction"].item() == approx(143.65, abs=0.005)


def test_a_refusal_leads_its_note_and_all_missing_columns_are_named(houses):
    model = linreg.fit(houses, "price ~ size + age + town")
    assert model.predict({"size": 1e6, "age": 5, "town": "Zion"})["note"].item().startswith("No prediction")
    with pytest.raises(linreg.DataError, match="no column 'age', and also lacks 'town'"):
        model.predict({"size": 1_000})
