"""A least-squares problem on a summary, and the units that its theta can be written in.

Shifted units are those of the summary's own columns, and suit the exact solution. Original units are the
user's. Normalised units suit descent.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular

from linreg.solvers.normal_equation import Solution
from linreg.solvers.passes import Rows
from linreg.solvers.penalties import NoPenalty, Penalty
from linreg.solvers.smoothing import learn_smoothing
from linreg.solvers.standard import Standard, standard_form, standard_of_products
from linreg.solvers.summary import JITTER, Summary, invert, needs_care, squared, triangular, with_diagonal


@dataclass(frozen=True)
class Form:
    """What the terms ask of the solvers. Slices are among the features."""

    intercept: bool = True
    groups: tuple[np.ndarray, ...] = ()  # The features of each term that has several.
    expansions: tuple[tuple[slice, np.ndarray], ...] = ()  # See `Term.expansion`.
    layers: np.ndarray | None = None  # See `Design.layers`. None without smooth terms.
    smoothing: np.ndarray | None = None  # The penalty on each feature's squared theta, once it is learned.
    design_effects: np.ndarray | None = None  # For each feature, if the smoothing allows for correlated rows.

    def for_predicting(self, features: Sequence[int] | slice = slice(None)) -> Self:
        """The form of some features, where theta is needed in shifted units only."""
        layers, smoothing, design_effects = (
            None if each is None else each[features]
            for each in (self.layers, self.smoothing, self.design_effects)
        )
        return type(self)(self.intercept, layers=layers, smoothing=smoothing, design_effects=design_effects)


def _root_of_freedom(weight: float) -> float:
    return float(np.sqrt(max(1, weight - 1)))


@dataclass(frozen=True)
class Problem:
    """Without an intercept the summary's shift must be zero. A matrix's columns are theta's and then y."""

    summary: Summary
    form: Form = field(default_factory=Form)
    penalty: Penalty = field(default_factory=NoPenalty)
    active: np.ndarray | None = None  # Under a lasso, once it is solved: which thetas are not held at 0.

    def smoothed(self) -> Self:
        """With the smoothing learned from its own summary."""
        if self.form.layers is None:
            return self
        layers = np.r_[-1, self.form.layers]  # Smooth terms come with an intercept.
        products, rows = self.data_factor.T @ self.data_factor, self.rows - self.summary.absorbed
        smoothing = learn_smoothing(products, layers, rows, self.design_effects)[1:]
        return replace(self, form=replace(self.form, smoothing=smoothing))

    @property
    def design_effects(self) -> np.ndarray:
        """For each theta beside smooth terms, the factor by which correlated rows inflate its noise."""
        by_feature = self.form.design_effects
        return np.ones(1 + self.summary.feature_count) if by_feature is None else np.r_[1, by_feature]

    def solve(self, rows: Rows | None = None) -> Solution:
        return self.penalty.solve(self, rows)

    @property
    def rows(self) -> int:
        return self.summary.rows

    @property
    def intercept(self) -> bool:
        return self.form.intercept

    @property
    def theta_columns(self) -> slice:
        """Where theta's columns are in [1 X y]."""
        return slice(0 if self.intercept else 1, -1)

    @property
    def features(self) -> slice:
        """Where the features are among theta's columns and y."""
        return slice(1 if self.intercept else 0, -1)

    @cached_property
    def original(self) -> Summary:
        """The summary of the columns as they are named, where the fitted ones are centred forms of them."""
        if not self.form.expansions:
            return self.summary
        change = np.eye(len(self.summary.shift))
        change[:-1, :-1] = invert(self._expansion)
        factor, shift = self.summary.factor.copy(), np.r_[1, self.summary.shift[1:]] @ change
        factor[:, 1:] = factor[:, 1:] @ change[1:, 1:]
        return replace(self.summary, shift=np.r_[0, shift[1:]], factor=factor)

    @cached_property
    def _expansion(self) -> np.ndarray:
        """From the theta of the fitted columns to that of the named ones. Centring needs an intercept."""
        matrix = np.eye(len(self.summary.shift) - 1)
        for features, block in self.form.expansions:
            places = np.r_[0, 1 + np.r_[features]]
            matrix[np.ix_(places, places)] = block.astype(float)
        return matrix

    @cached_property
    def mu(self) -> np.ndarray:
        """Centring would smuggle an intercept in, so a model without one is only scaled."""
        means = self.original.means[Summary.FEATURES]
        return means if self.intercept else np.zeros_like(means)

    @cached_property
    def sigma(self) -> np.ndarray:
        deviations = self.original.spreads / _root_of_freedom(self.summary.weight)
        return np.where(self.summary.constant, 1, deviations)[Summary.FEATURES]

    @cached_property
    def data_factor(self) -> np.ndarray:
        """The triangular factor of theta's columns and y, in shifted units."""
        return self.summary.factor if self.intercept else triangular(self.summary.factor[:, 1:])

    @cached_property
    def ridges(self) -> np.ndarray:
        """The penalty on the square of each theta. The intercept is free."""
        smoothing = 0 if self.form.smoothing is None else self.form.smoothing
        return np.r_[0, self.penalty.ridge(self) * self.is_shrunk + smoothing][self.theta_columns.start :]

    @property
    def penalty_rows(self) -> np.ndarray:
        """The same, as made-up rows of data."""
        which = np.flatnonzero(self.ridges)
        rows = np.zeros((len(which), len(self.ridges) + 1))
        rows[np.arange(len(which)), which] = np.sqrt(self.ridges[which])
        return rows

    @cached_property
    def short_factor(self) -> np.ndarray:
        """`factor`, where it need not be square."""
        if not self.ridges.any():
            return self.data_factor
        return with_diagonal(self.data_factor, np.sqrt(np.r_[self.ridges, 0]), self.form.layers is not None)

    @cached_property
    def factor(self) -> np.ndarray:
        """The square triangular factor of the data and the penalties on squares together."""
        return squared(self.short_factor)

    @cached_property
    def is_shrunk(self) -> np.ndarray:
        """Which features a ridge or lasso acts on: all but the smooth ones, which have their own penalty."""
        return np.ones(self.summary.feature_count, bool) if self.form.layers is None else self.form.layers < 0

    @cached_property
    def standard(self) -> Standard:
        """What a ridge or lasso works on."""
        return standard_form(
            self.short_factor, self.summary.weight, self._shrunk_thetas, self.sigma[self.is_shrunk]
        )

    def standard_for(self, products: np.ndarray) -> Standard:
        """The same for some of the rows, from their cross-products, which it overwrites."""
        weight, squares = products[0, 0], products.diagonal().copy()
        centred, jitter = squares - products[0] ** 2 / weight, JITTER * squares
        sigma = np.sqrt(centred + jitter) / _root_of_freedom(weight)
        # A constant's is 1, unless that would put it on a scale that swamps the other columns' digits.
        sigma = np.where(centred > jitter, sigma, np.maximum(sigma, 1))[Summary.FEATURES]
        first, features = self.theta_columns.start, np.arange(1, len(squares) - 1)
        products[features, features] += jitter[features] + self.ridges[1 - first :]
        return standard_of_products(
            products[first:, first:], weight, self._shrunk_thetas, sigma[self.is_shrunk]
        )

    @property
    def _shrunk_thetas(self) -> np.ndarray:
        return np.r_[False, self.is_shrunk][self.theta_columns.start :]

    @cached_property
    def inverse(self) -> np.ndarray:
        """R⁻¹ for theta's columns: (XᵀX + penalty)⁻¹ = R⁻¹R⁻ᵀ. A theta held at 0 has no share in it."""
        if self.active is None:
            return invert(self.factor[:-1, :-1])
        inverse = np.zeros((len(self.active), len(self.active)))
        if self.active.any():
            columns = self.short_factor[:, :-1][:, self.active]
            jitter = np.sqrt(JITTER) * np.linalg.norm(columns, axis=0)  # Twin columns may both be active.
            inverse[np.ix_(self.active, self.active)] = invert(with_diagonal(columns, jitter, is_rough=False))
        return inverse

    @cached_property
    def freedoms(self) -> np.ndarray:
        """How much of a free theta each one amounts to."""
        free = np.ones(len(self.ridges)) if self.active is None else self.active.astype(float)
        return free - self.ridges * np.sum(self.inverse**2, axis=1) if self.ridges.any() else free

    @cached_property
    def needs_care(self) -> bool:
        return self.form.layers is None and needs_care(self.factor[:-1, :-1], self.rows)

    @cached_property
    def from_shifted(self) -> np.ndarray:
        """Takes shifted theta to original theta, except for y's own shift."""
        matrix = np.eye(self.data_factor.shape[1] - 1)
        if self.intercept:
            matrix[0, 1:] = -self.summary.shift[Summary.FEATURES]
        return self._expansion @ matrix if self.form.expansions else matrix

    @cached_property
    def _offsets(self) -> np.ndarray:
        """The features' means in shifted units, where they are small and exact."""
        return self.summary.factor[0, Summary.FEATURES] / self.summary.factor[0, 0]

    def group_factor(self, features: np.ndarray) -> np.ndarray:
        """T such that these features' columns times T⁻¹ are standard and uncorrelated."""
        factor = triangular(self.factor[self.features, self.features][:, features])
        factor /= _root_of_freedom(self.summary.weight)
        return factor * np.sign(np.diag(factor))[:, None]

    def for_descent(
        self, matrix: np.ndarray, normalize: bool, groups: Sequence[tuple[np.ndarray, np.ndarray]]
    ) -> np.ndarray:
        """Rows in shifted units, as descent sees them: normalised or original X, and the original y."""
        result = matrix.copy()
        ones, features, summary = matrix[:, :1], result[:, self.features], self.summary
        if self.intercept:
            result[:, -1:] += ones * summary.shift[-1]
            features += ones * (-self._offsets if normalize else summary.shift[Summary.FEATURES])
        if not normalize:
            if self.form.expansions:
                result[:, :-1] = result[:, :-1] @ invert(self._expansion)
            return result
        is_alone = np.ones(features.shape[1], bool)
        for group, factor in groups:
            features[:, group] = solve_triangular(factor, features[:, group].T, trans="T").T
            is_alone[group] = False
        features /= np.where(is_alone, self.sigma, 1)
        return result

    def standardised(self, theta: np.ndarray, shifted: np.ndarray) -> np.ndarray:
        """Theta per standard deviation of each column, and the intercept at their means."""
        if not self.intercept:
            return theta * self.sigma
        return np.r_[
            self.summary.shift[-1] + shifted[0] + self._offsets @ shifted[1:], theta[1:] * self.sigma
        ]
