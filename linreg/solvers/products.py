"""XᵀX and Xᵀy, as a penalty's solver uses them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

Which = np.ndarray | slice


@dataclass(frozen=True)
class Square:
    """XᵀX itself."""

    matrix: np.ndarray
    with_y: np.ndarray

    @property
    def largest_rank(self) -> int:
        return len(self.matrix)

    def among(self, which: np.ndarray) -> np.ndarray:
        return self.matrix[which][:, which]

    def times(self, theta: np.ndarray, which: Which = slice(None)) -> np.ndarray:
        """XᵀXθ, where `theta` is of these columns and the rest is 0."""
        return theta @ self.matrix[which]

    def ridge_thetas(self, strengths: np.ndarray) -> np.ndarray:
        """A row for each strength. One decomposition serves them all."""
        values, vectors = np.linalg.eigh(self.matrix)
        return self.with_y @ vectors / (np.abs(values) + strengths[:, None]) @ vectors.T


@dataclass(frozen=True)
class FromRows:
    """The same from X, or from any rows with its cross-products."""

    columns: np.ndarray  # Xᵀ
    y: np.ndarray

    @cached_property
    def with_y(self) -> np.ndarray:
        return self.columns @ self.y

    @property
    def largest_rank(self) -> int:
        return min(self.columns.shape)

    @cached_property
    def _square(self) -> Square:
        return Square(self.columns @ self.columns.T, self.with_y)

    def among(self, which: np.ndarray) -> np.ndarray:
        if len(self.y) >= len(self.columns):
            return self._square.among(which)
        columns = self.columns[which]
        return columns @ columns.T

    def times(self, theta: np.ndarray, which: Which = slice(None)) -> np.ndarray:
        return self.columns @ (theta @ self.columns[which])

    def ridge_thetas(self, strengths: np.ndarray) -> np.ndarray:
        left, singular, right = np.linalg.svd(self.columns.T, full_matrices=False)
        return singular * (self.y @ left) / (singular**2 + strengths[:, None]) @ right


Products = Square | FromRows
