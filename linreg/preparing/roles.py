"""What a column's name and values say about its use: whether to pick it, and whether it is a place."""

import numpy as np
import pandas as pd

from linreg import limits
from linreg.preparing.columns import kind_of, numbers
from linreg.preparing.levels import factorize
from linreg.preparing.names import coordinates_named, get_id_suffix, names_an_id, names_an_individual
from linreg.preparing.sampling import some_rows
from linreg.text import words

_SAMPLE_ROWS = 20_000
_COUNTER_WORDS = {"row", "index", "order", "no", "nr", "number", "unnamed", "key", "serial", "obs", "#"}


def coordinates_in(frame: pd.DataFrame) -> list[tuple[str, str]]:
    return coordinates_named([str(name) for name, dtype in frame.dtypes.items() if dtype.kind in "fiu"])


def why_unusable(series: pd.Series) -> str | None:
    """Why a column is never picked automatically, or None if it may be."""
    cells = series.iloc[some_rows(len(series), _SAMPLE_ROWS)]
    present = cells.dropna()
    if 2 * len(present) < len(cells):
        return "mostly empty"
    distinct = len(factorize(present)[1])
    if distinct < 2:
        return "constant"
    name, kind = words(series.name), kind_of(present)
    nearly_unique = distinct > 0.9 * len(present)
    if names_an_id(series.name):
        return "an id"
    if distinct > 20 and present.dtype.kind in "iu" and names_an_individual(series.name):
        return "an id"
    if kind == "number" and _is_identifier(present, get_id_suffix(series.name), nearly_unique):
        return "an id"
    if kind == "category" and (distinct > limits.MAX_LEVELS or (nearly_unique and distinct > 5)):
        return "an id or free text"
    if kind == "number" and nearly_unique:
        values = numbers(present).astype(float)
        if np.isfinite(values).all() and (values == np.round(values)).all():
            steps = np.diff(np.sort(numbers(series.dropna())).astype(float))
            counts_rows = len(steps) >= 9 and values.min() <= 1 and np.mean(steps == 1) > 0.95
            letters = [word for word in name if not word.isdigit()]  # A column called 2019 is no counter.
            if counts_rows or (letters and _COUNTER_WORDS.issuperset(letters)):
                return "a row number"
    return None


def _is_identifier(cells: pd.Series, id_suffix: str | None, is_nearly_unique: bool) -> bool:
    """Return whether the values confirm `id_suffix`, which also ends counts such as "Rooms #".

    They must be whole, and either have one length of at least 5 digits or be nearly unique. The latter does
    not suffice for "number", which also ends quantities such as "Reynolds number".
    """
    if id_suffix is None:
        return False
    values = numbers(cells).astype(float)
    if not (np.isfinite(values).all() and (values == np.round(values)).all() and values.min() >= 0):
        return False
    has_fixed_length = len(f"{values.min():.0f}") == len(f"{values.max():.0f}") >= 5
    return has_fixed_length or (is_nearly_unique and len(values) >= 10 and id_suffix not in ("number", "num"))
