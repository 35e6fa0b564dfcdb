"""Lets an upload in only when there is memory to read it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from linreg import limits
from linreg.app import internals
from linreg.app.hosting.host import HOST
from linreg.app.jobs import Unfinished
from linreg.reading.formats import SWELLING

# Waiting for memory blocks a thread, which must not be one that Streamlit's downloads need.
_QUEUE = ThreadPoolExecutor(8)


class AdmitUploads:
    """While an upload waits, its body is left unread, so that it takes no memory."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        session = internals.uploading_session(scope)
        if session is None:
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        most, stated = limits.MAX_MEGABYTES * 2**20, request.headers.get("content-length", "")
        size = min(int(stated), most) if stated.isdecimal() else most
        in_queue = partial(asyncio.get_running_loop().run_in_executor, _QUEUE)
        if refusal := await in_queue(_admit, session, request, SWELLING * size):
            return await _refuse(request, refusal, send)
        try:
            await self._app(scope, receive, send)
        finally:
            await asyncio.to_thread(HOST.release, request)


def _admit(session: str, holder: object, size: int) -> str | None:
    """The reason, if the upload cannot be taken. Its page shows it too."""
    visitor = HOST.visitor_at(session)
    if not visitor:
        return "Reload the page first."
    try:
        HOST.claim(visitor, holder, size, lambda: None, is_upload=True)
    except Unfinished as error:
        if tab := visitor.tabs.get(session):
            tab.messages.append(f"The file was not taken. {error}")
            internals.redraw(session)
        return str(error)
    return None


async def _refuse(request: Request, reason: str, send: Send) -> None:
    """A browser reads no answer until it has sent the whole body."""
    try:
        async for _ in request.stream():
            pass
    except ClientDisconnect:
        return
    await PlainTextResponse(reason, 503)(request.scope, request.receive, send)
