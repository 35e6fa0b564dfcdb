"""Rows that sum or average the group of rows above them."""

from dataclasses import dataclass

import numpy as np

from linreg.reading.layout.coincidence import (
    MISMATCH_BITS,
    STRIKING_BITS,
    Crowd,
    Evidence,
    evaluate_evidence,
    has_serial_numbers,
)
from linreg.reading.layout.signs import ANY_KIND, Sign

_ENOUGH_BITS = 14
_NAME_BITS = 5
_CHOICE_BITS = 3  # Without a label, there are many ways to part the rows into groups.
_LARGEST_UNMARKED_GROUP = 2_000
_ROWS_WEIGHED = 200


@dataclass(frozen=True)
class Subtotals:
    rows: np.ndarray  # Indices.
    evidence: Evidence


def find_subtotals(values: np.ndarray, signs: list[Sign]) -> Subtotals | None:
    """One group can add up by chance, so it takes a family of rows of which most do."""
    named = [sign.rows for sign in signs if sign.kind in ("sum", "mean", ANY_KIND)]
    for family in [np.logical_or.reduce(named), *named] if len(named) > 1 else named:
        if found := _verified(values, family, _NAME_BITS):
            return found
    for family in (sign.rows for sign in signs if sign.kind is None):
        if found := _verified(values, family, 0):
            return found
    if has_serial_numbers(values):
        return None
    for smallest_group in (1, 2):
        if found := _verified(values, _chain(values, smallest_group), 0):
            return found
    return None


def _verified(values: np.ndarray, family: np.ndarray, bonus: float) -> Subtotals | None:
    """The rows of the family that add up, or None if that may be chance."""
    rows = np.flatnonzero(family)
    if not 2 <= len(rows) <= 0.7 * len(values):
        return None
    is_data = ~family[:, None] & np.isfinite(values)
    # The running sums and counts of the data at the start, and at each row of the family.
    sums, counts = (
        np.cumsum(part, axis=0)[np.r_[0, rows]] for part in (np.where(is_data, values, 0), is_data)
    )
    sums[0] = counts[0] = 0
    crowd, stated = Crowd.of(values[~family]), values[rows]
    starts = np.arange(len(rows))
    for index in np.flatnonzero(np.diff(rows) == 1) + 1:  # A total of totals reaches further back.
        earlier = np.r_[0, max(0, index - _ROWS_WEIGHED) : index]
        starts[index] = earlier[
            np.isclose(sums[index + 1] - sums[earlier], stated[index], 1e-3).sum(axis=1).argmax()
        ]
    group_sums, group_sizes = sums[1:] - sums[starts], counts[1:] - counts[starts]

    as_sum, as_mean = crowd.bits(stated, group_sums), crowd.bits(stated, group_sums / group_sizes)
    bits = np.fmax(as_sum, as_mean)
    is_filled = np.abs(stated) > 0
    hits = is_filled & np.isfinite(bits)
    adds_up = 2 * hits.sum(axis=1) > is_filled.sum(axis=1)
    if bonus:  # Rates and shares do not add up, so under a label one striking sum will do.
        adds_up |= (hits & (bits >= STRIKING_BITS)).any(axis=1)
    # A group of one shows nothing, and nor does a match that comes easily.
    is_telling = (
        ((as_sum > MISMATCH_BITS) | (as_mean >= STRIKING_BITS)) & (group_sizes > 1) & adds_up[:, None] & hits
    )
    misses = np.minimum((is_filled & ~hits)[adds_up].sum(axis=1), 2 if bonus else len(stated[0]))
    column_bits = np.where(is_telling, bits, 0).sum(axis=0)
    mismatch_bits, choice_bits = MISMATCH_BITS * misses.sum(), _CHOICE_BITS * len(rows)
    total_bits = column_bits.sum() - mismatch_bits
    total_bits += min(bonus * adds_up.sum(), total_bits) if bonus else -choice_bits
    groups = np.count_nonzero(adds_up & (starts == np.arange(len(rows))))
    if groups >= 2 and adds_up.mean() > 0.6 and total_bits >= _ENOUGH_BITS:
        required_bits = _ENOUGH_BITS + mismatch_bits + choice_bits
        return Subtotals(rows[adds_up], evaluate_evidence(values, len(rows), column_bits, required_bits))
    return None


def _chain(values: np.ndarray, smallest_group: int) -> np.ndarray:
    """A family by arithmetic alone: each row that sums those since the last one, right to the end."""
    family, start, largest, totals = np.zeros(len(values), bool), 0, 0, [np.zeros(values.shape[1])]
    while start < len(values):
        reaches = totals[-1] - np.array([totals[0], *totals[-_ROWS_WEIGHED:-2]])
        if len(totals) > 2 and _equal(values[start], reaches).any():
            size = 0
        else:
            size = _group_size(values[start : start + _LARGEST_UNMARKED_GROUP], smallest_group)
            if not size:
                break
            totals.append(totals[-1] + np.nansum(values[start : start + size], axis=0))
        family[start + size] = True
        start, largest = start + size + 1, max(largest, size)
    return family & (len(values) - start <= 2 * largest + 6)


def _group_size(values: np.ndarray, smallest: int) -> int:
    for some in (values[:32], values):
        matching = np.flatnonzero(_equal(some[smallest:], np.nancumsum(some, axis=0)[smallest - 1 : -1]))
        if len(matching):
            return int(matching[0]) + smallest
    return 0


def _equal(stated: np.ndarray, computed: np.ndarray) -> np.ndarray:
    """Whether most of each row's numbers are as computed."""
    is_filled = np.abs(stated) > 0
    rounding = np.where(stated % 1 == 0, 1e-9, 2e-4) * np.abs(stated)
    return 2 * (is_filled & (np.abs(stated - computed) <= rounding)).sum(axis=-1) > is_filled.sum(axis=-1)
