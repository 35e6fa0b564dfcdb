"""What instruments and loggers write above a table. It holds numbers too, so it can pass for data."""

from collections import Counter

from linreg.reading.cells.looks import has_values, look_of
from linreg.reading.layout.frequencies import is_period
from linreg.reading.layout.header import Looks, Row, count_values, fits, names_over_values, usual_filled

_STEADY_ROWS = 20
_FEWEST_SETTINGS = 3


def preamble_length(rows: list[Row], fields: list[int] | None, looks: Looks) -> int:
    """`fields` is how many each line of a text file has."""
    if not looks:
        return 0
    return max(_after_settings(rows, looks), _after_other_widths(rows, fields, looks) if fields else 0)


def _after_settings(rows: list[Row], looks: Looks) -> int:
    """Pass over captioned values, such as "Points,1024", above a first column of numbers or dates."""
    if 0 not in looks:
        return 0
    first = next(at for at, row in enumerate(rows) if fits(row[0], looks[0]) or is_period(row[0]))
    assignments = [at for at in range(first) if rows[at][0].endswith("=")]
    if len(assignments) >= _FEWEST_SETTINGS:
        return assignments[-1] + 1
    settings = [
        at for at in range(first) if look_of(rows[at][0]) == "label" and count_values(rows[at], looks)
    ]
    if settings and (name_row := _find_name_row(rows[:first], looks)) > settings[0]:
        return name_row
    if len(settings) < _FEWEST_SETTINGS:
        return 0
    if settings == list(range(1, first)) and len(names_over_values(rows[0], looks)) == len(looks):
        return 0  # A header, and rows of data such as a calibration's blanks.
    end = settings[-1] + 1
    names_follow = any(len(set(names_over_values(row, looks))) == len(looks) for row in rows[end:first])
    return end if names_follow or usual_filled(rows) == 2 else 0


def _find_name_row(rows: list[Row], looks: Looks) -> int:
    """Return the index of the first row with the most distinct names, or 0 if none names every value column.

    A transposed table starts with one row for each attribute of its series, such as id, name and state.
    """
    row_names = [names_over_values(row, looks) for row in rows]
    counts = [len(set(names)) if len(names) == len(looks) >= 3 else 0 for names in row_names]
    return counts.index(max(counts)) if 2 * max(counts) > len(looks) else 0


def _after_other_widths(rows: list[Row], fields: list[int], looks: Looks) -> int:
    """Pass over lines of other widths above a long run of even ones, unless one may belong to the table."""
    usual = Counter(fields).most_common(1)[0][0]
    steady = [usual] * _STEADY_ROWS
    start = next((at for at in range(len(fields)) if fields[at : at + _STEADY_ROWS] == steady), 0)
    if not start:
        return 0
    has_own_names = not has_values(rows[start]) and has_values(rows[start - 1]) and all(rows[start][:usual])
    for row, width in zip(rows[:start], fields, strict=False):
        if 2 * width <= usual:
            continue
        may_be_data = abs(width - usual) <= 1 and 2 * count_values(row, looks) > len(looks)
        may_be_names = look_of(row[0]) in ("label", "gap") and 2 * count_values(row, looks) < len(looks)
        may_be_names = may_be_names and (abs(width - usual) <= 1 or not has_values(row))
        if may_be_data or (may_be_names and not has_own_names):
            return 0
    return start
