"""Stata, SPSS and SAS: the stored values, with their formats and labels. Declared missing values are null."""

import io
from typing import Any

import pyarrow as pa
import pyreadstat


def unpack(
    data: bytes, most_cells: int, most_columns: int, kind: str, encoding: str | None
) -> tuple[pa.Table, dict[str, Any]]:
    read = getattr(pyreadstat, f"read_{kind}")
    _, about = read(io.BytesIO(data), metadataonly=True, output_format="dict", encoding=encoding)
    extent = about.number_rows or 0, about.number_columns
    if extent[1] > most_columns or extent[0] * extent[1] > most_cells:
        return pa.table({}), {"too_large": extent}
    # pyreadstat converts only some date formats, and takes durations modulo one day.
    values, about = read(
        io.BytesIO(data), output_format="dict", encoding=encoding, disable_datetime_conversion=True
    )

    columns, labels = {}, {}
    for name, cells in values.items():
        column = pa.array(cells, from_pandas=True)
        if pa.types.is_null(column.type):
            column = column.cast(pa.float64())
        elif about.readstat_variable_types[name] == "float" and pa.types.is_floating(column.type):
            column = column.cast(pa.float32())
        columns[name] = column
        # A numeric Stata column can also label its missing values, .a to .z, whose codes are strings.
        labels[name] = [
            (code, label)
            for code, label in about.variable_value_labels.get(name, {}).items()
            if isinstance(code, str) == (column.type == pa.string())
        ]
    return pa.table(columns), {"labels": labels, "formats": about.original_variable_types}
