"""Detection of rows that repeat an earlier observation, exactly or with another target or date."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, islice

import numpy as np
import pandas as pd

from linreg.model.group_kinds import compare_within_groups
from linreg.model.structure import Duplicates, encode_duplicates, encode_values
from linreg.preparing.columns import kind_of
from linreg.stats.duplicates import are_matches_beyond_chance, count_pairs_without_each
from linreg.stats.togetherness import added_variance_by_group, estimate_intraclass_correlation

_SAMPLE_ROW_COUNT = 20_000
_MIN_IDENTIFYING_VALUE_COUNT = 11  # A column with fewer values may only number the copies.
_MAX_VARYING_COLUMN_COUNT = 2  # Apart from dates and row ids. Rows that differ in more are not copies.
_MIN_RESIDUAL_CORRELATION = 0.5


def detect_duplicates(
    frame: pd.DataFrame,
    rows: slice | np.ndarray,
    target: str,
    inputs: Sequence[str],
    get_residuals: Callable[[], np.ndarray | None],
) -> Duplicates | None:
    """Return the duplicates among `rows`, by the first key under which they are material.

    The keys are every column but row ids; the target with the identifying `inputs`; those inputs alone; and
    all of them but one. The frame's column names must be unique strings.
    """
    sample_rows = rows
    if (row_count := len(frame) if isinstance(rows, slice) else len(rows)) > _SAMPLE_ROW_COUNT:
        # A stratified sample would never hold two adjacent copies.
        drawn = np.random.default_rng(0).choice(row_count, _SAMPLE_ROW_COUNT, replace=False)
        sample_rows = drawn if isinstance(rows, slice) else rows[drawn]

    @cache
    def get_codes(name: str) -> np.ndarray:
        return encode_values(frame[name].iloc[sample_rows])

    def is_unique(name: str) -> bool:
        return get_codes(name).max() + 1 == len(get_codes(name))

    def is_identifying(name: str) -> bool:
        return kind_of(frame[name]) != "date" and get_codes(name).max() + 1 >= _MIN_IDENTIFYING_VALUE_COUNT

    def is_row_id(name: str) -> bool:
        return name not in inputs and frame[name].dtype.kind != "f" and is_unique(name)

    def evaluate_key(names: Iterable[str], is_whole_row: bool = False) -> Duplicates | None:
        key = []
        for name in names:  # Most tables fail at their first continuous column.
            if is_unique(name):
                return None
            key.append(name)
        if len(key) < 2 or not are_matches_beyond_chance([get_codes(name) for name in key]):
            return None
        if (residuals := get_residuals()) is None:
            return None
        codes = encode_duplicates(frame[name].iloc[rows] for name in key)
        if not is_whole_row:
            varying_columns = compare_within_groups(codes, frame.drop(columns=key).iloc[rows])[1]
            if len(varying_columns) > _MAX_VARYING_COLUMN_COUNT:
                return None
        is_material = bool(added_variance_by_group(residuals, codes)) and (
            estimate_intraclass_correlation(residuals, codes) > _MIN_RESIDUAL_CORRELATION
        )
        duplicates = Duplicates(tuple(key), len(codes) - int(codes.max()) - 1, is_whole_row, is_material)
        return duplicates if is_material or is_whole_row else None

    def drop_varying_input() -> list[str]:
        """Return the identifying inputs without the one that keeps most rows apart."""
        if len(list(islice(filter(is_unique, inputs), 2))) > 1:
            return []
        if len(names := list(filter(is_identifying, inputs))) > 2:
            del names[int(np.argmax(count_pairs_without_each([get_codes(name) for name in names])))]
            return names
        return []

    other_names = (name for name in frame.columns if name != target and not is_row_id(name))
    whole_rows = evaluate_key(chain([target], other_names), is_whole_row=True)
    if whole_rows and whole_rows.is_material:
        return whole_rows
    return (
        evaluate_key(chain([target], filter(is_identifying, inputs)))
        or evaluate_key(filter(is_identifying, inputs))
        or evaluate_key(drop_varying_input())
        or whole_rows
    )
