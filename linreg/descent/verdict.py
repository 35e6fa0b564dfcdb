"""Why a run of descent ended as it did, and the settings that would mend it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from linreg import limits
from linreg.descent.run import Descent, Run
from linreg.model.estimate import Estimate
from linreg.terms.design import Stretch

_CRAWLING_CONDITION = 300

Cause = Literal[
    "converged", "past the limit", "past the raw limit", "too large for batches", "noise",
    "too few steps", "scales", "too small", "near the limit", "time", "entangled",
]  # fmt: skip


@dataclass(frozen=True)
class Verdict:
    cause: Cause
    fix: Descent | None = None


def judge(run: Run) -> Verdict:
    if run.status == "converged":
        return Verdict("converged")
    advised, is_raw = run.settings.advised(), not run.settings.normalize
    scales_differ = is_raw and run.landscape.condition > 10 * run.estimate.landscape(True).condition
    normalised = replace(advised, normalize=True)
    if run.alpha >= run.alpha_limit:
        if run.is_stochastic and run.trace.ending != "blew up":
            return Verdict("too large for batches", normalised if scales_differ else advised)
        return (
            Verdict("past the raw limit", normalised) if scales_differ else Verdict("past the limit", advised)
        )
    if run.settings.method == "minibatch":
        return _judge_minibatches(run, normalised if scales_differ else None)

    momentum, is_out_of_time = run.settings.momentum or 0.0, run.trace.ending == "out of time"
    best, needed = run.landscape.advice(momentum), run.landscape.iterations_needed(run.alpha, momentum)
    if not is_out_of_time and run.iterations < needed <= min(
        limits.MAX_ITERATIONS, max(10 * best.needed, 5_000)
    ):
        return Verdict("too few steps", replace(run.settings, iterations=int(needed)))
    if scales_differ:
        return Verdict("scales", normalised)
    if best.reachable and needed > 2 * best.needed:
        return Verdict("too small" if run.alpha < best.alpha else "near the limit", advised)
    if best.reachable and not is_out_of_time and run.iterations < best.needed:
        return Verdict("too few steps", advised)
    with_momentum = run.landscape.advice(run.landscape.best_momentum)
    helps = with_momentum.reachable and with_momentum.needed < needed / 2
    return Verdict(
        "time" if is_out_of_time else "entangled", replace(advised, method="momentum") if helps else None
    )


def _judge_minibatches(run: Run, normalised: Descent | None) -> Verdict:
    """The excess cost has two parts: what batch descent would have left too, and the batches' noise."""
    advised, whole_batches = run.settings.advised(), replace(run.settings.advised(), method="batch")
    excess = run.final_cost - run.minimum_cost
    is_noise = excess > 2 * run.landscape.excess_after(run.alpha, run.iterations)
    if run.status == "diverged" or (
        is_noise and run.alpha > 2 * run.advised_alpha and excess > run.minimum_cost / 2
    ):
        return Verdict("too large for batches", advised)
    if is_noise:
        return Verdict("noise", whole_batches)
    if run.trace.ending == "out of time":
        # The timeout is the cause only if the remaining iterations would have halved the excess cost.
        requested_iterations = run.settings.iterations or run.iterations
        if 2 * run.landscape.excess_after(run.alpha, requested_iterations) < excess:
            return Verdict("time", whole_batches)
    if normalised:
        return Verdict("scales", normalised)
    if run.alpha < run.advised_alpha / 3:
        return Verdict("too small", advised)
    return Verdict("too few steps", whole_batches)


def entangled(estimate: Estimate) -> list[Stretch]:
    """The nearly dependent terms that make descent crawl even when normalised; none if it does not."""
    landscape = estimate.landscape(normalize=True)
    if landscape.condition < _CRAWLING_CONDITION:
        return []
    direction = landscape.flattest_direction[estimate.problem.features.start :]
    shares = [(np.linalg.norm(direction[stretch.features]), stretch) for stretch in estimate.design.stretches]
    shares.sort(key=lambda pair: -pair[0])
    return [stretch for share, stretch in shares if share > 0.2 * shares[0][0]]
