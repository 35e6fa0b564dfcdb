"""A term, a covariance or a penalty that linreg has never seen needs no change to linreg."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

import linreg
from linreg.export.formula import formula
from linreg.solvers.penalties import Penalty
from linreg.stats.covariance import Estimator
from linreg.stats.covariance.estimator import Covariance
from linreg.stats.covariance.scores import score_sums
from linreg.terms.term import Term
from linreg.wording.effects import meanings


@pytest.fixture(autouse=True)
def forget_new_kinds(monkeypatch):
    for family in (Term, Estimator, Penalty):
        monkeypatch.setattr(family, "kinds", dict(family.kinds))


def check_descent_and_file(model, houses):
    assert model.descend().theta.values == approx(model.theta.values, rel=1e-5)
    loaded = linreg.Model.from_json(model.to_json())
    assert loaded.spec == model.spec
    pd.testing.assert_frame_equal(loaded.predict(houses), model.predict(houses))


def test_the_term_in_the_docs(houses):
    page = (Path(__file__).parent.parent / "docs/code.md").read_text(encoding="utf-8")
    exec(re.search("```python\n(.*?)```", page, re.DOTALL)[1], {"__name__": __name__})
    model = linreg.fit(houses, "price ~ cbrt(size) + age")
    by_hand = linreg.fit(houses.assign(size=np.cbrt(houses["size"])), "price", ["size", "age"])
    assert model.coefficients().values == approx(by_hand.coefficients().values)
    assert model.cross_validate().rmse == approx(by_hand.cross_validate().rmse)
    assert "^(1/3)" in formula(model) and "1 more of size" in str(
        meanings(model.estimate, model.training.effects)
    )
    check_descent_and_file(model, houses)


def test_a_new_covariance(houses):
    @dataclass(frozen=True)
    class HC0(Estimator):
        kind = "hc0"

        def __str__(self):
            return "HC0"

        def estimate(self, solution, sample):
            scores = score_sums(solution, sample.rows, np.arange(sample.rows.count))
            return Covariance(self, scores.T @ scores, len(scores) - scores.shape[1])

    model = linreg.fit(houses, "price", ["size", "age"])
    theirs = sm.OLS(houses["price"], sm.add_constant(houses[["size", "age"]])).fit(cov_type="HC0")
    table = model.coefficients(HC0())
    assert table["std_error"].values == approx(theirs.bse.values) and "HC0" in table.columns.name
    assert model.statistics(HC0())["f"] == approx(theirs.fvalue)


def test_a_new_penalty(houses):
    @dataclass(frozen=True)
    class RawRidge(Penalty):
        kind = "raw ridge"

        def ridge(self, problem):
            return np.full(len(problem.sigma), self.strength)

    model = linreg.fit(houses, "price", ["rooms", "age"], penalty=RawRidge(500))
    x = houses[["rooms", "age"]] - houses[["rooms", "age"]].mean()
    assert model.theta.values[1:] == approx(np.linalg.solve(x.T @ x + 500 * np.eye(2), x.T @ houses["price"]))
    check_descent_and_file(model, houses)
    assert linreg.fit(houses, "price", ["rooms", "age"], penalty=RawRidge("auto")).penalty > 0
