"""A header of several rows: groups above the names, and units or descriptions below them."""

import re
from dataclasses import dataclass

from linreg.reading.cells.looks import look_of
from linreg.reading.cells.patterns import CURRENCY
from linreg.reading.layout.frequencies import is_period
from linreg.reading.layout.header import Looks, Row, all_years, count_values, fits, names_over_values

_UNIT = re.compile(
    rf"(?i)(?:in )?(?:[(\[].+[)\]]|{CURRENCY}|%|°.?|deg ?[cf]?|[mck]?m[23²³]?|[mkµ]?g|[mk]?(?:l|w|wh|pa)|hpa"
    r"|s|h|min|ft2?|sq\.? ?\w+|lbs?|mph|count|number|units?"
    r"|years?|months?|days?|hours?|dollars|euros?|percent)(?:/\w+)?"
)
_JSON_OBJECT = re.compile(r"""(?s)\{["'].*\}|""")
_ANSWER_PLACEHOLDERS = ("Response", "Open-Ended Response")  # Under a question that has no sub-items.
_MOST_EXTRA_ROWS = 3
_MOST_PROPERTIES = 20


@dataclass(frozen=True)
class Headings:
    names: Row
    first: int  # The positions of the first and last rows that gave the names.
    last: int
    end: int  # The position of the first row of data.


def find_metadata_end(rows: list[Row]) -> int:
    """Return the index after the one row of JSON objects that closes a survey's header, or 0 without one."""
    indices = [index for index, row in enumerate(rows) if row[0] and all(map(_JSON_OBJECT.fullmatch, row))]
    return indices[0] + 1 if len(indices) == 1 and 0 < indices[0] <= _MOST_EXTRA_ROWS else 0


def gather_headings(rows: list[Row], indices: list[int], at: int, looks: Looks) -> Headings:
    """`at` is the main header row. Rows next to it are joined with it while they tell columns apart."""
    used = [column for column, cells in enumerate(zip(*rows[at:], strict=True)) if any(cells)]
    names, first, last = rows[at], at, at

    def improves(joined: Row) -> bool:
        named = [names[column] for column in used]
        lacks_names = "" in named[1:] or len(set(named)) < len(named)
        lacks_names = lacks_names or (not names[0] and any(name in _ANSWER_PLACEHOLDERS for name in named))
        return lacks_names and len({joined[column] for column in used} - {""}) > len(set(named) - {""})

    while last - at < _MOST_EXTRA_ROWS and last + 2 < len(rows):
        lower = rows[last + 1]
        is_heading = len(names_over_values(lower, looks)) >= 2 and not count_values(lower, looks)
        is_years = (
            count_values(lower, looks) >= 2
            and all_years(lower, looks)
            and not all(all_years(row, looks) for row in rows[last + 2 :])
        )
        is_heading = is_heading or _is_subheader(names, lower, rows[last + 2 :], looks)
        if not ((is_heading or is_years) and improves(_joined(names, lower))):
            break
        names, last = _joined(names, lower), last + 1
    while at - first < _MOST_EXTRA_ROWS and first > 0 and indices[first] - indices[first - 1] == 1:
        upper = rows[first - 1]
        if not (any(upper[column] for column in used[1:]) and improves(_joined(upper, names))):
            break
        names, first = _joined(upper, names), first - 1

    under = rows[last + 1 :]
    end = last + 1 + max(_count_properties(under, looks), _count_captioned(under, looks))
    while end - at <= _MOST_EXTRA_ROWS and end + 1 < len(rows):
        row, below = rows[end], rows[end + 1 :]
        if not (_describes(row, below, looks) or (end == at + 1 and _is_subheader(names, row, below, looks))):
            break
        end += 1
    return Headings(names, first, last, end)


def _joined(upper: Row, lower: Row) -> Row:
    """A group's heading covers the named columns to its right, up to the next heading."""
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        if above and below in _ANSWER_PLACEHOLDERS and not lower[0]:
            below = above
        group = above or (group if below else "")
        names.append(below if group == below else f"{group} {below}".strip())
        group = group if below else ""
    return names


def _is_subheader(names: Row, row: Row, below: list[Row], looks: Looks) -> bool:
    """Return whether `row` continues the header `names`, even if it is blank above every value column.

    It has no value, and no first cell where all rows `below` have one. It also labels an unnamed column,
    or has a placeholder that its column never repeats: a known one, or one that several columns share.
    """
    if row[0] or not looks or count_values(row, looks) or not all(other[0] for other in below[:30]):
        return False
    labels = {index: cell for index, cell in enumerate(row) if look_of(cell) == "label"}
    unrepeated = [cell for index, cell in labels.items() if all(other[index] != cell for other in below)]
    return (
        any(not names[index] for index in labels)
        or len(set(unrepeated)) < len(unrepeated)
        or any(cell in _ANSWER_PLACEHOLDERS for cell in unrepeated)
    )


def _count_properties(rows: list[Row], looks: Looks) -> int:
    """How many rows under the header list each series' code, unit, release date and the like."""
    first = next((at for at, row in enumerate(rows[:_MOST_PROPERTIES]) if count_values(row, looks)), 0)
    labels = [names_over_values(row, looks) for row in rows[: first + 30]]
    stated = [at for at in range(first) if labels[at]]
    distinct = {label for at in stated for label in labels[at]}
    is_a_list = min(len(stated), len(distinct)) >= _MOST_EXTRA_ROWS and not any(labels[first:])
    return stated[-1] + 1 if is_a_list else 0


def _count_captioned(rows: list[Row], looks: Looks) -> int:
    """The same where captions stand above a first column of values or periods. Details may be numbers."""
    is_caption = (look_of(row[0]) == "label" and not is_period(row[0]) for row in rows[:_MOST_PROPERTIES])
    first = next((index for index, flag in enumerate(is_caption) if not flag), 0)
    captions = {row[0] for row in rows[:first]}
    has_words = any(len(names_over_values(row, looks)) == len(looks) for row in rows[:first])
    has_words = has_words and any(index > 0 for index in looks)
    is_steady = all(
        is_period(row[0]) or (0 in looks and fits(row[0], looks[0])) for row in rows[first : first + 30]
    )
    return first if len(captions) == first > 1 and has_words and is_steady else 0


def _describes(row: Row, below: list[Row], looks: Looks) -> bool:
    """Whether a row under the header holds ruled lines, units or a second set of labels, and no data."""
    if all(re.fullmatch("[-:=+_ ]{3,}|[-–—]*", cell) for cell in row):
        return True
    labels = names_over_values(row, looks)
    if 0 in looks and row[0].endswith(":") and row[0] in labels:  # A code for each column, after its caption.
        return True
    if not labels or count_values(row, looks):
        return False
    if any(map(_UNIT.fullmatch, labels)):
        return True
    lacks_row_name = 0 not in looks and not row[0] and all(other[0] for other in below[:30])
    if lacks_row_name and len(labels) == sum(map(bool, row)):
        return True
    if len(set(labels)) < 2:
        return False
    # Words that turn up again among the values are slips in the data, such as "big" for a size.
    later = [names_over_values(other, looks) for other in below[_MOST_EXTRA_ROWS - 1 : 30]]
    recur = any(set(labels) & set(words) for words in later)
    return not recur and (len(set(labels)) >= 3 or not any(later))
