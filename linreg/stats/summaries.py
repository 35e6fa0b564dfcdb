"""A dataset's summary, with large categories taken by their sums and not column by column."""

from dataclasses import replace

import numpy as np

from linreg import limits
from linreg.effort import overseer
from linreg.errors import DataError
from linreg.solvers.passes import Blocks, add_by_code, sums_by_code, sweep, working_memory
from linreg.solvers.summary import Summary, cross_products, is_wide, summarize, triangular
from linreg.terms.absorbed import LevelMeans
from linreg.terms.dataset import Dataset, Split
from linreg.terms.design import Design

_MOST_BLOCK_CELLS = 1_000_000


def _roots(_: slice, block: np.ndarray) -> np.ndarray:
    """Of the weights. The block has been scaled by them once already."""
    return block[0]


def _fewest_rows(dataset: Dataset) -> int:
    """Enough to use each level's means several times while they are in the cache."""
    means = dataset.design.level_means
    return min(4 * len(means.weights), _MOST_BLOCK_CELLS // dataset.width) if means else 0


def products_of(dataset: Dataset, shift: np.ndarray) -> np.ndarray:
    split = None if dataset.design.absorbed else dataset.split
    return _split_products(split, shift) if split else cross_products(dataset, shift)


def _split_products(split: Split, shift: np.ndarray) -> np.ndarray:
    others, levels = split.others, split.levels
    overseer().reserve(working_memory(split.rest.count, len(others)) + 32 * len(shift) ** 2)

    def add_up(blocks: Blocks) -> np.ndarray:
        """The other columns' products with each other, and then with each level."""
        both = np.zeros((len(others), len(others) + split.count + 1))
        for part, block in blocks:
            both[:, : len(others)] += np.dot(block, block.T)
            add_by_code(both[:, len(others) :], block, split.which[part], _roots(part, block))
        return both[:, :-1]

    products = np.zeros((len(shift), len(shift)))
    products[np.ix_(others, others)], sums = np.hsplit(
        np.sum(sweep(split.rest, shift[others], add_up, _fewest_rows(split.rest)), axis=0), [len(others)]
    )
    products[others, levels], products[levels, others] = sums, sums.T
    products[levels, levels] = np.diag(sums[0])
    # The levels' own shift, which is 1 for one that most rows have.
    products[:, levels] -= np.outer(products[:, 0], shift[levels])
    products[levels] -= np.outer(shift[levels], products[0])
    return products


def _level_sums(dataset: Dataset, shift: np.ndarray, count: int) -> np.ndarray:
    codes, split = dataset.absorbed_codes(), dataset.split
    if not split:
        return sums_by_code(dataset, shift, codes, count, _roots)
    sums = np.empty((dataset.width, count))
    sums[split.others] = sums_by_code(split.rest, shift[split.others], codes, count, _roots)
    sums[split.levels] = split.sums_by(codes, count, dataset.weights(), shift)
    return sums


def with_level_means(dataset: Dataset, shift: np.ndarray, penalty: float) -> Dataset:
    """The dataset with its absorbed category taken out by the means of these rows, shrunk by `penalty`."""
    design = dataset.design
    count = design.absorbed_level_count
    if count * len(design.places) > limits.MAX_LEVEL_MEANS:
        raise DataError(
            f"With the {count:,} levels of '{design.absorbed}', the other terms may have "
            f"{limits.MAX_LEVEL_MEANS // count:,} design columns. They have {len(design.places):,}."
        )
    sums = _level_sums(dataset.unabsorbed, shift, count)
    weights, totals = sums[0], sums[1:]
    shrunk_weights = np.where(weights, weights + penalty, 1)
    # Generalized least squares weighs the level means by their precision.
    precisions = 1 / shrunk_weights if penalty else np.ones(count)
    overall = (totals @ precisions / (weights @ precisions))[:, None]
    means = LevelMeans(weights, design.places, (totals - weights * overall) / shrunk_weights, penalty)
    return replace(dataset, design=replace(design, level_means=means))


def between_levels(design: Design) -> np.ndarray:
    """Rows whose cross-products are what absorbing took out of those of [X y]: one for each level."""
    assert design.level_means
    return (design.offsets * np.sqrt(design.level_means.weights + design.level_means.penalty)).T


def allowing_for_absorbed(summary: Summary, design: Design) -> Summary:
    if not (means := design.level_means):
        return summary
    squares = design.offsets**2 @ (means.weights + means.penalty)
    squares -= (design.offsets @ means.weights) ** 2 / means.weights.sum()
    between = np.sqrt(np.r_[0, np.maximum(squares, 0)])
    if means.penalty:  # The factor's squared error holds their penalty, which makes up for the freedom used.
        return replace(summary, random_intercept_dof=means.effective_dof, between=between)
    return replace(summary, absorbed=round(means.effective_dof), between=between)


def get_level_penalty_rows(design: Design) -> np.ndarray:
    """Return the rows of [1 X y] whose squared residuals are the penalty on absorbed random intercepts."""
    assert design.level_means
    return np.pad(np.sqrt(design.level_means.penalty) * design.offsets.T, ((0, 0), (1, 0)))


def summary_of(dataset: Dataset, shift: np.ndarray) -> Summary:
    """Any level means must be those of these very rows."""
    design, summary = dataset.design, _summarize_rows(dataset, shift)
    if design.level_means and design.level_means.penalty:
        factor = triangular(np.vstack([summary.factor, get_level_penalty_rows(design)]))
        summary = replace(summary, factor=factor)
    return allowing_for_absorbed(summary, design)


def _summarize_rows(dataset: Dataset, shift: np.ndarray) -> Summary:
    split, means = dataset.split, dataset.design.level_means
    if is_wide(dataset.count, dataset.width):
        return summarize(dataset, shift)
    products = _split_products(split, shift) if split else cross_products(dataset, shift)
    if split and means:
        # Against columns that have lost their level means, the category's own make no difference.
        offsets = dataset.design.offsets[split.levels.start - 1 : split.levels.stop - 1]
        products[split.levels, split.levels] -= offsets * means.weights @ offsets.T
    return summarize(dataset, shift, products, dataset.smoothed)
