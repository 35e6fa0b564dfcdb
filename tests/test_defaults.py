"""What a table gets when nothing is chosen."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg import Polynomial
from linreg.descent.verdict import judge
from linreg.model.checks import independence, normality, outliers, togetherness
from linreg.model.opening import opening_choices
from linreg.stats.residuals import measure
from tests.examples import dated
from tests.pages import App

FOUR = ["size", "bedrooms", "floors", "age"]


def opening_of(frame):
    return opening_choices(linreg.read_table(frame.to_csv(index=False).encode()).frame)


def test_a_yes_or_no_is_not_the_target():
    temp, noise, luck = np.random.default_rng(0).normal(size=(3, 60))
    frame = pd.DataFrame({"temp": temp.round(2), "rentals": (300 + 50 * temp + 20 * noise).round()})
    assert opening_of(frame.assign(open=np.where(luck > 0, "Yes", "No"))).spec.target == "rentals"


def test_columns_named_for_years_are_measures():
    random = np.random.default_rng(0)
    area, first = random.integers(10, 900, 40), np.sort(random.choice(90_000, 40, replace=False))
    second = (first * random.normal(1.05, 0.2, 40)).astype(int)
    frame = pd.DataFrame({"town": [f"t{i}" for i in range(40)], "area": area, "2019": first, "2020": second})
    spec = opening_of(frame).spec
    assert (spec.target, spec.features) == ("2020", ("area", "2019"))


@pytest.mark.parametrize("gaps", [0, 0.03])
def test_more_columns_than_rows_open_with_a_model_that_validates(gaps):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(52, 60))).add_prefix("x")
    frame = frame.mask(random.random(frame.shape) < gaps)
    opening = opening_choices(frame)
    model = linreg.fit(frame, opening.spec.target, opening.spec.features)
    assert model.cross_validate().rmse < 1.3 and model.r2 < 0.5
    assert len(opening.spec.features) + len(opening.surplus) + len(opening.gappy) == 59


@pytest.mark.parametrize(
    ("name", "formula"), [("price_per_sqft", "price / size"), ("thousands", "price / 1000")]
)
def test_a_restated_target_is_left_out_and_flagged_if_added(king_county, name, formula):
    frame = king_county.assign(**{name: king_county.eval(formula).round(2)})
    opening = opening_choices(frame)
    assert opening.spec.target == "price" and list(opening.leaks) == [name]
    assert name not in opening.spec.features and "size" in opening.spec.features
    assert name in linreg.fit(frame, "price", [*FOUR, name]).warnings[0]
    assert linreg.fit(frame, "price", FOUR).warnings == []


def test_a_price_between_its_own_bounds_is_not_explained_by_them():
    power, noise, spread = np.random.default_rng(0).normal(size=(3, 93))
    low = np.exp(2.8 + 0.3 * power + 0.2 * noise).round(1)
    high = (low * (1 + 0.3 * np.abs(spread))).round(1)
    frame = pd.DataFrame({"Min.Price": low, "Price": ((low + high) / 2).round(1), "Max.Price": high})
    frame["Horsepower"] = (140 + 40 * power).round()
    assert opening_choices(frame).spec.features == ("Horsepower",)
    assert set(linreg.suggest(frame, "Price").skipped) == {"Min.Price", "Max.Price"}


def test_a_weighted_score_is_not_explained_by_its_parts():
    oral, written, age = np.random.default_rng(0).integers(30, 100, (3, 80))
    frame = pd.DataFrame({"age": age, "oral": oral, "written": written, "score": 0.4 * oral + 0.6 * written})
    assert opening_choices(frame).spec.features == ("age",)


def test_any_one_price_times_100_is_named():
    frame = linreg.read_table(linreg.sample_path("fifty-houses")).frame
    assert outliers(linreg.fit(frame, "price", ["size", "bedrooms"]).training).passed
    for row in range(50):
        mistyped = frame.assign(price=frame["price"].mask(frame.index == row, 100 * frame["price"]))
        assert outliers(linreg.fit(mistyped, "price", ["size", "bedrooms"]).training).rows == (row,)


def test_clean_rows_are_seldom_called_outliers():
    tables = np.random.default_rng(0).normal(size=(200, 40, 2))
    models = (linreg.fit(pd.DataFrame(table, columns=["x", "y"]), "y", "x") for table in tables)
    assert sum(not outliers(model.training).passed for model in models) <= 5


def test_no_intercept_inflates_neither_vif_nor_r2(houses):
    assert linreg.fit(houses, "price", ["size", "age"], intercept=False).vif().values == approx(1, abs=0.02)
    usual, without = (linreg.fit(houses, "price", "town", intercept=has) for has in (True, False))
    assert without.vif().isna().all()
    assert without.r2 == approx(usual.r2)
    assert without.statistics()["f"] == approx(usual.statistics()["f"])


@pytest.mark.parametrize("degree", [2, 3, 6])
def test_descent_converges_on_a_polynomial_of_years(reference, degree):
    frame = linreg.read_table(reference / "real/AmesHousing.csv").frame
    model = linreg.fit(frame, "SalePrice", [Polynomial("Year Built", degree)])
    run = model.descend()
    assert run.status == "converged" and run.iterations < 300
    expected = np.polynomial.Polynomial.fit(frame["Year Built"], frame["SalePrice"], degree)
    assert model.theta.values == approx(expected.convert().coef, rel=1e-7)
    assert model.predict({"Year Built": 1990})["prediction"].item() == approx(expected(1990), rel=1e-10)


def test_descent_converges_on_epoch_milliseconds():
    ticks = np.arange(2_000)
    noise = np.random.default_rng(0).normal(size=2_000)
    model = linreg.fit(pd.DataFrame({"ms": 1_700_000_000_000 + ticks, "y": 0.01 * ticks + noise}), "y", "ms")
    assert model.descend().status == "converged"


def test_a_minibatch_verdict_gives_the_true_cause(king_county):
    model = linreg.fit(king_county, "price", [*FOUR, linreg.Category("zipcode")])

    def cause(*settings, **more):
        return judge(model.descend(*settings, method="minibatch", **more)).cause

    blown_up = model.descend(0.3, 100, method="minibatch")
    assert blown_up.final_cost > blown_up.costs[0] and blown_up.status == "diverged"
    assert judge(blown_up).cause in ("too large for batches", "past the limit")
    assert cause(1e-7, 100) == "too small"
    assert cause(None, 1_000_000, max_seconds=0.01) == "time"
    plain = linreg.fit(king_county, "price", FOUR)
    assert judge(plain.descend(None, 20_000, method="minibatch")).cause == "noise"


def test_the_range_for_the_mean_of_a_log_target_holds_that_mean(houses):
    result = linreg.fit(houses, linreg.Log("price"), ["size", "age"]).predict(houses, interval="mean")
    assert result["mean"].between(result["lower"], result["upper"]).all()


def test_two_outliers_of_unequal_size_are_both_named(reference):
    frame = linreg.read_table(reference / "econ/CPS1985.csv").frame
    model = linreg.fit(frame, "log(wage) ~ occupation + log(age) + log(education) + gender + union + region")
    assert frame["wage"].iloc[list(outliers(model.training).rows)].tolist() == [1.0, 44.5]


def test_a_log_is_not_offered_where_it_makes_the_tails_worse(reference):
    frame = linreg.read_table(reference / "econ/wagepan.csv").frame
    plain, logged = (
        normality(linreg.fit(frame, f"{target} ~ educ + exper + married").training)
        for target in ("hours", "log(hours)")
    )
    assert not plain.passed and logged.size > plain.size and not plain.fix


@pytest.mark.parametrize("scale", [1, 100])
def test_a_square_that_came_with_the_table_is_joined_to_its_column(houses, scale):
    frame = houses.assign(agesq=houses["age"] ** 2 / scale)
    check = independence(linreg.fit(frame, "price ~ size + agesq + age").estimate)
    shops = frame.assign(shop=frame.index % 520)
    assert independence(linreg.fit(shops, "price ~ agesq + age + category(shop)").estimate).remedy == "join"
    assert check.columns == ("age", "agesq") and check.fix.formula == "price ~ size + poly(age, 2)"
    assert (
        independence(linreg.fit(frame.eval("agesq = agesq + 1"), "price ~ agesq + age").estimate).remedy
        == "drop"
    )


def test_a_series_without_dates_does_not_pass_for_independent(houses):
    series = dated(np.random.default_rng(0), 200, 0.7).drop(columns="date")
    assert togetherness(linreg.fit(series, "y", "x").training).size == approx(0.7, abs=0.1)
    for frame in (houses, houses.sort_values("price")):
        assert togetherness(linreg.fit(frame, "price", ["size", "age"]).training) is None


def test_the_median_miss_counts_zeros_and_needs_one_sign():
    assert measure(np.array([0, 0, 10, 10, 10.0]), np.array([1, 1, 11, 12, 13.0])).median_error == approx(0.3)
    assert measure(np.array([-10, -10.0]), np.array([-9, -11.0])).median_error == approx(0.1)
    assert measure(np.r_[-1, np.full(500, 10.0)], np.full(501, 9.0)).median_error == approx(0.1)
    for actual in ([-1, 10, 10.0], [0, 0, 10.0]):
        assert np.isnan(measure(np.array(actual), np.array([9, 9, 9.0])).median_error)


def test_a_new_target_gets_its_own_opening_features_and_a_useless_model_is_called_so(houses):
    app = App().upload(houses[["size", "age", "price"]]).open("Features").set("selectbox", "target", "size")
    assert app.model.spec.features == ("age", "price") and "no better" not in app.says("markdown")
    assert "no better than always guessing" in app.set("multiselect", "features", ["age"]).says("markdown")


def test_a_model_that_only_learned_noise_is_called_useless():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 8))).add_prefix("x")
    app = App().upload(noise).open("Features")
    assert app.model.r2 > 0.1 and "little or no better than always guessing" in app.says("markdown")
