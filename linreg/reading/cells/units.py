"""Which unit a column's numbers are in, when its cells name one or several."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from linreg.reading.cells.affixes import Affix, is_currency, unit_key
from linreg.reading.cells.column import FEW_LEVELS, Cells
from linreg.reading.cells.numerals import Numerals
from linreg.reading.receipt import quoted
from linreg.reading.table import Question
from linreg.text import counted, listed

ANY_UNIT = "any"
_MOST_UNITS = 5


@dataclass(frozen=True)
class Units:
    unit: str  # Empty for none.
    foreign: set[Affix]  # Those that name another unit.
    question: Question | None = None


def settle_units(column: Cells, numerals: Numerals) -> Units | None:
    """None if the words beside the numbers are no units but parts of labels, as in 2Story or 12B."""
    counts, shown = Counter[str](), {"": ""}
    for affix, count in numerals.counts().items():
        counts[unit_key(affix.unit)] += count
        shown.setdefault(unit_key(affix.unit), affix.unit)
    counts[""] += int(column.stored.sum())
    named = [key for key, count in counts.most_common() if key and count]
    chosen = column.option("units")
    if chosen == ANY_UNIT or not named:
        return Units(shown[named[0]] if named else "", set())

    # Bare numbers share a column's unit, unless they are most of it and that unit is a measure.
    commonest = named[0] if counts[named[0]] >= counts[""] or _is_implied(shown[named[0]]) else ""
    unit = shown[commonest] if chosen is None else chosen
    if chosen is None and column.like:
        unit = column.like.unit or (unit if _is_implied(unit) else "")
    foreign = {affix for affix in numerals.affixes if unit_key(affix.unit) not in ("", unit_key(unit))}
    others = numerals.having(foreign)
    if chosen is None and not column.wanted and _are_letter_codes(numerals):
        return None
    if chosen is not None or not others.any():
        return Units(unit, foreign)
    if not column.wanted and _are_labels(column, [shown[key] for key in named], others):
        return None
    rivals = [shown[key] for key in named if key != unit_key(unit)][: _MOST_UNITS - 1]
    return Units(unit, foreign, _ask(column, unit, rivals, others))


def _are_letter_codes(numerals: Numerals) -> bool:
    """Beside 25F, 34M is no 34 million."""
    affixes = [affix for affix, count in numerals.counts().items() if count]
    letters = [affix.multiple + affix.measure for affix in affixes]
    are_capitals = all(len(letter) == 1 and letter.isupper() for letter in letters)
    return (
        are_capitals and any(affix.multiple for affix in affixes) and any(affix.measure for affix in affixes)
    )


def _is_implied(unit: str) -> bool:
    """People leave a currency or percent sign off some cells and mean nothing by it."""
    return unit == "%" or is_currency(unit) or (len(unit) == 1 and not unit.isascii())


def _are_labels(column: Cells, units: list[str], others: np.ndarray) -> bool:
    filled = len(column.cells) - column.cells.null_count
    if all(map(_is_implied, units)) or others.sum() <= filled / 100:
        return False
    distinct = len(pc.unique(column.cells.drop_null()))
    are_levels = distinct <= FEW_LEVELS and filled >= 2 * distinct
    are_letters = all(len(unit) == 1 and unit.isupper() for unit in units)
    is_scattered = len(units) > _MOST_UNITS or are_letters
    return are_levels or others.sum() > filled * (0.1 if is_scattered else 0.6)


def _ask(column: Cells, unit: str, rivals: list[str], others: np.ndarray) -> Question:
    usual = f"in {quoted(unit)}" if unit else "without a unit"
    where = "In training, the numbers were" if column.like else "Most numbers are"
    text = (
        f"{quoted(column.name)} mixes units. {where} {usual}, but here "
        f"{counted(int(others.sum()), 'cell')} in {listed([quoted(rival) for rival in rivals])} "
        f"cannot be converted: {column.cite(others)}."
    )
    choices = {f"Use only the numbers {usual}": unit}
    if not column.like:
        choices |= {f"Use only the numbers in {quoted(rival)}": rival for rival in rivals}
    choices["They are all one unit"] = ANY_UNIT
    given = column.options.units
    answers: dict[str, object] = {label: {**given, column.name: value} for label, value in choices.items()}
    return Question(text, "units", answers, next(iter(answers)))
