import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg import Category, Log
from tests.examples import grouped


def test_it_finds_the_model_that_made_the_data(houses):
    choice = linreg.suggest(houses, "price")
    assert choice.target == Log("price")
    assert choice.features[:3] == [Log("size"), "town", "age"]
    validated = linreg.fit(houses, choice.target, choice.features).cross_validate()
    assert choice.steps["rmse"].iloc[-1] == approx(validated.rmse, rel=1e-6)
    assert (choice.steps["gain"].iloc[1:4] > 0.05).all()
    assert "optimistic" in choice.notes[0]


def test_ids_and_restatements_of_the_target_are_skipped(houses):
    price = houses["price"]
    disguises = {
        "id": price.rank(method="first"),
        "thousands": (price / 1000).round(),
        "logged": np.log(price),
        "ppsf": (price / houses["size"]).round(),
        "price band": pd.qcut(price, 3, ["low", "mid", "high"]).astype("str"),
    }
    choice = linreg.suggest(houses.assign(**disguises), "price")
    assert set(choice.skipped) == set(disguises)
    assert Log("size") in choice.features


def test_a_target_with_negative_values_and_a_weak_column_with_gaps():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    frame = pd.DataFrame({"a": a, "b": np.where(np.arange(500) % 3, b, np.nan), "y": 2 * a + 0.2 * b + noise})
    choice = linreg.suggest(frame, "y")
    assert (choice.target, choice.features) == ("y", ["a"])


def test_too_little_to_go_on(houses):
    with pytest.raises(linreg.DataError, match="10 rows"):
        linreg.suggest(houses.head(6), "price")
    with pytest.raises(linreg.DataError, match="No column is left"):
        linreg.suggest(houses[["price"]].assign(id=range(600)), "price")


def test_king_county_held_out(reference):
    frame = linreg.read_table(reference / "real/kc_house_data.csv").frame
    for offset in (0, 4):
        held_out = frame[frame.index % 5 == offset]
        choice = linreg.suggest(frame.drop(held_out.index), "price")
        predicted = linreg.fit(frame.drop(held_out.index), choice.target, choice.features).predict(held_out)
        assert Category("zipcode") in choice.features
        assert (predicted["prediction"] / held_out["price"] - 1).abs().fillna(1).median() <= 0.10


def test_leaks_are_skipped_whatever_their_names_and_order(houses):
    leaks = pd.DataFrame(
        {"q": (houses["price"] / houses["size"]).round(), "tier": pd.qcut(houses["price"], 5, labels=False)}
    )
    assert set(linreg.suggest(leaks.join(houses), "price").skipped) == {"q", "size", "tier"}


def test_strong_honest_columns_are_not_taken_for_leaks():
    x, noise = np.arange(60) * 1.5 + 3, np.random.default_rng(0).normal(0, 0.5, 60)
    assert linreg.suggest(pd.DataFrame({"lines of code": x, "y": 2 * x + noise}), "y").features == [
        "lines of code"
    ]
    group = np.resize([3, 5, 9], 60)
    assert not linreg.suggest(pd.DataFrame({"group": group, "y": 10 * group + noise}), "y").skipped


@pytest.mark.parametrize("true_features", [0, 3, 5])
def test_a_search_of_a_wide_table_states_its_real_error(true_features):
    random, stated, real, covered = np.random.default_rng(true_features), [], [], []
    for _ in range(5):
        frame = pd.DataFrame(random.normal(size=(1_100, 300))).add_prefix("x")
        frame = frame.assign(
            y=frame.iloc[:, 100 : 100 + true_features].sum(axis=1) + random.normal(size=1_100)
        )
        choice, unseen = linreg.suggest(frame[:100], "y"), frame[100:]
        result = linreg.fit(frame[:100], choice.target, choice.features).predict(unseen)
        stated.append(choice.errors.rmse)
        real.append(np.sqrt(np.mean((result["prediction"] - unseen["y"]) ** 2)))
        covered.append(unseen["y"].between(result["lower"], result["upper"]).mean())
    assert max(real) < 1.25 and np.mean(covered) > 0.9
    assert np.mean(stated) == approx(np.mean(real), rel=0.2)


def test_thirty_rows_give_no_absurd_price(reference):
    frame = linreg.read_table(reference / "real/kc_house_data.csv").frame
    for seed in range(12):
        few = frame.sample(30, random_state=seed)
        choice = linreg.suggest(few, "price")
        prices = linreg.fit(few, choice.target, choice.features).predict(frame)["prediction"]
        assert prices.max() < 3 * frame["price"].max()


def test_a_model_that_validates_better_is_kept(reference):
    frame = linreg.read_table(reference / "course/houses.txt").frame
    *features, target = frame.columns
    choice = linreg.suggest(frame, target)
    assert (choice.target, sorted(choice.features)) == (target, features)


def test_a_category_of_many_levels_is_used(reference):
    frame = linreg.read_table(reference / "real/kc_house_data.csv").frame
    is_north = frame["lat"] > frame.groupby("zipcode")["lat"].transform("median")
    area = frame["zipcode"].astype(str) + np.where(is_north, "n", "s")
    choice = linreg.suggest(frame.drop(columns=["zipcode", "lat", "long"]).assign(area=area), "price")
    assert area.nunique() == 140 and choice.errors.median_error < 0.11


def test_it_does_not_stand_two_columns_in_for_a_third(reference):
    """Age is education plus experience plus 6. Beside age, experience would seem to lower wages."""
    frame = linreg.read_table(reference / "econ/CPS1985.csv").frame
    choice = linreg.suggest(frame, "wage")
    model = linreg.fit(frame, choice.target, choice.features)
    assert model.effects().loc["education", "lower"] > 0 and model.vif().max() < 10


def test_a_year_gets_no_log():
    random = np.random.default_rng(0)
    year = random.uniform(1950, 2020, 3_000)
    frame = pd.DataFrame({"built": year, "y": 900 * np.log(year) - 6_830 + random.normal(0, 0.2, len(year))})
    assert linreg.suggest(frame, "y").features == ["built"]


def test_a_misplaced_value_does_not_flatter_the_flexible_model(reference):
    frame = linreg.read_table(reference / "real/dc_airbnb.csv").frame
    as_it_is, tidy = (
        linreg.suggest(rows, "price", flexible=True).errors.mae for rows in (frame, frame.drop([1268, 2613]))
    )
    assert as_it_is == approx(tidy, rel=0.05)


@pytest.mark.parametrize("flexible", [False, True])
def test_a_blank_cell_is_a_gap(houses, flexible):
    blank, gap = (houses.assign(town=houses["town"].mask(houses.index == 3, cell)) for cell in (" ", None))
    first, second = (linreg.suggest(frame, "price", flexible=flexible) for frame in (blank, gap))
    assert first.features == second.features and first.errors.mae == approx(second.errors.mae, rel=0.01)


def test_the_stated_error_leaves_out_rows_that_the_model_cannot_predict():
    x, other, noise = np.random.default_rng(0).normal(size=(3, 1_000))
    frame = pd.DataFrame({"x": np.where(np.arange(1_000) % 10, x, np.nan), "z": other, "y": 10 * x + noise})
    assert linreg.suggest(frame, "y").errors.rmse == approx(1, rel=0.1)


def test_a_note_says_which_rows_were_held_out():
    notes = linreg.suggest(grouped(np.random.default_rng(0), 60, 3), "y", group="shop_id").notes
    assert "Its errors are measured on rows whose shop_id it has not seen." in notes
