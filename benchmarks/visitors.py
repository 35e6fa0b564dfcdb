"""Many visitors on one shared server, with a memory budget of 1 GB and every other setting at its default."""

import asyncio
import random
import time
from contextlib import contextmanager
from threading import Event, Thread

import numpy as np
import psutil

import linreg
from benchmarks.clients import arrive
from benchmarks.fitting import fit
from benchmarks.measure import Result
from benchmarks.tables import csv_bytes, numeric_frame
from linreg.export.csv_file import to_csv
from linreg.text import duration, number
from tests.browser.driver import serve

BUDGET = 1_024
ACTIVE, SECONDS = 20, 90
PASSING, AT_ONCE = 100, 5


@contextmanager
def shared_server():
    """Yields its address, and a function that gives its peak growth so far in MB."""
    shared = ["--server.allowedHosts=127.0.0.1", "--server.allowedHosts=demo.example.org"]
    with serve(*shared, LINREG_MAX_MEMORY_MEGABYTES=str(BUDGET)) as (url, process):
        server, over = psutil.Process(process.pid), Event()
        sizes = [server.memory_info().rss]

        def watch():
            while not over.wait(0.02):
                sizes.append(server.memory_info().rss)

        watcher = Thread(target=watch)
        watcher.start()
        try:
            yield url, lambda: (max(sizes) - sizes[0]) / 2**20
        finally:
            over.set()
            watcher.join()


async def pass_by(url, data, rows):
    """Returns how many of them got a model."""
    door = asyncio.Semaphore(AT_ONCE)

    async def one():
        async with door, arrive(url) as client:
            return await client.upload(data) and client.says(f"{rows:,} rows") and client.says("misses")

    return sum(await asyncio.gather(*(one() for _ in range(PASSING))))


async def tune(url, data, minimum, everyone):
    """Returns each change's time, and how many answers had an error or another table's minimum cost."""
    async with arrive(url) as client:
        assert await client.upload(data)
        await client.rerun("Train")
        await everyone.wait()
        times, faults, begin = [], 0, time.perf_counter() + random.random()
        for second in range(SECONDS):
            await asyncio.sleep(begin + second - time.perf_counter())
            box, start = client.widget("number_input", ""), time.perf_counter()
            box.double_value = alpha = random.uniform(0.001, 0.2)
            await client.rerun("Train", box)
            times.append(time.perf_counter() - start)
            chart = "".join(chart.spec for chart in client.all("plotly_chart"))
            expected = [f'"true minimum: {minimum}"', f'"alpha {number(alpha)}"']
            faults += bool(client.all("exception")) or not all(text in chart for text in expected)
        return times, faults


async def toil(url, data, everyone):
    """Takes every column, and then changes the model as soon as its heavy pages are done."""
    async with arrive(url) as client:
        assert await client.upload(data)
        await client.rerun("Features")
        features = client.widget("multiselect", "Features")
        features.string_array_value.data.extend(client.all("multiselect")[0].options)
        await everyone.wait()
        edit, end, logged = features, time.perf_counter() + SECONDS, False
        while time.perf_counter() < end:
            await client.rerun("Features", edit)
            assert client.says("1,895 more") and client.says("misses"), client.all("alert")
            for page in ("Train", "Evaluate", "Diagnose", "Features"):
                await client.rerun(page)
            edit = client.widget("checkbox", "Log of the target")
            edit.bool_value = logged = not logged


async def crowd(url, tables, heavy):
    everyone = asyncio.Barrier(len(tables) + 1)
    _, *results = await asyncio.gather(
        toil(url, heavy, everyone), *(tune(url, *table, everyone) for table in tables)
    )
    times, faults = zip(*results, strict=True)
    return np.quantile(np.concatenate(times), 0.95), sum(faults)


def passing_visitors():
    data = csv_bytes(rows := 320_000, 20)
    with shared_server() as (url, growth):
        served = asyncio.run(pass_by(url, data, rows))
        yield Result(
            f"{PASSING} visitors upload {len(data) / 1e6:.0f} MB and leave, {AT_ONCE} at a time: peak growth",
            f"{growth() / BUDGET:.2f}x the budget ({growth():,.0f} MB); {served} got their model",
        )


def active_visitors():
    random.seed(0)
    tables = {}
    for seed in range(3 * ACTIVE):
        data = csv_bytes(21_613, 20, seed)
        tables[number(fit(linreg.read_table(data).frame).descend(1e-3, 1).minimum_cost)] = data
    distinct = [(data, minimum) for minimum, data in tables.items()][:ACTIVE]
    assert len(distinct) == ACTIVE
    wide = numeric_frame(4_000, 1_900)
    heavy = to_csv(wide.assign(price=wide["price"] - wide["price"].min() + 1).round(3))
    with shared_server() as (url, growth):
        p95, faults = asyncio.run(crowd(url, distinct, heavy))
        yield Result(
            f"{ACTIVE} visitors make a change a second for {SECONDS} s, beside one at work on 4,000 × 1,900",
            f"p95 {duration(p95)}; {faults} errors or crossed answers; peak growth {growth():,.0f} MB",
        )


def run():
    yield from passing_visitors()
    yield from active_visitors()
