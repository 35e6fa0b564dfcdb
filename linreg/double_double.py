"""Numbers with about 32 digits, each held as the sum of two float64. They work alike on every platform."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

_SPLITTER = 2.0**27 + 1


@dataclass(frozen=True)
class Precise:
    high: Any
    low: Any = 0.0  # What rounding `high` left out.

    def __add__(self, other: Precise) -> Precise:
        total = _two_sum(self.high, other.high)
        return _two_sum(total.high, total.low + self.low + other.low)

    def __neg__(self) -> Precise:
        return Precise(-self.high, -self.low)

    def __sub__(self, other: Precise) -> Precise:
        return self + -other

    def __mul__(self, other: Precise) -> Precise:
        product = _two_product(self.high, other.high)
        return Precise(product.high, product.low + self.high * other.low + self.low * other.high)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.high[index], self.low[index])

    def sum(self, axis: int) -> Precise:
        """Rounded to a coarse grid, the parts add up with no error.

        What they leave is too small to matter.
        """
        largest = np.abs(self.high).max(axis, keepdims=True)
        grid = np.ldexp(1.0, np.frexp(largest * (self.high.shape[axis] + 2))[1])
        coarse = (self.high + grid) - grid
        return _two_sum(coarse.sum(axis), (self.high - coarse + self.low).sum(axis))

    def fractions(self) -> np.ndarray:
        """The exact values."""
        return np.array(
            [Fraction(high) + Fraction(low) for high, low in zip(self.high, self.low, strict=True)]
        )


def _two_sum(a: Any, b: Any) -> Precise:
    """Knuth's sum, with its rounding error."""
    total = a + b
    from_b = total - a
    return Precise(total, (a - (total - from_b)) + (b - from_b))


def _two_product(a: Any, b: Any) -> Precise:
    """Dekker's product, with its rounding error. Halves of 26 bits multiply exactly."""
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    return Precise(product, (a_high * b_high - product) + a_high * b_low + a_low * b_high + a_low * b_low)


def _halves(value: Any) -> tuple[Any, Any]:
    scaled = _SPLITTER * value
    high = scaled - (scaled - value)
    return high, value - high
