"""What the Predict page says about the typical value of a log target."""

import numpy as np
import pandas as pd
from pytest import approx
from scipy.stats import gmean

from tests.pages import App


def test_help_calls_the_typical_value_a_geometric_mean_where_it_is_not_the_median():
    # At each size, one price in four is far below the others, so the log residuals are skewed.
    size = np.repeat(np.arange(50, 150, 5), 4)
    frame = pd.DataFrame({"size": size, "price": np.exp(10 + size / 100) * np.tile([0.001, 0.9, 1, 1.2], 20)})
    app = App().open("Data").upload(frame).open("Features").set("multiselect", "features", ["size"])
    app.set("toggle", "log_target", True).open("Predict")

    prices = frame.loc[frame["size"] == 100, "price"]
    result = app.model.predict({"size": 100}).iloc[0]
    assert result["prediction"] == approx(gmean(prices))
    assert result["mean"] == approx(prices.mean())
    assert (prices < result["prediction"]).mean() == 0.25

    help_text = next(metric.help for metric in app.at.metric if metric.label == "Mean")
    assert "geometric mean" in help_text and "median if the log residuals are symmetric" in help_text
    assert "half" not in help_text.lower()
