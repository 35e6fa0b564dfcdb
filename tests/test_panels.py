"""Models with an effect for each state, person or country."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg
from linreg.charts.diagnosis import examine
from tests.examples import drifting
from tests.pages import App

TWO_WAYS = "y ~ policy + category(state) + category(year)"


def states(random, count, years, memory, people=1, own_share=1.0):
    """A policy of no effect. `own_share` of the error's variance is that of the state in that year."""
    state, year = np.divmod(np.repeat(np.arange(count * years), people), years)
    shocks = np.sqrt(1 - memory**2) * np.array([drifting(random, years, memory) for _ in range(count)])
    noise = np.sqrt(own_share) * shocks[state, year] + np.sqrt(1 - own_share) * random.normal(size=len(state))
    policy = (year >= random.integers(1, 2 * years, count)[state]).astype(int)
    y = 20 + random.normal(0, 3, count)[state] + noise
    return pd.DataFrame({"state": state, "year": 2000 + year, "policy": policy, "y": y})


@pytest.mark.parametrize("shape", [(50, 12, 0.8), (20, 5, 0.8), (30, 8, 0.0, 30, 0.05)])
def test_a_policy_of_no_effect_is_seldom_found(shape):
    random = np.random.default_rng(0)
    models = (linreg.fit(states(random, *shape), TWO_WAYS) for _ in range(200))
    assert 0.01 <= np.mean([model.coefficients().loc["policy", "p"] < 0.05 for model in models]) <= 0.09


def test_independent_rows_are_seldom_clustered():
    random = np.random.default_rng(0)
    assert sum(bool(linreg.fit(states(random, 20, 6, 0.0), TWO_WAYS).group) for _ in range(200)) <= 6


def test_people_with_their_own_effects_are_found_and_none_is_held_out(reference):
    frame = linreg.read_table(reference / "econ/wagepan.csv").frame
    formula = "lwage ~ expersq + union + married + category(nr) + category(year)"
    model = linreg.fit(frame, formula)
    assert model.coefficients().loc["union", "std_error"] == approx(0.0227431, abs=5e-8)  # From R's fixest.
    assert model.cross_validate().rmse == linreg.fit(frame, formula, group=None).cross_validate().rmse


def test_repeated_measures_need_no_time():
    random = np.random.default_rng(0)
    subject, dose = np.divmod(np.arange(180), 10)
    y = random.normal(10, 5, 18)[subject] * dose + random.normal(0, 5, 180)
    model = linreg.fit(
        pd.DataFrame({"subject": subject, "dose": dose, "y": y}), "y ~ dose + category(subject)"
    )
    assert model.error_kind() == "clustered by subject"


def test_a_model_that_can_forecast_is_validated_on_later_rows():
    frame, formula = states(np.random.default_rng(0), 200, 12, 0.9), "y ~ year + category(state)"
    past, next_year = frame[frame["year"] < 2011], frame[frame["year"] == 2011]
    model, shuffled = linreg.fit(past, formula), linreg.fit(past, formula, time=None)
    assert model.error_kind() == shuffled.error_kind() == "clustered by state"
    assert model.score(next_year)["coverage"] > 0.92 > shuffled.score(next_year)["coverage"]
    assert linreg.Model.from_json(model.to_json()).source.structure == model.source.structure
    assert not examine(model.training)["Rows of one group"][0].passed
    app = App().upload(past).open("Features").set("text_input", "formula", formula)
    assert "On later rows" in app.says("markdown") and "where they are close in year" in app.says("markdown")


@pytest.mark.parametrize("terms", ["year + {}", "policy * {}"])
@pytest.mark.parametrize("missing", ["drop", "median"])
def test_a_held_out_level_is_scored_alike_whatever_the_baseline(terms, missing):
    frame = states(np.random.default_rng(0), 12, 10, 0.0).assign(policy=np.resize([0, 1, 1], 120))
    formulas = (f"y ~ {terms.format(f'category(state, {baseline})')}" for baseline in (0, 7))
    first, second = (linreg.fit(frame, each, group="state", time=None, missing=missing) for each in formulas)
    assert first.held_out()["predicted"].values == approx(second.held_out()["predicted"].values)


def test_a_held_out_level_is_predicted_as_the_average():
    frame = states(np.random.default_rng(0), 5, 10, 0.0)
    held_out = linreg.fit(frame, "y ~ category(state)", group="state", time=None).held_out()["predicted"]
    others = [frame.loc[frame["state"] != state, "y"].mean() for state in frame["state"]]
    assert held_out.values == approx(others)


def test_the_typical_row_is_a_middling_one_that_occurs():
    frame = states(np.random.default_rng(0), 9, 10, 0.0)
    rank = frame.groupby("state")["y"].transform("mean").rank(method="dense")
    frame["region"] = np.where(rank <= 4, "low", np.where(rank <= 7, "middle", "top"))
    model = linreg.fit(frame, "y ~ pooled(state) + pooled(region)")
    assert model.typical == {"state": str(frame.loc[rank == 5, "state"].iloc[0]), "region": "middle"}


