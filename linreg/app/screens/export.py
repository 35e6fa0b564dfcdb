from functools import partial

import streamlit as st

from linreg.app.links import to_query
from linreg.app.page import descend, evaluation, link_to, open_page, result, rows_in, validated
from linreg.app.sources import SAMPLES
from linreg.app.widgets import download, lead, plain
from linreg.errors import DataError
from linreg.export.csv_file import to_csv
from linreg.export.formula import formula, input_cells
from linreg.export.report import report
from linreg.export.script import script
from linreg.model.training import Training
from linreg.text import listed
from linreg.wording.search import OPTIMISM

study, fitted = open_page("Export")
model, rows, name, settings = fitted.model, rows_in(study), study.name, study.descent
lead("Take the results with you: as a report to read, a model to reuse, or numbers to work on.")
run, misses = descend(fitted, settings), validated(fitted)
options, reading, searched = evaluation(fitted), study.reading, bool(fitted.choice.picked)
notes = [*(rows.source.table.notes if rows else []), *([OPTIMISM] if searched else [])]
row_name = partial(rows.source.line_of, rows.training) if rows else str
honest = fitted.choice.search_misses if searched else misses


def coefficients() -> bytes:
    table = model.coefficients(options.robust, options.level)
    table = table.assign(descent=run.theta, descent_status=run.status, mu=model.mu, sigma=model.sigma)
    return to_csv(table.assign(errors=model.error_kind(options.robust), level=options.level).reset_index())


def may_share(training: Training) -> bool:
    """Asks first, where the file would give a row away."""
    lone = result(fitted, "Looking for lone levels", training.lone_levels)
    if not lone:
        return True
    levels = listed([f"{column} {level}" for column, level in lone], most=12)
    text = f"A value that only one row has gives that row away to anyone with the model file: {levels}."
    st.warning(plain(text), icon=":material/lock_open:")
    return st.checkbox("Download it all the same", key=f"share_{hash((model.spec, *lone))}")


first, second, third = st.columns(3, gap="large")
with first:
    write_report = partial(report, model, run, name, notes, options, misses, row_name)
    download("Report (HTML)", "report", "html", write_report, type="primary")
    st.caption("The whole analysis in one file that opens offline. Its charts show data points.")
with second:
    button, caption = st.container(), st.container()
    is_allowed = may_share(rows.training) if rows else True
    with button:
        write_model = partial(model.to_json, settings, reading, searched, honest)
        download("Model file (JSON)", "model", "json", write_model, disabled=not is_allowed)
    caption.caption(
        "Anyone can open it on the Data page or in Python, and predict. "
        "It holds sums and ranges, not the table."
    )
with third:
    download("Coefficients (CSV)", "coefficients", "csv", coefficients)
    download("Cost history (CSV)", "cost", "csv", lambda: to_csv(run.history()))

st.subheader("Spreadsheet formula", anchor=False)
try:
    text = formula(model)
except DataError as error:
    st.info(plain(error))
else:
    places = listed([f"{column} in {cell}" for column, cell in input_cells(model).items()], most=500)
    st.markdown(plain(f"Put {places}. Paste the formula beside them, and fill down."))
    st.code(text, language=None, wrap_lines=True, height=140)

if rows:
    st.subheader("Python script", anchor=False)
    sample = rows.source.file.public if rows.source.file.public in SAMPLES else None
    house = study.house.inputs(model, study.data)
    code = script(model.spec, run.settings, sample or rows.source.name, reading, bool(sample), options, house)
    st.code(code, "python", wrap_lines=True)
    download("Script (Python)", "analysis", "py", lambda: code)

st.subheader("Link", anchor=False)
if to_query(study):
    st.markdown("The address in your browser holds this experiment. Copy it from any page to share it.")
else:
    st.markdown(
        "Links cover only the samples and the host's file, read as they are, with choices "
        "short enough for an address. Share the model file instead."
    )
link_to("Data", "Start again")
