"""What reading a file gives back."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.reading.spelling import Spelling, spellings_of


@dataclass(frozen=True)
class Layout:
    """The settings that were used; None where one does not apply to the format."""

    format: str  # "text", "workbook", "parquet", "json", "arff", "stata", "spss" or "sas"
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None  # 0 for no header
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    block: int | str | None = None  # None where there is one block only.


@dataclass(frozen=True)
class Question:
    """Something that the file leaves open.

    Each choice is a label and a value for `read_table`'s `option`. The likelier one comes first.
    """

    text: str
    option: str
    choices: dict[str, object]
    assumed: str | None = None  # The label of the choice that the table follows meanwhile.


@dataclass(frozen=True)
class ReadErrors:
    """The file lines whose values are missing because they could not be read, not because they were blank."""

    unreadable_lines: dict[str, np.ndarray] = field(default_factory=dict)  # By column name.
    malformed_lines: dict[int, np.ndarray] = field(default_factory=dict)  # By their wrong field count.


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    notes: list[str]
    lines: np.ndarray  # The file line or sheet row of each row of the frame.
    layout: Layout
    questions: list[Question]
    headings: dict[str, str]  # Each column's name before any renaming.
    sheets: dict[str, str]  # Each sheet's size, in words.
    blocks: dict[int | str, str]  # Each value for `block`, with that table's place and size.
    written: pd.DataFrame | None = None  # With `like`: every cell as the file has it.
    read_errors: ReadErrors = field(default_factory=ReadErrors)  # Filled with `like`.

    @property
    def spellings(self) -> dict[str, Spelling]:
        return spellings_of(self.frame)


class AmbiguousFile(DataError):
    """The file cannot be read until `question` is answered."""

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self.question = question

    def __str__(self) -> str:
        return self.question.text
