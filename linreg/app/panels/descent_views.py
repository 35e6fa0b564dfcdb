"""The Train page's tabs: six ways to look at a run."""

import re
from dataclasses import replace
from typing import get_args

import pandas as pd
import streamlit as st

from linreg.app.grids import table
from linreg.app.page import advised, descend, needing_rows, result, view
from linreg.app.panels import own_theta
from linreg.app.panels.tuning import METHODS
from linreg.app.study import MOST_PINS, Fitted, Study
from linreg.app.widgets import chart, opened
from linreg.charts import motion
from linreg.charts.descent import View, alpha_gauge, cost_curves
from linreg.descent.run import Descent, Run
from linreg.descent.vectorising import three_ways
from linreg.errors import DataError
from linreg.export.formatted import formatted
from linreg.text import counted, distinct, duration, number

_MOST_HISTORY_ROWS = 2_000
_LADDER_TIME = 2  # Of the limit on a run, so that a slow moment cuts no alpha short of the others.
_LADDER = (1 / 27, 1 / 9, 1 / 3, 1, 3)


def _scale(key: str, default: View) -> View:
    options = {"options": get_args(View), "required": True, "label_visibility": "collapsed"}
    return view(st.segmented_control, "Scale", key, default, **options)


def _label(settings: Descent) -> str:
    parts = [f"alpha {number(settings.alpha or 0)}"]
    if settings.method != "batch":
        parts.append(METHODS[settings.method].lower())
    return ", ".join(parts if settings.normalize else [*parts, "raw"])


