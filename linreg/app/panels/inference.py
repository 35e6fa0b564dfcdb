"""What the terms say: which matter, their effects, and their thetas."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from linreg.api.places import locations
from linreg.api.tables import per_deviation
from linreg.app.grids import table
from linreg.app.page import evaluation, level_picker, needing_rows, result, structure, view
from linreg.app.sources import Source
from linreg.app.study import Fitted, Study
from linreg.app.widgets import bullets, chart, control, download, folded, opened, plain
from linreg.charts import evaluation as charts
from linreg.charts import fit
from linreg.charts.place import price_map
from linreg.export.csv_file import to_csv
from linreg.export.formatted import coefficient_table, effect_table, formatted, long_terms_last, term_table
from linreg.model.checks import independence
from linreg.model.spec import FIND, Spec
from linreg.terms import Category
from linreg.text import cell, counted, listed, rounded
from linreg.wording.checks import verdict
from linreg.wording.effects import effect_sentences, meanings
from linreg.wording.model import equation, errors_note, lone_group_note, smoothing_note, what_matters
from linreg.wording.notes import left_out_notes
from linreg.wording.search import OPTIMISM

_MOST_FOLDED, _MOST_ABSORBED_SHOWN = 12, 1_000
_MOST_MEANINGS = 25
_NO_GROUPS = ""
_UNITS = {"Per unit": "unit", "Per standard deviation": "standard deviation"}


def _structure_picker(study: Study, source: Source, spec: Spec) -> None:
    names = [name for name in [*source.table.frame, *dict(spec.derive)] if name != spec.target_column]
    labels: dict[tuple, str] = {(FIND, FIND): "As the residuals suggest", (None, None): "Independent"}
    labels |= {(name, None): f"Grouped by {name}" for name in names}
    labels |= {(None, name): f"In time, by {name}" for name in names}
    labels.setdefault((spec.group, spec.time), "As the model file says")
    choices = {label: choice for choice, label in labels.items()}

    def change(label: str) -> None:
        group, time = choices[label]
        study.choose(replace(spec, group=group, time=time))

    tip = (
        "Rows of one person or firm, or rows close in time, miss alike. "
        "That widens intervals and changes the folds."
    )
    shown = labels[spec.group, spec.time]
    control(
        st.selectbox, "The rows are", "structure", shown, change, options=list(choices), help=tip, width=280
    )


def _error_options(study: Study, fitted: Fitted) -> None:
    shrinks = fitted.model.spec.penalty.shrinks
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if study.data:
            _structure_picker(study, study.data, fitted.model.spec)
        if not shrinks:
            level_picker("Confidence level", "confidence")
            tip = "As Excel and R print them. They hold only if errors are independent and all of one size."
            view(st.toggle, "Classical standard errors", "classical", False, help=tip)
    if shrinks:
        st.info("A penalty shrinks theta on purpose, so standard errors and p-values do not apply.")
    elif fitted.choice.picked:
        st.warning(OPTIMISM)


def _entanglement(fitted: Fitted) -> None:
    """Where it holds, neither a theta's sign nor its p says what the column does."""
    with st.container():
        if not fitted.model.spec.penalty.shrinks:
            check = result(fitted, "Looking for overlap", lambda: independence(fitted.model.estimate))
            if not check.passed:
                text = verdict(check, str) + (" The Diagnose page can mend that." if check.fix else "")
                st.warning(plain(text), icon=":material/warning:")


def _coefficients(fitted: Fitted) -> pd.DataFrame:
    options = evaluation(fitted)
    settings = options.robust, options.level
    return result(fitted, "Working out the errors", lambda: fitted.model.coefficients(*settings), settings)


def _caption(fitted: Fitted, estimates: pd.DataFrame, text: str) -> None:
    spec = fitted.model.spec
    st.caption(
        plain(f"{errors_note(spec, estimates)} {text} {lone_group_note(spec, structure(fitted), estimates)}")
    )


def what_matters_tab(study: Study, fitted: Fitted) -> None:
    model, robust = fitted.model, evaluation(fitted).robust
    tests = result(fitted, "Testing the terms", lambda: model.tests(robust), robust)
    st.markdown(plain(what_matters(tests)))
    _entanglement(fitted)
    chart(charts.shares(tests), "shares", "Each term's share of what the model explains")
    table(term_table(tests))
    about_f = (
        "F tests all of a term's thetas at once: a large p means that the data cannot tell the term from "
        "nothing, given the others."
    )
    if tests["p"].isna().any():
        about_f += " A term has no test where the rows cannot show its error, as for each group's own level."
    about_f = "" if model.spec.penalty.shrinks else about_f
    st.caption(plain(f"Terms that overlap split what they share. {about_f} {errors_note(model.spec, tests)}"))
    _left_out(fitted)
    with st.container():
        _folded_levels(fitted)
    _error_options(study, fitted)


def _folded_levels(fitted: Fitted) -> None:
    design = fitted.model.estimate.design
    categories = [
        (stretch.term.column, stretch) for stretch in design.stretches if isinstance(stretch.term, Category)
    ]
    for place, (name, stretch) in enumerate(categories[:_MOST_FOLDED]):
        levels = design.columns[name].levels
        for _ in opened(plain(f"The {counted(len(levels), 'level')} of {name}"), f"levels_{place}"):
            thetas = _coefficients(fitted).loc[design.names[stretch.features]]
            table(coefficient_table(thetas, evaluation(fitted).level))
            _caption(fitted, thetas, "Each theta is the gap from the level that is not listed.")
    if design.absorbed:
        count = len(design.columns[design.absorbed].levels)
        for _ in opened(plain(f"The {count:,} levels of {design.absorbed}"), "absorbed_levels"):
            effects = fitted.model.absorbed_levels().to_frame("effect")
            effects.index.name = "level"
            table(formatted(effects.head(_MOST_ABSORBED_SHOWN)))
            st.caption(
                f"Each is the gap from the average. Up to {_MOST_ABSORBED_SHOWN:,} are shown. They have no "
                "standard errors, and a joint test only with classical errors."
            )
            download("All levels (CSV)", "levels", "csv", partial(to_csv, effects.reset_index()))


