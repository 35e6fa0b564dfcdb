"""Which columns descent normalises together."""

import numpy as np

from linreg.solvers.landscape import STEPS_PER_CONDITION, Landscape, affordable_steps
from linreg.solvers.normal_equation import Solution

_FEW_THETAS = 500


def normalised_landscape(solution: Solution) -> Landscape:
    """Each wide term is normalised on its own, unless smooth terms overlap so much that descent would crawl.

    Then all but the widest of them are normalised as one or, failing that, all.
    """
    problem, form = solution.problem, solution.problem.form
    smooth = np.flatnonzero(~problem.is_shrunk)
    # A lasso's step needs each of its thetas on its own.
    others = [group for group in form.groups if group[0] not in smooth and problem.active is None]
    if not len(smooth):
        return Landscape(solution, True, tuple(others))
    own = [group for group in form.groups if group[0] in smooth]
    widest = max(own, key=len, default=smooth)
    groupings = [[*others, widest, np.setdiff1d(smooth, widest)], [*others, smooth]]
    if len(smooth) <= _FEW_THETAS:
        groupings.insert(0, [*others, *own])
    for groups in groupings:
        landscape = Landscape(solution, True, tuple(filter(len, groups)))
        if STEPS_PER_CONDITION * landscape.condition <= affordable_steps(landscape.factor):
            break
    return landscape
