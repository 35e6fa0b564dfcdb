"""From a file's bytes to a grid of cells. A format is known by its content, never by the file's name."""

import re
from collections.abc import Callable
from functools import partial

from linreg.effort import overseer
from linreg.errors import DataError
from linreg.reading.formats import archive, arff, json_records, statistical, text, typed, workbook
from linreg.reading.grid import Contents
from linreg.reading.options import Options
from linreg.reading.receipt import Receipt

Reader = Callable[[bytes, Options, Receipt], Contents]

SWELLING = 5  # Reading a file takes up to this many times its size in memory.
_FORMATS: list[tuple[Callable[[bytes], object], Reader]] = [
    (workbook.recognises, workbook.read),
    (typed.is_parquet, partial(typed.read, "parquet", "Parquet")),
    (statistical.recognises, statistical.read),
    (arff.is_arff, arff.read_arff),
    (json_records.recognises, json_records.read),
]
_NOT_TABLES = {
    "a PDF": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "an archive of a kind that is not read": rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|(?s:.{257})ustar[\0 ]",
    "HTML or XML": rb"(?:\xef\xbb\xbf)?\s*<[?!a-zA-Z][^>]*>\s*<",
}


def read_contents(data: bytes, options: Options, receipt: Receipt) -> Contents:
    if archive.recognises(data) and not workbook.recognises(data):
        return archive.read(data, options, receipt, _read_unpacked)
    return _read_unpacked(data, options, receipt)


def _read_unpacked(data: bytes, options: Options, receipt: Receipt) -> Contents:
    if not data or data.isspace():
        raise DataError("The file is empty.")
    overseer().reserve(SWELLING * len(data))
    for recognises, read in _FORMATS:
        if recognises(data):
            return read(data, options, receipt)
    if archive.recognises(data):
        raise DataError("This is an archive inside an archive. Unpack it once yourself.")
    for kind, signature in _NOT_TABLES.items():
        if re.match(signature, data[:4_096]):
            raise DataError(f"This is {kind}, not a table. Save the table as CSV or as a workbook.")
    return text.read(data, options, receipt)
