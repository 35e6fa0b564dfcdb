"""Categories with many levels."""

import numpy as np
import pyfixest

import linreg
from benchmarks.measure import best_seconds, faster, within
from benchmarks.tables import numeric_frame


def with_areas(rows, areas):
    frame, random = numeric_frame(rows, 10), np.random.default_rng(1)
    area, year = random.integers(0, areas, rows), random.integers(2000, 2020, rows)
    price = frame["price"] + random.normal(0, 30, areas)[area] + 2 * (year - 2000)
    return frame.assign(price=price, area=area, year=year), " + ".join(frame.columns.drop("price"))


def absorbed():
    frame, numbers = with_areas(1_000_000, 20_000)

    def ours():
        formula = f"price ~ {numbers} + category(area) + category(year)"
        return linreg.fit(frame, formula, group="area").coefficients()["std_error"]

    def theirs():
        return pyfixest.feols(f"price ~ {numbers} | area + year", frame, vcov={"CRV1": "area"}).se()

    np.testing.assert_allclose(ours()[theirs().index], theirs(), rtol=1e-6)
    job = "1,000,000 × 10 with 20,000 areas, 20 years and errors clustered by area: pyfixest"
    return faster(job, best_seconds(ours, 9), best_seconds(theirs, 9))


def seconds_with(levels):
    frame, numbers = with_areas(200_000, levels)
    return best_seconds(lambda: linreg.fit(frame, f"price ~ {numbers} + category(area)").coefficients(), 9)


def run():
    yield absorbed()
    yield within(
        "Fit and default errors, 200,000 × 10 with 450 levels against 45",
        seconds_with(450),
        seconds_with(45),
    )
