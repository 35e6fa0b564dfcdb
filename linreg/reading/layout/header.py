"""Which row names the columns. It is known by how it differs from the rows below."""

import re
import statistics
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from linreg.reading.cells.looks import look_of

Row = list[str]
Looks = dict[int, str]  # By position, the look of each column that holds values and not words.
_ROWS_COMPARED = 20
_TIME_AXIS_CORNER = re.compile(r"(?i)\w\\time(?:_period)?$")  # Such as geo\time, left of the periods.


@dataclass(frozen=True)
class Top:
    """Where a table starts among some rows."""

    position: int
    is_header: bool
    is_sure: bool = True


def value_columns(rows: list[Row]) -> Looks:
    """Judged on the last rows, below any titles."""
    found = {}
    for position, cells in enumerate(zip(*rows[len(rows) // 2 :][-25:], strict=True)):
        looks = Counter(look for cell in reversed(cells) if (look := look_of(cell)) != "gap")
        look = max(looks, key=lambda look: (looks[look], look != "label"), default="gap")
        if look not in ("gap", "label"):
            found[position] = look
    return found


def fits(cell: str, look: str) -> bool:
    """Whether a cell could be one of the values in a column with this look."""
    return look_of(cell) in ((look, "number") if look == "measure" else (look,))


def names_over_values(row: Row, looks: Looks) -> list[str]:
    return [row[at] for at, look in looks.items() if not fits(row[at], look) and look_of(row[at]) != "gap"]


def count_values(row: Row, looks: Looks) -> int:
    return sum(fits(row[at], look) for at, look in looks.items())


def usual_filled(rows: list[Row]) -> int:
    """How many cells a row of the table fills."""
    filled = [sum(map(bool, row)) for row in rows]
    return max(sorted(filled)[len(rows) * 3 // 4], statistics.median_low(filled[len(rows) // 2 :]))


def find_top(rows: list[Row], indices: list[int], looks: Looks, start: int) -> Top:
    """The rows before `start` are known to be no part of the table. `indices` are the rows' in the grid."""
    filled, usual = [sum(map(bool, row)) for row in rows], usual_filled(rows)
    if not looks:
        return Top(next(at for at, count in enumerate(filled) if 2 * count > usual), True)
    used = [at for at, cells in enumerate(zip(*rows[len(rows) // 2 :], strict=True)) if any(cells)]
    # A header may leave the corner blank, above the labels of the rows.
    corners = [not row[0] and all(row[at] for at in used[1:]) for row in rows]
    distinct = [
        len({row[at] for at in used} - {""}) + (corner and 0 in used)
        for row, corner in zip(rows, corners, strict=True)
    ]
    best, first_data = None, None
    for at in range(start, len(rows)):
        row, below = rows[at], rows[at + 1 : at + 1 + _ROWS_COMPARED]
        if usual > 1 and filled[at] == 1 and look_of(row[0]) == "label":
            continue  # A title.
        if best is None and below and _is_setting_above_words(row, below[0], looks):
            continue
        if _names_columns(row, below, looks):
            if best is None or distinct[at] + _outranks(rows, indices, best, at, looks) > distinct[best]:
                best = at
        elif best is None and below and _names_more(below[0], row, looks):
            continue  # Details of the site or the instrument.
        elif count_values(row, looks):
            has_full_header = best is not None and filled[best] >= usual
            is_setting = filled[at] == 2 and (usual > 2 or row[0].endswith(":"))
            is_full = 2 * filled[at] > usual and not is_setting
            numeric = _numeric_header(at, row, below, looks) if is_full and not has_full_header else None
            if numeric and (numeric.is_header or best is None):
                return numeric
            first_data = at if first_data is None else first_data
            if has_full_header or is_full:
                break
    if best is not None and 2 * _filled_with_next(rows, best, looks) >= usual:
        return Top(best, True)
    return Top(first_data or start, False)


def _is_setting_above_words(row: Row, lower: Row, looks: Looks) -> bool:
    """As "Site:, Mill Creek" is, above more settings or the header. Two names have values below them."""
    is_setting = sum(map(bool, row)) == 2 and row[0].endswith(":") and not row[1].endswith(":")
    return is_setting and 0 in looks and look_of(lower[0]) == "label"


def _outranks(rows: list[Row], indices: list[int], upper: int, lower: int, looks: Looks) -> bool:
    """Of two equally good rows of names the lower holds units, unless the upper is a title or a group."""
    if indices[lower] - indices[upper] > lower - upper:
        return True
    if sum(map(bool, rows[upper][1:])) > sum(map(bool, rows[lower][1:])):
        return True
    is_above_data = any(count_values(row, looks) for row in rows[lower + 1 : lower + 2])
    has_title_between = any(sum(map(bool, row)) == 1 for row in rows[upper:lower])
    return is_above_data and (has_title_between or (not rows[upper][0] and bool(rows[lower][0])))


def _names_more(lower: Row, row: Row, looks: Looks) -> bool:
    """Whether the lower row names every column of values, and more columns than this row fills."""
    names = set(names_over_values(lower, looks))
    return len(names) == len(looks) >= 3 and sum(map(bool, lower)) > sum(map(bool, row))


def _filled_with_next(rows: list[Row], at: int, looks: Looks) -> int:
    """Group headings are sparse, and the row of names under them fills their gaps."""
    is_stacked = at + 1 < len(rows) and not count_values(rows[at + 1], looks)
    return sum(any(cells) for cells in zip(*rows[at : at + 1 + is_stacked], strict=True))


def _names_columns(row: Row, below: list[Row], looks: Looks) -> bool:
    names = len(names_over_values(row, looks))
    if names > count_values(row, looks) or (names >= 2 and all(row[at] for at in looks) and _rises(row)):
        return True
    if _TIME_AXIS_CORNER.search(row[0]):
        return True
    if not below:
        return False
    has_years = (names or _rises(row)) and all_years(row, looks)
    if has_years and not any(all_years(other, looks) for other in below):
        return True
    return _is_numbered(row) and not any(map(_is_numbered, below))


def all_years(row: Row, looks: Looks) -> bool:
    numbers = [row[at] for at in looks if look_of(row[at]) == "number"]
    return bool(numbers) and all(re.fullmatch("(19|20)[0-9]{2}", number) for number in numbers)


def _rises(row: Row) -> bool:
    numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 9]
    return len(numbers) > 1 and all(left < right for left, right in pairwise(numbers))


def _is_numbered(row: Row) -> bool:
    """Years in even steps, or the 0, 1, 2 that pandas writes for columns without names."""
    cells = [cell for cell in row if look_of(cell) == "number"]
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) <= 4 for cell in cells):
        return False
    numbers = list(map(int, cells))
    steps = {right - left for left, right in pairwise(numbers)}
    are_years = numbers[0] >= 1900 and numbers[-1] <= 2100 and steps in ({1}, {-1}, {5}, {10})
    return are_years or ((len(numbers) > 2 or not row[0]) and numbers == list(range(len(numbers))))


def _numeric_header(position: int, row: Row, below: list[Row], looks: Looks) -> Top | None:
    """Wavelengths, depths or doses as names: in order, and unlike the numbers under them."""
    places = [at for at, look in looks.items() if look == "number" and not np.isnan(_figure(row[at]))]
    if not below or not places:
        return None
    heads, *_ = table = np.array([[_figure(cells[at]) for at in places] for cells in [row, *below]])
    low, high = np.fmin.reduce(table[1:]), np.fmax.reduce(table[1:])
    gap = np.maximum(low - heads, heads - high)
    is_apart = (gap > 3 * (high - low)) & (
        len(below) >= 5 or (gap > 3 * np.abs(high)) | (gap > 3 * abs(heads))
    )
    steps = np.diff(table)
    in_order = np.abs(np.sign(steps).sum(axis=1)) == steps.shape[1]
    is_even = in_order & (np.abs(steps - steps[:, :1]) <= 0.05 * np.abs(steps[:, :1])).all(axis=1)
    if not in_order[0]:
        return None

    is_mostly_apart = is_apart.mean() > 0.5
    if names_over_values(row, looks) and (is_mostly_apart or (len(places) >= 3 and is_even[0])):
        return Top(position, True)
    if len(places) >= 3 and is_even[0] and is_mostly_apart:
        return Top(position, True)
    if len(places) >= 8 and (is_mostly_apart or not in_order[1:].any()):
        return Top(position, True)
    if len(places) >= 2 and is_mostly_apart:
        has_a_name = len(places) < sum(map(bool, row)) or not row[0]
        return Top(position, has_a_name, is_sure=False)
    if len(places) >= 4 and is_even[0] and not is_even[1:].any():
        return Top(position, True, is_sure=False)
    if len(places) < sum(map(bool, row)) and all_years(row, looks) and len(places) == len(looks) == 1:
        is_only_year = len(below) >= 3 and not any(all_years(other, looks) for other in below)
        return Top(position, True, is_sure=False) if is_only_year else None
    return None


def _figure(cell: str) -> float:
    is_bare = re.fullmatch(r"-?[0-9]{1,15}(?:[.,][0-9]*)?(?:[eE][-+]?[0-9]{1,2})?", cell)
    return float(cell.replace(",", ".")) if is_bare else np.nan
