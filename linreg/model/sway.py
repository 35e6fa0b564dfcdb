"""How far each input moves the predictions."""

import numpy as np

from linreg.model.estimate import Estimate


def term_sways(estimate: Estimate, shifted: np.ndarray) -> np.ndarray:
    """For each of the design's stretches, the standard deviation of what it adds at this theta."""
    summary, slopes = estimate.problem.summary, shifted[estimate.problem.features.start :]
    added = (
        summary.factor[1:, 1:][:, each.features] @ slopes[each.features] for each in estimate.design.stretches
    )
    return np.array([np.linalg.norm(each) for each in added]) / np.sqrt(summary.weight)


def sways(estimate: Estimate) -> dict[str, float]:
    """The same for each column that a term reads. The two in a pair share it."""
    design = estimate.design
    squares = dict.fromkeys((column.name for column in design.inputs), 0.0)
    for stretch, sway in zip(design.stretches, term_sways(estimate, estimate.solution.shifted), strict=True):
        for name in stretch.term.inputs:
            squares[name] += sway**2 / len(stretch.term.factors)
    if design.absorbed and design.level_means:
        effects = level_effects(estimate)
        squares[design.absorbed] = np.average(effects**2, weights=design.level_means.weights[: len(effects)])
    return {name: float(np.sqrt(square)) for name, square in squares.items()}


def level_effects(estimate: Estimate) -> np.ndarray:
    """Of each absorbed level, against the average row's."""
    design = estimate.design
    offsets = design.offsets[:, : len(design.columns[str(design.absorbed)].levels)]
    return offsets[-1] - estimate.solution.shifted[1:] @ offsets[:-1]


def inputs_by_sway(estimate: Estimate) -> list[str]:
    """The columns that a new house gives, the one that matters most first."""
    totals = dict.fromkeys((column.name for column in estimate.inputs), 0.0)
    for name, sway in sways(estimate).items():
        for source in estimate.recipe.asked_for([name]):
            totals[source] += sway
    return sorted(totals, key=lambda name: -totals[name])
