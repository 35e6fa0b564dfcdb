from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg.api import explanation
from linreg.wording.effects import meanings as meanings_of
from tests.examples import EVERY_TERM


@pytest.fixture(scope="module")
def model(houses):
    return linreg.fit(houses, "price", [linreg.Log("size"), "age", "town"])


def test_a_row_with_a_blank_target_can_be_predicted():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": [2, 4, 6, None]})
    model = linreg.fit(frame, "y", ["x"])
    assert (model.rows, model.predict(frame)["prediction"][3]) == (3, approx(8))


def test_an_unseen_level_gets_a_note_in_place_of_a_number():
    model = linreg.fit(pd.DataFrame({"g": list("AABB"), "y": [9, 11, 19, 21]}), "y", ["g"])
    result = model.predict({"g": list("ABC")})
    assert list(result["prediction"]) == approx([10, 20, np.nan], nan_ok=True)
    assert list(result["note"]) == ["", "", "No prediction: g 'C' is not in the training data."]


def test_a_log_target_gives_the_typical_value_and_the_mean():
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "y": [1, 100, 10, 1000]})
    result = linreg.fit(frame, linreg.Log("y"), ["x"]).predict({"x": [0, 1]})
    assert list(result["prediction"]) == approx([10, 100])
    assert list(result["mean"]) == approx([50.5, 505])


def test_every_row_comes_back_in_order_with_its_trouble_noted(model):
    rows = {
        "": (" ames", 30, 1500),
        "size is missing": ("Ames", 30, None),
        "size is not a number": ("Ames", 30, "big"),
        "must be above 0": ("Ames", 30, 0),
        "town is missing": (None, 30, 1500),
        "age is outside the training range, 0 to 89": ("Ames", 120, 1500),
        "Impossible result": ("Ames", 30, 20),
        "too large": ("Ames", 1e300, 1500),
    }
    frame = pd.DataFrame(list(rows.values()), index=list("hgfedcba"), columns=["TOWN", " Age", "si ze"])
    result = model.predict(frame)
    assert list(result.index) == list(frame.index)
    assert list(result["prediction"].notna()) == [True, False, False, False, False, True, True, False]
    assert result["note"].iloc[0] == ""
    assert all(expected in note for expected, note in zip(rows, result["note"], strict=True))
    assert model.predict(frame.head(0)).empty


def test_an_absent_column_is_refused(model):
    with pytest.raises(linreg.DataError, match="no column 'age'"):
        model.predict({"size": 1500, "town": "Ames"})


def test_a_code_that_lost_its_zero_still_matches():
    frame = pd.DataFrame({"zip": ["01730", "01730", "02138", "02138"], "y": [1, 3, 7, 9]})
    assert list(linreg.fit(frame, "y", "zip").predict({"zip": [2138, 1730.0]})["prediction"]) == approx(
        [8, 2]
    )


def held_out_predictions(frame, target, features):
    fold = np.random.default_rng(0).permutation(len(frame)) % 5
    parts = [linreg.fit(frame[fold != k], target, features).predict(frame[fold == k]) for k in range(5)]
    return pd.concat(parts).join(frame[target].rename("actual")).dropna()


def assert_honest(result):
    covered = result["actual"].between(result["lower"], result["upper"])
    assert covered.groupby(pd.qcut(result["prediction"], 5)).mean().between(0.92, 0.98).all()
    assert (result["lower"] < 0).mean() < 0.01


def test_coverage_in_every_fifth_of_king_county(king_county):
    assert_honest(held_out_predictions(king_county, "price", ["size", "bedrooms", "floors", "age"]))


def test_coverage_in_every_fifth_of_ames(reference):
    frame = linreg.read_table(reference / "real/AmesHousing.csv").frame
    assert_honest(held_out_predictions(frame, "SalePrice", ["Gr Liv Area", "Bedroom AbvGr", "Year Built"]))


@pytest.mark.parametrize("rows", [100, 1000, 10_000])
@pytest.mark.parametrize("groups", [False, True])
def test_constant_variance_costs_little_width(rows, groups):
    x, noise = np.random.default_rng(5).normal(size=(2, rows + 40_000))
    x = np.sign(x) if groups else x
    frame = pd.DataFrame({"x": x, "y": 2 * x + noise})
    model, test = linreg.fit(frame[:rows], "y", "x"), frame[rows:]
    ours, textbook = model.predict(test), model.predict(test, interval="textbook")
    assert model.interval_method == "calibrated"
    assert test["y"].between(ours["lower"], ours["upper"]).mean() == approx(0.95, abs=0.3 / rows**0.5 + 0.004)
    assert (ours["upper"] - ours["lower"]).mean() <= 1.1 * (textbook["upper"] - textbook["lower"]).mean()


def test_width_grows_with_level_and_leverage(model):
    def width(level, **changes):
        result = model.predict(model.typical | changes, level)
        return (result["upper"] - result["lower"]).item()

    assert width(0.5) < width(0.9) < width(0.99) < width(0.999)
    offsetting = np.exp(
        -model.theta["age"] * 900 / model.theta["log(size)"]
    )  # Keeps the prediction as it was.
    assert width(0.9, age=model.typical["age"] + 900, size=model.typical["size"] * offsetting) > 1.5 * width(
        0.9
    )


def test_a_prediction_is_taken_apart(houses):
    model = linreg.fit(houses, linreg.Log("price"), EVERY_TERM)
    house = houses.drop(columns="price").iloc[17].to_dict()
    steps = explanation.waterfall(model, house)
    assert steps.iloc[0] == approx(model.predict(model.typical)["prediction"].item())
    assert steps.sum() == approx(model.diagnostics().at[17, "predicted"])
    assert explanation.vary(model, house, "town", 0.9, "auto").at[house["town"], "prediction"] == approx(
        steps.sum()
    )


