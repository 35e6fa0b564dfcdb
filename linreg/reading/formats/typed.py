"""Formats whose columns have names and types of their own, which they keep."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.errors import DataError
from linreg.reading.cells.numerals import plain_numbers
from linreg.reading.formats.isolation import unpack
from linreg.reading.formats.time_formats import decode_times
from linreg.reading.grid import Contents, Grid, check_size, matches, sample
from linreg.reading.options import Options
from linreg.reading.receipt import Receipt, quoted
from linreg.reading.spelling import CellKind
from linreg.reading.table import Layout
from linreg.text import listed

_SWELLING = 2_000  # Columns of few values pack down to almost nothing.


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15")


def read(
    script: str, title: str, data: bytes, options: Options, receipt: Receipt, **request: object
) -> Contents:
    table, about = unpack(script, f"{title} file", data, _SWELLING, **request)
    if not table.num_rows or not table.num_columns:
        raise DataError(f"This {title} file has no rows, or no columns of numbers, dates or text.")
    check_size(table.num_rows, table.num_columns)
    columns, raw, labels = table.columns, {}, {}
    labelled, partly_labelled = [], []
    for index, (name, values) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if pa.types.is_timestamp(values.type) and values.type.tz:
            columns[index] = _convert_to_local_time(name, values)
            if not columns[index].equals(values.cast(columns[index].type)):
                raw[index] = values
        elif (times := decode_times(values, title, about["formats"].get(name) or "")) is not None:
            columns[index], raw[index] = pa.chunked_array([pa.array(times)]), values
        elif label_by_code := dict(about.get("labels", {}).get(name, [])):
            labels[index] = label_by_code
            codes = set(pc.unique(values.drop_null()).to_pylist()) - {""}
            if codes and codes <= label_by_code.keys():
                columns[index] = _apply_labels(values, {code: label_by_code[code] for code in sorted(codes)})
                labelled.append(name)
                # pandas stores a categorical of numbers as labels, on codes that mean nothing.
                if plain_numbers(columns[index].cast(pa.string())) is None:
                    raw[index] = values
            elif codes & label_by_code.keys():  # A scale may label only its ends, and an age "89 or older".
                partly_labelled.append(name)

    declared: dict[int, CellKind] = {
        index: "text"
        for index, values in enumerate(columns)
        if values.type == pa.string() or pa.types.is_dictionary(values.type)
    }
    amounts = [
        name
        for name, values in zip(table.column_names, columns, strict=True)
        if values.type == pa.string() and not options.of("types", name) and _look_like_amounts(values)
    ]
    for remark, names in {
        "Skipped the columns of lists, records or bytes": about.get("skipped"),
        "Value labels stand in place of the codes, unless the type is number, in": labelled,
        "Only some values have labels, so the codes were kept in": partly_labelled,
        "The file holds these as text. To use them as numbers, set their type": amounts,
    }.items():
        if names:
            receipt.note(f"{remark}: {listed([quoted(name) for name in names])}.")
    grid = Grid(columns, np.arange(1, table.num_rows + 1), declared=declared, raw=raw, labels=labels)
    return Contents(grid, Layout(title.lower()), table.column_names)


def _apply_labels(codes: pa.ChunkedArray, label_by_code: dict[float | str, str]) -> pa.ChunkedArray:
    """Return the labels as an ordered dictionary array, in the order of `label_by_code`."""
    indices = pc.index_in(codes, pa.array(list(label_by_code), codes.type)).combine_chunks()
    labels = pa.array(list(label_by_code.values()), pa.string())
    return pa.chunked_array([pa.DictionaryArray.from_arrays(indices, labels, ordered=True)])


def _convert_to_local_time(name: str, values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Use pandas, since Arrow's `local_timestamp` ignores daylight saving time after 2037."""
    try:
        return pa.chunked_array([pa.array(values.to_pandas().dt.tz_localize(None))])
    except (LookupError, ValueError) as error:
        raise DataError(
            f"Column {quoted(name)} has the unknown time zone {quoted(values.type.tz)}."
        ) from error


def _look_like_amounts(cells: pa.ChunkedArray) -> bool:
    seen = sample(cells)
    return 2 * matches(seen, r"\W{0,2}[0-9]+[.,][0-9.,]*\W{0,2}").sum() > len(seen)
