"""The codes that a Stata or SPSS file labels as nonresponse, such as 88 for "Don't know"."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.column import Cells
from linreg.reading.grid import Grid
from linreg.reading.options import Options
from linreg.reading.receipt import quoted
from linreg.reading.table import Question
from linreg.text import listed

# A label may start with its code, as "[-1] Refused" does.
_NONRESPONSE = re.compile(
    r"[\W\d]*(?:do(?:es)? ?n.?t know|no answer|prefer not|can.?t (?:choose|say)"
    r"|not (?:applicable|answered|ascertained|asked|available|in universe|known|reported|stated)"
    r"|(?:declined|refused) to (?:answer|say)|inapplicable|dk ?[/,] ?\w+|ns ?/ ?nc"
    r"|keine angabe|wei(?:ß|ss) nicht|ne sait pas|no sabe|no contesta"
    r"|(?:refus(?:al|ed)?|missing|unknown|skipped|verweigert|n/a|iap|niu)(?= *(?:$|[^\w ]|data|value)))\b",
    re.IGNORECASE,
)
# Only among numbers. In a category, DK may be Denmark, and "No response" the outcome of a treatment.
_AMBIGUOUS_NONRESPONSE = re.compile(r"[\W\d]*(?:dk|na|rf|non?.?response)\W*", re.IGNORECASE)
_MAX_EXAMPLES = 3


def mark_nonresponse(columns: list[Cells], grid: Grid, options: Options) -> list[Question]:
    """Add the nonresponse codes to each column's `missing`, and return at most one question about them.

    A column that `options.missing` names has been answered. With `like`, the training table's markers apply.
    """
    if options.like is not None:
        return []
    codes_by_column, examples = {}, []
    for index, labels in grid.labels.items():
        column = columns[index]
        shows_labels = pa.types.is_dictionary(column.given.type)
        label_by_code = {_format_code(code): label.strip() for code, label in labels.items()}
        if column.option("missing") is None:
            codes = [
                code
                for code, label in label_by_code.items()
                if _NONRESPONSE.match(label) or (not shows_labels and _AMBIGUOUS_NONRESPONSE.fullmatch(label))
            ]
            distinct = pc.unique(grid.raw.get(index, column.given)).to_pylist() if codes else []
            if present := set(map(_format_code, distinct)).intersection(codes).difference(column.missing):
                codes_by_column[column.name] = codes
                examples += [f"{code} for {quoted(label_by_code[code])}" for code in codes if code in present]
            column.missing += tuple(codes)
        if shows_labels:
            column.missing = tuple(label_by_code.get(marker, marker) for marker in column.missing)
    if not codes_by_column:
        return []
    text = (
        f"The file labels codes of {listed([quoted(name) for name in codes_by_column])} as no answer: "
        f"{listed(list(dict.fromkeys(examples)), most=_MAX_EXAMPLES)}."
    )
    choices: dict[str, object] = {
        "Treat them as missing": {**options.missing, **codes_by_column},
        "They are real values": {**options.missing, **{name: [] for name in codes_by_column}},
    }
    return [Question(text, "missing", choices, next(iter(choices)))]


def _format_code(code: object) -> str:
    return str(code).removesuffix(".0")
