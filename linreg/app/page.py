"""What every page has: its place in the order, a heading that names data and model, and a way on."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from linreg import limits
from linreg.api.model import Model
from linreg.app.history import Choice
from linreg.app.jobs import Unfinished
from linreg.app.sources import Source
from linreg.app.study import Fitted, Study
from linreg.app.waiting import remembered, show_unfinished, workspace
from linreg.app.widgets import control, lead, plain
from linreg.descent.run import Descent, Run
from linreg.effort import overseer
from linreg.errors import DataError
from linreg.export.formatted import Evaluation
from linreg.model.estimate import Profile
from linreg.model.rows import NotPositive
from linreg.model.structure import Structure
from linreg.model.training import Training
from linreg.preparing.recipe import Prepared, prepare
from linreg.solvers.landscape import Advice
from linreg.solvers.passes import working_memory
from linreg.stats.folds import FOLDS
from linreg.stats.residuals import Misses
from linreg.terms import Category, Curve
from linreg.text import counted, listed, number
from linreg.wording import model as wording
from linreg.wording.changes import describe_change

PAGES = {
    "Data": ("table", "load a table"),
    "Features": ("checklist", "pick the target and features"),
    "Train": ("trending_down", "tune gradient descent"),
    "Compare": ("compare_arrows", "compare the two thetas"),
    "Evaluate": ("fact_check", "see how good the model is"),
    "Diagnose": ("stethoscope", "check its assumptions"),
    "Predict": ("calculate", "make a prediction"),
    "Export": ("download", "take the results with you"),
}
_MAX_HISTORY_LABEL_LENGTH = 60


class NothingToShow(Exception):
    """Ends a page early."""


def page(title: str) -> Any:
    script = Path(__file__).with_name("screens") / f"{title.lower()}.py"
    return st.Page(script, title=title, icon=f":material/{PAGES[title][0]}:", default=title == "Data")


def link_to(title: str, lead: str = "Next") -> None:
    st.page_link(page(title), label=f"{lead}: {PAGES[title][1]}", icon=":material/arrow_forward:")


def heading(title: str) -> Study:
    study = workspace().study
    st.title(title, anchor=False)
    facts = [study.name]
    if study.fitted:
        model = study.fitted.model
        names = [
            term.column if isinstance(term, Category | Curve) else str(term) for term in model.spec.features
        ]
        total = len(study.data.table.frame) if study.data else model.rows
        facts.append(f"{model.rows:,} of {total:,} rows" if model.rows < total else counted(total, "row"))
        facts.append(f"{model.spec.target} from {listed(names, most=5)}")
        if model.spec.weights:
            facts.append(f"weighted by {model.spec.weights}")
        if model.spec.penalty.shrinks:
            facts.append(f"{model.spec.penalty} penalty {number(model.penalty)}")
    if study.data and (questions := study.data.table.questions):
        facts.append(f"{counted(len(questions), 'open question')} on the Data page")
    st.caption(plain(" · ".join(facts)))
    return study


def show_refusal(study: Study) -> None:
    with st.container():
        if not study.refusal:
            return
        aside = " The results shown are from your last choices that worked." if study.fitted else ""
        st.error(plain(f"{study.refusal}{aside}"), icon=":material/error:")
        buttons = st.container(horizontal=True)
        if isinstance(study.refusal, NotPositive) and (spec := study.spec):
            with_log = spec.with_conditions([*spec.conditions, spec.log_conditions[study.refusal.column]])
            buttons.button("Exclude those rows", on_click=study.choose, args=(with_log,))
        if isinstance(study.refusal, Unfinished):
            buttons.button("Try again", on_click=study.try_again)
        if study.fitted:
            buttons.button("Go back to those choices", on_click=study.return_to_fitted)
        elif study.data and study.spec and study.defaults not in (None, study.spec):
            buttons.button("Use the opening model", on_click=study.choose, args=(study.defaults,))


def render_undo_and_redo(study: Study) -> None:
    """Each label names its change, since a touch screen shows no tooltip."""
    spec, previous, undone = study.spec, study.previous, study.undone
    undo_change = describe_change(previous.spec, spec) if spec and previous else ""
    redo_change = describe_change(spec, undone.spec) if spec and undone else ""
    _render_history_button("undo", undo_change, previous, study.undo)
    _render_history_button("redo", redo_change, undone, study.redo)


def _render_history_button(key: str, change: str, choice: Choice | None, action: Callable[[], None]) -> None:
    label = f"{key.capitalize()}: {change}" if choice else key.capitalize()
    if len(label) > _MAX_HISTORY_LABEL_LENGTH:
        label = f"{label[:_MAX_HISTORY_LABEL_LENGTH]}…"
    tip = plain(f"Go back to {wording.choices_in_brief(choice.spec)}.") if choice else None
    st.button(
        plain(label), key, tip, on_click=action, icon=f":material/{key}:", disabled=not choice, wrap=True
    )


def open_page(title: str) -> tuple[Study, Fitted]:
    """Start a page that shows a model."""
    study = heading(title)
    show_refusal(study)
    if not study.fitted:
        link_to("Features" if study.spec else "Data", "First")
        raise NothingToShow
    return study, study.fitted


class Rows(NamedTuple):
    source: Source
    training: Training


def rows_in(study: Study) -> Rows | None:
    """None for a model file without its table."""
    training = study.fitted.model.training if study.fitted else None
    return Rows(study.data, training) if study.data and training else None


def needing_rows(study: Study, what: str) -> Rows | None:
    """The same, for a part of a page that has nothing to show without them. It then says so."""
    rows = rows_in(study)
    if not rows:
        st.info(f"A model file holds no rows. To see {what}, upload its table on the Data page.")
    return rows


def view(widget: Callable[..., Any], label: str, key: str, default: Any, **options: Any) -> Any:
    """A display option that outlasts a visit to another page."""
    views = workspace().views
    value = views.get(key, default)
    if "options" in options:
        offered = options["options"]
        known = all(item in offered for item in value) if isinstance(value, list) else value in offered
        value = value if known else default
    control(widget, label, key, value, lambda chosen: views.update({key: chosen}), **options)
    return value


def level_picker(label: str, key: str) -> float:
    return view(
        st.selectbox,
        label,
        key,
        0.95,
        options=[0.5, 0.8, 0.9, 0.95, 0.99],
        format_func="{:.0%}".format,
        width=150,
    )


def _memory(model: Model, reads_rows: bool = True) -> int:
    return working_memory(model.rows if model.training and reads_rows else 0, len(model.estimate.names))


def result[Result](
    fitted: Fitted, doing: str, compute: Callable[[], Result], key: Hashable = None, version: object = None
) -> Result:
    """Work that grows with the rows or the terms. It is done once per model, by the visitor's worker."""
    return remembered(fitted.results, doing, compute, key, version, _memory(fitted.model))


