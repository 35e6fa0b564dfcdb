"""Joint tests, shares, effects, and errors by part."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import linreg
from linreg import DataError, Model
from linreg.wording.effects import meanings
from tests.examples import EVERY_TERM, grouped, made_up_houses

WAGES = "log(wage) ~ education * gender + poly(experience, 2) + occupation"


@pytest.fixture(scope="module")
def wages(reference):
    return linreg.fit(pd.read_csv(reference / "econ/CPS1985.csv"), WAGES)


def test_the_wage_equation_as_r_gives_it(wages):
    for model in (wages, Model.from_json(wages.to_json())):
        assert model.formula == WAGES
        assert list(model.tests(robust=False).loc["occupation", ["df", "f"]]) == approx(
            [5, 6.60914], abs=1e-5
        )
        assert model.tests().loc["occupation", "f"] == approx(5.71373, abs=1e-5)
        effects = model.effects()
        assert list(effects.loc["gender[male]", ["effect", "std_error"]]) == approx(
            [0.234990, 0.043150], abs=1e-6
        )
        assert effects.loc["experience", "turning_point"] == approx(33.0296, abs=1e-4)
        said = " ".join(meanings(model.estimate, model.source.effects))
        assert "wage is 26.5% higher on average than for female" in said and "peaks at 33.03" in said
    assert wages.effect("experience", by="gender").attrs["turning_points"]["male"] == approx(
        [33.0296], abs=1e-4
    )


def test_joint_tests_match_statsmodels(houses):
    model = linreg.fit(houses, "price ~ size * town + poly(age, 2)")
    peer = smf.ols("price ~ size * town + age + I(age**2)", houses).fit(cov_type="HC3")
    for term, part in [("size:town", "size:"), ("poly(age, 2)", "age")]:
        test = peer.f_test(np.eye(len(peer.params))[[part in name for name in peer.params.index]])
        assert list(model.tests().loc[term, ["f", "p"]]) == approx([test.fvalue, test.pvalue], rel=1e-6)


def test_shares_average_each_terms_gain_over_all_orders(houses):
    frame, terms = houses.assign(area=houses["size"] + 9 * houses["age"] ** 1.2), ["size", "town", "area"]
    gains = pd.Series(0.0, terms)
    for order in permutations(terms):
        fits = [smf.ols(f"price ~ {' + '.join(['1', *order[:k]])}", frame).fit().rsquared for k in range(4)]
        gains[list(order)] += np.diff(fits)
    for intercept in (True, False):
        shares = linreg.fit(frame, "price", terms, intercept=intercept).tests()["share"]
        assert shares.values == approx((gains / gains.sum()).values, abs=1e-5)


def test_effects_and_curves_are_averages_of_the_models_own_predictions(houses):
    model = linreg.fit(
        houses, "price", [*EVERY_TERM, "crowding"], derive={"crowding": "sqrt(size) / (1 + age)"}
    )

    def mean(**changes):
        return model.predict(houses.assign(**changes))["prediction"].mean()

    effects = model.effects()["effect"]
    assert "crowding" not in effects
    for name in ("size", "age"):
        slope = (mean(**{name: houses[name] + 1e-4}) - mean(**{name: houses[name] - 1e-4})) / 2e-4
        assert effects[name] == approx(slope, rel=1e-4)
    assert effects["garden"] == approx(mean(garden=True) - mean(garden=False))
    assert effects["rooms[5]"] == approx(mean(rooms=5) - mean(rooms=3))
    curve = model.effect("AGE", by="town").loc["Clive", "prediction"]
    assert curve.iloc[30] == approx(mean(age=curve.index[30], town="Clive"))
    with pytest.raises(DataError, match="no effect of its own"):
        model.effect("price")


def test_effects_intervals_and_bands_hold():
    random, held = np.random.default_rng(0), []
    x, group = random.uniform(0, 4, 150), random.choice(["a", "b"], 150)
    for _ in range(200):
        y = x * (group == "b") - (x - 2) ** 2 + random.normal(size=150) * (0.2 + x)
        model = linreg.fit(pd.DataFrame({"x": x, "g": group, "y": y}), "y ~ poly(x, 2) + g + x:g")
        effect, point = model.effects().loc["g[b]"], model.effect("x", by="g").loc["b"].iloc[70]
        on_curve = point.name - (point.name - 2) ** 2
        held.append(
            [effect["lower"] < x.mean() < effect["upper"], point["lower"] < on_curve < point["upper"]]
        )
    assert np.all(np.abs(np.mean(held, axis=0) - 0.95) < 0.035)


def test_a_ratio_study_by_its_definitions(houses):
    model = linreg.fit(houses, "log(price) ~ size")
    rows = model.held_out()
    assert np.sqrt(np.mean(rows["residual"] ** 2)) == approx(model.cross_validate().rmse)
    ames = rows[houses["town"] == "Ames"]
    for scores, part in ((model.ratio_study(), rows), (model.errors_by("town").loc["Ames"], ames)):
        ratios = part["predicted"] / part["actual"]
        cod = 100 * (ratios - ratios.median()).abs().mean() / ratios.median()
        prd = ratios.mean() / np.average(ratios, weights=part["actual"])
        assert list(scores[["rows", "median_ratio", "cod", "prd"]]) == approx(
            [len(part), ratios.median(), cod, prd]
        )


@pytest.mark.parametrize("column", [None, "age", "rooms", "sold", "garden", "serial", "gappy", "empty"])
def test_every_row_is_in_one_part(houses, column):
    frame = houses.assign(
        serial=[f"h{i}" for i in range(600)], gappy=houses["size"].where(houses["garden"]), empty=np.nan
    )
    parts = linreg.fit(frame, "price ~ size").errors_by(column)
    assert parts["rows"].sum() == 600 and parts.index.is_unique


def test_a_batch_is_scored_where_it_has_a_target_and_meets_the_conditions(houses):
    model = Model.from_json(linreg.fit(houses, "price ~ size", where="price > 1000").to_json())
    batch = made_up_houses(50, 1)
    batch.loc[:1, "price"] = [0, np.nan]
    misses = (model.predict(batch)["prediction"] - batch["price"])[2:]
    assert list(model.score(batch)[["rows", "bias", "mae"]]) == approx(
        [48, misses.mean(), misses.abs().mean()]
    )


def levels_of_no_effect(random, sizes):
    level = np.repeat(np.arange(len(sizes)), sizes)
    x = random.normal(size=len(level))
    return pd.DataFrame({"x": x, "level": level, "y": x + random.normal(size=len(x)) * np.exp(x / 2)})


def waves_of_no_effect(random, groups, waves):
    frame = grouped(random, groups, waves)
    return frame.assign(level=frame.index % waves)


@pytest.mark.parametrize(
    ("make", "group"),
    [
        (lambda random: levels_of_no_effect(random, [10] * 50), None),
        (lambda random: levels_of_no_effect(random, 1 + 400 // np.arange(1, 31) ** 2), None),
        (lambda random: waves_of_no_effect(random, 40, 20), "shop_id"),
    ],
)
def test_a_joint_test_seldom_finds_what_is_not_there(make, group):
    """Wald's usual p-value is under 0.05 in 14%, 50% and 44% of these."""
    random = np.random.default_rng(0)
    models = (linreg.fit(make(random), "y ~ x + C(level)", group=group) for _ in range(400))
    assert np.mean([model.tests().loc["level", "p"] < 0.05 for model in models]) < 0.1


