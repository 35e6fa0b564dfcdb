"""Two pieces of real work, from upload to download."""

import io

import numpy as np
import openpyxl
import pandas as pd
import statsmodels.formula.api as smf
from playwright.sync_api import expect
from pytest import approx

import linreg

HOMES = {"01 ONE FAMILY DWELLINGS": "815", "02 TWO FAMILY DWELLINGS": "1,238"}  # Sold for 100,000 or more.


def value_small_homes(visitor, file):
    visitor.upload(file)
    visitor.expand("Keep only some rows")
    visitor.type("from", 100_000)
    visitor.click("Keep these rows")
    visitor.choose("kept_by", "BUILDING CLASS CATEGORY")
    for level, count in HOMES.items():
        visitor.choose("levels", f"{level} ({count})")
    visitor.click("Keep these rows")
    visitor.fill("where_0", "0 < `gross square feet` < 4000 and `SALE PRICE` < 2e6")
    visitor.click("Add the condition")
    visitor.expand("Derive a column")
    visitor.fill("derive_0", "age")
    visitor.fill("derive_1", "year(`SALE DATE`) - `YEAR BUILT`")
    visitor.click("Add the column")


def test_a_valuation_of_small_bronx_homes_with_a_ratio_study(visit, reference):
    file, visitor = reference / "real/rollingsales_bronx_2016.csv", visit()
    sales = linreg.read_table(file).frame
    price, size = sales["SALE PRICE"], sales["GROSS SQUARE FEET"]
    is_home = sales["BUILDING CLASS CATEGORY"].str[:2].isin(["01", "02"])
    homes = sales[is_home & price.between(1e5, 2e6, "left") & size.between(0, 4000, "neither")]

    value_small_homes(visitor, file)
    assert f"Removes {(price < 1e5).sum():,} rows" in visitor.text()
    assert f"Your conditions keep {len(homes):,}" in visitor.text()
    visitor.open("Features")
    visitor.type("formula", "log(`SALE PRICE`) ~ log(`GROSS SQUARE FEET`) + age + NEIGHBORHOOD")
    visitor.open("Evaluate")
    visitor.tab("Where it misses")
    visitor.choose("errors_by", "NEIGHBORHOOD")

    rows = pd.read_csv(io.BytesIO(visitor.download("rows")))
    assert rows["SALE PRICE"].tolist() == homes["SALE PRICE"].tolist()
    peer = smf.ols(
        "np.log(Q('SALE PRICE')) ~ np.log(Q('GROSS SQUARE FEET')) + age + NEIGHBORHOOD", rows
    ).fit()
    assert rows["prediction"].values == approx(np.exp(peer.fittedvalues.values))
    ratios = rows["held-out prediction"] / rows["SALE PRICE"]
    cod = 100 * (ratios - ratios.median()).abs().mean() / ratios.median()
    for figure in (f"{ratios.median():.3f}", f"{cod:.1f}"):
        expect(visitor.part("ratios")).to_contain_text(figure)
    study = pd.read_csv(io.BytesIO(visitor.download("errors")), index_col="part")
    assert study.loc["BAYCHESTER", "median_ratio"] == approx(
        ratios[rows["NEIGHBORHOOD"] == "BAYCHESTER"].median()
    )


EQUATIONS = {
    "Schooling": "log(wage) ~ education",
    "Mincer": "log(wage) ~ education + poly(experience, 2)",
    "Full": "log(wage) ~ education * gender + poly(experience, 2) + occupation",
}


def pin_the_equations(visitor, file):
    visitor.upload(file)
    for place, (name, formula) in enumerate(EQUATIONS.items()):
        visitor.open("Features")
        visitor.type("formula", formula)
        visitor.open("Evaluate")
        visitor.tab("Compare models")
        visitor.click("Pin this model")
        visitor.type(f"pin_{place}", name)


def test_a_table_of_three_wage_equations(visit, reference):
    file, visitor = reference / "econ/CPS1985.csv", visit()
    pin_the_equations(visitor, file)

    rows = list(openpyxl.load_workbook(io.BytesIO(visitor.download("table"))).active.values)
    peer = smf.ols("np.log(wage) ~ education + experience + I(experience**2)", pd.read_csv(file)).fit(
        cov_type="HC3"
    )
    assert list(rows[0][1:]) == list(EQUATIONS) and rows[1][0] == "education"
    assert [rows[1][2], rows[2][2]] == approx([peer.params["education"], peer.bse["education"]])
    for stem in ("table_for_word", "table_latex"):
        assert f"({peer.bse['education']:.5f})" in visitor.download(stem).decode()

    visitor.tab("Effects")
    visitor.choose("effect_of", "gender")
    assert "wage is 26.5% higher on average than for female" in visitor.text()
    visitor.choose("effect_of", "experience")
    visitor.choose("effect_by", "gender")
    assert "peaks at 33.03" in visitor.text()
