"""Whether the point or the comma is a column's decimal mark."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.numerals import OTHER_MARK, Numerals, are_whole
from linreg.reading.cells.patterns import FIGURES
from linreg.reading.grid import contains, mask, matches, sample
from linreg.reading.receipt import quoted
from linreg.reading.spelling import Mark
from linreg.reading.table import AmbiguousFile, Question

_READS_BOTH_WAYS = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_MARK_NAMES = {".": "Decimal point", ",": "Decimal comma"}


@dataclass(frozen=True)
class Evidence:
    proof: dict[Mark, int] = field(default_factory=lambda: {".": 0, ",": 0})  # Cells that need each mark.
    doubtful: int = 0  # Cells such as 1,234, whose value depends on the mark.
    example: str = ""
    has_groups: bool = False  # Whether some proof has a thousands mark, as 1,234,567 and 1,234.5 do.

    @property
    def has_marks(self) -> bool:
        return bool(self.doubtful or any(self.proof.values()))

    @property
    def leaning(self) -> Mark:
        return "," if self.proof[","] > self.proof["."] else "."


def weigh(figures: pa.ChunkedArray, plain: np.ndarray | None) -> Evidence:
    """A sample settles most columns. Where it is silent or split, every cell is heard."""
    seen = sample(figures)
    evidence = _weigh_all(seen, plain is not None)
    fewer, more = sorted(evidence.proof.values())
    is_settled = len(seen) + figures.null_count == len(figures) or (fewer == 0 and more > len(seen) / 20)
    if plain is not None and not evidence.has_marks:  # Whole numbers are quicker to check than their text.
        is_settled = is_settled or are_whole(plain)
    return evidence if is_settled else _weigh_all(figures, plain is not None)


def _weigh_all(figures: pa.ChunkedArray, are_plain: bool) -> Evidence:
    if not (contains(figures, ".") or (not are_plain and contains(figures, ","))):
        return Evidence()
    both = matches(figures, _READS_BOTH_WAYS)
    doubtful, others = figures.filter(both), figures.filter(~both)
    if are_plain:
        point, comma = mask(pc.match_substring(others, ".")), np.zeros(len(others), bool)
    else:
        point, comma = matches(others, FIGURES["."]), matches(others, FIGURES[","])
    proof: dict[Mark, int] = {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}
    if not len(doubtful):
        return Evidence(proof)
    has_groups = (matches(others, ".*[.,][0-9]{3}[.,].*") & (point | comma)).any()
    return Evidence(proof, len(doubtful), doubtful[0].as_py(), bool(has_groups))


def proven_mark(own: Evidence, witnesses: list[Evidence], usual: Mark | None) -> Mark | None:
    """The mark that the witnesses' cells prove for a column's doubtful ones, if they do."""
    proof = {mark: sum(witness.proof[mark] for witness in witnesses) for mark in OTHER_MARK}
    for mark, other in OTHER_MARK.items():
        # One odd cell is too little to multiply a whole column by a thousand.
        is_safe = mark == usual or mark in own.example or own.has_groups
        if proof[mark] > 10 * proof[other] and (is_safe or 20 * proof[mark] >= own.doubtful):
            return mark
    return None


def mark_by_size(figures: str, stored: np.ndarray) -> Mark | None:
    """The mark that puts a cell of text, such as 303.872(P), among the numbers that a workbook stores."""
    low, high = np.abs(stored).min(), np.abs(stored).max()
    fitting = [mark for mark, value in _readings(figures).items() if low / 10 <= abs(value) <= high * 10]
    return fitting[0] if len(fitting) == 1 else None


def _readings(figures: str) -> dict[Mark, float]:
    return {mark: Numerals(pa.chunked_array([[figures]])).values(mark)[0] for mark in OTHER_MARK}


def ask_for_mark(name: str, line: int, figures: str, likelier: Mark) -> AmbiguousFile:
    readings = _readings(figures)
    text = (
        f"{quoted(figures)} on line {line}, in {quoted(name)}, is {readings['.']:g} with a decimal point and "
        f"{readings[',']:g} with a decimal comma, and nothing else in the file settles which. "
        "Choose the decimal mark."
    )
    choices: dict[str, object] = {
        f"{_MARK_NAMES[mark]}: {figures} is {readings[mark]:g}": mark
        for mark in (likelier, OTHER_MARK[likelier])
    }
    return AmbiguousFile(Question(text, "decimal", choices))
