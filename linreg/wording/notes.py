"""What a fit and the opening choices have to say."""

from linreg.model.findings import (
    ExactFit,
    Finding,
    GapsFilled,
    LevelsAbsorbed,
    Redundant,
    RowsDropped,
    RowsExcluded,
    RowsFiltered,
    RowsWeightless,
)
from linreg.model.opening import Opening
from linreg.preparing.expressions.evaluation import AbsentLevel
from linreg.stats.leaks import Leak
from linreg.text import counted, listed

_MOST_NOTES = 20
_IS_LEFT_OUT, _ALSO_LEFT_OUT = " is left out: ", "Also left out as constant or dependent: "


def fit_notes(findings: list[Finding]) -> list[str]:
    return [note for finding in findings for note in _notes(finding)]


def _notes(finding: Finding) -> list[str]:
    match finding:
        case RowsExcluded(count):
            return [f"{counted(count, 'row')} excluded by choice."]
        case RowsFiltered(removed):
            counts = [f"{count:,} by {_short(condition)}" for condition, count in removed.items()]
            return [
                f"{counted(sum(removed.values()), 'row')} left out by conditions: {listed(counts, most=12)}."
            ]
        case AbsentLevel(column, level, nearest):
            return [f"No row has {column} '{level}'." + (f" Did you mean '{nearest}'?" if nearest else "")]
        case RowsWeightless(count, column):
            return [f"{counted(count, 'row')} left out, since the weight {column} is 0 or missing there."]
        case LevelsAbsorbed(column, levels, lone):
            alone = (
                f" A level with one row says nothing about the other thetas, and {lone:,} have."
                if lone
                else ""
            )
            return [
                f"The {levels:,} levels of {column} are absorbed: each predicts, but has no theta.{alone}"
            ]
        case RowsDropped(count, gaps):
            return [f"{counted(count, 'row')} left out as missing a value: {_gaps(gaps)}."]
        case GapsFilled(gaps):
            return [f"Missing values filled with the column's median: {_gaps(gaps)}."]
        case ExactFit():
            return ["There are as many parameters as rows: the fit is exact, and its error unknown."]
        case Redundant(causes):
            notes = [
                f"{name}{_IS_LEFT_OUT}"
                f"it {f'follows from {listed(others)}' if others else 'is constant'} in the rows used."
                for name, others in list(causes.items())[:_MOST_NOTES]
            ]
            if rest := list(causes)[_MOST_NOTES:]:
                notes.append(f"{_ALSO_LEFT_OUT}{counted(len(rest), 'term')}, {listed(rest)}.")
            return notes


def left_out_notes(notes: list[str]) -> list[str]:
    """Those about constant and dependent columns. A model file keeps its notes as text alone."""
    return [note for note in notes if _IS_LEFT_OUT in note or note.startswith(_ALSO_LEFT_OUT)]


def _short(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:79]}…"


def _gaps(gaps: dict[str, int]) -> str:
    return listed([f"{count:,} in {name}" for name, count in gaps.items()], most=12)


def leak_reason(leak: Leak) -> str:
    if leak.kind == "derived":
        return "is derived from the target"
    if leak.kind == "bands":
        return "is the target in bands"
    return (
        f"restates the target, together with {listed(leak.partners)}"
        if leak.partners
        else "restates the target"
    )


def leak_warnings(leaks: dict[str, Leak]) -> list[str]:
    return [
        f"{name} {leak_reason(leak)}. If it would not be known for a new case, "
        "the fit is too good to be true."
        for name, leak in list(leaks.items())[:_MOST_NOTES]
    ]


def opening_notes(opening: Opening) -> list[str]:
    notes = [f"{name} was not picked: it {leak_reason(leak)}." for name, leak in opening.leaks.items()][
        :_MOST_NOTES
    ]
    if opening.gappy:
        notes.append(f"Not picked, because their gaps would cost too many rows: {listed(opening.gappy)}.")
    if opening.surplus:
        notes.append(
            f"{counted(len(opening.surplus), 'more column')} than these rows can support were not picked: "
            f"{listed(opening.surplus)}. Suggest a model chooses among them all."
        )
    return notes
