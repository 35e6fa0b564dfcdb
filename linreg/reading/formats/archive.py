"""One table in a zip, gz, bz2 or xz file. What it unpacks to is counted, whatever size it declares."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import IO, Any

from linreg import limits
from linreg.effort import overseer
from linreg.errors import DataError
from linreg.reading.grid import Contents
from linreg.reading.options import Options
from linreg.reading.receipt import Receipt, quoted
from linreg.reading.table import Question
from linreg.text import listed

_STREAMS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_CLUTTER = re.compile(r"(?i)__MACOSX/|(?:^|/)\.|/$|\.(?:pdf|docx?|html?|xml|md|png|jpe?g|py|r|do)$")
_ABOUT_THE_DATA = re.compile(r"(?i)read_?me|licen[cs]e|meta_?data|codebook|dictionary|\.names$")


def recognises(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") or any(re.match(signature, data) for signature in _STREAMS)


def read(
    data: bytes, options: Options, receipt: Receipt, read_inner: Callable[[bytes, Options, Receipt], Contents]
) -> Contents:
    try:
        for signature, open_stream in _STREAMS.items():
            if re.match(signature, data):
                return read_inner(_unpacked(open_stream(io.BytesIO(data))), options, receipt)
        return _read_zip(zipfile.ZipFile(io.BytesIO(data)), options, receipt, read_inner)
    except DataError:
        raise
    except (
        OSError,
        EOFError,
        ValueError,
        NotImplementedError,
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
    ) as error:
        raise DataError("This archive or workbook is damaged or cut off. Save it again.") from error


def _read_zip(
    archive: zipfile.ZipFile,
    options: Options,
    receipt: Receipt,
    read_inner: Callable[[bytes, Options, Receipt], Contents],
) -> Contents:
    files = {info.filename: info for info in archive.infolist() if not _CLUTTER.search(info.filename)}
    if not files:
        raise DataError("This archive holds no table.")
    tables = [name for name in files if not _ABOUT_THE_DATA.search(name)] or list(files)
    tables.sort(key=lambda name: -files[name].file_size)
    is_chosen = options.sheet in files
    name = str(options.sheet) if is_chosen else tables[0]
    if files[name].flag_bits & 1:
        raise DataError("This archive is protected by a password. Unpack it yourself.")
    if files[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # The other methods unpack without a bound.
        raise DataError("This archive is compressed in an unusual way. Unpack it yourself.")

    others = (
        f" It also holds {listed([quoted(other) for other in files if other != name])}."
        if files.keys() - {name}
        else ""
    )
    receipt.note(f"Unpacked {quoted(name)} from the archive.{others}")
    if len(tables) > 1 and not is_chosen:
        text = f"The archive holds {len(tables)} files that may be tables. Choose one."
        receipt.ask(Question(text, "sheet", {table: table for table in tables[:4]}, name))
    inner_options = replace(options, sheet=None) if is_chosen else options
    contents = read_inner(_unpacked(archive.open(name)), inner_options, receipt)
    if len(files) == 1 or len(contents.sheets) > 1:
        return contents
    sizes = {other: f"{info.file_size / 1_000:,.0f} kB" for other, info in files.items()}
    return replace(contents, layout=replace(contents.layout, sheet=name, sheets=tuple(sizes)), sheets=sizes)


def _unpacked(stream: IO[bytes]) -> bytes:
    unpacked = io.BytesIO()
    while piece := stream.read(2**22):
        unpacked.write(piece)
        overseer().reserve(unpacked.tell())
        if unpacked.tell() > limits.MAX_MEGABYTES * 2**20:
            raise DataError(
                f"The file unpacks to more than the limit of {limits.MAX_MEGABYTES:,} MB. Keep less of it."
            )
    return unpacked.getvalue()
