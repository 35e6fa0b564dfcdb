"""JSON records and JSON Lines. Nested records become columns such as address.city."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from linreg.errors import DataError
from linreg.reading.cells.looks import look_of
from linreg.reading.formats.encoding import as_utf8
from linreg.reading.grid import Contents, Grid, check_size, matches
from linreg.reading.layout.frequencies import is_period
from linreg.reading.options import Options
from linreg.reading.receipt import Receipt, quoted
from linreg.reading.spelling import CellKind
from linreg.reading.table import Layout
from linreg.text import listed


class _Number(str):
    """A JSON number, with the digits that the file has."""


def recognises(data: bytes) -> bool:
    start = data[:400].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return bool(re.match(rb'\s*(?:\{\s*["}]|\[\s*[\[{\]])', start))


def read(data: bytes, options: Options, receipt: Receipt) -> Contents:
    try:
        data, _ = as_utf8(data, options.encoding or json.detect_encoding(data), receipt)
        records = _records(_parse(data.decode()))
        columns: dict[str, dict[int, Any]] = {}
        for row, record in enumerate(records):
            for name, value in _flattened(record):
                columns.setdefault(name, {})[row] = value
            check_size(len(records), len(columns))
    except RecursionError as error:
        raise DataError("This JSON is nested too deeply to be a table.") from error
    nested = [name for name, cells in columns.items() if any(type(cell) is list for cell in cells.values())]
    cells = {
        name: list(map(columns[name].get, range(len(records)))) for name in columns if name not in nested
    }
    if not cells:
        raise DataError("This JSON holds no records. It needs a list of objects, or one object on each line.")
    receipt.note("Read as JSON. A row's line is its record's number.")
    if nested:
        receipt.note(f"Skipped the columns of lists: {listed([quoted(name) for name in nested])}.")

    stored = np.array([[type(cell) is _Number for cell in column] for column in cells.values()]).T
    texts = [pa.chunked_array([pa.array(list(map(_text, column)), pa.string())]) for column in cells.values()]
    # A writer that has real numbers elsewhere put these digits in quotes on purpose.
    declared: dict[int, CellKind] = {
        at: "text"
        for at, column in enumerate(texts if stored.any() else [])
        if not stored[:, at].any() and matches(column.drop_null(), "[0-9]{1,7}").all()
    }
    grid = Grid(texts, np.arange(1, len(records) + 1), stored=stored, declared=declared)
    return Contents(grid, Layout("json"), list(cells))


def _parse(text: str) -> Any:
    """One value, or a list of those that follow each other."""
    decoder, space = json.JSONDecoder(parse_float=_Number, parse_int=_Number), re.compile(r"\s*")
    values, at = [], 0
    while (at := space.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise DataError(f"The JSON is damaged or cut off on line {error.lineno}.") from error
        values.append(value)
    return values[0] if len(values) == 1 else values


def _records(content: Any) -> list[dict[str, Any]]:
    match content:
        case {"format": "linreg-model"}:
            raise DataError("This is a model file, not a table. Open it with Model.from_json.")
        case [dict(), [dict(), *_] as records]:  # An API's paging details, and then the page.
            return _records(records)
        case [dict(), *_]:
            return [record if isinstance(record, dict) else {} for record in content]
        case {"columns": list(names), "data": [list(), *_] as rows} | [list(names), *rows]:
            if all(type(name) is str for name in names):
                return [dict(zip(names, row, strict=False)) for row in rows if isinstance(row, list)]
            return _records([[f"column {at + 1}" for at in range(len(names))], names, *rows])
        case dict():
            return _records_within(content)
    return []


def _records_within(content: dict[str, Any]) -> list[dict[str, Any]]:
    """The longest list of records under some key; or else keyed records, series, or named columns."""
    parts = list(content.values())
    lists = [
        value for _, value in _flattened(content) if type(value) is list and value and type(value[0]) is dict
    ]
    if lists:
        return _records(max(lists, key=len))
    are_objects = bool(parts) and all(type(part) is dict for part in parts)
    are_records = are_objects and len(parts) > 1 and all(part.keys() == parts[0].keys() for part in parts)
    if are_records and not _is_series(parts[0]):
        return _add_keys(content)
    series = dict(_find_series(content))
    if 2 * sum(1 for _ in _flattened(series)) > sum(1 for _ in _flattened(content)):
        return _join_series(series)
    if are_objects:
        return _add_keys(content) if len(parts) > 1 else parts
    columns = {name: cells for name, cells in _flattened(content) if type(cells) is list}
    if len(set(map(len, columns.values()))) == 1:
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return [content]


def _is_series(content: dict[str, Any]) -> bool:
    """Return whether `content` maps numbers or dates to values or records, as {"2019": 10.5} does."""
    return bool(content) and all(
        type(value) is not list and (look_of(key) in ("number", "date") or is_period(key))
        for key, value in content.items()
    )


def _find_series(content: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each series in `content` with its column name. The innermost one counts where they are nested."""
    children = {key: value for key, value in content.items() if type(value) is dict}
    if _is_series(content) and not any(map(_is_series, children.values())):
        yield ".".join(path) or "value", content
    else:
        for key, child in children.items():
            yield from _find_series(child, (*path, key))


def _join_series(series: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """Return one record for each key of any series."""
    records: dict[str, dict[str, Any]] = {}
    for name, values in series.items():
        for key, value in values.items():
            is_whole_record = type(value) is dict and len(series) == 1
            records.setdefault(key, {}).update(value if is_whole_record else {name: value})
    return _add_keys(records)


def _add_keys(records: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the records with their keys as the first column, unless those are row indices from 0."""
    if list(records) == list(map(str, range(len(records)))):
        return list(records.values())
    are_years = all(re.fullmatch("(?:1[6-9]|20)[0-9]{2}", key) for key in records)
    name = "year" if are_years else "date" if all(look_of(key) == "date" for key in records) else "key"
    while any(name in record for record in records.values()):
        name += "_"
    return [{name: _Number(key) if are_years else key, **record} for key, record in records.items()]


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if type(value) is dict:
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _text(cell: Any) -> bytes | None:
    """As bytes, since an escape such as \\ud83d can make a string that is not valid Unicode."""
    return (
        None
        if cell is None
        else (cell if isinstance(cell, str) else json.dumps(cell)).encode(errors="replace")
    )
