"""The two suggested models side by side, and what each step of a suggestion gained."""

from dataclasses import replace
from functools import partial

import streamlit as st

from linreg.api.suggesting import Suggestion, suggest_instead
from linreg.app.grids import table
from linreg.app.history import Choice
from linreg.app.jobs import Unfinished
from linreg.app.sources import Source
from linreg.app.study import Study
from linreg.app.waiting import remembered, show_unfinished
from linreg.app.widgets import bullets, plain
from linreg.errors import DataError
from linreg.export.formatted import error_table
from linreg.solvers.penalties import NoPenalty
from linreg.text import listed
from linreg.wording.search import describe_extra_rows, made_of, misses_line


def panel(study: Study) -> None:
    present = study.choice
    if not (study.data and present and present.suggestion):
        return
    simple = present.simpler or present
    left, right = st.columns(2, border=True)
    _steps(present.suggestion)
    with left:
        _offer(study, "Simple", simple)
    with right:
        try:
            accurate = present if present.simpler else _most_accurate(study, study.data, simple)
        except Unfinished as error:
            show_unfinished(error)
        except DataError as error:
            st.info(plain(error))
        else:
            _offer(study, "Most accurate", accurate)


def _most_accurate(study: Study, source: Source, simple: Choice) -> Choice:
    assert simple.suggestion
    # The group and time are as they were asked for, and not as the simple search found them.
    asked = simple.suggestion.search.spec
    start = replace(
        simple.spec,
        target=asked.target_column,
        features=(),
        intercept=True,
        penalty=NoPenalty(),
        group=asked.group,
        time=asked.time,
    )
    excluded_columns = simple.suggestion.search.excluded_columns
    search = partial(
        suggest_instead, source.table.frame, start, flexible=True, exclude_columns=excluded_columns
    )
    version = start, excluded_columns
    found = remembered(study.results, "Trying curves, places and pairs", search, version=version)
    if not found.is_searched:
        raise DataError("The simple model is the most accurate too: curves, places and pairs do no better.")
    spec = found.spec.after(simple.spec)
    return Choice(spec, spec, found.errors, found, simple)


def _offer(study: Study, title: str, choice: Choice) -> None:
    assert choice.misses
    st.markdown(f"**{title}**")
    st.markdown(plain(misses_line(choice.misses)))
    if choice.simpler and choice.suggestion and (note := describe_extra_rows(choice.suggestion.search)):
        st.markdown(plain(note))
    st.caption(plain(made_of(choice.spec)))
    is_in_use = choice is study.choice
    st.button(
        "In use" if is_in_use else f"Use the {title.lower()} model",
        f"use_{title}",
        icon=":material/check:" if is_in_use else None,
        on_click=study.take,
        args=(choice,),
        disabled=is_in_use,
    )


def _steps(choice: Suggestion) -> None:
    if not choice.is_searched:
        st.info(plain(choice.notes[0]))
        return
    with st.expander("What each step of the suggestion gained"):
        table(error_table(choice.steps), height=min(250, 38 + 35 * len(choice.steps)))
        skipped = [f"{name} ({why})" for name, why in choice.skipped.items()]
        bullets([*choice.notes, f"Not tried: {listed(skipped, most=12)}."] if skipped else choice.notes)
