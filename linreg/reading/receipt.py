"""The receipt: sentences and questions for the analyst, bounded in number and length."""

from dataclasses import dataclass, field

import numpy as np

from linreg.reading.table import Question
from linreg.text import counted, listed

_MOST_NOTES = 40
_MOST_QUESTIONS = 8


@dataclass
class Receipt:
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes.append(text)

    def skipped(self, what: str, lines: np.ndarray | list[int]) -> None:
        if len(lines):
            self.note(f"Skipped {what}: {on_lines(lines)}.")

    def ask(self, question: Question) -> None:
        if len(self.questions) < _MOST_QUESTIONS:
            self.questions.append(question)

    def include(self, other: Receipt) -> None:
        self.notes += other.notes
        for question in other.questions:
            self.ask(question)

    def sentences(self) -> list[str]:
        """The questions too, since a script may print nothing but the notes."""
        texts = [question.text for question in self.questions] + self.notes
        if len(texts) <= _MOST_NOTES:
            return texts
        return [*texts[: _MOST_NOTES - 1], f"{len(texts) - _MOST_NOTES + 1:,} more notes are not shown."]


def quoted(cell: object) -> str:
    text = " ".join(str(cell).split())
    return f'"{text[:39]}…"' if len(text) > 40 else f'"{text}"'


def on_lines(lines: np.ndarray | list[int]) -> str:
    """Such as "line 4" or "lines 4, 7, 9 and 12 more"."""
    first = [str(line) for line in lines[:3]]
    rest = [f"{len(lines) - 3:,} more"] if len(lines) > 3 else []
    return f"{'line' if len(lines) == 1 else 'lines'} {listed(first + rest)}"


def size(rows: int, columns: int) -> str:
    return f"{counted(rows, 'row')} × {counted(columns, 'column')}"


def by_column(remarks: dict[str, list[str]]) -> list[str]:
    """One sentence for each distinct remark, naming the columns that share it."""
    columns: dict[str, list[str]] = {}
    for name, column_remarks in remarks.items():
        for remark in column_remarks:
            columns.setdefault(remark, []).append(quoted(name))
    return [f"In {listed(names)}, {remark}." for remark, names in columns.items()]
