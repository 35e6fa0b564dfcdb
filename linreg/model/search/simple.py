"""The simple model: forward selection over columns, logs and categories, for the target and for its log."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from linreg import limits
from linreg.effort import overseer
from linreg.errors import DataError
from linreg.model.fitting import train
from linreg.model.group_kinds import is_measurement, is_repeated_entity
from linreg.model.rows import training_rows
from linreg.model.search.candidates import TOO_WEAK, forms_of, is_category, may_explode, within_budget
from linreg.model.search.imputation import impute_by_regression
from linreg.model.search.trial import Comparison, Search, Skipped, Trial, once_prepared
from linreg.model.spec import FIND, Spec
from linreg.model.structure import Structure, encode_values
from linreg.model.training import Training
from linreg.preparing.columns import kind_of, numbers
from linreg.preparing.recipe import prepare
from linreg.solvers.dependence import prediction_weights
from linreg.solvers.passes import one_blas_thread
from linreg.solvers.problem import Problem
from linreg.solvers.summary import central_shift, products_by_group
from linreg.stats.fold_sums import by_fold
from linreg.stats.folds import FOLDS
from linreg.stats.residuals import Misses, measure, on_shared_rows, own_units
from linreg.stats.selection import Candidate, select, weights_of
from linreg.stats.togetherness import estimate_intraclass_correlation
from linreg.stats.validation import predictions_by_fold
from linreg.terms import Feature, Log, as_term

_MOST_WIDTH = 800
_MIN_GROUP_CORRELATION = 0.02  # Weaker groups affect standard errors, but a prediction error by under 1%.
_NOTABLE_MISSING_FRACTION = 0.05


@dataclass(frozen=True)
class _Outcome:
    spec: Spec
    features_by_fold: dict[int, list[Feature]]  # Each from a search of its own that never saw that fold.


@one_blas_thread()
def search_simple(trial: Trial, rival: Spec | None) -> tuple[Search, Trial]:
    """And the trial with the duplicates, groups or times that the rows turned out to have."""
    forms, skipped = _forms(trial)
    outcome = _best_outcome(trial, forms)
    training = train(trial.some, outcome.spec)
    structure = _for_folds(training)
    first_trial, trial = trial, trial.arranged(structure)
    if structure.for_folds != Structure() or trial.some is not first_trial.some:
        # Shuffled folds were too kind, so search again with the right ones.
        forms, skipped = _forms(trial)
        outcome = _best_outcome(trial, forms)
        training = train(trial.some, outcome.spec, trial.structure)

    spec = replace(trial.start, target=outcome.spec.target, features=outcome.spec.features)
    held_out = trial.predict_folds(
        lambda fold: trial.fit_rows(
            spec.target, outcome.features_by_fold[fold], trial.get_training_rows(fold)
        ),
        trial.folds.tested,
    )
    if np.isnan(held_out).all():
        raise DataError("No held-out row can be predicted from the others. Pick features by hand.")
    tried_names = dict.fromkeys(as_term(form).inputs[0] for form in forms)
    found = Search(
        spec,
        measure(trial.actual, held_out),
        held_out,
        _steps(training, trial.seed),
        skipped,
        trial.is_sampled,
        incomplete_columns=tuple(
            name
            for name in tried_names
            if name not in spec.main_terms and trial.some[name].isna().mean() >= _NOTABLE_MISSING_FRACTION
        ),
    )
    is_the_same = rival is None or (rival.target, set(rival.features)) == (spec.target, set(spec.features))
    best = found if rival is None or is_the_same else _against(rival, found, trial)
    return replace(best, structure=structure), trial


def _refit_without_ids(training: Training) -> Training:
    """Return the fit without a numbered group that the search took for a measurement; else `training`."""
    spec = training.estimate.spec
    if spec.group is not FIND or training.structure.group:
        return training
    names = [
        name
        for name in spec.main_terms.keys() - training.categories
        if kind_of(values := training.cells(name)) == "number"
        and not is_measurement(values, [training.actual])
    ]
    rest = spec.without(names)
    if names and rest.features and (refitted := train(training.frame, rest)).structure.group in names:
        return refitted
    return training


def _for_folds(training: Training) -> Structure:
    """A panel is tested on later rows, even if shuffled folds favoured a level for each year."""
    training = _refit_without_ids(training)
    drift = training.structure.drift
    if drift and drift.along in training.categories:
        rest = training.estimate.spec.without([drift.along])
        training = train(training.frame, rest) if rest.features else training
    structure = training.structure
    if structure.group and training.estimate.spec.group is FIND and not (structure.drift or structure.entity):
        codes = training.codes(structure.group)
        if estimate_intraclass_correlation(training.weighted_residuals, codes) < _MIN_GROUP_CORRELATION:
            return replace(structure, group=None)
    return structure


def _against(rival: Spec, found: Search, trial: Trial) -> Search:
    try:
        other = train(trial.some, once_prepared(rival), trial.structure)
    except DataError:
        return found
    used, theirs = np.arange(len(trial.some))[other.dataset.frame_rows()], np.full(len(trial.some), np.nan)
    fits = other.held_out(min(trial.fold_count, len(used)), trial.seed, trial.arrangement.subset(used))
    theirs[used] = own_units(fits, rival.log_target)
    if np.isnan(found.held_out + theirs).all():
        return found
    ours_missed, they_missed = on_shared_rows(trial.actual, found.held_out, theirs)
    is_leaky = other.leaks or not set(rival.uses).isdisjoint(trial.recipe.using(rival.target_column))
    if is_leaky or ours_missed.mae * ours_missed.rmse < they_missed.mae * they_missed.rmse:
        return replace(found, comparison=Comparison(ours_missed, they_missed))
    return Search(
        rival,
        measure(trial.actual, theirs),
        theirs,
        _steps(other, trial.seed),
        found.skipped,
        trial.is_sampled,
        Comparison(they_missed, ours_missed),
        is_rival=True,
        is_selected=False,
    )


def _forms(trial: Trial) -> tuple[list[Feature], Skipped]:
    whole, some, target = trial.whole, trial.some, trial.start.target_column
    others, skipped = [name for name in whole.columns if name != target], trial.with_leaks(trial.unusable())
    usable = {name: forms_of(whole[name], some[name]) for name in others if name not in skipped}
    skipped |= {name: "too few or too many values" for name, forms in usable.items() if not forms}
    for name, candidates in usable.items():
        if any(is_category(form, some) for form in candidates) and _has_new_levels(trial, name):
            usable[name] = [form for form in candidates if not is_category(form, some)]
            skipped |= {} if usable[name] else {name: "new rows will have new values"}
    group = trial.structure.for_folds.group
    if group and group in usable and any(usable[name] for name in usable.keys() - {group}):
        usable[group], skipped[group] = [], "the group"
    budget = min(_MOST_WIDTH, limits.MAX_DESIGN_COLUMNS - 1)
    forms = within_budget([form for forms in usable.values() for form in forms], some, target, budget)
    tried = {as_term(form).inputs[0] for form in forms}
    skipped |= {name: TOO_WEAK for name in others if name not in {*tried, *skipped}}
    if not forms:
        raise DataError(f"No column is left to try among the {len(others)}. Pick features by hand.")
    return forms, skipped


def _has_new_levels(trial: Trial, name: str) -> bool:
    """Return whether most rows to predict will have a level of this column that training lacks."""
    if trial.start.group is FIND and is_repeated_entity(trial.some, name, trial.start.target_column):
        return True
    codes, folds = encode_values(trial.some[name]), trial.folds
    is_new = [
        ~np.isin(codes[folds.rows([fold])], codes[trial.get_training_rows(fold)]) for fold in folds.tested
    ]
    return bool(np.concatenate(is_new).mean() > 0.5)


def _best_outcome(trial: Trial, forms: list[Feature]) -> _Outcome:
    """Search on all folds for the answer, and again without each fold to learn how good such an answer is."""
    some, start, targets, folds = trial.some, once_prepared(trial.start), trial.targets, trial.folds
    # Each form gets a copy of its column, since one design cannot read a column both as a number
    # and as a category.
    everything = [*forms, *targets]
    sources = [as_term(form).inputs[0] for form in everything]
    imputed = impute_by_regression(some, [as_term(form).inputs[0] for form in forms])
    copies = {
        str(at): _fill_with_mode(some[name]) if is_category(form, some) else imputed.get(name, some[name])
        for at, (name, form) in enumerate(zip(sources, everything, strict=True))
    }
    *terms, last = (as_term(form).renamed(lambda _, at=at: str(at)) for at, form in enumerate(everything))  # type: ignore[misc]
    spec = Spec(last if isinstance(last, Log) else last.inputs[0], tuple(terms), missing="median")
    if start.weights is not None:
        copies["weights"], spec = some[start.weights], replace(spec, weights="weights")
    dataset = training_rows(prepare(pd.DataFrame(copies, copy=False)), spec).dataset
    shift = central_shift(dataset.bare)
    products = products_by_group(dataset, shift, folds.of_row)

    places = [
        slice(stretch.features.start + 1, stretch.features.stop + 1) for stretch in dataset.design.stretches
    ]
    candidates = [
        Candidate(place, some[name].notna().to_numpy(), name)
        for place, name in zip(places, sources, strict=False)
    ]
    form_at = {candidate.columns.start: form for candidate, form in zip(candidates, forms, strict=False)}
    actual, outcomes = numbers(some[start.target_column]).astype(float), []
    for y, target in enumerate(overseer().steps(targets), dataset.width - len(targets)):
        is_log = isinstance(target, Log)
        safe = [
            c
            for c, form in zip(candidates, forms, strict=False)
            if not (is_log and may_explode(form, some[c.source]))
        ]
        if not safe:
            continue
        weights = np.full((folds.count, dataset.width), np.nan)
        features_by_fold = {}
        for tested in overseer().steps(folds.tested):
            seen = products[folds.training(tested)]
            chosen = select(seen, y, safe)
            weights[tested] = weights_of(seen.sum(axis=0), y, chosen)
            features_by_fold[tested] = [form_at[candidate.columns.start] for candidate in chosen]
        held_out = own_units(predictions_by_fold(dataset, shift, weights[:, :-1], folds) + shift[y], is_log)
        features = tuple(form_at[candidate.columns.start] for candidate in select(products, y, safe))
        outcome = _Outcome(replace(start, target=target, features=features), features_by_fold)
        outcomes.append((measure(actual, held_out).mae, outcome))
    return min(outcomes, key=lambda pair: pair[0])[1]


def _fill_with_mode(values: pd.Series) -> pd.Series:
    """A category's gaps take its commonest level, so that all forms are tried on all rows."""
    return values.fillna(values.mode().iloc[0]) if values.hasnans else values


