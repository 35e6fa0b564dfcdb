"""Parquet, with the types that pandas would give it."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def unpack(data: bytes, most_cells: int, most_columns: int) -> tuple[pa.Table, dict[str, Any]]:
    # Nanoseconds, the default for old timestamps, wrap around after the year 2262.
    file = pq.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
    extent = file.metadata.num_rows, len(file.schema_arrow)
    if extent[1] > most_columns or extent[0] * extent[1] > most_cells:
        return pa.table({}), {"too_large": extent}
    flat = [field.name for field in file.schema_arrow if _is_flat(field.type)]
    table = file.read(list(dict.fromkeys(flat)))
    table.validate(full=True)

    frame = file.schema_arrow.pandas_metadata or {}
    categories = {
        about["field_name"] for about in frame.get("columns", []) if about["pandas_type"] == "categorical"
    }
    names = list(map(_rename_index, table.column_names))
    columns = [
        _simplified(cells, name in categories) for name, cells in zip(names, table.columns, strict=True)
    ]
    for index in frame.get("index_columns", []):
        if isinstance(index, dict) and index["name"] is not None:  # A range is stored as its bounds alone.
            names.append(str(index["name"]))
            columns.append(pa.array(index["start"] + index["step"] * np.arange(table.num_rows)))
    return pa.table(columns, names), {
        "skipped": [name for name in file.schema_arrow.names if name not in flat],
        "formats": {
            _rename_index(about["field_name"]): str(about.get("numpy_type"))
            for about in frame.get("columns", [])
        },
    }


def _rename_index(name: str) -> str:
    return "row" if name == "__index_level_0__" else name


def _is_flat(kind: pa.DataType) -> bool:
    is_opaque = isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind)
    return not (pa.types.is_nested(kind) or is_opaque)


def _simplified(column: pa.ChunkedArray, is_category: bool) -> pa.ChunkedArray:
    kind = column.type
    if pa.types.is_dictionary(kind) and kind.ordered:
        return column.unify_dictionaries()
    if is_category or pa.types.is_dictionary(kind):
        return column.cast(pa.string())
    if pa.types.is_decimal(kind):
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False)
    if pa.types.is_null(kind):
        return column.cast(pa.float64())
    is_kept = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_duration(kind)
    return column if is_kept or kind == pa.bool_() else column.cast(pa.string())
