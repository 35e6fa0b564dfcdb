from functools import partial

import numpy as np
import streamlit as st

from linreg.app.grids import grid, table, width_of
from linreg.app.history import Choice
from linreg.app.page import heading, link_to, prepared, show_refusal, slow_lead
from linreg.app.panels import loading, preparing, reading
from linreg.app.panels.overrides import Overrides
from linreg.app.sources import SAMPLES, Source
from linreg.app.study import Study
from linreg.app.waiting import remembered, workspace
from linreg.app.widgets import bullets, control, plain
from linreg.export.columns import column_table
from linreg.export.formatted import span_table
from linreg.text import counted


def is_target_unchosen(study: Study) -> bool:
    """Return whether the model is still the opening one, on a target that is only a guess."""
    spec, defaults = study.spec, study.defaults
    if not (study.data and spec and defaults) or study.history.by_target:
        return False
    is_unedited = (spec.target, spec.features) == (defaults.target, defaults.features)
    return is_unedited and not study.data.opening.is_target_evident


def ask_for_target(study: Study, source: Source, choice: Choice) -> None:
    guess = choice.spec.target_column
    text = "No column is evidently the target. Which one do you want to predict?"
    st.warning(text, icon=":material/help:")
    with st.container(horizontal=True, vertical_alignment="center"):
        # Recording the model under its target marks that target as chosen, as `retarget` does.
        st.button(
            plain(f"Predict {guess}"), type="primary", on_click=study.history.leave_target, args=(choice,)
        )
        control(
            st.selectbox,
            "Another target",
            "opening_target",
            None,
            study.retarget,
            options=[
                None,
                *(name for name, kind in source.kinds.items() if kind == "number" and name != guess),
            ],
            format_func=lambda name: "Another column…" if name is None else name,
            label_visibility="collapsed",
            width=300,
        )


study = heading("Data")
space, data = workspace(), study.data
if data:
    rows, width = data.table.frame.shape
    about = f"This table has {counted(rows, 'row')} and {counted(width, 'column')}."
    with st.container():
        ready = prepared(study, data)
    kept = np.flatnonzero(ready.kept)
    if ready.removed:
        about += f" Your conditions keep {len(kept):,}."
else:
    about = "This model file can predict without its table."
needs_target = is_target_unchosen(study)
# Without a target, the lead omits the model's error.
complete_lead = (
    partial(st.container().markdown, f"**{plain(about)}**") if needs_target else slow_lead(study, about)
)
show_refusal(study)
with st.container():
    if study.source.link:
        loading.welcome(space)
loading.panel(space)
loading.forgetting()
with st.container():
    if space.unread:
        unread, error = space.unread
        reading.refusal(Overrides(unread, space.open, "unread"), error, space.open_sheet)
        st.caption(plain(f"{study.name} is still loaded."))
    elif data:
        overrides = Overrides(data.file, space.open, "read")
        reading.questions(overrides, data.table)
        reading.parts(overrides, data.table, space.open_sheet)
        if data.table.layout.header_row == 0:
            reading.name_boxes(overrides, data.table)
        if needs_target and study.choice:
            ask_for_target(study, data, study.choice)
link_to("Features" if data else "Predict")

if data:
    if study.spec:
        preparing.panel(study, data, study.spec, ready)
    reading.receipt(Overrides(data.file, space.open, "read"), data.table)
    st.subheader("Columns, in the rows kept" if ready.removed else "Columns", anchor=False)
    columns = remembered(
        study.results,
        "Summarising the columns",
        lambda: column_table(ready.frame.iloc[kept] if ready.removed else ready.frame),
        version=(ready.recipe.derive, ready.removed),
    )
    config = {
        "column": st.column_config.Column(pinned=True, width=min(240, width_of(columns["column"]))),
        "range": st.column_config.Column(width=min(340, width_of(columns["range"]))),
        "mean": st.column_config.Column(alignment="right"),
        "median": st.column_config.Column(alignment="right"),
        "standard deviation": st.column_config.Column("std. dev.", alignment="right"),
        "missing": st.column_config.NumberColumn(format="localized"),
        "distribution": st.column_config.BarChartColumn(color="blue", y_min=0, width=110),
    }
    grid(columns, column_config=config)
    st.subheader("First and last rows", anchor=False)
    shown = np.unique(np.r_[kept[:100], kept[-10:]])
    grid(ready.frame.iloc[shown].set_axis(data.table.lines[shown]), hide_index=False, height=300)
    st.caption("The first column is each row's line in the file.")
    if data.file.public in SAMPLES:
        st.caption("House sales in King County, Washington, 2014 to 2015 (CC0). Sizes are in square feet.")
elif study.fitted:
    st.subheader("What it was trained on", anchor=False)
    table(span_table(study.fitted.model))
    bullets([f"{name} is derived as {text}." for name, text in study.fitted.model.spec.derive])
complete_lead()
