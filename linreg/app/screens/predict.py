from linreg.app.page import link_to, open_page, profile
from linreg.app.panels import many_houses, one_house
from linreg.app.widgets import open_tab

study, fitted = open_page("Predict")
profile(fitted)  # Calibrating reads the rows, so do it under the spinner.
for tab in open_tab(["One at a time", "Many at once"], "predict_tab"):
    (one_house if tab == "One at a time" else many_houses).panel(study, fitted)
link_to("Export")
