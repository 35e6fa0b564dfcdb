"""A penalty: its choice on the Features page, and what it did on the Evaluate page."""

from dataclasses import replace

import streamlit as st

from linreg.app.grids import table
from linreg.app.page import needing_rows, result
from linreg.app.study import Fitted, Study
from linreg.app.widgets import chart, control, plain
from linreg.charts import penalty as charts
from linreg.export.formatted import formatted
from linreg.model.spec import Spec
from linreg.solvers.penalties import Lasso, NoPenalty, Penalty, Ridge
from linreg.wording.model import penalty_sentence

_KINDS = {str(kind): kind for kind in (NoPenalty(), Ridge(), Lasso(), Lasso(mix=0.5))}
_HELP = (
    "Each shrinks theta towards 0, which steadies a model with many or similar features. The lasso sets weak "
    "thetas to exactly 0. The elastic net does too, but keeps similar features together."
)


def picker(study: Study, spec: Spec) -> None:
    penalty = spec.penalty

    def use(chosen: Penalty) -> None:
        study.choose(replace(study.spec or spec, penalty=chosen))

    def get_penalty() -> Penalty:
        return (study.spec or spec).penalty

    def set_mix(mix: float) -> None:
        if isinstance(current := get_penalty(), Lasso):
            use(replace(current, mix=mix))

    kind = {"options": list(_KINDS), "format_func": str.capitalize, "help": _HELP}
    control(st.radio, "Penalty", "penalty_kind", str(penalty), lambda name: use(_KINDS[name]), **kind)
    if not penalty.shrinks:
        return
    present = (study.fitted and study.fitted.model.penalty) or 1.0
    control(
        st.toggle,
        "Choose its strength by validation",
        "penalty_is_validated",
        penalty.strength == "auto",
        lambda is_on: use(replace(penalty, strength="auto") if is_on else penalty.at(present)),
    )
    if penalty.strength != "auto":
        control(
            st.number_input,
            "Strength",
            "penalty",
            float(penalty.strength),
            lambda strength: use(get_penalty().at(strength) if strength else NoPenalty()),
            min_value=0.0,
            step=1.0,
            format="%g",
        )
    if isinstance(penalty, Lasso) and penalty.mix < 1:
        limits = {
            "min_value": min(0.01, penalty.mix),
            "max_value": max(0.99, penalty.mix),
            "step": 0.1,
            "format": "%g",
        }
        control(
            st.number_input,
            "Share of lasso in it",
            "mix",
            penalty.mix,
            set_mix,
            **limits,
        )


def tab(study: Study, fitted: Fitted) -> None:
    model = fitted.model
    st.markdown(plain(penalty_sentence(model.estimate)))
    left, right = st.columns(2, gap="large")
    with left:
        if needing_rows(study, "the validation curve"):
            errors = result(fitted, "Validating each strength", model.validation_curve)
            figure = charts.validation_curve(errors, model.penalty, str(model.spec.target))
            chart(figure, "validation_curve", "The validated error at each strength")
    with right:
        thetas = result(fitted, "Following theta", model.path)
        chart(charts.path(thetas, model.penalty), "path", "Each theta at each strength")
    if model.estimate.problem.active is not None:
        st.subheader("The terms that it kept", anchor=False)
        kept = model.theta.to_frame().assign(**{"per standard deviation": model.theta_scaled})
        kept = kept.loc[model.mu.index].drop(model.smooth_thetas)
        table(
            formatted(
                kept[kept["theta"] != 0].sort_values("per standard deviation", key=abs, ascending=False)
            )
        )
        st.caption("Of two similar features, a lasso may keep either. One that it drops may still matter.")
