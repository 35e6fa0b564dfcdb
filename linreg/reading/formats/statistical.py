"""Stata, SPSS and SAS files."""

import re

from linreg.reading.formats import typed
from linreg.reading.grid import Contents
from linreg.reading.options import Options
from linreg.reading.receipt import Receipt

# By signature: the program, and the end of the name of pyreadstat's function.
_SIGNATURES = {
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0": ("Stata", "dta"),
    rb"\$FL[23]@\(#\)": ("SPSS", "sav"),
    rb"\0{12}\xc2\xea\x81\x60": ("SAS", "sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "xport"),
}


def recognises(data: bytes) -> tuple[str, str] | None:
    return next((kind for signature, kind in _SIGNATURES.items() if re.match(signature, data)), None)


def read(data: bytes, options: Options, receipt: Receipt) -> Contents:
    program, kind = recognises(data) or ("", "")
    return typed.read("readstat", program, data, options, receipt, kind=kind, encoding=options.encoding)
