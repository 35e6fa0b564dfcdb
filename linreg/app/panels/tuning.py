"""The settings of gradient descent, and the verdict on a run."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from linreg import limits
from linreg.app.page import advised
from linreg.app.study import Fitted, Study
from linreg.app.widgets import control, opened, plain
from linreg.descent.run import MOST_BATCH_SIZE, Method, Run
from linreg.descent.verdict import judge
from linreg.solvers.landscape import Advice
from linreg.text import number
from linreg.wording.descent import forecast, remedy, verdict_text

METHODS = {"batch": "Batch", "momentum": "Momentum", "minibatch": "Mini-batch"}
_STATUS = {
    "converged": (st.success, ":material/check_circle:"),
    "unfinished": (st.warning, ":material/hourglass_top:"),
    "diverged": (st.error, ":material/trending_up:"),
}


def verdict(study: Study, run: Run) -> None:
    found, (alert, icon) = judge(run), _STATUS[run.status]
    with st.container(key="verdict", horizontal=True, vertical_alignment="center"):
        alert(plain(verdict_text(run, found)), icon=icon)
        if found.fix:
            st.button(
                remedy(run, found.fix), type="primary", on_click=setattr, args=(study, "descent", found.fix)
            )


def _alpha_stops(advice: Advice, alpha: float) -> dict[str, float]:
    """Round values from far too slow to past the limit, with the advised and the present one among them."""
    top = math.floor(math.log10(advice.alpha_limit))
    stops = [float(f"{digit}e{power}") for power in range(top - 4, top + 2) for digit in (1, 1.5, 2, 3, 5, 7)]
    stops = [stop for stop in stops if stop < 5 * advice.alpha_limit]
    by_label = {number(stop): stop for stop in [*stops, advice.alpha, alpha]}
    return dict(sorted(by_label.items(), key=lambda stop: stop[1]))


def controls(study: Study, fitted: Fitted) -> None:
    settings = study.descent
    advice = advised(fitted, settings)
    alpha = settings.alpha or advice.alpha
    iterations = settings.iterations or advised(fitted, settings, settings.alpha).iterations

    # Several edits can arrive together, so each starts from the settings as they are by then.
    def change(name: str, value: Any) -> None:
        study.descent = replace(study.descent, **{name: value})

    def tune(name: str, value: Any) -> None:
        # Touching one of the two fixes the other, so that the change is all that differs.
        now = study.descent
        study.descent = replace(now, alpha=now.alpha or alpha, iterations=now.iterations or iterations)
        change(name, value)

    def use_method(method: Method) -> None:
        study.descent = replace(study.descent, method=method, momentum=None)

    stops = _alpha_stops(advice, alpha)
    label = "Alpha: the size of each step"
    control(
        st.select_slider,
        label,
        "alpha",
        number(alpha),
        lambda stop: tune("alpha", stops[stop]),
        options=list(stops),
    )
    control(
        st.number_input,
        "Or type alpha",
        "alpha_typed",
        float(alpha),
        partial(tune, "alpha"),
        min_value=0.0,
        format="%.6g",
        step=10.0 ** math.floor(math.log10(advice.alpha_limit) - 2),
    )
    control(
        st.number_input,
        "Iterations",
        "iterations",
        iterations,
        partial(tune, "iterations"),
        min_value=1,
        max_value=limits.MAX_ITERATIONS,
        step=100,
    )
    tip = "Puts every feature on one scale: (x − mu) / sigma."
    control(
        st.toggle,
        "Normalise features",
        "normalize",
        settings.normalize,
        partial(change, "normalize"),
        help=tip,
    )
    st.button(
        "Reset to advised",
        on_click=setattr,
        args=(study, "descent", settings.advised()),
        disabled=settings == settings.advised(),
    )
    if any(name in fitted.model.estimate.names for name, _ in settings.start):
        st.caption("Descent starts from your own theta.")
    st.caption(plain(forecast(fitted.model.estimate, replace(settings, alpha=alpha))))

    for _ in opened("Method", "method_settings"):
        methods = [method for method in METHODS if study.data or method != "minibatch"]
        control(
            st.radio,
            "Kind of descent",
            "method",
            settings.method,
            use_method,
            options=methods,
            format_func=METHODS.get,
        )
        if settings.method == "momentum":
            control(
                st.number_input,
                "Momentum",
                "momentum",
                advice.momentum,
                partial(change, "momentum"),
                min_value=0.0,
                format="%.4g",
            )
        if settings.method == "minibatch":
            control(
                st.number_input,
                "Rows per batch",
                "batch_size",
                settings.batch_size,
                partial(change, "batch_size"),
                min_value=1,
                max_value=MOST_BATCH_SIZE,
            )
            shown = settings.seed if settings.seed < 2**53 else None  # A browser has no larger whole numbers.
            control(
                st.number_input,
                "Seed",
                "seed",
                shown,
                lambda seed: change("seed", seed or 0),
                min_value=0,
                placeholder=str(settings.seed),
            )
        control(
            st.toggle, "Stop at convergence", "stop_early", settings.stop_early, partial(change, "stop_early")
        )
