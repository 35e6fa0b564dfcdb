import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import linreg
from linreg import DataError, Model
from tests.examples import EVERY_TERM, made_up_houses

FIXTURES = Path(__file__).with_name("fixtures")
VERSION_1, VERSION_2, VERSION_3, VERSION_4, VERSION_5, VERSION_5_CURVES, VERSION_6 = (
    FIXTURES / f"model_version_{version}.json" for version in (1, 2, 3, 4, 5, "5_curves", 6)
)
HOUSE = {"size": 1650, "age": 20, "rooms": 4, "town": "Boone", "sold": "2021-03-01", "garden": True}


@pytest.mark.parametrize("options", [{}, {"intercept": False}, {"penalty": "auto"}, {"missing": "median"}])
@pytest.mark.parametrize(("target", "rows"), [("price", 600), (linreg.Log("price"), 90)])
def test_a_reloaded_model_is_identical(target, rows, options):
    frame, new = (
        f.assign(size=f["size"].mask(f["age"] < 5)) for f in (made_up_houses(rows), made_up_houses(200, 1))
    )
    model = linreg.fit(frame, target, EVERY_TERM, exclude=[3], **options)
    loaded = Model.from_json(model.to_json(linreg.Descent(alpha=0.1, method="momentum")))
    for interval in ("auto", "textbook") if model.penalty else ("auto", "textbook", "mean"):
        expected = model.predict(new, 0.9, interval)
        pd.testing.assert_frame_equal(loaded.predict(new, 0.9, interval), expected, check_exact=True)
    pd.testing.assert_frame_equal(loaded.coefficients(), model.coefficients())
    assert (loaded.spec, loaded.notes, loaded.saved.descent.alpha) == (model.spec, model.notes, 0.1)
    assert loaded.descend(0.1, 50).costs == approx(model.descend(0.1, 50).costs)
    assert Model.from_json(loaded.to_json()).to_json() == loaded.to_json()


def test_size_does_not_grow_with_rows():
    small, large = (len(linreg.fit(made_up_houses(n), "price", "size").to_json()) for n in (5_000, 50_000))
    assert large < 1.05 * small


def test_version_1_still_opens():
    model = Model.from_json(VERSION_1.read_text())
    result = model.predict(HOUSE).iloc[0]
    assert list(result[["prediction", "lower", "upper", "mean"]]) == approx(
        [281554.92541, 209091.84402, 383558.35132, 284703.44992], rel=1e-9
    )
    assert model.spec.features == (*EVERY_TERM, linreg.Interaction("garden", "garden"))
    assert (model.spec.target, model.spec.missing, model.rows) == (linreg.Log("price"), "median", 450)
    assert model.saved.descent == linreg.Descent(alpha=0.2, iterations=900, method="momentum")
    assert (model.saved.reading, model.saved.searched) == ({"missing": ["-200"]}, True)
    with pytest.raises(DataError, match="training rows"):
        model.diagnostics()


@pytest.mark.parametrize("case", json.loads((FIXTURES / "version_1_results.json").read_text()))
def test_version_1_gives_what_its_own_release_gave(case):
    migrated = Model.from_json(json.dumps(case["file"]))
    for model in (migrated, Model.from_json(migrated.to_json())):
        assert model.theta.to_dict() == approx(case["theta"], rel=1e-12)
        for interval, expected in case["at_level_0.9"].items():
            result = model.predict(case["houses"], 0.9, interval)[list(expected)]
            assert result.values == approx(pd.DataFrame(expected).values, rel=1e-9)


def test_version_2_opens():
    model = Model.from_json(VERSION_2.read_text())
    result = model.predict(HOUSE).iloc[0]
    assert list(result[["prediction", "lower", "upper"]]) == approx(
        [286907.60088, 209419.72534, 383193.76201], rel=1e-9
    )
    assert model.error_kind() == "clustered by street"
    assert model.coefficients().loc["log(size)", "std_error"] == approx(0.023293788)


def test_version_3_opens():
    model = Model.from_json(VERSION_3.read_text())
    result = model.predict(HOUSE | {"street": 7}).iloc[0]
    assert list(result[["prediction", "lower", "upper"]]) == approx(
        [260275.93481, 126838.48517, 472655.72817], rel=1e-9
    )
    assert list(model.effects().loc["age", ["effect", "std_error"]]) == approx([-0.0030497716, 0.00034907422])
    assert (model.spec.where, model.spec.weights) == ("age > 2", "rooms")


