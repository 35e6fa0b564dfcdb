"""Named houses, priced side by side by the present model."""

import pandas as pd
import streamlit as st

from linreg.app.grids import table
from linreg.app.study import MOST_PINS, Study
from linreg.app.widgets import asking, plain
from linreg.errors import DataError
from linreg.export.formatted import scenario_table
from linreg.export.valuation import Appraisal
from linreg.text import distinct

_LONGEST_NAME = 40


def tab(study: Study, appraisal: Appraisal) -> None:
    def keep(text: str) -> None:
        name = " ".join(text.split())[:_LONGEST_NAME]
        if not name or name in study.scenarios:
            raise DataError("Each scenario needs a name of its own.")
        if len(study.scenarios) >= MOST_PINS:
            raise DataError(f"Up to {MOST_PINS} scenarios fit side by side. Remove one first.")
        study.scenarios[name] = study.house

    def remove(name: str) -> None:
        study.scenarios.pop(name, None)

    asking("scenario", {"Name these inputs": "As it stands"}, "Keep", keep)
    if not study.scenarios:
        st.caption("Keep these inputs under a name, change some, and see the two side by side.")
        return
    model, cases = appraisal.model, dict(study.scenarios)
    if study.house not in cases.values():
        cases[distinct([*cases, "now"])[-1]] = study.house
    houses = pd.DataFrame([case.inputs(model, study.data) for case in cases.values()], list(cases))
    predictions = model.predict(houses, appraisal.level, appraisal.interval)
    table(scenario_table(houses, predictions, model.spec.target_column, appraisal.level), height="content")
    for name, note in predictions["note"].items():
        if note:
            st.caption(plain(f"{name}: {note}"))
    for place, (name, case) in enumerate(study.scenarios.items()):
        with st.container(horizontal=True):
            label, is_shown = plain(f"Go back to {name}"), case == study.house
            st.button(
                label, f"scenario_{place}", on_click=setattr, args=(study, "house", case), disabled=is_shown
            )
            st.button("Remove", f"remove_scenario_{place}", on_click=remove, args=(name,))
