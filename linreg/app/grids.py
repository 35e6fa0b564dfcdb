"""Tables on a page. Their numbers are written for people, and still sort as numbers."""

import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import pandas as pd
import streamlit as st

from linreg.app.widgets import WORD_JOINER
from linreg.export.csv_file import defused

# A number as linreg writes it. With a leading zero or more digits than a float holds, it is a code.
_NUMBER = r"^(?:< )?([-+]?(?!0\d)(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d+)?(?:e[-+]?\d+)?)%?$"
_MOST_IN_VIEW = 30  # Rows. More scroll in a box of their own.


def _sort_keys(texts: pd.Series) -> pd.Series | None:
    """The numbers that a column's texts stand for. None unless each has one of its own."""
    values = {}
    for text in texts.dropna().unique().tolist():
        if found := re.match(_NUMBER, text):
            values[text] = float(found[1].replace(",", ""))
        elif text not in ("", "n/a"):
            return None
    keys = set(values.values())
    is_shown = 0 < len(values) == len(keys) and max(map(abs, keys)) < 2**53  # A grid marks more as an error.
    return texts.map(values).astype(float) if is_shown else None


def grid(
    frame: pd.DataFrame, column_config: Mapping[str, Any] = MappingProxyType({}), **options: Any
) -> None:
    """A grid has a download and a copy of its own. An invisible character keeps formulas out of both."""
    names = defused(pd.Series(frame.columns.astype("str")), WORD_JOINER).tolist()
    columns, written = {}, {}
    for name, (_, cells) in zip(names, frame.items(), strict=True):
        keys = _sort_keys(cells) if cells.dtype == "str" else None
        if keys is None:
            columns[name] = defused(cells, WORD_JOINER) if cells.dtype == "str" else cells
        else:
            columns[name], written[name] = keys, dict(zip(keys, cells, strict=True))
    shown: Any = pd.DataFrame(columns)
    if written:
        shown = shown.style.format({name: texts.get for name, texts in written.items()})
    config = {new: column_config[old] for old, new in zip(frame, names, strict=True) if old in column_config}
    options.setdefault("hide_index", True)
    options.setdefault("height", "content" if len(frame) <= _MOST_IN_VIEW else "auto")
    options.setdefault("placeholder", "")
    st.dataframe(shown, column_config=config, **options)


def width_of(cells: pd.Series) -> int:
    """In pixels. On a narrow screen, a grid would otherwise cut off the first digits."""
    return min(500, 28 + 7 * max(map(len, map(str, [cells.name, *cells.iloc[:200].tolist()]))))


def table(frame: pd.DataFrame, words: Sequence[str] = (), **options: Any) -> None:
    """Formatted numbers, aligned right, except for the first column and those named in `words`."""
    numbers = {
        name: st.column_config.Column(alignment="right", width=width_of(frame[name]))
        for name in frame.columns[1:]
        if name not in words
    }
    grid(frame, column_config=numbers, **options)
