"""A visitor's computations: one at a time, on a thread that outlasts the page that asked."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from linreg import limits
from linreg.app import traffic
from linreg.effort import OVERSEER, Overseer

_POLL_SECONDS = 0.1
_LARGE = 2**25  # A job that needs this many bytes also takes long enough to hold others up.


class Unfinished(Exception):
    """Work that was cut short, and might succeed another time. The message says why."""


class _Abandoned(Exception):
    """Nobody wants the result any more, so there is nothing to report."""


def bare[Failure: Exception](error: Failure) -> Failure:
    """For keeping. Its traceback and its causes would keep every table in their frames alive."""
    error.__cause__ = error.__context__ = None
    return error.with_traceback(None)


class Memory(Protocol):
    def claim(self, holder: object, size: int, check: Callable[[], None]) -> None: ...

    def release(self, holder: object, is_brief: bool) -> None: ...


@dataclass(eq=False)
class Job:
    """`work` puts its result where it belongs, so that it is there even if nobody waited for it."""

    doing: str  # Such as "Validating".
    key: object  # Jobs with equal keys do the same work.
    work: Callable[[], object]
    is_wanted: Callable[[], bool] = lambda: True
    is_timed: bool = True  # Reading and descent have limits of their own.


@dataclass(eq=False)
class Progress(Overseer):
    """A job under way."""

    job: Job
    memory: Memory
    outcome: Future = field(default_factory=Future)
    began: float = field(default_factory=time.monotonic)
    share: float = 0.0
    watchers: int = 0
    ending: Exception | None = None  # To be raised at the next check.
    is_short_of_memory: bool = False
    _reserved: int = 0
    _given_way: float = 0.0  # In seconds.
    _span: tuple[float, float] = (0.0, 1.0)  # The start and size of the present step, as shares of the job.

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    def check(self) -> None:
        if self._reserved > _LARGE:  # It still gets about half its time, however busy the pages are.
            self._given_way += traffic.give_way(0.5 + self.seconds / 2 - self._given_way)
        if not self.ending and not self.watchers and not self.job.is_wanted():
            self.abandon()
        if self.ending:
            raise self.ending
        if self.seconds - self._given_way > (limits.MAX_JOB_SECONDS if self.job.is_timed else math.inf):
            raise Unfinished(
                f"{self.job.doing} took longer than this server's limit of {limits.MAX_JOB_SECONDS} s. "
                "Use fewer terms, or run linreg on your own computer."
            )

    def steps[Item](self, items: Sequence[Item]) -> Iterator[Item]:
        start, size = self._span
        for done, item in enumerate(items):
            self.check()
            self._span = start + size * done / len(items), size / len(items)
            self.share = max(self.share, self._span[0])
            yield item
        self._span = start, size

    @contextmanager
    def part(self, share: float) -> Iterator[None]:
        start, size = self._span
        end = min(max(start, self.share) + size * share, start + size, 1.0)
        begin = min(max(start, self.share), end)
        self._span = begin, end - begin
        yield
        self._span, self.share = (start, size), end

    def advance(self, share: float) -> None:
        self.share = share
        self.check()

    def reserve(self, size: int) -> None:
        if size > self._reserved:
            self.memory.claim(self, size, self._wait_for_memory)
            self._reserved, self.is_short_of_memory = size, False
        self.check()

    def _wait_for_memory(self) -> None:
        self.is_short_of_memory = True
        self.check()

    def abandon(self) -> None:
        self.ending = self.ending or _Abandoned()


class Worker:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._lock = threading.Lock()
        self.running: Progress | None = None

    def finish(self, job: Job, show: Callable[[Progress], None] = lambda _: None) -> None:
        """Join the job if it is under way, and otherwise start it after the one that is.

        `show` is called while waiting. It may raise, which ends the wait but not the job.
        """
        while True:
            progress, is_ours = self._join(job)
            try:
                with traffic.standing_by():
                    while wait([progress.outcome], _POLL_SECONDS).not_done:
                        self._make_way(progress, job)
                        show(progress)
            finally:
                with self._lock:
                    progress.watchers -= is_ours
            if is_ours and not isinstance(progress.outcome.exception(), _Abandoned):
                return progress.outcome.result()

    def _join(self, job: Job) -> tuple[Progress, bool]:
        with self._lock:
            if progress := self.running:
                is_ours = progress.job.key == job.key
                progress.watchers += is_ours
                self._make_way(progress, job)
                return progress, is_ours
            progress = self.running = Progress(job, self._memory, watchers=1)
            threading.Thread(target=self._run, args=(progress,), daemon=True).start()
            return progress, True

    @staticmethod
    def _make_way(progress: Progress, job: Job) -> None:
        """The same kind of work with other settings has been superseded, unless another tab awaits it."""
        if progress.job.doing == job.doing and not progress.watchers:
            progress.abandon()

    def _run(self, progress: Progress) -> None:
        OVERSEER.set(progress)
        failure = None
        try:
            progress.job.work()
        except Exception as error:  # noqa: BLE001 - whoever waits for the job raises it.
            failure = error
        self._memory.release(progress, is_brief=progress.seconds < _POLL_SECONDS)
        with self._lock:
            self.running = None
        if failure:
            progress.outcome.set_exception(failure)
        else:
            progress.outcome.set_result(None)

    def stop(self) -> None:
        """At the visitor's word."""
        if progress := self.running:
            progress.ending = Unfinished(f"{progress.job.doing} was stopped.")

    def abandon(self) -> None:
        if progress := self.running:
            progress.abandon()
