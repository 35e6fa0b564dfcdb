import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.linear_model import Ridge

import linreg
from linreg import Category, DataError, Interaction, Log, Polynomial
from linreg.model.opening import opening_choices
from tests.examples import features_of, regressions

X = np.arange(1.0, 6)


def fit(y, options=None, **columns):
    return linreg.fit(pd.DataFrame(columns).assign(y=y), "y", list(columns), **(options or {}))


@pytest.mark.parametrize("rows", [5, 30_000])
def test_a_constant_column_is_named_and_left_out(rows):
    x = np.arange(1.0, rows + 1)
    model = fit(1 + 2 * x, x=x, tenth=0.1)
    assert model.theta.to_dict() == approx({"intercept": 1, "x": 2})
    assert model.notes == ["tenth is left out: it is constant in the rows used."]
    assert model.predict({"x": 3})["prediction"].item() == approx(7)


def test_the_users_own_ones():
    assert fit(10 + 7 * X, ones=1, x=X).theta.to_dict() == approx({"intercept": 10, "x": 7})
    assert fit(10 + 7 * X, {"intercept": False}, ones=1, x=X).theta.to_dict() == approx({"ones": 10, "x": 7})


def test_a_shifted_copy_is_left_out():
    model = fit(3 * X, x1=X, x2=X + 2)
    assert model.theta.to_dict() == approx({"intercept": 0, "x1": 3})
    assert "x2 is left out: it follows from x1" in model.notes[0]


def test_a_dependency_names_all_its_columns(king_county):
    model = linreg.fit(king_county, "price", ["age", "size", "size_above", "size_basement", "floors"])
    assert list(model.theta.index) == ["intercept", "age", "size", "size_above", "floors"]
    assert model.notes == ["size_basement is left out: it follows from size and size_above in the rows used."]


def test_a_small_difference_of_large_columns_is_dependent():
    start, length, noise = np.random.default_rng(0).random((3, 200))
    model = fit(noise, start=1e9 + start, end=1e9 + start + length, length=length)
    assert "length" not in model.theta


def test_groups():
    model = fit([9, 11, 19, 21], group=list("AABB"))
    assert model.theta.to_dict() == approx({"intercept": 10, "group[B]": 10})


def test_scales_far_apart():
    model = fit([7, 3, 4, 10, 11], x1=1e7 * X, x2=[1, 0, 0, 1, 1])
    assert list(model.theta) == approx([1, 1e-7, 5], rel=1e-10, abs=0)
    assert model.r2 == approx(1)


def test_timestamps():
    x = 1.7e12 + 3.6e6 * np.arange(5)
    assert list(fit([1, 3, 5, 7, 9], x=x).predict({"x": x})["prediction"]) == approx(
        [1, 3, 5, 7, 9], abs=1e-12
    )


@pytest.mark.parametrize("unit", [1, 1e-8])
def test_p_ignores_units(unit):
    assert fit([2, 1, 4, 3, 5], x=X * unit).coefficients(robust=False).at["x", "p"] == approx(
        0.104088, abs=1e-6
    )


@pytest.mark.parametrize(
    ("target", "features", "options", "cause"),
    [
        ("price", ["size", "price"], {}, "is the target"),
        ("price", [Interaction("size", Log("price"))], {}, "is the target"),
        ("price", ["size", "age"], {"exclude": range(2, 600)}, r"fewer rows \(2\) than parameters \(3\)"),
        ("flat", ["size"], {}, "is constant"),
        ("price", ["flat"], {}, "No feature varies"),
        ("price", [], {}, "no features"),
        ("price", ["sise"], {}, "Did you mean 'size'"),
        ("town", ["size"], {}, "does not hold numbers"),
        ("price", [Log("age")], {}, "zero or negative in"),
        ("price", [Log("town")], {}, "needs numbers"),
        ("price", [Category("town", "Paris")], {}, "no level 'Paris'"),
        ("price", ["serial"], {}, "600 different values"),
        (
            "price",
            [Interaction(Category("age"), Category("size"))],
            {"exclude": range(200)},
            "design columns",
        ),
        ("price", ["empty"], {}, "600 in empty"),
        ("price", ["empty"], {"missing": "median"}, "no median"),
        ("price", ["huge"], {}, "too large"),
        ("price", ["size"], {"penalty": -1}, "penalty"),
        ("price", ["size"], {"exclude": np.arange(600) > 8}, "not a mask"),
        ("price", ["size"], {"exclude": "r1"}, "index label 'r1'"),
    ],
)
def test_refusals_name_the_cause(houses, target, features, options, cause):
    frame = houses.assign(
        flat=0.1, serial=[f"h{i}" for i in range(600)], empty=np.nan, huge=houses["size"] * 1e200
    )
    with pytest.raises(DataError, match=cause):
        linreg.fit(frame, target, features, **options)


