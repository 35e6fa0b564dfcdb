"""All the visitors of this server, and the one budget of memory that they share."""

import gc
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import psutil
import pyarrow as pa
from cachetools import LRUCache

from linreg import limits
from linreg.app import internals, traffic
from linreg.app.hosting.visitor import Visitor
from linreg.app.jobs import Unfinished
from linreg.text import period

FORGOTTEN = "Your data has been forgotten, as you asked."
_RESTARTED = "Your work is gone, because the server was restarted."
_EVICTED = "Your work is gone, because the server needed the memory while you were away."
_UNCOUNTED = 2**20  # Smaller needs are not worth measuring every visitor for.
_MEASURING_SHARE, _MOST_UNMEASURED_SECONDS = 0.02, 5
_PATIENCE_SECONDS = 120
_KEEP_IDLERS_SECONDS = 120  # For those who only looked.
_MOST_STUDIES = 30
# New tables leave this share of the budget to those who are at work already.
_HEADROOM = 0.1


class Host:
    def __init__(self) -> None:
        self._visitors: dict[str, Visitor] = {}
        self._losses: LRUCache[str, str] = LRUCache(10_000)
        self._claims: dict[object, int] = {}  # The memory of work under way.
        self._lock = threading.RLock()
        self._has_garbage = False

    def visitor(self, token: str) -> Visitor:
        with self._lock:
            if token not in self._visitors:
                self._visitors[token] = Visitor(token, partial(_Allowance, self))
                self._losses.pop(token, None)
            return self._visitors[token]

    def visitor_at(self, session: str) -> Visitor | None:
        with self._lock:
            return next((visitor for visitor in self._visitors.values() if session in visitor.tabs), None)

    def loss_of(self, token: str) -> str | None:
        """Why the work that a browser remembers having is not here."""
        with self._lock:
            return None if token in self._visitors else self._losses.get(token, _RESTARTED)

    def let_go(self, visitor: Visitor, loss: str) -> None:
        with self._lock:
            if self._visitors.get(visitor.token) is visitor:
                del self._visitors[visitor.token]
                self._losses[visitor.token] = loss
            visitor.let_go(loss)
            self._has_garbage = True

    def claim(
        self, visitor: Visitor, holder: object, size: int, check: Callable[[], None], is_upload: bool = False
    ) -> None:
        """Wait until `size` bytes are free, and set them aside for `holder`."""
        budget = int(limits.MAX_MEMORY * (1 - _HEADROOM)) if is_upload else limits.MAX_MEMORY
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while size > _UNCOUNTED and not self._grant(visitor, holder, size, budget):
            if time.monotonic() > deadline:
                raise _full()
            check()
            time.sleep(0.2)
        if self._has_garbage and size > _UNCOUNTED:
            self._collect()

    def _grant(self, visitor: Visitor, holder: object, size: int, budget: int) -> bool:
        """False while the room is taken by what will soon be over."""
        self._refuse_if_too_large(visitor, size, budget)
        with self._lock:
            away = [
                other for other in self._visitors.values() if other is not visitor and not other.is_present
            ]
            staying = [other for other in self._visitors.values() if other not in away]
            while (lacking := size + sum(other.size for other in staying) - budget) > 0:
                if lacking > visitor.spare_size:
                    raise _full()
                self._drop_oldest(visitor)
            if not self._evict(away, self._used() - self._claims.get(holder, 0) + size - budget):
                return False
            self._claims[holder] = size
            return True

    def _refuse_if_too_large(self, visitor: Visitor, size: int, budget: int) -> None:
        with self._lock:
            if size + sum(other.size for other in self._visitors.values()) > budget:
                visitor.remeasure()  # It may have let go of a model since it was last measured.
        if size + visitor.size > budget and (own := size + visitor.size - visitor.spare_size) > budget:
            raise Unfinished(
                f"That needs about {own / 2**20:,.0f} MB of memory, which is more than this server allows. "
                "Use fewer rows or terms."
            )

    def _evict(self, away: list[Visitor], lacking: int) -> bool:
        """Those who left longest ago, if that frees enough."""
        gone = sorted((other for other in away if other.has_left), key=lambda other: other.last_present)
        if lacking > sum(other.size for other in gone):
            return False
        while lacking > 0:
            lacking -= gone[0].size
            self.let_go(gone.pop(0), _EVICTED)
        return True

    def release(self, holder: object) -> None:
        with self._lock:
            self._claims.pop(holder, None)

    def _used(self) -> int:
        kept = sum(visitor.size for visitor in self._visitors.values())
        return kept + sum(self._claims.values()) + internals.unclaimed_upload_bytes()

    def _drop_oldest(self, visitor: Visitor) -> None:
        visitor.drop(visitor.spare_studies[0])
        self._has_garbage = True

    def note_garbage(self) -> None:
        """Finished page scripts hold a replaced table or model in reference cycles."""
        self._has_garbage = True

    def sweep(self) -> None:
        """Called every second, so that nothing waits for another visitor to come or go."""
        with self._lock:
            for visitor in list(self._visitors.values()):
                idle = time.monotonic() - visitor.last_action
                if visitor.has_left:
                    visitor.worker.abandon()
                if idle > limits.KEEP_SECONDS:
                    kept = period(limits.KEEP_SECONDS)
                    self.let_go(visitor, f"Your work is gone: this server keeps it for {kept} without use.")
                elif visitor.has_left and idle > _KEEP_IDLERS_SECONDS and not visitor.holds_work:
                    self.let_go(visitor, _EVICTED)
                elif (spare := visitor.spare_studies) and (
                    len(spare) >= _MOST_STUDIES or visitor.size > limits.MAX_VISITOR_MEMORY
                ):
                    self._drop_oldest(visitor)
        if internals.expire_sessions() or self._has_garbage:
            self._collect()

    def _collect(self) -> None:
        """Both allocators would otherwise keep what is freed, for later."""
        self._has_garbage = False
        traffic.give_way(most_seconds=0.5)
        gc.collect()
        pa.default_memory_pool().release_unused()
        if hasattr(psutil, "heap_trim"):  # Not on every platform.
            psutil.heap_trim()


@dataclass(frozen=True)
class _Allowance:
    """The host's memory, as one visitor's worker sees it."""

    host: Host
    visitor: Visitor

    def claim(self, holder: object, size: int, check: Callable[[], None]) -> None:
        self.host.claim(self.visitor, holder, size, check)

    def release(self, holder: object, is_brief: bool) -> None:
        # Measuring holds up every page, most of all for a wide table. A brief job cannot have filled much.
        pause = math.inf if is_brief else self.visitor.measuring_seconds / _MEASURING_SHARE
        self.visitor.remeasure(min(pause, _MOST_UNMEASURED_SECONDS))
        self.host.release(holder)


def _full() -> Unfinished:
    return Unfinished("The server is full. Try again in a few minutes, or run linreg on your own computer.")


HOST = Host()
