"""From a file's bytes to a typed table, with a note on every guess."""

from linreg.reading.read import read_table
from linreg.reading.spelling import Spelling
from linreg.reading.table import AmbiguousFile, Layout, Question, Table

__all__ = ["AmbiguousFile", "Layout", "Question", "Spelling", "Table", "read_table"]
