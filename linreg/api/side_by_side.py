"""Models side by side, as a paper prints them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from linreg.api.model import Errors, Model
from linreg.errors import DataError
from linreg.text import distinct, number

STARS = "Standard errors are in brackets. * p < 0.05, ** p < 0.01, *** p < 0.001."


@dataclass(frozen=True)
class Entry:
    """A theta with its standard error, both to the place where that has three digits."""

    theta: float
    error: float
    p: float

    @property
    def stars(self) -> str:
        return "*" * sum(self.p < limit for limit in (0.05, 0.01, 0.001))

    @property
    def decimals(self) -> int:
        size = max(self.error, 1e-6 * abs(self.theta)) if self.error > 0 else abs(self.theta) / 10
        return max(0, 2 - math.floor(math.log10(size))) if size else 0

    @property
    def lines(self) -> tuple[str, str]:
        error = "" if math.isnan(self.error) else f"({self.error:,.{self.decimals}f})"
        return f"{self.theta:,.{self.decimals}f}{self.stars}", error


@dataclass(frozen=True)
class SideBySide:
    names: list[str]
    thetas: dict[str, list[Entry | None]]  # By term, one for each model.
    facts: dict[str, list[str]]


def side_by_side(models: Mapping[str, Model], robust: Errors = None) -> SideBySide:
    if not (
        isinstance(models, Mapping) and models and all(isinstance(each, Model) for each in models.values())
    ):
        raise DataError('regression_table takes a dict of names to models, such as {"short": a, "long": b}.')
    entries, folded = zip(*(_entries(model, robust) for model in models.values()), strict=True)
    terms = sorted(dict.fromkeys(term for own in entries for term in own), key="intercept".__eq__)
    facts = {term: ["yes" if term in own else "no" for own in folded] for own in folded for term in own}
    described = [_facts(model, robust) for model in models.values()]
    for fact in dict.fromkeys(fact for own in described for fact in own if own[fact]):
        facts[fact] = [own.get(fact, "") for own in described]
    return SideBySide(
        list(map(str, models)), {term: [own.get(term) for own in entries] for term in terms}, facts
    )


def _entries(model: Model, robust: Errors) -> tuple[dict[str, Entry], list[str]]:
    """And the terms with too many levels to list."""
    design, table = model.estimate.design, model.coefficients(robust)
    table = table.drop([name for names in design.long_terms.values() for name in names])
    entries = {name: Entry(*row) for name, *row in table[["theta", "std_error", "p"]].itertuples()}
    folded = [*design.long_terms, *filter(None, [design.absorbed])]
    return entries, [term if term in design.smooth_terms else f"{term} (each level)" for term in folded]


def _facts(model: Model, robust: Errors) -> dict[str, str]:
    spec = model.spec
    return {
        "Target": str(spec.target),
        "Rows": f"{model.rows:,}",
        "R²": f"{model.r2:.3f}",
        "Standard errors": model.error_kind(robust),
        "Weights": spec.weights or "",
        "Condition": spec.where,
        "Rows excluded by hand": f"{len(spec.exclude):,}" if spec.exclude else "",
        **{f"{name} is": text for name, text in spec.essential.derive},
        "Penalty": f"{spec.penalty} {number(model.penalty)}" if spec.penalty.shrinks else "",
    }


def as_text(table: SideBySide) -> pd.DataFrame:
    rows = [
        [" ".join(entry.lines).strip() if entry else "" for entry in row] for row in table.thetas.values()
    ]
    index = pd.Index(distinct([*table.thetas, *table.facts]), name="term")
    return pd.DataFrame([*rows, *table.facts.values()], index, table.names)


def regression_table(models: Mapping[str, Model], robust: Errors = None) -> pd.DataFrame:
    """A column of text for each model, on its own rows: thetas with stars and standard errors, then facts."""
    return as_text(side_by_side(models, robust))
