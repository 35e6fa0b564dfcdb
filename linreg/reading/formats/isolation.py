"""Open a file in a process of its own, under limits on memory and time.

The libraries for these formats allocate whatever a file claims, and some abort on a damaged one.
"""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import pyarrow as pa

from linreg import limits
from linreg.effort import overseer
from linreg.errors import DataError

_RUNNER = Path(__file__).with_name("isolated") / "runner.py"
_BASE_MEMORY = 2**28
_MEMORY_PER_CELL = 50
_BASE_TIMEOUT_SECONDS = 10
_TIMEOUT_SECONDS_PER_MEGABYTE = 3


def unpack(
    script: str, what: str, data: bytes, swelling: int, **request: object
) -> tuple[pa.Table, dict[str, Any]]:
    """Run `unpack` of a script in isolated/. Real files swell at most `swelling` times in memory."""
    memory = _BASE_MEMORY + min(swelling * len(data), _MEMORY_PER_CELL * limits.MAX_CELLS)
    timeout = _BASE_TIMEOUT_SECONDS + _TIMEOUT_SECONDS_PER_MEGABYTE * len(data) / 2**20
    deadline = time.monotonic() + timeout
    request |= {"most_cells": limits.MAX_CELLS, "most_columns": limits.MAX_COLUMNS}
    command = [sys.executable, "-B", "-P", str(_RUNNER), script, json.dumps(request, default=int)]
    pipes: dict[str, Any] = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.DEVNULL,
    }
    with subprocess.Popen(command, **pipes) as child, ThreadPoolExecutor(1) as pool:
        answer = pool.submit(_run_child, child, data)
        try:
            while wait([answer], timeout=0.01).not_done:
                used = _memory_of(child.pid)
                if used > memory:
                    raise DataError(
                        f"This {what} unpacks to far more than the limit for its size. "
                        "Delete stray cells far from the table, or save it as CSV."
                    )
                if time.monotonic() > deadline:
                    raise DataError(
                        f"Reading this {what} exceeded the time limit of {timeout:.0f} s for its size. "
                        "Delete stray cells far from the table, or save it as CSV."
                    )
                overseer().reserve(used)
        except BaseException:
            child.kill()
            raise
    if child.returncode or (table := answer.result()) is None:
        raise DataError(
            f"This {what} is damaged or cut off, or claims more than the limits allow. Save it again."
        )
    about = json.loads(table.schema.metadata[b"about"])
    if "refusal" in about:
        raise DataError(about["refusal"])
    if "too_large" in about:
        rows, columns = about["too_large"]
        raise DataError(
            f"The table in this {what} spans {rows:,} rows and {columns:,} columns, and the limits are "
            f"{limits.MAX_CELLS:,} cells and {limits.MAX_COLUMNS:,} columns. Keep fewer."
        )
    return table, about


def _run_child(child: subprocess.Popen[bytes], data: bytes) -> pa.Table | None:
    """Send `data` to `child`, read its table and wait for its exit. Return None for an invalid stream.

    The wait is here so that the caller's deadline covers it: `Popen.__exit__` has no timeout.
    """
    assert child.stdin and child.stdout
    table = None
    with suppress(OSError, pa.ArrowException), child.stdout:
        with child.stdin:
            child.stdin.write(data)
        table = pa.ipc.open_stream(child.stdout).read_all()
    child.wait()
    return table


def _memory_of(pid: int) -> int:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        # In a virtual environment on Windows, the interpreter is a child of a launcher.
        family = [process, *process.children()] if psutil.WINDOWS else [process]
        return sum(member.memory_info().rss for member in family)
    return 0
