"""What a place adds: a surface over two coordinates, made of bumps at several scales."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from numbers import Integral
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy import sparse

from linreg import limits
from linreg.errors import DataError
from linreg.preparing.columns import Kind
from linreg.preparing.sampling import some_rows
from linreg.terms.term import Cells, Lesson, Term, learned

if TYPE_CHECKING:
    from scipy.spatial import KDTree

_ENOUGH_ROWS = 25_000
_ROWS_PER_CENTRE, _FEWEST_CENTRES, _MOST_CENTRES, _MOST_CENTRES_IN_A_PAIR = 15, 4, 800, 20
_COARSER = 7  # Each scale has this many times fewer centres than the next.
_NEIGHBOURS = 8


@dataclass(frozen=True)
class Scale:
    centres: tuple[tuple[float, float], ...]
    reach: float  # No training row is further than this from its nearest centre.


@dataclass(frozen=True)
class Location(Term):
    """Left out, `centres` suits the rows. Far from every training row, a place is priced at the average."""

    kind = "location"
    latitude: str
    longitude: str
    centres: int | None = None
    units: tuple[float, float] = learned((1.0, 1.0))  # Of each coordinate, that make the same distance.
    scales: tuple[Scale, ...] = learned(())

    def __post_init__(self) -> None:
        if self.latitude == self.longitude:
            raise DataError("A location needs two different columns, such as latitude and longitude.")
        if self.centres is not None:
            if not isinstance(self.centres, Integral) or not 2 <= self.centres <= limits.MAX_CENTRES:
                raise DataError(f"centres must be a whole number from 2 to {limits.MAX_CENTRES:,}.")
            object.__setattr__(self, "centres", int(self.centres))
        if min(self.units) <= 0 or any(len(each.centres) < 2 or each.reach <= 0 for each in self.scales):
            raise DataError(f"{self} has no extent.")

    def __str__(self) -> str:
        return f"location({self.latitude}, {self.longitude})"

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.latitude, self.longitude

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        return replace(self, latitude=new_name(self.latitude), longitude=new_name(self.longitude))

    def reads_as(self, name: str, kind: Kind) -> Kind:
        if kind != "number":
            raise DataError(f"{self} needs numbers, but '{name}' is a {kind}. Pick its coordinates.")
        return kind

    @property
    def is_smooth(self) -> bool:
        return True

    def learn(self, lesson: Lesson) -> Term:
        points = np.column_stack([lesson.cells(name) for name in self.inputs]).astype(float)
        points = points[np.isfinite(points).all(axis=1)]
        if not len(points) or not np.ptp(points, axis=0).any():
            raise DataError(f"{self} needs rows in at least two different places.")
        most = _MOST_CENTRES_IN_A_PAIR if lesson.is_in_pair else _MOST_CENTRES
        wanted = self.centres or min(usual_centres(len(points)), most)
        units = _units(points)
        points = points[some_rows(len(points), _ENOUGH_ROWS)] / units
        sizes = [wanted]
        while not lesson.is_in_pair and sizes[0] // _COARSER >= 2 * _FEWEST_CENTRES:
            sizes.insert(0, sizes[0] // _COARSER)
        # With few distinct places, a finer scale may find no more centres than the one before.
        by_size = {len(scale.centres): scale for scale in (_scale(points, size) for size in sizes)}
        return replace(self, units=units, scales=tuple(by_size.values()))

    def _parts(self) -> list[tuple[int, int | str]]:
        return [
            (depth, centre)
            for depth, scale in enumerate(self.scales, 1)
            for centre in (*range(1, len(scale.centres) + 1), "elsewhere")
        ]

    def names(self) -> list[str]:
        return [f"{self}[{depth}.{centre}]" for depth, centre in self._parts()]

    def layers(self) -> list[str]:
        return [f"scale {depth}" for depth, _ in self._parts()]

    def values(self, cells: Cells) -> Iterator[np.ndarray]:
        north, east = np.broadcast_arrays(cells(self.latitude), cells(self.longitude))
        points = np.column_stack([north.ravel(), east.ravel()]) / self.units
        for scale in self.scales:
            bumps, elsewhere = _bumps(scale, points)
            for start, end in zip(bumps.indptr, bumps.indptr[1:], strict=False):
                column = np.zeros(len(points))
                column[bumps.indices[start:end]] = bumps.data[start:end]
                yield column.reshape(north.shape)
            yield elsewhere.reshape(north.shape)


def usual_centres(rows: int) -> int:
    return int(np.clip(rows // _ROWS_PER_CENTRE, _FEWEST_CENTRES, _MOST_CENTRES))


def _units(points: np.ndarray) -> tuple[float, float]:
    """Degrees keep the shape of the land. Any other two columns count by their spreads."""
    north, east = np.abs(points).max(axis=0)
    spreads = points.std(axis=0)
    if north <= 90 and east <= 360 and spreads.max() <= 10 * spreads.min():
        return 1.0, float(1 / max(0.1, np.cos(np.radians(np.median(points[:, 0])))))
    return float(spreads[0] or 1), float(spreads[1] or 1)


def search_tree(points: np.ndarray) -> KDTree:
    from scipy.spatial import KDTree  # It would add a sixth to every `import linreg`.

    return KDTree(points)


def _scale(points: np.ndarray, wanted: int) -> Scale:
    """Centres that lie thick where the rows do: the means of cells, moved twice as k-means would."""
    centres = np.array([cell.mean(axis=0) for cell in _cells(points, wanted)])
    for _ in range(2):
        nearest = search_tree(centres).query(points)[1]
        sizes = np.bincount(nearest)
        sums = np.column_stack([np.bincount(nearest, coordinate) for coordinate in points.T])
        centres = sums[sizes > 0] / sizes[sizes > 0, None]
    furthest = search_tree(centres).query(points)[0].max()
    spacing = np.median(search_tree(centres).query(centres, 2)[0][:, 1])
    return Scale(tuple(map(tuple, centres.tolist())), float(max(furthest, spacing)))


def _cells(points: np.ndarray, wanted: int) -> list[np.ndarray]:
    """Cut the fullest and widest cell in two, again and again."""
    turn = count()

    def ranked(cell: np.ndarray) -> tuple[float, int, np.ndarray]:
        spread = cell.var(axis=0).sum() if np.ptp(cell, axis=0).any() else 0
        return -len(cell) * spread**0.25, next(turn), cell

    heap = [ranked(points)]
    while len(heap) < wanted and heap[0][0] < 0:
        cell = heapq.heappop(heap)[-1]
        along = cell[:, np.ptp(cell, axis=0).argmax()]
        is_before = along < max(along.mean(), np.nextafter(along.min(), np.inf))
        is_before &= along < along.max()
        for half in (cell[is_before], cell[~is_before]):
            heapq.heappush(heap, ranked(half))
    return [cell for *_, cell in heap]


def _bumps(scale: Scale, points: np.ndarray) -> tuple[sparse.csc_array, np.ndarray]:
    """Each point's weight on its nearest centres, and on none of them. Together they have length 1."""
    is_placed = np.all(np.abs(points) < 1e100, axis=1)
    near = min(_NEIGHBOURS, len(scale.centres) - 1)
    distances, which = search_tree(np.array(scale.centres)).query(
        np.where(is_placed[:, None], points, 0), near + 1
    )
    # The next centre's weight would be 0, so the surface has no step where it takes another's place.
    weights = (1 - distances[:, :near] / distances[:, near:]) ** 2
    fading = np.clip(2 - distances[:, 0] / scale.reach, 0, 1) * is_placed
    weights *= (fading / np.maximum(np.linalg.norm(weights, axis=1), 1e-100))[:, None]
    starts = np.arange(len(points) + 1) * near
    bumps = sparse.csr_array(
        (weights.ravel(), which[:, :near].ravel(), starts), (len(points), len(scale.centres))
    )
    return bumps.tocsc(), np.sqrt(1 - fading**2)
