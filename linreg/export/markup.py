"""Pieces of HTML in which users' text stays text."""

from html import escape

import pandas as pd


def tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def html_table(frame: pd.DataFrame) -> str:
    with pd.option_context("display.max_colwidth", None):
        return f'<div class="table">{frame.to_html(index=False, border=0, escape=True)}</div>'
