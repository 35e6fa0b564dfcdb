"""One column's cells, what the user has said about them, and the remarks made while reading them."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.numerals import plain_numbers
from linreg.reading.cells.patterns import GAPS, SPREADSHEET_ERRORS
from linreg.reading.grid import blanked, mask, matches
from linreg.reading.options import EVERY_COLUMN, Options
from linreg.reading.receipt import on_lines, quoted
from linreg.reading.spelling import CellKind, Spelling
from linreg.reading.table import Question
from linreg.text import counted, listed

_STRAY_SHARE = 0.1
MOST_STAND_INS = 4
FEW_LEVELS = 12

Reading = tuple[Any, Spelling]  # A column's values, and how they were written.


class Cells:
    def __init__(
        self,
        name: str,
        heading: str,
        given: pa.ChunkedArray,
        stored: np.ndarray | None,
        lines: np.ndarray,
        options: Options,
        raw: pa.ChunkedArray | None = None,
    ) -> None:
        """`raw` is the column as the file stores it, if the format's reader decoded that to `given`."""
        self.name, self.heading, self.lines, self.options = name, heading, lines, options
        self.like: Spelling | None = self.option("like")
        self.wanted: CellKind | None = self.option("types") or (self.like.kind if self.like else None)
        self.uses_utc = self.like is not None and self.like.clock == "utc"
        self.has_time_zone = raw is not None and pa.types.is_timestamp(raw.type)
        if raw is not None and (self.uses_utc if self.has_time_zone else self.wanted == "number"):
            given = raw
        self.given = given
        is_number = pa.types.is_integer(given.type) or pa.types.is_floating(given.type)
        self.stored = np.full(len(given), is_number) if stored is None else stored
        self.missing = (
            *options.missing.get(EVERY_COLUMN, ()),
            *(self.option("missing") or ()),
            *(self.like.missing if self.like else ()),
        )
        self.stand_ins: np.ndarray | None = None  # The cells where a word takes the place of a value.
        self.remarks: list[str] = []
        self.questions: list[Question] = []

    def option(self, option: str) -> Any:
        return self.options.of(option, self.name, self.heading)

    @cached_property
    def plain(self) -> np.ndarray | None:
        """The values, if every cell is a number as programs write them. Such cells need no tidying."""
        return plain_numbers(self.given) if self.given.type == pa.string() else None

    @property
    def is_numeric(self) -> bool:
        """Whether the column has a numeric type, or is text of plain numbers."""
        data_type = self.given.type
        return self.plain is not None or pa.types.is_integer(data_type) or pa.types.is_floating(data_type)

    @cached_property
    def written(self) -> pa.ChunkedArray:
        """The cells, trimmed."""
        if self.plain is not None:
            return self.given
        cells = pc.utf8_trim(self.given.cast(pa.string()), " \t\n\r\u00a0\u202f\u3000\u200b\ufeff")
        return blanked(cells, mask(pc.equal(cells, "")))

    @cached_property
    def cells(self) -> pa.ChunkedArray:
        """The cells that may hold a value: no gap words or markers, and no full-width forms."""
        if self.plain is not None:
            return self.given
        cells = blanked(self.written, self.is_in([*GAPS, *map(str.lower, self.missing)]))
        if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
            return cells
        return pc.if_else(matches(cells, "[ -~！-～]+"), pc.utf8_normalize(cells, "NFKC"), cells)

    def is_in(self, words: Iterable[str]) -> np.ndarray:
        return mask(pc.is_in(self._lowered, pa.array(list(words), pa.string())))

    @cached_property
    def _lowered(self) -> pa.ChunkedArray:
        return pc.ascii_lower(self.written)

    def spelling(self, kind: CellKind, **details: Any) -> Spelling:
        heading = "" if self.heading == self.name else self.heading
        return Spelling(kind, heading, tuple(dict.fromkeys(self.missing)), **details)

    def as_text(self) -> Reading:
        unwanted = mask(pc.is_in(self.written, pa.array([*SPREADSHEET_ERRORS, *self.missing])))
        self.note_missing(unwanted)
        texts = pd.array(blanked(self.written, unwanted), dtype="str")
        if pa.types.is_dictionary(self.given.type):  # The file declares the order of the levels.
            codes = self.given.combine_chunks().indices.fill_null(0).to_numpy()
            levels = texts[np.argsort(codes, kind="stable")].dropna().unique()
            return pd.Categorical(texts, levels, ordered=True), self.spelling("text")
        return texts, self.spelling("text")

    def accepts(self, unread: np.ndarray, kind: CellKind) -> bool:
        """Whether the cells that could not be read are few enough to count as missing."""
        strays = unread & mask(self.cells.is_valid())
        count, filled = strays.sum(), len(self.cells) - self.cells.null_count
        # Among a handful of distinct numbers, a recurring "2B" or "Studio" is a level, not a slip.
        are_levels = count > max(2, filled / 100) and len(pc.unique(self.cells.filter(~unread))) <= FEW_LEVELS
        if self.wanted or (count <= min(max(2, _STRAY_SHARE * filled), filled / 2) and not are_levels):
            return True
        # A word or two that recur among many different values stand in for one: POA, T for a trace, [x].
        distinct = len(pc.unique(self.cells.filter(strays)))
        if not are_levels and distinct <= min(MOST_STAND_INS, count / 2):
            self.stand_ins = strays
            return True
        self.remarks.append(f"too many cells are not {kind}s, so the column is text: {self.cite(strays)}")
        return False

    def note_missing(self, unread: np.ndarray) -> None:
        if unread.any() and (lost := unread & mask(self.written.is_valid())).any():
            verb = "counts" if lost.sum() == 1 else "count"
            self.remarks.append(f"{counted(int(lost.sum()), 'cell')} {verb} as missing: {self.cite(lost)}")

    def cite(self, rows: np.ndarray) -> str:
        cells = pc.unique(self.written.filter(rows)[:1000])[:3].to_pylist()
        return f"{listed([quoted(cell) for cell in cells])} on {on_lines(self.lines[rows])}"
