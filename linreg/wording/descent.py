"""What happened in a run of descent, and what an alpha is about to do."""

import math
from dataclasses import replace

import numpy as np

from linreg import limits
from linreg.descent.run import Descent, Run, advise
from linreg.descent.verdict import Verdict, entangled
from linreg.model.estimate import Estimate
from linreg.terms.formula import term_label
from linreg.text import counted, listed, number
from linreg.wording.model import exact_solver


def verdict_text(run: Run, verdict: Verdict) -> str:
    steps, alpha = counted(run.iterations, "iteration"), number(run.alpha)
    opening, limit = f"{run.status.capitalize()} after {steps}:", number(run.alpha_limit, 6)
    overshoot = f"{opening} alpha {alpha} is past the limit of {limit}, so the steps overshoot ever more"
    match verdict.cause:
        case "converged":
            return f"Converged: after {steps}, theta matches the exact solution to 6 digits."
        case "past the limit":
            return f"{overshoot}."
        case "past the raw limit":
            return f"{overshoot}; the limit is that low because the features are not normalised."
        case "too large for batches":
            effect = "" if run.status == "diverged" else ", so the cost fluctuates above its minimum"
            return f"{opening} alpha {alpha} is too large for batches of {run.settings.batch_size}{effect}."
        case "noise":
            is_timed_out = run.trace.ending == "out of time"
            timeout = " The time limit ended the run, but more time would not help." if is_timed_out else ""
            return (
                f"{opening} each mini-batch pulls its own way, "
                f"so theta never settles exactly; {_shortfall(run)}.{timeout}"
            )
    causes = {
        "too few steps": f"it needs more steps{_at_such_an_alpha(run)}",
        "scales": "the features' scales differ so much",
        "too small": f"alpha {alpha} is too small",
        "near the limit": f"alpha {alpha} is too near its limit",
        "time": "time ran out",
    }
    cause = causes.get(verdict.cause) or _crawl_cause(run.estimate)
    last_resort = "" if verdict.fix else " Drop a feature or add a ridge penalty."
    return f"{opening} {_shortfall(run)}, because {cause}.{last_resort}"


def _at_such_an_alpha(run: Run) -> str:
    if run.alpha < run.advised_alpha / 3:
        return " at so small an alpha"
    is_near_limit = run.alpha > max(run.advised_alpha * 1.001, 0.95 * run.alpha_limit)
    return " at an alpha so near its limit" if is_near_limit else ""


def remedy(run: Run, fix: Descent) -> str:
    if fix.normalize != run.settings.normalize:
        return "Normalise the features"
    if fix.method != run.settings.method:
        return "Use momentum" if fix.method == "momentum" else "Use batch descent"
    if fix.iterations:
        return f"Run {counted(fix.iterations, 'iteration')}"
    return "Use the advised settings"


def _shortfall(run: Run) -> str:
    """How far the run is from the exact solution: in cost, and in the theta that is furthest off."""
    worst = run.landscape.furthest_off(run.trace.path[-1])
    reached, exact = run.theta.iloc[worst], run.estimate.solution.theta[worst]
    digits = next((digits for digits in range(4, 9) if number(reached, digits) != number(exact, digits)), 9)
    theta = (
        f"theta for {run.estimate.names[worst]} is {number(reached, digits)} "
        f"against the exact {number(exact, digits)}"
    )
    excess = run.final_cost / run.minimum_cost - 1 if run.minimum_cost else math.inf
    if excess > 1:
        return f"the cost is still far above its minimum, and {theta}"
    if excess < 0.001:
        return f"the cost looks flat, yet {theta}"
    return f"the cost is {excess:.1%} above its minimum, and {theta}"


def _entangled_names(estimate: Estimate) -> str:
    names = []
    for stretch in entangled(estimate):
        is_whole_term = len(stretch.positions) > 1
        own = estimate.design.names[stretch.features.start]
        names.append(f"the columns of {term_label(stretch.term)}" if is_whole_term else own)
    return listed(names)


def _crawl_cause(estimate: Estimate) -> str:
    names = _entangled_names(estimate)
    return f"{names} are nearly dependent" if names else "rounding hides the last digits"


def forecast(estimate: Estimate, settings: Descent) -> str:
    """What the curvature says about an alpha, before any step is taken."""
    if settings.method == "minibatch":
        limit = number(estimate.landscape(settings.normalize).alpha_limit(), 6)
        return f"Batch descent diverges from alpha {limit}; mini-batches can do so sooner."
    own, best = (advise(estimate, replace(settings, alpha=alpha), None) for alpha in (settings.alpha, None))
    if own.alpha >= own.alpha_limit:
        text = f"This alpha will diverge: the limit is {number(own.alpha_limit, 6)}."
    elif own.reachable:
        text = f"This alpha needs up to {counted(own.iterations, 'iteration')} for 6 digits."
    else:
        text = f"This alpha cannot reach 6 digits in {limits.MAX_ITERATIONS:,} iterations."
    if not best.reachable:
        why = _crawl_cause(estimate) if settings.normalize else "the features are not normalised"
        return f"{text} No alpha can converge in time, because {why}."
    if not math.isclose(own.alpha, best.alpha, rel_tol=1e-3):
        text += f" The advised one, {number(best.alpha, 6)}, needs {best.iterations:,}."
    if names := _entangled_names(estimate):
        text += f" Descent is slowed because {names} are nearly dependent."
    return text


def agreement(run: Run) -> str:
    """Whether the two solvers agree, and what their gap does to predictions."""
    spec, gap = run.estimate.spec, run.prediction_gap
    if run.status == "converged":
        return (
            f"Gradient descent and the {exact_solver(run.estimate)} agree: every theta matches to 6 digits."
        )
    if run.status == "diverged":
        return "The two do not agree: descent diverged, so its theta means nothing."
    size = f"{number(100 * np.expm1(min(gap, 300)), 3)}%" if spec.log_target else number(gap, 3)
    return f"The two do not agree yet: their predictions of {spec.target_column} typically differ by {size}."
