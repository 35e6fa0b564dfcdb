"""The two methods as equations, and descent's first step in the table's own numbers."""

import streamlit as st

from linreg.app.widgets import plain
from linreg.descent.run import Run
from linreg.model.estimate import Estimate
from linreg.text import number

_MOST_WORKED = 4


def descent(run: Run) -> None:
    estimate = run.estimate
    has_squares, has_pull = estimate.problem.ridges.any(), estimate.problem.active is not None
    hypothesis = (
        r"\theta_1 x_1 + \dots + \theta_n x_n" if len(estimate.design.places) > 1 else r"\theta_1 x_1"
    )
    weight = "w^{(i)} " if estimate.spec.weights else ""
    residual = weight + r"\left(h_\theta(x^{(i)}) - y^{(i)}\right)"
    cost = r"J(\theta) = \frac{1}{2m} \sum_{i=1}^m " + residual + "^2"
    mean = r"\frac{1}{b} \sum_{i \in B} " if run.is_stochastic else r"\frac{1}{m} \sum_{i=1}^m "
    slope = mean + residual + " x_j^{(i)}"
    if estimate.spec.intercept:
        hypothesis = rf"\theta_0 + {hypothesis}"
    if has_squares:
        cost += r" + \frac{1}{2m} \sum_j p_j \theta_j^2"
        slope = rf"\left[{slope} + \frac{{p_j}}{{m}} \theta_j\right]"
    if has_pull:
        cost += r" + \sum_j \lambda_j \lvert\theta_j\rvert"
    _equation("The **hypothesis** predicts a row from its features.", rf"h_\theta(x) = {hypothesis}")
    penalised = " The penalty adds to it." if has_squares or has_pull else ""
    weighted = " Each counts by its weight w, and the weights average 1." if weight else ""
    _equation(f"The **cost** is half the mean squared miss over the m rows.{weighted}{penalised}", cost)
    description = "The **update** moves every theta downhill at once."
    update = rf"\theta_j \leftarrow \theta_j - \alpha {slope}"
    if run.is_stochastic:
        description += f" Each step uses a mini-batch B of b = {run.settings.batch_size:,} rows."
    if run.settings.momentum is not None:
        momentum = number(run.settings.momentum)
        description += f" Momentum adds β = {momentum} times the previous step Δθ, which starts at 0."
        update += r" + \beta \, \Delta\theta_j"
    _equation(description, update)
    if has_pull:
        _equation(
            "A **proximal step** follows. It moves each theta towards 0, and no further.",
            r"\theta_j \leftarrow \operatorname{sign}(\theta_j) "
            r"\max(\lvert\theta_j\rvert - \alpha\lambda_j, 0)",
        )


def exact(estimate: Estimate) -> None:
    if estimate.problem.active is not None:
        st.markdown(
            "No single equation gives the lowest point. The **active-set solver** guesses which thetas are "
            "0, solves for the rest exactly, and mends its guess until nothing is left to gain."
        )
        return
    back = r"X^\top W" if estimate.spec.weights else r"X^\top"
    square = (
        rf"\left({back} X + \operatorname{{diag}}(p)\right)" if estimate.problem.ridges.any() else f"{back} X"
    )
    _equation("The **normal equation** solves for the lowest point directly.", rf"{square} \theta = {back} y")


def _equation(words: str, latex: str) -> None:
    st.markdown(words)
    st.latex(latex)


def first_step(run: Run) -> None:
    landscape, estimate = run.landscape, run.estimate
    start, slopes = landscape.start, landscape.slope_at(landscape.start)
    after = start - run.alpha * slopes
    units = "normalised" if run.settings.normalize else "raw"
    whole = ", if it took them all at once" if run.settings.method == "minibatch" else ""
    st.markdown(f"The **first step** on your {estimate.problem.rows:,} {units} rows{whole}:")
    first = 0 if estimate.spec.intercept else 1
    steps = (
        rf"\theta_{{{first + at}}} &\leftarrow {_typeset(start[at])} - {_typeset(run.alpha)} \times "
        rf"({_typeset(slopes[at])}) = {_typeset(after[at])}"
        for at in range(min(len(start), _MOST_WORKED))
    )
    st.latex(r"\begin{aligned}" + r"\\".join(steps) + r"\end{aligned}")
    shown = [f"θ{first + at} is for {name}" for at, name in enumerate(estimate.names[:_MOST_WORKED])]
    others = f", and {len(start) - _MOST_WORKED:,} more move alike" if len(start) > _MOST_WORKED else ""
    notes = [f"{', '.join(shown)}{others}.", "The number in brackets is the slope of the cost."]
    if run.settings.start and run.settings.normalize:
        notes.append("The step starts from your theta, converted from original to normalised units.")
    if landscape.pull is not None:
        notes.append("These values are from before the proximal step.")
    st.caption(plain(" ".join(notes)))
    if run.iterations and run.settings.method != "minibatch":
        st.markdown(f"That takes the cost from {number(run.trace.start_cost)} to {number(run.costs[0])}.")


def _typeset(value: float) -> str:
    digits, _, power = number(value).replace(",", "{,}").partition("e")
    return rf"{digits} \cdot 10^{{{int(power)}}}" if power else digits
