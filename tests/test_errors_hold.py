"""Default standard errors: their values against other programs', and their coverage in simulations."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

import linreg
from tests.examples import dated, grouped

FOUR = ["size", "bedrooms", "floors", "age"]
TRIALS = 200


def coverage(models, term, truth):
    rows = pd.DataFrame([model.coefficients().loc[term] for model in models])
    return ((rows["lower"] <= truth) & (truth <= rows["upper"])).mean()


def test_the_interval_for_size_holds_on_resampled_sales(king_county):
    truth = linreg.fit(king_county, "price", FOUR).theta["size"]
    samples = (king_county.sample(2_000, replace=True, random_state=seed) for seed in range(1_000))
    models = (linreg.fit(sample.reset_index(drop=True), "price", FOUR) for sample in samples)
    assert coverage(models, "size", truth) >= 0.9


@pytest.mark.parametrize(
    ("make", "shape"), [(dated, (100, 0.7)), (dated, (300, 0.9)), (grouped, (12, 20)), (grouped, (60, 8))]
)
def test_intervals_hold_on_dated_and_grouped_rows(make, shape):
    random = np.random.default_rng(0)
    models = (linreg.fit(make(random, *shape), "y", "x") for _ in range(TRIALS))
    assert 0.88 <= coverage(models, "x", 1) <= 0.99


def test_people_in_a_panel_are_found(reference):
    frame = linreg.read_table(reference / "econ/wagepan.csv").frame
    model = linreg.fit(frame, "lwage", ["educ", "exper", "union", "married"])
    assert model.group == "nr" and "nr" in model.coefficients().columns.name
    # From R's sandwich package.
    assert list(model.coefficients().loc["educ"][:2]) == approx([0.1032319, 0.0086734], abs=5e-8)
    assert model.coefficients(robust=False).loc["educ", "std_error"] == approx(0.0045, abs=5e-5)


def test_clustered_errors_match_statsmodels():
    frame = grouped(np.random.default_rng(1), 50, 6)
    theirs = sm.OLS(frame["y"], sm.add_constant(frame["x"])).fit(
        cov_type="cluster", cov_kwds={"groups": frame["shop_id"]}, use_t=True
    )
    ours = linreg.fit(frame, "y", "x", group="shop_id").coefficients()
    assert ours[["lower", "upper"]].values == approx(theirs.conf_int().values)


def test_a_series_is_validated_on_later_rows(reference):
    frame = linreg.read_table(reference / "econ/economics.csv").frame
    features = ["pce", "pop", "psavert", "uempmed"]
    model, shuffled = (linreg.fit(frame, "unemploy", features, time=time) for time in (True, None))
    assert (model.time, shuffled.time) == ("date", None)
    assert model.cross_validate().rmse > 1_800 and shuffled.cross_validate().rmse < 1_100


@pytest.mark.parametrize("order", ["sold", "price", "size"])
def test_independent_rows_stay_so_however_they_are_sorted(houses, order):
    frame = houses.sort_values(order).reset_index(drop=True).rename_axis("id").reset_index()
    model = linreg.fit(frame, "price", ["size", "age"])
    assert (model.group, model.time) == (None, None) and "HC3" in model.error_kind()


def test_house_sales_with_a_date_stay_independent(reference):
    frame = linreg.read_table(reference / "real/kc_house_data.csv").frame
    model = linreg.fit(frame, "price", ["sqft_living", "bedrooms", "floors"])
    assert (model.group, model.time) == (None, None)


@pytest.mark.parametrize(("make", "shape"), [(dated, (200, 0.8)), (grouped, (40, 8))])
def test_a_model_file_keeps_its_errors(make, shape):
    model = linreg.fit(make(np.random.default_rng(2), *shape), "y", "x")
    loaded = linreg.Model.from_json(model.to_json())
    assert (model.group or model.time) and (loaded.group, loaded.time) == (model.group, model.time)
    for robust in (None, False):
        pd.testing.assert_frame_equal(loaded.coefficients(robust), model.coefficients(robust))
    assert loaded.source.validated == model.cross_validate()
