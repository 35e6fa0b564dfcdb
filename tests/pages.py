"""Use the pages without a browser."""

from pathlib import Path

import pandas as pd
from streamlit.testing.v1 import AppTest

import linreg
from linreg.app.page import PAGES
from linreg.app.panels.descent_views import TABS

PANES = {
    "Data": {"read_overrides": [True], "rows": [True], "deriving": [True]},
    "Features": {"forms": [True], "features_tab": ["Correlations", "Scales"]},
    "Train": {"method_settings": [True], "history": [True], "train_tab": list(TABS)[1:]},
    "Evaluate": {
        "levels_0": [True],
        "absorbed_levels": [True],
        "evaluate_tab": [
            "What matters",
            "Effects",
            "Coefficients",
            "Fit and validation",
            "Where it misses",
            "Compare models",
        ],
    },
    "Predict": {
        "house_tab": ["From typical to this", "Comparables", "Scenarios"],
        "predict_tab": ["Many at once"],
    },
}


class App:
    def __init__(self, token=None, **query):
        self.at = AppTest.from_string("from linreg.app.router import main; main()", default_timeout=60)
        self.at.query_params.update(query)
        if token:
            self.at.session_state["token"] = token
        self.opened = {}
        self.run()

    def reloaded(self):
        return App(self.at.session_state["token"], **self.space.address)

    @property
    def space(self):
        return self.at.session_state["workspace"]

    @property
    def study(self):
        return self.space.study

    @property
    def model(self):
        return self.study.fitted.model

    def run(self, **opened):
        self.opened |= opened
        for key, value in self.opened.items():
            self.at.session_state[key] = value
        self.at.run()
        assert not self.at.exception
        return self

    def open(self, title, **opened):
        self.at.switch_page(str(Path(linreg.__file__).parent / f"app/screens/{title.lower()}.py"))
        self.opened = {}
        return self.run(**opened)

    def upload(self, content, name="mine.csv"):
        content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        data = content.encode() if isinstance(content, str) else content
        self.at.file_uploader[0].set_value((name, data, "text/csv"))
        return self.run()

    def widget(self, kind, key):
        return next(w for w in getattr(self.at, kind) if w.key.partition("--")[0] == key)

    def set(self, kind, key, value):
        self.widget(kind, key).set_value(value)
        return self.run()

    def fill(self, key, text):
        """A box in a form, which waits for its button."""
        self.widget("text_input", key).set_value(text)
        return self

    def click(self, label):
        next(button for button in self.at.button if label in button.label.replace("\\", "")).click()
        return self.run()

    def offers(self, label):
        return any(
            label in button.label.replace("\\", "") and not button.disabled for button in self.at.button
        )

    def says(self, kind):
        return (
            " ".join(element.value for element in getattr(self.at, kind))
            .replace("\\", "")
            .replace("\u2060", "")
        )

    def tour(self):
        for title in PAGES:
            self.open(title)
            for key, values in PANES.get(title, {}).items():
                for value in values:
                    self.run(**{key: value})
            assert not self.at.error, self.says("error")
            for key in PANES.get(title, {}):  # The pages would come back as the tour left them.
                self.space.views.pop(key, None)
