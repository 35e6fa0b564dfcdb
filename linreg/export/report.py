"""One HTML file with the analysis and its charts, which needs no network."""

import math
from collections.abc import Callable
from contextlib import suppress
from html import escape

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from linreg.api.model import Model
from linreg.api.places import locations
from linreg.charts import evaluation
from linreg.charts import fit as charts
from linreg.charts.descent import cost_curves
from linreg.charts.diagnosis import examine
from linreg.charts.place import price_map
from linreg.descent.run import Run
from linreg.descent.verdict import judge
from linreg.errors import DataError
from linreg.export.formatted import (
    Evaluation,
    coefficient_table,
    effect_table,
    formatted,
    long_terms_last,
    score_table,
    smooth_term_sways,
    statistics_table,
    term_table,
    theta_table,
)
from linreg.export.markup import html_table, tag
from linreg.stats.residuals import Misses
from linreg.text import counted
from linreg.wording.checks import verdict
from linreg.wording.descent import verdict_text
from linreg.wording.effects import effect_sentence
from linreg.wording.model import (
    descent_note,
    equation,
    errors_note,
    headline,
    held_out_note,
    lone_group_note,
    penalty_sentence,
    ratio_verdict,
    smoothing_note,
    what_matters,
)

_MOST_CURVES = 6
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem; }}
h2 {{ margin-top: 2.5rem; }}
pre, .table {{ overflow-x: auto; }}
pre {{ white-space: pre-wrap; background: #f3f5f8; padding: 1rem; }}
table {{ border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums; }}
th, td {{ padding: .25rem .75rem; border-bottom: 1px solid #dde2e9; text-align: right; }}
th:first-child, td:first-child {{ text-align: left; }}
</style>
<script>{plotly}</script></head>
<body>{body}</body></html>
"""


def _chart(figure: go.Figure) -> str:
    config = {"showSendToCloud": False, "displaylogo": False, "responsive": True}
    return figure.update_layout(template="plotly_white").to_html(
        config=config, full_html=False, include_plotlyjs=False
    )


def _terms_and_effects(model: Model, options: Evaluation) -> list[str]:
    tests = model.tests(options.robust)
    parts = [
        tag("h2", "What matters"),
        tag("p", what_matters(tests)),
        _chart(evaluation.shares(tests)),
        html_table(term_table(tests)),
        tag("p", errors_note(model.spec, tests)),
    ]
    for which, location in enumerate(locations(model.estimate)):
        figure = price_map(model.map(which), model.spec.target_column)
        parts += [tag("h2", f"The typical row at each {location}"), _chart(figure)]
    if effects := model.source.effects:
        averages = model.effects(options.robust, options.level)
        parts += [
            tag("h2", "Effects"),
            html_table(effect_table(long_terms_last(averages), options.level)),
        ]
        pooled = [
            column.name
            for column in model.estimate.design.inputs
            if column.levels and column.name in model.estimate.design.lenient_inputs
        ]
        for name in pooled[:_MOST_CURVES]:
            with suppress(DataError):
                levels = model.effect(name, None, options.robust, options.level)
                parts.append(_chart(evaluation.effect(levels, model.spec.target_column)))
        bent = [effect for effect in effects if effect.level is None and len(effect.features) > 1]
        for effect in bent[:_MOST_CURVES]:
            parts.append(tag("p", effect_sentence(model.estimate, effect, model.profile.flags)))
            with suppress(DataError):  # A model file has no curves.
                curve = model.effect(effect.column, None, options.robust, options.level)
                parts.append(_chart(evaluation.effect(curve, model.spec.target_column)))
    return parts


def _misses(model: Model, options: Evaluation) -> list[str]:
    folds, seed = min(options.folds, model.rows), options.seed
    overall = model.ratio_study(folds, seed)
    scores = pd.concat([overall.to_frame("all").T, model.errors_by(None, folds, seed)]).rename_axis(
        "predicted"
    )
    verdict = "" if math.isnan(overall["prd"]) else ratio_verdict(overall, model.spec.target_column)
    return [
        tag("h2", "Where it misses"),
        tag("p", f"{held_out_note(model.source.structure)} {verdict}"),
        html_table(score_table(scores, model.spec.target_column)),
    ]


def report(
    model: Model,
    run: Run,
    source: str,
    notes: list[str],
    options: Evaluation,
    validated: Misses | None,
    row_name: Callable[[int], str] = "row {}".format,
) -> str:
    """`source` names the table, and `notes` says how it was read and how the terms were chosen."""
    spec, structure = model.spec, model.source.structure
    title, coefficients = (
        f"Linear regression of {spec.target}",
        model.coefficients(options.robust, options.level),
    )
    notes = list(dict.fromkeys([*notes, *model.notes, *model.warnings]))
    notes += [f"{name} is derived as {text}." for name, text in spec.derive]
    if spec.weights:
        notes.append(f"Rows are weighted by {spec.weights}.")
    if model.training:
        notes.append(f"Validation used {options.folds} folds and seed {options.seed}.")
    errors = f"Standard errors are {model.error_kind(options.robust)}, and intervals {options.level:.0%}."
    penalty, smooth = model.estimate.problem.penalty, model.estimate.design.smooth_names
    body = [
        tag("h1", title),
        tag("p", f"{source}, {counted(model.rows, 'row')}. {headline(model.estimate, structure, validated)}"),
        tag("pre", model.formula),
        html_table(statistics_table(model, validated, options.robust)),
        "<ul>" + "".join(tag("li", note) for note in notes if note) + "</ul>",
        *_terms_and_effects(model, options),
        tag("h2", "Coefficients"),
        tag("p", penalty_sentence(model.estimate) if penalty.shrinks else errors),
        tag("p", smoothing_note(model.estimate)),
        *(
            [_chart(charts.coefficients(model, coefficients.drop(smooth)))]
            if len(smooth) < len(model.mu)
            else []
        ),
        html_table(coefficient_table(long_terms_last(coefficients.drop(smooth)), options.level)),
        tag("p", lone_group_note(spec, structure, coefficients)),
        tag("pre", equation(model.estimate)),
        tag("h2", "Gradient descent"),
        tag("p", f"{verdict_text(run, judge(run))} {descent_note(model.estimate, run.settings.normalize)}"),
        _chart(cost_curves({f"alpha {run.alpha:.6g}": run}, "Log" if run.status == "diverged" else "Linear")),
        html_table(theta_table(model, run)),
    ]
    if smooth:
        body.append(html_table(formatted(smooth_term_sways(model, run), 7)))
    if model.training:
        body += _misses(model, options)
        for heading, (check, figure) in examine(model.training).items():
            body += [tag("h2", heading), tag("p", verdict(check, row_name)), _chart(figure)]
    return _PAGE.format(title=escape(title), plotly=get_plotlyjs(), body="\n".join(body))
