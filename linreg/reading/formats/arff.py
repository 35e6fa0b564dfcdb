"""Weka's Attribute-Relation File Format (ARFF): declared attributes, then dense or sparse rows."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from linreg.errors import DataError
from linreg.reading.cells.patterns import FALSE_WORDS, TRUE_WORDS
from linreg.reading.formats.encoding import as_utf8
from linreg.reading.grid import Contents, Grid, check_size
from linreg.reading.options import Options
from linreg.reading.receipt import Receipt
from linreg.reading.spelling import CellKind
from linreg.reading.table import Layout

_SIGNATURE = re.compile(rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s")
# A quoted string, a brace or a bare word. A comment matches outside the group, so it yields "".
_TOKEN = re.compile(r"""%.*|('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[{}]|[^\s,{}%]+)""")
_BINARY_LEVELS = {"0", "1", *TRUE_WORDS, *FALSE_WORDS}


@dataclass(frozen=True)
class _Attribute:
    name: str
    is_text: bool
    sparse_default: str  # The value that a sparse row omits.


def is_arff(data: bytes) -> bool:
    return bool(_SIGNATURE.match(data))


def read_arff(data: bytes, options: Options, receipt: Receipt) -> Contents:
    data, encoding = as_utf8(data, options.encoding, receipt)
    lines = data.splitlines()
    tokenized = (
        (line_number, tokens)
        for line_number, line in enumerate(lines, 1)
        if (tokens := list(filter(None, _TOKEN.findall(line.decode()))))
    )
    attributes = []
    for line_number, tokens in tokenized:
        if tokens[0].lower() == "@data":
            break
        if tokens[0].lower() == "@attribute":
            attributes.append(_parse_attribute(tokens, line_number))
    check_size(len(lines), len(attributes))
    rows = {line_number: _parse_row(tokens, attributes, line_number) for line_number, tokens in tokenized}
    if not rows:
        raise DataError("This ARFF file has no rows after @data.")
    receipt.note("Read as ARFF. The column names are those of its attributes.")
    columns = [pa.chunked_array([pa.array(cells, pa.string())]) for cells in zip(*rows.values(), strict=True)]
    declared: dict[int, CellKind] = {
        index: "text" for index, attribute in enumerate(attributes) if attribute.is_text
    }
    grid = Grid(columns, np.array(list(rows)), declared=declared)
    return Contents(
        grid, Layout("arff", ",", encoding=encoding), [attribute.name for attribute in attributes]
    )


def _parse_attribute(tokens: list[str], line_number: int) -> _Attribute:
    match tokens:
        case [_, name, "{", *level_tokens, "}"] if level_tokens:
            levels = list(map(_unquote_token, level_tokens))
            return _Attribute(
                _unquote_token(name), not _BINARY_LEVELS.issuperset(map(str.lower, levels)), levels[0]
            )
        case [_, name, type_name, *_] if type_name.lower() not in ("relational", "{"):
            return _Attribute(_unquote_token(name), type_name.lower() == "string", "0")
    raise DataError(f"The attribute on line {line_number} is not numeric, nominal, string or date.")


def _parse_row(tokens: list[str], attributes: list[_Attribute], line_number: int) -> list[str | None]:
    values = [None if token == "?" else _unquote_token(token) for token in tokens]
    if tokens[0] == "{":
        by_index = dict(zip(tokens[1:-1:2], values[2:-1:2], strict=False))
        row = [
            by_index.pop(str(index), attribute.sparse_default) for index, attribute in enumerate(attributes)
        ]
        if tokens[-1] == "}" and len(tokens) % 2 == 0 and not by_index and row:
            return row
    elif len(values) == len(attributes):
        return values
    raise DataError(
        f"The values on line {line_number} do not match the {len(attributes)} declared attributes."
    )


def _unquote_token(token: str) -> str:
    is_quoted = len(token) > 1 and token[0] == token[-1] and token[0] in "'\""
    return re.sub(r"""\\(['"\\%])""", r"\1", token[1:-1]) if is_quoted else token
