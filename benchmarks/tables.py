"""Tables to time on: correlated features with assorted offsets and scales, as real ones have."""

import numpy as np
import pandas as pd

from linreg.export.csv_file import to_csv

SIZES = [(47, 2), (21_613, 20), (1_000_000, 20), (100_000, 200)]


def numeric_frame(rows, features, seed=0):
    random = np.random.default_rng(seed)
    shared, price, columns = random.normal(size=rows), 500 + random.normal(0, 20, rows), {}
    for j in range(features):
        standard = random.normal(size=rows) + 0.5 * shared
        columns[f"x{j}"] = (standard + random.uniform(0, 8)) * 10.0 ** random.integers(1, 3)
        price += random.normal(0, 10) * standard
    return pd.DataFrame(columns | {"price": price})


def csv_bytes(rows, features, seed=0):
    return to_csv(numeric_frame(rows, features, seed).round(3))
