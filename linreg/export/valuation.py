"""One prediction on one printable page: its value and range, the reasons, and the rows most like it."""

from dataclasses import dataclass
from html import escape

import pandas as pd

from linreg.api.explanation import House, waterfall
from linreg.api.model import Model
from linreg.export.markup import html_table, tag
from linreg.model.prediction import Interval
from linreg.model.sway import inputs_by_sway
from linreg.text import cell, counted, number
from linreg.wording.predictions import comparables_note, printout_name, range_note

_MOST_REASONS, _MOST_INPUTS, _MOST_COLUMNS, _LONGEST = 8, 18, 8, 28
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
@page {{ margin: 14mm; }}
body {{ font: 13px/1.4 system-ui, sans-serif; max-width: 46rem; margin: 1rem auto; padding: 0 1rem; }}
h1 {{ font-size: 1.7rem; margin: 0; }}
h2 {{ font-size: 1rem; margin: 1.1rem 0 .3rem; }}
p {{ margin: .3rem 0; overflow-wrap: anywhere; }}
ul {{ columns: 12rem; margin: 0; padding: 0; list-style: none; }}
.table {{ overflow-x: auto; }}
table {{ border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }}
th, td {{ padding: .15rem .4rem; border-bottom: 1px solid #dde2e9; text-align: right; }}
th:first-child, td:first-child {{ text-align: left; }}
</style></head>
<body>{body}</body></html>
"""


@dataclass(frozen=True)
class Appraisal:
    model: Model
    house: House
    level: float
    interval: Interval
    subject: str = ""  # What the house is called.


def _short(text: object) -> str:
    text = str(text)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"


def _written(value: object) -> str:
    return "(missing)" if pd.isna(value) or value == "" else _short(cell(value))


def _inputs(model: Model, house: House) -> str:
    names = inputs_by_sway(model.estimate)
    items = [f"{_short(name)}: {_written(house[name])}" for name in names[:_MOST_INPUTS]]
    if len(names) > _MOST_INPUTS:
        items.append(f"and {len(names) - _MOST_INPUTS:,} more")
    return "<ul>" + "".join(tag("li", item) for item in items) + "</ul>"


def _reasons(model: Model, house: House) -> str:
    steps, typical = waterfall(model, house, _MOST_REASONS), model.typical
    rows: list[tuple[str, ...]] = [("A typical one", "", "", number(steps.iloc[0]))]
    for name, share in steps.iloc[1:].items():
        names = [name] if name in typical else [each for each in name.split(" and ") if each in typical]
        values = (", ".join(_written(inputs[each]) for each in names) for inputs in (house, typical))
        rows.append((_short(name), *values, f"{'+' if share > 0 else '−'}{number(abs(share))}"))
    rows.append(("This one", "", "", number(steps.sum())))
    return html_table(pd.DataFrame(rows, columns=["", "here", "typically", "adds"]))


def valuation(appraisal: Appraisal, source: str, accuracy: str, comparables: pd.DataFrame | None) -> str:
    """`source` names the table, `accuracy` is a sentence on the model's error, and `comparables` is text."""
    model, house, target = appraisal.model, appraisal.house, appraisal.model.spec.target_column
    answer = model.predict(house, appraisal.level, appraisal.interval).iloc[0]
    bounds = f"{appraisal.level:.0%} range: {number(answer['lower'])} to {number(answer['upper'])}."
    title = printout_name(target).capitalize()
    body = [
        tag("p", f"{title} for {appraisal.subject}" if appraisal.subject else title),
        tag("h1", f"{target[:80]}: {number(answer['prediction'])}"),
        tag("p", f"{bounds} {range_note(appraisal.interval, model.profile)}"),
        tag("p", answer["note"][:500]),
        tag("h2", "Inputs"),
        _inputs(model, house),
        tag("h2", "Why"),
        _reasons(model, house),
    ]
    if comparables is not None:
        shown = comparables.iloc[:, :_MOST_COLUMNS].map(_short).rename(columns=_short)
        body += [
            tag("h2", "Comparables"),
            html_table(shown),
            tag("p", comparables_note(target, comparables.attrs["near_in"])),
        ]
    body += [
        tag("h2", "Basis"),
        tag("p", f"A model of {counted(model.rows, 'row')} of {source[:120]}. {accuracy}"),
    ]
    return _PAGE.format(title=escape(f"{title}: {target}"), body="\n".join(body))
