"""The controls that overrule how a file is read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from linreg.app.sources import File
from linreg.app.widgets import control
from linreg.errors import DataError
from linreg.reading import Table
from linreg.reading.formats.encoding import CODE_PAGES
from linreg.reading.options import ALIGNED, EVERY_COLUMN, markers_by_column

_GUESS = "Work it out"
_WIDTH = 210
_MOST_SKIPPED = 100_000
_KEPT_ON_RESET = {"sheet", "names"}  # The reader cannot infer these.
_SEPARATORS = {
    "Comma": ",",
    "Semicolon": ";",
    "Tab": "\t",
    "Pipe": "|",
    "Spaces": " ",
    "Aligned columns": ALIGNED,
}
_ENCODINGS = {"UTF-8": "utf-8", "UTF-16": "utf-16", **CODE_PAGES}
_TYPES = {"Number": "number", "Text": "text", "Date": "date", "Yes or no": "boolean", "Duration": "duration"}
# By option: its label, its choices, and the formats that it applies to.
_PICKERS: dict[str, tuple[str, Mapping[str, Any], tuple[str, ...]]] = {
    "separator": ("Separator", _SEPARATORS, ("text",)),
    "encoding": ("Encoding", _ENCODINGS, ("text", "arff", "stata", "spss", "sas")),
    "decimal": (
        "Numbers such as 1,234",
        {"Decimal point": ".", "Decimal comma": ","},
        ("text", "workbook", "json"),
    ),
    "day_first": (
        "Dates such as 01/02/2024",
        {"Day first": True, "Month first": False},
        ("text", "workbook", "json"),
    ),
    "keep_totals": (
        "Rows of totals",
        {"Keep them as data": True, "Skip doubtful ones too": False},
        ("text", "workbook"),
    ),
    "keep_hidden": ("Hidden rows", {"Use them": True, "Skip them": False}, ("workbook",)),
}


@dataclass
class Overrides:
    """Edits to a file's reading options. Each has the file read again.

    `file` accumulates them, since a second edit can arrive before the page is redrawn.
    """

    file: File
    reread: Callable[[File], None]
    key: str

    def set(self, option: str, value: object) -> None:
        given = {**self.file.reading, option: value}
        reading = {name: kept for name, kept in given.items() if kept not in (None, [], {})}
        self.file = replace(self.file, reading=reading)
        self.reread(self.file)

    def set_for(self, option: str, column: str, value: object) -> None:
        given = {**self.file.reading.get(option, {}), column: value}
        self.set(option, {name: kept for name, kept in given.items() if kept})


def panel(overrides: Overrides, table: Table | None) -> None:
    reading, key = overrides.file.reading, overrides.key
    file_format = table.layout.format if table else "text"
    with st.container(horizontal=True):
        for option, (label, choices, formats) in _PICKERS.items():
            if file_format in formats:
                _pick(label, f"{key}_{option}", choices, reading.get(option), partial(overrides.set, option))
        if file_format in ("text", "workbook"):
            control(
                st.number_input,
                "Header line (0 for none)",
                f"{key}_header",
                reading.get("header_row"),
                partial(overrides.set, "header_row"),
                min_value=0,
                step=1,
                placeholder=_GUESS,
                width=_WIDTH,
            )
        control(
            st.text_input,
            "Skip these lines",
            f"{key}_skip",
            _as_ranges(reading.get("skip_rows", [])),
            lambda text: overrides.set("skip_rows", _line_numbers(text)),
            placeholder="7, 12-15",
            width=_WIDTH,
        )
        _markers(overrides, "Also missing (separate with ;)", f"{key}_missing", EVERY_COLUMN)
    if table:
        _one_column(overrides, table)
    st.button(
        "Work everything out again",
        f"{key}_reset",
        on_click=_reset,
        args=(overrides,),
        disabled=reading.keys() <= _KEPT_ON_RESET,
        help="Removes your overrides. The sheet, your column names and your choices stay.",
    )


def _reset(overrides: Overrides) -> None:
    reading = {option: value for option, value in overrides.file.reading.items() if option in _KEPT_ON_RESET}
    overrides.reread(replace(overrides.file, reading=reading))


def name_box(overrides: Overrides, table: Table, name: str, label: str, key: str, **options: Any) -> None:
    heading = table.headings[name]

    def rename(text: str) -> None:
        new = " ".join(text.split())
        if new != name and new in table.headings:
            raise DataError(f"Another column is called {new} already.")
        # What was said about the column under its present name must outlast that name.
        reading = {
            option: {heading if column == name else column: value for column, value in given.items()}
            for option, given in overrides.file.reading.items()
            if option in ("types", "units", "missing") and isinstance(given, Mapping)
        }
        overrides.file = replace(overrides.file, reading={**overrides.file.reading, **reading})
        overrides.set_for("names", heading, None if new == heading else new)

    control(st.text_input, label, key, "" if name == heading else name, rename, max_chars=80, **options)


def _one_column(overrides: Overrides, table: Table) -> None:
    names, key = {heading: name for name, heading in table.headings.items()}, overrides.key
    with st.container(horizontal=True):
        heading = st.selectbox("Column", list(names), key="typed_column", width=_WIDTH)
        name, types = names[heading], overrides.file.reading.get("types", {})
        name_box(overrides, table, name, "Its new name", f"{key}_name", placeholder=heading, width=_WIDTH)
        retype = partial(overrides.set_for, "types", name if name in types else heading)
        _pick("Its type", "column_type", _TYPES, types.get(name, types.get(heading)), retype)
        listed_as = name if name in markers_by_column(overrides.file.reading.get("missing", ())) else heading
        _markers(overrides, "Missing in this column", f"{key}_column_missing", listed_as)


def _markers(overrides: Overrides, label: str, key: str, column: str) -> None:
    def get_markers() -> dict[str, list[str]]:
        return markers_by_column(overrides.file.reading.get("missing", ()))

    def change(text: str) -> None:
        given = get_markers()
        markers = markers_by_column(given | {column: [part for part in text.split(";") if part.strip()]})
        overrides.set("missing", markers[EVERY_COLUMN] if markers.keys() == {EVERY_COLUMN} else markers)

    shown = "; ".join(get_markers().get(column, []))
    control(st.text_input, label, key, shown, change, placeholder="-200; unknown", width=_WIDTH)


def _pick(
    label: str, key: str, choices: Mapping[str, Any], value: object, change: Callable[[Any], None]
) -> None:
    shown = next((name for name, choice in choices.items() if choice == value), _GUESS)
    options = [_GUESS, *choices]
    control(
        st.selectbox, label, key, shown, lambda name: change(choices.get(name)), options=options, width=_WIDTH
    )


def _line_numbers(text: str) -> list[int]:
    lines: set[int] = set()
    for part in re.sub(r"\s*(?:-|–|to)\s*", "-", text).replace(",", " ").replace(";", " ").split():
        if not (found := re.fullmatch("([0-9]{1,10})(?:-([0-9]{1,10}))?", part)):
            raise DataError("Give line numbers or ranges, such as 7, 12-15.")
        first, last = sorted([int(found[1]), int(found[2] or found[1])])
        if len(lines) + last - first >= _MOST_SKIPPED:
            raise DataError(f"At most {_MOST_SKIPPED:,} lines can be skipped by hand.")
        lines.update(range(first, last + 1))
    return sorted(lines)


def _as_ranges(lines: list[int]) -> str:
    present = set(lines)
    starts, ends = (sorted(line for line in present if line + step not in present) for step in (-1, 1))
    return ", ".join(
        str(start) if start == end else f"{start}-{end}" for start, end in zip(starts, ends, strict=True)
    )
