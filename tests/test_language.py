"""The language of conditions, derived columns and formulas."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import linreg
from linreg import Category, DataError, Interaction, Log, Polynomial
from linreg.language.parser import parse
from linreg.language.syntax import write
from linreg.model.spec import Spec
from linreg.preparing.expressions.functions import FUNCTIONS
from linreg.preparing.recipe import prepare
from linreg.terms import as_term
from linreg.terms.formula import Formula, parse_formula
from tests.examples import AWKWARD

NAN = np.nan
TABLE = pd.DataFrame(
    {
        "x": [1.0, 4.0, NAN, -2.5],
        "n": [10, 0, 30, 25],
        "kind": ["Flat", "house ", None, "HOUSE"],
        "zip code": ["01730", "98103", "01730", "10001"],
        "sold": pd.to_datetime(["2020-01-31 18:00", "2020-02-01 00:00", None, "2021-12-26 09:30"]),
        "garden": [True, False, True, False],
    }
)


def derived(text, frame=TABLE):
    spec = Spec(frame.columns[0], (), derive=(("new", text),)).for_table(frame)
    return prepare(frame, spec.derive).frame["new"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * X ^ 2 - -n / 5", [5, 33, NAN, 18.5]),
        ("-2 ** 2 + 2 ^ 3 ^ 2 - 10 - 1", [497] * 4),
        ("x / n", [0.1, NAN, NAN, -0.1]),
        ("x ^ 0", [1, 1, NAN, 1]),
        ("log(x)", [0, np.log(4), NAN, NAN]),
        ("round(x) + round(n, -1)", [11, 4, NAN, 27]),
        ("max(x, 2, garden)", [2, 4, NAN, 2]),
        ("n % 20 * garden", [10, 0, 10, 0]),
        ("year(sold) * 100 + month(sold)", [202001, 202002, NAN, 202112]),
        ("weekday(sold) + 10 * quarter(sold)", [15, 16, NAN, 47]),
        ("floor(sold + 1 - '2020-01-01')", [31, 32, NAN, 726]),
        ("sold <= '2020-01-31'", [1, 0, NAN, 0]),
        ("0 < x <= 4", [1, 1, NAN, 0]),
        ("x > 0 or n > 20", [1, 1, 1, 1]),
        ("x > 0 AND n < 20", [1, 1, 0, 0]),
        ("not x > 2", [1, 0, NAN, 1]),
        ("kind = “house”", [0, 1, NAN, 1]),
        ("kind not in ['flat', 'barn']", [0, 1, NAN, 1]),
        ("n %in% c(0, 25) & !garden", [0, 1, 0, 1]),
        ("`zip code` in (1730, 10001)", [1, 0, 1, 1]),
        ("kind != ''", [1, 1, 0, 1]),
        ("kind in ['flat', '']", [1, 0, 1, 0]),
        ("`zip code` > 10000", [0, 1, 0, 1]),
        ("n <> '10'", [0, 1, 1, 1]),
        ("garden == 'yes'", [1, 0, 1, 0]),
        ("missing(x) + has_log(x)", [1, 1, 2, 0]),
        ("if(missing(x), 0, x)", [1, 4, 0, -2.5]),
        ("contains(kind, 'ous') or starts_with(`zip code`, '017')", [1, 1, 1, 1]),
    ],
)
def test_numbers_and_conditions(text, expected):
    np.testing.assert_allclose(derived(text).to_numpy(float, na_value=NAN), expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bands(n, 10, 30)", ["2: 10 to 30", "1: under 10", "3: 30 and up", "2: 10 to 30"]),
        (
            "bands(sold, '2020-02-01')",
            ["1: under 2020-02-01", "2: 2020-02-01 and up", "", "2: 2020-02-01 and up"],
        ),
        ("if(x > 2, 'big', kind)", ["Flat", "big", "", "HOUSE"]),
        ("group_rare(kind, 2)", ["other", "HOUSE", "", "HOUSE"]),
        ("left(`zip code`, 2)", ["01", "98", "01", "10"]),
    ],
)
def test_text(text, expected):
    assert derived(text).fillna("").tolist() == expected


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        (pd.Series([0.1, 0.3, 0.7], dtype="float32"), "c == 0.3"),
        (pd.date_range("2024-03-01 08:00", periods=3, freq="h", tz="America/Los_Angeles"), "hour(c) == 9"),
        (pd.Categorical([9, 10, 11]), "9 < c <= 10"),
        (["2023-02-28", "2023-03-01", "2023-04-01"], "c >= '2023-03-01' and month(c) < 4"),
    ],
)
def test_a_condition_goes_by_what_the_cells_show(cells, text):
    assert derived(text, pd.DataFrame({"c": cells})).tolist() == [False, True, False]


@pytest.mark.parametrize(
    "times", [["9", "10", "8"], ["2019M9", "2019M10", "2019M8"], ["2019-09-30", "2019-10-01", "2019-08-01"]]
)
def test_a_lag_takes_text_in_the_order_of_time(times):
    np.testing.assert_allclose(derived("lag(y, t)", pd.DataFrame({"y": [2, 3, 1], "t": times})), [1, 2, NAN])


def test_a_lag_follows_time_and_group_and_not_the_order_of_the_file():
    frame = pd.DataFrame({"y": range(7), "year": [3, 1, 2, 1, 3, 4, 4], "shop": list("aaabbba")})
    np.testing.assert_allclose(derived("lag(y, year, 1, shop)", frame), [2, NAN, 1, NAN, NAN, 4, 0])
    with pytest.raises(DataError, match="share a time"):
        derived("lag(y, year)", frame)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("x + gardn", r"Did you mean 'garden'.* x \+ ▸gardn"),
        ("kind == house", "Text needs quotes.*▸house"),
        ("zip code > 5", "back ticks.*zip ▸code"),
        ("mnth(sold)", r"Did you mean month\(sold\)"),
        ("ifelse(garden, 1, 2)", r"Did you mean if\("),
        ("log(x", r"never closed.*log▸\(x"),
        ("kind == 'house", "quote is never closed"),
        ("x > 1,000", "thousands marks"),
        ("bands(n, 1,000)", "thousands marks"),
        ("x > $5", "without units"),
        ("x >", "is missing"),
        ("sold > 2020-01-01", "as in '2024-03-31'"),
        ("kind * 2", "text, where a number is needed.*▸kind"),
        ("n and garden", "Compare something"),
        ("bands(n, 30, 10)", "rise"),
        ("month(sold, 2)", r"as in month\(sold\)"),
        ("__import__('os').system('x')", "▸.system"),
        ("(" * 500 + "x" + ")" * 500, "nested too deeply"),
        ("x" + " - x" * 500, "nested too deeply"),
        ("x + " * 5_000 + "x", "the limit is 10,000"),
        ("(0<" * 28 + "x" + "<1)" * 28, "nested too deeply"),
        (" ", "Nothing is written"),
        ("new + 1", "derived before it"),
    ],
    ids=lambda text: text[:25],
)
def test_a_mistake_is_pointed_at(text, advice):
    with pytest.raises(DataError, match=advice):
        derived(text)


PIECES = st.sampled_from(
    [
        *"()[],+-*/^%<>=~:!&|'`\" .",
        " and ",
        " not ",
        " in ",
        "1",
        "2.5",
        "1e308",
        "'a'",
        "''",
        "'2020-01-01'",
        "true",
    ]
    + [f"{name}(" for name in FUNCTIONS]
    + ["x", "n", "kind", "sold", "garden"]
)
LEAVES = st.sampled_from(
    ["x", "n", "kind", "sold", "garden", "0", "2", "1e300", "'a'", "''", "'2020-02-01'", "true"]
)
OPERATORS = st.sampled_from(["+", "-", "*", "/", "^", "%", "<", "==", "!=", "and", "or", "in", "not in"])
EXPRESSIONS = st.recursive(
    LEAVES,
    lambda parts: st.one_of(
        st.builds("{} {} {}".format, parts, OPERATORS, parts),
        st.builds("({}) {} ({})".format, parts, OPERATORS, parts),
        st.builds("{}{}".format, st.sampled_from(["-", "not "]), parts),
        st.builds("{} in [{}]".format, parts, st.lists(parts, max_size=2).map(", ".join)),
        st.builds(
            "{}({})".format,
            st.sampled_from(list(FUNCTIONS)),
            st.lists(parts, min_size=1, max_size=4).map(", ".join),
        ),
    ),
    max_leaves=6,
)


@given(st.text() | st.lists(PIECES, max_size=10).map("".join) | EXPRESSIONS)
@settings(max_examples=1500)
def test_any_text_gives_an_expression_or_a_data_error(text):
    with suppress(DataError):
        tree = parse(text)
        assert parse(write(tree)) == tree
        assert len(derived(text)) == len(TABLE)
    with suppress(DataError):
        assert parse_formula(f"y ~ {text}").target is not None


NAMES = st.sampled_from([*AWKWARD, "size", "a b", "`", "in", "log", "2019", "Sepal.Length", "é"]) | st.text(
    max_size=4
)
ONE_COLUMN = st.one_of(
    NAMES,
    st.builds(Log, NAMES),
    st.builds(Polynomial, NAMES, st.integers(1, 10)),
    st.builds(Category, NAMES, st.none() | NAMES),
)
INTERACTIONS = st.lists(ONE_COLUMN, min_size=2, max_size=2, unique=True).map(lambda pair: Interaction(*pair))
CROSSED = INTERACTIONS.map(lambda term: [term.first, term.second, term])
TERMS = st.lists(CROSSED | st.lists(ONE_COLUMN | INTERACTIONS, max_size=2), max_size=4)


@given(NAMES | st.builds(Log, NAMES), TERMS, st.booleans())
@settings(max_examples=300)
def test_a_formula_survives_the_round_trip(target, terms, intercept):
    distinct = {}  # a:b and b:a are one term.
    for term in (term for some in terms for term in some):
        distinct.setdefault(frozenset(as_term(term).factors), term)
    formula = Formula(target, tuple(distinct.values()), intercept)
    assert parse_formula(str(formula)) == formula


@pytest.mark.parametrize(
    ("text", "standard"),
    [
        ("PRICE~size*C(rooms, 3)", "price ~ size * category(rooms, '3')"),
        ("price ~ 0 + (size + age):town", "price ~ size:town + age:town - 1"),
        ("price ~ size * town - town + poly(age, degree=3)", "price ~ size + size:town + poly(age, 3)"),
        ("price ~ age * town - town:age", "price ~ age + town"),
        ("price ~ (age + size) * (age + size)", "price ~ age * size"),
        ("ln(price) ~ -1 + factor(rooms) + size + size", "log(price) ~ category(rooms) + size - 1"),
    ],
)
def test_formulas_as_people_write_them(houses, text, standard):
    assert linreg.fit(houses, text).formula == standard


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("price", "the target, a ~ and the features"),
        ("price ~ sise", "Did you mean 'size'.*▸sise"),
        ("price ~ age^2", r"poly\(age, 2\)"),
        ("price ~ size / rooms", "Derive a column"),
        ("price ~ size * 2", "Derive a column"),
        ("price ~ sqrt(size)", "Derive a column"),
        ("price ~ pol(age, 2)", "Did you mean poly"),
        ("price ~ poly(age)", "with a degree"),
        ("price ~ size * age * town", "joins two terms"),
        ("price + size ~ age", "must be one column"),
    ],
)
def test_a_formulas_mistake_is_pointed_at(houses, text, advice):
    with pytest.raises(DataError, match=advice):
        linreg.fit(houses, text)
