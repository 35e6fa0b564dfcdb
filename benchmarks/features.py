"""Every feature of the Python API, from small tables to large, to show where the time goes."""

import time

import linreg
from benchmarks.fitting import fit
from benchmarks.measure import Result
from benchmarks.tables import SIZES, csv_bytes
from linreg.export.csv_file import to_csv
from linreg.export.formatted import Evaluation
from linreg.export.report import report
from linreg.text import duration


def effects_of_a_curve(frame):
    model = linreg.fit(frame, f"price ~ {' + '.join(frame.columns[1:-1])} + poly(x0, 2) * x1")
    return model.effects(), model.effect("x0", by="x1")


def about_one_house(model, house):
    wanted = model.predict(model.typical)["prediction"].item()
    return model.explain(house), model.solve(model.typical, "x0", wanted), model.comparables(house)


# Each runs once, on a model of its own that has worked nothing out yet.
FEATURES = {
    "fit": lambda model, frame: fit(frame),
    "fit with a dependent column": lambda model, frame: fit(frame.assign(x1=2 * frame["x0"])),
    "fit, penalty by validation": lambda model, frame: linreg.fit(
        frame, "price", model.spec.features, penalty="auto"
    ),
    "fit with a condition, a derived column and weights": lambda model, frame: linreg.fit(
        frame,
        "price",
        [*model.spec.features, "ratio"],
        derive={"ratio": "x0 / x1", "w": "abs(x1)"},
        where="price > 480",
        weights="w",
    ),
    "advised descent": lambda model, frame: model.descend().status,
    "mini-batch descent": lambda model, frame: model.descend(method="minibatch").status,
    "default errors": lambda model, frame: model.coefficients(),
    "joint tests and shares": lambda model, frame: model.tests(),
    "fit with a curve, its effects and band": lambda model, frame: effects_of_a_curve(frame),
    "errors by a column": lambda model, frame: model.errors_by("x0"),
    "diagnostics": lambda model, frame: (model.diagnostics(), model.vif()),
    "validation": lambda model, frame: model.cross_validate(),
    "suggest": lambda model, frame: linreg.suggest(frame, "price"),
    "fit, lasso by validation": lambda model, frame: linreg.fit(
        frame, "price", model.spec.features, penalty=linreg.Lasso()
    ),
    "suggest the most accurate": lambda model, frame: linreg.suggest(frame, "price", flexible=True),
    "explain, solve and find comparables": lambda model, frame: about_one_house(model, frame[:1]),
    "calibrate and predict every row": lambda model, frame: model.predict(frame),
    "save and open": lambda model, frame: linreg.Model.from_json(model.to_json()),
    "report": lambda model, frame: report(
        model, model.descend(), "", [], Evaluation(), model.cross_validate()
    ),
    "write the table as CSV": lambda model, frame: to_csv(frame),
}


def run():
    frames = [linreg.read_table(csv_bytes(*size)).frame for size in SIZES]
    for name, feature in FEATURES.items():
        feature(fit(frames[0]), frames[0])  # Imports are not the feature's cost.
        times = []
        for frame in frames:
            model, start = fit(frame), time.perf_counter()
            feature(model, frame)
            times.append(duration(time.perf_counter() - start))
        yield Result(f"API, four sizes: {name}", " / ".join(times))
