"""Finds a session's visitor by a cookie, and says so where their work is gone."""

import re
import secrets
import time

import streamlit as st

from linreg.app import internals, links
from linreg.app.hosting.audience import is_shared
from linreg.app.hosting.host import FORGOTTEN, HOST
from linreg.app.hosting.visitor import Visitor

_TOKEN_COOKIE = "linreg-visitor"
_TOKEN = re.compile("[0-9a-f]{64}")
_MONTH = 30 * 24 * 3_600


def _work_cookie() -> str:
    """Set while this server holds work of this browser's. All ports of a host share their cookies."""
    return f"linreg-work-{st.get_option('server.port')}"


def arrive(page_title: str) -> Visitor | None:
    """None while the page says that the visitor's work is gone, which is all that it then shows."""
    state = st.session_state
    if "token" not in state:
        token = st.context.cookies.get(_TOKEN_COOKIE)
        is_known = isinstance(token, str) and _TOKEN.fullmatch(token)
        state["token"] = token if is_known else secrets.token_hex(32)
        if is_known and _work_cookie() in st.context.cookies:
            state["loss"] = HOST.loss_of(state["token"])
    if (earlier := state.get("visitor")) and earlier.loss:
        state["loss"] = earlier.loss if state.get("had_work") or earlier.loss == FORGOTTEN else None
        del state["visitor"], state["workspace"]
    if state.get("loss"):
        _say(state["loss"])
        return None

    if "visitor" not in state:
        visitor = HOST.visitor(state["token"])
        query = st.query_params.to_dict()
        space = visitor.open_tab(internals.session(), internals.earlier_session(), query)
        links.restore_page_tabs(space, page_title, query)
        state.update(workspace=space, visitor=visitor)
    visitor = state["visitor"]
    visitor.last_action, state["had_work"] = time.monotonic(), visitor.holds_work
    return visitor


def _say(loss: str) -> None:
    is_asked = loss == FORGOTTEN
    (st.success if is_asked else st.warning)(loss, icon=":material/delete:")
    if not is_asked:
        st.markdown(
            "Upload your table again to carry on. A model file from the Export page restores its choices."
        )
    st.button("Start again", type="primary", on_click=st.session_state.pop, args=("loss",))


def cookie_script(visitor: Visitor) -> str:
    """On a shared server, the key to a visitor's work lasts only until the browser closes."""
    life = "" if is_shared() else f"; max-age={_MONTH}"
    return f"""<script>{{
const rules = "; path=/; SameSite=Strict" + (location.protocol === "https:" ? "; Secure" : "");
document.cookie = "{_TOKEN_COOKIE}={visitor.token}{life}" + rules;
document.cookie = "{_work_cookie()}=1{"" if visitor.holds_work else "; max-age=0"}" + rules;
}}</script>"""
