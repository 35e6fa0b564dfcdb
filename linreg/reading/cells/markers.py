"""Numbers such as -999, and words such as POA, that may stand for a missing value."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.column import MOST_STAND_INS, Cells
from linreg.reading.cells.patterns import GAPS
from linreg.reading.grid import mask
from linreg.reading.options import Options
from linreg.reading.receipt import quoted
from linreg.reading.spelling import Spelling, spellings_of
from linreg.reading.table import Question
from linreg.text import listed

_NINES = re.compile(r"-?9{3,}0?(?:\.9+|\.25)?|-99(?:\.9+)?|-9\.9+")
_ROUND = re.compile(r"99(?:\.9+)?|-[0-9]+|([78])\1{2,}")
_SAMPLE_CELLS = 50_000


def ask_about_markers(frame: pd.DataFrame, options: Options) -> list[Question]:
    """One question for each suspect value. A column that `missing` names has been answered."""
    suspected, extreme = set(), defaultdict(list)
    for name, cells in frame.items():
        values = cells.to_numpy() if cells.dtype.kind in "if" else np.empty(0)
        if len(values) < 4 or options.of("missing", name) is not None:
            continue
        for end in {np.fmin.reduce(values), np.fmax.reduce(values)}:
            marker = str(end).removesuffix(".0")
            if _NINES.fullmatch(marker) or _ROUND.fullmatch(marker):
                if _stands_apart(marker, end, values):
                    suspected.add(marker)
                    extreme[marker].append(name)
                elif end < -1:  # Once it is a marker in one column, it probably is in this one too.
                    extreme[marker].append(name)
    return [_ask(marker, names, frame, options) for marker, names in extreme.items() if marker in suspected]


def _stands_apart(marker: str, end: float, values: np.ndarray) -> bool:
    count = np.count_nonzero(values == end)
    rest = values[(values != end) & ~np.isnan(values)]
    if len(rest) < 3 or rest.min() == rest.max():
        return False
    low, high = float(rest.min()), float(rest.max())
    gap = max(low - end, end - high)
    if _NINES.fullmatch(marker):
        return bool(gap > high - low or (count >= 2 and (gap > 0.8 * (high - low) or end < 0 <= low)))
    distinct = np.unique(rest[:_SAMPLE_CELLS])
    is_tail = gap <= 1 and count < len(values) / 1000  # Such as a house sold before it was built.
    is_lone_negative = end < 0 <= low and len(distinct) > 20 and not is_tail
    if count >= 3 and len(distinct) >= 5 and (gap > 2 * distinct.std() or is_lone_negative):
        return True
    return bool(count >= 2 and gap > 2 * (high - low))


def _ask(marker: str, names: list[str], frame: pd.DataFrame, options: Options) -> Question:
    text = (
        f"{marker} lies apart from the other values of {listed([quoted(name) for name in names])}. "
        "It may stand for a missing value."
    )
    real = f"{marker} is a real value"
    spellings = spellings_of(frame)  # Either answer keeps a column's current markers.
    choices: dict[str, object] = {
        f"Treat {marker} as missing": {
            **options.missing,
            **{name: [*spellings[name].missing, marker] for name in names},
        },
        real: {**options.missing, **{name: [*spellings[name].missing] for name in names}},
    }
    return Question(text, "missing", choices, real)


def drop_placeholders(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return `cells` without the few words, such as POA, that recur among more distinct cells with digits.

    The remaining cells decide the column's type, however many of `cells` are such words.
    """
    if cells.type != pa.string():
        return cells
    has_digit = mask(pc.match_substring_regex(cells, r"\pN"))
    if has_digit.all() or not has_digit.any():
        return cells
    words = (
        set(pc.unique(pc.utf8_lower(pc.utf8_trim_whitespace(cells.filter(~has_digit)))).to_pylist()) - GAPS
    )
    values = cells.filter(has_digit)
    return values if len(words) <= MOST_STAND_INS < len(pc.unique(values)) else cells


def ask_about_stand_ins(
    columns: list[Cells], spellings: dict[str, Spelling], options: Options
) -> list[Question]:
    """At most one question, since a file's columns tend to share such words."""
    cited = {column.name: column.cite(column.stand_ins) for column in columns if column.stand_ins is not None}
    if not cited:
        return []
    text = (
        f"Many cells of {listed([quoted(name) for name in cited])} hold something else in place of a value, "
        f"such as {next(iter(cited.values()))}."
    )
    choices: dict[str, object] = {
        "Count those cells as missing": {**options.types, **{name: spellings[name].kind for name in cited}},
        "Keep every cell as text": {**options.types, **dict.fromkeys(cited, "text")},
    }
    return [Question(text, "types", choices, next(iter(choices)))]
