"""Wherever a list is expected, one item will do."""

from typing import Any

import pandas as pd


def several(given: Any) -> tuple[Any, ...]:
    return tuple(given) if pd.api.types.is_list_like(given) else (given,)
