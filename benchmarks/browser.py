"""The dashboard in headless Chromium, which shares the machine with the server."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import Result, within
from benchmarks.tables import SIZES, csv_bytes
from linreg.app.page import PAGES
from linreg.text import duration
from tests.browser.driver import Visitor, chromium, serve

_UNTIL_REDRAWN = """() => {
    const shape = () => document.querySelector('.st-key-cost .js-line')?.getAttribute('d');
    const before = shape();
    window.redrawn = new Promise(done => document.addEventListener('keydown', () => {
        const start = performance.now();
        const check = () =>
            shape() && shape() !== before ? done(performance.now() - start) : setTimeout(check, 2);
        check();
    }, {once: true, capture: true}));
}"""
_ALL_DRAWN = """() => [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
    .every(chart => chart.querySelector('.cartesianlayer .subplot'))"""


def slider_seconds(visitor):
    times = []
    for key in ["ArrowLeft"] * 15:
        visitor.page.wait_for_timeout(300)
        visitor.page.evaluate(_UNTIL_REDRAWN)
        with visitor.rerun():
            visitor.part("alpha", "input").press(key)
            times.append(visitor.page.evaluate("window.redrawn") / 1000)
    return statistics.median(times)


def open_seconds(visitor, title):
    start = time.perf_counter()
    visitor.open(title)
    visitor.page.wait_for_function(_ALL_DRAWN)
    return time.perf_counter() - start


def visit(browser, url, path):
    """Seconds from the upload's end to the first curve, per slider move, and to open each page twice."""
    visitor, received = Visitor(browser, url), []
    for title in [*list(PAGES)[1:], "Data"]:  # A returning visitor's browser has the scripts already.
        open_seconds(visitor, title)
    visitor.page.on(
        "response", lambda reply: reply.request.method == "PUT" and received.append(time.perf_counter())
    )
    visitor.upload(path)
    open_seconds(visitor, "Train")
    first_curve = time.perf_counter() - received[0]
    rounds = [{title: open_seconds(visitor, title) for title in PAGES} for _ in range(2)]
    visitor.open("Train")
    slider = slider_seconds(visitor)
    visitor.page.context.close()
    return first_curve, slider, *rounds


def run():
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        # Streamlit's default, which the settings in this folder would otherwise turn off.
        with serve(
            command=[
                sys.executable,
                "-m",
                "streamlit",
                "run",
                "benchmarks/bare_app.py",
                "--runner.postScriptGC=true",
            ]
        ) as (url, _):
            visitor = Visitor(browser, url)
            bare = slider_seconds(visitor)
            visitor.page.context.close()
        visits, megabytes = [], []
        with serve() as (url, _):
            for size in SIZES:
                path = Path(folder, "table.csv")
                megabytes.append(path.write_bytes(csv_bytes(*size)) / 1e6)
                visits.append(visit(browser, url, path))

    curves, sliders, firsts, seconds = zip(*visits, strict=True)
    yield within("Alpha moved until redrawn, 1,000,000 rows, against a bare app", sliders[2], bare)
    upload = f"A {megabytes[2]:.0f} MB upload, from received to the first cost curve"
    yield Result(upload, duration(curves[2]))
    first, again = max(firsts[2].values()), max(seconds[2].values())
    measured = f"{duration(first)} the first time, {duration(again)} after"
    yield Result("The slowest page, 1,000,000 rows", measured)
    rows = {"upload to first curve": curves, "alpha moved": sliders}
    rows |= {f"first opening of {title}": [times[title] for times in firsts] for title in PAGES}
    for name, times in rows.items():
        yield Result(f"Browser, four sizes: {name}", " / ".join(map(duration, times)))
