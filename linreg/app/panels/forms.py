"""Widgets that choose each feature's form, the interactions, and the options of the fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from linreg import limits
from linreg.app.panels import penalty
from linreg.app.study import Study
from linreg.app.widgets import control
from linreg.model.spec import Spec
from linreg.preparing.columns import Kind
from linreg.preparing.names import coordinates_named
from linreg.terms import Category, Curve, Feature, Interaction, Location, Log, Polynomial, as_term

_MOST_DEGREE = 5  # Higher powers swing wildly between the rows.


@dataclass(frozen=True)
class _Form:
    label: str
    make: Callable[[str], Feature]
    kinds: tuple[Kind, ...] = ("number",)
    tip: str | None = None


_FORMS = {
    "Log": _Form("Take the log of", Log),
    "Polynomial": _Form("Fit a polynomial to", lambda name: Polynomial(name, 2)),
    "Category": _Form("Treat as categories", Category),
    "Curve": _Form(
        "Learn a curve for", Curve, ("number", "date"), "It bends as far as the rows show that it should."
    ),
    "Pooled": _Form(
        "Pool the levels of",
        partial(Category, pooled=True),
        ("number", "date", "category"),
        "Levels with few rows are drawn towards the average, and a new level gets that average.",
    ),
}


def _form_name(feature: Feature) -> str:
    return "Pooled" if isinstance(feature, Category) and feature.pooled else type(feature).__name__


def panel(study: Study, spec: Spec, kinds: dict[str, Kind]) -> None:
    _forms(study, spec, kinds)
    _interactions(study, spec)
    _options(
        study, spec, [name for name, kind in kinds.items() if kind == "number" and name != spec.target_column]
    )


def _forms(study: Study, spec: Spec, kinds: dict[str, Kind]) -> None:
    terms = {name: term for name, term in spec.main_terms.items() if not isinstance(term, Location)}

    def having(form: _Form, names: list[str]) -> list[str]:
        return [name for name in names if _form_name(terms[name]) == _form_name(form.make(name))]

    def reform(form: _Form, before: list[str], names: list[str]) -> None:
        chosen = study.spec or spec
        for name in set(names) ^ set(before):
            chosen = chosen.with_term(form.make(name) if name in names else name)
        study.choose(chosen)

    cells = [*st.columns(3), *st.columns(3)]
    for cell, (key, form) in zip(cells, _FORMS.items(), strict=False):
        suited = [name for name in terms if kinds[name] in form.kinds]
        with cell:
            chosen = having(form, suited)
            change = partial(reform, form, chosen)
            control(
                st.multiselect,
                form.label,
                f"form_{key}",
                chosen,
                change,
                options=suited,
                help=form.tip,
                wrap=True,
            )
    with cells[-1]:
        _location(study, spec, [name for name, kind in kinds.items() if kind == "number"])

    def set_term(make: Callable[..., Feature], name: str, value: object) -> None:
        study.edit_spec(lambda current: current.with_term(make(name, value)))

    learned = study.fitted.model.estimate.design.columns if study.fitted else {}
    with st.container(horizontal=True):
        for name, term in terms.items():
            if isinstance(term, Polynomial):
                degrees = sorted({*range(2, _MOST_DEGREE + 1), term.degree})
                change = partial(set_term, Polynomial, name)
                control(
                    st.selectbox,
                    f"Degree for {name}",
                    f"degree_{name}",
                    term.degree,
                    change,
                    options=degrees,
                    width=210,
                )
            elif (
                not as_term(term).is_smooth
                and name in learned
                and 0 < len(levels := learned[name].levels) <= limits.MAX_LEVELS
            ):
                baseline = (
                    term.baseline if isinstance(term, Category) and term.baseline in levels else levels[0]
                )
                change = partial(set_term, Category, name)
                control(
                    st.selectbox,
                    f"Baseline for {name}",
                    f"baseline_{name}",
                    baseline,
                    change,
                    options=levels,
                    width=210,
                )


def _location(study: Study, spec: Spec, numeric: list[str]) -> None:
    located = [term.inputs for term in spec.features if isinstance(term, Location)]
    pairs = {
        " and ".join(pair): pair
        for pair in [*coordinates_named(numeric), *located]
        if spec.target_column not in pair
    }
    before = [" and ".join(pair) for pair in located]

    def change(chosen: list[str]) -> None:
        freed = [name for label in before if label not in chosen for name in pairs[label]]
        current = study.spec or spec
        changed = replace(current, features=(*current.without(freed).features, *freed))
        for north, east in (pairs[label] for label in chosen if label not in before):
            changed = changed.with_term(Location(north, east))
        study.choose(changed)

    tip = (
        "For columns named as latitude and longitude. For others, type location(north, east) in the formula."
    )
    control(
        st.multiselect, "Learn a map from", "form_Location", before, change, options=list(pairs), help=tip
    )


def _interactions(study: Study, spec: Spec) -> None:
    terms, existing = spec.main_terms, {str(term): term for term in spec.interactions}

    def add(first: str, second: str) -> None:
        study.choose(replace(spec, features=(*spec.features, Interaction(terms[first], terms[second]))))

    def keep(names: list[str]) -> None:
        current, removed = study.spec or spec, [term for name, term in existing.items() if name not in names]
        study.choose(
            replace(current, features=tuple(term for term in current.features if term not in removed))
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = st.selectbox("Let the effect of", list(terms), key="interacting", width=210)
        second = st.selectbox(
            "depend on",
            [name for name in terms if terms[name] != terms.get(first or "")],
            key="interacting_with",
            width=210,
        )
        possible = first and second and Interaction(terms[first], terms[second]) not in spec.features
        st.button("Add interaction", on_click=add, args=(first, second), disabled=not possible)
        if existing:
            control(
                st.multiselect,
                "Interactions",
                "interactions",
                list(existing),
                keep,
                options=list(existing),
                wrap=True,
            )


def _options(study: Study, spec: Spec, numeric: list[str]) -> None:
    def setting(name: str, value: Any) -> None:
        study.edit_spec(lambda current: replace(current, **{name: value}))

    gaps, shrinking, rest = st.columns(3)
    with gaps:
        names = {"drop": "Leave the row out", "median": "Fill numbers with the median"}
        change = partial(setting, "missing")
        control(
            st.radio,
            "Missing values",
            "missing",
            spec.missing,
            change,
            options=list(names),
            format_func=names.get,
        )
    with shrinking:
        penalty.picker(study, spec)
    with rest:
        control(
            st.selectbox,
            "Weights",
            "weights",
            spec.weights or "",
            lambda name: setting("weights", name or None),
            options=["", *numeric],
            format_func=lambda name: name or "All rows count alike",
            help="A row with twice the weight pulls on theta as two would. Give more to precise rows.",
        )
        control(st.toggle, "Intercept", "intercept", spec.intercept, partial(setting, "intercept"))
