"""The difference between two specs, as a short phrase."""

from collections.abc import Sequence

from linreg.model.spec import Spec
from linreg.terms.formula import term_label
from linreg.text import counted, listed

_OPTION_NAMES = {
    "intercept": "the intercept",
    "penalty": "the penalty",
    "missing": "missing values",
    "weights": "the weights",
    "group": "the group",
    "time": "the time",
}
_MAX_LISTED = 2


def describe_change(before: Spec, after: Spec) -> str:
    """Return what turns `before` into `after`, such as "add size" or "derive age, filter age > 5"."""
    old_derived, new_derived = dict(before.derive), dict(after.derive)
    old_terms, new_terms = ([term_label(term) for term in spec.terms] for spec in (before, after))
    excluded_count = len(set(after.exclude) - set(before.exclude))
    restored_count = len(set(before.exclude) - set(after.exclude))
    changes = [
        ("predict", [str(after.target)] if after.target != before.target else []),
        ("derive", [name for name, text in after.derive if old_derived.get(name) != text]),
        ("delete column", [name for name in old_derived if name not in new_derived]),
        ("add", _subtract(new_terms, old_terms)),
        ("remove", _subtract(old_terms, new_terms)),
        ("filter", _subtract(after.conditions, before.conditions)),
        ("remove filter", _subtract(before.conditions, after.conditions)),
        ("exclude", [counted(excluded_count, "row")] if excluded_count else []),
        ("restore", [counted(restored_count, "row")] if restored_count else []),
        (
            "change",
            [text for name, text in _OPTION_NAMES.items() if getattr(before, name) != getattr(after, name)],
        ),
    ]
    phrases = [f"{verb} {listed(items, _MAX_LISTED)}" for verb, items in changes if items]
    return ", ".join(phrases) or "change the terms"


def _subtract(items: Sequence[str], others: Sequence[str]) -> list[str]:
    excluded = set(others)
    return [item for item in items if item not in excluded]
