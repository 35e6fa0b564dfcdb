"""The most accurate model: a smooth term for each column that matters, and the pairs in the residuals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from linreg.effort import overseer
from linreg.model.group_kinds import has_group_level_column
from linreg.model.search.sketch import Sketch
from linreg.model.search.smooth_forms import smooth_forms
from linreg.model.search.trial import Comparison, Search, Trial
from linreg.model.spec import FIND
from linreg.model.training import Training
from linreg.solvers.passes import one_blas_thread
from linreg.stats.residuals import measure, on_shared_rows
from linreg.terms import Category, Feature, Interaction, as_term

_ENOUGH_TESTED = 2_000  # Rows. Further folds would hardly sharpen the error.
_CLEARLY_WORSE = 1.03
_MIN_T_STATISTIC = 2


@one_blas_thread()
def search_flexible(trial: Trial, simple: Search) -> Search:
    """Each tested fold is predicted by a search that never saw it. `simple` stands unless it is beaten."""
    terms, skipped = smooth_forms(trial)
    structure = simple.structure
    if trial.start.group is FIND and Category(str(structure.group), pooled=True) in terms:
        assert structure.group
        # Columns that describe whole groups serve to predict new ones. Otherwise the model learns each group.
        if (
            structure.has_fixed_groups
            or structure.drift
            or not has_group_level_column(trial.some, structure.group, trial.start.target_column)
        ):
            structure = replace(structure, has_fixed_groups=True)
        else:
            structure = replace(structure, entity=structure.group)
        trial = replace(trial, structure=replace(structure, duplicates=trial.structure.duplicates))
    folds, actual = trial.folds, trial.actual
    sizes = np.cumsum(np.bincount(folds.of_row)[folds.tested][::-1])
    tested = folds.tested[::-1][: int(np.searchsorted(sizes, _ENOUGH_TESTED)) + 1]
    with overseer().part(0.3):
        sketch = Sketch(trial, terms, tested)
    select_features = cache(sketch.select_features)

    def fit_fold(target: Feature, fold: int) -> Training | None:
        return trial.fit_rows(target, select_features(target, fold), trial.get_training_rows(fold))

    with overseer().part(0.65):
        by_target = {
            target: trial.predict_folds(partial(fit_fold, target), tested)
            for target in overseer().steps(sketch.contenders)
        }
    by_target = {
        key: value for key, value in by_target.items() if not np.isnan(value + simple.held_out).all()
    }
    if not by_target:
        return replace(simple, comparison=None, is_rival=True)
    target = min(by_target, key=lambda target: measure(actual, by_target[target]).mae)
    held_out = by_target[target]
    # With one tested fold, the rows are so many that one fold more would change little.
    features = select_features(target, None if len(tested) > 1 else tested[0])
    misses = measure(actual, held_out)
    steps = {
        "": simple.steps[""],
        "a rough term for each column": measure(actual, sketch.held_out[target]),
        "in full, with any pairs": misses,
    }
    spec = replace(trial.start, target=target, features=tuple(features))
    best = Search(spec, misses, held_out, steps, skipped, trial.is_sampled, structure=structure)
    best = _choose_over_simple(trial, best, simple)

    def fit_linear_fold(fold: int) -> Training | None:
        linear_features = _linearize_features(select_features(target, fold))
        return trial.fit_rows(trial.start.target_column, linear_features, trial.get_training_rows(fold))

    with overseer().part(0.05):
        linear_held_out = trial.predict_folds(fit_linear_fold, tested)
    if not _is_clearly_better(actual, linear_held_out, np.where(np.isnan(held_out), np.nan, best.held_out)):
        return best
    linear_misses = measure(actual, linear_held_out)
    return Search(
        replace(spec, target=spec.target_column, features=_linearize_features(features)),
        linear_misses,
        linear_held_out,
        {"": simple.steps[""], "a linear term for each column": linear_misses},
        skipped,
        trial.is_sampled,
        Comparison(*on_shared_rows(actual, linear_held_out, simple.held_out)),
        structure=structure,
    )


def _choose_over_simple(trial: Trial, flexible: Search, simple: Search) -> Search:
    errors, simple_errors = on_shared_rows(trial.actual, flexible.held_out, simple.held_out)
    is_behind = errors.mae > simple_errors.mae and not errors.median_error <= simple_errors.median_error
    # Held-out groups cannot show what the effect of each adds for rows of a known one.
    has_group_effects = Category(str(trial.structure.for_folds.group), pooled=True) in flexible.spec.features
    if (is_behind and not has_group_effects) or errors.mae > _CLEARLY_WORSE * simple_errors.mae:
        return replace(simple, comparison=Comparison(simple_errors, errors), is_rival=True)
    return replace(flexible, comparison=Comparison(errors, simple_errors))


def _linearize_features(features: Sequence[Feature]) -> tuple[Feature, ...]:
    """Return the plain least-squares terms of the same columns."""
    terms = (as_term(feature) for feature in features if not isinstance(feature, Interaction))
    return tuple(
        Category(name) if isinstance(term, Category) else name for term in terms for name in term.inputs
    )


def _is_clearly_better(actual: np.ndarray, predictions: np.ndarray, others: np.ndarray) -> bool:
    """Return whether `predictions` cover most rows and have a clearly lower MAE, by a paired t test."""
    is_shared = ~np.isnan(predictions + others)
    if 2 * np.count_nonzero(is_shared) <= np.count_nonzero(~np.isnan(others)):
        return False
    errors, other_errors = (np.abs(each - actual)[is_shared] for each in (predictions, others))
    gains = other_errors - errors
    return bool(
        other_errors.mean() > _CLEARLY_WORSE * errors.mean()
        and gains.mean() * np.sqrt(len(gains)) > _MIN_T_STATISTIC * gains.std()
    )
