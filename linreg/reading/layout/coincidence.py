"""How unlikely it is that an ordinary cell equals a statistic of its column by chance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

# Evidence is in bits: 12 of them mean that it would come by chance once in 4,000 times.
STRIKING_BITS = 6
MISMATCH_BITS = 2  # What a cell that matches nothing takes off the evidence.
_MOST_BITS = 12
_MOST_DECIMALS = 9
_SAMPLE_ROWS = 2_000


def last_places(values: np.ndarray) -> np.ndarray:
    """The worth of each value's last decimal place: 0.01 for 1.58, and 1 for any whole number or gap."""
    places = np.full(values.shape, 10.0**-_MOST_DECIMALS)
    for decimals in reversed(range(_MOST_DECIMALS)):
        places[~(np.abs(np.round(values, decimals) - values) > 1e-13 * np.abs(values))] = 10.0**-decimals
    return places


def has_serial_numbers(values: np.ndarray) -> bool:
    """Whether a column counts every row. Rows without a label are then all data."""
    return bool((np.diff(values, axis=0) == 1).all(axis=0).any())


@dataclass(frozen=True)
class Evidence:
    """What the arithmetic alone shows about candidate total rows, without their labels."""

    columns: np.ndarray  # The indices of the columns that match.
    is_sufficient: bool  # Whether it passes the detector's threshold.
    is_corroborated: bool  # Whether it is still unlikely by chance without the strongest column.


def evaluate_evidence(
    values: np.ndarray, row_count: int, column_bits: np.ndarray, required_bits: float
) -> Evidence:
    """Return the evidence of `row_count` candidate rows among `values`, whose matches have `column_bits`.

    The bits assume exchangeable rows. In a sorted column, neighbours are close and match each other's
    statistics easily, and real totals would break the order unless there is only one. It then counts for 0.
    """
    steps = np.diff(values, axis=0)
    is_sorted = ~((steps > 0).any(axis=0) & (steps < 0).any(axis=0))
    bits = np.where(is_sorted & (row_count > 1), 0, column_bits)
    return Evidence(
        np.flatnonzero(column_bits),
        bool(bits.sum() >= required_bits),
        bool(bits.sum() - bits.max() >= STRIKING_BITS),
    )


@dataclass(frozen=True)
class Crowd:
    """The ordinary rows of some number columns. Every array has one entry per column."""

    sample: np.ndarray  # (rows, columns)
    centre: np.ndarray
    spread: np.ndarray
    place: np.ndarray  # The finest decimal place in use.
    step: np.ndarray  # The grid that the values lie on: 5,000 for prices that are all multiples of it.

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        sample = values[:: -(-len(values) // _SAMPLE_ROWS)]
        counts = np.maximum(np.isfinite(sample).sum(axis=0), 1)
        centre = np.nansum(sample, axis=0) / counts
        spread = np.sqrt(np.nansum((sample - centre) ** 2, axis=0) / np.maximum(counts - 1, 1))
        place = last_places(sample).min(axis=0)
        step = place * np.maximum(np.gcd.reduce(_in_places(sample, place)), 1)
        return cls(sample, centre, np.maximum(spread, step), place, step)

    def bits(self, stated: np.ndarray, computed: np.ndarray) -> np.ndarray:
        """The evidence in each match between stated and computed values, and NaN where they differ.

        A match that is exact to the column's last place says more than one that is merely close.
        """
        own_place = last_places(stated)
        miss = np.abs(stated - computed)
        exact = np.minimum(own_place, self.place) / 2 + 1e-11 * np.abs(stated)
        close = np.maximum(np.where(self.place < 1, own_place, own_place / 2), 0.001 * np.abs(stated))
        is_on_grid = _in_places(stated, self.place) % _in_places(self.step, self.place) == 0
        width = np.maximum(
            2 * np.where(miss <= exact, exact, close), self.step * (is_on_grid & (own_place >= self.place))
        )
        # Cauchy's density, since the far ends of real columns are heavy.
        density = 1 / (np.pi * self.spread * (1 + ((stated - self.centre) / self.spread) ** 2))
        chance = np.maximum(width * density, self._share_near(stated, width))
        return np.where(miss <= np.maximum(exact, close), np.clip(-np.log2(chance), 0, _MOST_BITS), np.nan)

    def _share_near(self, stated: np.ndarray, width: np.ndarray) -> np.ndarray:
        """The share of ordinary values within `width` of each stated one, going by its neighbours."""
        stated, width = np.broadcast_arrays(stated, width)
        shares = np.zeros(stated.shape)
        for column, cells in enumerate(self.sample.T):
            ordered, at = np.sort(cells[np.isfinite(cells)]), stated[..., column]
            if len(ordered):
                left, right = (np.searchsorted(ordered, at, side) for side in ("left", "right"))
                low, high = np.maximum(left - 2, 0), np.minimum(right + 1, len(ordered) - 1)
                crowding = (
                    (high - low)
                    * width[..., column]
                    / np.maximum(ordered[high] - ordered[low], width[..., column])
                )
                is_inside = (right > 0) & (left < len(ordered))
                shares[..., column] = is_inside * np.maximum(right - left, crowding) / len(ordered)
        return shares


def _in_places(values: np.ndarray, place: np.ndarray) -> np.ndarray:
    return np.rint(np.clip(np.nan_to_num(values / place), -1e18, 1e18)).astype(np.int64)
