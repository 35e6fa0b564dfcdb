"""What thetas and effects mean, in the target's units or in percent."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from linreg.model.effects import Effect
from linreg.model.estimate import Estimate
from linreg.model.spec import Spec
from linreg.terms import Location
from linreg.terms.pooled import Pooled
from linreg.terms.term import Phrasing
from linreg.text import listed, number, rounded

_MOST_SENTENCES = 6


def as_percent(amount: float) -> float:
    """A change in a log target."""
    return float(100 * np.expm1(min(amount, 300)))


def _change(spec: Spec, amount: float) -> str:
    size = f"{number(abs(as_percent(amount)), 3)}%" if spec.log_target else number(abs(amount))
    return f"{spec.target_column} is {size if amount else 'no'} {'lower' if amount < 0 else 'higher'}"


def _size(estimate: Estimate, effect: Effect) -> float:
    slopes = estimate.solution.shifted[estimate.problem.features.start :]
    return float(slopes[list(effect.features)] @ effect.weights)


def effect_sentences(estimate: Estimate, effects: Sequence[Effect], flags: Collection[str]) -> list[str]:
    """For one column. Of many levels, only the highest and the lowest."""
    known = sorted((each for each in effects if each.features), key=partial(_size, estimate))
    if len(effects) <= _MOST_SENTENCES or len(known) < 2:
        return [effect_sentence(estimate, effect, flags) for effect in effects[:_MOST_SENTENCES]]
    ends = {"Highest": known[-1], "Lowest": known[0]}
    return [f"{end}: {effect_sentence(estimate, effect, flags)}" for end, effect in ends.items()]


def effect_sentence(estimate: Estimate, effect: Effect, flags: Collection[str] = ()) -> str:
    if not effect.features:
        return f"The data cannot tell the effect of {effect.name} from those of the other terms."
    column = estimate.design.columns[effect.column]
    phrasing = Phrasing(estimate.design.columns, partial(_change, estimate.spec), (), flags)
    change = phrasing.change(_size(estimate, effect))
    if effect.level is not None:
        return f"Where {column.name} is {effect.level}, {change} on average than for {effect.base}."
    turns = [
        f"{'peaks' if turn.is_peak else 'bottoms out'} at {rounded(column.decode(turn.value))}"
        for turn in effect.turns
    ]
    return f"{phrasing.one_more(column.name)}, {change} on average." + (
        f" The curve {listed(turns)}." if turns else ""
    )


def meanings(estimate: Estimate, effects: Sequence[Effect], flags: Collection[str] = ()) -> list[str]:
    """Each theta that says something alone. For a column with several terms, its effect through them all."""
    design, spec = estimate.design, estimate.spec
    uses = Counter(name for stretch in design.stretches for name in stretch.term.inputs)
    wider = {effect.column for effect in effects if effect.level is None and len(effect.features) > 1}
    slopes = estimate.solution.theta[estimate.problem.features.start :]
    start = f"intercept: The starting value of {spec.target}, where every other term is 0."
    texts = [start] if spec.intercept else []
    waiting = list(effects)
    for stretch in sorted(design.stretches, key=lambda stretch: stretch.has_many_columns):
        if isinstance(stretch.term, Pooled | Location):
            what = "level" if isinstance(stretch.term, Pooled) else "place"
            texts.append(f"{stretch.term}: Each {what} has its own effect, drawn towards the average.")
            waiting = [effect for effect in waiting if effect.column not in stretch.term.inputs]
            continue
        phrasing = Phrasing(design.columns, partial(_change, spec), stretch.positions, flags)
        pairs = zip(stretch.positions, slopes[stretch.features], strict=True)
        own = [stretch.term.meaning(position, theta, phrasing) for position, theta in pairs]
        inputs = stretch.term.inputs
        if all(own) and all(uses[name] == 1 and name not in wider for name in inputs):
            texts += [
                f"{name}: {text}" for name, text in zip(design.names[stretch.features], own, strict=True)
            ]
        else:
            ours = [effect for effect in waiting if effect.column in inputs]
            waiting = [effect for effect in waiting if effect.column not in inputs]
            texts += [
                f"{effect.column}, with all its terms: {effect_sentence(estimate, effect, flags)}"
                for effect in ours
            ]
    return texts
