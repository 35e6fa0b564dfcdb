"""What a first fit's residuals still hold: quick rises and falls, and pairs of terms that act together."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np

from linreg import limits
from linreg.model.search.smooth_forms import location_width
from linreg.stats.pairs import pair_evidence
from linreg.stats.togetherness import added_variance_by_group
from linreg.terms import Curve, Interaction, Location, Term
from linreg.terms.dataset import Dataset
from linreg.terms.term import Lesson

_MOST_PAIRS, _PAIRS_IN_FULL = 24, 12
_FEWEST_PIECES, _MOST_PIECES = 3, 10  # Of a curve in a pair.
_WIDEST_FACTOR, _PAIRED_CENTRES = 80, 16
_ROWS_PER_FINE_PIECE, _RIPPLING = 10, 0.7
_CHANCE = 0.5  # The evidence that a pair needs, per log of the number of pairs.


def coarser(term: Term, centres: int, rows: int) -> Term:
    is_finer = isinstance(term, Location) and location_width(term, rows) > 1.2 * centres + 4
    return replace(term, centres=centres) if isinstance(term, Location) and is_finer else term


def finer_curves(terms: list[Term], rows: Dataset, residuals: np.ndarray, room: int) -> dict[Term, Term]:
    """Where the residuals still rise and fall along a column, as prices do through a year's weeks."""
    gains = {
        term: added_variance_by_group(residuals, _bands(rows.column(term.column), limits.MAX_PIECES))
        for term in terms
        if isinstance(term, Curve) and rows.count > _ROWS_PER_FINE_PIECE * limits.MAX_PIECES
    }
    clear = sorted((term for term in gains if gains[term] > _RIPPLING), key=lambda term: -gains[term])
    return {
        term: Curve(term.column, limits.MAX_PIECES) for term in clear[: max(0, room) // limits.MAX_PIECES]
    }


def _bands(cells: np.ndarray, count: int) -> np.ndarray:
    """Each row's, among about so many of equal size. Gaps have one of their own."""
    edges = np.sort(cells)[np.arange(1, count) * len(cells) // count]
    return np.unique(np.searchsorted(edges, cells), return_inverse=True)[1]


def clear_pairs(terms: list[Term], rows: Dataset, residuals: np.ndarray, room: int) -> list[Interaction]:
    """Those with clear evidence, as far as they fit into `room` design columns."""
    lesson = Lesson(rows.design.columns, rows.column, (), is_in_pair=True)
    rough = {term: _as_factor(term, _FEWEST_PIECES + 1, rows.count).learn(lesson) for term in terms}
    terms = [term for term in terms if len(rough[term].names()) <= _WIDEST_FACTOR]
    if len(terms) < 2 or room <= 0:
        return []
    columns = [np.array(list(rough[term].values(rows.column)), float) for term in terms]
    evidence, every = pair_evidence(columns, residuals), list(combinations(range(len(terms)), 2))
    clear = [pair for pair in every if evidence[pair] > _CHANCE * math.log(len(every) + 1)]

    # The fewer the pairs and the more the rows, the finer each may be.
    finest = min(math.sqrt(room / np.clip(len(clear), 1, _PAIRS_IN_FULL)), 0.77 * math.cbrt(rows.count))
    factors = [
        _as_factor(term, int(np.clip(finest, _FEWEST_PIECES, _MOST_PIECES)), rows.count) for term in terms
    ]
    widths = [len(factor.learn(lesson).names()) for factor in factors]
    costs = np.outer(widths, widths)
    pairs: list[Interaction] = []
    for first, second in sorted(clear, key=lambda pair: -evidence[pair] / math.sqrt(costs[pair])):
        if costs[first, second] <= room and len(pairs) < _MOST_PAIRS:
            room -= costs[first, second]
            pairs.append(Interaction(factors[first], factors[second]))
    return pairs


def _as_factor(term: Term, pieces: int, rows: int) -> Term:
    return Curve(term.column, pieces) if isinstance(term, Curve) else coarser(term, _PAIRED_CENTRES, rows)
