"""The receipt for a file: what is open, what was guessed, and the way to overrule any of it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import streamlit as st

from linreg.app.panels import overrides as override_controls
from linreg.app.panels.overrides import Overrides, name_box
from linreg.app.sources import File
from linreg.app.widgets import bullets, control, opened, plain
from linreg.errors import DataError
from linreg.reading import AmbiguousFile, Question, Table
from linreg.storage.saved import looks_like_model

_NOTES_IN_VIEW = 6
_MOST_NAME_BOXES = 24


def refusal(overrides: Overrides, error: DataError, open_sheet: Callable[[File, str], None]) -> None:
    """Why a file was not read, and the means to try again."""
    if (sheet := overrides.file.reading.get("sheet")) in overrides.file.sheets:
        _render_sheet_picker(overrides, overrides.file.sheets, sheet, open_sheet)
    if isinstance(error, AmbiguousFile):
        _ask(overrides, error.question, 0)
    else:
        st.error(plain(f"{overrides.file.name} was not read. {error}"), icon=":material/error:")
    if not looks_like_model(overrides.file.data):
        with st.expander("Say how to read it"):
            override_controls.panel(overrides, None)


def questions(overrides: Overrides, table: Table) -> None:
    for position, question in enumerate(table.questions):
        _ask(overrides, question, position)


def _ask(overrides: Overrides, question: Question, position: int) -> None:
    st.warning(plain(question.text), icon=":material/help:")
    with st.container(horizontal=True):
        for rank, (label, value) in enumerate(question.choices.items()):
            st.button(
                plain(f"{label} (as now)" if label == question.assumed else label),
                f"{overrides.key}_answer_{position}_{rank}",
                type="secondary" if rank else "primary",
                on_click=overrides.set,
                args=(question.option, value),
            )


def name_boxes(overrides: Overrides, table: Table) -> None:
    """For a file without a header."""
    st.markdown("This file has no header. Name its columns, and every page will use your names.")
    with st.container(horizontal=True):
        for position, (name, heading) in enumerate(list(table.headings.items())[:_MOST_NAME_BOXES]):
            first = ", ".join(table.frame[name].head(3).astype("str").fillna("blank").str.removesuffix(".0"))
            key = f"{overrides.key}_name_{position}"
            name_box(overrides, table, name, heading, key, placeholder=f"{first}, …", width=190)


def parts(overrides: Overrides, table: Table, open_sheet: Callable[[File, str], None]) -> None:
    """Pickers for a file with several sheets, or several tables."""
    layout, key = table.layout, overrides.key
    with st.container(horizontal=True):
        if len(table.sheets) > 1:
            _render_sheet_picker(overrides, table.sheets, layout.sheet, open_sheet)
        if table.blocks and all(question.option != "block" for question in table.questions):
            control(
                st.selectbox,
                "Table",
                f"{key}_block",
                layout.block,
                partial(overrides.set, "block"),
                options=list(table.blocks),
                format_func=table.blocks.get,
                width=400,
            )


def _render_sheet_picker(
    overrides: Overrides,
    sheets: Mapping[str, str],
    sheet: str | None,
    open_sheet: Callable[[File, str], None],
) -> None:
    control(
        st.selectbox,
        "Sheet",
        f"{overrides.key}_sheet",
        sheet,
        partial(open_sheet, replace(overrides.file, sheets=sheets)),
        options=list(sheets),
        format_func=lambda name: f"{name}: {sheets[name]}",
        width=400,
    )


def receipt(overrides: Overrides, table: Table) -> None:
    notes = table.notes[len(table.questions) :]  # The questions come first among them.
    with st.container():
        if notes:
            st.subheader("How it was read", anchor=False)
            bullets(notes[:_NOTES_IN_VIEW])
        if rest := notes[_NOTES_IN_VIEW:]:
            with st.expander(f"{len(rest)} more"):
                bullets(rest)
    title = "Change how it is read: skip rows, rename columns, set types"
    for _ in opened(title, f"{overrides.key}_overrides"):
        override_controls.panel(overrides, table)