def cost_curve(study: Study, fitted: Fitted, run: Run) -> None:
    scale = _scale("cost_scale", "Linear")
    chart(cost_curves({_label(run.settings): run}, scale), "cost", "The cost after each iteration")
    for _ in opened("Cost as a table", "history"):
        every = view(st.number_input, "Every so many iterations", "every", 10, min_value=1, width=210)
        if run.iterations > every * _MOST_HISTORY_ROWS:
            every = -(-run.iterations // _MOST_HISTORY_ROWS)
            st.caption(f"Shown every {every:,} iterations. The Export page has them all.")
        table(formatted(run.history(every).set_index("iteration"), 10))


def _pin_label(settings: Descent) -> str:
    """With all in which two pins may differ."""
    parts = [_label(settings), counted(settings.iterations or 0, "iteration")]
    if settings.method == "momentum":
        parts.append(f"momentum {number(settings.momentum or 0)}")
    if settings.method == "minibatch":
        parts.append(f"batches of {settings.batch_size}, seed {settings.seed}")
    if settings.stop_early:
        parts.append("stopping early")
    return ", ".join([*parts, "own start"] if settings.start else parts)


def _typed_alphas(text: str) -> list[float]:
    """Commas part the alphas, except in 0,01: no alpha is 0."""
    try:
        alphas = [
            float(word)
            for word in re.findall(r"[^\s,;]+", re.sub(r"(?<![\d.])0,(?=\d+(?![\d.]))", "0.", text))
        ]
    except ValueError as error:
        raise DataError("Write the alphas as numbers, such as 0.01, 0.03, 0.1.") from error
    if len(alphas) > MOST_PINS:
        raise DataError(f"Up to {MOST_PINS} alphas fit on one chart.")
    return alphas


def several_alphas(study: Study, fitted: Fitted, run: Run) -> None:
    advice, spec = advised(fitted, study.descent), fitted.model.spec
    pins = [settings for pinned_on, settings in study.pinned_runs if pinned_on == spec]
    chart(
        alpha_gauge(run.alpha, advice, run.settings.method != "minibatch"),
        "gauge",
        "Where alpha sits between too slow and divergent",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "Leave empty for a ×3 ladder"
        typed = view(st.text_input, "Alphas to compare", "alphas", "", placeholder=hint, width=240)
        full = len(pins) >= MOST_PINS or run.settings in pins
        st.button(
            "Pin this run",
            icon=":material/push_pin:",
            on_click=study.pinned_runs.append,
            args=((spec, run.settings),),
            disabled=full,
        )
        st.button("Clear pins", on_click=study.pinned_runs.clear, disabled=not study.pinned_runs)
        scale = _scale("ladder_scale", "Linear")
    alphas = _typed_alphas(typed) or [advice.alpha * rung for rung in _LADDER]
    # Where time ran out, the others take as many steps as this run got.
    steps = run.iterations if run.trace.ending == "out of time" else run.settings.iterations
    rungs = [replace(run.settings, alpha=alpha, iterations=steps) for alpha in sorted({*alphas, run.alpha})]
    labels = [f"{_label(rung)} (yours)" if rung.alpha == run.alpha else _label(rung) for rung in rungs]
    labels += [f"pin {index}: {_pin_label(pin)}" for index, pin in enumerate(pins, 1)]
    with st.container():
        ladder = [run if rung.alpha == run.alpha else descend(fitted, rung, _LADDER_TIME) for rung in rungs]
        runs = dict(zip(distinct(labels), [*ladder, *(descend(fitted, pin) for pin in pins)], strict=True))
    chart(cost_curves(runs, scale), "ladder", "The cost for several alphas")
    rows = [
        (name, other.status, number(other.final_cost, 7), f"{other.iterations:,}")
        for name, other in runs.items()
    ]
    table(pd.DataFrame(rows, columns=["run", "status", "final cost", "iterations"]), words=["status"])
    if others := len(study.pinned_runs) - len(pins):
        st.caption(
            f"Not shown: {counted(others, 'run')} pinned on another model. Pins come back with their model."
        )


def watch(study: Study, fitted: Fitted, run: Run) -> None:
    most = motion.MOST_ANIMATED_THETAS
    shown = f" The {most} largest are shown." if len(run.theta) > most else ""
    st.markdown(f"Press Play or drag the slider: each theta heads for its diamond, the exact value.{shown}")
    chart(motion.progress(run), "animation", "The cost and each theta, iteration by iteration")
    if len(fitted.model.mu) == 1 and fitted.model.training:
        st.markdown("With one feature, theta is a line through the data.")
        chart(motion.moving_line(fitted.model.training, run), "line", "The line moving over the data")


def contours(study: Study, fitted: Fitted, run: Run) -> None:
    terms = list(run.estimate.names)
    if len(terms) < 2:
        st.info("Contours need two thetas. Add a feature or the intercept.")
        return
    with st.container(horizontal=True):
        first = view(
            st.selectbox, "Across", "across", terms[1 if len(terms) > 2 else 0], options=terms, width=210
        )
        rest = [term for term in terms if term != first]
        second = view(st.selectbox, "Up", "up", rest[1 if len(rest) > 1 else 0], options=rest, width=210)
    if len(terms) > 2:
        st.caption(
            "The rings show the cost with every other theta held at its exact value. Descent moves all "
            "thetas at once, so the path is its shadow on this plane and need not cross the rings squarely."
        )
    for column, normalize in zip(st.columns(2), (True, False), strict=True):
        with column:
            other = replace(run.settings, normalize=normalize, alpha=None, momentum=None)
            shown = run if normalize == run.settings.normalize else descend(fitted, other, 1 / 4)
            whose = "your" if shown is run else "its advised"
            units = "Normalised" if normalize else "Raw"
            st.markdown(f"**{units}:** {shown.status} at {whose} alpha, {number(shown.alpha)}")
            chart(
                motion.contours(shown, terms.index(first), terms.index(second)),
                f"contours_{normalize}",
                "The path over the cost contours",
            )
            ratio = number(shown.landscape.condition, 2)
            st.caption(f"The steepest direction curves {ratio} times as much as the flattest.")


def why_vectorise(study: Study, fitted: Fitted, run: Run) -> None:
    if not (found := needing_rows(study, "a step done row by row")):
        return
    settings = run.alpha, run.settings.normalize, run.settings.start
    (rows, terms), ways = result(
        fitted, "Timing the three ways", lambda: three_ways(found.training, run), settings
    )
    capped = (
        f" Loops are slow, so all three use only the first {counted(rows, 'row')}."
        if rows < fitted.model.rows
        else ""
    )
    start = "your own theta" if run.settings.start else "0"
    units = "normalised" if run.settings.normalize else "raw"
    st.markdown(
        f"The first step from {start} on your {units} data at alpha "
        f"{number(run.alpha)}, done three ways. X is {rows:,} × {terms}, "
        f"theta is {terms} × 1 and y is {rows:,} × 1.{capped}"
    )
    for way in ways:
        gain = f", {number(ways[0].seconds / way.seconds, 2)} times as fast" if way is not ways[0] else ""
        st.markdown(f"**{way.name}:** {duration(way.seconds)}{gain}")
        st.code(way.code, "python", wrap_lines=True)
    notes = ["All three give the same theta. linreg steps the last way, at no cost per row."]
    if fitted.model.spec.weights:
        notes.append("Each row of X and y has been multiplied by the root of its weight.")
    if run.landscape.pull is not None:
        notes.append("The lasso's proximal step then follows.")
    st.markdown(" ".join(notes))
    table(formatted(pd.DataFrame({way.name: way.theta for way in ways}, run.estimate.names), 8))


TABS = {
    "Cost curve": cost_curve,
    "Several alphas": several_alphas,
    "Watch it run": watch,
    "Contours": contours,
    "Your own theta": own_theta.tab,
    "Why vectorise": why_vectorise,
}
