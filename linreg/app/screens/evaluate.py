from functools import partial

import streamlit as st

from linreg.app.grids import table
from linreg.app.page import (
    evaluation,
    headline,
    link_to,
    needing_rows,
    open_page,
    profile,
    result,
    structure,
    validated,
    view,
)
from linreg.app.panels import inference, misses, penalty, pins
from linreg.app.study import Fitted, Study
from linreg.app.widgets import lead, open_tab, plain
from linreg.export.formatted import statistics_table
from linreg.model.search.trial import MOST_ROWS
from linreg.stats.folds import FOLDS
from linreg.text import number
from linreg.wording import model as wording


def fit_and_validation(study: Study, fitted: Fitted) -> None:
    numbers, settings = st.columns(2, gap="large")
    with numbers:
        version = validated(fitted), evaluation(fitted).robust
        describe = partial(statistics_table, fitted.model, *version)
        table(result(fitted, "Testing the fit", describe, version=version), height="content")
    with settings:
        st.markdown(
            "Validation parts the rows into folds and predicts each fold without it. A validated "
            "error far above the training error means that the model has learned noise."
        )
        if fitted.choice.search_misses:
            st.markdown("A search picked these terms, so the whole search was repeated without each fold.")
        elif needing_rows(study, "other folds"):
            view(st.number_input, "Folds", "folds", FOLDS, min_value=2, max_value=10, width=210)
            view(st.number_input, "Seed", "validation_seed", 0, min_value=0, width=210)


TABS = {
    "What matters": inference.what_matters_tab,
    "Effects": inference.effects_tab,
    "Coefficients": inference.coefficients_tab,
    "Fit and validation": fit_and_validation,
    "Where it misses": misses.tab,
    "Compare models": pins.tab,
}

study, fitted = open_page("Evaluate")
spec, unseen = fitted.model.spec, validated(fitted)
on_training = number(profile(fitted).misses.rmse)
if unseen:
    is_sampled = fitted.choice.search_misses and fitted.model.rows > MOST_ROWS
    there = f"on {MOST_ROWS:,} such rows drawn at random" if is_sampled else "there"
    lead(
        f"{headline(fitted)} Its RMSE is {number(unseen.rmse)} {there}, "
        f"against {on_training} on its training rows."
    )
else:
    lead(f"This model has no validated error. On its training rows, its RMSE is {on_training}.")
with st.container():
    if notes := wording.describe_dependence(spec, structure(fitted)):
        st.markdown(plain(" ".join(notes)))
tabs = {"Penalty": penalty.tab} | TABS if spec.penalty.shrinks else TABS
for tab in open_tab(list(tabs), "evaluate_tab"):
    tabs[tab](study, fitted)
with st.container(horizontal=True):
    link_to("Predict")
    link_to("Diagnose", "Or first")
