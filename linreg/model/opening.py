"""The model that a table opens with, before the user has said anything."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.model.spec import Spec
from linreg.preparing.columns import kind_of
from linreg.preparing.names import is_code, names_a_time
from linreg.preparing.recipe import Prepared
from linreg.preparing.roles import coordinates_in, why_unusable
from linreg.preparing.sampling import some_rows
from linreg.stats.leaks import Leak, find_leaks
from linreg.terms import Feature
from linreg.text import words

_MOST_FEATURES = 200
_ROWS_PER_FEATURE = 5
_PRICE_WORDS = {
    "price", "saleprice", "prix", "preis", "kaufpreis", "precio", "preço", "preco", "prezzo",
    "prijs", "pris", "cena",
}  # fmt: skip
# In order of preference.
_TARGET_WORDS = [
    _PRICE_WORDS,
    {"target", "y", "outcome"},
    {"sales", "value", "revenue", "wage", "salary", "valeur", "valor"},
    {"rent", "loyer", "miete", "close"},
]


@dataclass(frozen=True)
class Opening:
    spec: Spec
    leaks: dict[str, Leak]  # The columns left out for restating the target,
    gappy: list[str]  # for the rows that their gaps would cost,
    surplus: list[str]  # and for being more than the rows can support.
    is_target_evident: bool = True  # False where the target is only the last of several measures.


def opening_choices(frame: pd.DataFrame, target: str | None = None) -> Opening:
    """A price-like or else the last measure as target, and the other usable numbers as features."""
    numeric = [name for name in frame.columns if kind_of(frame[name]) == "number"]
    usable = [name for name in frame.columns if not why_unusable(frame[name])]
    measures = [name for name in usable if name in numeric and not _names_a_code(name)]
    is_target_evident = True
    if target is None:
        if not numeric:
            raise DataError("No column holds numbers, so there is nothing to predict. Check how it was read.")
        target, is_target_evident = _choose_target(frame, measures or numeric, numeric)
    pools = [[name for name in pool if name != target] for pool in (measures, usable, numeric)]
    considered = next(filter(None, pools), [])
    leaks = find_leaks(frame[[*considered[: 2 * _MOST_FEATURES], target]], target)
    honest = ([name for name in pool if name not in leaks] for pool in pools[:2])
    candidates = next(filter(None, honest), None)
    if candidates is None:  # An exact line is all that there is to fit.
        candidates, leaks = considered, {}

    # Gaps add up across columns. Admit the narrowest, then the fullest, while four rows in five remain.
    complete = frame[target].notna().to_numpy()
    present = {name: complete & frame[name].notna().to_numpy() for name in candidates}
    widths = {name: _count_design_columns(frame[name]) for name in candidates}
    fewest_rows = 0.8 * np.count_nonzero(complete)
    admitted: set[str] = set()
    gappy, surplus = [], []
    for name in sorted(candidates, key=lambda name: (widths[name], -np.count_nonzero(present[name]))):
        rows = np.count_nonzero(complete & present[name])
        max_width = np.clip(rows // _ROWS_PER_FEATURE, np.clip(rows - 2, 1, 4), _MOST_FEATURES)
        if admitted and widths[name] + sum(map(widths.__getitem__, admitted)) > max_width:
            surplus.append(name)
        elif admitted and rows < fewest_rows:
            gappy.append(name)
        else:
            complete = complete & present[name]
            admitted.add(name)
    spec = Spec(target, tuple(name for name in candidates if name in admitted))
    return Opening(spec, leaks, gappy, surplus, is_target_evident)


def opening_features(prepared: Prepared, target: str) -> tuple[Feature, ...]:
    frame = prepared.frame.drop(columns=prepared.recipe.using(target), errors="ignore")
    return opening_choices(frame if prepared.kept.all() else frame[prepared.kept], target).spec.features


def _names_a_code(name: str) -> bool:
    parts = words(name)
    return is_code(name) or ("code" in parts[:1] + parts[-1:] and "of" not in parts)


def _count_design_columns(cells: pd.Series) -> int:
    return max(1, cells.nunique() - 1) if kind_of(cells) == "category" else 1


def _choose_target(frame: pd.DataFrame, measures: list[str], numeric: list[str]) -> tuple[str, bool]:
    """Return the likeliest target, and whether its name or the lack of an alternative makes it evident.

    It is not a flag, a duration, a year or a coordinate, if `measures` has anything else.
    """
    some = frame.iloc[some_rows(len(frame), 2_000)]
    coordinates = {name for pair in coordinates_in(frame) for name in pair}

    def is_amount(name: str) -> bool:
        is_varied = some[name].dtype.kind not in "bm" and some[name].nunique() > 2
        return is_varied and not names_a_time(name) and name not in coordinates

    amounts = list(filter(is_amount, measures)) or measures
    # A price may be missing in most rows, as where it is given on application.
    sparse = [name for name in numeric if 2 * some[name].count() < len(some) and is_amount(name)]
    for hints in _TARGET_WORDS:
        for pool in (amounts, sparse if hints is _PRICE_WORDS else []):
            # "price" itself comes before "price per m2" and "max price".
            if named := [name for name in pool[::-1] if hints & set(words(name)[-2:])]:
                return min(named, key=lambda name: len(words(name))), True
    prices = [name for name in amounts if _PRICE_WORDS & set(words(name))]
    return (prices or amounts)[-1], len(prices or amounts) == 1
