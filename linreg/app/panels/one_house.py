"""One prediction: its range, and what lies behind it."""

import math
from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from linreg.api import explanation
from linreg.api.model import Model
from linreg.api.one_house import is_gradual
from linreg.api.places import locations
from linreg.app.grids import table
from linreg.app.page import descend, headline, level_picker, needing_rows, result, rows_in, view
from linreg.app.panels import house_inputs, scenarios
from linreg.app.study import Fitted, Study
from linreg.app.widgets import chart, download, open_tab, plain
from linreg.charts import prediction as charts
from linreg.errors import DataError
from linreg.export.formatted import comparable_table
from linreg.export.valuation import Appraisal, valuation
from linreg.model.comparables import place_columns
from linreg.model.prediction import Interval
from linreg.text import cell, number
from linreg.wording.model import exact_solver
from linreg.wording.predictions import comparables_note, printout_name, range_note

_RANGES = {"auto": "Best available", "textbook": "Textbook, new case", "mean": "For the mean"}


def range_options(model: Model) -> tuple[float, Interval]:
    kinds = [kind for kind in _RANGES if kind != "mean" or not model.spec.penalty.shrinks]
    with st.container(horizontal=True):
        level = level_picker("Level", "level")
        kind = view(
            st.selectbox,
            "Kind of range",
            "interval",
            kinds[0],
            options=kinds,
            format_func=_RANGES.get,
            width=190,
        )
    return level, kind


def panel(study: Study, fitted: Fitted) -> None:
    model, house = fitted.model, study.house.inputs(fitted.model, study.data)
    top, doubts = st.container(), st.container()
    inputs, details = st.columns([2, 3], gap="medium")
    with inputs:
        house_inputs.panel(study, model, house)
        appraisal = Appraisal(model, house, *range_options(model), _subject(study))
    answer = model.predict(house, appraisal.level, appraisal.interval).iloc[0]
    if answer["note"]:
        doubts.warning(plain(answer["note"]), icon=":material/warning:")
    if math.isnan(answer["prediction"]):
        details.info("Fill in or change that input to get a prediction.")
        return
    with top:
        metrics = st.container(horizontal=True, key="answer")
        with metrics:
            _answer(appraisal, answer)
        st.caption(plain(f"{range_note(appraisal.interval, model.profile)} {_actual(study, model)}"))
    with details:
        for tab in open_tab(["What if", "From typical to this", "Comparables", "Scenarios"], "house_tab"):
            if tab == "What if":
                _what_if(study, appraisal, answer["prediction"])
            elif tab == "From typical to this":
                _reasons(appraisal)
            elif tab == "Comparables":
                _comparables(study, fitted, appraisal)
            else:
                scenarios.tab(study, appraisal)
    # These two may have to wait for long work, so they come last.
    with inputs:
        _printing(study, fitted, appraisal)
    with metrics:
        _by_descent(study, fitted, appraisal)


def _subject(study: Study) -> str:
    if study.house.row_in(study.data) is None:
        return ""
    return f"the row on line {study.house.line:,}" + (", with changes" if study.house.edits else "")


def _actual(study: Study, model: Model) -> str:
    row = study.house.row_in(study.data)
    if row is None or not model.training or pd.isna(actual := model.training.target_cells.iloc[row]):
        return ""
    return f"Line {study.house.line:,} has a {model.spec.target_column} of {cell(actual)}."


def _answer(appraisal: Appraisal, answer: pd.Series) -> None:
    spec, metric = appraisal.model.spec, partial(st.metric, width="content", border=True)
    label = f"{'Typical' if spec.log_target else 'Predicted'} {spec.target_column}"
    metric(
        plain(label), number(answer["prediction"]), help=f"From the {exact_solver(appraisal.model.estimate)}."
    )
    metric(f"{appraisal.level:.0%} range", f"{number(answer['lower'])} to {number(answer['upper'])}")
    if spec.log_target:
        tip = (
            "The typical value is exp of the fitted log: a geometric mean, which is also the median if the "
            "log residuals are symmetric. This is the arithmetic mean: use it for totals."
        )
        metric("Mean", number(answer["mean"]), help=tip)


