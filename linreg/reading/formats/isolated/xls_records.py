"""Hidden rows and error formulas of an xls sheet, from its BIFF records ([MS-XLS], BIFF5 and BIFF8).

xlrd only unpacks the container. Its own parser omits formulas, and rejects files that calamine reads.
"""

import io
import re
import struct
from collections.abc import Iterator

from xlrd.compdoc import CompDoc

_FORMULA, _EOF, _BOUND_SHEET, _ROW, _BOF = 0x0006, 0x000A, 0x0085, 0x0208, 0x0809
_HIDDEN_FLAG = 0x20
_TOKENS_OFFSET = 22
# Optional PtgAttr tokens, then PtgErr, or function 10 (NA) as PtgFunc or as PtgFuncVar without arguments.
_ERROR_TOKENS = re.compile(rb"(?:\x19...)*(?:\x1c.|(?:[\x21\x41\x61]|[\x22\x42\x62]\x00)\x0a\x00)", re.DOTALL)


def scan_sheet(data: bytes, sheet_index: int) -> tuple[list[int], list[tuple[int, int]]]:
    """Return the hidden rows, from 1, and the row and column of each error formula, from 0."""
    container = CompDoc(data, logfile=io.StringIO(), ignore_workbook_corruption=True)
    stream = container.get_named_stream("Workbook") or container.get_named_stream("Book")
    sheets = [body for record_type, body in _iterate_records(stream, 0) if record_type == _BOUND_SHEET]
    hidden_rows, error_cells = [], []
    for record_type, body in _iterate_records(stream, struct.unpack_from("<I", sheets[sheet_index])[0]):
        if record_type == _ROW:
            row, flags = struct.unpack_from("<H10xB", body)
            if flags & _HIDDEN_FLAG:
                hidden_rows.append(row + 1)
        elif record_type == _FORMULA:
            row, column, size = struct.unpack_from("<HH16xH", body)
            if _ERROR_TOKENS.fullmatch(body[_TOKENS_OFFSET : _TOKENS_OFFSET + size]):
                error_cells.append((row, column))
    return hidden_rows, error_cells


def _iterate_records(stream: bytes, offset: int) -> Iterator[tuple[int, bytes]]:
    """Yield the type and body of each record of the substream at `offset`, skipping embedded charts."""
    depth = 0
    while offset + 4 <= len(stream):
        record_type, size = struct.unpack_from("<HH", stream, offset)
        depth += (record_type == _BOF) - (record_type == _EOF)
        if depth <= 0:
            return
        if depth == 1:
            yield record_type, stream[offset + 4 : offset + 4 + size]
        offset += 4 + size
