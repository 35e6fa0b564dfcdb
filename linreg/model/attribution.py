"""Each column's share of the gap between two houses' predictions."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd


def shares_of_gap(
    predict: Callable[[pd.DataFrame], np.ndarray],
    start: Mapping[str, object],
    end: Mapping[str, object],
    is_log: bool,
) -> pd.Series:
    """They add up to the gap, and no order of the columns enters them.

    A column's share is the mean of what it adds when it changes first and when it changes last. On the
    scale fitted, where terms join two columns at most, that is its Shapley value.
    """
    changed = [name for name in start if pd.isna(end[name]) or start[name] != end[name]]
    alone = np.eye(len(changed), dtype=bool)
    has_changed = np.vstack([np.zeros(len(changed), bool), np.ones(len(changed), bool), alone, ~alone])
    houses = {name: [value] * len(has_changed) for name, value in start.items()}
    for name, flags in zip(changed, has_changed.T, strict=True):
        houses[name] = [end[name] if flag else start[name] for flag in flags]
    prices = predict(pd.DataFrame(houses))
    fitted = np.log(prices) if is_log else prices
    first, last = np.split(fitted[2:], 2)
    # A mixture of the two houses may have no prediction, where a derived column has no value.
    shares = pd.DataFrame([first - fitted[0], fitted[1] - last], columns=changed).mean().fillna(0)

    gap = fitted[1] - fitted[0]
    sizes = shares.abs() if shares.any() else shares + 1
    shares += (gap - shares.sum()) * sizes / sizes.sum()  # What derived columns of three or more leave over.
    if is_log:  # The same rate turns every share of the log into the target's units.
        shares *= prices[0] * (np.expm1(gap) / gap if gap else 1)
    return shares.reindex(list(start), fill_value=0.0).rename("share").rename_axis("column")
