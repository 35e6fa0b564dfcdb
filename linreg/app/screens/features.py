from functools import partial

import streamlit as st

from linreg.app.grids import table
from linreg.app.page import heading, link_to, needing_rows, result, show_refusal, slow_lead, structure, view
from linreg.app.panels import suggesting, terms
from linreg.app.study import Fitted
from linreg.app.widgets import bullets, chart, folded, open_tab, plain
from linreg.charts import data as charts
from linreg.export.formatted import formatted
from linreg.model.training import Training
from linreg.wording.notes import left_out_notes


def against_target(fitted: Fitted, training: Training) -> None:
    names = [column.name for column in fitted.model.estimate.design.inputs]
    if len(names) > 6:
        names = view(
            st.multiselect, "Features to show", "plotted", names[:6], options=names, max_selections=12
        )
    across = 2 if len(names) in (2, 4) else 3
    for start in range(0, len(names), across):
        for index, (column, name) in enumerate(
            zip(st.columns(across), names[start : start + across], strict=False), start
        ):
            with column:
                figure = result(
                    fitted, "Drawing a feature", partial(charts.against_target, training, name), name
                )
                chart(figure, f"against_{index}", "A feature against the target")


def scales(fitted: Fitted, training: Training) -> None:
    st.markdown(
        "Descent takes one step size for all features, so it needs them on one scale. Normalising does that."
    )
    spans = result(fitted, "Measuring the scales", lambda: charts.scale_table(training))
    if spans.empty:
        st.info("Curves, locations and pooled levels set their own scales, and this model has nothing else.")
        return
    for column, normalised in zip(st.columns(2), (False, True), strict=True):
        with column:
            chart(charts.ranges(spans, normalised), f"ranges_{normalised}", "The range of each feature")
    table(formatted(spans.rename_axis("term"), 6))


study = heading("Features")
complete_lead = slow_lead(study)
show_refusal(study)
suggestions = terms.panel(study, study.data, study.spec) if study.data and study.spec else st.container()
with st.container(horizontal=True):
    link_to("Train", "Understand the solvers")
    link_to("Evaluate", "Use the model")
if fitted := study.fitted:
    model = fitted.model
    with st.container():
        if warnings := result(fitted, "Looking for leaks", lambda: model.warnings):
            st.warning(plain(" ".join(warnings[:3])), icon=":material/warning:")
        structure(fitted)  # The notes need it, and finding it may take long.
        columns = left_out_notes(model.notes)
        if model.spec == study.defaults:
            columns += study.opening_notes
        bullets([note for note in model.notes if note not in columns])
        folded(columns, "Some columns are left out of the model. See which, and why.")
    for tab in open_tab(["Against the target", "Correlations", "Scales"], "features_tab"):
        if tab == "Correlations":
            figure = result(fitted, "Correlating", lambda: charts.correlations(model))
            chart(figure, "correlations", "Correlations between the terms and the target")
        elif rows := needing_rows(study, "these charts or change the features"):
            (scales if tab == "Scales" else against_target)(fitted, rows.training)
complete_lead()
with suggestions:
    suggesting.panel(study)
