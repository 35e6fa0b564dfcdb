"""Timing and reporting that all benchmarks share."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from linreg.text import duration


@dataclass(frozen=True)
class Result:
    work: str
    measured: str


def best_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        time.sleep(0.15)  # BLAS threads spin for a while after a call, and would slow the next one.
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def faster(work: str, ours: float, theirs: float) -> Result:
    measured = f"{theirs / ours:.1f}x faster ({duration(ours)} against {duration(theirs)})"
    return Result(work, measured)


def within(work: str, ours: float, baseline: float) -> Result:
    measured = f"{ours / baseline:.2f}x the time ({duration(ours)} against {duration(baseline)})"
    return Result(work, measured)
