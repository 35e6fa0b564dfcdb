"""Checks on the settings that several entry points share."""

import math
from collections.abc import Iterable
from numbers import Integral, Real

from linreg import limits
from linreg.errors import DataError


def check_descent(alpha: float | None, iterations: int | None) -> None:
    if alpha is not None and not (isinstance(alpha, Real) and 0 < alpha < math.inf):
        raise DataError("alpha must be a number above 0.")
    if iterations is not None and not (
        isinstance(iterations, Integral) and 1 <= iterations <= limits.MAX_ITERATIONS
    ):
        raise DataError(f"iterations must be a whole number from 1 to {limits.MAX_ITERATIONS:,}.")


def check_seed(seed: int) -> None:
    if not (isinstance(seed, Integral) and seed >= 0):
        raise DataError("seed must be a whole number from 0 up.")


def check_thetas(thetas: Iterable[tuple[str, float]]) -> None:
    if not all(isinstance(value, Real) and abs(value) < 1e50 for _, value in thetas):
        raise DataError("Each theta must be a number, between -1e50 and 1e50.")
