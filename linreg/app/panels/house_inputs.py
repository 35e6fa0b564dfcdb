"""The boxes in which one house is typed."""

import datetime
import math
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from linreg.api.model import Model
from linreg.app.case import Case, is_typed, starting_at
from linreg.app.page import view
from linreg.app.study import Study
from linreg.app.widgets import control, plain
from linreg.model.sway import inputs_by_sway
from linreg.preparing.columns import Column

_FEW, _PER_PAGE = 8, 24
_NEW_LEVEL = "(a new one)"


def in_order(model: Model) -> list[str]:
    """A few inputs as the formula has them. Of many, the ones that matter come first."""
    names = [column.name for column in model.estimate.inputs]
    return names if len(names) <= _FEW else inputs_by_sway(model.estimate)


def panel(study: Study, model: Model, house: dict[str, Any]) -> None:
    _start(study)
    names = in_order(model)
    if len(names) > _PER_PAGE:
        pages = {
            f"{start + 1} to {min(len(names), start + _PER_PAGE)}": start
            for start in range(0, len(names), _PER_PAGE)
        }
        label = f"Of {len(names):,} inputs, the ones that matter most first"
        start = pages[view(st.selectbox, label, "input_page", next(iter(pages)), options=list(pages))]
        names = names[start : start + _PER_PAGE]
    with st.container(horizontal=True):
        for name in names:
            _box(study, model, model.estimate.design.columns[name], house[name])


def _start(study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if source := study.data:
            control(
                st.number_input,
                "Start from a row",
                "start_line",
                study.house.line,
                lambda line: setattr(study, "house", starting_at(line, source)),
                min_value=1,
                placeholder="Line number",
                width=150,
            )
        st.button(
            "Reset to typical",
            on_click=setattr,
            args=(study, "house", Case()),
            disabled=study.house == Case(),
        )


def _box(study: Study, model: Model, column: Column, value: Any) -> None:
    name, span = column.name, model.profile.spans[column.name]

    def edit(new: Any) -> None:
        if new is not None and column.kind != "category":
            new = pd.Timestamp(new) if column.kind == "date" else float(new)
        study.house = study.house.edited(name, new)

    unit = "" if column.spelling.fractions and column.spelling.unit == "%" else column.spelling.unit
    show = partial(control, label=f"{name} ({unit})" if unit else name, change=edit, width=150)
    if is_typed(column):
        tip = plain(f"One of {len(column.levels):,}, from {column.levels[0]} to {column.levels[-1]}.")
        show(st.text_input, key=f"typed_{name}", value=value, help=tip)
    elif column.kind == "category":
        options = [*column.levels, *([""] if column.has_gaps else [])]
        if name in model.estimate.design.lenient_inputs:
            options.append(_NEW_LEVEL)
        show(
            st.selectbox,
            key=f"level_{name}",
            value=value,
            options=options,
            format_func=lambda level: level or "(missing)",
        )
    elif column.kind == "date":
        limits: dict[str, Any] = {"min_value": datetime.date.min, "max_value": datetime.date.max}
        show(st.date_input, key=f"date_{name}", value=value and value.date(), format="YYYY-MM-DD", **limits)
    elif span.is_flag and value in (0, 1):
        words = ["no (0)", "yes (1)"]
        show(
            st.selectbox, key=f"flag_{name}", value=int(value), options=[0, 1], format_func=words.__getitem__
        )
    else:
        step = max(10.0 ** math.floor(math.log10((span.high - span.low) or 1) - 1.5), float(span.whole))
        tip = plain(f"From {column.show(span.low)} to {column.show(span.high)} in the training rows.")
        show(
            st.number_input,
            key=f"input_{name}",
            value=value,
            step=step,
            format="%.12g",
            help=tip,
            placeholder="(missing)",
        )
