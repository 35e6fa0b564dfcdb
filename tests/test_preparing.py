"""Conditions and derived columns, from the fit to new houses."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg import DataError, Model
from tests.examples import dated, made_up_houses

DERIVE = {"per_room": "size / rooms", "month": "month(sold)", "place": "group_rare(town, 100)"}
FORMULA = "log(price) ~ log(per_room) + category(month) + place"
WHERE = "price > 150000 and town in ['Ames', 'Clive', 'Dyer'] and per_room < 900"


@pytest.fixture(scope="module")
def sales():
    frame = made_up_houses(900)
    return frame.assign(town=frame["town"].mask(frame.index % 20 == 0, "Dyer"))


def by_hand(frame):
    return frame.assign(
        per_room=frame["size"] / frame["rooms"],
        month=frame["sold"].dt.month,
        place=frame["town"].where(frame["town"].isin(["Ames", "Clive"]), "other"),
    )


def test_the_fit_is_that_of_a_table_prepared_by_hand(sales):
    model = linreg.fit(sales, FORMULA, derive=DERIVE, where=WHERE)
    plain = linreg.fit(by_hand(sales).query(WHERE), FORMULA)
    pd.testing.assert_frame_equal(model.coefficients(), plain.coefficients())
    cheap, elsewhere = sales["price"] <= 150_000, sales["town"] == "Boone"
    assert f"{cheap.sum()} by price > 150000, {(elsewhere & ~cheap).sum()} by town in" in model.notes[0]
    assert list(sales) == list(made_up_houses(1))

    new = made_up_houses(50, 1).drop(columns=["price", "age"])
    for each in (model, Model.from_json(model.to_json())):
        assert list(each.typical) == ["size", "rooms", "sold", "town"]
        result = each.predict(new)
        assert result["prediction"].tolist() == approx(plain.predict(by_hand(new))["prediction"].tolist())
        assert "fitted only on rows where town in" in result["note"][new["town"] == "Boone"].iloc[0]
        assert (
            "cannot be worked out from size and rooms" in each.predict(each.typical | {"rooms": 0})["note"][0]
        )


def test_new_houses_cells_are_read_as_the_tables_were():
    text = "day;area;price\n" + "".join(f"{d}/0{d % 9 + 1}/2020;{d},5;{d * d % 17}\n" for d in range(1, 29))
    derive = {"month": "month(day)", "half": "area / 2"}
    model = linreg.fit(linreg.read_table(text.encode()).frame, "price ~ month + half", derive=derive)
    typed = Model.from_json(model.to_json()).predict({"day": "02/03/2020", "area": "1,250"})
    assert typed["prediction"][0] == approx(model.theta @ [1, 3, 0.625])


def test_a_batch_is_read_with_the_columns_that_conditions_and_a_derived_target_need(sales):
    file = sales.assign(age=sales["age"].mask(sales.index < 40)).to_csv(index=False).encode()
    model = linreg.fit(
        linreg.read_table(file).frame, "k ~ size", derive={"k": "price / 1000"}, where="age < 30"
    )
    batch = linreg.read_table(file, like=Model.from_json(model.to_json())).frame
    assert model.score(batch)["rows"] == model.rows


def test_a_level_that_no_row_has_is_named(sales):
    assert (
        "Did you mean 'Clive'" in linreg.fit(sales, "price ~ size", where="town in ['Ames', 'Cliv']").notes[1]
    )
    with pytest.raises(DataError, match=r"No row meets.*Did you mean 'Ames'"):
        linreg.fit(sales, "price ~ size", where="town == 'Amez'")


def test_a_derived_column_needs_a_name_of_its_own(sales):
    with pytest.raises(DataError, match="name of its own"):
        linreg.fit(sales, "price ~ size", derive={"Size": "size / 1000"})


def test_a_column_derived_from_the_target_is_a_leak(sales):
    derive = {"blurred": "price * (1 + age / 200) + size", "dear": "blurred > 300000"}
    assert (
        "dear is derived from the target"
        in linreg.fit(sales, "price ~ size + dear", derive=derive).warnings[0]
    )
    choice = linreg.suggest(sales, "price", derive=derive, where="age > 5")
    assert choice.skipped["blurred"] == choice.skipped["dear"] == "is derived from the target"


def test_a_lag_of_the_target_is_no_leak_and_new_rows_may_give_it_or_their_past():
    series = dated(np.random.default_rng(0), 200, 0.8)
    model = linreg.fit(
        series.sample(frac=1, random_state=0), "y ~ x + before", derive={"before": "lag(y, date)"}
    )
    assert model.theta.values == approx(
        linreg.fit(series.assign(before=series["y"].shift()), "y ~ x + before").theta.values
    )
    assert not model.warnings and list(model.typical) == ["x", "before"]
    last = {"x": series["x"].iloc[-1], "before": series["y"].iloc[-2]}
    assert model.predict(series)["prediction"].iloc[-1] == approx(model.predict(last)["prediction"][0])
    assert model.predict(series.iloc[[3, 4, 9]])["prediction"].notna().tolist() == [False, True, False]
    with pytest.raises(DataError, match="Give 'before' as a column"):
        model.predict({"x": 1})


def test_models_with_other_conditions_are_compared_on_the_rows_that_they_share(sales):
    models = {
        "a": linreg.fit(sales, FORMULA, derive=DERIVE, where="age > 20"),
        "b": linreg.fit(sales, "price ~ size", where="age < 60"),
    }
    assert set(linreg.compare(models)["rows"]) == {sales["age"].between(21, 59).sum()}


def test_suggest_does_far_better_on_the_bronx_once_it_is_filtered(reference):
    bronx = linreg.read_table(reference / "real/rollingsales_bronx_2016.csv").frame
    where = "`SALE PRICE` > 50000 and `TAX CLASS AT TIME OF SALE` == 1 and `GROSS SQUARE FEET` > 0"
    assert linreg.suggest(bronx, "SALE PRICE", where=where).errors.median_error < 0.2