def test_thetas_in_words():
    frame = pd.DataFrame({"x": [0, 1, 2, 0, 1, 2], "g": list("AAABBB")}).eval(
        "y = 5 + 2 * x - 3 * (g == 'B')"
    )
    meanings = meanings_of(linreg.fit(frame, "y", ["x", "g"]).estimate, [])
    assert list(meanings[1:]) == [
        "x: For each 1 more of x, y is 2 higher.",
        "g[B]: Where g is B, y is 3 lower than for A.",
    ]


@pytest.mark.parametrize("intercept", [True, False])
def test_a_house_that_breaks_a_dependence_is_flagged(houses, intercept):
    frame = houses.assign(region=houses["town"] == "Clive", total=houses["size"] + houses["age"], flat=3)
    fitted = linreg.fit(
        frame, "price", ["region", "town", "size", "age", "total", "flat"], intercept=intercept
    )
    for model in (fitted, linreg.Model.from_json(fitted.to_json())):
        assert not model.predict(frame)["note"].str.contains("ignored").any()
        for name, change in {
            "town[Clive]": {"region": ~frame["region"]},
            "total": {"total": 1},
            "flat": {"flat": 9},
        }.items():
            assert (
                model.predict(frame.assign(**change))["note"]
                .str.contains(f"{name} is ignored", regex=False)
                .all()
            )


def held_out_coverage(frame, target, features, rows, trials):
    """By fifth of the prediction, over many small training tables."""
    frame, shares = frame[[target, *features]].dropna(), []
    for seed in range(trials):
        drawn = frame.sample(rows + 1_000, random_state=seed)
        result = linreg.fit(drawn[:rows], target, features).predict(drawn[rows:])
        assert (result["lower"][result["prediction"] > 0] >= 0).all()
        is_inside = drawn[target][rows:].between(result["lower"], result["upper"]).to_numpy()
        shares.append(is_inside[result["prediction"].argsort()].reshape(5, -1).mean(axis=1))
    return np.mean(shares, axis=0)


@pytest.mark.parametrize("rows", [50, 200, 500])
def test_ranges_from_few_sales_hold_in_every_fifth(king_county, rows):
    shares = held_out_coverage(king_county, "price", ["size", "bedrooms", "floors", "age"], rows, 80)
    assert shares.min() >= 0.9 and shares.mean() < 0.975


@pytest.mark.parametrize("rows", [50, 200, 500])
def test_ranges_from_few_ames_sales_hold_in_every_fifth(reference, rows):
    frame = linreg.read_table(reference / "real/AmesHousing.csv").frame
    shares = held_out_coverage(frame, "SalePrice", ["Gr Liv Area", "Bedroom AbvGr", "Year Built"], rows, 80)
    assert shares.min() >= 0.9 and shares.mean() < 0.975


def test_ranges_hold_for_the_dearest_hundredth(king_county):
    fold, features = np.arange(len(king_county)) % 5, ["size", "bedrooms", "floors", "age"]
    result = pd.concat(
        linreg.fit(king_county[fold != k], "price", features).predict(king_county[fold == k])
        for k in range(5)
    ).nlargest(len(king_county) // 100, "prediction")
    assert king_county["price"][result.index].between(result["lower"], result["upper"]).mean() >= 0.9


@pytest.mark.parametrize("target", ["price", linreg.Log("price")])
def test_shares_of_the_gap_are_shapley_values_in_any_order(houses, target):
    terms = ["size", linreg.Polynomial("age", 2), "town", linreg.Interaction("size", "town")]
    model, house = linreg.fit(houses, target, terms), {"SIZE": "3000", "age": 80, "town": "ames"}
    wanted, gains = {"size": 3000, "age": 80, "town": "Ames"}, pd.Series(0.0, ["size", "age", "town"])

    def price(changed):
        return model.predict(model.typical | {name: wanted[name] for name in changed})["prediction"][0]

    for order in permutations(wanted):
        prices = [price(order[:count]) for count in range(4)]
        gains[list(order)] += np.diff(np.log(prices) if model.spec.log_target else prices)
    expected = gains / gains.sum() * (price(wanted) - price([]))
    for each in (model, linreg.fit(houses, target, terms[::-1])):
        assert each.explain(house).to_dict() == approx(expected.to_dict(), abs=1e-4)
    assert not model.explain(model.typical).any()


def test_ranges_hold_where_a_table_mixes_rates_and_totals():
    random = np.random.default_rng(0)
    is_total = random.random(10_000) < 0.5
    x = np.where(is_total, 10 ** random.uniform(5, 9, 10_000), random.uniform(5, 9, 10_000))
    frame = pd.DataFrame({"x": x, "y": x + random.normal(0, np.where(is_total, 1e4, 1))})
    new = frame.iloc[700:]
    found = linreg.fit(frame.iloc[:700], "y", "x", intercept=False).predict(new)
    is_covered = new["y"].between(found["lower"], found["upper"])
    assert is_covered.groupby(pd.qcut(found["prediction"], 5)).mean().min() > 0.9


def test_a_wild_prediction_of_a_log_target_has_a_note():
    size = np.r_[np.random.default_rng(0).lognormal(0, 0.5, 500), 12]
    frame = pd.DataFrame({"size": size, "price": 100 * size})
    notes = linreg.fit(frame, "log(price) ~ size").predict(frame)["note"]
    assert (
        "times the highest price in training" in notes.iloc[-1]
        and not notes.iloc[:-1].str.contains("times").any()
    )
