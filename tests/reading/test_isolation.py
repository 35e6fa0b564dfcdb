"""The lifetime of the child process that opens binary formats."""

import subprocess
import time

import psutil
import pyarrow as pa
import pytest

from linreg.errors import DataError
from linreg.reading import read_table
from linreg.reading.formats import isolation
from tests.reading.files import HOUSES, cells, parquet

pytestmark = pytest.mark.timeout(120)

PARQUET = parquet(pa.table(HOUSES))
RUN_MAIN = f"runpy.run_path({str(isolation._RUNNER)!r})['main']()"
RUN_AS_SCRIPT = f"runpy.run_path({str(isolation._RUNNER)!r}, run_name='__main__')"
BLOCK_FINALIZATION = "atexit.register(time.sleep, 600)"


@pytest.fixture
def replace_runner(monkeypatch, tmp_path):
    """Return a function that sets the child's statements. Assert afterwards that every child was reaped."""
    children = []

    class RecordedPopen(subprocess.Popen):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            children.append(self)

    def write_runner(*statements):
        runner = tmp_path / "runner.py"
        runner.write_text("\n".join(["import atexit, os, runpy, sys, time", *statements]))
        monkeypatch.setattr(isolation, "_RUNNER", runner)
        monkeypatch.setattr(subprocess, "Popen", RecordedPopen)

    yield write_runner
    remaining = [child for child in children if psutil.pid_exists(child.pid)]
    for child in remaining:
        child.kill()
    assert children and not remaining


@pytest.mark.parametrize(
    "statements",
    [[], ["sys.stdin.buffer.read()", "os.close(1)"], [RUN_MAIN], [RUN_MAIN, "os.close(1)"]],
    ids=["no output", "empty output", "complete output", "complete and closed output"],
)
def test_child_that_never_exits_is_killed_at_the_deadline(replace_runner, monkeypatch, statements):
    replace_runner(*statements, "time.sleep(600)")
    monkeypatch.setattr(isolation, "_BASE_TIMEOUT_SECONDS", 2)
    start = time.monotonic()
    with pytest.raises(DataError, match="exceeded the time limit of 2 s"):
        read_table(PARQUET)
    assert time.monotonic() - start < 30


def test_child_that_never_reads_a_large_input_is_killed_at_the_deadline(replace_runner, monkeypatch):
    replace_runner("time.sleep(600)")
    monkeypatch.setattr(isolation, "_BASE_TIMEOUT_SECONDS", 0)
    with pytest.raises(DataError, match="exceeded the time limit"):
        read_table(b"PAR1" + bytes(2**18) + b"PAR1")  # Larger than a pipe's buffer.


def test_runner_skips_finalization_after_success(replace_runner):
    replace_runner(BLOCK_FINALIZATION, RUN_AS_SCRIPT)
    assert cells(read_table(PARQUET)) == HOUSES


def test_runner_skips_finalization_after_an_error(replace_runner):
    replace_runner(BLOCK_FINALIZATION, RUN_AS_SCRIPT)
    with pytest.raises(DataError, match="damaged"):
        read_table(b"PAR1" + bytes(100) + b"PAR1")
