"""The most recently used results, by key."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache

from linreg.app.jobs import Unfinished, bare
from linreg.errors import DataError


@dataclass(frozen=True)
class Outcome:
    version: object
    value: Any = None
    failure: DataError | Unfinished | None = None

    def get(self) -> Any:
        if self.failure:
            raise self.failure.with_traceback(None)
        return self.value


class Memo:
    """A failure is kept too, or every visit to its page would start the work again."""

    def __init__(self, size: int) -> None:
        self._outcomes: LRUCache[Hashable, Outcome] = LRUCache(size)
        self._lock = threading.Lock()

    def find(self, key: Hashable, version: object) -> Outcome | None:
        with self._lock:
            outcome = self._outcomes.get(key)
        return outcome if outcome and outcome.version == version else None

    def fill(self, key: Hashable, version: object, compute: Callable[[], object]) -> None:
        """A result replaces any other version under its key, so large ones do not pile up."""
        try:
            outcome = Outcome(version, compute())
        except (DataError, Unfinished) as error:
            outcome = Outcome(version, failure=bare(error))
        with self._lock:
            self._outcomes[key] = outcome

    def forget_failures(self) -> None:
        with self._lock:
            for key in [key for key, outcome in self._outcomes.items() if outcome.failure]:
                del self._outcomes[key]
