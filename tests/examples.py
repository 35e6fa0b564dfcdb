"""Made-up tables, and strategies for more."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy.signal import lfilter

from linreg import Category, Curve, Interaction, Location, Log, Polynomial

AWKWARD = ["=1+1", "<b>x</b>", "![a](b)", "Price ($) vs Cost ($)", "a\"b'c"]

EVERY_TERM = [
    Log("size"),
    Polynomial("age", 3),
    Category("rooms", baseline="3"),
    "town",
    "sold",
    "garden",
    Interaction("age", "town"),
    Interaction("garden", Log("size")),
    Interaction("town", "rooms"),
]


def made_up_houses(rows, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": random.lognormal(7.3, 0.35, rows).round(),
            "age": random.integers(0, 90, rows),
            "rooms": random.integers(2, 6, rows),
            "town": random.choice(["Ames", "Boone", "Clive"], rows),
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D"),
            "garden": random.random(rows) < 0.4,
        }
    )
    premium = frame["town"].map({"Ames": 0, "Boone": 0.2, "Clive": 0.5}) - 0.003 * frame["age"]
    return frame.assign(
        price=(300 * frame["size"] ** 0.9 * np.exp(premium + random.normal(0, 0.15, rows))).round()
    )


SMOOTH_TERMS = [
    Curve("size"),
    Curve("age"),
    Curve("sold"),
    Category("street", pooled=True),
    Location("lat", "long"),
    "garden",
    Category("town", pooled=True),
    Interaction(Curve("size", 3), Category("town", pooled=True)),
    Interaction(Location("lat", "long", 5), "garden"),
]


def hills(lat, long):
    return 0.3 * np.sin(12 * lat) * np.cos(8 * long)


def placed_houses(rows, seed=0):
    """With a place, a street and a U-shaped age that all matter, and gaps in the age."""
    frame, random = made_up_houses(rows, seed), np.random.default_rng([seed, 1])
    lat, long = 47 + 0.5 * random.random(rows), -122 + 0.7 * random.random(rows)
    street = random.integers(0, 40, rows)
    streets = np.random.default_rng(7).normal(0, 0.15, 40)
    added = hills(lat, long) + streets[street] + 0.4 * ((frame["age"] - 45) / 45) ** 2
    return frame.assign(
        age=frame["age"].mask(random.random(rows) < 0.05),
        street=[f"street {number}" for number in street],
        lat=lat,
        long=long,
        price=(frame["price"] * np.exp(added)).round(),
    )


def awkward_houses(rows=60):
    """Every name, and every level of the first column, is text that something might interpret."""
    frame = made_up_houses(rows)
    columns = [np.resize(AWKWARD, rows), frame["size"], frame["age"], frame["price"], frame["rooms"]]
    return pd.DataFrame(dict(zip(AWKWARD, columns, strict=True)))


@st.composite
def regressions(draw, most_features=5):
    """A frame of correlated features on assorted scales, with a noisy linear target y."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, count = draw(st.integers(12, 80)), draw(st.integers(1, most_features))
    standard = random.normal(size=(rows, count)) + draw(st.floats(0, 3)) * random.normal(size=(rows, 1))
    x = (standard + random.normal(0, 3, count)) * 10.0 ** random.integers(-3, 5, count)
    y = 5 + standard @ random.normal(size=count) + random.normal(size=rows)
    return pd.DataFrame(x, columns=[f"x{j}" for j in range(count)]).assign(y=y)


def features_of(frame):
    return [name for name in frame if name != "y"]


def drifting(random, rows, memory):
    return lfilter([1], [1, -memory], random.normal(size=rows + 200))[200:]


def dated(random, rows, memory):
    x, noise = drifting(random, rows, memory), drifting(random, rows, memory)
    return pd.DataFrame({"date": pd.date_range("2000", periods=rows), "x": x, "y": x + noise})


def grouped(random, groups, size):
    member = np.repeat(np.arange(groups), size)
    x, noise = random.normal(size=(2, groups))[:, member] + random.normal(size=(2, len(member)))
    return pd.DataFrame({"shop_id": member + 100, "x": x, "y": x + noise})
