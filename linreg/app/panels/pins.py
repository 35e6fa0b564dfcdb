"""Pinned models: their errors on the same rows, and their thetas side by side."""

from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from linreg.api.fitting import compare, fit_spec
from linreg.api.model import Model
from linreg.api.side_by_side import STARS, SideBySide, as_text, side_by_side
from linreg.app.grids import table
from linreg.app.history import Choice
from linreg.app.page import evaluation, needing_rows, result
from linreg.app.sources import Source
from linreg.app.study import MOST_PINS, Fitted, Study
from linreg.app.waiting import workspace
from linreg.app.widgets import download, plain, typed
from linreg.errors import DataError
from linreg.export import paper
from linreg.export.formatted import Evaluation, error_table
from linreg.model.spec import Spec
from linreg.text import distinct, listed

_LONGEST_LABEL = 200


def tab(study: Study, fitted: Fitted) -> None:
    rows = needing_rows(study, "other models beside it")
    if not rows:
        return
    history = study.history
    is_pinned = any(_is_present(pin, fitted) for pin in history.pins.values())
    with st.container(horizontal=True):
        st.button(
            "Pin this model",
            icon=":material/push_pin:",
            on_click=history.pin,
            args=(fitted.choice,),
            disabled=is_pinned or len(history.pins) >= MOST_PINS,
        )
        st.button("Clear pins", on_click=history.pins.clear, disabled=not history.pins)
    st.caption("Pin a model, change its features, and come back.")
    with st.container():
        _names(study, fitted)
        choices = dict(history.pins)
        if not is_pinned:
            choices[distinct([*history.pins, "current"])[-1]] = fitted.choice
        specs, options = {name: choice.spec for name, choice in choices.items()}, evaluation(fitted)
        work = partial(_compared, rows.source, fitted.model, specs, options)
        found = result(fitted, "Comparing the models", work, version=(specs, options))
        for name, refusal in found.refusals.items():
            st.warning(plain(f"{name} is left out below. {refusal}"))
    with st.container():
        _errors(found, {name: choice for name, choice in choices.items() if name not in found.refusals})
    _regression_table(found.side_by_side)


def _is_present(pin: Choice, fitted: Fitted) -> bool:
    return pin.spec.essential == fitted.choice.spec.essential


def _use(study: Study, name: str) -> None:
    pin, before = study.history.pins[name], study.spec
    study.use_pin(pin)
    if before and (before.where, before.exclude) != (pin.spec.where, pin.spec.exclude):
        workspace().messages.append(
            f"The rows are now those of {name}. Undo, on the Features page, takes that back."
        )


@dataclass(frozen=True)
class _Comparison:
    refusals: dict[str, str]  # A pin may no longer suit the table, as it is now read.
    errors: pd.DataFrame | str  # Of the models with the present target, or why they cannot be compared.
    side_by_side: SideBySide


def _compared(source: Source, present: Model, specs: dict[str, Spec], options: Evaluation) -> _Comparison:
    models, refusals = {}, {}
    for name, spec in specs.items():
        try:
            is_present = spec.essential == present.spec.essential
            models[name] = present if is_present else fit_spec(source.table.frame, spec)
        except DataError as error:
            refusals[name] = str(error)
    rivals = {
        name: each for name, each in models.items() if each.spec.target_column == present.spec.target_column
    }
    try:
        errors = compare(rivals, options.folds, options.seed)
    except DataError as error:
        errors = str(error)
    return _Comparison(refusals, errors, side_by_side(models, options.robust))


def _names(study: Study, fitted: Fitted) -> None:
    for place, (name, pin) in enumerate(study.history.pins.items()):
        formula = pin.spec.formula
        label = formula if len(formula) <= _LONGEST_LABEL else f"{formula[:_LONGEST_LABEL]}…"
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed(
                f"Your name for {label}",
                f"pin_{place}",
                name,
                partial(study.history.rename_pin, name),
                max_chars=60,
            )
            is_usable = study.suits(pin) and not _is_present(pin, fitted)
            st.button(
                plain(f"Use {name}"),
                f"use_{place}",
                on_click=_use,
                args=(study, name),
                disabled=not is_usable,
            )
            st.button("Unpin", f"unpin_{place}", on_click=study.history.unpin, args=(name,))


def _errors(found: _Comparison, choices: dict[str, Choice]) -> None:
    st.subheader("Errors on the rows that they share", anchor=False)
    if isinstance(scores := found.errors, str):
        st.info(plain(scores))
        return
    specs = {name: choices[name].spec for name in scores.index}
    formulas = [
        spec.formula + (f", {spec.penalty}" if spec.penalty.shrinks else "") for spec in specs.values()
    ]
    table(error_table(scores).assign(formula=formulas), words=["formula"])
    st.caption(
        plain(
            f"Each is validated on {scores.attrs['validated_on']}, the strictest test that any of them needs."
        )
    )
    if any(choices[name].picked for name in specs):
        st.caption("A suggested model is flattered here, since these very rows picked its terms.")
    if others := [name for name in choices if name not in specs]:
        st.caption(plain(f"Not shown, for having another target: {listed(others)}."))


def _regression_table(models: SideBySide) -> None:
    st.subheader("Regression table", anchor=False)
    text = as_text(models)
    table(text.reset_index(names=distinct([*text, "term"])[-1]), height="content" if len(text) <= 30 else 600)
    st.caption(plain(f"Each model is fitted on its own rows. {STARS}"))
    with st.container(horizontal=True):
        download("Excel", "table", "xlsx", partial(paper.to_excel, models))
        download("HTML, to paste into Word", "table_for_word", "html", partial(paper.to_html, models))
        download("LaTeX", "table_latex", "tex", partial(paper.to_latex, models))
