"""One computation at a time for each visitor, and one budget of memory for all."""

import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from linreg import limits
from linreg.app import traffic
from linreg.app.hosting import visitor as visitors
from linreg.app.hosting.footprint import footprint
from linreg.app.hosting.host import HOST, Host
from linreg.app.hosting.visitor import Visitor
from linreg.app.jobs import Job, Progress, Unfinished
from linreg.effort import overseer
from tests.pages import App

MEGABYTE = 2**20


class Work:
    """Goes on until it is let go, or stopped."""

    def __init__(self):
        self.starts, self.is_done, self.gate, self.ended = 0, False, threading.Event(), threading.Event()

    def __call__(self):
        self.starts += 1
        try:
            while not self.gate.wait(0.005):
                overseer().check()
            self.is_done = True
        finally:
            self.ended.set()


class Left(Exception):
    pass


def start_and_leave(worker, job):
    def leave(_):
        raise Left

    with pytest.raises(Left):
        worker.finish(job, leave)


@pytest.fixture
def worker():
    return Host().visitor("a").worker


def test_coming_back_joins_the_job(worker):
    job = Job("Validating", 1, work := Work())
    start_and_leave(worker, job)
    worker.finish(job, lambda _: work.gate.set())
    assert work.starts == 1 and work.is_done


def test_a_second_job_waits_for_the_first(worker):
    start_and_leave(worker, Job("Validating", 1, first := Work()))
    seen = []
    worker.finish(Job("Descending", 2, lambda: seen.append(first.is_done)), lambda _: first.gate.set())
    assert seen == [True]


def test_a_job_stops_when_it_is_superseded_or_unwanted(worker):
    start_and_leave(worker, Job("Descending", 1, superseded := Work()))
    worker.finish(Job("Descending", 3, lambda: None))
    start_and_leave(worker, Job("Validating", 4, unwanted := Work(), is_wanted=lambda: False))
    assert unwanted.ended.wait(10) and not unwanted.is_done and not superseded.is_done


def test_a_job_obeys_the_time_limit_and_the_stop_button(worker, monkeypatch):
    with pytest.raises(Unfinished, match="Validating was stopped"):
        worker.finish(Job("Validating", 1, Work()), lambda _: worker.stop())
    monkeypatch.setattr(limits, "MAX_JOB_SECONDS", 0.05)
    with pytest.raises(Unfinished, match="longer than this server's limit"):
        worker.finish(Job("Validating", 1, Work()))


def test_a_large_job_gives_way_to_a_crowd_of_pages_but_is_not_starved(worker, monkeypatch):
    waits, give_way = [], traffic.give_way
    monkeypatch.setattr(traffic, "_drawing", {1, 2, 3})
    monkeypatch.setattr(traffic, "give_way", lambda most: waits.append(most) or give_way(most))
    worker.finish(Job("Descending", 1, lambda: overseer().reserve(MEGABYTE)))
    assert not waits
    worker.finish(Job("Validating", 2, lambda: overseer().reserve(40 * MEGABYTE)))
    assert len(waits) == 1


def test_an_array_counts_once_however_many_views_look_into_it():
    cells = np.zeros(MEGABYTE, np.uint8)
    frame = pd.DataFrame({"cells": cells}, copy=False)
    assert footprint({"a": cells[:10], "b": [cells[5:], frame, frame.copy(deep=False)]}) == pytest.approx(
        MEGABYTE, rel=0.02
    )


@pytest.fixture
def host(monkeypatch):
    """Of 100 MB. Visitors whose token starts with "here" are present, and the others have left."""
    monkeypatch.setattr(limits, "MAX_MEMORY", 100 * MEGABYTE)
    monkeypatch.setattr(Visitor, "is_present", property(lambda self: self.token.startswith("here")))
    monkeypatch.setattr(visitors, "_GRACE_SECONDS", 0.001)
    return Host()


def holding(host, token, megabytes):
    visitor = host.visitor(token)
    visitor.tabs = {"table": SimpleNamespace(study=None, cells=np.empty(megabytes * MEGABYTE, np.uint8))}
    time.sleep(0.005)
    return visitor


def claim(host, visitor, megabytes, check=lambda: None):
    host.claim(visitor, visitor, megabytes * MEGABYTE, check)


def test_room_is_made_from_those_who_left_first(host):
    present, first, second = holding(host, "here", 30), holding(host, "a", 30), holding(host, "b", 30)
    claim(host, holding(host, "here too", 0), 20)
    assert "needed the memory" in first.loss == host.loss_of("a")
    assert not second.loss and not present.loss


def test_a_refusal_tells_a_full_server_from_too_large_a_job(host):
    present = holding(host, "here", 70)
    with pytest.raises(Unfinished, match="server is full"):
        claim(host, holding(host, "here too", 0), 40)
    with pytest.raises(Unfinished, match="about 110 MB"):
        claim(host, present, 40)
    assert not present.loss


def test_nobody_is_refused_for_memory_that_they_have_let_go(host):
    visitor = holding(host, "here", 70)
    assert visitor.size > 70 * MEGABYTE
    visitor.tabs = {}
    claim(host, visitor, 40)
    assert visitor.size < MEGABYTE


def test_a_job_waits_for_the_memory_of_another(host):
    first, second, is_waiting = holding(host, "here", 0), holding(host, "here too", 0), threading.Event()
    claim(host, first, 60)
    with ThreadPoolExecutor() as pool:
        granted = pool.submit(claim, host, second, 60, is_waiting.set)
        assert is_waiting.wait(10) and not granted.done()
        host.release(first)
        granted.result(10)


def test_an_expired_visitors_table_is_freed_without_anyone_coming_or_going(houses, monkeypatch):
    app = App().upload(houses).open("Diagnose")
    table = weakref.ref(app.study.data.table)
    del app
    gc.collect()
    assert table()
    monkeypatch.setattr(limits, "KEEP_SECONDS", 0)
    HOST.sweep()
    assert not table()


def test_progress_stays_within_the_job_when_a_part_starts_late():
    progress = Progress(Job("Searching", "key", lambda: None, lambda: True), memory=None)
    list(progress.steps(range(10)))
    with progress.part(0.8):
        shares = [progress.share for _ in progress.steps(range(10))]
    assert shares == sorted(shares) and 0.9 <= shares[0] < shares[-1] < progress.share == 1
