"""A column of lengths of time, such as 26:03:00."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.reading.cells.column import Cells, Reading
from linreg.reading.cells.patterns import DURATION
from linreg.reading.grid import matches
from linreg.text import words

_SECONDS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
_NAMES = {"duration", "elapsed", "length", "runtime"}


def are_durations(name: str, seen: pa.ChunkedArray) -> bool:
    """10:30:00 may be a time of day. The column's name, or a cell of a day or more, shows that it is not."""
    if matches(seen, DURATION).mean() < 0.5:
        return False
    is_long = matches(seen, "(?:2[5-9]|[3-9][0-9]|[0-9]{3,}):[0-9]{2}:.*|.* days?,? .*")
    return bool(is_long.any()) or (
        not _NAMES.isdisjoint(words(name)) and bool(matches(seen, ".*:.*:.*").any())
    )


def read_durations(column: Cells) -> Reading:
    parts = pc.extract_regex(column.cells, f"^(?P<minus>-?){DURATION}$")
    seconds = np.zeros(len(parts))
    for unit, length in _SECONDS.items():
        seconds += length * pc.utf8_lpad(pc.struct_field(parts, unit), 1, "0").cast(pa.float64()).to_numpy()
    seconds[matches(column.cells, "-.*")] *= -1
    unread = np.isnan(seconds)
    if not column.accepts(unread, "duration"):
        return column.as_text()
    column.note_missing(unread)
    column.remarks.append("the cells are durations, which a model counts in days")
    return np.rint(seconds * 1e6).astype("timedelta64[us]"), column.spelling("duration")
