"""One browser: its studies, its tabs, and the worker that they share."""

import functools
import math
import time
from collections.abc import Callable, Mapping

from linreg.app import internals, links
from linreg.app.hosting.footprint import footprint, objects_within
from linreg.app.jobs import Memory, Worker
from linreg.app.shelf import Shelf
from linreg.app.sources import public_sources
from linreg.app.study import Study
from linreg.app.workspace import Workspace

_GRACE_SECONDS = 5  # A reload leaves a visitor without a connection for less.
_MOST_CLOSED_TABS = 8


@functools.lru_cache(maxsize=1)
def _public(*sources: object) -> dict[int, object]:
    """A model looks into its table's own arrays, and those of a public table are nobody's cost."""
    return objects_within(sources)


class Visitor:
    def __init__(self, token: str, memory_for: Callable[[Visitor], Memory]) -> None:
        self.token = token
        self.shelf = Shelf()
        self.worker = Worker(memory_for(self))
        self.tabs: dict[str, Workspace] = {}  # By Streamlit's session, the oldest first.
        self.last_action = self.last_present = time.monotonic()
        self.loss: str | None = None  # Why the host let go of this visitor.
        self._size, self._measure_at, self.measuring_seconds = 0, 0.0, 0.0

    @property
    def holds_work(self) -> bool:
        is_busy = any(tab.waiting or tab.unread or tab.study.searching for tab in self.tabs.values())
        return is_busy or any(study.holds_work for study in self.shelf)

    @property
    def is_present(self) -> bool:
        return any(map(internals.is_connected, self.tabs))

    @property
    def has_left(self) -> bool:
        if self.is_present:
            self.last_present = time.monotonic()
        return time.monotonic() - self.last_present > _GRACE_SECONDS

    @property
    def size(self) -> int:
        if time.monotonic() >= self._measure_at:
            self._measure_at, began = math.inf, time.thread_time()
            self._size = footprint((self.shelf, self.tabs), _public(*public_sources()))
            self.measuring_seconds = time.thread_time() - began
        return self._size

    def remeasure(self, within_seconds: float = 0.0) -> None:
        self._measure_at = min(self._measure_at, time.monotonic() + within_seconds)

    def open_tab(self, session: str, earlier: str | None, query: Mapping[str, str]) -> Workspace:
        """After a lost connection or a reload, the tab gets back the workspace that it had."""
        closed = [other for other in self.tabs if not internals.is_connected(other)]
        if earlier not in closed:
            earlier = next((other for other in reversed(closed) if self.tabs[other].address == query), None)
        space = self.tabs[earlier] if earlier else links.new_workspace(self.shelf, query)
        self.tabs = {**self.tabs, session: space}
        self._close([*closed[:-_MOST_CLOSED_TABS], *filter(None, [earlier])])
        self.shelf.remove_orphaned_forks({tab.tab_id for tab in self.tabs.values()})
        return space

    def _close(self, sessions: list[str]) -> None:
        self.tabs = {session: tab for session, tab in self.tabs.items() if session not in sessions}
        for session in sessions:
            internals.dismiss(session)

    @property
    def spare_studies(self) -> list[Study]:
        """Those that no open tab shows, the least recently shown first."""
        shown = [tab.study for session, tab in self.tabs.items() if internals.is_connected(session)]
        earlier = list(self.shelf)[1:]
        return [study for study in reversed(earlier) if study not in shown]

    @property
    def spare_size(self) -> int:
        """What dropping all of those would free."""
        spare = self.spare_studies
        kept = footprint((self.shelf, self.tabs), {*_public(*public_sources()), *map(id, spare)})
        return self.size - kept if spare else 0

    def drop(self, study: Study) -> None:
        self.shelf.remove(study)
        self._close([session for session, tab in self.tabs.items() if tab.study is study])
        self.remeasure()
        if study.holds_work:
            for tab in self.tabs.values():
                tab.messages.append(f"{study.name} and your choices on it were let go, to make room.")

    def let_go(self, loss: str) -> None:
        self.loss = loss
        self.worker.abandon()
        self._close(list(self.tabs))
        self.shelf = Shelf()
