"""Duplicates, repeated entities, clusters and areas: their detection, and the errors that follow."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import linreg
from tests.examples import drifting, made_up_houses, placed_houses
from tests.pages import App
from tests.test_panels import states

HOUSE_COLUMNS = ["price", "size", "grade", "age", "lat", "long"]


@pytest.fixture(scope="module")
def shuffled_sales(king_county):
    return king_county.sample(frac=1, random_state=0)[HOUSE_COLUMNS].reset_index(drop=True)


def append_copies(frame, copy_count):
    return pd.concat([frame] * copy_count, ignore_index=True)


def make_addresses(random, count, street="Elm St"):
    size, age = random.uniform(50, 250, count).round(), random.integers(0, 80, count)
    price = (2e5 + 2000 * size - 500 * age + random.normal(0, 40_000, count)).round()
    addresses = [f"{number} {street}" for number in range(count)]
    return pd.DataFrame({"size": size, "age": age, "address": addresses, "price": price})


def make_listings(random, address_count, min_count=2, max_count=5):
    houses = make_addresses(random, address_count)
    repeat_counts = random.integers(min_count, max_count + 1, address_count)
    listings = houses.loc[houses.index.repeat(repeat_counts)].reset_index(drop=True)
    return listings.assign(price=listings["price"] + random.normal(0, 3_000, len(listings)).round())


def make_clusters(random, cluster_count=40):
    codes = np.repeat(np.arange(cluster_count), random.integers(5, 50, cluster_count))
    x, noise = random.normal(size=(2, cluster_count))[:, codes] + random.normal(size=(2, len(codes)))
    return pd.DataFrame({"cluster": codes, "x": x, "y": x + noise})


def make_panel(random, state_count=27, period_count=6, autocorrelation=0.0):
    """A treatment of no effect in one state, among states whose noise differs in size."""
    state, period = np.divmod(np.arange(state_count * period_count), period_count)
    noise = np.concatenate([drifting(random, period_count, autocorrelation) for _ in range(state_count)])
    y = random.normal(0, 3, state_count)[state] + random.lognormal(0, 0.3, state_count)[state] * noise
    treat = (state == 0) & (period >= period_count // 2)
    return pd.DataFrame({"land": [f"L{code}" for code in state], "runde": period, "treat": treat, "y": y})


@pytest.mark.parametrize("copy_count", [2, 3])
def test_appended_export_gives_the_errors_of_one_copy(shuffled_sales, copy_count):
    original, new = shuffled_sales[:600], shuffled_sales[10_000:14_000]
    expected = linreg.suggest(original, "price", flexible=True)
    copies = append_copies(original, copy_count)
    choice = linreg.suggest(copies, "price", flexible=True)
    model = linreg.fit(copies, choice.target, choice.features)
    score = model.score(new)
    assert choice.errors == expected.errors and choice.errors.mae == approx(score["mae"], rel=0.1)
    assert score["mae"] < 1.05 * expected.fit_model().score(new)["mae"] and score["coverage"] > 0.93
    assert model.notes[0].startswith(f"{600 * (copy_count - 1):,} rows are duplicates of an earlier row.")
    assert model.cross_validate().mae == approx(score["mae"], rel=0.1)


@pytest.mark.parametrize(
    "distort",
    [
        lambda copies: copies.assign(row_id=range(len(copies))),
        lambda copies: copies.assign(source=np.repeat(["a", "b", "c"], len(copies) // 3)),
        lambda copies: copies.assign(batch=np.repeat([1, 2, 3], len(copies) // 3), key=range(len(copies))),
        lambda copies: copies.assign(price=copies["price"] + np.resize([0, 500, 900, 100], len(copies))),
        lambda copies: copies.sample(frac=0.7, random_state=0),
    ],
)
def test_inexact_and_partial_copies_do_not_overfit(shuffled_sales, distort):
    copies = distort(append_copies(shuffled_sales[:401], 3))
    choice = linreg.suggest(copies, "price", flexible=True)
    model = choice.fit_model()
    score = model.score(shuffled_sales[10_000:14_000].assign(source="a", batch=1))
    assert choice.errors.mae == approx(score["mae"], rel=0.25) and score["coverage"] > 0.9
    assert any("duplicates" in note for note in model.notes)


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.integers(2, 6))
def test_copies_keep_theta_and_the_standard_errors_of_one_copy(seed, copy_count):
    original = made_up_houses(200, seed)
    formula = "log(price) ~ log(size) + age + town"
    model = linreg.fit(append_copies(original, copy_count), formula)
    expected = smf.ols("np.log(price) ~ np.log(size) + age + town", original).fit(cov_type="HC0")
    actual = model.coefficients().loc["age"]
    assert model.rows == 200 * copy_count and actual["theta"] == approx(expected.params["age"])
    if not (model.group or model.time):
        assert actual["std_error"] == approx(expected.bse["age"], rel=0.01)


def test_copies_are_smoothed_as_one_copy_is():
    random = np.random.default_rng(0)
    x = random.uniform(0, 6, 700)
    original = pd.DataFrame({"x": x, "y": np.sin(x) + random.normal(size=700)})
    one, four = (linreg.fit(append_copies(original, count), "y ~ curve(x)") for count in (1, 4))
    grid = {"x": np.linspace(0.5, 5.5, 20)}
    assert four.tests()["df"].item() == approx(one.tests()["df"].item(), rel=0.1)
    for interval in ("auto", "mean"):
        expected, actual = (model.predict(grid, interval=interval).iloc[:, :3] for model in (one, four))
        assert actual.values == approx(expected.values, abs=0.06)


def test_intervals_of_copies_cover():
    random, is_covered, coverages = np.random.default_rng(0), [], []
    for _ in range(200):
        frame = pd.DataFrame(random.normal(size=(140, 6)), columns=[*"abcde", "y"])
        model = linreg.fit(append_copies(frame[:40], 3), "y", list("abcde"))
        is_covered.append(model.coefficients().loc["a", "p"] > 0.05)
        coverages.append(model.score(frame[40:])["coverage"])
    assert np.mean(is_covered) >= 0.9 and np.mean(coverages) >= 0.92


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.integers(30, 3_000), st.integers(1, 4), st.integers(2, 8), st.integers(1, 4))
def test_discrete_tables_have_no_duplicates(seed, row_count, feature_count, value_count, noise_range):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.integers(0, value_count, (row_count, feature_count))).add_prefix("x")
    features = list(frame)
    frame["y"] = frame.sum(axis=1) + random.integers(0, noise_range + 1, row_count)
    model = linreg.fit(frame, "y", features)
    assert not any("duplicate" in note for note in model.notes) and model.error_kind() == "HC3"


def test_a_survey_of_counts_has_no_duplicates(reference):
    frame = linreg.read_table(reference / "models/DoctorVisits.csv").frame
    assert frame.duplicated().mean() > 0.1
    assert linreg.fit(frame, "visits ~ gender + age + income + illness + reduced").notes == []


def test_a_few_duplicates_are_named_and_change_nothing(houses):
    frame = pd.concat([houses, houses[:5]], ignore_index=True)
    model, independent = (linreg.fit(frame, "price ~ size + age", group=group) for group in (True, None))
    assert model.notes == [
        "5 rows are duplicates of an earlier row. "
        "That is too few to affect the standard errors or validation."
    ]
    pd.testing.assert_frame_equal(model.coefficients(), independent.coefficients())
    assert independent.notes == [] and model.cross_validate() == independent.cross_validate()


def test_adjacent_copies_are_found_in_a_long_table():
    frame = made_up_houses(40_000)
    model = linreg.fit(frame.loc[frame.index.repeat(2)], "log(price) ~ log(size) + age + town")
    assert model.notes[0].startswith("40,000 rows are duplicates") and model.time is None


def test_duplicates_are_named_on_the_pages_and_in_the_model_file(houses):
    frame = append_copies(houses, 2)
    model = linreg.fit(frame, "price ~ curve(size) + age")
    loaded = linreg.Model.from_json(model.to_json())
    assert (loaded.notes, loaded.error_kind()) == (model.notes, "clustered by duplicate rows")
    pd.testing.assert_frame_equal(loaded.predict(houses), model.predict(houses))
    app = App().upload(frame)
    for page in ("Features", "Evaluate"):
        assert "600 rows are duplicates" in app.open(page).says("markdown")


@pytest.mark.parametrize(
    ("name", "counts", "is_numbered"),
    [("address", (2, 5), False), ("Anschrift", (6, 9), False), ("objekt", (2, 5), True)],
)
def test_repeated_entities_are_validated_on_new_ones(name, counts, is_numbered):
    random = np.random.default_rng(0)
    listings, new = make_listings(random, 400, *counts), make_addresses(random, 3_000, "Oak St")
    if is_numbered:
        listings, new = listings.assign(address=pd.factorize(listings["address"])[0]), new.assign(address=-1)
    listings, new = (frame.rename(columns={"address": name}) for frame in (listings, new))
    choice = linreg.suggest(listings, "price", flexible=True)
    for suggestion in (choice, choice.simple):
        for model in (suggestion.fit_model(), linreg.fit(listings, suggestion.target, suggestion.features)):
            score = model.score(new)
            assert model.group == name and score["rows"] == len(new) and 0.92 < score["coverage"] < 0.98
            assert suggestion.errors.mae == approx(score["mae"], rel=0.15) and score["mae"] < 33_500


def test_repeated_entities_need_no_id():
    random = np.random.default_rng(1)
    listings, new = make_listings(random, 300).drop(columns="address"), make_addresses(random, 3_000)
    model = linreg.fit(listings, "price ~ curve(size) * curve(age)")
    score = model.score(new)
    assert "duplicates of an earlier row in size and age" in model.notes[0]
    assert model.cross_validate().mae == approx(score["mae"], rel=0.15) and score["coverage"] > 0.92


def test_repeated_entities_without_an_id_may_differ_in_one_feature():
    random = np.random.default_rng(0)
    houses, new = placed_houses(400), placed_houses(2_000, 1).assign(views=5)
    listings = houses.loc[houses.index.repeat(random.integers(1, 6, 400))]
    noise, views = random.lognormal(0, 0.02, len(listings)), random.integers(0, 900, len(listings))
    listings = listings.assign(price=listings["price"] * noise, views=views)
    model = linreg.fit(listings, "log(price) ~ curve(size) + curve(age) + curve(views) + location(lat, long)")
    score = model.score(new)
    assert model.cross_validate().mae == approx(score["mae"], rel=0.1) and score["coverage"] > 0.92


@pytest.mark.parametrize("name", ["school", "dorf"])
def test_a_search_with_group_level_features_is_validated_on_new_groups(name):
    random = np.random.default_rng(0)
    training, new = (make_clusters(random, count) for count in (60, 300))
    training, new = (
        frame.assign(
            z=frame.groupby("cluster")["x"].transform("mean"), cluster=frame["cluster"] + offset
        ).rename(columns={"cluster": name})
        for frame, offset in ((training, 0), (new, 100))
    )
    choice = linreg.suggest(training, "y", flexible=True)
    score = choice.fit_model().score(new)
    assert choice.errors.mae == approx(score["mae"], rel=0.2) and score["coverage"] > 0.9


def test_two_way_fixed_effects_are_clustered_under_any_names():
    random, formula = np.random.default_rng(0), "y ~ policy + category(land) + category(runde)"
    frames = (states(random, 30, 8, 0.0, 30, 0.05) for _ in range(100))
    models = (
        linreg.fit(frame.rename(columns={"state": "land", "year": "runde"}), formula) for frame in frames
    )
    assert np.mean([model.coefficients().loc["policy", "p"] < 0.05 for model in models]) <= 0.1


def test_smoothing_allows_for_an_entity_outside_the_model():
    random = np.random.default_rng(2)
    listings, new = make_listings(random, 200, 5, 9), make_addresses(random, 3_000)
    formula = "price ~ curve(size) * curve(age)"
    model, independent = (linreg.fit(listings, formula, group=group) for group in (True, None))
    expected = linreg.fit(listings.drop_duplicates("address"), formula).score(new)["mae"]
    assert model.score(new)["mae"] < 1.02 * expected < 0.9 * independent.score(new)["mae"]


@pytest.mark.parametrize("name", ["school", "schule", "village", "学校", "v7"])
@pytest.mark.parametrize("encode", [lambda codes: codes, lambda codes: "k" + codes.astype(str), np.float64])
def test_clusters_are_found_under_any_name(name, encode):
    frame = make_clusters(np.random.default_rng(0))
    expected = smf.ols("y ~ x", frame).fit(cov_type="cluster", cov_kwds={"groups": frame["cluster"]})
    frame = frame.assign(cluster=encode(frame["cluster"])).rename(columns={"cluster": name})
    model = linreg.fit(frame, "y ~ x")
    assert model.coefficients()["std_error"].values == approx(expected.bse.values)
    assert model.cross_validate() == linreg.fit(frame, "y ~ x", group=name).cross_validate()
    assert f"clustered by {name}" in model.notes[0]


@pytest.mark.parametrize("cluster_count", [15, 40])
def test_intervals_cover_with_unnamed_clusters(cluster_count):
    random = np.random.default_rng(0)
    frames = (make_clusters(random, cluster_count).rename(columns={"cluster": "dorf"}) for _ in range(200))
    rows = pd.DataFrame([linreg.fit(frame, "y ~ x").coefficients().loc["x"] for frame in frames])
    assert ((rows["lower"] <= 1) & (rows["upper"] >= 1)).mean() >= 0.9


def test_omitted_measurements_and_unrelated_labels_are_no_clusters():
    random, found_count = np.random.default_rng(0), 0
    for seed in range(40):
        labels = pd.DataFrame(random.integers(0, 30, (600, 10))).add_prefix("code")
        frame = made_up_houses(600, seed).join(labels)
        frame["price"] *= np.exp(-0.005 * frame["age"])
        found_count += linreg.fit(frame, "log(price) ~ log(size) + town").group is not None
    assert found_count <= 1


@pytest.mark.parametrize("name", ["zipcode", "plz", "code postal"])
@pytest.mark.parametrize(
    "formula", ["price ~ size + age", "log(price) ~ log(size) + location(lat, long, 30)"]
)
def test_an_omitted_postal_code_is_not_the_group(king_county, name, formula):
    frame = king_county[:5_000].rename(columns={"zipcode": name})
    model = linreg.fit(frame, formula)
    assert (
        model.group is None
        and model.cross_validate() == linreg.fit(frame, formula, group=None).cross_validate()
    )


@pytest.mark.parametrize("has_coordinates", [True, False])
def test_districts_cluster_the_errors_but_are_not_held_out(king_county, has_coordinates):
    frame = king_county[:5_000].rename(columns={"zipcode": "bezirk"})
    if has_coordinates:
        frame["bezirk"] = "Z" + frame["bezirk"].astype(str)
    else:
        frame = frame.drop(columns=["lat", "long"]).assign(bezirk=10_000 + frame["bezirk"] * 7_919 % 89_989)
    model, independent = (linreg.fit(frame, "price ~ size + age", group=group) for group in (True, None))
    assert model.group == "bezirk" and model.cross_validate() == independent.cross_validate()


def test_rows_without_the_given_group_are_left_out():
    frame = make_clusters(np.random.default_rng(0)).astype({"cluster": float})
    frame.loc[:119, "cluster"] = np.nan
    complete = frame.dropna()
    expected = smf.ols("y ~ x", complete).fit(cov_type="cluster", cov_kwds={"groups": complete["cluster"]})
    model = linreg.fit(frame, "y ~ x", group="cluster")
    assert model.notes[0] == "120 rows left out as missing a value: 120 in cluster."
    assert model.coefficients()["std_error"].values == approx(expected.bse.values)
    assert (
        linreg.suggest(frame, "y", group="cluster").errors
        == linreg.suggest(complete, "y", group="cluster").errors
    )


def test_one_treated_state_gets_the_placebo_variance(reference):
    frame = linreg.read_table(reference / "models/organ_donations.csv").frame

    def fit_with_treated(state):
        treated = frame.assign(treat=(frame["State"] == state) & (frame["Quarter_Num"] > 3))
        return linreg.fit(treated, "Rate ~ treat + State + category(Quarter_Num)")

    actual = fit_with_treated("California").coefficients().loc["treat"]
    rates = frame.pivot(index="State", columns="Quarter_Num", values="Rate")
    changes = (rates[[4, 5, 6]].mean(axis=1) - rates[[1, 2, 3]].mean(axis=1)).drop("California")
    assert actual["std_error"] == approx(changes.std() * np.sqrt(27 / 26), rel=0.01) and actual["p"] > 0.19


@pytest.mark.parametrize("autocorrelation", [0.0, 0.5, 0.9])
def test_one_treated_state_type_i_error_rate(autocorrelation):
    random = np.random.default_rng(0)
    frames = (make_panel(random, autocorrelation=autocorrelation) for _ in range(150))
    models = (linreg.fit(frame, "y ~ treat + land + category(runde)") for frame in frames)
    p_values = np.array([model.coefficients().loc["treat", "p"] for model in models])
    assert not np.isnan(p_values).any() and 0.01 <= np.mean(p_values < 0.05) <= 0.1
