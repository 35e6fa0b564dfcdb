"""Public files, each checked through a regression whose result is known."""

import json

import numpy as np
import pandas as pd
import pytest

from linreg.reading import read_table


@pytest.mark.parametrize("position", range(11))
def test_real_file_gives_the_expected_regression(reference, position):
    case = json.loads((reference / "real" / "expected.json").read_text())[position]
    frame = read_table(reference / "real" / case["file"], **case.get("read", {})).frame
    rows = frame[[case["target"], *case["features"]]].dropna()
    features = pd.get_dummies(rows[case["features"]], drop_first=True).assign(intercept=1).astype(float)
    target = rows[case["target"]].to_numpy(float)

    theta = pd.Series(np.linalg.lstsq(features, target)[0], features.columns)

    assert len(rows) == case["rows"]
    assert 1 - np.var(target - features @ theta) / np.var(target) == pytest.approx(case["r2"], rel=1e-8)
    assert theta[list(case["theta"])].to_dict() == pytest.approx(case["theta"], rel=1e-7)
