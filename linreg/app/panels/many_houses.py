"""Predictions for a whole table."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from linreg.api.scoring import batch_score
from linreg.app.grids import grid, table
from linreg.app.page import result, rows_in, view
from linreg.app.panels import reading
from linreg.app.panels.one_house import range_options
from linreg.app.panels.overrides import Overrides
from linreg.app.sources import File, Source
from linreg.app.study import Fitted, Study
from linreg.app.widgets import download, lead, plain, uploader
from linreg.errors import DataError
from linreg.export.csv_file import template, to_csv, with_predictions
from linreg.export.formatted import as_typed, score_table
from linreg.reading import Table, read_table
from linreg.text import counted, listed
from linreg.wording.predictions import describe_interval

_PER_PAGE, _MOST_COLUMNS = 200, 40


def _receive(study: Study, name: str, data: bytes) -> None:
    study.batch = File(name, data)


def _results(fitted: Fitted, batch: Table, where: str, version: object) -> None:
    houses, written = batch.frame, batch.written
    assert written is not None
    level, kind = range_options(fitted.model)
    predictions = result(
        fitted,
        "Predicting",
        lambda: fitted.model.predict(batch, level, kind),
        version=(version, level, kind),
    )
    priced, noted = int(predictions["prediction"].notna().sum()), int((predictions["note"] != "").sum())
    lead(f"Predicted {priced:,} of the {counted(len(houses), 'row')} {where}; {noted:,} with a note.")
    with st.container(), suppress(DataError):  # Most batches have no target to score against.
        work = partial(batch_score, fitted.model.estimate, houses, predictions)
        score = result(fitted, "Scoring the predictions", work, version=(version, level, kind))
        spec = fitted.model.spec
        meeting = " and meet the model's conditions" if spec.where else ""
        st.markdown(plain(f"The score on the rows that give their {spec.target_column}{meeting}:"))
        table(score_table(score.to_frame("all").T, spec.target_column).iloc[:, 1:])
    stated = predictions.assign(level=level, interval=describe_interval(kind, fitted.model.profile))
    download(
        "Predictions (CSV)",
        "predictions",
        "csv",
        lambda: to_csv(with_predictions(written, stated)),
        type="primary",
    )
    _preview(written, predictions, level, noted)


def _preview(written: pd.DataFrame, predictions: pd.DataFrame, level: float, noted: int) -> None:
    rows = np.arange(len(predictions))
    if noted and view(st.toggle, "Only the rows with a note", "only_noted", False):
        rows = rows[predictions["note"].to_numpy() != ""]
    start, count = 0, len(rows)
    if count > _PER_PAGE:
        pages = math.ceil(count / _PER_PAGE)
        page = view(
            st.number_input,
            f"Page, of {pages:,}",
            f"preview_page_{pages}",
            1,
            min_value=1,
            max_value=pages,
            width=160,
        )
        start = (page - 1) * _PER_PAGE
    rows = rows[start : start + _PER_PAGE]
    results = predictions.iloc[rows].rename(columns={"lower": f"{level:.0%} from", "upper": "to"})
    preview = as_typed(with_predictions(written.iloc[rows, :_MOST_COLUMNS], results))
    order = [*preview.columns[-results.shape[1] :], *preview.columns[: -results.shape[1]]]
    grid(preview[order], placeholder="")
    columns = f", in their first {_MOST_COLUMNS} columns" if written.shape[1] > _MOST_COLUMNS else ""
    if count > len(rows) or columns:
        st.caption(
            f"Rows {start + 1:,} to {start + len(rows):,} of {count:,}{columns}. The download has all."
        )


def _from_file(study: Study, fitted: Fitted, file: File) -> None:
    overrides = Overrides(file, partial(setattr, study, "batch"), "batch")

    def open_sheet(file: File, sheet: str) -> None:
        study.batch = replace(file, reading={"sheet": sheet})

    try:
        batch = result(
            fitted,
            "Reading the table to predict",
            lambda: read_table(file.data, like=fitted.model, **file.reading),
            version=file,
        )
    except DataError as error:
        reading.refusal(overrides, error, open_sheet)
        return
    with st.container():
        reading.questions(overrides, batch)
        reading.parts(overrides, batch, open_sheet)
        if batch.layout.header_row == 0 and any(name not in batch.frame for name in fitted.model.typical):
            reading.name_boxes(overrides, batch)
    answer = st.container()
    reading.receipt(overrides, batch)
    with answer:
        _results(fitted, batch, f"in {file.name}", file)


def _read_source_rows(source: Source, rows: pd.DataFrame) -> Table:
    """Return `rows` of the training frame as a batch. Only the file has their cells as they were typed."""
    batch = read_table(source.file.data, like=source.table, **source.reading)
    assert batch.written is not None
    lines = source.table.lines[rows.index]
    written = batch.written[np.isin(batch.lines, lines)].set_axis(rows.index)
    return replace(batch, frame=rows, lines=lines, written=written)


def panel(study: Study, fitted: Fitted) -> None:
    model, target = fitted.model, fitted.model.spec.target_column
    names = [column.name for column in model.estimate.inputs]
    needed = (
        f"the columns {listed(names, most=12)}"
        if len(names) <= 12
        else f"the template's {len(names):,} columns"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(f"Upload a table with {needed}. Order, letter case and spaces do not matter."))
        download("Template (CSV)", "template", "csv", lambda: template(model))
    uploader("Table to predict", "batch", partial(_receive, study), label_visibility="collapsed")
    blank = model.training.target_cells.isna() if model.training else pd.Series(dtype=bool)
    if study.batch:
        label = f"Use the rows with a blank {target} instead" if blank.any() else f"Remove {study.batch.name}"
        st.button(plain(label), on_click=setattr, args=(study, "batch", None))
        _from_file(study, fitted, study.batch)
    elif (rows := rows_in(study)) and blank.any():
        read_rows = partial(_read_source_rows, rows.source, rows.training.frame[blank])
        batch = result(fitted, "Reading the rows to predict", read_rows)
        _results(fitted, batch, f"with a blank {target}", None)