@pytest.mark.parametrize("options", [{}, {"missing": "median"}])
def test_an_effect_runs_through_every_derived_column(houses, options):
    frame = houses.assign(rooms=houses["rooms"].mask(houses.index < 9))
    derive = {"over": "age - 30", "square": "over ^ 2", "root": "sqrt(age)", "each": "size / rooms"}
    derived = linreg.fit(frame, "price ~ over + square + size + each", derive=derive, **options).effects()
    plain = linreg.fit(frame, "price ~ poly(age, 2) + size + each", derive=derive, **options).effects()
    assert list(derived.index) == ["over", "size", "each"] and derived["effect"].values == approx(
        plain["effect"].values
    )
    assert linreg.fit(frame, "price ~ age + root", derive=derive).effects()["effect"].notna().all()


def test_an_effect_that_the_data_cannot_tell_is_not_given(reference):
    frame = pd.read_csv(reference / "econ/wagepan.csv")
    model = linreg.fit(frame, "lwage ~ black * union + C(year) + poly(exper, 2) + C(nr)")
    for each in (model, Model.from_json(model.to_json())):
        assert each.effects()["effect"][["black", "union", "exper"]].isna().tolist() == [True, False, True]
    with pytest.raises(DataError, match="cannot tell"):
        model.effect("black")
