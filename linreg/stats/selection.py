"""Forward selection of terms by validated squared error, on each fold's cross-products."""

import math
from dataclasses import dataclass

import numpy as np

from linreg.effort import overseer

# A step must cut the validated squared error by this share to be worth a term.
_LEAST_GAIN = 0.004
_CLEAR_GAIN = 0.03
_LOST_ROW_COST = 0.25  # A column that loses 4% of the rows must cut the squared error by 1% more.
_LEFT = 0.1  # Of a column's variance. Less is a VIF over 10.
_MOST_STEPS = 40
_VALIDATION_NOISE = 3  # In rows' worth of error.
_STEPS_AHEAD = 6  # Several terms together may repay what none does alone.
_ROWS_PER_THETA = 4
# Keeps a level that a training fold lacks, or a dependent column, from making a system singular.
_JITTER = 1e-9


@dataclass(frozen=True)
class Candidate:
    columns: slice  # Among the cross-products, whose column 0 is the ones.
    present: np.ndarray  # The rows where it has a value.
    source: str  # Candidates of one source are forms of one thing, so only one of them is taken.

    @property
    def width(self) -> int:
        return self.columns.stop - self.columns.start


def select(held_out: np.ndarray, y: int, candidates: list[Candidate]) -> list[Candidate]:
    """The best few, in order, and at least one. `held_out` is (folds, columns, columns).

    The luckiest of p useless candidates cuts the error of n rows by about 2 ln(p) / n, so each step
    must do better.
    """
    every, products = candidates, _Products(held_out, y)
    rows = held_out[:, 0, 0].sum()
    charge = max(_LEAST_GAIN, (2 * math.log(len(candidates) + 1) - 1) / rows)
    complete = np.ones(len(candidates[0].present), bool)
    chosen: list[Candidate] = []
    worths: list[float] = []
    while len(chosen) < _MOST_STEPS and products.validated_error > products.floor:
        overseer().check()
        room = rows / _ROWS_PER_THETA - sum(candidate.width for candidate in chosen)
        gains = {}
        for index, candidate in enumerate(candidates):
            left = np.count_nonzero(complete & candidate.present)
            if not chosen or (2 * left >= len(complete) and candidate.width <= room):
                # A column with gaps costs rows, and must earn them.
                lost_fraction = 1 - left / np.count_nonzero(complete)
                gains[index] = products.gain(candidate) - _LOST_ROW_COST * lost_fraction
                if products.is_entangled(candidate):  # It would make its own theta and others misleading.
                    gains[index] -= _CLEAR_GAIN
        if not gains:
            break
        best = max(gains, key=gains.__getitem__)
        worths.append((worths[-1] if worths else 0) + gains[best] - charge)
        chosen.append(candidates[best])
        if gains[best] < _LEAST_GAIN or len(worths) - np.argmax(worths) > _STEPS_AHEAD:
            break
        complete &= chosen[-1].present
        candidates = [candidate for candidate in candidates if candidate.source != chosen[-1].source]
        products.sweep(chosen[-1].columns)
    return _reformed(held_out, y, chosen[: int(np.argmax(worths)) + 1], every) if chosen else every[:1]


def _reformed(
    held_out: np.ndarray, y: int, chosen: list[Candidate], every: list[Candidate]
) -> list[Candidate]:
    """The form that was best for a column on its own may not be beside the terms that came later."""
    whole = held_out.sum(axis=0)

    def error(terms: list[Candidate]) -> float:
        misses = np.array([weights_of(whole - fold, y, terms) for fold in held_out]) - np.eye(len(whole))[y]
        return float(np.vdot(misses, held_out @ misses[..., None]))

    least = error(chosen)
    for position, taken in enumerate(chosen.copy()):
        for other in every:
            if other.source == taken.source and other is not taken and other.width <= taken.width:
                trial = [*chosen[:position], other, *chosen[position + 1 :]]
                if (tried := error(trial)) < (1 - _CLEAR_GAIN) * least:
                    chosen, least = trial, tried
    return chosen


class _Products:
    """What the terms chosen so far leave of every column, in each fold and in all rows together."""

    def __init__(self, held_out: np.ndarray, y: int) -> None:
        whole = held_out.sum(axis=0)
        self._y, self._rows = y, whole[0, 0]
        # The last of each is all the rows, both learned from and judged on.
        self._training = _steadied(np.concatenate([whole - held_out, whole[None]]), whole)
        self._held_out = np.concatenate([held_out, whole[None]])
        self.sweep(slice(0, 1))
        self.floor = 1e-12 * self.validated_error
        self._spreads = self._training[-1].diagonal().copy()

    @property
    def validated_error(self) -> float:
        return float(self._held_out[:-1, self._y, self._y].sum())

    def is_entangled(self, candidate: Candidate) -> bool:
        column = candidate.columns.start
        left = self._training[-1, column, column]
        return candidate.width == 1 and bool(left < _LEFT * self._spreads[column])

    def gain(self, candidate: Candidate) -> float:
        """The log of the cut in squared error that new rows would show.

        Akaike's estimate is the steadier. Validation caps it, for a column that one odd row makes look good.
        """
        y, columns = self._y, candidate.columns
        theta = np.linalg.solve(self._training[:, columns, columns], self._training[:, columns, y, None])
        change = theta * (
            self._held_out[:, columns, columns] @ theta - 2 * self._held_out[:, columns, y, None]
        )
        before = self._held_out[:, y, y]
        after = before + change.sum(axis=(1, 2))
        validated = math.log(before[:-1].sum() / max(self.floor, after[:-1].sum()))
        akaike = (
            math.log(max(self.floor, before[-1]) / max(self.floor, after[-1]))
            - 2 * candidate.width / self._rows
        )
        return min(akaike, validated + _VALIDATION_NOISE / self._rows)

    def sweep(self, columns: slice) -> None:
        """Replace every column by what these leave of it, with weights from the training rows alone."""
        training, held_out = self._training, self._held_out
        weights = np.linalg.solve(training[:, columns, columns], training[:, columns])
        training -= training[:, :, columns] @ weights
        held_out -= held_out[:, :, columns] @ weights
        held_out -= weights.mT @ held_out[:, columns]


def weights_of(products: np.ndarray, y: int, chosen: list[Candidate]) -> np.ndarray:
    """The fit of these candidates, as weights on all the columns."""
    columns = np.r_[0, *(candidate.columns for candidate in chosen)]
    square, weights = products[np.ix_(columns, columns)], np.zeros(len(products))
    weights[columns] = np.linalg.solve(_steadied(square, square), products[columns, y])
    return weights


def _steadied(products: np.ndarray, whole: np.ndarray) -> np.ndarray:
    sizes = np.diag(whole)
    return products + _JITTER * np.diag(np.where(sizes > 0, sizes, 1))
