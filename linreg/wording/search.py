"""What a search has to say."""

import math
from collections import Counter

from linreg.model.search.trial import MOST_ROWS, Search
from linreg.model.spec import Spec
from linreg.stats.residuals import Misses
from linreg.terms import Curve, Interaction, Location, Term
from linreg.terms.formula import term_label
from linreg.text import counted, listed, number, percent
from linreg.wording.model import unseen_rows

OPTIMISM = "A search picked these terms for fitting well, so their p-values and intervals are optimistic."
_NOTABLE_ERROR_RATIO = 1.05
_WILD = 10  # RMSE over MAE. Under one row in a hundred then makes nearly all the squared error.


def search_notes(search: Search) -> list[str]:
    notes, comparison = [OPTIMISM] if search.is_selected else [], search.comparison
    if comparison and search.is_rival:
        notes.append(
            "The search found nothing better than this model. "
            f"On unseen rows it has {_misses(comparison.suggested)}; "
            f"the search's best has {_misses(comparison.other)}."
        )
    elif comparison:
        notes.append(
            f"On {_describe_compared_rows(search)}, it has {_misses(comparison.suggested)}. "
            f"The model before it, validated alike, has {_misses(comparison.other)}."
        )
    if search.incomplete_columns:
        notes.append(
            "Not picked, since they add too little for the rows that their missing values would cost: "
            f"{listed(search.incomplete_columns, most=12)}."
        )
    return notes + _sampling_notes(search)


def flexible_notes(search: Search) -> list[str]:
    verdict = "Curves and pairs cannot be validated on these rows."
    if comparison := search.comparison:
        ours, theirs = _misses(comparison.suggested), _misses(comparison.other)
        verdict = f"On {_describe_compared_rows(search)}, it has {ours}. The simple model has {theirs}."
        if search.is_rival:
            verdict = (
                f"Curves and pairs do no better here. The simple model has {ours}; with them it has {theirs}."
            )
    return [verdict, *([OPTIMISM] if search.is_selected else []), *_sampling_notes(search)]


def _describe_compared_rows(search: Search) -> str:
    is_subset = search.comparison and search.comparison.suggested != search.misses
    return "the unseen rows that both models predict" if is_subset else "rows that the search never saw"


def _sampling_notes(search: Search) -> list[str]:
    notes = [f"The search used {MOST_ROWS:,} rows drawn at random."] if search.is_sampled else []
    folds = search.structure.for_folds
    if folds.duplicates:
        notes.append(f"The search leaves out {counted(folds.duplicates.row_count, 'duplicate row')}.")
    if folds.group or folds.time:
        notes.append(f"Its errors are measured on {unseen_rows(search.structure)}.")
    elif (group := search.structure.group) and group in search.spec.main_terms:
        notes.append(
            f"Its errors are for rows whose {group} it has seen. To validate on new ones, group by {group}."
        )
    return notes


def _misses(misses: Misses) -> str:
    return f"an RMSE of {number(misses.rmse)} and an MAE of {number(misses.mae)}"


def misses_line(misses: Misses) -> str:
    median = "" if math.isnan(misses.median_error) else f", and by a median of {percent(misses.median_error)}"
    line = f"On rows that the search never saw, it misses by {number(misses.mae)} on average{median}."
    if misses.rmse > _WILD * misses.mae:
        return f"{line} A few wild misses swell that average, so look for misplaced values in the table."
    return line


def describe_extra_rows(search: Search) -> str:
    """Explain an error that is higher than on the rows that the simple model predicts; otherwise empty."""
    comparison = search.comparison
    if not comparison or search.misses.mae <= _NOTABLE_ERROR_RATIO * comparison.suggested.mae:
        return ""
    return (
        "That includes rows with a missing value or a new level, which the simple model does not predict. "
        f"On the other rows, it is {number(comparison.suggested.mae)} against {number(comparison.other.mae)}."
    )


def made_of(spec: Spec) -> str:
    if not any(term.is_smooth for term in spec.terms):
        labels = [term_label(term) for term in spec.terms]
        return f"{spec.target} from {listed(labels)}. Each theta has a plain meaning."
    parts = [counted(count, noun) for noun, count in Counter(map(_noun, spec.terms)).items()]
    return f"{spec.target} from {listed(parts)}. Evaluate shows each as a picture."


def _noun(term: Term) -> str:
    nouns = {Curve: "curve", Location: "map", Interaction: "pair"}
    return nouns.get(type(term), "pooled column")
