"""Passes over the rows, a block at a time and on several cores."""

import math
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, reduce
from itertools import chain, starmap
from operator import iadd
from typing import Protocol

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from linreg.double_double import Precise
from linreg.effort import overseer

_WORKERS = min(4, os.cpu_count() or 1)  # Memory bandwidth allows little gain from more.
_BLOCK_CELLS = 320_000
_CACHED_CELLS = 40_000
_FEWEST_BLOCK_ROWS = 6_000

Blocks = Iterator[tuple[slice, np.ndarray]]


class Rows(Protocol):
    @property
    def count(self) -> int: ...

    @property
    def width(self) -> int: ...

    def block(self, rows: slice | np.ndarray, shift: np.ndarray) -> np.ndarray:
        """[1 X y] minus `shift`, transposed: shape (width, rows)."""

    def precise_block(self, rows: slice | np.ndarray, shift: np.ndarray) -> Precise: ...


_libraries = cache(ThreadpoolController)
_lock, _limit = threading.Lock(), ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS threads split thin matrices badly, and spin on the cores that our own threads need.

    The setting is process-wide, so the last caller to leave is the one that restores it.
    """
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


def _in_shares[Outcome](rows: Rows, size: int, work: Callable[[Iterator[slice]], Outcome]) -> list[Outcome]:
    """Give each worker a share of the rows, in parts of `size`, and return what each share came to."""
    shares = min(_WORKERS, math.ceil(rows.count / size)) or 1

    check = overseer().check  # The workers' threads have no overseer of their own.

    def parts(start: int, end: int) -> Iterator[slice]:
        for first in range(start, end, size):
            check()
            yield slice(first, min(first + size, end))

    def share(index: int) -> Outcome:
        with np.errstate(all="ignore"):  # Callers test what comes back for being finite.
            return work(parts(rows.count * index // shares, rows.count * (index + 1) // shares))

    return _side_by_side(share, shares)


def _side_by_side[Outcome](share: Callable[[int], Outcome], shares: int) -> list[Outcome]:
    if shares == 1:
        return [share(0)]
    with one_blas_thread(), ThreadPoolExecutor(shares) as pool:
        return list(pool.map(share, range(shares)))


def which_are_finite(columns: list[np.ndarray]) -> list[bool]:
    """False where a column may have a gap. One dot product is the quickest way to look at every cell."""
    shares = _WORKERS if sum(map(len, columns)) > 10 * _BLOCK_CELLS else 1

    def share(index: int) -> list[bool]:
        mine = columns[len(columns) * index // shares : len(columns) * (index + 1) // shares]
        with np.errstate(all="ignore"):
            return [cells.dtype.kind != "f" or math.isfinite(np.dot(cells, cells)) for cells in mine]

    return list(chain.from_iterable(_side_by_side(share, shares)))


def working_memory(rows: int, width: int, squares: int = 10) -> int:
    """In bytes, for work that holds so many square matrices, a few blocks, and a few values per row."""
    block_rows = min(rows, _WORKERS * _block_rows(width))
    return 8 * (squares * width**2 + 3 * block_rows * width + 12 * rows)


def _block_rows(width: int) -> int:
    return max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // width)


def sweep[Outcome](
    rows: Rows, shift: np.ndarray, work: Callable[[Blocks], Outcome], fewest_rows: int = 0
) -> list[Outcome]:
    """What `work` makes of each worker's blocks."""
    size = max(_block_rows(rows.width), fewest_rows)
    return _in_shares(rows, size, lambda parts: work((part, rows.block(part, shift)) for part in parts))


def total(rows: Rows, shift: np.ndarray, term: Callable[[slice, np.ndarray], np.ndarray]) -> np.ndarray:
    """The sum of `term` over all blocks. It must give a new array each time."""
    return reduce(iadd, sweep(rows, shift, lambda blocks: reduce(iadd, starmap(term, blocks))))


def adder_by_code(codes: np.ndarray, factors: np.ndarray, count: int) -> sparse.csc_array:
    """Times some values for each row, it gives their sums by code, with each row's times its factor."""
    # Twice as quick as np.bincount, which also keeps the interpreter's lock for part of its work.
    return sparse.csc_array((factors, codes, np.arange(len(codes) + 1)), (count, len(codes)))


def add_by_code(sums: np.ndarray, block: np.ndarray, codes: np.ndarray, factors: np.ndarray) -> None:
    """Add each of the block's rows, times its factor, to its code's column of `sums`."""
    adder = adder_by_code(codes, factors, sums.shape[1])
    for totals, cells in zip(sums, block, strict=True):
        totals += adder @ cells


def sums_by_code(
    rows: Rows,
    shift: np.ndarray,
    codes: np.ndarray,
    count: int,
    factors: Callable[[slice, np.ndarray], np.ndarray],
) -> np.ndarray:
    """Over all blocks, each with the factors that it gives: shape (width, count)."""
    overseer().reserve(working_memory(rows.count, rows.width, squares=0) + 24 * _WORKERS * rows.width * count)

    def add_up(blocks: Blocks) -> np.ndarray:
        sums = np.zeros((rows.width, count))
        for part, block in blocks:
            add_by_code(sums, block, codes[part], factors(part, block))
        return sums

    return reduce(iadd, sweep(rows, shift, add_up, fewest_rows=2 * count))


def each[Outcome](
    rows: Rows, shift: np.ndarray, work: Callable[[slice, np.ndarray], Outcome]
) -> list[Outcome]:
    """What `work` gives for every block, in order."""
    return list(chain.from_iterable(sweep(rows, shift, lambda blocks: list(starmap(work, blocks)))))


def each_part[Outcome](rows: Rows, work: Callable[[slice], Outcome]) -> list[Outcome]:
    """The same, for work that builds its own blocks and passes over each many times.

    They fit in the cache.
    """
    size = max(256, _CACHED_CELLS // rows.width)
    return list(chain.from_iterable(_in_shares(rows, size, lambda parts: list(map(work, parts)))))
