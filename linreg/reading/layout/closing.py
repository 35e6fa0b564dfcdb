"""Rows at the end of a table that hold statistics of the rows above them."""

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

MOST_CLOSING_ROWS = 12
_SURE_BITS, _DOUBTFUL_BITS = 12, 8
_NAME_BITS, _ODDITY_BITS = 10, 5
_CHOICE_BITS = 4  # Unless a label names one, some statistic among so many matches more easily.


@dataclass(frozen=True)
class Closing:
    rows: slice
    is_sure: bool
    worth: float  # For choosing among several.
    evidence: Evidence


@dataclass(frozen=True)
class _Match:
    """A row, explained as one statistic."""

    kind: str
    bits: float  # From its numbers.
    is_named: bool
    is_odd: bool
    cell_bits: np.ndarray  # For each filled cell, before the deduction for mismatches.

    @property
    def evidence(self) -> float:
        from_label = _NAME_BITS if self.is_named else _ODDITY_BITS * self.is_odd - _CHOICE_BITS
        return self.bits + min(from_label, 3 * self.bits)

    @property
    def is_telling(self) -> bool:
        """An ordinary row may be at the middle or edge of the others, but is rarely their sum or spread."""
        if self.is_named:
            return self.kind in ("sum", "spread", "mean")
        return self.bits >= STRIKING_BITS and (
            self.kind in ("sum", "spread") or (self.kind == "mean" and self.is_odd)
        )


def find_closing(
    values: np.ndarray, signs: list[Sign], starts: np.ndarray, only_sums: bool
) -> Closing | None:
    """The likeliest run of statistics from one of `starts`. The signs cover the last rows of `values`."""
    found = [closing for start in starts.tolist() if (closing := _from(values, signs, start, only_sums))]
    return max(found, key=lambda closing: (closing.is_sure, closing.worth), default=None)


def labels_of_last(count: int, signs: list[Sign]) -> list[set[str | None]]:
    """The kinds of sign that each of the last rows has, and no earlier one: "Average" is also a grade."""
    new = [sign for sign in signs if not sign.rows[:-count].any()]
    return [{sign.kind for sign in new if sign.rows[row]} for row in range(-count, 0)]


def _from(values: np.ndarray, signs: list[Sign], start: int, only_sums: bool) -> Closing | None:
    labels = labels_of_last(len(values) - start, signs)
    if start < (2 if "sum" in labels[0] else 3) or (not labels[0] and has_serial_numbers(values[-50:])):
        return None
    crowd, (kinds, statistics) = Crowd.of(values[:start]), _statistics(values[:start])
    matches: list[_Match] = []
    end, column_bits = start, np.zeros(values.shape[1])
    for row, label in zip(values[start:], labels, strict=True):
        is_filled = np.isfinite(row)
        if is_filled.any() or not (label or matches):  # Otherwise it is a heading among the statistics.
            match = _explain(crowd.bits(row, statistics)[:, is_filled], kinds, row[is_filled], label)
            if match is None or (only_sums and match.kind != "sum"):
                break
            matches.append(match)
            column_bits[is_filled] += match.cell_bits
        end += 1

    bits = sum(match.evidence for match in matches)
    is_telling = any(match.is_telling for match in matches) or sum(match.is_named for match in matches) > 1
    if bits < _DOUBTFUL_BITS or not (is_telling or any(match.kind == "mean" for match in matches)):
        return None
    is_beyond_doubt = is_telling and bits >= 2 * _SURE_BITS
    if len(matches) > 1 and is_beyond_doubt:
        end = len(values)  # What follows is more of them, of kinds that are not worked out here.
    if end < len(values) and not is_beyond_doubt:
        return None
    # Leaving out one row hardly moves the statistics of many, so a row of data must not come along for free.
    unlabelled = sum(not (match.is_named or match.is_odd) for match in matches)
    mismatch_bits = column_bits.sum() - sum(match.bits for match in matches)
    required_bits = _DOUBTFUL_BITS + _CHOICE_BITS * len(matches) + mismatch_bits
    evidence = evaluate_evidence(values, len(matches), column_bits, required_bits)
    is_sure = is_telling and bits >= _SURE_BITS
    return Closing(slice(start, end), is_sure, bits - _CHOICE_BITS * unlabelled, evidence)


def _statistics(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each statistic's kind, and its value by column. The first three may share a row."""
    count, total = np.isfinite(values).sum(axis=0), np.nansum(values, axis=0)
    squares = np.nansum((values - total / count) ** 2, axis=0)
    variances = [squares / (count - 1), squares / count]
    ordered, columns = np.sort(values, axis=0), np.arange(values.shape[1])
    quantiles = []
    for share in (0, 0.25, 0.5, 0.75, 1):
        whole, part = np.divmod(share * np.maximum(count - 1, 0), 1)
        low, high = (ordered[(whole + step).astype(int), columns] for step in (0, part > 0))
        quantiles.append(low + part * (high - low))
    by_kind = {
        "sum": [np.where(count > 1, total, np.nan)],
        "mean": [total / count],
        "count": [count],
        "spread": [*variances, *np.sqrt(variances), np.sqrt(variances[0] / count)],
        "order": [*quantiles, quantiles[-1] - quantiles[0]],
    }
    kinds = np.array([kind for kind, rows in by_kind.items() for _ in rows])
    return kinds, np.array([row for rows in by_kind.values() for row in rows])


def _explain(bits: np.ndarray, kinds: np.ndarray, row: np.ndarray, label: set[str | None]) -> _Match | None:
    """The statistic that best explains a row. `bits` is (statistics, cells), and NaN where they differ."""
    is_sum = np.isfinite(bits[0]) & (row != 0)
    # A totals row may hold the mean or the count where a sum makes no sense.
    bits = np.vstack([np.where(is_sum, bits[0], np.fmax(bits[1], bits[2]) - 1), bits[1:]])
    matches = []
    for evidence, kind in zip(bits, kinds, strict=True):
        hits, is_named = np.isfinite(evidence), bool(label & {kind, ANY_KIND})
        is_marked = is_named or None in label
        misses = (~hits).sum()
        if kind == "sum":
            is_striking = (evidence[is_sum] >= STRIKING_BITS).sum() > (0 if is_marked else 1)
            explains = is_sum.any() and (hits.all() or (is_striking and (is_marked or hits.mean() > 0.5)))
            misses = min(misses, 2) if is_marked else misses  # Rates and shares do not add up.
        else:
            explains = hits.any() and (hits.all() or (is_marked and hits.mean() >= 0.5))
        if explains:
            cell_bits = np.where(evidence > MISMATCH_BITS, evidence, 0)  # Easy matches do not add up to much.
            row_bits = float(cell_bits.sum() - MISMATCH_BITS * misses)
            matches.append(_Match(kind, row_bits, is_named, None in label, cell_bits))
    return max(
        matches, key=lambda match: (match.evidence, match.is_named, match.kind != "order"), default=None
    )
