"""Every limit on input and on a server's resources. The environment can raise or lower some of them."""

import math
import os

import psutil

_PRIVATE_MEGABYTES, _SHARED_MEGABYTES = 1_024, 200
_SHARED_MEMORY_MEGABYTES = 2_048
MAX_COLUMNS = 2_000
MAX_LEVELS = 500  # With a column each.
MAX_ABSORBED_LEVELS = 100_000
MAX_LEVEL_MEANS = 10_000_000  # Absorbed levels times design columns.
MAX_DEGREE = 10
MAX_PIECES = 100  # Of a curve.
MAX_CENTRES = 1_500  # Of a location.
MAX_DERIVED = 100
MAX_EXPRESSION_CHARACTERS = 10_000
MAX_FORMULA_CHARACTERS = 200_000
MAX_EXPRESSION_DEPTH = 60
MAX_ITERATIONS = 1_000_000
_MACHINE_MEGABYTES = psutil.virtual_memory().total // 2**20

MAX_MEGABYTES: int
MAX_MODEL_MEGABYTES: int
MAX_CELLS: int
MAX_DESIGN_COLUMNS: int
MAX_RUN_SECONDS: int  # For descent.
MAX_JOB_SECONDS: float  # For any other computation.
MAX_MEMORY: int  # In bytes, for all visitors together,
MAX_VISITOR_MEMORY: int  # and for what one of them keeps.
KEEP_SECONDS: float  # Since a visitor's last action.


def read_settings(is_shared: bool = False, megabytes: int | None = None) -> None:
    global MAX_MEGABYTES, MAX_MODEL_MEGABYTES, MAX_CELLS, MAX_DESIGN_COLUMNS
    global MAX_RUN_SECONDS, MAX_JOB_SECONDS, MAX_MEMORY, MAX_VISITOR_MEMORY, KEEP_SECONDS
    usual = _SHARED_MEGABYTES if is_shared else _PRIVATE_MEGABYTES
    MAX_MEGABYTES = _setting("LINREG_MAX_MEGABYTES") or megabytes or usual
    MAX_MODEL_MEGABYTES = min(MAX_MEGABYTES, 128)
    MAX_CELLS = _setting("LINREG_MAX_CELLS") or 500_000 * max(MAX_MEGABYTES, _SHARED_MEGABYTES)
    MAX_DESIGN_COLUMNS = _setting("LINREG_MAX_DESIGN_COLUMNS") or 2_000

    seconds = _setting("LINREG_MAX_RUN_SECONDS")
    MAX_RUN_SECONDS = seconds or 20
    MAX_JOB_SECONDS = MAX_RUN_SECONDS if is_shared or seconds else math.inf
    KEEP_SECONDS = _setting("LINREG_KEEP_SECONDS") or (3_600 if is_shared else math.inf)

    memory = 3 * _MACHINE_MEGABYTES // 4
    if is_shared:
        memory = min(memory, _SHARED_MEMORY_MEGABYTES)
    MAX_MEMORY = 2**20 * (_setting("LINREG_MAX_MEMORY_MEGABYTES") or memory)
    MAX_VISITOR_MEMORY = MAX_MEMORY // 2 if is_shared else MAX_MEMORY


def _setting(variable: str) -> int:
    """0 where it is not set."""
    return int(os.environ.get(variable, 0))


read_settings()
