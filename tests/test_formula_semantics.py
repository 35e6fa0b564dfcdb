"""A formula has the meaning that it has in R, or is refused."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import linreg
from linreg import Category, DataError, Interaction
from linreg.export.formula import formula, input_cells
from linreg.export.script import script
from linreg.wording.effects import meanings
from tests.office import evaluated
from tests.pages import App
from tests.test_export import run_script


def build_frame(row_count=48):
    """Return the deterministic table on which the R values were computed."""
    index = np.arange(1, row_count + 1)
    return pd.DataFrame(
        {
            "y": np.sin(index * index),
            "a": 2 + np.sin(index),
            "b": 2 + np.cos(3 * index),
            "flag": index % 5 < 2,
            "other": index % 7 < 3,
            "g": np.array(["p", "q", "r"])[index % 3],
            "m": np.array(["u", "v"])[index % 2],
            "k": 10 + 10 * (index % 4),
        }
    )


FRAME = build_frame()
# coef(lm(y ~ ...)) in R 4.6.1 without its NA entries, under linreg's column names.
R_COEFFICIENTS = {
    "flag + flag:a": "intercept=-0.662837 flag=1.120715 flag[False]:a=0.255884 flag[True]:a=-0.269092",
    "flag:a": "intercept=-0.195582 flag[False]:a=0.049701 flag[True]:a=0.017550",
    "flag - 1": "flag[False]=-0.144111 flag[True]=-0.084957",
    "a + flag + g - 1": "a=0.043125 flag[False]=-0.142501 flag[True]=-0.067183 g[q]=-0.275910 g[r]=-0.009879",
    "g + flag - 1": "g[p]=-0.056920 g[q]=-0.329475 g[r]=-0.064474 flag=0.074763",
    "flag * a": "intercept=-0.662837 flag=1.120715 a=0.255884 flag:a=-0.524976",
    "flag * a - 1": "flag[False]=-0.662837 flag[True]=0.457878 a=0.255884 flag:a=-0.524976",
    "flag:other - 1": (
        "flag[False]:other[False]=-0.190569 flag[True]:other[False]=-0.268664 "
        "flag[False]:other[True]=-0.086932 flag[True]:other[True]=0.229969"
    ),
    "flag:other": (
        "intercept=0.229969 flag[False]:other[False]=-0.420538 flag[True]:other[False]=-0.498633 "
        "flag[False]:other[True]=-0.316900"
    ),
    "flag + flag:other": (
        "intercept=-0.190569 flag=-0.078095 flag[False]:other=0.103638 flag[True]:other=0.498633"
    ),
    "a:flag + a:other": "intercept=-0.197595 a:flag[False]=0.009480 a:flag[True]=-0.013568 a:other=0.091418",
    "a:g + a:m": "intercept=-0.166292 a:g[p]=-0.060092 a:g[q]=-0.172763 a:g[r]=-0.007396 a:m[v]=0.204546",
    "a:b + a:g": "intercept=0.012393 a:b=0.000296 a:g[q]=-0.156237 a:g[r]=-0.040087",
    "a:b + a:g - 1": "a:b=-0.037167 a:g[p]=0.110944 a:g[q]=-0.074234 a:g[r]=0.037402",
    "a:g + m - 1": "m[u]=-0.358747 m[v]=0.040961 a:g[p]=0.072973 a:g[q]=-0.076170 a:g[r]=0.062347",
    "a:g + a": "intercept=-0.172878 a=0.111904 a:g[q]=-0.183935 a:g[r]=-0.071010",
    "a * a": "intercept=-0.194737 a=0.036595",
    "a:a + b": "intercept=-0.047861 a=0.034397 b=-0.071275",
    "a - 0": "intercept=-0.194737 a=0.036595",
    "a - 1 - 0": "intercept=-0.194737 a=0.036595",
    "a - (b - 1)": "intercept=-0.194737 a=0.036595",
    "a - (b + 1)": "a=-0.049134",
    "-0 + a": "intercept=-0.194737 a=0.036595",
    "poly(a, 2, raw=TRUE)": "intercept=2.478403 a=-3.007022 a^2=0.758260",
    "a * b * flag - a:b:flag": (
        "intercept=-1.179434 a=0.531726 b=0.240112 flag=1.343945 a:b=-0.129797 a:flag=-0.556087 "
        "b:flag=-0.080649"
    ),
}


@pytest.mark.parametrize("terms", R_COEFFICIENTS)
def test_coefficients_equal_those_of_r(terms):
    pairs = (pair.split("=") for pair in R_COEFFICIENTS[terms].split())
    expected = {name: float(value) for name, value in pairs}
    model = linreg.fit(FRAME, f"y ~ {terms}")
    assert model.theta.to_dict() == approx(expected, abs=1e-6)
    assert linreg.fit(FRAME, model.formula).theta.equals(model.theta)


def generate_terms(random):
    """Return a random right-hand side. No two interactions share a variable, where patsy departs from R."""
    variables = random.permutation(["a", "b", "flag", "other", "g", "m", "C(k)"])
    terms = [f"{variables[at]}{random.choice([':', '*'])}{variables[at + 1]}" for at in (0, 2)]
    terms += random.choice(variables, 2).tolist()
    intercept = random.choice(["", " - 1", " + 0", " - 0", " - 1 + 1"])
    return " + ".join(random.permutation(terms)[: random.integers(1, 5)]) + intercept


@pytest.mark.filterwarnings("ignore:The design matrix is rank")
def test_column_space_equals_that_of_patsy():
    random, frame = np.random.default_rng(0), build_frame(420)
    for _ in range(80):
        text = f"y ~ {generate_terms(random)}"
        model, expected = linreg.fit(frame, text), smf.ols(text, frame).fit()
        assert len(model.theta) == np.linalg.matrix_rank(expected.model.exog), text
        assert model.predict(frame)["prediction"].values == approx(expected.fittedvalues.values), text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y ~ factor(k, exclude=10)", "takes only baseline.*▸"),
        ("y ~ factor(k, levels=10)", "takes only baseline"),
        ("y ~ C(g, base=2)", r"C\(\) takes only baseline"),
        ("y ~ C(g, sum)", "baseline must be a number, or text"),
        ("y ~ c(a)", "concatenates"),
        ("y ~ poly(a, raw=TRUE)", "with a degree"),
        ("y ~ poly(a, 2, raw=FALSE)", "only degree and raw=TRUE"),
        ("y ~ poly(a, b)", "degree must be a number"),
        ("y ~ log(a, 2)", "no other argument"),
        ("y ~ log(a, base=10)", "no other argument"),
        ("log(a, 10) ~ b", "no other argument"),
        ("y ~ a %in% g", "write a:b"),
        ("y ~ a + offset(b)", "no offset"),
        ("y ~ a:1", "Only columns"),
        ("y ~ y + a", "is the target"),
        ("y ~ g:factor(g)", "with itself"),
        *((f"{left} ~ b", "must be one column") for left in ("y - a", "y - 1", "y + y", "y * y", "-y")),
        ("y ~ curve(a, 101)", "pieces .* 1 to 100.*▸curve"),
        ("y ~ curve(a, 2.5)", "pieces .* 1 to 100"),
        ("y ~ curve(a, -1)", "pieces .* 1 to 100"),
        ("y ~ curve(a, TRUE)", "pieces must be a number"),
        ("y ~ curve(a, degree=3)", "takes only pieces"),
        ("y ~ poly(a, 11)", "degree .* 1 to 10"),
        ("y ~ location(a, b, 1)", "centres must be a whole number from 2"),
        ("y ~ location(a, a)", "two different columns"),
    ],
)
def test_unsupported_formula_is_refused_with_its_reason(text, message):
    with pytest.raises(DataError, match=message):
        linreg.fit(FRAME, text)


def test_named_arguments_are_accepted():
    model = linreg.fit(FRAME, "y ~ poly(a, raw=T, degree=2) + C(k, baseline=20) + curve(b, pieces=3)")
    assert model.formula == "y ~ poly(a, 2) + category(k, '20') + curve(b, 3)"


def test_features_are_coded_as_a_formula_is():
    model = linreg.fit(FRAME, "y", ["flag", Interaction("flag", "a")])
    assert model.theta.equals(linreg.fit(FRAME, "y ~ flag + flag:a").theta)
    for term in (Interaction("a", "a"), Interaction("g", Category("g"))):
        with pytest.raises(DataError, match="with itself"):
            linreg.fit(FRAME, "y", [term])


@pytest.mark.parametrize("dtype", [object, "boolean"])
def test_boolean_with_missing_values_is_fully_coded(dtype):
    frame = FRAME.astype({"flag": dtype})
    frame.loc[0, "flag"] = None
    model, expected = linreg.fit(frame, "y ~ flag:a"), linreg.fit(FRAME[1:], "y ~ flag:a")
    assert model.theta.to_dict() == approx(expected.theta.to_dict())
    assert model.predict(frame)["prediction"].isna().tolist() == frame["flag"].isna().tolist()


def test_zero_one_column_is_numeric():
    assert list(linreg.fit(FRAME.astype({"flag": int}), "y ~ flag:a").theta.index) == ["intercept", "flag:a"]


def test_effects_of_fully_coded_boolean():
    model = linreg.fit(FRAME, "y ~ flag + b - 1")
    reference = smf.ols("y ~ flag + b", FRAME).fit()
    effect = model.effects(robust=False).loc["flag"]
    assert effect["effect"] == approx(reference.params["flag[T.True]"])
    assert effect["std_error"] == approx(reference.bse["flag[T.True]"])
    assert model.tests().loc["flag", "df"] == 2
    assert "Where flag is yes" in meanings(model.estimate, model.training.effects)[0]
    slopes = linreg.fit(FRAME, "y ~ flag + flag:a")
    assert slopes.effects().values == approx(linreg.fit(FRAME, "y ~ flag * a").effects().values, nan_ok=True)


@pytest.mark.parametrize("text", ["y ~ flag + flag:a", "y ~ flag + g:other - 1"])
def test_fully_coded_boolean_in_every_export(text, tmp_path, monkeypatch):
    FRAME.assign(flag=np.where(FRAME["flag"], "yes", "no")).to_csv(tmp_path / "table.csv", index=False)
    model = linreg.fit(linreg.read_table(tmp_path / "table.csv").frame, text)
    expected = smf.ols(text, FRAME).fit().fittedvalues.values
    loaded = linreg.Model.from_json(model.to_json())
    assert loaded.predict(FRAME)["prediction"].values == approx(expected)
    result = run_script(script(model.spec, linreg.Descent(), "table.csv", {}), tmp_path, monkeypatch)
    assert result["run"].theta.to_dict() == approx(model.theta.to_dict(), abs=1e-4)
    typical = model.predict(model.typical)["prediction"].item()
    assert model.explain(FRAME.iloc[[0]]).sum() == approx(expected[0] - typical)
    rows = FRAME.head(5)[list(input_cells(model))].values.tolist()
    assert evaluated([(formula(model), row) for row in rows], tmp_path) == approx(expected[:5])


def test_fully_coded_boolean_on_every_page():
    app = App().open("Features", forms=True)
    app.set("text_input", "formula", "price ~ waterfront + waterfront:size - 1").tour()
    assert list(app.model.theta.index) == [
        f"waterfront[{level}]{suffix}" for suffix in ("", ":size") for level in (False, True)
    ]
