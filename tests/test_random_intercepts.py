"""Pooled categories with more levels than may have design columns."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import linreg
from tests.pages import App


def make_towns(row_count, town_count, seed=0):
    random = np.random.default_rng(seed)
    codes = random.integers(0, town_count, row_count)
    frame = pd.DataFrame(
        {"size": random.uniform(50, 250, row_count).round(), "town": [f"Town {i}" for i in codes]}
    )
    noise = random.normal(0, 60_000, town_count)[codes] + random.normal(0, 15_000, row_count)
    return frame.assign(price=(3e5 + 1000 * frame["size"] + noise).round(), code=codes)


@pytest.fixture(scope="module")
def towns():
    frame = make_towns(2_500, 700)
    income = np.random.default_rng(1).normal(size=700)[frame["code"]]
    return frame.assign(income=income, price=frame["price"] + 20_000 * income).drop(columns="code")


def test_estimates_match_a_mixed_model(towns):
    expected = smf.mixedlm("price ~ size + income", towns, groups=towns["town"]).fit()
    model = linreg.fit(towns, "price ~ size + income + pooled(town)")
    slopes = ["size", "income"]
    assert model.theta.values == approx(expected.fe_params.values, rel=0.002)
    classical, robust = (model.coefficients(each).loc[slopes, "std_error"].values for each in (False, True))
    assert classical == approx(expected.bse[slopes].values, rel=0.06)
    # HC3 inflates a variance within levels by about 1 / (1 - leverage). Income varies only between them.
    inflation = 1 / np.sqrt(1 - model.diagnostics()["leverage"].mean())
    assert robust == approx(expected.bse[slopes].values * [inflation, 1], rel=0.06)
    clustered = linreg.fit(towns, model.formula, group="town").coefficients()
    assert clustered.loc[slopes, "std_error"].values == approx(expected.bse[slopes].values, rel=0.1)
    effects = {town: effect.iloc[0] for town, effect in expected.random_effects.items()}
    assert model.absorbed_levels().to_dict() == approx(effects, abs=400)


@pytest.mark.parametrize("options", [{}, {"weights": "size"}, {"penalty": 1e-6}, {"missing": "median"}])
def test_absorbed_levels_predict_as_design_columns_do(towns, options, monkeypatch):
    frame = towns[towns["town"].str.len() < 8].copy()
    frame.loc[frame.index[:5], "town"] = None
    new = frame[:20].assign(town=["Nowhere", None, *frame["town"][2:20]])
    expected = linreg.fit(frame, "price ~ size + income + pooled(town)", **options)
    monkeypatch.setattr(linreg.limits, "MAX_LEVELS", 20)
    actual = linreg.fit(frame, expected.formula, **options)
    assert len(actual.theta) == 3 < len(expected.theta) and actual.rows == len(frame)
    results, expected_results = (model.predict(new, interval="textbook") for model in (actual, expected))
    assert results.iloc[:, :3].values == approx(expected_results.iloc[:, :3].values, rel=0.02)
    assert results["note"].tolist() == expected_results["note"].tolist()
    assert actual.cross_validate().mae == approx(expected.cross_validate().mae, rel=0.02)
    assert actual.statistics()["aic"] == approx(expected.statistics()["aic"], abs=40)


def test_descent_and_the_model_file_agree(towns):
    model = linreg.fit(towns, "price ~ size + income + pooled(town)")
    assert model.descend().status == "converged"
    run = model.descend(0.05, 2_000, method="minibatch", batch_size=2_500)
    assert run.theta.values == approx(model.theta.values, rel=1e-4)
    loaded, new = (
        linreg.Model.from_json(model.to_json()),
        towns[:9].assign(town=["Town 1", "Nowhere", None] * 3),
    )
    pd.testing.assert_frame_equal(loaded.predict(new), model.predict(new))
    pd.testing.assert_frame_equal(loaded.tests(robust=False), model.tests(robust=False))
    assert model.tests()["share"].sum() == approx(1) and model.tests().loc["pooled(town)", "df"] > 500


def test_copies_are_shrunk_as_one_copy_is(towns):
    formula, new = "price ~ size + income + pooled(town)", towns[:50].assign(size=100)
    one, three = (linreg.fit(pd.concat([towns] * count), formula) for count in (1, 3))
    assert three.absorbed_levels().values == approx(one.absorbed_levels().values, abs=1)
    for interval in ("auto", "mean"):
        expected, actual = (
            model.predict(new, interval=interval).eval("upper - lower") for model in (one, three)
        )
        assert actual.values == approx(expected.values, rel=0.15)


def test_every_page_shows_the_model(towns):
    app = (
        App()
        .upload(towns)
        .open("Features")
        .set("text_input", "formula", "price ~ curve(size) + pooled(town)")
    )
    assert "levels of town are absorbed" in app.says("markdown")
    for page in ("Train", "Compare", "Evaluate", "Diagnose", "Predict", "Export"):
        assert not app.open(page).at.exception


@pytest.mark.parametrize(("town_count", "row_count"), [(1_500, 12_000), (6_000, 12_000), (12_000, 60_000)])
@pytest.mark.parametrize("label", ["town", "code"])
def test_the_flexible_model_is_no_worse_than_the_plain_category(town_count, row_count, label):
    frame = make_towns(row_count + 4_000, town_count)[["size", label, "price"]].rename(columns={label: "ort"})
    training, new = frame[:row_count], frame[row_count:]
    choice = linreg.suggest(training, "price", flexible=True)
    model, is_known = choice.fit_model(), new["ort"].isin(training["ort"])
    expected = linreg.fit(training, "price ~ size + category(ort)").score(new)["mae"]
    assert model.score(new[is_known])["mae"] <= 1.001 * expected  # Shrinkage gains about as much as chance.
    assert choice.errors.mae == approx(model.score(new)["mae"], rel=0.25)
    rare = new[new["ort"].isin(training["ort"].value_counts().index[700:])]
    assert min(model.score(rows)["coverage"] for rows in (rare, new.assign(ort=-1))) >= 0.9


def test_rare_levels_of_a_second_large_category_get_wider_intervals():
    frame, random = make_towns(16_000, 1_500), np.random.default_rng(5)
    agents = random.integers(0, 900, len(frame))
    frame = frame.assign(
        agent=[f"A{code}" for code in agents], price=frame["price"] + random.normal(0, 50_000, 900)[agents]
    )
    training, new = frame[:12_000], frame[12_000:]
    model = linreg.fit(training, "price ~ size + pooled(town) + pooled(agent)")
    is_rare = new["agent"].isin(training["agent"].value_counts().index[600:])
    assert min(model.score(rows)["coverage"] for rows in (new[is_rare], new[~is_rare])) >= 0.9
