"""A column of numbers, from its cells to its values."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.affixes import Affix, is_currency
from linreg.reading.cells.column import Cells, Reading
from linreg.reading.cells.marks import weigh
from linreg.reading.cells.numerals import (
    OTHER_MARK,
    Numerals,
    are_whole,
    marker_values,
    take_apart,
    with_letters_as_flags,
)
from linreg.reading.cells.patterns import FALSE_WORDS, MINUS, TRUE_WORDS
from linreg.reading.cells.units import settle_units
from linreg.reading.grid import blanked, contains, mask, matches, sample
from linreg.reading.receipt import on_lines, quoted
from linreg.reading.spelling import Mark, are_fractions
from linreg.reading.table import Question
from linreg.text import listed, words

FRACTION = "fraction"  # A value for `units`: bare numbers are shares of 1, in a column of percentages.
_CODE_WORDS = {"code", "fips", "id", "zip", "dept", "department"}
_MOST_SYMBOLS = 24


class Numbers:
    """Read in two steps, since the other columns are evidence for the decimal mark."""

    def __init__(self, column: Cells) -> None:
        self.column = column
        like = column.like
        among_amounts = bool(
            like and (is_currency(like.unit) or any(to[:1] == "E" for _, to in like.symbols))
        )
        typed = blanked(column.cells, column.stored)
        is_plain = column.plain is not None
        numerals = Numerals(typed, plain=column.plain) if is_plain else take_apart(typed, among_amounts)
        self.numerals = with_letters_as_flags(numerals, len(column.cells) - column.cells.null_count)
        self.evidence = weigh(self.numerals.figures, self.numerals.plain)

    def read(self, mark: Mark) -> Reading:
        column, numerals = self.column, self.numerals
        units = settle_units(column, numerals)
        if units is None:
            return column.as_text()
        is_plain = column.plain is not None and (mark == "." or not self.evidence.doubtful)
        values = column.plain if column.plain is not None and is_plain else self._values(mark)
        is_whole = are_whole(values)
        if is_whole and not column.wanted and not column.stored.all() and _holds_codes(column, values):
            column.remarks.append("the digits look like codes, so they are kept as text")
            return column.as_text()
        unread = ~np.isfinite(values)
        if not is_plain and not column.accepts(unread, "number"):
            return column.as_text()

        unread |= numerals.having(units.foreign)
        if column.missing:
            unread |= np.isin(values, marker_values(column.missing, mark))
        if unread.any():
            values = np.where(unread, np.nan, values)
        values, fractions = self._with_percentages(values)
        affixes = [
            affix for affix, count in numerals.counts().items() if count and affix not in units.foreign
        ]
        seen = sample(numerals.figures)
        grouped = not is_plain and contains(seen, OTHER_MARK[mark])
        if not is_plain:
            column.remarks += _describe(
                affixes, mark == "," and contains(seen, ","), grouped, mark, fractions
            )
            column.remarks += ["a dash beside a currency sign is 0"] if numerals.has_dashes else []
        if units.question:
            column.questions.append(units.question)
        column.note_missing(unread)
        if column.written.null_count == len(values):
            column.remarks.append("every cell is empty")

        in_percent = units.unit == "%" and not fractions
        spelling = column.spelling(
            "number",
            decimal=mark if self.evidence.has_marks else None,
            grouped=grouped,
            unit=units.unit,
            symbols=_symbols(affixes, seen, numerals.has_dashes) if not is_plain else (),
            fractions=fractions,
            largest_percentage=float(np.fmax.reduce(np.abs(values), initial=0)) if in_percent else 0.0,
        )
        fits = (
            not unread.any()
            and (is_whole if is_plain else are_whole(values))
            and max(values.max(), -values.min()) <= 2**53
        )
        return values.astype(np.int64) if fits else values, spelling

    def _values(self, mark: Mark) -> np.ndarray:
        column, numerals = self.column, self.numerals
        values = numerals.values(mark)
        rest = np.isnan(values) & mask(numerals.figures.is_valid())
        if rest.any() and not self.evidence.doubtful:  # Both 1.5 and 1,5 have only one reading.
            values[rest] = numerals.values(OTHER_MARK[mark])[rest]
            if (mixed := rest & ~np.isnan(values)).any():
                column.remarks.append(f"the decimal mark changes on {on_lines(column.lines[mixed])}")
        values[column.stored] = column.cells.filter(column.stored).cast(pa.float64()).to_numpy()
        if column.wanted:
            values[column.is_in(TRUE_WORDS)], values[column.is_in(FALSE_WORDS)] = 1, 0
        return values

    def _with_percentages(self, values: np.ndarray) -> tuple[np.ndarray, bool]:
        """Put cells such as 42% on one scale with the bare numbers. Is it a scale of fractions?"""
        column = self.column
        is_percent = self.numerals.having({affix for affix in self.numerals.affixes if affix.unit == "%"})
        if column.like:
            fractions = column.like.fractions
        elif is_percent.any():
            bare = np.abs(values[~is_percent & ~np.isnan(values)])
            is_minority = is_percent.sum() <= len(bare) or column.stored.any()
            fractions = bool(is_minority and 0 < bare.max(initial=0) <= 1)
        else:
            fractions = are_fractions(values)
        if fractions and is_percent.any():
            return np.where(is_percent, values / 100, values), True
        if _holds_stored_fractions(column, values):
            return np.where(column.stored, np.round(100 * values, 10), values), False
        return values, fractions


def _holds_stored_fractions(column: Cells, values: np.ndarray) -> bool:
    """Whether a spreadsheet's 0.92 stands for the 92% that the training table wrote. Asks if unsure."""
    if not (column.like and column.like.largest_percentage and column.stored.any()):
        return False
    if chosen := column.option("units"):
        return bool(chosen == FRACTION)
    largest = float(np.fmax.reduce(np.abs(values[column.stored]), initial=0))
    is_likely = largest <= column.like.fraction_limit
    if 0 < largest <= 10:
        readings = [(f"{largest:g} is {100 * largest:g}%", FRACTION), (f"{largest:g} is {largest:g}%", "%")]
        choices: dict[str, object] = {
            label: {**column.options.units, column.name: unit}
            for label, unit in (readings if is_likely else reversed(readings))
        }
        text = (
            f"{quoted(column.name)} had percent signs in training. Here it holds bare numbers up to "
            f"{largest:g}, and a spreadsheet stores 50% as 0.5."
        )
        column.questions.append(Question(text, "units", choices, next(iter(choices))))
    return is_likely


