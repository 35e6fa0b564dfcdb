"""A fitted model, for a reader."""

import math

import numpy as np
import pandas as pd

from linreg.model.estimate import Estimate
from linreg.model.spec import FIND, Spec
from linreg.model.structure import Structure
from linreg.preparing.names import names_a_price
from linreg.stats.inference import unexplained
from linreg.stats.residuals import Misses
from linreg.terms.formula import term_label
from linreg.text import counted, listed, number, percent

_WEAK = 0.975  # A model's RMSE over that of the average.


def unseen_rows(structure: Structure) -> str:
    folds = structure.for_folds
    if folds.time:
        return "later rows"
    return f"rows whose {folds.group} it has not seen" if folds.group else "rows it has not seen"


def held_out_note(structure: Structure) -> str:
    folds = structure.for_folds
    if folds.time:
        return "Only the later rows are scored, each by a model that was fitted on earlier ones."
    without = "it or its duplicates" if folds.duplicates else "it"
    without = f"any row of the same {folds.group}" if folds.group else without
    return f"Each row is predicted by a model that was fitted without {without}."


def errors_note(spec: Spec, table: pd.DataFrame) -> str:
    """Which errors a table of thetas, tests or effects has. Its columns' name says so."""
    kind = str(table.columns.name).removeprefix("errors: ")
    return "" if spec.penalty.shrinks else f"Standard errors are {kind}."


def lone_group_note(spec: Spec, structure: Structure, table: pd.DataFrame) -> str:
    """For a table of thetas or effects. Empty if each has its error."""
    lacks_error = table["std_error"].isna() & table.iloc[:, 0].notna()
    if spec.penalty.shrinks or not structure.group or not lacks_error.any():
        return ""
    text = (
        f"An estimate without an interval rests on a single {structure.group}, which cannot show how much of "
        "its difference is chance."
    )
    if structure.group in spec.main_terms:
        return text
    return f"{text} If that group is a category's baseline, pick another baseline."


def _is_weak(estimate: Estimate, structure: Structure, validated: Misses) -> bool:
    """The target's spread is what guessing its average misses by, but only for rows like these."""
    spec, summary = estimate.spec, estimate.problem.summary
    if unexplained(estimate.solution) > _WEAK**2:
        return True
    if spec.log_target or spec.weights or structure.for_folds.time:
        return False
    return bool(
        validated.rmse > _WEAK * np.hypot(summary.spreads, summary.between)[-1] / math.sqrt(summary.rows)
    )


def headline(
    estimate: Estimate, structure: Structure, validated: Misses | None, is_searched: bool = False
) -> str:
    """Empty where nothing has been validated. A search has folds of its own."""
    if validated is None:
        return ""
    by = f"a median of {percent(validated.median_error)}"
    if math.isnan(validated.median_error):
        by = f"{number(validated.mae)} on average"
    if _is_weak(estimate, structure, validated):
        by += ", which is little or no better than always guessing the average"
    rows = "rows that the search never saw" if is_searched else unseen_rows(structure)
    return f"On {rows}, the model misses {estimate.spec.target_column} by {by}."


def choices_in_brief(spec: Spec) -> str:
    parts = [f"{spec.target} from {listed([term_label(term) for term in spec.terms], most=8)}"]
    if spec.where:
        parts.append(f"where {spec.where}")
    if spec.exclude:
        parts.append(f"with {counted(len(spec.exclude), 'row')} excluded")
    return ", ".join(parts)


def describe_dependence(spec: Spec, structure: Structure) -> list[str]:
    """Return the notes on duplicates and on the group and time; none for independent rows."""
    notes = [_describe_duplicates(structure), _describe_group_and_time(spec, structure)]
    return [note for note in notes if note]


def _describe_duplicates(structure: Structure) -> str:
    if not (duplicates := structure.duplicates):
        return ""
    count = duplicates.row_count
    text = f"{counted(count, 'row')} {'is a duplicate' if count == 1 else 'are duplicates'} of an earlier row"
    if not duplicates.is_whole_row:
        text += f" in {listed(duplicates.key, most=6)}"
    if not duplicates.is_material:
        return f"{text}. That is too few to affect the standard errors or validation."
    return (
        f"{text}. They stay in the fit, but a row and its duplicates count as one observation in the "
        "standard errors, the smoothing and validation."
    )


