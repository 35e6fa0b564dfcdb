import streamlit as st

from linreg.app.grids import table
from linreg.app.page import descend, link_to, open_page, view
from linreg.app.panels import methods, tuning
from linreg.app.widgets import chart, lead, plain
from linreg.charts.fit import both_solvers
from linreg.export.formatted import formatted, smooth_term_sways, theta_table
from linreg.text import counted, duration
from linreg.wording.descent import agreement
from linreg.wording.model import exact_solver, smoothing_note

study, fitted = open_page("Compare")
model, run = fitted.model, descend(fitted, study.descent)
lead(agreement(run))
with st.container():
    if run.status != "converged":
        tuning.verdict(study, run)

solver, smooth = exact_solver(model.estimate), model.smooth_thetas
with st.container():
    if smooth:
        sways = smooth_term_sways(model, run)
        title = f"standard deviation of what it adds to {model.spec.target}"
        figure = both_solvers(sways["descent"], sways[solver], title, solver)
        chart(figure, "smooth_terms", "Both solvers' curves, locations and pooled levels, term by term")
        table(formatted(sways, 7))
        st.caption(plain(smoothing_note(model.estimate)))
if len(smooth) < len(model.mu) or not smooth:
    options = {"options": ["Normalised units", "Original units"], "required": True}
    units = view(
        st.segmented_control, "Units", "units", "Normalised units", label_visibility="collapsed", **options
    )
    thetas = (run.theta, model.theta) if units == "Original units" else (run.theta_scaled, model.theta_scaled)
    by_descent, exact = (theta.drop(smooth) for theta in thetas)
    figure = both_solvers(by_descent, exact, f"theta, {units.lower()}", solver)
    chart(figure, "thetas", "Both solvers' theta, term by term")
    st.caption(
        "The table gives theta in original units first: the effect of one unit. "
        "Normalised theta follows: the effect of one standard deviation."
    )
    table(theta_table(model, run))
times = f"Descent took {duration(run.seconds)} for {counted(run.iterations, 'iteration')}."
if model.training:
    times += (
        f" The {solver} took {duration(model.training.solving_seconds)}."
        f" Both start from one pass over the rows, which took {duration(model.training.reading_seconds)}."
    )
st.caption(times)

with st.expander("The two methods"):
    methods.descent(run)
    methods.exact(model.estimate)
link_to("Evaluate", "Now use the model")
