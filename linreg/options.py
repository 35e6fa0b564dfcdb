"""Validation of the options that users pass. Each refusal names the option and its valid values."""

from collections.abc import Collection
from numbers import Integral

import numpy as np

from linreg.errors import DataError


def check_option(name: str, value: object, is_valid: bool, expected: str) -> None:
    if not is_valid:
        raise DataError(f"{name} must be {expected}, not {value!r:.80}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    *others, last = (f'"{choice}"' for choice in choices)
    check_option(name, value, isinstance(value, str) and value in choices, f"{', '.join(others)} or {last}")


def parse_boolean(name: str, value: object, expected: str = "True or False") -> bool:
    """Return `value` as a bool. NumPy's booleans, 0 and 1 are valid; text such as "no" is not."""
    check_option(name, value, isinstance(value, Integral | np.bool_) and value in (0, 1), expected)
    return bool(value)
