"""How much memory some objects keep alive."""

import functools
import gc
import sys
import weakref
from collections.abc import Callable, Collection, Iterator, Sequence
from types import FunctionType, ModuleType, TracebackType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from plotly.basedatatypes import BaseFigure

_FIGURE = 200_000  # Charts hold a few thousand points, and lead on to all of Plotly's own tables.
_SAMPLED = 100
_SizeAndParts = tuple[int, list[object]]
_CODE = (type, ModuleType, FunctionType, TracebackType)  # These lead to all that is loaded.


def footprint(root: object, uncounted: Collection[int] = frozenset()) -> int:
    """In bytes. Memory that several arrays look into counts once. `uncounted` has the ids to pass over."""
    return sum(size for _, size in _walk(root, uncounted))


def objects_within(root: object) -> dict[int, object]:
    """By id. Holding them keeps their ids from being used again."""
    return {id(item): item for item, _ in _walk(root, ())}


def _walk(root: object, uncounted: Collection[int]) -> Iterator[tuple[object, int]]:
    seen, waiting = set(), [root]
    while waiting:
        item = waiting.pop()
        identity = id(item)
        if identity not in seen and identity not in uncounted and (measure := _measure_for(type(item))):  # type: ignore[arg-type]
            seen.add(identity)
            size, parts = measure(item)
            waiting += parts
            yield item, size


@functools.cache
def _measure_for(kind: type) -> Callable[[Any], _SizeAndParts] | None:
    if issubclass(kind, _CODE):
        return None
    if issubclass(kind, np.ndarray):
        return lambda cells: (0, [cells.base]) if isinstance(cells.base, np.ndarray) else (cells.nbytes, [])
    if issubclass(kind, pa.ChunkedArray | pa.Array):
        return lambda cells: (cells.get_total_buffer_size(), [])
    if issubclass(kind, pd.DataFrame | pd.Series | pd.Index):  # They would count their arrays themselves.
        return lambda table: (0, gc.get_referents(table))
    if issubclass(kind, BaseFigure):
        return lambda _: (_FIGURE, [])
    if issubclass(kind, tuple | list):
        return _of_sequence
    return lambda item: (sys.getsizeof(item), gc.get_referents(item))


def _of_sequence(items: Sequence[object]) -> _SizeAndParts:
    """Row labels, levels and pandas's lists of weak references are long, and all alike."""
    if items and (
        type(items[0]) is weakref.ref or (len(items) > _SAMPLED and isinstance(items[0], int | str))
    ):
        return sys.getsizeof(items) + len(items) * sys.getsizeof(items[0]), []
    return sys.getsizeof(items), list(items)