def _describe_group_and_time(spec: Spec, structure: Structure) -> str:
    group, time, drift, facts = structure.group, structure.time, structure.drift, []
    if drift and drift.treatment:
        facts.append(f"{drift.treatment} is set in only a few values of {group}")
    elif drift:
        facts.append(f"rows with the same {group} miss alike where they are close in {drift.along}")
    elif group:
        relation = "miss alike" if spec.group is FIND and group not in spec.main_terms else "belong together"
        facts.append(f"rows with the same {group} {relation}")
    if time:
        facts.append(
            f"rows close in {time} miss alike" if spec.time is FIND else f"rows follow each other by {time}"
        )
    if not facts:
        return ""
    text, folds = f"{' and '.join(facts)}, so standard errors are {structure.estimator}", structure.for_folds
    if folds.time:
        text += ", and validation predicts later rows from earlier ones"
    elif folds.group:
        rows = "such rows" if folds.group == group else f"the rows of each {folds.group}"
        text += f", and validation holds {rows} out together"
    elif structure.has_fixed_groups:
        text += f". Validation is for new rows in the same values of {group}"
    return f"{text[0].upper()}{text[1:]}." if text.startswith("rows") else f"{text}."


def equation(estimate: Estimate, most: int = 40) -> str:
    theta = estimate.named(estimate.solution.theta).drop(estimate.design.smooth_names)
    pieces = [
        f"{'−' if value < 0 else '+'} {number(abs(value), 6)}" + ("" if name == "intercept" else f" × {name}")
        for name, value in theta.head(most).items()
    ]
    if len(theta) > most:
        pieces.append(f"+ {len(theta) - most:,} more terms")
    pieces += [f"+ {label}" for label in estimate.design.smooth_terms]
    if estimate.design.absorbed:
        pieces.append(f"+ the effect of its {estimate.design.absorbed}")
    return f"{estimate.spec.target} = " + "\n  ".join(pieces).removeprefix("+ ")


def exact_solver(estimate: Estimate) -> str:
    """A lasso has no normal equation."""
    return "normal equation" if estimate.problem.active is None else "active-set solver"


def penalty_sentence(estimate: Estimate) -> str:
    problem = estimate.problem
    penalty, active = problem.penalty, problem.active
    how = "validation chose" if estimate.spec.penalty.strength == "auto" else "you set"
    at = f"At the strength that {how}, {number(float(penalty.strength))}, the {penalty}"
    count = counted(int(problem.is_shrunk.sum()), "theta")
    aside = " Smooth terms have a penalty of their own." if estimate.design.smooth_terms else ""
    if active is None:
        free = float(problem.freedoms[problem.features.start :][problem.is_shrunk].sum())
        return f"{at} penalty shrinks {count} to the worth of {number(free, 3)} free ones.{aside}"
    kept = int(active[problem.features.start :][problem.is_shrunk].sum())
    return f"{at} keeps {kept:,} of {count}, and sets the rest to 0.{aside}"


def smoothing_note(estimate: Estimate) -> str:
    """Empty without smooth terms."""
    design = estimate.design
    if not design.smooth_terms:
        return ""
    free = estimate.problem.freedoms[estimate.problem.features.start :][design.layers >= 0].sum()
    return (
        f"The {len(design.smooth_names):,} thetas of {listed(list(design.smooth_terms), most=3)} mean "
        f"nothing one by one. A learned penalty holds them to the worth of {number(free, 3)} free ones."
    )


def descent_note(estimate: Estimate, normalize: bool) -> str:
    """What descent works on, where that is not plain."""
    design = estimate.design
    if not (design.smooth_terms and normalize):
        return _absorbed_note(estimate)
    own = {tuple(np.r_[stretch.features]) for stretch in design.stretches}
    is_joint = any(tuple(group) not in own for group in estimate.landscape(True).groups)
    joint = "The smooth terms overlap, so normalising makes their columns uncorrelated with each other too."
    return f"{_absorbed_note(estimate)} {joint if is_joint else ''}".strip()


def _absorbed_note(estimate: Estimate) -> str:
    """Which thetas descent works on; empty where that is all there are."""
    name = estimate.design.absorbed
    if not name:
        return ""
    return (
        f"Descent works on {counted(len(estimate.names), 'theta')}: {listed(list(estimate.names))}. "
        f"The {len(estimate.design.columns[name].levels):,} levels of {name} need none. Each level's mean is "
        "taken out of every column first, and its effect then follows from the other thetas."
    )


def what_matters(tests: pd.DataFrame) -> str:
    shares = tests["share"].dropna().sort_values(ascending=False)
    if len(shares) < 2:
        return ""
    rest = listed([f"{name} ({share:.0%})" for name, share in shares.iloc[1:3].items()])
    return f"Of what the model explains, {shares.iloc[0]:.0%} is due to {shares.index[0]}. Next: {rest}."


def ratio_verdict(scores: pd.Series, target: str) -> str:
    """The bounds on the PRD are those that the IAAO sets for homes."""
    text = (
        f"The median prediction is {scores['median_ratio']:.1%} of the actual value, and the ratios stray "
        f"from that by {scores['cod']:.1f}% on average."
    )
    if not names_a_price(target):
        return text
    lean = "about the same" if 0.98 <= scores["prd"] <= 1.03 else "lower" if scores["prd"] > 1 else "higher"
    return f"{text} Where the actual value is high, they are {lean}."
