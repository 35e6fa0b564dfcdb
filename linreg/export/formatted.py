"""Results as tables of formatted text, for the pages and the report alike."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.api.model import Model
from linreg.descent.run import Run
from linreg.model.sway import term_sways
from linreg.preparing.columns import writer_for
from linreg.preparing.names import names_a_price
from linreg.stats.folds import FOLDS
from linreg.stats.residuals import Misses
from linreg.terms.design import MOST_LISTED
from linreg.terms.formula import term_label
from linreg.text import cell, distinct, listed, number, percent, rounded
from linreg.wording.effects import as_percent
from linreg.wording.model import exact_solver


@dataclass(frozen=True)
class Evaluation:
    robust: bool | None = None  # False for classical errors.
    level: float = 0.95
    folds: int = FOLDS
    seed: int = 0


def formatted(frame: pd.DataFrame, digits: int = 4) -> pd.DataFrame:
    """Numbers written for people, with the index as the first column."""
    return frame.map(number, digits=digits).reset_index()


def p_value(p: float) -> str:
    return "< 1e-300" if p < 1e-300 else number(p, 3 if p > 1e-4 else 2)


def long_terms_last(table: pd.DataFrame) -> pd.DataFrame:
    """For thetas or effects, named as town[Ames]. A hundred levels would bury the few terms after them."""
    terms = [name.partition("[")[0] for name in table.index]
    counts = Counter(terms)
    return table.iloc[np.argsort([counts[term] > MOST_LISTED for term in terms], kind="stable")]


def coefficient_table(coefficients: pd.DataFrame, level: float) -> pd.DataFrame:
    table = formatted(coefficients).assign(p=coefficients["p"].map(p_value).to_numpy())
    known = [name for name in coefficients if coefficients[name].notna().any()]
    titles = {"std_error": "standard error", "lower": f"{level:.0%} from", "upper": "to"}
    return table[["term", *known]].rename(columns=titles).rename_axis(columns=None)


def term_table(tests: pd.DataFrame) -> pd.DataFrame:
    tests = tests.sort_values("share", ascending=False)
    columns = {
        "share": tests["share"].map(percent),
        "free thetas": tests["df"].map(lambda count: number(count, 2)),
    }
    if tests["f"].notna().any():
        columns |= {"F": tests["f"].map(number), "p": tests["p"].map(p_value)}
    return pd.DataFrame(columns).reset_index()


def effect_table(effects: pd.DataFrame, level: float) -> pd.DataFrame:
    """In percent for a log target."""

    def written(amount: float) -> str:
        text = f"{number(as_percent(amount), 3)}%" if "percent" in effects else number(amount)
        return "n/a" if math.isnan(amount) else f"+{text}" if amount > 0 else text

    columns = {"average effect": effects["effect"].map(written)}
    if effects["lower"].notna().any():
        columns[f"{level:.0%} from"] = effects["lower"].map(written)
        columns["to"] = effects["upper"].map(written)
    if effects["turning_point"].notna().any():
        columns["turns at"] = effects["turning_point"].map(rounded, na_action="ignore").fillna("")
    return pd.DataFrame(columns).reset_index()


def score_table(scores: pd.DataFrame, target: str) -> pd.DataFrame:
    """For `errors_by`, and for a ratio study or a batch's score as one row."""
    if not names_a_price(target):
        scores = scores.drop(columns=["cod", "prd"])
    shown: dict[str, tuple[str, Callable[[float], str]]] = {
        "rows": ("rows", number),
        "median_error": ("median miss", percent),
        "mae": ("MAE", number),
        "rmse": ("RMSE", number),
        "bias": ("mean of predicted − actual", number),
        "median_ratio": ("median ratio", "{:.3f}".format),
        "cod": ("COD", "{:.1f}".format),
        "prd": ("PRD", "{:.3f}".format),
        "coverage": ("within their range", percent),
    }
    columns = {
        title: scores[name].map(write, na_action="ignore").fillna("n/a").to_numpy()
        for name, (title, write) in shown.items()
        if name in scores and scores[name].notna().any()
    }
    table = pd.DataFrame({"": scores.index.astype("str"), **columns})
    return table.set_axis(distinct([*columns, str(scores.index.name or "")])[-1:] + list(columns), axis=1)


def theta_table(model: Model, run: Run) -> pd.DataFrame:
    """Without the smooth terms, whose thetas mean nothing one by one."""
    exact = exact_solver(model.estimate)
    descent = "descent" if run.status == "converged" else f"descent ({run.status})"
    columns = {
        descent: run.theta,
        exact: model.theta,
        f"{descent}, normalised": run.theta_scaled,
        f"{exact}, normalised": model.theta_scaled,
    }
    return formatted(pd.DataFrame(columns).drop(model.estimate.design.smooth_names), 7)


