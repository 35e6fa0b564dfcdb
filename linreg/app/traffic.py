"""How many pages are being drawn. They share one interpreter with the long jobs, which give way to them."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_CROWD = 2
_drawing: set[int] = set()  # Their threads.


@contextmanager
def drawing() -> Iterator[None]:
    _drawing.add(threading.get_ident())
    try:
        yield
    finally:
        _drawing.discard(threading.get_ident())


@contextmanager
def standing_by() -> Iterator[None]:
    """A page that only waits is no part of the crowd."""
    was_drawing = _drawing & {threading.get_ident()}
    _drawing.difference_update(was_drawing)
    try:
        yield
    finally:
        _drawing.update(was_drawing)


def give_way(most_seconds: float) -> float:
    """Wait while there is a crowd. Returns the time that it took."""
    began = time.monotonic()
    while len(_drawing) >= _CROWD and time.monotonic() - began < most_seconds:
        time.sleep(0.005)
    return time.monotonic() - began
