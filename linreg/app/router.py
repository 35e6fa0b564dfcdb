"""Runs on every interaction: finds the visitor's workspace, brings it up to date, and shows a page."""

from typing import Any

import streamlit as st

from linreg.app import internals, links, looks, traffic
from linreg.app.arrival import arrive, cookie_script
from linreg.app.hosting.audience import fit_limits_to_audience
from linreg.app.hosting.host import HOST
from linreg.app.jobs import Unfinished
from linreg.app.page import PAGES, NothingToShow, page
from linreg.app.waiting import show_unfinished, wait_for, workspace
from linreg.app.widgets import plain, sync_query_params
from linreg.app.workspace import Workspace
from linreg.errors import DataError


@traffic.drawing()
def main() -> None:
    st.set_option("client.showErrorDetails", "none")  # Community Cloud overrides this setting in config.toml.
    fit_limits_to_audience()
    # An emoji, because the browser would fetch a Material icon for the tab from Google.
    st.set_page_config(page_title="linreg", page_icon="📉", layout="wide")
    current = st.navigation([page(title) for title in PAGES], position="top")
    unseen = st.container(key="unseen")
    with unseen:
        scripts = looks.MARKUP + internals.KEEP_HISTORY_BY_PAGE + internals.CLICK_QUEUE
        st.html(scripts, unsafe_allow_javascript=True)
        internals.acknowledge_request()
    if visitor := arrive(current.title):
        with unseen:
            st.html(cookie_script(visitor), unsafe_allow_javascript=True)
            internals.redraw_on_reconnecting()
        _show(current, workspace())
    internals.forget_hidden_widgets()


def _show(current: Any, space: Workspace) -> None:
    space.acquire_study()
    if current.title != "Data":
        space.move_on()
    with st.container():  # Always one element, so that the page below keeps its place.
        slot = st.empty()
        while job := space.next_job():
            wait_for(job, slot)
            HOST.note_garbage()
        links.update_address(space, current.title)
        messages = list(space.messages)
        for message in messages:
            st.info(plain(message))
    sync_query_params()
    try:
        current.run()
    except DataError as error:
        st.error(plain(error))
    except Unfinished as error:
        show_unfinished(error)
    except NothingToShow:
        pass
    del space.messages[: len(messages)]  # Only now is it sure that they were shown.
