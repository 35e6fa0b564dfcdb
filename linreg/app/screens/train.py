import streamlit as st

from linreg.app.jobs import Unfinished
from linreg.app.page import NothingToShow, descend, link_to, open_page
from linreg.app.panels import descent_views, methods, tuning
from linreg.app.waiting import show_unfinished
from linreg.app.widgets import open_tab, plain
from linreg.wording.model import descent_note

study, fitted = open_page("Train")
about = st.container()
settings, results = st.container(key="training").columns([1, 3], gap="large")
with settings:
    tuning.controls(study, fitted)
with results:
    try:
        run = descend(fitted, study.descent)
        if note := descent_note(run.estimate, run.settings.normalize):
            about.info(plain(note))
        tuning.verdict(study, run)
        for tab in open_tab(list(descent_views.TABS), "train_tab"):
            descent_views.TABS[tab](study, fitted, run)
    except Unfinished as error:
        show_unfinished(error)  # The router would show it below the settings column, outside the viewport.
        raise NothingToShow from error
st.subheader("What descent does", anchor=False)
equations, worked = st.columns(2, gap="large")
with equations:
    methods.descent(run)
with worked:
    methods.first_step(run)
link_to("Compare")
