"""These fail when Streamlit or Starlette changes what linreg/app/internals.py relies on."""

import asyncio
import inspect
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import streamlit
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from streamlit import config
from streamlit.runtime import Runtime
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner_utils.script_run_context import ScriptRunContext
from streamlit.runtime.state import SafeSessionState, SessionState

from linreg.app import internals


def uses(folder, text):
    files = (Path(streamlit.__file__).parent / folder).rglob("*.py")
    return any(text in file.read_text(encoding="utf-8") for file in files)


def test_a_large_upload_stays_in_memory(monkeypatch):
    async def body():
        yield b'--b\r\nContent-Disposition: form-data; name="f"; filename="a.csv"\r\n\r\n'
        yield b"1" * 3_000_000 + b"\r\n--b--\r\n"

    def is_on_disk():
        parser = MultiPartParser(Headers({"content-type": "multipart/form-data; boundary=b"}), body())
        with ThreadPoolExecutor() as pool:  # Playwright may have a loop running in this thread.
            form = pool.submit(asyncio.run, parser.parse()).result()
        with form["f"].file as file:
            return file._rolled

    monkeypatch.setattr(MultiPartParser, "spool_max_size", 1024 * 1024)
    assert is_on_disk()
    internals.keep_uploads_off_the_disk()
    assert not is_on_disk()


def test_streamlit_still_reads_the_options_that_are_set():
    assert {"runner.postScriptGC", "server.maxUploadSize"} <= set(config.get_config_options())
    assert uses("runtime", 'get_option("runner.postScriptGC")')
    assert uses("web", 'get_option("server.maxUploadSize")')


def test_defer_interruption_suspends_the_yield_callback(monkeypatch):
    yields = []
    state = SafeSessionState(SessionState(), lambda: yields.append(True))
    monkeypatch.setattr(internals, "get_script_run_ctx", lambda: SimpleNamespace(session_state=state))
    with internals.defer_interruption():
        state["key"] = 1
    assert not yields
    assert state["key"] == 1
    assert yields


def test_a_run_still_knows_its_uploads():
    assert {"uploaded_file_mgr", "session_id"} <= set(inspect.signature(ScriptRunContext).parameters)
    assert "session_id" in inspect.signature(MemoryUploadedFileManager.remove_session_files).parameters


def test_streamlit_still_has_the_parts_that_sessions_are_kept_and_freed_by():
    for name in ("is_active_session", "close_session", "_get_async_objs", "uploaded_file_mgr"):
        assert hasattr(Runtime, name)
    assert uses("runtime", "self._session_mgr") and uses("runtime", "self._session_storage")
    assert MemorySessionStorage()._cache.expire() == []
    assert uses("runtime", "widget_ids_this_run") and uses("runtime", "_new_widget_state.widget_metadata")
    assert uses("web", "/_stcore/upload_file/{session_id}/{file_id}")
