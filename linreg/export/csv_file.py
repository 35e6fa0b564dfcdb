"""Tables that a spreadsheet opens as data, never as formulas."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from linreg.api.model import Model
from linreg.preparing.columns import Column
from linreg.preparing.levels import level_label

# A spreadsheet that splits at semicolons, tabs or pipes starts a cell after each, quoted or not.
_FORMULA_START = r"(^|[;|\t\r\n])([\s\"]*[=+\-@])"
_HARMLESS = r"\s*[-+](?:[$€£]?[0-9][0-9.,:]*(?:[eE][-+]?[0-9]+)?\s?[%€]?|-*)\s*"


def defused(cells: pd.Series, guard: str = "'") -> pd.Series:
    """Put `guard` before any text that a spreadsheet would run. Numbers, also as text, stay as they are."""
    if cells.dtype.kind in "fiub":
        return cells
    text = cells.astype("str")
    is_risky = text.str.contains("[=+@-]") & ~text.str.fullmatch(_HARMLESS)
    return (
        text.mask(is_risky, text.str.replace(_FORMULA_START, rf"\1{guard}\2", regex=True))
        if is_risky.any()
        else text
    )


def to_csv(frame: pd.DataFrame) -> bytes:
    names = defused(pd.Series(frame.columns.astype("str")))
    table = pa.table([pa.array(defused(cells)) for _, cells in frame.items()], names=names.tolist())
    buffer = io.BytesIO()
    buffer.write(b"\xef\xbb\xbf")  # Excel reads a CSV as UTF-8 only if it starts with this mark.
    pyarrow.csv.write_csv(table, buffer)
    return buffer.getvalue()


def with_predictions(houses: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Every input column, then the results, renamed where an input has their name."""
    while not houses.columns.intersection(predictions.columns).empty:
        predictions = predictions.add_prefix("new ")
    return pd.concat([houses, predictions], axis=1)


def template(model: Model) -> bytes:
    """The columns that the model needs, with the typical row written as the training table would."""
    typical = model.typical
    return to_csv(
        pd.DataFrame([{each.name: _as_trained(each, typical[each.name]) for each in model.estimate.inputs}])
    )


def _as_trained(column: Column, value: object) -> str:
    if column.kind != "number":
        return level_label(value)
    if column.spelling.kind == "boolean":
        return "yes" if value else "no"
    if column.spelling.kind == "duration" and isinstance(value, float):
        return _format_duration(value)
    unit = "%" if column.spelling.unit == "%" and not column.spelling.fractions else ""
    return level_label(value).replace(".", column.spelling.decimal or ".") + unit


def _format_duration(days: float) -> str:
    """Return `days` as hours, minutes and seconds, such as 26:03:00."""
    minutes, seconds = divmod(round(abs(days) * 86_400, 6), 60)
    hours, minutes = divmod(minutes, 60)
    text = f"{'-' if days < 0 else ''}{hours:.0f}:{minutes:02.0f}:{seconds:09.6f}"
    return text.rstrip("0").removesuffix(".")