def test_degree_is_limited():
    with pytest.raises(DataError, match="1 to 10"):
        Polynomial("x", 11)


def test_rows_with_gaps_are_left_out_and_counted():
    model = fit([2, 4, 6, np.nan, 10, 12], x=[1, 2, 3, 4, np.inf, None])
    assert (model.rows, model.theta["x"]) == (3, approx(2))
    assert model.notes == ["3 rows left out as missing a value: 2 in x and 1 in y."]


def test_gaps_can_take_the_median():
    y = [1, 5, 2, 9, 4]
    model = fit(y, {"missing": "median"}, x=[1, 2, np.nan, 10, 3])
    assert list(model.theta) == approx(list(fit(y, x=[1, 2, 2.5, 10, 3]).theta))
    assert "2.5, was used" in model.predict({"x": None})["note"].item()


def test_levels_ignore_case_and_spaces_and_the_baseline_can_change():
    frame = pd.DataFrame({"town": ["New York", " new york", "NewYork", "New York", "ａmes", "Ames ", "Ames"]})
    frame["y"] = [9, 11, 10, 10, 1, 3, 2]
    assert linreg.fit(frame, "y", "town").theta.to_dict() == approx({"intercept": 2, "town[New York]": 8})
    changed = linreg.fit(frame, "y", [Category("town", "new york")])
    assert changed.theta.to_dict() == approx({"intercept": 10, "town[Ames]": -8})
    free = linreg.fit(frame, "y", ["town"], intercept=False)
    assert free.theta.to_dict() == approx({"town[Ames]": 2, "town[New York]": 10})


def test_a_level_seen_only_in_dropped_rows_is_not_learned():
    model = fit([np.nan, 1, 3, 7, 9], group=list("ABBCC"))
    assert model.theta.to_dict() == approx({"intercept": 2, "group[C]": 6})
    assert np.isnan(model.predict({"group": "A"})["prediction"].item())


def test_number_levels_sort_as_numbers():
    frame = pd.DataFrame({"grade": [10.0, 2, 9, 10, 2, 9], "y": [3, 1, 2, 3, 1, 2.5]})
    assert list(linreg.fit(frame, "y", Category("grade")).theta.index) == [
        "intercept",
        "grade[9]",
        "grade[10]",
    ]


