"""The note on each new house."""

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray

from linreg.model.estimate import Estimate, Profile
from linreg.model.findings import REFUSALS, Doubt
from linreg.model.prediction import WILD_MULTIPLE, Interval
from linreg.preparing.names import names_a_price
from linreg.text import counted, listed


def note_column(doubts: list[Doubt], count: int, estimate: Estimate, profile: Profile) -> ExtensionArray:
    """A million rows share a few notes, so each row holds a code until the end."""
    codes, texts = np.zeros(count, np.int32), [""]
    for doubt in sorted(doubts, key=lambda doubt: doubt.cause not in REFUSALS):
        if len(doubt.rows):
            text = _cause(doubt, estimate, profile)
            sentence = f"No prediction: {text}." if doubt.cause in REFUSALS else f"{text}."
            which, earlier = pd.factorize(codes[doubt.rows])
            codes[doubt.rows] = len(texts) + which
            texts += [f"{texts[code]} {sentence}".lstrip() for code in earlier]
    return pd.array(_spelled_out(texts, codes), dtype="str")


def _spelled_out(texts: list[str], codes: np.ndarray) -> pa.Array:
    """Arrow keeps text as its characters and where each row ends. Most rows end where the one before did."""
    noted = np.flatnonzero(codes != 0)
    _, ends, characters = pa.array(texts, pa.large_string()).take(codes[noted]).buffers()
    rows_per_end = np.diff(noted, prepend=-1, append=len(codes))
    every_end = np.repeat(np.frombuffer(ends, np.int64, len(noted) + 1), rows_per_end)
    return pa.LargeStringArray.from_buffers(len(codes), pa.py_buffer(every_end), characters)


def _cause(doubt: Doubt, estimate: Estimate, profile: Profile) -> str:
    name, columns = doubt.name, estimate.design.columns
    match doubt.cause:
        case "missing" if name not in (column.name for column in estimate.inputs):
            return f"{name} cannot be worked out from {listed(estimate.recipe.asked_for([name]))}"
        case "filtered":
            return f"The model was fitted only on rows where {name[:200]}"
        case "missing":
            return f"{name} is missing"
        case "unreadable" if columns[name].kind == "category":
            return f"this {name} is not in the training data"
        case "unreadable":
            return f"{name} is not a {columns[name].kind}"
        case "malformed":
            return (
                f"the line has {counted(doubt.field_count, 'field')}, which does not match the header. "
                "Check its separators and quotes"
            )
        case "unseen" | "new level":
            which = f"this {name}" if doubt.level is None else f"{name} '{doubt.level[:60]}'"
            so = ", so it counts as average and the range is wider" if doubt.cause == "new level" else ""
            return f"{which} is not in the training data{so}"
        case "averaged":
            return f"{name} is missing, so it counts as average and the range is wider"
        case "not positive":
            return f"{name} must be above 0 to have a log"
        case "too large":
            return "the values are too large"
        case "filled":
            return (
                f"{name} is missing; the training median, "
                f"{columns[name].show(columns[name].fill or 0)}, was used"
            )
        case "outside":
            low, high = map(columns[name].show, (profile.spans[name].low, profile.spans[name].high))
            return f"{name} is outside the training range, {low} to {high}"
        case "broken relation":
            return f"{name} is ignored: in training it followed from the other terms, but here it does not"
        case "unusual":
            return "An unusual combination of values: the training data has almost nothing like it"
        case "wild":
            target = estimate.spec.target_column
            highest = columns[target].show(profile.spans[target].high)
            excess = f"Over {WILD_MULTIPLE} times the highest {target} in training, {highest}"
            return f"{excess}: a feature may need a log"
        case "single group":
            return (
                "No interval for the mean: it rests on a single group, whose residuals cannot show its error"
            )
        case "negative":
            return f"Impossible result: {estimate.spec.target_column} is never negative in the training data"


def range_note(interval: Interval, profile: Profile) -> str:
    textbook = "The range is the textbook one, which takes errors to be bell-shaped and of one size."
    if interval == "mean":
        return "The range is for the mean of all such cases. A single case varies far more."
    if interval == "textbook":
        return textbook
    if profile.calibration:
        return "The range is calibrated on how far the model missed training rows with similar predictions."
    return f"{textbook} There were too few rows to calibrate it."


def describe_interval(interval: Interval, profile: Profile) -> str:
    """Return the name of the interval that `predict` computes for this `interval` option."""
    if interval == "mean":
        return "confidence interval for the mean"
    return f"{'calibrated' if interval == 'auto' and profile.calibration else 'textbook'} prediction interval"


def printout_name(target: str) -> str:
    return "valuation" if names_a_price(target) else "prediction"


def comparables_note(target: str, place: list[str]) -> str:
    near = f"near it by {listed(place)}, and " if place else ""
    return (
        f"These are {near}alike in what matters most to the model. "
        f"Adjusted is each one's {target}, moved by what the model makes of their differences."
    )
