"""What is done once, when the server starts."""

import asyncio
import gc
import importlib
import logging
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from threadpoolctl import threadpool_limits

from linreg import limits
from linreg.app import internals, panels
from linreg.app.hosting.host import HOST
from linreg.charts.base import figure, line

_NEW_OBJECTS_PER_COLLECTION = 10_000  # At the usual 2,000, most of a page's objects live through one.


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    limits.read_settings()  # By now Streamlit has copied a host's secrets into the environment.
    internals.keep_uploads_off_the_disk()
    internals.skip_collecting_after_runs()
    _load_all_code()
    # A collection stops every page, so the code is exempted. No visitor is here yet to be exempted too.
    gc.collect()
    gc.freeze()
    gc.set_threshold(_NEW_OBJECTS_PER_COLLECTION)
    # Visitors already run side by side, and idle BLAS threads would spin on their cores.
    with threadpool_limits(1, "blas"):
        sweeping = asyncio.create_task(_keep_sweeping())
        yield
        sweeping.cancel()


def _load_all_code() -> None:
    for module in pkgutil.walk_packages(panels.__path__, f"{panels.__name__}."):
        importlib.import_module(module.name)
    for name in ("app.router", "export.report", "export.script", "storage.file"):
        importlib.import_module(f"linreg.{name}")
    figure([line([0], [0], "")]).to_json()  # Plotly loads its parts as they are used.


async def _keep_sweeping() -> None:
    while True:
        await asyncio.sleep(1)
        try:
            await asyncio.to_thread(HOST.sweep)
        except Exception:  # One failure must not leave the memory uncollected for good.
            logging.getLogger(__name__).exception("Sweeping failed")
