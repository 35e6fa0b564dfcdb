"""The overrides of `read_table`, checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any, get_args

from linreg.errors import DataError
from linreg.reading.spelling import CellKind, Mark, Spelling
from linreg.several import several
from linreg.text import match_key

# In order of preference: a comma or a space is more often part of a cell than the others are.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "pipes", ",": "commas", " ": "white space"}
ALIGNED = "aligned"
EVERY_COLUMN = "*"


@dataclass(frozen=True)
class Options:
    separator: str | None = None
    decimal: Mark | None = None
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | int | None = None
    block: int | str | None = None
    skip_rows: tuple[int, ...] = ()
    keep_totals: bool | None = None
    keep_hidden: bool | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    types: Mapping[str, CellKind] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    missing: Mapping[str, list[str]] = field(default_factory=dict)
    day_first: bool | None = None
    first_year: int | None = None
    like: Mapping[str, Spelling] | None = None

    def __post_init__(self) -> None:
        flag = (True, False)
        rules = {
            "separator": (
                self.separator in (*SEPARATORS, ALIGNED),
                'a comma, semicolon, tab, pipe, space or "aligned"',
            ),
            "decimal": (self.decimal in get_args(Mark), "a point or a comma"),
            "encoding": (
                isinstance(self.encoding, str) and self.encoding.isprintable(),
                "a name such as utf-8",
            ),
            "header_row": (_is_count(self.header_row), "a line number, or 0 for no header"),
            "sheet": (isinstance(self.sheet, str) or _is_count(self.sheet), "a name, or a position from 0"),
            "block": (self.block == "all" or _is_count(self.block), 'a position from 0, or "all"'),
            "skip_rows": (all(map(_is_count, self.skip_rows)), "a list of line numbers"),
            "keep_totals": (self.keep_totals in flag, "True or False"),
            "keep_hidden": (self.keep_hidden in flag, "True or False"),
            "names": (
                _maps_to_text(self.names) and all(map(str.strip, self.names.values())),
                "a new name for each column named",
            ),
            "types": (
                _maps_to_text(self.types) and set(self.types.values()) <= set(get_args(CellKind)),
                '"number", "text", "date", "boolean" or "duration" for each column named',
            ),
            "units": (_maps_to_text(self.units), "a unit for each column named"),
            "day_first": (self.day_first in flag, "True or False"),
            "first_year": (self.first_year in range(1700, 2200), "a year such as 1950"),
        }
        for name, (is_valid, expected) in rules.items():
            if not is_valid and (value := getattr(self, name)) is not None:
                raise DataError(f"{name} must be {expected}, not {value!r:.80}.")

    @cached_property
    def _loosely(self) -> dict[str, dict[str, Any]]:
        return {
            option: {match_key(name): value for name, value in (getattr(self, option) or {}).items()}
            for option in ("names", "types", "units", "missing", "like")
        }

    def of(self, option: str, *names: str) -> Any:
        """An option's value for the column with one of these names, whatever its letter case and spaces."""
        exactly, loosely = getattr(self, option) or {}, self._loosely[option]
        values = (exactly.get(name, loosely.get(match_key(name))) for name in names)
        return next((value for value in values if value is not None), None)


def markers_by_column(missing: Any) -> dict[str, list[str]]:
    """`missing` may be one marker, a list of them, or a list for each column."""
    given = missing if isinstance(missing, Mapping) else {EVERY_COLUMN: missing}
    markers = {
        str(name): [str(marker).strip() for marker in several(listed) if marker is not None]
        for name, listed in given.items()
    }
    return {name: listed for name, listed in markers.items() if listed or name != EVERY_COLUMN}


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0


def _maps_to_text(value: object) -> bool:
    return isinstance(value, Mapping) and all(isinstance(text, str) for text in value.values())