def effects_tab(study: Study, fitted: Fitted) -> None:
    model, options = fitted.model, evaluation(fitted)
    settings = options.robust, options.level
    if not model.training and model.source.effects is None:
        needing_rows(study, "the effects")
        return
    effects = result(fitted, "Averaging the effects", lambda: model.effects(*settings), settings)
    maps = {str(location): which for which, location in enumerate(locations(model.estimate))}
    if effects.empty and not maps:
        st.info("The model has only its absorbed category. Its levels are under What matters.")
        return
    _entanglement(fitted)
    with st.container():
        _one_effect(study, fitted, maps)
    if effects.empty:
        return
    table(effect_table(long_terms_last(effects), options.level))
    _caption(
        fitted,
        effects,
        "An effect is that of one more unit, or of a level against its baseline or, if it is pooled, "
        "against the average level. It runs through all the terms that use the column, and is averaged over "
        "the rows. It describes this data, and need not be a cause.",
    )
    _error_options(study, fitted)


def _map(fitted: Fitted, which: int) -> None:
    model = fitted.model
    places = result(fitted, "Drawing the map", partial(model.map, which), which)
    chart(price_map(places, model.spec.target_column), "map", "The prediction at each place")
    where = "training rows" if model.training else "a centre of the training rows"
    st.caption(
        plain(
            f"The {model.spec.target_column} of the typical row, if it stood in each square that has {where}."
        )
    )


def _one_effect(study: Study, fitted: Fitted, maps: dict[str, int]) -> None:
    model, options, effects = fitted.model, evaluation(fitted), fitted.model.source.effects or []
    names = list(dict.fromkeys(effect.column for effect in effects))
    with st.container(horizontal=True):
        name = view(
            st.selectbox, "The effect of", "effect_of", [*maps, *names][0], options=[*maps, *names], width=240
        )
        by = view(
            st.selectbox,
            "for each",
            "effect_by",
            _NO_GROUPS,
            options=[_NO_GROUPS, *(other for other in names if other != name)],
            format_func=lambda other: other or "(all rows together)",
            width=240,
            disabled=not model.training or name in maps,
        )
    if name in maps:
        _map(fitted, maps[name])
        return
    own = [effect for effect in effects if effect.column == name]
    flags = result(fitted, "Measuring the columns", lambda: model.profile.flags)
    bullets(effect_sentences(model.estimate, own, flags))
    if any(effect.features for effect in own) and needing_rows(study, "its curve"):
        settings = name, by or None, options.robust, options.level
        curve = result(fitted, "Drawing the effect", lambda: model.effect(*settings), version=settings)
        kind = "typical" if model.spec.log_target else "mean"
        chart(
            charts.effect(curve, f"{kind} {model.spec.target_column}"), "effect", "The effect of one column"
        )
        if by:
            turns = [
                f"{listed(list(map(rounded, at)))} for {cell(group)}"
                for group, at in curve.attrs["turning_points"].items()
                if at
            ]
            st.caption(plain(f"The curve turns at {listed(turns, most=8)}." if turns else ""))


def coefficients_tab(study: Study, fitted: Fitted) -> None:
    _error_options(study, fitted)
    model, smooth = fitted.model, fitted.model.smooth_thetas
    terms = _coefficients(fitted).drop(smooth)
    _entanglement(fitted)
    with st.container():
        if smooth:
            st.info(plain(f"{smoothing_note(model.estimate)} See their pictures under Effects."))
        if len(smooth) < len(model.mu):
            options = {"options": list(_UNITS), "required": True, "label_visibility": "collapsed"}
            unit = _UNITS[
                view(st.segmented_control, "Theta is", "coefficient_units", next(iter(_UNITS)), **options)
            ]
            if unit != "unit":
                terms = per_deviation(terms, model.sigma)
            chart(fit.coefficients(model, terms, unit), "coefficients", "Each term's effect and its interval")
    table(coefficient_table(long_terms_last(terms), evaluation(fitted).level))
    if not model.spec.penalty.shrinks:
        _caption(
            fitted,
            terms,
            "An interval that crosses 0, or a large p, means that the data cannot tell the effect from none.",
        )
    _left_out(fitted)
    _meanings(fitted)


def _left_out(fitted: Fitted) -> None:
    folded(left_out_notes(fitted.model.notes), "Some columns have no theta. See which, and why.")


def _meanings(fitted: Fitted) -> None:
    model = fitted.model
    sentences = result(
        fitted,
        "Wording the thetas",
        lambda: meanings(model.estimate, model.source.effects or (), model.profile.flags),
    )
    st.subheader("What each theta means", anchor=False)
    st.caption(
        "Each holds with the other features unchanged. It describes this data, and need not be a cause."
    )
    bullets(sentences[:_MOST_MEANINGS])
    folded(sentences[_MOST_MEANINGS:], f"{len(sentences) - _MOST_MEANINGS:,} more")
    with st.expander("The fitted equation", expanded=len(model.theta) <= 8):
        st.code(equation(model.estimate), language=None)