def _holds_codes(column: Cells, values: np.ndarray) -> bool:
    """Whether whole numbers are labels: padded with zeros to one length, or too long for a float."""
    cells = column.cells
    if np.fmax.reduce(values) >= 2**53 and matches(sample(cells), "[0-9]{16,}").mean() > 0.9:
        return True
    is_padded = mask(pc.starts_with(cells, "0")) & (values >= 1)
    padded = cells.filter(is_padded) if is_padded.any() else cells[:0]
    if not matches(padded, "[0-9]+").any():
        return False
    width = pc.max(pc.binary_length(padded)).as_py()
    if width == 2 and _CODE_WORDS.isdisjoint(words(column.name)):  # Hours, days and months are padded so.
        return False
    return bool(width >= np.median(pc.binary_length(sample(cells)).to_numpy()))


def _describe(affixes: list[Affix], has_comma: bool, grouped: bool, mark: Mark, fractions: bool) -> list[str]:
    def distinct(part: str) -> list[str]:
        return sorted({getattr(affix, part) for affix in affixes} - {""})

    currencies, measures = distinct("currency"), [quoted(unit) for unit in distinct("measure") if unit != "%"]
    multiples = sorted({f"{affix.multiple} is {10**affix.power:,}" for affix in affixes if affix.multiple})
    flags, has_percent = [quoted(flag) for flag in distinct("flag")], "%" in distinct("measure")
    remarks = {
        "the comma is the decimal mark": has_comma,
        f"{quoted(OTHER_MARK[mark])} marks thousands": grouped,
        "percentages are read as written: 42% is 42": has_percent and not fractions,
        "other numbers are fractions, so a percentage such as 42% is 0.42": has_percent and fractions,
        "numbers in brackets are negative": "(" in distinct("negative"),
        "a minus after a number makes it negative": "after" in distinct("negative"),
        _dropped("currency sign", currencies): bool(currencies),
        _dropped("unit", measures): bool(measures),
        _dropped("flag", flags): bool(flags),
        listed(multiples): bool(multiples),
    }
    return [remark for remark, applies in remarks.items() if applies]


def _symbols(affixes: list[Affix], figures: pa.ChunkedArray, has_dashes: bool) -> tuple[tuple[str, str], ...]:
    """What to replace in such a cell, once its spaces are gone, to leave a bare number."""
    plain_forms: dict[str, str] = {}
    for affix in affixes:
        plain_forms |= dict.fromkeys([affix.currency, affix.measure, affix.flag], "")
        plain_forms[affix.multiple] = f"E{affix.power}"
        if affix.negative in ("(", "−", "–"):
            plain_forms |= {affix.negative: "-"} | ({")": ""} if affix.negative == "(" else {})
    for written in pc.unique(figures).to_pylist():
        plain_forms |= dict.fromkeys(re.findall(f"['’]|[.,]{MINUS}+$", written), "")
    if has_dashes:
        plain_forms["-"] = "0"  # Only where nothing else is left of the cell.
    symbols = [("".join(symbol.split()), to) for symbol, to in plain_forms.items() if symbol]
    return tuple(sorted(set(symbols), key=lambda pair: (-len(pair[0]), pair))[:_MOST_SYMBOLS])


def _dropped(noun: str, marks: list[str]) -> str:
    return (
        f"the {noun}s {listed(marks)} were dropped"
        if len(marks) > 1
        else f"the {noun} {listed(marks)} was dropped"
    )