def test_dates_count_days_from_the_first():
    model = fit([5, 7, 25], day=pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-11"]))
    assert list(model.theta) == approx([5, 2])
    assert model.predict({"day": "2024-01-06"})["prediction"].item() == approx(15)


def test_an_interaction_alone_does_not_depend_on_the_baseline(houses):
    fits = [
        linreg.fit(houses, "price", Interaction("size", Category("town", base))) for base in ("Ames", "Clive")
    ]
    assert fits[0].r2 == approx(fits[1].r2)


def test_a_column_called_intercept():
    assert fit(1 + 2 * X, intercept=X).theta.to_dict() == approx({"intercept": 1, "intercept'": 2})


def test_editing_the_frame_later_does_not_change_the_model(houses):
    frame = houses.copy()
    model = linreg.fit(frame, "price", ["size"])
    frame.loc[:, "size"] = 0.0
    assert model.typical == {"size": approx(houses["size"].median(), abs=5)}


@given(regressions(), st.floats(0.01, 100))
def test_ridge_matches_scikit_learn_in_both_solvers(frame, penalty):
    frame = frame.assign(twin=frame["x0"])
    x = frame[features_of(frame)]
    peer = Ridge(alpha=penalty).fit((x - x.mean()) / x.std(), frame["y"])
    model = linreg.fit(frame, "y", x.columns, penalty=penalty)
    assert list(model.theta_scaled) == approx([peer.intercept_, *peer.coef_], rel=1e-7, abs=1e-9)
    assert list(model.descend(method="momentum").theta) == approx(list(model.theta), rel=1e-5)
    assert model.coefficients()["p"].isna().all()


@given(regressions(), st.randoms(use_true_random=False))
def test_units_and_order_change_neither_predictions_nor_p(frame, random):
    frame = frame.assign(group=np.resize(list("abc"), len(frame)))
    names = features_of(frame)
    rescaled = frame.assign(**{name: frame[name] * 10.0 ** random.randint(-6, 6) for name in names[:-1]})
    shuffled = rescaled.sample(frac=1, random_state=random.randrange(1000))
    one, other = linreg.fit(frame, "y", names), linreg.fit(shuffled, "y", random.sample(names, len(names)))
    assert other.coefficients()["p"].to_dict() == approx(one.coefficients()["p"].to_dict(), rel=1e-7, abs=0)
    columns = ["prediction", "lower", "upper"]
    assert other.predict(rescaled)[columns].to_numpy() == approx(one.predict(frame)[columns].to_numpy())


def test_defaults_skip_ids_row_numbers_codes_and_empty_columns(houses):
    frame = houses.assign(
        houseId=np.arange(600) * 7919 % 10007,
        n=np.arange(1, 601),
        zip=98000 + houses["rooms"],
        pool=houses["age"].where(houses["age"] > 80),
    )
    spec = opening_choices(frame).spec
    assert (spec.target, spec.features) == ("price", ("size", "age", "rooms", "garden"))


def test_textbook_functions_check_their_input():
    ones_and_x = np.c_[np.ones(5), X]
    normalised, mu, sigma = linreg.feature_normalize(np.c_[X, np.full(5, 0.1)])
    assert (list(mu), list(sigma)) == (approx([3, 0.1]), approx([X.std(ddof=1), 1]))
    assert normalised[:, 1] == approx(0)
    assert linreg.normal_equation(np.c_[ones_and_x, 2 * X], 1 + X) == approx([1, 1, 0])
    with pytest.raises(DataError, match="one per row"):
        linreg.compute_cost(ones_and_x, [1, 2], [0, 0])
    with pytest.raises(DataError, match="missing"):
        linreg.normal_equation(ones_and_x, [1, 2, 3, 4, np.nan])


def test_dependence_is_found_in_single_precision():
    x, z, noise = np.random.default_rng(0).normal(5, 1, (3, 5000))
    model = fit(
        x + noise, **{name: cells.astype("float32") for name, cells in {"x": x, "z": z, "w": x + z}.items()}
    )
    assert list(model.theta.index) == ["intercept", "x", "z"]


@pytest.mark.parametrize(
    "x",
    [
        pd.to_timedelta(X, "D"),
        pd.array(X, "Int64"),
        pd.Series([1, 2.0, 3, "n/a", 5]),
        pd.Series([1, 2, pd.NaT, 4, 5]),
    ],
)
def test_numbers_in_other_types_are_numbers(x):
    assert fit(1 + 2 * X, x=x).theta.to_dict() == approx({"intercept": 1, "x": 2})


@pytest.mark.parametrize("period", [2, 12])
def test_a_column_that_repeats_in_a_long_table_is_a_default_feature(period):
    x = np.random.default_rng(0).normal(size=20_000 * period)
    frame = pd.DataFrame(
        {"phase": np.arange(len(x)) % period, "x": x, "price": 2 * x + np.sin(np.arange(len(x)))}
    )
    assert opening_choices(frame).spec.features == ("phase", "x")
