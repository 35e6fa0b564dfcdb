"""Curves, locations and pooled levels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import linreg
from linreg import Category, Curve, DataError, Interaction, Location, Log, Model
from linreg.export.formula import formula
from tests.examples import SMOOTH_TERMS, hills, placed_houses


@pytest.fixture(scope="module")
def frame():
    return placed_houses(1_200)


@pytest.fixture(scope="module")
def model(frame):
    return linreg.fit(frame, Log("price"), SMOOTH_TERMS)


def wavy(random, rows, noise=0.3, height=1):
    x = random.uniform(0, 6, rows)
    return pd.DataFrame({"x": x, "y": height * np.sin(x) + random.normal(0, noise, rows)})


def by_level(random, levels=40, size=8, spread=1):
    level = np.repeat(np.arange(levels), size)
    y = random.normal(0, spread, levels)[level] + random.normal(size=len(level))
    return pd.DataFrame({"kind": [f"k{code}" for code in level], "y": y})


def test_a_curve_learns_how_far_to_bend():
    random = np.random.default_rng(0)
    bent, grid = linreg.fit(wavy(random, 2_000), "y", [Curve("x")]), np.linspace(0.1, 5.9, 50)
    assert bent.predict({"x": grid})["prediction"].values == approx(np.sin(grid), abs=0.08)
    assert bent.effects().loc["x", "effect"] == approx(np.sin(6) / 6, abs=0.03)

    flat = wavy(random, 2_000, height=0)
    straight = linreg.fit(flat.assign(y=flat["y"] + flat["x"]), "y", [Curve("x")])
    assert straight.tests().loc["curve(x)", "df"] < 3 < 6 < bent.tests().loc["curve(x)", "df"]


def test_theta_is_the_penalised_least_squares_one(model):
    rows = model.training.dataset
    block = rows.block(slice(None), np.zeros(rows.width))
    x, y = block[:-1].T, block[-1]
    expected = np.linalg.solve(x.T @ x + np.diag(model.estimate.problem.ridges), x.T @ y)
    assert model.theta.values == approx(expected, abs=1e-7)


def test_pooled_levels_are_those_of_a_mixed_model():
    table = by_level(np.random.default_rng(1), levels=200).sample(frac=0.7, random_state=0)
    theirs = smf.mixedlm("y ~ 1", table, groups=table["kind"]).fit()
    ours = linreg.fit(table, "y ~ pooled(kind)").effects()["effect"]
    expected = {f"kind[{level}]": effect.iloc[0] for level, effect in theirs.random_effects.items()}
    assert ours.to_dict() == approx(expected, abs=0.01)


def test_a_new_level_is_priced_at_the_average_with_a_range_that_holds():
    random = np.random.default_rng(2)
    table, new = by_level(random, 150, spread=2), by_level(random, 3_000, 1, spread=2)
    model = linreg.fit(table, "y", [Category("kind", pooled=True)])
    result = model.predict(new.assign(kind="elsewhere"))
    assert result["prediction"].values == approx(table["y"].mean(), abs=1e-6)
    assert "counts as average" in result["note"].iloc[0]
    assert new["y"].between(result["lower"], result["upper"]).mean() == approx(0.95, abs=0.025)
    known = model.predict({"kind": "k3"}).iloc[0]
    assert result["upper"].iloc[0] - result["lower"].iloc[0] > 1.8 * (known["upper"] - known["lower"])


def test_more_levels_than_may_have_columns_are_pooled():
    table = by_level(np.random.default_rng(3), 700, 2)
    model = linreg.fit(table, "y ~ pooled(kind)")
    assert len(model.absorbed_levels()) == 700 and model.predict(table)["prediction"].notna().all()


def test_a_location_finds_the_hills(model):
    places = model.map().reset_index()
    assert np.corrcoef(np.log(places["prediction"]), hills(places["lat"], places["long"]))[0, 1] > 0.95
    assert len(Model.from_json(model.to_json()).map()) > 20


def test_outside_its_range_a_term_stays_sober(model):
    def at(**changes):
        return model.predict(model.typical | changes).iloc[0]

    largest, usual = model.profile.spans["size"].high, at()
    assert at(size=1e9)["prediction"] == approx(at(size=2 * largest)["prediction"])
    assert 1.5 < at(size=1e9)["prediction"] / at(size=largest)["prediction"] < 2**0.9
    assert "outside the training range" in at(size=1e9)["note"]
    far, further = at(lat=10, long=10), at(lat=-60, long=170)
    assert far["prediction"] == approx(further["prediction"])
    assert 0.6 < far["prediction"] / usual["prediction"] < 1.6
    assert far["upper"] / far["lower"] > 1.2 * usual["upper"] / usual["lower"]


def test_gaps_are_learned_from_and_cost_no_rows():
    table = wavy(np.random.default_rng(4), 600)
    table.loc[:99, ["x", "y"]] = np.c_[np.full(100, np.nan), table["y"][:100] - np.sin(table["x"][:100]) + 5]
    model = linreg.fit(table, "y ~ curve(x)")
    result = model.predict({"x": None}).iloc[0]
    assert (model.rows, result["note"], result["prediction"]) == (600, "", approx(5, abs=0.1))
    assert linreg.fit(table, "y ~ curve(x) + x").rows == 500


def test_a_first_gap_gets_a_range_that_holds():
    random = np.random.default_rng(4)
    table, new = (wavy(random, rows).assign(x=lambda rows: (rows["x"] + 1.5) % 6) for rows in (600, 2_000))
    model = linreg.fit(table, "y ~ curve(x)")
    assert "counts as average" in model.predict({"x": None})["note"].item()
    assert model.score(new.assign(x=np.nan))["coverage"] > 0.93


def test_one_typing_error_does_not_tilt_a_curve():
    table = wavy(np.random.default_rng(5), 1_000)
    clean = linreg.fit(table, "y ~ curve(x)").predict(table)["prediction"]
    typed = linreg.fit(table.assign(x=table["x"].mask(table.index == 0, 1e6)), "y ~ curve(x)")
    assert typed.predict(table)["prediction"].values == approx(clean.values, abs=0.05)


@pytest.mark.parametrize("rows", [120, 1_200])
def test_ranges_and_validated_errors_hold(rows):
    new, covered, ratios = placed_houses(3_000, 99), [], []
    for seed in range(6_000 // rows):
        model = linreg.fit(placed_houses(rows, seed), Log("price"), SMOOTH_TERMS)
        score = model.score(new, 0.9)
        covered.append(score["coverage"])
        ratios.append(model.cross_validate().mae / score["mae"])
    assert 0.88 < np.mean(covered) < 0.94 and 0.95 < np.mean(ratios) < 1.12


def test_bands_and_tests_hold():
    random, covered, found = np.random.default_rng(6), [], []
    for _ in range(150):
        table = wavy(random, 160).assign(
            idle=random.normal(size=160), kind=random.choice(list("abcdefgh"), 160)
        )
        model = linreg.fit(table, "y ~ curve(x) + curve(idle) + pooled(kind)")
        band = model.effect("x")
        covered.append(np.mean((band["lower"] <= np.sin(band.index)) & (np.sin(band.index) <= band["upper"])))
        found.append(model.tests()["p"] < 0.05)
    assert np.mean(covered) > 0.92
    assert list(np.mean(found, axis=0)) == [1, approx(0.04, abs=0.04), approx(0.04, abs=0.04)]


def test_descent_and_the_model_file_agree(model, frame):
    run, loaded = model.descend(), Model.from_json(model.to_json())
    assert run.status == "converged" and run.iterations > 20
    assert run.theta.values == approx(model.theta.values, rel=1e-4, abs=1e-7)
    new = placed_houses(50, 1).assign(street=["street 1", "nowhere"] * 25)
    pd.testing.assert_frame_equal(loaded.predict(new), model.predict(new), rtol=1e-10)
    pd.testing.assert_frame_equal(loaded.tests(), model.tests())
    assert linreg.fit(frame, model.formula).theta.equals(model.theta)


@pytest.mark.parametrize(
    "options",
    [
        {"penalty": "auto"},
        {"penalty": linreg.Lasso()},
        {"weights": "rooms"},
        {"missing": "median"},
        {"time": "sold"},
        {"group": "street"},
    ],
)
def test_with_every_option(frame, options):
    model = linreg.fit(frame[:400], Log("price"), SMOOTH_TERMS, **options)
    straight = linreg.fit(frame[:400], "log(price) ~ log(size) + age + town + lat + long", **options)
    assert model.cross_validate().mae < 0.9 * straight.cross_validate().mae
    assert model.tests()["share"].sum() == approx(1)
    assert Model.from_json(model.to_json()).predict(frame)["prediction"].values == approx(
        model.predict(frame)["prediction"].values
    )


@settings(max_examples=40)
@given(
    st.integers(0, 2**32),
    st.integers(3, 60),
    st.sampled_from([2, 3, 10, 1e6]),
    st.sampled_from([1e-6, 1, 1e9]),
)
def test_units_do_not_matter_on_any_small_table(seed, rows, distinct, unit):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(np.floor(random.random((rows, 3)) * distinct), columns=["a", "b", "c"])
    table.iloc[:2] = [[0], [1]]
    table["y"] = table["a"] / distinct + random.normal(size=rows)
    terms = [Curve("a"), Location("b", "c"), Interaction(Curve("a"), Curve("b"))]
    usual = linreg.fit(table, "y", terms).predict(table)["prediction"]
    scaled = table.assign(a=table["a"] * unit, y=table["y"] * unit)
    model = linreg.fit(scaled, "y", terms)
    assert model.predict(scaled)["prediction"].values / unit == approx(usual.values, abs=1e-4)
    assert np.isfinite(model.cross_validate(2).rmse) and model.descend().status == "converged"


def test_mistakes_are_named(frame, model):
    for act, cause in [
        (lambda: linreg.fit(frame, "price ~ curve(town)"), "needs numbers"),
        (lambda: linreg.fit(frame, "price ~ location(lat)"), r"location\(lat, long\)"),
        (
            lambda: linreg.fit(frame.assign(lat=1, long=2), "price ~ location(lat, long)"),
            "two different places",
        ),
        (lambda: linreg.fit(frame.assign(age=np.nan), "price ~ curve(age)"), "no values"),
        (lambda: linreg.fit(frame, "price ~ curve(size) - 1"), "needs its intercept"),
        (lambda: Curve("size", 0), "pieces"),
        (lambda: Category("town", "Ames", pooled=True), "no baseline"),
        (lambda: formula(model), r"cannot hold curve\(size\), which needs"),
    ]:
        with pytest.raises(DataError, match=cause):
            act()


def test_derived_coordinates_have_their_map_and_neighbours(frame):
    whole = frame.drop(columns=["lat", "long"]).assign(north=frame["lat"] * 1e6, east=frame["long"] * 1e6)
    derived = linreg.fit(
        whole, "price ~ location(lat, long)", derive={"lat": "north / 1e6", "long": "east / 1e6"}
    )
    assert derived.map().values == approx(linreg.fit(frame, derived.formula).map().values, rel=1e-3)
    assert derived.comparables(whole[:1])["distance_km"].max() < 5


def test_a_near_copy_of_a_curves_column_is_inflated():
    table = wavy(np.random.default_rng(0), 300)
    table["copy"] = table["x"] + np.random.default_rng(1).normal(0, 0.1, 300)
    assert linreg.fit(table, "y ~ curve(x) + copy").vif()["copy"] > 10


def test_a_pooled_level_is_as_sure_as_its_rows_make_it():
    effects = linreg.fit(by_level(np.random.default_rng(0), 6, 100, 3), "y ~ pooled(kind)").effects()
    assert effects["std_error"].values == approx(np.sqrt(5 / 6 / 100), rel=0.2)


def test_a_lasso_leaves_smooth_terms_to_their_own_penalty(frame):
    model = linreg.fit(
        frame,
        "log(price) ~ curve(size) + rooms + age + pooled(street) + location(lat, long)",
        penalty=linreg.Lasso(0.02),
    )
    assert list(model.path()) == ["rooms", "age"] and model.theta["rooms"] == 0 != model.theta["age"]
    assert model.descend().status == "converged"
    with pytest.raises(DataError, match="nothing to shrink"):
        linreg.fit(frame, "price ~ curve(size)", penalty="auto")
