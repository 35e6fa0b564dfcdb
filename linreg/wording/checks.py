"""A one-line verdict on each check, and a label for its remedy."""

from collections.abc import Callable

from linreg.model.checks import INFLATED, Check
from linreg.text import counted, listed, number


def verdict(check: Check, row_name: Callable[[int], str]) -> str:
    """`row_name` gives such as "line 12" for a position among the training rows."""
    rows = listed([row_name(row) for row in check.rows])
    return _passed(check, rows) if check.passed else _failed(check, rows)


def _passed(check: Check, rows: str) -> str:
    match check.subject:
        case "exact":
            return "The fit is exact, so there are no errors to examine."
        case "straightness":
            return "Predictions follow the actual values with no clear bend."
        case "spread":
            return "Errors are about as large for high predictions as for low ones."
        case "normality":
            return "Large errors are no more common than a bell curve expects."
        case "outliers" if check.rows:
            return (
                f"The worst miss is {rows}, by {number(check.size, 2)} standard deviations. Others come "
                "close, so large errors are part of this data and not one row's fault."
            )
        case "outliers":
            return "No single row is missed by far more than the others."
        case "influence":
            return f"No single row steers the fit: the largest Cook's distance is {number(check.size, 2)}."
        case "time":
            return f"Rows close in {check.columns[0]} miss no more alike than others."
        case "group":
            return f"Rows that share their {check.columns[0]} miss no more alike than others."
        case _:
            aside = (
                " Levels, powers and interactions overlap by construction." if check.size > INFLATED else ""
            )
            return f"No feature is close to a mix of the others.{aside}"


def _failed(check: Check, rows: str) -> str:
    size, otherwise = check.size, ""
    match check.subject:
        case "straightness":
            text = (
                f"The points bend away from the line: a curve would remove {size:.0%} of the squared error."
            )
            otherwise = "Try a log or an interaction on the Features page."
        case "spread":
            sides = "high predictions as for low" if size > 1 else "low predictions as for high"
            text = f"Errors are {max(size, 1 / size):.1f} times as large for {sides} ones."
            otherwise = "The default standard errors and ranges allow for that; the classical ones do not."
        case "normality":
            text = f"{size:.1%} of errors lie beyond 3 standard deviations, where a bell curve has 0.3%."
            otherwise = "Textbook intervals will be unreliable."
        case "outliers":
            text = (
                f"The model misses {rows} by up to {number(size, 2)} standard deviations. "
                "Check for a data error."
            )
        case "influence":
            text = (
                f"The fit leans heavily on {rows}: Cook's distance reaches {number(size, 2)}. "
                "Check for a data error."
            )
        case "time":
            text = f"Errors carry over in {check.columns[0]}: each correlates {size:.2f} with the next."
            otherwise = "The default standard errors and ranges allow for that. A lag may predict better."
        case "group":
            text = f"Rows that share their {check.columns[0]} miss alike."
            otherwise = "The default standard errors and ranges allow for that; the classical ones do not."
        case "square":
            column, square = check.columns
            text = (
                f"{square} is the square of {column}, so neither can change without the other. Only as one "
                f"term do they give the effect of {column}."
            )
        case "drift":
            group, along = check.columns
            text = f"Within each {group}, rows that are close in {along} miss alike."
            otherwise = "The default standard errors allow for that; the classical ones do not."
        case "order":
            text = f"Each row's error correlates {size:.2f} with that of the next row in the table."
            otherwise = (
                "If the table is sorted by a feature, that one needs a curve. If it is in order of time or "
                "of groups, standard errors are too small until you pick such a column under “The rows are” "
                "on the Evaluate page."
            )
        case _:
            text = (
                f"Other features nearly determine {listed(check.columns)} (VIF up to {number(size, 2)}): "
                "such thetas are unstable, though predictions are not."
            )
            otherwise = "The interval allows for that."
    return text if check.fix else f"{text} {otherwise}"


def remedy(check: Check) -> str:
    match check.remedy:
        case "square":
            return f"Add {check.columns[0]} squared"
        case "join":
            return f"Join {listed(check.columns)}"
        case "drop":
            return f"Drop {check.columns[0]}"
        case "exclude":
            return f"Exclude {counted(len(check.rows), 'row')}"
    return f"Fit {check.fix.target}" if check.fix else ""