def test_a_state_with_its_own_effect_has_no_band_and_comes_last():
    frame = states(np.random.default_rng(0), 20, 10, 0.9)
    frame["income"] = 3 * frame["state"] + frame["policy"]
    model = linreg.fit(frame, "y ~ category(state) + income")
    assert (
        model.effect("state")["lower"].isna().all() and model.effect("income", "state")["upper"].isna().all()
    )
    assert model.effect("income")["lower"].notna().all()
    app = App().upload(frame).open("Features").set("text_input", "formula", model.formula)
    app.open("Evaluate", evaluate_tab="Coefficients")
    assert app.at.dataframe[0].value["term"].tolist()[:3] == ["intercept", "income", "state[1]"]
    assert "nearly determine income" in app.says("warning") and not app.open("Diagnose").offers("Drop")


@pytest.mark.parametrize("name", ["zipcode", "province", "state_fips"])
def test_any_category_with_one_row_a_year_can_be_the_group(name):
    frame = states(np.random.default_rng(0), 7, 20, 0.8).astype({"state": float})
    assert linreg.fit(frame.rename(columns={"state": name}), TWO_WAYS.replace("state", name)).group == name


@pytest.mark.parametrize("effects", ["state", "person"])
def test_states_come_before_the_people_in_them(effects):
    random = np.random.default_rng(0)
    frame = states(random, 30, 8, 0.8, 8, 0.5)
    frame["person"] = 8 * frame["state"] + frame.index % 8
    frame["y"] += random.normal(size=240)[frame["person"]]
    model = linreg.fit(frame, TWO_WAYS.replace("state", effects))
    assert model.error_kind() == "clustered by state"
    assert model.source.structure.for_folds.group == ("person" if effects == "state" else None)


def test_an_experiment_with_an_interaction_keeps_its_p_values():
    arm, dose = np.repeat(np.arange(5), 40), np.tile([0, 1, 2, 3], 50)
    y = arm + dose * (1 + 0.3 * arm) + np.random.default_rng(1).normal(size=200)
    model = linreg.fit(pd.DataFrame({"group": arm, "dose": dose, "y": y}), "y ~ category(group) + dose")
    assert model.group is None and model.coefficients()["p"].notna().all()


def test_pooled_levels_of_the_group_have_no_band_or_test():
    model = linreg.fit(states(np.random.default_rng(0), 30, 12, 0.8), "y ~ policy + pooled(state)")
    assert model.group == "state" and model.effect("state")["lower"].isna().all()
    assert model.tests()["p"].isna().tolist() == [False, True]


def test_newey_west_errors_beside_state_effects_are_of_the_right_size_in_any_order():
    random, rows = np.random.default_rng(0), []
    for _ in range(200):
        frame = states(random, 30, 12, 0.8)
        frame["x"] = states(random, 30, 12, 0.8)["y"] + random.normal(size=12)[frame["year"] - 2000]
        frame["y"] += random.normal(size=12)[frame["year"] - 2000]
        model = linreg.fit(frame, "y ~ x + category(state)", time="year", group="state")
        rows.append(model.coefficients().loc["x"])
    found = pd.DataFrame(rows)
    assert 0.9 <= np.mean(found["p"] > 0.05) <= 0.99
    assert 0.7 < found["std_error"].median() / found["theta"].std() < 1.3
    reordered = linreg.fit(frame, "y ~ category(state) + x", time="year", group="state")
    assert reordered.coefficients().loc["x"].values == approx(rows[-1].values)


def test_levels_for_years_are_not_compared_on_later_years():
    frame = states(np.random.default_rng(0), 30, 12, 0.8)
    models = {year: linreg.fit(frame, f"y ~ category(state) + {year}") for year in ("year", "category(year)")}
    assert linreg.compare(models).attrs["validated_on"] == "rows it has not seen"


def test_a_search_on_a_panel_is_scored_on_later_years():
    frame = states(np.random.default_rng(0), 30, 12, 0.8)
    frame["y"] += 2 * np.sin(frame["year"])  # Shuffled folds would learn this from the other states.
    choice = linreg.suggest(frame, "y")
    later = linreg.fit(frame, choice.target, choice.features, time="year").cross_validate()
    assert choice.errors.rmse == approx(later.rmse, rel=0.15)


@pytest.mark.parametrize("has_a_date", [True, False])
def test_cities_measured_every_month_are_found(has_a_date):
    frame = states(np.random.default_rng(0), 12, 72, 0.8).rename(columns={"state": "city"})
    frame["date"] = 2000 + (frame["year"] - 2000) / 12
    frame["year"] = frame["date"] // 1
    model = linreg.fit(frame if has_a_date else frame.drop(columns="date"), "y ~ category(city) + year")
    assert (model.group, model.source.structure.for_folds.time) == ("city", "date" if has_a_date else "year")


def test_a_stored_panel_keeps_its_errors_and_its_folds():
    stored = linreg.Model.from_json(
        (Path(__file__).parent / "fixtures/model_version_5_panel.json").read_text()
    )
    fitted = linreg.fit(states(np.random.default_rng(0), 12, 8, 0.9), "y ~ policy + category(state)")
    assert stored.error_kind() == "clustered by state" and stored.source.structure.for_folds.time == "year"
    pd.testing.assert_frame_equal(stored.coefficients(), fitted.coefficients())
