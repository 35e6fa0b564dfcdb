"""Give every column its type, with the whole file and any training table as evidence."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.column import Cells, Reading
from linreg.reading.cells.dates import Dates
from linreg.reading.cells.durations import read_durations
from linreg.reading.cells.kinds import likely_kind, read_booleans, read_stored, stored_kind
from linreg.reading.cells.markers import ask_about_stand_ins
from linreg.reading.cells.marks import ask_for_mark, mark_by_size, proven_mark
from linreg.reading.cells.numbers import Numbers
from linreg.reading.cells.numeric_dates import detect_numeric_dates
from linreg.reading.cells.value_labels import mark_nonresponse
from linreg.reading.grid import Grid
from linreg.reading.options import Options
from linreg.reading.receipt import Receipt, by_column
from linreg.reading.spelling import CellKind, Mark, attach

_ROWS_WORTH_THREADS = 20_000
# Programs write the files with these separators, and programs write decimal points.
_PROGRAMS_SEPARATORS = ("|", " ", "aligned")

Survey = Numbers | Dates | Reading


def typed_frame(
    grid: Grid, headings: dict[str, str], separator: str | None, options: Options
) -> tuple[pd.DataFrame, Receipt]:
    """`headings` maps each column's name to the one that the file gave it."""
    stored = [None] * len(headings) if grid.stored is None else grid.stored.T
    columns = [
        Cells(*names, cells, stored[at], grid.lines, options, grid.raw.get(at))
        for at, (names, cells) in enumerate(zip(headings.items(), grid.columns, strict=True))
    ]
    nonresponse_questions = mark_nonresponse(columns, grid, options)
    each = partial(_each, in_threads=len(grid.lines) >= _ROWS_WORTH_THREADS)
    surveys = each(_survey, columns, map(grid.declared.get, range(len(columns))))
    numbers = [survey for survey in surveys if isinstance(survey, Numbers)]
    marks, assumed = _decimal_marks(numbers, separator, options)
    orders = _date_orders([survey for survey in surveys if isinstance(survey, Dates)], options)

    def finish(survey: Survey) -> Reading:
        if isinstance(survey, Numbers):
            return survey.read(marks[survey])
        return survey.read(orders[survey]) if isinstance(survey, Dates) else survey

    values, spellings = {}, {}
    used_marks = [marks[survey] for survey in numbers if survey.evidence.has_marks]
    usual_mark = options.decimal or max(
        sorted(set(used_marks), reverse=True), key=used_marks.count, default=None
    )
    for column, (cells, spelling) in zip(columns, each(finish, surveys), strict=True):
        if column.like and column.like.kind == spelling.kind:
            spelling = column.like
        elif spelling.kind == "number":
            spelling = replace(
                spelling, decimal=spelling.decimal or usual_mark, decimal_assumed=column.name in assumed
            )
        values[column.name], spellings[column.name] = cells, spelling
    frame = pd.DataFrame(values, copy=False)
    attach(frame, spellings)

    receipt = Receipt(by_column({column.name: column.remarks for column in columns}))
    for question in (question for column in columns for question in column.questions):
        if question.option == "units" or all(asked.option != question.option for asked in receipt.questions):
            receipt.ask(question)
    for question in nonresponse_questions + ask_about_stand_ins(columns, spellings, options):
        receipt.ask(question)
    return frame, receipt


def _each(work: Callable[..., Any], *arguments: Iterable[Any], in_threads: bool) -> list[Any]:
    if not in_threads:
        return list(map(work, *arguments, strict=False))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow and NumPy release the interpreter lock.
        return list(pool.map(work, *arguments))


def _survey(column: Cells, declared: CellKind | None) -> Survey:
    is_unused = column.options.like is not None and not column.like
    if not (column.wanted or declared or is_unused) and column.is_numeric and detect_numeric_dates(column):
        return Dates(column)
    stored = stored_kind(column.given)
    may_be_rescaled = column.like and column.like.largest_percentage
    if stored and column.wanted in (None, stored) and not may_be_rescaled:
        return read_stored(column, stored)
    kind = column.wanted or ("text" if is_unused else declared or likely_kind(column))
    readers: dict[CellKind, Callable[[Cells], Survey]] = {
        "number": Numbers,
        "date": Dates,
        "boolean": read_booleans,
        "duration": read_durations,
        "text": Cells.as_text,
    }
    return readers[kind](column)


def _decimal_marks(
    surveys: list[Numbers], separator: str | None, options: Options
) -> tuple[dict[Numbers, Mark], set[str]]:
    """Each column's mark: by the user, its own cells, training, the other columns, or else by habit.

    Also the names of the columns where it was habit.
    """
    file = [survey.evidence for survey in surveys]
    differs_from_training = any(
        like.decimal not in (None, survey.evidence.leaning)
        for survey in surveys
        if (like := survey.column.like) and any(survey.evidence.proof.values())
    )
    marks, assumed = {}, set()
    for survey in surveys:
        column, own = survey.column, survey.evidence
        if not own.doubtful:
            marks[survey] = own.leaning
            continue
        usual = _usual_mark(survey, separator)
        trained = column.like.decimal if column.like and not differs_from_training else None
        mark = options.decimal or trained or proven_mark(own, [own], usual) or proven_mark(own, file, usual)
        if mark is None:
            if usual is None or any(evidence.proof[","] for evidence in file):
                line = column.lines[pc.index(survey.numerals.figures, own.example).as_py()]
                is_continental = separator == ";" or any(evidence.proof[","] for evidence in file)
                raise ask_for_mark(column.name, line, own.example, "," if is_continental else ".")
            mark = usual
            assumed.add(column.name)
        marks[survey] = mark
    return marks, assumed


def _usual_mark(survey: Numbers, separator: str | None) -> Mark | None:
    example, currencies = survey.evidence.example, {affix.currency for affix in survey.numerals.affixes}
    stored = survey.column.cells.filter(survey.column.stored).drop_null()
    if len(stored) and (mark := mark_by_size(example, stored.cast(pa.float64()).to_numpy())):
        return mark
    if "€" in currencies and "." in example:  # 1.250 € is more often a thousand euros than one.
        return None
    if currencies & {"$", "£"} and "," in example:
        return "."
    return "." if separator == "," or (separator in _PROGRAMS_SEPARATORS and "." in example) else None


def _date_orders(surveys: list[Dates], options: Options) -> dict[Dates, bool | None]:
    """Whether the day comes first: by the column itself, the user, training, other columns or spacing."""
    proven = {survey.proven_order for survey in surveys} - {None}
    by_others = proven.pop() if len(proven) == 1 else None
    differs_from_training = any(
        like.day_first not in (None, survey.proven_order)
        for survey in surveys
        if (like := survey.column.like) and survey.proven_order is not None
    )
    orders = {}
    for survey in surveys:
        like = survey.column.like
        trained = like.day_first if like and not differs_from_training else None
        opinions = (survey.proven_order, options.day_first, trained, by_others, survey.evenly_spaced_order)
        orders[survey] = next((order for order in opinions if order is not None), None)
    return orders
