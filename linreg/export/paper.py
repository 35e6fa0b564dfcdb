"""A regression table for Excel, for Word and for LaTeX. Users' text stays text in each."""

import io
import math
import re
from collections.abc import Iterator
from html import escape
from itertools import count

import xlsxwriter

from linreg.api.side_by_side import STARS, Entry, SideBySide
from linreg.export.latex_text import escape_latex, list_requirement_comments

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Regression table</title></head>
<body style="font:11pt 'Times New Roman',serif"><table style="border-collapse:collapse">
{rows}
</table><p style="font-size:9pt">{note}</p></body></html>
"""


def _sections(table: SideBySide) -> Iterator[list[list[str]]]:
    """The heading, the thetas and the facts, each as rows of cells."""
    yield [["", *table.names]]
    yield [
        [label, *(entry.lines[line] if entry else "" for entry in entries)]
        for term, entries in table.thetas.items()
        for line, label in enumerate((term, ""))
    ]
    yield [[fact, *values] for fact, values in table.facts.items()]


def to_html(table: SideBySide) -> str:
    """Word keeps only the styles that are written on each cell."""
    rows = []
    for section, lines in enumerate(_sections(table)):
        for place, line in enumerate(lines, 1):
            tag = "td" if section else "th"
            rules = "" if section else "border-top:1pt solid black;"
            rules += "border-bottom:1pt solid black;" if place == len(lines) else ""
            styles = (f"{rules}padding:1pt 8pt;text-align:{'center' if at else 'left'}" for at in count())
            cells = (
                f'<{tag} style="{style}">{escape(text)}</{tag}>'
                for text, style in zip(line, styles, strict=False)
            )
            rows.append(f"<tr>{''.join(cells)}</tr>")
    return _PAGE.format(rows="\n".join(rows), note=escape(STARS))


def _latex(text: str) -> str:
    if found := re.fullmatch(r"(-?[0-9][0-9,.]*)(\**)", text):
        return "$" + found[1].replace(",", "{,}") + (f"^{{{found[2]}}}$" if found[2] else "$")
    return escape_latex(text)


def to_latex(table: SideBySide) -> str:
    """If it requires a package, a comment on its first line names it."""
    lines = [rf"\begin{{tabular}}{{l{'c' * len(table.names)}}}", r"\hline"]
    for section in _sections(table):
        lines += [*(" & ".join(map(_latex, row)) + r" \\" for row in section), r"\hline"]
    note = rf"\multicolumn{{{len(table.names) + 1}}}{{l}}{{\footnotesize {_latex(STARS)}}}"
    latex = "\n".join([*lines, note, r"\end{tabular}", ""])
    return "\n".join([*list_requirement_comments(latex), latex])


def to_excel(table: SideBySide) -> bytes:
    """Thetas and errors are numbers with all their digits. Stars and brackets are their format."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Regression table")
        sheet.set_column(0, 0, 32)
        sheet.set_column(1, len(table.names), 20, book.add_format({"align": "center"}))
        for column, name in enumerate(["", *table.names]):
            sheet.write_string(
                0, column, name, book.add_format({"bold": True, "bottom": 1, "align": "center"})
            )

        row = 1
        for term, entries in table.thetas.items():
            sheet.write_string(row, 0, term)
            for column, entry in enumerate(entries, 1):
                for below, (value, pattern) in enumerate(_numbers(entry) if entry else []):
                    style = book.add_format({"num_format": pattern, "align": "center"})
                    sheet.write_number(row + below, column, value, style)
            row += 2
        for fact, values in table.facts.items():
            for column, text in enumerate([fact, *values]):
                sheet.write_string(row, column, text)
            row += 1
        sheet.write_string(row + 1, 0, STARS)
    return buffer.getvalue()


def _numbers(entry: Entry) -> list[tuple[float, str]]:
    digits = "#,##0" + ("." + "0" * entry.decimals if entry.decimals else "")
    theta = entry.theta, f'{digits}"{entry.stars}"' if entry.stars else digits
    return [theta] if math.isnan(entry.error) else [theta, (entry.error, f'"("{digits}")"')]