def smooth_term_sways(model: Model, run: Run) -> pd.DataFrame:
    """How far each moves the predictions by either solver, and how far the two differ."""
    estimate, exact = model.estimate, model.estimate.solution.shifted
    columns = {
        "descent": term_sways(estimate, run.shifted_theta),
        exact_solver(estimate): term_sways(estimate, exact),
        "gap between them": term_sways(estimate, run.shifted_theta - exact),
    }
    table = pd.DataFrame(
        columns, pd.Index(distinct(term_label(each.term) for each in estimate.design.stretches), name="term")
    )
    return table[[each.term.is_smooth for each in estimate.design.stretches]]


def statistics_table(model: Model, validated: Misses | None, robust: bool | None) -> pd.DataFrame:
    fit = model.statistics(robust)
    rows = {"R²": number(fit["r2"]), "Adjusted R²": number(fit["adjusted_r2"])}
    if not math.isnan(fit["f"]):
        rows |= {f"F ({model.error_kind(robust)})": number(fit["f"]), "p of F": p_value(fit["f_p"])}
    rows["AIC"] = number(fit["aic"])
    for kind, errors in (("training", model.profile.misses), ("validated", validated)):
        if errors:
            rows[f"RMSE, {kind}"], rows[f"MAE, {kind}"] = number(errors.rmse), number(errors.mae)
            rows[f"Median miss, {kind}"] = percent(errors.median_error)
    return pd.DataFrame({"statistic": list(rows), "value": list(rows.values())})


def error_table(errors: pd.DataFrame) -> pd.DataFrame:
    """For the tables of `suggest` and `compare`."""
    names = {"training_rmse": "training RMSE", "rmse": "validated RMSE", "mae": "validated MAE"}
    table = formatted(errors)
    for share in errors.columns.intersection(["median_error", "gain"]):
        table[share] = errors[share].map(percent).to_numpy()
    return table.rename(columns=names | {"median_error": "median miss", "gain": "MAE cut by"})


def span_table(model: Model) -> pd.DataFrame:
    """What a model remembers of each column it was trained on."""
    rows = []
    for name, span in model.profile.spans.items():
        column = model.estimate.design.columns[name]
        extent = listed(column.levels) or f"{column.show(span.low)} to {column.show(span.high)}"
        rows.append({"column": name, "typical": column.show(span.typical), "range": extent})
    return pd.DataFrame(rows)


def as_typed(rows: pd.DataFrame) -> pd.DataFrame:
    """A table's own cells as text. Codes and ids get no thousands marks."""
    columns = [cells.map(writer_for(name), na_action="ignore") for name, cells in rows.items()]
    return pd.concat(columns, axis=1).astype("str").fillna("")


def row_table(rows: pd.DataFrame, lines: np.ndarray) -> pd.DataFrame:
    """Rows of a table under their lines in its file. Repeated names are told apart, as a grid needs."""
    table = as_typed(rows)
    table.insert(0, "line", [f"{line:,}" for line in lines[rows.index]], allow_duplicates=True)
    return table.set_axis(distinct(table.columns), axis=1)


def comparable_table(comparables: pd.DataFrame, lines: np.ndarray) -> pd.DataFrame:
    """`comparables` is what `Model.comparables` gives."""
    shown = comparables.assign(adjusted=comparables["adjusted"].map(lambda value: float(f"{value:.4g}")))
    if "distance_km" in shown:
        shown = shown.assign(distance_km=shown["distance_km"].round(2)).rename(
            columns={"distance_km": "km away"}
        )
    table = row_table(shown, lines)
    table.attrs = comparables.attrs
    return table


def scenario_table(
    houses: pd.DataFrame, predictions: pd.DataFrame, target: str, level: float
) -> pd.DataFrame:
    """A column for each house: its prediction, and then the inputs in which the houses differ."""
    prices = predictions["prediction"]
    gaps = (prices - prices.iloc[0]).map(lambda gap: f"+{number(gap)}" if gap > 0 else number(gap))
    rows = [
        [target, *prices.map(number)],
        ["against the first", "", *gaps.iloc[1:]],
        [f"{level:.0%} range, from", *predictions["lower"].map(number)],
        ["to", *predictions["upper"].map(number)],
    ]
    for name, cells in houses.items():
        if cells.nunique(dropna=False) > 1:
            rows.append([name, *cells.map(cell, na_action="ignore").astype("str").fillna("")])
    return pd.DataFrame(rows, columns=distinct([*houses.index, ""])[-1:] + list(houses.index))
