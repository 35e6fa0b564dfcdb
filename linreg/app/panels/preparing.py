"""Conditions on rows, excluded rows, and derived columns."""

import datetime
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from linreg.app.grids import table
from linreg.app.page import view
from linreg.app.sources import Source
from linreg.app.study import Study
from linreg.app.waiting import remembered
from linreg.app.widgets import asking, bullets, opened, plain, typed
from linreg.errors import DataError
from linreg.export.formatted import row_table
from linreg.language.syntax import constant_text, name_text
from linreg.model.spec import Spec
from linreg.preparing.columns import kind_of
from linreg.preparing.expressions.functions import FUNCTIONS
from linreg.preparing.levels import level_label
from linreg.preparing.names import is_code
from linreg.preparing.recipe import Prepared, prepare
from linreg.text import cell, counted
from linreg.wording.notes import fit_notes

_TRIAL_ROWS = 1_000
_MOST_LISTED = 1_000
_LANGUAGE = f"""
- Put text and dates in quotes, and back ticks around a name with spaces: `` `sale date` >= '2016-01-01' ``.
- Work out with `+ - * / ^`. Compare with `> >= < <= == !=` and `in ['A', 'B']`. Join with `and`, `or`, `not`.
- Functions: {", ".join(f"`{function.example}`" for function in FUNCTIONS.values())}.
"""


def panel(study: Study, source: Source, spec: Spec, prepared: Prepared) -> None:
    for _ in opened("Keep only some rows", "rows", icon=":material/filter_alt:"):
        _conditions(study, source, spec, prepared)
        _excluded(study, source, spec)
    for _ in opened("Derive a column from others", "deriving", icon=":material/function:"):
        _derived(study, source, spec)


def _choose(study: Study, source: Source, spec: Spec) -> None:
    """A few rows show most mistakes, while the text is still in its box."""
    trial = source.table.frame.head(_TRIAL_ROWS)
    spec = spec.for_table(trial)
    prepare(trial, spec.derive, spec.where)
    study.choose(spec)


def _conditions(study: Study, source: Source, spec: Spec, prepared: Prepared) -> None:
    def put(old: str | None, text: str) -> None:
        current = study.spec or spec
        new = replace(current, where=text).for_table(source.table.frame).conditions
        before = current.conditions
        index = before.index(old) if old in before else len(before)
        _choose(study, source, current.with_conditions([*before[:index], *new, *before[index + 1 :]]))

    for place, condition in enumerate(spec.conditions):
        removed = prepared.removed.get(condition)
        label = "Not applied" if removed is None else f"Removes {counted(removed, 'row')}"
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed(label, f"condition_{place}", condition, partial(put, condition))
            rest = spec.with_conditions(other for other in spec.conditions if other != condition)
            st.button("Remove", f"remove_condition_{place}", on_click=study.choose, args=(rest,))
    with st.container():
        bullets(fit_notes(list(prepared.absent)))
    add = partial(put, None)
    _picker(study, spec, prepared, add)
    asking("where", {"Or type a condition": "price > 1000 and kind in ['A', 'B']"}, "Add the condition", add)
    _language_help("where_help")


def _language_help(key: str) -> None:
    st.popover("How to write it", icon=":material/help:", type="tertiary", key=key).markdown(_LANGUAGE)


def _level_counts(cells: pd.Series) -> dict[str, int]:
    counts = cells.value_counts().head(_MOST_LISTED)
    return counts.groupby(list(map(level_label, counts.index))).sum().drop("", errors="ignore").to_dict()


def _picker(study: Study, spec: Spec, prepared: Prepared, add: Callable[[str], None]) -> None:
    frame = prepared.frame
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = view(
            st.selectbox, "Keep rows by", "kept_by", spec.target_column, options=list(frame), width=260
        )
        cells, subject, key = frame[name][prepared.kept], name_text(name), f"keep_{hash((name, spec.where))}"
        kind = kind_of(cells)
        if kind == "category" or cells.dtype.kind == "b" or is_code(name):
            counts = remembered(
                study.results,
                "Counting the levels",
                partial(_level_counts, cells),
                version=(name, spec.derive, spec.where),
            )
            levels = st.multiselect(
                "being one of",
                list(counts),
                key=f"levels--{key}",
                format_func=lambda level: f"{level} ({counts[level]:,})",
                wrap=True,
            )
            parts = [f"{subject} in [{', '.join(map(constant_text, levels))}]"] if levels else []
        else:
            parts = []
            for label, sign, end in (("from", ">=", cells.min()), ("up to", "<=", cells.max())):
                bound = _bound(label, f"{label.replace(' ', '_')}--{key}", kind == "date", end)
                if bound is not None:
                    parts.append(f"{subject} {sign} {constant_text(bound)}")
        st.button("Keep these rows", on_click=add, args=(" and ".join(parts),), disabled=not parts)


def _bound(label: str, key: str, is_date: bool, end: object) -> object:
    """Empty at first, with the column's own end as a hint."""
    if is_date:
        ends: dict[str, Any] = {"min_value": datetime.date.min, "max_value": datetime.date.max}
        return st.date_input(
            f"{label} (now {cell(end)})", None, key=key, format="YYYY-MM-DD", width=200, **ends
        )
    return st.number_input(label, value=None, key=key, format="%.12g", placeholder=cell(end), width=200)


def _excluded(study: Study, source: Source, spec: Spec) -> None:
    if not spec.exclude:
        return
    st.markdown(f"**{counted(len(spec.exclude), 'row')} excluded one by one**")
    lines, rows = source.table.lines, source.table.frame.loc[list(spec.exclude[:_MOST_LISTED])]
    table(row_table(rows.iloc[:, :30], lines))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {f"line {lines[row]:,}": row for row in rows.index.tolist()}
        chosen = labels[st.selectbox("Row", list(labels), key=f"restoring--{hash(spec.exclude)}", width=200)]
        rest = tuple(row for row in spec.exclude if row != chosen)
        st.button("Restore this row", on_click=study.choose, args=(replace(spec, exclude=rest),))
        st.button("Restore all", on_click=study.choose, args=(replace(spec, exclude=()),))


def _derived(study: Study, source: Source, spec: Spec) -> None:
    def change(name: str, text: str) -> None:
        current = study.spec or spec
        _choose(study, source, replace(current, derive=tuple((dict(current.derive) | {name: text}).items())))

    def add(name: str, text: str) -> None:
        if not name.strip():
            raise DataError("Give the new column a name.")
        current = study.spec or spec
        _choose(study, source, replace(current, derive=(*current.derive, (name.strip(), text))))

    for place, (name, text) in enumerate(spec.derive):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed(f"{name} =", f"derived_{place}", text, partial(change, name))
            try:
                st.button(
                    "Remove",
                    f"remove_derived_{place}",
                    on_click=study.choose,
                    args=(spec.without_derived(name),),
                )
            except DataError as error:
                st.button("Remove", f"remove_derived_{place}", disabled=True, help=plain(error))
    asking("derive", {"Name": "per_room", "Worked out as": "size / rooms"}, "Add the column", add)
    _language_help("derive_help")
    st.caption("A new column can be picked on the Features page. New cases give only the original ones.")
