"""What, apart from its numbers, sets a row of totals apart from the rows of data."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.grid import Grid, mask

TOTAL = "(?:grand |sub-? ?)?(?:totals?|totale|totaal|totalt|sum|summe|summa|suma|gesamt|итого|合计|合計)"
# By the kind of statistic that each names.
_WORDS = {
    "sum": rf"(?i)^\W*{TOTAL}(?:\W|$)|\b(?:(?:sub)?total|sum)\W*$",
    "mean": r"(?i)^\W*(?:grand )?(?:averages?|avg|mean|overall|all)\W*$",
    "spread": r"(?i)^\W*(?:st\.? ?dev\w*|std|s\.?[de]\.?|sem|variance)\W*$",
    "count": r"(?i)^\W*(?:count|n)\W*$",
    "order": r"(?i)^\W*(?:min|max|minimum|maximum|median|range)\W*$",
}
ANY_KIND = "any"
_MOST_COLUMNS = 6


@dataclass(frozen=True)
class Sign:
    """It only adds to what the arithmetic says; no row is a total by its label alone."""

    rows: np.ndarray  # A mask.
    kind: str | None = None  # The statistic that a label names. None for a mere oddity, such as a blank.

    def taken(self, rows: slice | np.ndarray) -> Sign:
        return Sign(self.rows[rows], self.kind)


def find_signs(grid: Grid, frame: pd.DataFrame, rows: slice) -> list[Sign]:
    signs: list[Sign] = []
    columns = (
        (at, values)
        for at, (_, values) in enumerate(frame.iloc[rows].items())
        if grid.columns[at].type == pa.string()
    )
    with_words = (
        (position, values) for position, values in columns if values.dtype == "str" or values.hasnans
    )
    for position, values in islice(with_words, _MOST_COLUMNS):
        cells, is_unread = grid.columns[position][rows], values.isna().to_numpy()
        distinct = cells.combine_chunks().dictionary_encode()
        for kind, words in _WORDS.items():
            if (is_named := mask(pc.match_substring_regex(distinct.dictionary, words))).any():
                signs.append(Sign(mask(pa.array(is_named).take(distinct.indices)), kind))
        if values.dtype == "str":
            signs += [Sign(_extends_label_above(values), ANY_KIND), Sign(is_unread)]
        else:
            has_words = mask(pc.match_substring_regex(cells, r"\pL.*\pL|[^\x00-\x7f]"))
            signs.append(Sign(is_unread if position == 0 else is_unread & has_words))
    return [sign for sign in signs if sign.rows.any()]


def _extends_label_above(labels: pd.Series) -> np.ndarray:
    """As "Ames Summe" does under "Ames"."""
    codes, distinct = pd.factorize(labels)
    cut = pc.replace_substring_regex(pa.array(distinct, pa.large_string()), r"[\s-]+\pL+$", "")
    shortened = distinct.get_indexer(pd.Index(cut, dtype="str"))
    stems = np.r_[shortened, -1][codes]
    return (stems >= 0) & (stems != codes) & (stems == np.r_[-1, codes[:-1]])
