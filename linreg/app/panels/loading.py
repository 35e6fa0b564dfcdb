"""The ways to bring a table in: upload, paste, or pick a public one. And the way to take all out."""

import math
from contextlib import suppress

import streamlit as st

from linreg import limits
from linreg.app import sources
from linreg.app.hosting.host import FORGOTTEN, HOST
from linreg.app.page import page
from linreg.app.sources import SavedModel, Source
from linreg.app.waiting import visitor
from linreg.app.widgets import plain, uploader
from linreg.app.workspace import Workspace
from linreg.errors import DataError
from linreg.text import distinct, period

_EXAMPLES = [
    ("Example: watch gradient descent", "school", "fifty-houses", "Train"),
    ("Example: use a model to predict", "calculate", "king-county", "Evaluate"),
]


def welcome(space: Workspace) -> None:
    st.markdown("linreg predicts one column of a table from the others, and shows you how and how well.")
    with st.container(horizontal=True):
        for label, icon, sample, title in _EXAMPLES:
            if st.button(label, icon=f":material/{icon}:"):
                space.open_public(sources.sample(sample))
                st.switch_page(page(title))


def panel(space: Workspace) -> None:
    upload, others = st.columns([3, 2], gap="medium")
    with upload:
        uploader(
            "Upload a table (CSV, Excel, Parquet, JSON, Stata, SPSS, SAS, zip…) or a saved model",
            "upload",
            space.open_upload,
        )
    others.markdown("Or start from", width="content")
    with others.container(horizontal=True):
        public: dict[str, Source | SavedModel] = {
            title: sources.sample(name) for name, title in sources.SAMPLES.items()
        }
        with suppress(DataError):  # Reported when the visit began.
            if owner := sources.owner():
                public["The host's file"] = owner
        for title, source in public.items():
            st.button(
                title,
                on_click=space.open_public,
                args=(source,),
                disabled=source.link == space.study.source.link,
            )
        with st.popover("Pasted cells"), st.form("paste", border=False):
            st.text_area(
                "Copy cells in a spreadsheet, with their headings, and paste them here",
                key="pasted",
                height=160,
            )
            st.form_submit_button(
                "Read them",
                on_click=lambda: space.open_upload("pasted.txt", st.session_state["pasted"].encode()),
            )
        earlier = space.shelf.own_besides(space.study)
        for name, study in zip(distinct(study.name for study in earlier), earlier, strict=True):
            st.button(plain(f"Back to {name}"), icon=":material/undo:", on_click=space.show, args=(study,))


def forgetting() -> None:
    is_limited = math.isfinite(limits.KEEP_SECONDS)
    kept = f"for {period(limits.KEEP_SECONDS)} after you last use it" if is_limited else "while linreg runs"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"Your work is kept in memory {kept}, for this browser alone. It is never written to disk."
        )
        if visitor().holds_work:
            with st.popover("Forget my data", icon=":material/delete:"):
                st.markdown("Delete your tables, choices and pins, in all tabs? This cannot be undone.")
                st.button(
                    "Yes, delete everything",
                    type="primary",
                    on_click=HOST.let_go,
                    args=(visitor(), FORGOTTEN),
                )
