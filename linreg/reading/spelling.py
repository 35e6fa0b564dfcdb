"""What a column's cells meant in one table, kept so that later cells can mean the same."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

CellKind = Literal["number", "text", "date", "boolean", "duration"]
Mark = Literal[".", ","]
EpochUnit = Literal["D", "s", "ms", "us", "ns"]  # "D" is a spreadsheet's serial number; the rest, Unix time.
UNITS_PER_DAY: dict[EpochUnit, float] = {"D": 1, "s": 86_400, "ms": 864e5, "us": 864e8, "ns": 864e11}
SERIAL_OF_1970 = 25_569
_ATTRIBUTE = "linreg.spellings"


@dataclass(frozen=True)
class Spelling:
    kind: CellKind = "number"
    heading: str = ""  # The name in the file, if the column was renamed.
    missing: tuple[str, ...] = ()

    decimal: Mark | None = None  # None where the table gave no sign of it.
    decimal_assumed: bool = False  # Cells such as 1.250 were read by habit, with no proof.
    grouped: bool = False  # Whether thousands were marked.
    unit: str = ""
    symbols: tuple[tuple[str, str], ...] = ()  # What stood beside the digits, and its plain form: K is E3.
    fractions: bool = False  # Whether 42% is 0.42 here, and not 42.
    largest_percentage: float = 0.0

    day_first: bool | None = None
    date_separator: str | None = None  # Between day, month and year; empty in 20240315.
    first_year: int | None = None  # Years of two digits lie in the century that starts here.
    is_period: bool = False  # Whether cells such as Jan-10 or 1990Q1 were read as their first day.
    epoch_unit: EpochUnit | None = None  # For dates that were written as numbers.
    # For times with a UTC offset: "local" drops the offset, and "utc" subtracts it, as in model files of
    # version 5 or earlier. None if the table had no such time; later ones are then local.
    clock: Literal["local", "utc"] | None = None

    @property
    def fraction_limit(self) -> float:
        """A spreadsheet holds 92% as 0.92. Up to this, a bare number more likely is such a fraction."""
        return self.largest_percentage / 50


def are_fractions(values: np.ndarray) -> bool:
    sizes = np.abs(values[:1_000])
    return bool(np.count_nonzero(sizes > 1) < np.count_nonzero((sizes > 0) & (sizes <= 1)))


def attach(frame: pd.DataFrame, spellings: Mapping[str, Spelling]) -> None:
    """As JSON text, because pandas deep-copies a frame's attributes in every operation, and saves them."""
    usual = vars(Spelling())
    frame.attrs[_ATTRIBUTE] = json.dumps(
        {
            name: {field: value for field, value in vars(spelling).items() if value != usual[field]}
            for name, spelling in spellings.items()
        }
    )


def spellings_of(frame: pd.DataFrame) -> dict[str, Spelling]:
    """Empty for a frame that does not come from `read_table`."""
    spellings = {}
    for name, fields in json.loads(frame.attrs.get(_ATTRIBUTE, "{}")).items():
        fields["missing"] = tuple(fields.get("missing", ()))
        fields["symbols"] = tuple(map(tuple, fields.get("symbols", ())))
        spellings[name] = Spelling(**fields)
    return spellings
