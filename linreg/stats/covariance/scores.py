"""Each row's pull on theta, summed by group or by period."""

import numpy as np
from scipy import sparse

from linreg.solvers.normal_equation import Solution
from linreg.solvers.passes import sums_by_code
from linreg.stats.summaries import get_level_penalty_rows
from linreg.terms.dataset import Dataset


def score_sums(solution: Solution, rows: Dataset, codes: np.ndarray) -> np.ndarray:
    """In terms of R·theta: shape (codes, thetas). Large categories enter by look-up, and not as columns."""
    problem, count, split = solution.problem, int(codes.max()) + 1, rows.split
    shift, to_residual = problem.summary.shift, np.zeros(rows.width)
    to_residual[problem.theta_columns], to_residual[-1] = -solution.shifted, 1

    built, others = (split.rest, split.others) if split else (rows, np.arange(rows.width))
    look_ups = []  # Each is a table of what levels add to a residual, and each row's place in it.
    if split:
        look_ups.append((split.look_up(to_residual, shift), split.which))
    if absorbed := rows.design.absorbed:
        look_ups.append((-to_residual[1:] @ rows.design.offsets, rows.absorbed_codes()))
    weighted = np.empty(rows.count)  # Each residual times its weight.

    def residuals(part: slice, block: np.ndarray) -> np.ndarray:
        scaled = to_residual[others] @ block
        for table, places in look_ups:
            scaled += block[0] * table.take(places[part])
        weighted[part] = scaled * block[0]
        return scaled

    sums = np.empty((rows.width, count))
    sums[others] = sums_by_code(built.unabsorbed, shift[others], codes, count, residuals)
    if split:
        sums[split.levels] = split.sums_by(codes, count, weighted, shift)
    # Within a level with a fixed effect the residuals add up to 0, so its means drop out if it is the group.
    if absorbed and (rows.design.has_random_intercepts or not np.array_equal(rows.column(absorbed), codes)):
        shape = count, rows.design.absorbed_level_count
        crossed = sparse.coo_array((weighted, (codes, rows.absorbed_codes())), shape)
        sums[1:] -= (crossed @ rows.design.offsets.T).T
    if (means := rows.design.level_means) and means.penalty:
        sums += _sum_level_penalty_scores(rows, to_residual, codes, count)
    return sums[problem.theta_columns].T @ problem.inverse


def _sum_level_penalty_scores(
    rows: Dataset, to_residual: np.ndarray, codes: np.ndarray, count: int
) -> np.ndarray:
    """Return the scores of the penalty on random intercepts, each level's shared among its rows' codes."""
    penalty_rows, levels = get_level_penalty_rows(rows.design), rows.absorbed_codes()
    fractions = sparse.coo_array(
        (1 / np.bincount(levels)[levels], (codes, levels)), (count, len(penalty_rows))
    )
    return (fractions @ (penalty_rows * (penalty_rows @ to_residual)[:, None])).T
