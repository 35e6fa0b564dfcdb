"""An experiment on a public table, to and from the page's address."""

import json
from collections.abc import Mapping
from dataclasses import replace

from linreg.app import sources
from linreg.app.history import Choice
from linreg.app.shelf import Shelf
from linreg.app.study import Study, start_study
from linreg.app.workspace import Workspace
from linreg.descent.run import Descent
from linreg.errors import DataError
from linreg.model.spec import Spec
from linreg.storage.choices import from_values, to_values

_MOST_CHARACTERS = 2_500  # Encoded, this stays under the 8 KB that proxies allow.
_DEFAULTS = to_values(Spec("", ()), Descent())
# By page: the keys of its `st.tabs`, which are also their query keys.
_TAB_KEYS = {
    "Features": ("features_tab",),
    "Train": ("train_tab",),
    "Evaluate": ("evaluate_tab",),
    "Predict": ("predict_tab", "house_tab"),
}


def to_query(study: Study) -> dict[str, str]:
    """Empty for an upload: nothing of a visitor's own goes into an address."""
    if not (study.source.link and study.spec):
        return {}
    values = to_values(study.fitted.model.spec if study.fitted else study.spec, study.descent)
    query = {
        name: json.dumps(value, separators=(",", ":"))
        for name, value in values.items()
        if value != _DEFAULTS[name]
    }
    return {"data": study.source.link, **query} if sum(map(len, query.values())) <= _MOST_CHARACTERS else {}


def restore_page_tabs(space: Workspace, page_title: str, query: Mapping[str, str]) -> None:
    """Select the tabs of the page that a link names. Where it names none, the first tab opens."""
    if "data" in query:
        space.views.update({key: query.get(key) for key in _TAB_KEYS.get(page_title, ())})


def update_address(space: Workspace, page_title: str) -> None:
    study, before = space.study, space.address
    query = to_query(study)
    tabs = {key: title for key in _TAB_KEYS.get(page_title, ()) if (title := space.views.get(key))}
    space.address = query and query | tabs
    if study.data and not space.address and before and before["data"] == study.data.file.public:
        cause = "how the file is read" if study.reading else "so many choices"
        space.messages.append(
            f"An address cannot hold {cause}, so it no longer opens this experiment. To share it, use the "
            "model file on the Export page."
        )


def new_workspace(shelf: Shelf, query: Mapping[str, str]) -> Workspace:
    """What the link names or, without one, what this visitor last looked at."""
    messages, wanted = [], query.get("data")
    try:
        owner = sources.owner()
    except DataError as error:
        owner = None
        messages.append(f"The host's file could not be read. {error}")
    source = sources.sample(wanted) if wanted in sources.SAMPLES else owner or sources.sample("king-county")
    latest = next(iter(shelf), None)
    study = latest if latest and wanted != source.link else shelf.of_public(source)
    space = Workspace(shelf, study, messages=messages)
    space.acquire_study()
    if wanted and not _apply(query, space.study):
        messages.append("The link is damaged or names other data, so it was not followed.")
    return space


def _apply(query: Mapping[str, str], study: Study) -> bool:
    """Apply the link to `study`. What it omits has its default, whatever `study` held before."""
    if query["data"] != study.source.link:
        return False
    initial = start_study(study.source)
    if not initial.spec:
        return False
    try:
        given = {name: json.loads(text) for name, text in query.items() if name in _DEFAULTS}
        values = (_DEFAULTS if "features" in given else to_values(initial.spec, initial.descent)) | given
        spec, descent = from_values(values)
        if study.data:
            spec = study.data.applying(spec)
    except ValueError, TypeError, RecursionError:
        return False
    if not study.can_run(descent):
        return False
    if study.data and spec != study.spec:
        others = spec.without([spec.target_column]).features
        choice = Choice(replace(spec, features=others))
        if study.fitted or study.history.undos:
            study.take(choice)
        else:
            study.history.present = choice
    study.descent = descent
    return True