def _steps(training: Training, seed: int) -> dict[str, Misses]:
    """The validated misses with no term, and then with each in turn.

    These folds chose the terms, so they flatter.
    """
    estimate, dataset = training.estimate, training.dataset
    folds = training.arrangement.folds(min(FOLDS, dataset.count), seed)
    sums = by_fold(dataset, estimate.shift, folds)
    ends = [0, *(stretch.features.stop for stretch in estimate.design.stretches)]
    weights = np.full((folds.count, len(ends), dataset.width - 1), np.nan)
    for tested in folds.tested:
        summary, weights[tested] = sums.training(tested), 0
        for step, end in enumerate(ends):
            form = estimate.problem.form.for_predicting(slice(end))
            weights[tested, step, : end + 1] = prediction_weights(
                Problem(summary.keeping(range(end)), form, estimate.problem.penalty)
            )
    fits = predictions_by_fold(dataset, estimate.shift, weights, folds) + estimate.shift[-1]
    by_term = {
        id(term): str(feature)
        for term, feature in zip(estimate.design.terms, estimate.spec.features, strict=True)
    }
    names = ["", *(by_term[id(stretch.term)] for stretch in estimate.design.stretches)]
    return {name: training.misses_of(fit) for name, fit in zip(names, fits, strict=True)}
