"""All that touches what Streamlit and Starlette do not make public. A test fails when any of it changes."""

import asyncio
import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.types import Scope
from streamlit import config, runtime
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.runtime.scriptrunner import get_script_run_ctx

# Streamlit adds a history entry for each change to the address. Back should leave the page instead.
KEEP_HISTORY_BY_PAGE = """<script>
if (!window.pushPage) {
    window.pushPage = history.pushState.bind(history);
    history.pushState = (state, title, url) => new URL(url, location).pathname === location.pathname
        ? history.replaceState(state, title, url) : window.pushPage(state, title, url);
}
</script>"""
_UPLOAD_SIZE = "server.maxUploadSize"
_OURS = "linreg"
_UPLOAD_PATH = re.compile("/_stcore/upload_file/([^/]+)/[^/]+$")
_REQUEST_ID_DIGITS = 9


def _build_click_queue_script() -> str:
    """Inline click_queue.js. It sends each rerun request's ID in `timezone`, which linreg does not use."""
    message = BackMsg()
    message.rerun_script.context_info.timezone = "0" * _REQUEST_ID_DIGITS
    prefix = list(message.SerializeToString()[:-_REQUEST_ID_DIGITS])
    return f"""<script>if (!window.hasClickQueue) {{
window.hasClickQueue = true;
const REQUEST_ID_PREFIX = {prefix}, REQUEST_ID_DIGITS = {_REQUEST_ID_DIGITS};
{Path(__file__).with_name("click_queue.js").read_text(encoding="utf-8")}
}}</script>"""


CLICK_QUEUE = _build_click_queue_script()


def acknowledge_request() -> None:
    """Tell click_queue.js which rerun request this run serves. A run that the server starts has no new ID."""
    if re.fullmatch("[0-9]+", request_id := st.context.timezone or ""):
        st.session_state["request_id"] = request_id
    st.html(f'<span data-request-id="{st.session_state.get("request_id", 0)}"></span>')


@contextmanager
def defer_interruption() -> Iterator[None]:
    """Keep a newer request from stopping this run at an access to `st.session_state`.

    Streamlit reports each edit once, so an interrupted `on_change` callback would lose it.
    """
    context: Any = get_script_run_ctx()
    attributes = vars(context.session_state)
    yield_callback, attributes["_yield_callback"] = attributes["_yield_callback"], lambda: None
    try:
        yield
    finally:
        attributes["_yield_callback"] = yield_callback


def keep_uploads_off_the_disk() -> None:
    """Starlette would move any upload over 1 MB to a temporary file. At 0, it never does."""
    MultiPartParser.spool_max_size = 0


def skip_collecting_after_runs() -> None:
    """A full collection after every run takes over half the server's time.

    The host collects when a model changes.
    """
    config.set_option("runner.postScriptGC", False, _OURS)


def release_uploads() -> None:
    """Streamlit would keep every file of this visitor until the session ends."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def configured_upload_size() -> int | None:
    """In megabytes, if the host has set Streamlit's own option."""
    is_theirs = config.is_manually_set(_UPLOAD_SIZE) and config.get_where_defined(_UPLOAD_SIZE) != _OURS
    return config.get_option(_UPLOAD_SIZE) if is_theirs else None


def set_upload_size(megabytes: int) -> None:
    """`st.set_option` refuses server options, but the upload route reads this one anew for every request."""
    config.set_option(_UPLOAD_SIZE, megabytes, _OURS)


def uploading_session(scope: Scope) -> str | None:
    found = _UPLOAD_PATH.search(scope["path"]) if scope.get("method") == "PUT" else None
    return found[1] if found else None


def unclaimed_upload_bytes() -> int:
    """Of files that have arrived, and that no page has taken yet."""
    families = _runtime().uploaded_file_mgr.get_stats().values() if runtime.exists() else ()
    return sum(stat.byte_length for family in families for stat in family)


def session() -> str:
    context = get_script_run_ctx()
    assert context
    return context.session_id


def earlier_session() -> str | None:
    """The one that this tab asked to resume, on getting its connection back."""
    _, _, earlier, *_ = [*str(st.context.headers.get("Sec-WebSocket-Protocol")).split(","), "", ""]
    return earlier.strip() or None


def is_connected(session: str) -> bool:
    return runtime.exists() and bool(_runtime().is_active_session(session))


@st.fragment(run_every=timedelta(days=7))
def redraw_on_reconnecting() -> None:
    """A page with a timed fragment runs again when its connection returns. Any other stays as it was."""


def redraw(session: str) -> None:
    def request() -> None:
        if found := _runtime()._session_mgr.get_active_session_info(session):
            found.session.request_rerun(None)

    _on_the_loop(request)


def dismiss(session: str) -> None:
    """Make a session let go of what its widgets and downloads hold: by drawing anew, or by ending."""
    if is_connected(session):
        redraw(session)
    elif runtime.exists():
        wait([_on_the_loop(lambda: _runtime().close_session(session))], timeout=1)


def expire_sessions() -> bool:
    """Streamlit frees those past their time only when another visitor leaves. True if there were any."""

    def expire() -> bool:
        expired = _runtime()._session_mgr._session_storage._cache.expire()
        for _, stored in expired:
            stored.session.shutdown()
        return bool(expired)

    return runtime.exists() and _on_the_loop(expire).result()


def forget_hidden_widgets() -> None:
    """Streamlit keeps the callback of every widget that it ever drew, and so every table and model."""
    context: Any = get_script_run_ctx()
    if "token" in context.session_state:  # Any such look ends a run that has been superseded.
        known = context.session_state._state._new_widget_state.widget_metadata
        for hidden in known.keys() - context.shared.widget_ids_this_run.snapshot():
            del known[hidden]


def _runtime() -> Any:
    return runtime.get_instance()


def _on_the_loop(action: Callable[[], Any]) -> Future:
    """Sessions may be changed only on the server's own thread."""

    async def act() -> Any:
        return action()

    return asyncio.run_coroutine_threadsafe(act(), _runtime()._get_async_objs().eventloop)
