"""How fast files are read."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.measure import Result, best_seconds, duration, within
from linreg.reading import read_table


def clean_csv(rows: int) -> bytes:
    random = np.random.default_rng(0)
    columns = {f"x{at}": random.normal(500, 100, rows).round(4) for at in range(14)}
    columns |= {f"count{at}": random.integers(0, 5_000, rows) for at in range(4)}
    columns["town"] = random.choice(["Ames", "Boone", "Des Moines"], rows)
    file = io.BytesIO()
    pa.csv.write_csv(pa.table(columns), file, pa.csv.WriteOptions(quoting_style="none"))
    return file.getvalue()


def money_csv(rows: int) -> bytes:
    amounts = np.random.default_rng(0).uniform(1_000, 2_000_000, rows)
    return ("id,price\n" + "".join(f'{at},"${amount:,.2f}"\n' for at, amount in enumerate(amounts))).encode()


def run() -> Iterator[Result]:
    data = clean_csv(1_000_000)
    ours = best_seconds(lambda: read_table(data), 7)
    bare = best_seconds(lambda: pd.read_csv(io.BytesIO(data)), 7)
    yield within(f"Read a clean {len(data) / 1e6:.0f} MB CSV, against pandas.read_csv", ours, bare)

    quarter, whole = (best_seconds(partial(read_table, money_csv(rows)), 3) for rows in (250_000, 1_000_000))
    measured = (
        f"{whole / quarter:.1f}x the time for 4x the rows ({duration(whole)} against {duration(quarter)})"
    )
    yield Result("Read 1,000,000 cells like $1,234.50", measured)
