"""Start the app on loopback and use it as a visitor would. The benchmarks use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

LINREG = [sys.executable, "-c", "from linreg.app.launcher import main; main()"]
IDLE = "[data-testid=stApp][data-test-script-state=notRunning][data-test-connection-state=CONNECTED]"
# A skeleton stands in for an element whose script the browser is still fetching.
UNFINISHED = "[data-stale=true], [data-testid^=stSkeleton]"
expect.set_options(timeout=20_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(*arguments, command=LINREG, port=None, **environment):
    """Yields the address and the server's process."""
    port = port or free_port()
    options = [
        "--server.address=127.0.0.1",
        f"--server.port={port}",
        "--server.headless=true",
        "--logger.level=warning",
    ]
    root = Path(__file__).parents[2]
    process = subprocess.Popen(
        [*command, *arguments, *options], cwd=root, env=os.environ | environment, stdout=subprocess.DEVNULL
    )
    url = f"http://127.0.0.1:{port}"
    try:
        for _ in range(600):
            with suppress(OSError), urllib.request.urlopen(f"{url}/_stcore/health"):
                break
            assert process.poll() is None, "the server stopped"
            time.sleep(0.1)
        yield url, process
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium():
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--no-first-run",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


class Visitor:
    def __init__(self, browser, url, context=None, **options):
        """With a `context`, it is another tab of a browser that is open already."""
        context = context or browser.new_context(**{"viewport": {"width": 1280, "height": 1000}, **options})
        self.page = context.new_page()
        self.runs, self.requests, self.errors = 0, [], []
        self.page.on("websocket", lambda connection: connection.on("framereceived", self._count))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        with self.rerun():
            self.page.goto(url)

    def _count(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.WhichOneof("type") == "script_finished":
            self.runs += message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN

    @contextmanager
    def rerun(self):
        """Wait for the run that the enclosed action starts. The page looks idle until it has begun."""
        before, deadline = self.runs, time.monotonic() + 60
        yield
        while self.runs == before:
            assert time.monotonic() < deadline, "no run finished"
            self.page.wait_for_timeout(10)
        self.page.wait_for_selector(IDLE)
        self.page.wait_for_function("selector => !document.querySelector(selector)", arg=UNFINISHED)
        assert not self.page.get_by_test_id("stException").count()

    def part(self, key, inside=""):
        return self.page.locator(f':is(.st-key-{key}, [class*="st-key-{key}--"]) {inside}')

    def text(self):
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    def open(self, title):
        is_a_phone = self.page.viewport_size["width"] < 700
        if is_a_phone:
            self.page.get_by_test_id("stExpandSidebarButton").click()
        links = self.page.get_by_test_id("stSidebarNavLink" if is_a_phone else "stTopNavLink")
        with self.rerun():
            links.filter(has_text=title, visible=True).first.click()

    def reload(self):
        with self.rerun():
            self.page.reload()

    def click(self, label):
        with self.rerun():
            self.page.get_by_role("button", name=label).first.click()

    def tab(self, title):
        if self.page.get_by_role("tab", name=title, selected=True).count():
            return
        with self.rerun():
            self.page.get_by_role("tab", name=title).click()

    def expand(self, title):
        with self.rerun():
            self.page.locator("summary", has_text=title).click()

    def toggle(self, key):
        with self.rerun():
            self.part(key, "label").first.click()

    def type(self, key, value):
        if self.part(key, "input").input_value() == str(value):
            return
        with self.rerun():
            self.part(key, "input").fill(str(value))
            self.part(key, "input").press("Enter")

    def fill(self, key, value):
        """A box in a form, which waits for its button."""
        self.part(key, "input").fill(value)

    def choose(self, key, option):
        with self.rerun():
            self.part(key, "input").click()
            self.part(key, "input").fill(option)
            self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Escape")

    def upload(self, file, name="table.csv", key="upload"):
        content = file if isinstance(file, Path) else {"name": name, "mimeType": "text/plain", "buffer": file}
        with self.rerun():
            self.part(key, "input[type=file]").set_input_files(content)

    def download(self, stem):
        with self.page.expect_download() as started:
            self.part(f"download_{stem}", "button").first.click()
        return Path(started.value.path()).read_bytes()

    def curve(self, key):
        """The shape of a chart's first line, as drawn."""
        return self.part(key, ".scatterlayer .js-line").first.get_attribute("d")

    def rows(self):
        """The visible rows of the first table, from the copy that it keeps for screen readers."""
        rows = self.page.get_by_test_id("stDataFrame").first.locator("tbody tr")
        rows.first.wait_for(state="attached")
        return [row.locator("td").all_text_contents() for row in rows.all()]