def _by_descent(study: Study, fitted: Fitted, appraisal: Appraisal) -> None:
    run = descend(fitted, study.descent)
    value = (
        "diverged"
        if run.status == "diverged"
        else number(explanation.descent_prediction(run, appraisal.house))
    )
    label = "By gradient descent (unfinished)" if run.status == "unfinished" else "By gradient descent"
    st.metric(label, value, width="content", border=True)


def _what_if(study: Study, appraisal: Appraisal, prediction: float) -> None:
    model, house, target = appraisal.model, appraisal.house, appraisal.model.spec.target_column
    coordinates = {name for location in locations(model.estimate) for name in location.inputs}
    with st.container(horizontal=True):
        names = sorted(house_inputs.in_order(model), key=lambda name: name in coordinates)
        name = view(st.selectbox, "Vary", "varied", names[0], options=names, width=210)
        wanted = None
        if is_gradual(model.estimate.design.columns[name], model.profile):
            hint = {"placeholder": "Type one to solve for it", "format": "%.12g", "width": 260}
            wanted = view(st.number_input, f"until {target} reaches", f"wanted_{target}", None, **hint)
    with st.container():
        if wanted is not None:
            _solved(study, appraisal, name, wanted)
    curve = explanation.vary(model, house, name, appraisal.level, appraisal.interval)
    figure = charts.varying(curve, name, target, house[name], prediction)
    chart(figure, "varying", "The prediction as one feature varies")


def _solved(study: Study, appraisal: Appraisal, name: str, wanted: float) -> None:
    try:
        value = appraisal.model.solve(appraisal.house, name, wanted)
    except DataError as error:
        st.info(plain(error))
        return
    text = f"It reaches {number(wanted)} where {name} is {cell(value)}."
    span = appraisal.model.profile.spans[name]
    if isinstance(value, float) and span.whole and not value.is_integer():  # As a count of rooms is.
        text, value = f"{text} The nearest whole number is {cell(round(value))}.", float(round(value))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(text), width="content")
        st.button("Use that value", on_click=setattr, args=(study, "house", study.house.edited(name, value)))


def _reasons(appraisal: Appraisal) -> None:
    steps = explanation.waterfall(appraisal.model, appraisal.house)
    st.caption(
        "Each bar is one input's share of the gap. Inputs that act together split what they add."
        if len(steps) > 1
        else "Change an input to see what it adds."
    )
    figure = charts.waterfall(steps, appraisal.model.spec.target_column)
    chart(figure, "waterfall", "From the typical prediction to this one")


def _comparables_finder(study: Study, appraisal: Appraisal) -> Callable[[], pd.DataFrame | None]:
    """It closes over all that it needs, since a download runs outside the page."""
    model, rows, row = appraisal.model, rows_in(study), study.house.row_in(study.data)
    house, itself = study.house.place(model, study.data) | dict(appraisal.house), [] if row is None else [row]
    return lambda: (
        rows and comparable_table(model.comparables(house, exclude=itself), rows.source.table.lines)
    )


def _comparables(study: Study, fitted: Fitted, appraisal: Appraisal) -> None:
    if not (rows := needing_rows(study, "comparable rows")):
        return
    found = result(fitted, "Finding comparables", _comparables_finder(study, appraisal), version=study.house)
    assert found is not None
    table(found)
    note = comparables_note(appraisal.model.spec.target_column, found.attrs["near_in"])
    if not found.attrs["near_in"] and place_columns(rows.training):
        note += " These inputs do not say where it is. Start from a row, or add its place as a feature."
    st.caption(plain(note))


def _printing(study: Study, fitted: Fitted, appraisal: Appraisal) -> None:
    name, accuracy, find = study.name, headline(fitted), _comparables_finder(study, appraisal)
    kind = printout_name(appraisal.model.spec.target_column)
    download(f"Printable {kind}", kind, "html", lambda: valuation(appraisal, name, accuracy, find()))
