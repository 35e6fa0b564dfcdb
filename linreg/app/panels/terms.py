"""Widgets that choose the target and the features."""

from dataclasses import replace
from typing import Any

import streamlit as st

from linreg.app.page import prepared, render_undo_and_redo
from linreg.app.panels import forms
from linreg.app.sources import Source
from linreg.app.study import Study
from linreg.app.widgets import control, opened, typed
from linreg.model.spec import Spec
from linreg.preparing.columns import kind_of
from linreg.preparing.names import is_code
from linreg.preparing.recipe import namer
from linreg.terms import Category, Log
from linreg.terms.formula import parse_formula

_FORMULA_HELP = (
    "As in R: `log(wage) ~ education * gender + poly(experience, 2) + category(region)`. `a:b` is an "
    "interaction, `a * b` adds a and b too, and `- 1` drops the intercept. Put back ticks around a name "
    "with spaces. `curve(size)`, `location(lat, long)` and `pooled(zipcode)` learn their own shape."
)


def panel(study: Study, source: Source, spec: Spec) -> Any:
    """It gives the place for a suggestion's results, which the rest of the page need not wait for."""
    with st.container():
        frame = prepared(study, source).frame
    kinds = source.kinds | {
        name: kind_of(frame[name]) if name in frame else "number" for name, _ in spec.derive
    }

    def pick(names: list[str]) -> None:
        before = spec.main_terms
        kept = (study.spec or spec).without(set(before) - set(names))
        new = (name for name in names if name not in before and name not in kept.main_terms)
        terms = (Category(name) if is_code(name) and kinds[name] == "number" else name for name in new)
        study.choose(replace(kept, features=(*kept.features, *terms)))

    target, features = st.columns([1, 3])
    with target:
        numeric = [name for name, kind in kinds.items() if kind == "number" or name == spec.target_column]
        control(
            st.selectbox,
            "Target: what to predict",
            "target",
            spec.target_column,
            study.retarget,
            options=numeric,
        )
    with features:
        others = [name for name in kinds if name != spec.target_column]
        label = "Features: what to predict it from"
        control(st.multiselect, label, "features", list(spec.main_terms), pick, options=others, wrap=True)
    typed(
        "Or type the formula",
        "formula",
        spec.formula,
        lambda text: study.edit_spec(
            lambda current: current.with_formula(
                parse_formula(text, namer(source.table.frame, current.derive))
            )
        ),
        help=_FORMULA_HELP,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Suggest a model",
            type="primary",
            icon=":material/auto_awesome:",
            on_click=study.ask_for_suggestion,
        )
        _render_exclusion_control(study, study.get_excluded_columns(source, spec), others)
        control(
            st.toggle,
            "Log of the target",
            "log_target",
            spec.log_target,
            lambda on: study.edit_spec(
                lambda current: replace(
                    current, target=Log(current.target_column) if on else current.target_column
                )
            ),
            help="Features then change the target by percentages, which often suits prices.",
        )
        render_undo_and_redo(study)
    suggestions = st.container()
    for _ in opened("Logs, curves, categories, interactions, missing values, weights and penalties", "forms"):
        forms.panel(study, spec, kinds)
    return suggestions


def _render_exclusion_control(study: Study, excluded_columns: list[str], names: list[str]) -> None:
    def set_excluded_columns(new_names: list[str]) -> None:
        study.excluded_columns = new_names

    count = f" ({len(excluded_columns)})" if excluded_columns else ""
    with st.popover(f"Exclude columns{count}", key="exclusion_popover"):
        control(
            st.multiselect,
            "Columns that Suggest must not use",
            "excluded_columns",
            excluded_columns,
            set_excluded_columns,
            options=names,
            wrap=True,
            width=320,
        )
        st.caption(
            "Such as results that are not yet known when you predict. This applies to the next search."
        )