def test_version_4_opens():
    model = Model.from_json(VERSION_4.read_text())
    result = model.predict(HOUSE | {"lat": 47.2, "long": -121.7, "town": "Dows"}).iloc[0]
    assert list(result[["prediction", "lower", "upper"]]) == approx(
        [278886.18888, 137497.6416, 574261.17275], rel=1e-9
    )
    assert model.formula.endswith("curve(size, 2):pooled(town)")


def test_version_5_opens():
    model = Model.from_json(VERSION_5.read_text())
    assert list(model.predict({"policy": True, "year": 7}).iloc[0, :3]) == approx(
        [-1.02646561, -6.22423492, 3.86024671]
    )
    policy = model.coefficients().loc["policy", ["std_error", "lower", "upper"]]
    assert list(policy) == approx([2.63698632, -9.78735067, 7.19325346])


def test_version_5_curves_keep_their_predictions_within_the_training_range():
    migrated = Model.from_json(VERSION_5_CURVES.read_text())
    smallest = migrated.profile.spans["size"].low
    new = {"size": [smallest, 1650, 9000, 90_000], "age": [0, None, 45, 89], "town": "Ames"}
    expected = [  # From the release that wrote the file.
        [85519.6097, 45717.4589, 131884.2577],
        [283637.3892, 158095.038, 508183.1727],
        [348249.7423, 187832.9126, 607748.517],
        [424145.1592, 239896.8158, 738740.2729],
    ]
    for model in (migrated, Model.from_json(migrated.to_json())):
        assert model.predict(new).iloc[:, :3].values == approx(np.array(expected), rel=1e-8)
        at_the_end, beyond = model.predict({"size": 1650, "age": [89, 120], "town": "Ames"})["prediction"]
        assert beyond > 1.05 * at_the_end


def test_version_6_opens():
    model = Model.from_json(VERSION_6.read_text())
    result = model.predict({"size": [1650, 9000], "age": [None, 45], "street": [7, -1]})
    expected = [[300447.6664, 163775.7608, 642235.6591], [999869.1816, 494910.3681, 2368840.8214]]
    assert result.iloc[:, :3].values == approx(np.array(expected), rel=1e-8)
    mean = model.predict({"size": 1650, "age": 45, "street": 7}, interval="mean").iloc[0]
    assert [mean["lower"], mean["upper"]] == approx([144190.3604, 525044.3597])
    assert model.error_kind() == "clustered by duplicate rows" and len(model.absorbed_levels()) == 543


def test_an_unknown_field_is_refused_at_any_depth():
    content = json.loads(VERSION_2.read_text())
    for part in (content, content["choices"], content["columns"][0], content["calibration"]["scale"]):
        part["offset"] = "hours"
        with pytest.raises(DataError, match="model file"):
            Model.from_json(json.dumps(content))
        del part["offset"]


def edited(**changes):
    return json.dumps(json.loads(VERSION_1.read_text()) | changes)


def test_bad_files_are_refused_by_cause(monkeypatch):
    theta = json.loads(VERSION_1.read_text())["theta"]
    for text, cause in [
        (VERSION_1.read_text()[:900], "not complete JSON"),
        ("[" * 100_000, "not complete JSON"),
        ('{"a": 1}', "not a linreg model"),
        (edited(version=7), "newer linreg"),
        (edited(theta=[*theta[:-1], 1.0]), "'theta'"),
        (edited(sigma=[float("nan")]), "'sigma'"),
    ]:
        with pytest.raises(DataError, match=cause):
            Model.from_json(text)
    monkeypatch.setattr(linreg.limits, "MAX_MODEL_MEGABYTES", 0)
    with pytest.raises(DataError, match="larger than the limit"):
        Model.from_json(VERSION_1.read_text())


@pytest.mark.parametrize("file", [VERSION_1, VERSION_2, VERSION_3, VERSION_4, VERSION_5_CURVES, VERSION_6])
@settings(max_examples=400)
@given(st.data(), st.sampled_from([None, -1, 0, 7, 1e300, float("inf"), "x", [], [1], {}, True]))
def test_any_one_damaged_value_is_refused_or_harmless(file, data, junk):
    content = parent = json.loads(file.read_text())
    while True:
        key = data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
        if not (isinstance(parent[key], dict | list) and parent[key] and data.draw(st.integers(0, 4))):
            break
        parent = parent[key]
    parent[key] = junk
    try:
        model = Model.from_json(json.dumps(content))
    except DataError as error:
        assert "model file" in str(error)
    else:
        assert len(model.predict(model.typical)) == 1
