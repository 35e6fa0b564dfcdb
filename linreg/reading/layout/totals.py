"""Which rows restate other rows. The numbers show it, in any language; labels only add evidence."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.grid import Grid, mask, matches
from linreg.reading.layout.closing import MOST_CLOSING_ROWS, Closing, find_closing, labels_of_last
from linreg.reading.layout.coincidence import Evidence
from linreg.reading.layout.signs import ANY_KIND, TOTAL, Sign, find_signs
from linreg.reading.layout.subtotals import Subtotals, find_subtotals
from linreg.reading.receipt import Receipt, on_lines, quoted
from linreg.reading.table import Question
from linreg.text import listed

_MOST_COLUMNS = 12
_HEAD_ROWS = 20_000  # A table with subtotals shows some among so many rows.
_NEAR_ROWS = 2_000
_TOTAL_LABEL = rf"\W*{TOTAL}\W*"
_SCOPED_TOTAL_LABEL = rf"\s*{TOTAL}(?:\s*:| [-–] )\s*\S.*"  # Such as "Total: Search".
_MAX_SCOPED_TOTALS = 30


@dataclass(frozen=True)
class _Candidate:
    """Rows that may be totals."""

    rows: np.ndarray  # Indices.
    is_likely: bool  # Whether to skip them by default.
    doubt: str | None = None  # The predicate of the question about them. None if they are certain.


def find_totals(grid: Grid, frame: pd.DataFrame, skip_doubtful: bool, receipt: Receipt) -> np.ndarray:
    """A mask of the rows to skip. Notes them, and asks about any that the numbers leave open."""
    names = [name for name, cells in frame.items() if cells.dtype.kind in "if"]
    skipped = np.zeros(len(frame), bool)
    if not names or len(frame) < 2:
        return skipped
    names = names[:: -(-len(names) // _MOST_COLUMNS)]
    numbers = [frame[name].to_numpy() for name in names]
    candidates: list[_Candidate] = []

    def add_candidate(candidate: _Candidate) -> None:
        candidates.append(candidate)
        skipped[candidate.rows] = candidate.is_likely or skip_doubtful

    with np.errstate(all="ignore"):
        if scoped_totals := _find_scoped_totals(grid, numbers):
            add_candidate(scoped_totals)
        row_count = int(np.count_nonzero(~skipped))
        subtotals = _subtotals(grid, frame, numbers, slice(min(row_count, _HEAD_ROWS)))
        if row_count > _HEAD_ROWS and subtotals:
            subtotals = _subtotals(grid, frame, numbers, slice(row_count))
        if subtotals:
            add_candidate(_classify_rows(grid, subtotals.rows, subtotals.evidence, names))
        for at_top in (False, True):
            rows = np.flatnonzero(~skipped)[:: -1 if at_top else 1]
            if closing := _closing(grid, frame, numbers, rows, at_top):
                if closing.is_sure:
                    add_candidate(_classify_rows(grid, rows[closing.rows], closing.evidence, names))
                elif not at_top:
                    add_candidate(
                        _Candidate(rows[closing.rows], False, "may hold statistics of the other rows")
                    )

    last_row = len(frame) - 1
    is_classified = any(last_row in candidate.rows for candidate in candidates)
    if len(frame) >= 3 and not is_classified and _is_called_total(grid):
        is_likely = len(frame) > 3 and all(
            values[-1] >= 0.9 * np.nansum(values[:-1][~skipped[:-1]]) > 0
            for values in numbers
            if values[-1] > 0
        )
        add_candidate(
            _Candidate(np.array([last_row]), is_likely, "is labelled like a total but does not add up")
        )
    if not skip_doubtful:
        _report_doubts(grid, candidates, receipt)
    receipt.skipped("the totals or statistics of other rows", grid.lines[skipped])
    return skipped


def _find_scoped_totals(grid: Grid, numbers: list[np.ndarray]) -> _Candidate | None:
    """Return the last rows, if they and no others near them have labels such as "Total: Search".

    Each sums a subset that the file need not show. They are certain if one of them sums two whole columns.
    """
    for cells in grid.columns:
        if cells.type != pa.string() or not matches(cells[-1:], _SCOPED_TOTAL_LABEL)[0]:
            continue
        is_labelled = matches(cells[-_NEAR_ROWS:], _SCOPED_TOTAL_LABEL)
        count = int(is_labelled.sum())
        if count > min(_MAX_SCOPED_TOTALS, len(cells) - 1) or not is_labelled[-count:].all():
            continue
        is_sum = [
            np.isclose(values[-count:], np.nansum(values[:-count]), rtol=1e-3) & (values[-count:] != 0)
            for values in numbers
        ]
        is_certain = np.sum(is_sum, axis=0).max() >= 2
        doubt = f"may hold totals of other rows, as the label {quoted(cells[-1].as_py())} suggests"
        return _Candidate(np.arange(len(cells) - count, len(cells)), True, None if is_certain else doubt)
    return None


def _classify_rows(grid: Grid, rows: np.ndarray, evidence: Evidence, names: list[str]) -> _Candidate:
    """Return a candidate that is certain only if a second column, or a bare word for total, confirms it.

    One column adds up by chance too often, and labels such as "Average" or "Total Wine" are also data.
    """
    label_columns = (cells.take(rows) for cells in grid.columns if cells.type == pa.string())
    has_total_label = any(matches(cells, _TOTAL_LABEL).any() for cells in label_columns)
    if has_total_label or (evidence.is_sufficient and evidence.is_corroborated):
        return _Candidate(rows, True)
    columns = listed([quoted(names[column]) for column in evidence.columns])
    doubt = f"may hold totals or statistics of other rows, but only the arithmetic of {columns} suggests it"
    return _Candidate(rows, evidence.is_sufficient, doubt)


def _report_doubts(grid: Grid, candidates: list[_Candidate], receipt: Receipt) -> None:
    """Ask one `keep_totals` question about all the uncertain candidates."""
    doubtful = [candidate for candidate in candidates if candidate.doubt]
    if not doubtful:
        return
    text = " ".join(
        f"{on_lines(np.sort(grid.lines[candidate.rows])).capitalize()} {candidate.doubt}."
        for candidate in doubtful
    )
    if len(doubtful) < len(candidates):  # Then `keep_totals` would bring the certain ones back too.
        receipt.note(text)
        return
    pronoun = "them" if sum(len(candidate.rows) for candidate in doubtful) > 1 else "it"
    answers = [(f"Skip {pronoun}", False), (f"Keep {pronoun} as data", True)]
    choices: dict[str, object] = dict(answers if doubtful[0].is_likely else reversed(answers))
    is_unanimous = len({candidate.is_likely for candidate in doubtful}) == 1
    receipt.ask(Question(text, "keep_totals", choices, next(iter(choices)) if is_unanimous else None))


def _subtotals(grid: Grid, frame: pd.DataFrame, numbers: list[np.ndarray], rows: slice) -> Subtotals | None:
    values, signs = (
        np.column_stack([column[rows] for column in numbers]).astype(float),
        find_signs(grid, frame, rows),
    )
    if found := find_subtotals(values, signs):
        return found
    # A pivot table puts each subtotal above its group.
    found = find_subtotals(values[::-1], [sign.taken(slice(None, None, -1)) for sign in signs])
    return replace(found, rows=len(values) - 1 - found.rows) if found else None


def _closing(
    grid: Grid, frame: pd.DataFrame, numbers: list[np.ndarray], rows: np.ndarray, at_top: bool
) -> Closing | None:
    """Statistics at the end of `rows`. At the top of a table, only a grand total is usual."""
    near = rows[-_NEAR_ROWS:]
    last = min(1 if at_top else MOST_CLOSING_ROWS, len(near) - 1)
    signs = [
        sign.taken(near - near.min()) for sign in find_signs(grid, frame, slice(near.min(), near.max() + 1))
    ]
    if not at_top:
        steps = np.diff(near, prepend=near[0])
        follows_gap, follows_grand_total = (
            np.diff(grid.lines[near], prepend=grid.lines[near[0]]) > steps,
            steps > 2,
        )
        signs += [Sign(follows_gap), Sign(follows_grand_total, ANY_KIND)]

    starts = np.arange(len(rows) - last, len(rows))
    if len(rows) > _NEAR_ROWS:  # The statistics of many rows take time, so there must be some cause.
        some = np.column_stack([column[near] for column in numbers]).astype(float)
        is_huge = np.abs(some[-last:]) > 10 * np.fmax.reduce(np.abs(some[:-last]), initial=1e-300)
        starts = starts[np.array(list(map(bool, labels_of_last(last, signs)))) | is_huge.any(axis=1)]
    if not len(starts):
        return None
    return find_closing(
        np.column_stack([column[rows] for column in numbers]).astype(float), signs, starts, at_top
    )


def _is_called_total(grid: Grid) -> bool:
    """Whether the last row is, and no row near it: in a list of firms, Total may come every year."""
    for cells in grid.columns:
        if cells.type == pa.string() and matches(cells[-1:], _TOTAL_LABEL)[0]:
            return mask(pc.equal(cells[-_NEAR_ROWS:], cells[-1])).sum() == 1
    return False
