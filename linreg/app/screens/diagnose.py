from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from linreg.api.explanation import rows_of
from linreg.api.model import Model
from linreg.app.grids import table
from linreg.app.page import Rows, link_to, needing_rows, open_page, render_undo_and_redo, result, view
from linreg.app.study import Fitted, Study
from linreg.app.widgets import chart, lead, plain
from linreg.charts import diagnosis
from linreg.export.formatted import row_table
from linreg.model.checks import Check, independence
from linreg.model.training import Training
from linreg.stats.diagnostics import cooks_distance
from linreg.text import counted, listed, number
from linreg.wording.checks import remedy, verdict


def heaviest_rows(training: Training) -> pd.DataFrame:
    distances = cooks_distance(training.estimate.solution, training.residuals)
    rows = pd.Series(distances).fillna(0).nlargest(10).index.to_numpy()
    measures = {
        "predicted": training.predicted[rows],
        "leverage": training.residuals.leverage[rows],
        "Cook's distance": distances[rows],
    }
    table = pd.DataFrame(measures, training.labels[rows]).map(number)
    return pd.concat([table, rows_of(training, rows)], axis=1)


def finding(study: Study, rows: Rows | None, title: str, check: Check, figure: go.Figure) -> None:
    st.subheader(title, anchor=False)
    alert, icon = (
        (st.success, ":material/check_circle:") if check.passed else (st.warning, ":material/warning:")
    )
    alert(plain(verdict(check, partial(rows.source.line_of, rows.training) if rows else str)), icon=icon)
    if check.fix and rows:
        label = plain(remedy(check))
        st.button(label, f"remedy_{title}", icon=":material/build:", on_click=study.choose, args=(check.fix,))
    chart(figure, f"diagnostic_{title}", title)


def against_a_column(fitted: Fitted, training: Training) -> None:
    st.subheader("Residuals against a column", anchor=False)
    frame, model = training.frame, fitted.model
    names = [name for name in frame.columns if name != model.spec.target_column]
    dates = (name for name in names if frame[name].dtype.kind == "M" and name != model.time)
    first = next(dates, model.estimate.design.inputs[0].name)
    name = view(st.selectbox, "Column", f"residuals_against_{first}", first, options=names, width=320)
    figure = result(
        fitted, "Drawing the residuals", lambda: diagnosis.residuals_against(training, name), version=name
    )
    chart(figure, "residuals_against", "The residuals against one column")
    st.caption("A drift, a wave or a step means that this column knows something that the model does not.")


def influential_rows(study: Study, model: Model, heaviest: pd.DataFrame, lines: np.ndarray) -> None:
    st.subheader("The most influential rows", anchor=False)
    table(row_table(heaviest, lines))
    spec = model.spec
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {f"line {lines[row]:,}": row for row in heaviest.index.tolist()}
        chosen = st.multiselect("Rows to leave out", list(labels), key="excluding", width=320)
        st.button(
            "Exclude",
            on_click=study.choose,
            args=(spec.excluding(map(labels.get, chosen)),),
            disabled=not chosen,
        )
        if spec.exclude:
            label = f"Restore {counted(len(spec.exclude), 'excluded row')}"
            st.button(label, icon=":material/undo:", on_click=study.choose, args=(replace(spec, exclude=()),))
    st.caption("Exclude a row because it is wrong or of another kind, not merely because it fits badly.")


study, fitted = open_page("Diagnose")
model = fitted.model
if rows := needing_rows(study, "its residuals"):
    training = rows.training
    findings = result(fitted, "Checking the assumptions", lambda: diagnosis.examine(training))
    failed, count = [title for title, (check, _) in findings.items() if not check.passed], len(findings)
    with st.container(horizontal=True, vertical_alignment="center"):
        lead(
            f"Look into {len(failed)} of the {count} checks: {listed(failed)}."
            if failed
            else f"All {count} checks pass."
        )
        render_undo_and_redo(study)
    cells = [cell for _ in range(0, count, 2) for cell in st.columns(2, gap="large")]
    for cell, (title, (check, figure)) in zip(cells, findings.items(), strict=False):
        with cell:
            finding(study, rows, title, check, figure)
    against_a_column(fitted, training)
    heaviest = result(fitted, "Finding influential rows", lambda: heaviest_rows(training))
    influential_rows(study, model, heaviest, rows.source.table.lines)
else:
    check, figure = result(
        fitted,
        "Checking the terms",
        lambda: (independence(model.estimate), diagnosis.inflation(model.estimate)),
    )
    finding(study, None, "VIF", check, figure)
link_to("Predict")
