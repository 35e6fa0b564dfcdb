"""Where the model misses rows that it has not seen."""

import math

import pandas as pd
import streamlit as st

from linreg.app.grids import table
from linreg.app.page import Rows, evaluation, needing_rows, result, structure, view
from linreg.app.study import Fitted, Study
from linreg.app.widgets import chart, download, plain
from linreg.charts import evaluation as charts
from linreg.export.csv_file import to_csv, with_predictions
from linreg.export.formatted import score_table
from linreg.preparing.names import names_a_price
from linreg.wording.model import held_out_note, ratio_verdict

_BY_PREDICTION = ""


def tab(study: Study, fitted: Fitted) -> None:
    rows = needing_rows(study, "where it misses")
    if not rows:
        return
    model, options = fitted.model, evaluation(fitted)
    target, folds = model.spec.target_column, (options.folds, options.seed)
    overall = result(fitted, "Scoring the rows", lambda: model.ratio_study(*folds), folds)
    with st.container():
        if not math.isnan(overall["prd"]):
            st.markdown(plain(ratio_verdict(overall, target)))
            if names_a_price(target):
                _ratio_study(overall)
    name = view(
        st.selectbox,
        "Errors by",
        "errors_by",
        _BY_PREDICTION,
        options=[_BY_PREDICTION, *rows.training.frame],
        format_func=lambda name: name or "The size of the prediction",
        width=320,
    )
    parts = result(
        fitted, "Parting the errors", lambda: model.errors_by(name or None, *folds), version=(name, folds)
    )
    chart(charts.errors_by(parts, target), "errors_by", "The bias in each part of the rows")
    scores = pd.concat([overall.to_frame("(all rows)").T, parts]).rename_axis(parts.index.name)
    table(score_table(scores, target))
    st.caption(held_out_note(structure(fitted)))
    if fitted.choice.picked:
        st.caption(
            "These figures are for the terms as they stand, which a search picked on these very rows, so "
            "they may flatter. The headline scores the whole search, run again without each fold."
        )
    with st.container(horizontal=True):
        download("This table (CSV)", "errors", "csv", lambda: to_csv(scores.reset_index(names="part")))
        download(
            "Every row's prediction and residual (CSV)",
            "rows",
            "csv",
            lambda: _every_row(fitted, rows, *folds),
        )


def _ratio_study(scores: pd.Series) -> None:
    metrics = [
        (
            "Median ratio",
            f"{scores['median_ratio']:.3f}",
            "Of predicted to actual. Appraisers aim for 0.90 to 1.10.",
        ),
        (
            "COD",
            f"{scores['cod']:.1f}",
            "The coefficient of dispersion, in percent. For homes, they aim for 5 to 15.",
        ),
        (
            "PRD",
            f"{scores['prd']:.3f}",
            "The price-related differential. They aim for 0.98 to 1.03. A high COD alone raises it.",
        ),
    ]
    with st.container(horizontal=True, key="ratios"):
        for label, value, tip in metrics:
            st.metric(label, value, help=tip, width="content", border=True)


def _every_row(fitted: Fitted, rows: Rows, folds: int, seed: int) -> bytes:
    training, held_out = rows.training, fitted.model.held_out(folds, seed)
    results = pd.DataFrame(
        {
            "line": rows.source.table.lines[training.labels],
            "prediction": training.predicted,
            "residual": training.actual - training.predicted,
            "held-out prediction": held_out["predicted"],
            "held-out residual": held_out["residual"],
        }
    )
    return to_csv(with_predictions(training.frame.loc[training.labels], results))
