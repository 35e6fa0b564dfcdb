"""Streamlit's elements, wrapped so that users' text stays text and values live in the workspace."""

import re
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from linreg import limits
from linreg.app import internals
from linreg.app.waiting import in_turn, workspace
from linreg.errors import DataError

# Streamlit turns addresses, arrows and :names: into links and symbols even when they are escaped.
_STILL_INTERPRETED = re.compile(r"(:(?=\S)|@|www(?=\.)|[<>~-](?=[-=>]))", re.IGNORECASE)
WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """Escape text for any label or message, since nearly all of them are read as Markdown."""
    broken = _STILL_INTERPRETED.sub(rf"\1{WORD_JOINER}", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", broken)


def lead(text: str) -> None:
    st.markdown(f"**{plain(text)}**")


def bullets(texts: Sequence[str]) -> None:
    st.markdown("\n".join(f"- {plain(text)}" for text in texts))


def folded(texts: Sequence[str], summary: str) -> None:
    """One or two as they are. More stand behind a sentence that opens."""
    with st.container():
        if len(texts) > 2:
            with st.expander(plain(summary)):
                bullets(texts)
        elif texts:
            bullets(texts)


def _live_key(key: str, renew: bool) -> str:
    """The key of the widget that now stands for `key`. Renewing it puts a fresh widget in its place."""
    # Random, so that a page left from an earlier session cannot pass its old values off as this one's.
    marks = st.session_state.setdefault("marks", {})
    if renew or key not in marks:
        marks[key] = secrets.token_hex(4)
    return f"{key}--{marks[key]}"


def control(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    change: Callable[[Any], object],
    **options: Any,
) -> None:
    """A widget that shows `value` and hands each edit to `change`.

    Streamlit forgets a widget's state on leaving its page, so the value is kept elsewhere. A widget that
    is out of date is replaced, not set: over a slow link, its old value would come back as an edit.
    """
    live = _live_key(key, renew=st.session_state.get(_live_key(key, renew=False), value) != value)

    @internals.defer_interruption()
    def edited() -> None:
        if live != _live_key(key, renew=False):
            return  # The browser has not yet heard that this widget was replaced.
        try:
            change(st.session_state[live])
        except DataError as error:
            st.toast(plain(error), icon=":material/error:")

    if "options" in options:
        # A link or a model file may hold a choice that the page would not offer.
        chosen = value if widget == st.multiselect else [value]
        options["options"] = list(dict.fromkeys([*options["options"], *chosen]))
    if widget in (st.selectbox, st.radio):
        options["index"] = list(options["options"]).index(value)
    else:
        options["default" if widget in (st.multiselect, st.segmented_control) else "value"] = value
    widget(plain(label), key=live, on_change=edited, **options)


def typed(label: str, key: str, value: str, accept: Callable[[str], object], **options: Any) -> None:
    """A box for an expression. Text that `accept` refuses stays there to be mended, with the reason."""
    drafts = st.session_state.setdefault("drafts", {})
    began_from, text, mistake = drafts.get(key, (None, "", ""))
    if began_from != value:
        text, mistake = value, ""
        drafts.pop(key, None)

    def change(new: str) -> None:
        drafts.pop(key, None)
        try:
            accept(new)
        except DataError as error:
            drafts[key] = value, new, str(error)

    with st.container(width=options.pop("width", "stretch")):
        control(st.text_input, label, key, text, change, autocomplete="off", **options)
        if mistake:
            st.error(plain(mistake), icon=":material/error:")


def asking(key: str, hints: Mapping[str, str], button: str, accept: Callable[..., object]) -> None:
    """A box for each label in `hints`, and a button. They are emptied once `accept` takes their texts."""
    live = _live_key(key, renew=False)
    keys = [f"{key}_{place}--{live}" for place in range(len(hints))]

    def submit() -> None:
        try:
            accept(*(st.session_state[each] for each in keys))
            _live_key(key, renew=True)
        except DataError as error:
            st.session_state[f"{key}_mistake"] = str(error)

    with st.form(live, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        for (label, hint), each in zip(hints.items(), keys, strict=True):
            st.text_input(
                label,
                key=each,
                placeholder=hint,
                autocomplete="off",
                width="stretch" if each == keys[-1] else 200,
            )
        st.form_submit_button(button, on_click=submit)
    with st.container():
        if mistake := st.session_state.pop(f"{key}_mistake", None):
            st.error(plain(mistake), icon=":material/error:")


def _restore(key: str, offered: Sequence[object]) -> None:
    """Streamlit forgets which tab or expander was open when its page is left."""
    if key not in st.session_state and (left := workspace().views.get(key)) in offered:
        st.session_state[key] = left


def opened(label: str, key: str, **options: Any) -> Iterator[None]:
    """Draw an expander, and yield from inside it if it is open. Closed, it costs nothing."""
    _restore(key, (True, False))
    expander = st.expander(label, key=key, on_change="rerun", **options)
    workspace().views[key] = expander.open
    if expander.open:
        with expander:
            yield


def sync_query_params() -> None:
    if (address := workspace().address) != st.query_params.to_dict():
        st.query_params.from_dict(address)


def open_tab(titles: Sequence[str], key: str) -> Iterator[str]:
    """Draw tabs, and yield the open one's title from inside it. The others cost nothing.

    The address names the open tab under `key`, which `links._TAB_KEYS` must list.
    """
    _restore(key, titles)
    for title, tab in zip(titles, st.tabs(titles, key=key, on_change="rerun"), strict=True):
        if tab.open:
            space = workspace()
            space.views[key] = title
            if space.address:
                space.address = space.address | {key: title}
                sync_query_params()
            with tab:
                yield title


def chart(figure: go.Figure, key: str, description: str) -> None:
    st.plotly_chart(
        figure, key=key, alt=description, config={"displaylogo": False, "displayModeBar": "hover"}
    )


def download(
    label: str, stem: str, extension: str, content: Callable[[], str | bytes], **options: Any
) -> None:
    """`content` runs on the click and outside the session, so it must close over all it needs.

    Streamlit tells large downloads apart by name, length and a few samples, across all visitors.
    The random part of the name is what keeps one visitor from receiving another's file.
    """
    name = f"{stem}-{secrets.token_hex(6)}.{extension}"
    mime = {"csv": "text/csv", "json": "application/json"}.get(extension, "application/octet-stream")
    st.download_button(
        label,
        in_turn(content),
        name,
        mime,
        f"download_{stem}",
        on_click="ignore",
        icon=":material/download:",
        **options,
    )


def uploader(label: str, key: str, receive: Callable[[str, bytes], object], **options: Any) -> None:
    """Hands each file to `receive` and starts afresh."""
    live = _live_key(key, renew=False)

    def uploaded() -> None:
        if file := st.session_state[live]:
            receive(file.name, file.getvalue())
            internals.release_uploads()
            _live_key(key, renew=True)

    st.file_uploader(label, key=live, on_change=uploaded, max_upload_size=limits.MAX_MEGABYTES, **options)
