"""`fit` and `compare`."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Literal

import numpy as np
import pandas as pd

from linreg.api.arguments import ColumnChoice, about_rows, check_frame
from linreg.api.model import Model
from linreg.effort import overseer
from linreg.errors import DataError
from linreg.model.findings import Unfittable
from linreg.model.fitting import train
from linreg.model.spec import FIND, Missing, Spec
from linreg.model.training import Training
from linreg.options import parse_boolean
from linreg.preparing.recipe import namer
from linreg.several import several
from linreg.solvers.penalties import Penalty
from linreg.stats.folds import FOLDS
from linreg.terms import Category, Feature, Interaction
from linreg.terms.formula import parse_formula
from linreg.wording.model import unseen_rows
from linreg.wording.notes import fit_notes


def fit(
    frame: pd.DataFrame,
    target: Feature,
    features: Iterable[Feature] | Feature | None = None,
    *,
    intercept: bool = True,
    penalty: float | Literal["auto"] | Penalty = 0.0,
    missing: Missing = "drop",
    exclude: Iterable[Hashable] = (),
    group: ColumnChoice = FIND,
    time: ColumnChoice = FIND,
    derive: Mapping[str, str] | None = None,
    where: str | None = None,
    weights: str | None = None,
) -> Model:
    """Solve the normal equation for `target` on `features`, or for a formula given in place of both.

    penalty: `Ridge()` or `Lasso()`. A number, or "auto" to choose it by validation, stands for ridge.
    missing: "drop" leaves out a row with a gap; "median" fills gaps in number features.
    exclude: index labels of rows to leave out.
    group, time: the columns by which rows belong together or follow each other. Left out, they are
        looked for in the table; None turns either off.
    derive: new columns by name, such as {"per_room": "size / rooms"}. New houses get them too.
    where: the condition that a row must meet, such as "price > 1000 and kind in ['A', 'B']".
    weights: the column that holds each row's precision weight.
    """
    intercept = parse_boolean("intercept", intercept)
    labels = tuple(pd.Index(several(exclude), tupleize_cols=False).tolist())  # As Python's own types.
    preparation = about_rows(group, time, derive, where, weights)
    if features is None:
        check_frame(frame, "fit")
        if not isinstance(target, str):
            raise DataError('Give the features too, or a formula such as "price ~ size + age".')
        formula = parse_formula(target, namer(frame, preparation["derive"]))
        target, features, intercept = formula.target, formula.features, intercept and formula.intercept
    options = intercept, Penalty.of(penalty), missing, labels
    return fit_spec(frame, Spec(target, several(features), *options, **preparation))


def fit_spec(frame: pd.DataFrame, spec: Spec) -> Model:
    check_frame(frame, "fit")
    with explaining():
        return Model(train(frame, spec))


@contextmanager
def explaining() -> Iterator[None]:
    try:
        yield
    except Unfittable as refusal:
        raise DataError(" ".join([str(refusal), *fit_notes(refusal.findings)])) from None


def compare(models: Mapping[str, Model], folds: int = FOLDS, seed: int = 0) -> pd.DataFrame:
    """Refit models of one table and target on the rows they all use, and validate them on the same folds."""
    if not (isinstance(models, Mapping) and all(isinstance(model, Model) for model in models.values())):
        raise DataError('compare takes a dict of names to models, such as {"small": one, "large": other}.')
    trainings = {name: model.training for name, model in models.items() if model.training}
    if len(trainings) < len(models):
        raise DataError("compare needs the training rows, which a model file does not hold.")
    targets = [training.target_cells for training in trainings.values()]
    if not targets or not all(map(targets[0].equals, targets)):
        raise DataError("Only models of the same table and target can be compared.")
    votes = np.zeros(len(targets[0]), int)
    for training in trainings.values():
        votes[training.dataset.frame_rows()] += 1
    unshared = tuple(np.flatnonzero(votes < len(trainings)).tolist())
    if len(unshared) == len(votes):
        raise DataError("These models have no row in common, so they cannot be validated on the same ones.")
    for name, training in trainings.items():
        if training.dataset.count > len(votes) - len(unshared):
            frame = training.table.reset_index(drop=True)
            spec = training.estimate.spec
            features = tuple(map(_without_baselines, spec.features))  # Their rows may not be shared.
            trainings[name] = train(frame, replace(spec, features=features, exclude=unshared))

    # The strictest folds that any of them needs are fair to all.
    # But a model with a level for each year cannot be tested on later years.
    as_levels = {name for training in trainings.values() for name in training.categories}
    usable = [each for each in trainings.values() if each.structure.for_folds.time not in as_levels]
    strictest = max(usable or trainings.values(), key=_strictness)

    def held_out(training: Training) -> np.ndarray:
        if training is strictest:
            return training.held_out_by(folds, seed)
        return training.held_out(folds, seed, strictest.arrangement)

    results = {
        name: {
            "rows": training.dataset.count,
            "parameters": len(training.estimate.names) + training.estimate.problem.summary.absorbed,
            "training_rmse": training.misses_of(training.residuals.fitted).rmse,
            **asdict(training.misses_of(held_out(training))),
        }
        for name, training in overseer().steps(list(trainings.items()))
    }
    table = pd.DataFrame.from_dict(results, orient="index").rename_axis("model")
    table.attrs["validated_on"] = unseen_rows(strictest.structure)
    return table


def _strictness(training: Training) -> tuple[bool, bool, bool]:
    folds = training.structure.for_folds
    return bool(folds.time), bool(folds.group), bool(folds.duplicates)


def _without_baselines(feature: Feature) -> Feature:
    if isinstance(feature, Interaction):
        return Interaction(_without_baselines(feature.first), _without_baselines(feature.second))
    return replace(feature, baseline=None) if isinstance(feature, Category) else feature
