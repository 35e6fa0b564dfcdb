"""`suggest`."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, asdict, dataclass, field, replace

import pandas as pd

from linreg.api.arguments import ColumnChoice, about_rows, check_frame
from linreg.api.fitting import explaining, fit_spec
from linreg.api.model import Model
from linreg.effort import overseer
from linreg.model.opening import opening_features
from linreg.model.search.flexible import search_flexible
from linreg.model.search.simple import search_simple
from linreg.model.search.trial import Search, trial_of
from linreg.model.spec import FIND, Spec
from linreg.options import parse_boolean
from linreg.preparing.columns import kind_of
from linreg.preparing.levels import are_blank
from linreg.preparing.recipe import namer, prepare
from linreg.several import several
from linreg.solvers.arguments import check_seed
from linreg.solvers.penalties import NoPenalty
from linreg.stats.leaks import Leak
from linreg.stats.residuals import Misses
from linreg.terms import Feature, as_term
from linreg.wording.notes import leak_reason
from linreg.wording.search import flexible_notes, search_notes


@dataclass(frozen=True)
class Suggestion:
    target: Feature
    features: list[Feature]
    errors: Misses  # On rows that the search never saw.
    steps: pd.DataFrame  # By term added: validated rmse, mae and median_error, and the share of mae removed.
    skipped: dict[str, str]  # Column -> why it was not tried.
    notes: list[str]
    is_searched: bool  # False where the model that it was set against did better, and is the one suggested.
    simple: Suggestion | None = None  # With flexible=True, the one that it was set against.
    _: KW_ONLY
    spec: Spec = field(repr=False)  # All that `fit_model` fits.
    search: Search = field(repr=False)
    frame: pd.DataFrame = field(repr=False)

    def fit_model(self) -> Model:
        """Fit the suggested model on the table that was searched.

        Returns
        -------
        Model
            With the suggested terms, the options given to `suggest`, and the group and time that the search
            was validated by. If the search picked the terms, its notes and its model file say so.
        """
        model = fit_spec(self.frame, self.spec)
        return replace(model, search_errors=self.errors) if self.search.is_selected else model


def suggest(
    frame: pd.DataFrame,
    target: str,
    seed: int = 0,
    *,
    flexible: bool = False,
    exclude_columns: Iterable[str] | str = (),
    group: ColumnChoice = FIND,
    time: ColumnChoice = FIND,
    derive: Mapping[str, str] | None = None,
    where: str | None = None,
    weights: str | None = None,
) -> Suggestion:
    """Search for a model of `target`. The result's `fit_model()` fits it.

    flexible: the most accurate model, of curves, locations and pooled levels, in place of a simple one.
    exclude_columns: columns that must not become features, nor any column that is derived from them.
    """
    check_frame(frame, "suggest")
    check_seed(seed)
    flexible = parse_boolean("flexible", flexible)
    frame = frame.rename(columns=str)
    start = Spec(as_term(target).inputs[0], (), **about_rows(group, time, derive, where, weights))
    return suggest_instead(frame, start.for_table(frame), seed, flexible, several(exclude_columns))


def suggest_instead(
    frame: pd.DataFrame,
    present: Spec,
    seed: int = 0,
    flexible: bool = False,
    exclude_columns: Iterable[str] = (),
) -> Suggestion:
    """It must beat the present terms or, without any, the ones that the table opens with."""
    frame = frame.copy(deep=False)  # Copy-on-write: later edits to the caller's frame do not reach this one.
    prepared, target = prepare(frame, present.derive, present.where), present.target_column
    names = list(map(namer(frame, present.derive), exclude_columns))
    names += [derived for name in names for derived in prepared.recipe.using(name)]
    excluded = tuple(name for name in dict.fromkeys(names) if name != target)
    rival = present.without(excluded)
    if not rival.features and kind_of(prepared.frame[target]) == "number":
        allowed = replace(prepared, frame=prepared.frame.drop(columns=list(excluded)))
        rival = replace(rival, features=opening_features(allowed, target))

    def make_suggestion(search: Search, notes: list[str]) -> Suggestion:
        return _make_suggestion(search, notes, _complete_spec(search, prepared.frame), frame)

    with explaining():
        with overseer().part(0.2 if flexible else 1):
            found, trial = search_simple(trial_of(prepared, present, seed, excluded), rival)
        simple = make_suggestion(found, search_notes(found))
        if not flexible:
            return simple
        with overseer().part(0.8):
            found = search_flexible(trial, found)
    return replace(make_suggestion(found, flexible_notes(found)), simple=simple)


def _complete_spec(search: Search, frame: pd.DataFrame) -> Spec:
    """Return the spec as it was validated. Its own residuals might not show the same time or entity."""
    spec, structure = search.spec, search.structure
    if search.is_selected:
        spec = replace(spec, intercept=True, penalty=NoPenalty())
    if structure.time and not structure.drift:
        spec = replace(spec, time=structure.time)
    # A group that is given leaves out the rows that lack it.
    if (
        structure.entity
        and structure.entity == structure.group
        and not are_blank(frame[structure.entity]).any()
    ):
        spec = replace(spec, group=structure.entity)
    return spec


def _make_suggestion(found: Search, notes: list[str], spec: Spec, frame: pd.DataFrame) -> Suggestion:
    steps = pd.DataFrame({name or "(no features)": asdict(misses) for name, misses in found.steps.items()}).T
    return Suggestion(
        found.spec.target,
        list(found.spec.features),
        found.misses,
        steps.assign(gain=1 - steps["mae"] / steps["mae"].shift()).rename_axis("term"),
        {
            name: leak_reason(why) if isinstance(why, Leak) else str(why)
            for name, why in found.skipped.items()
        },
        notes,
        not found.is_rival,
        spec=spec,
        search=found,
        frame=frame,
    )
