"""Any theta that a visitor types: its cost, its line, and its place on the contours."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from linreg.app.page import result
from linreg.app.study import Fitted, Study
from linreg.app.widgets import chart, control, lead
from linreg.charts import motion
from linreg.descent.run import Run
from linreg.solvers.arguments import check_thetas
from linreg.text import number

_MOST_BOXES = 24


def tab(study: Study, fitted: Fitted, run: Run) -> None:
    model, smooth = fitted.model, set(fitted.model.smooth_thetas)
    names = [name for name in model.estimate.names if name not in smooth][:_MOST_BOXES]
    typed = {name: study.own_theta.get(name, dict(run.settings.start).get(name, 0.0)) for name in names}

    def edit(name: str, value: float) -> None:
        check_thetas([(name, value)])
        study.own_theta[name] = value

    st.caption("Type each theta in original units: what one more of its feature adds.")
    with st.container(horizontal=True):
        for name, value in typed.items():
            options = {"format": "%.10g", "step": 1.0, "width": 150}
            control(
                st.number_input, f"theta for {name}", f"theta_{name}", value, partial(edit, name), **options
            )
    rest = " The other thetas are 0." if len(names) < len(model.theta) else ""
    cost, minimum = number(model.cost(typed)), number(run.minimum_cost)
    lead(f"At this theta, the cost is {cost}. Its minimum is {minimum}.{rest}")
    start = tuple((name, value) for name, value in typed.items() if value)
    with st.container(horizontal=True):
        for label, chosen in {"Start descent here": start, "Start from 0": ()}.items():
            settings = replace(study.descent, start=chosen)
            st.button(
                label,
                on_click=setattr,
                args=(study, "descent", settings),
                disabled=run.settings.start == chosen,
            )

    theta, training = np.array([typed.get(name, 0.0) for name in model.estimate.names]), model.training
    has_line = len(model.mu) == 1 and training is not None and not smooth
    left, right = st.columns(2) if has_line else (st.container(), st.container())
    if has_line and training:
        with left:
            figure = result(
                fitted, "Drawing your line", lambda: motion.own_line(training, theta), version=start
            )
            chart(figure, "own_line", "Your line over the data")
    if len(names) > 1:
        with right:
            first, second = model.estimate.names.get_indexer(names[:2] if len(names) == 2 else names[1:3])
            chart(
                motion.own_point(model.estimate, theta, first, second),
                "own_point",
                "Your theta on the cost contours",
            )
            if len(model.theta) > 2:
                st.caption("The rings show the cost with every other theta held at its exact value.")
