"""A table's columns at a glance."""

import numpy as np
import pandas as pd

from linreg.preparing.columns import Kind, kind_of, numbers, writer_for
from linreg.preparing.levels import level_label
from linreg.preparing.names import is_code
from linreg.preparing.roles import why_unusable
from linreg.preparing.sampling import some_rows
from linreg.text import listed, number

_BARS = 16


def column_table(frame: pd.DataFrame) -> pd.DataFrame:
    """Each column's type, range, mean, median, standard deviation, missing count and distribution."""
    return pd.DataFrame([_describe(cells) for _, cells in frame.items()])


def _describe(series: pd.Series) -> dict[str, object]:
    kind, missing = kind_of(series), int(series.isna().sum())
    present = series.dropna() if missing else series
    # The shape of a distribution shows in a sample; its range and gaps are counted in full.
    some = present.iloc[some_rows(len(present), 50_000)]
    if present.empty:
        extent, bars = "", np.zeros(0, int)
    elif kind == "category":
        counts = some.value_counts()
        extent, bars = (
            listed([level_label(value)[:30] for value in counts.index[:3]]),
            counts.head(_BARS).to_numpy(),
        )
        extent = f"{present.nunique():,} values, most often {extent}"
    else:
        low, high = present.min(), present.max()
        extent = " to ".join(map(writer_for(series.name), (low, high)))
        values = numbers(some.astype("int64") if kind == "date" else some).astype(float)
        # With fewer values than bars, some bars could never fill and would look like gaps in the data.
        count = min(_BARS, len(np.unique(values[:2_000])))
        bars = np.histogram((values - values.min()) / (np.ptp(values) or 1), count, (0, 1))[0]
    shown = "yes/no" if pd.api.types.is_bool_dtype(series) else {"category": "text"}.get(kind, kind)
    return {
        "column": series.name,
        "type": shown,
        "range": extent,
        **_middle_and_spread(present, kind),
        "missing": missing,
        "distribution": bars.tolist(),
        "note": why_unusable(series) or "",
    }


def _middle_and_spread(present: pd.Series, kind: Kind) -> dict[str, str]:
    texts = dict.fromkeys(["mean", "median", "standard deviation"], "")
    if kind != "number" or present.empty or is_code(present.name):
        return texts
    values = pd.Series(numbers(present), dtype=float)
    with np.errstate(all="ignore"):
        return dict(zip(texts, map(number, (values.mean(), values.median(), values.std())), strict=True))