def prepared(study: Study, source: Source) -> Prepared:
    """The table under the present conditions and derived columns; as it is, if those are refused."""
    frame, spec = source.table.frame, study.spec
    if spec and (spec.derive or spec.where):
        with suppress(DataError):  # The page shows the refusal already.
            work = partial(prepare, frame, spec.derive, spec.where)
            return remembered(study.results, "Preparing the rows", work, version=(spec.derive, spec.where))
    return prepare(frame)


def evaluation(fitted: Fitted) -> Evaluation:
    """The Evaluate page's options, which the exports follow too."""
    views, model = workspace().views, fitted.model
    robust = False if views.get("classical") else None
    return Evaluation(
        robust,
        views.get("confidence", 0.95),
        min(views.get("folds", FOLDS), model.rows),
        views.get("validation_seed", 0),
    )


def validated(fitted: Fitted) -> Misses | None:
    """On unseen rows. For terms that a search picked, those are rows that the search did not see either."""
    model, options = fitted.model, evaluation(fitted)
    if misses := fitted.choice.search_misses:
        return misses
    if not model.training:
        return model.source.validated
    folds, seed = options.folds, options.seed
    with st.container():
        try:
            return result(fitted, "Validating", lambda: model.cross_validate(folds, seed), (folds, seed))
        except Unfinished as error:
            show_unfinished(error)
            return None


def structure(fitted: Fitted) -> Structure:
    return result(fitted, "Looking for groups and times", lambda: fitted.model.source.structure)


def headline(fitted: Fitted | None) -> str:
    misses = validated(fitted) if fitted else None
    if not (fitted and misses):
        return ""
    return wording.headline(
        fitted.model.estimate, structure(fitted), misses, bool(fitted.choice.search_misses)
    )


def slow_lead(study: Study, opening: str = "") -> Callable[[], None]:
    """Keeps the place of a page's first sentence. The rest of the page need not wait for validation."""
    place = st.container()

    def complete() -> None:
        with place:
            if text := f"{opening} {headline(study.fitted)}".strip():
                lead(text)

    return complete


def profile(fitted: Fitted) -> Profile:
    return result(fitted, "Calibrating the ranges", lambda: fitted.model.profile)


def _suited(fitted: Fitted, settings: Descent) -> Descent:
    """A start that was typed for another model may name thetas that this one lacks."""
    return replace(
        settings, start=tuple(pair for pair in settings.start if pair[0] in fitted.model.estimate.names)
    )


def advised(fitted: Fitted, settings: Descent, alpha: float | None = None) -> Advice:
    wanted = replace(_suited(fitted, settings), alpha=alpha, iterations=None)
    work, memory = (
        partial(fitted.model.advice, **asdict(wanted)),
        _memory(fitted.model, settings.method == "minibatch"),
    )
    return remembered(fitted.results, "Working out alpha", work, alpha is None, wanted, memory)


def descend(fitted: Fitted, settings: Descent, share_of_limit: float = 1) -> Run:
    seconds = share_of_limit * limits.MAX_RUN_SECONDS

    def run() -> Run:
        return fitted.model.descend(
            **asdict(_suited(fitted, settings)), progress=overseer().advance, max_seconds=seconds
        )

    memory = _memory(fitted.model, reads_rows=settings.method == "minibatch")
    return remembered(fitted.runs, "Descending", run, (settings, seconds), memory=memory, is_timed=False)
