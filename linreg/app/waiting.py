"""Pages ask for computations here, and show their progress while they wait."""

import secrets
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import streamlit as st

from linreg.app.hosting.visitor import Visitor
from linreg.app.jobs import Job, Progress, Unfinished
from linreg.app.memo import Memo
from linreg.app.workspace import Workspace
from linreg.effort import overseer

_QUIET_SECONDS = 0.2


def visitor() -> Visitor:
    return st.session_state["visitor"]


def workspace() -> Workspace:
    return st.session_state["workspace"]


def wait_for(job: Job, slot: Any) -> None:
    worker, bar = visitor().worker, None

    def show(progress: Progress) -> None:
        # Drawing is also the moment at which Streamlit ends a page that the visitor has left.
        nonlocal bar
        if progress.seconds < _QUIET_SECONDS:
            return
        if not bar:
            row = slot.container(horizontal=True, vertical_alignment="bottom")
            bar = row.empty()
            row.button("Stop", f"stop_{secrets.token_hex(4)}", on_click=worker.stop)
        doing = "Waiting for memory" if progress.is_short_of_memory else progress.job.doing
        bar.progress(progress.share, f"{doing}… {progress.seconds:.0f} s")

    worker.finish(job, show)
    if bar:
        slot.empty()


def remembered[Result](
    memo: Memo,
    doing: str,
    compute: Callable[[], Result],
    key: Hashable = None,
    version: object = None,
    memory: int = 0,
    is_timed: bool = True,
) -> Result:
    """`doing` names the work for the visitor. Each `key` keeps a result, of its latest `version`."""

    def within_memory() -> Result:
        overseer().reserve(memory)
        return compute()

    slot = st.empty()  # Always one element, so that those below keep their places.
    work = partial(memo.fill, (doing, key), version, within_memory)
    while not (outcome := memo.find((doing, key), version)):
        wait_for(Job(doing, (memo, doing, key, version), work, workspace().while_unchanged(), is_timed), slot)
    return outcome.get()


def in_turn[Result](compute: Callable[[], Result]) -> Callable[[], Result]:
    """For a download, which Streamlit prepares outside any page."""
    worker = visitor().worker

    def prepare() -> Result:
        results: list[Result] = []
        worker.finish(Job("Preparing the download", object(), lambda: results.append(compute())))
        return results[0]

    return prepare


def show_unfinished(error: Unfinished) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(str(error), icon=":material/timer_off:")
        st.button("Try again", f"again_{secrets.token_hex(4)}", on_click=workspace().study.try_again)
