"""What a single cell looks like, for finding the table in a file before any column has a type."""

import re

from linreg.reading.cells.affixes import read_affix
from linreg.reading.cells.patterns import (
    ACCOUNTING_ZERO,
    DATE,
    FALSE_WORDS,
    FIGURES,
    GAPS,
    NUMBER_PARTS,
    TRUE_WORDS,
)

VALUE_LOOKS = frozenset({"number", "date", "boolean"})
_WHOLE_CELL = {
    "date": re.compile(DATE, re.IGNORECASE),
    "boolean": re.compile("|".join(TRUE_WORDS + FALSE_WORDS), re.IGNORECASE),
    "number": re.compile(ACCOUNTING_ZERO, re.IGNORECASE),
}
_PARTS = re.compile(NUMBER_PARTS, re.IGNORECASE)
_FIGURES = re.compile("|".join(FIGURES.values()), re.IGNORECASE)
_LONGEST_VALUE = 60


def look_of(cell: str) -> str:
    """One of VALUE_LOOKS, "measure" (a number with a unit), "gap" or "label", for a trimmed cell."""
    if cell.removeprefix("-").replace(".", "", 1).isdecimal():
        return "number"
    if not cell or cell.lower() in GAPS:
        return "gap"
    if len(cell) >= _LONGEST_VALUE:
        return "label"
    for look, pattern in _WHOLE_CELL.items():
        if pattern.fullmatch(cell):
            return look
    parts = _PARTS.fullmatch(cell)
    if (
        parts
        and _FIGURES.fullmatch(parts["figures"])
        and (affix := read_affix(parts["before"], parts["after"]))
    ):
        return "number" if affix.measure in ("", "%") else "measure"
    return "label"


def has_values(row: list[str]) -> bool:
    return any(look_of(cell) in VALUE_LOOKS for cell in row)
