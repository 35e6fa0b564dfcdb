"""An invalid value of an option is refused with the valid ones."""

import numpy as np
import pytest

import linreg
from linreg import DataError

FORMULA = "price ~ size + age"
# Each returns what the option controls, given the table, a model of it and the option's value.
BOOLEAN_OPTIONS = {
    "intercept": lambda frame, _, value: linreg.fit(frame, FORMULA, intercept=value).spec.intercept,
    "robust": lambda _, model, value: model.error_kind(value) != "classical",
    "normalize": lambda _, model, value: model.descend(iterations=1, normalize=value).settings.normalize,
    "stop_early": lambda _, model, value: model.descend(stop_early=value).settings.stop_early,
    "searched": lambda _, model, value: model.from_json(model.to_json(searched=value)).saved.searched,
    "pooled": lambda _, __, value: linreg.Category("town", pooled=value).pooled,
}


@pytest.mark.parametrize("name", BOOLEAN_OPTIONS)
def test_boolean_option_takes_only_booleans(houses, name):
    model = linreg.fit(houses, FORMULA)
    for value in (True, False, np.True_, np.False_, 1, 0):
        assert BOOLEAN_OPTIONS[name](houses, model, value) is bool(value)
    for value in ("no", "False", "", 2, 0.5, [True]):
        with pytest.raises(DataError, match=f"{name} must be True.* False"):
            BOOLEAN_OPTIONS[name](houses, model, value)


@pytest.mark.parametrize("penalty", [0, 1])
def test_robust_and_level_are_checked_with_or_without_a_penalty(houses, penalty):
    model = linreg.fit(houses, FORMULA, penalty=penalty)

    def compute_effect(**options):
        return model.effect("age", **options)

    for method in (model.coefficients, model.tests, model.effects, model.statistics, compute_effect):
        with pytest.raises(DataError, match=r"robust must be True, False .* or None, not 'classical'"):
            method(robust="classical")
    for method in (model.coefficients, model.effects, compute_effect):
        for level in ("0.95", None, 95):
            with pytest.raises(DataError, match="level must be between 0 and 1"):
                method(level=level)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda frame, _: linreg.fit(frame, FORMULA, missing="mean"), '"drop" or "median", not \'mean\''),
        (lambda frame, _: linreg.fit(frame, FORMULA, penalty="lasso"), r"Ridge\(\), Lasso\(\), a number"),
        (lambda frame, _: linreg.fit(frame, FORMULA, penalty=True), "penalty must be"),
        (lambda frame, _: linreg.fit(frame, FORMULA, group=0), "'0'"),
        (lambda frame, model: model.predict(frame, interval="new"), '"auto", "textbook" or "mean"'),
        (lambda frame, model: model.score(frame, level="high"), "level must be"),
        (lambda _, model: model.advice(rate=1), '"alpha", .*"momentum", .*, not \'rate\''),
        (lambda _, model: model.descend(method="sgd"), '"batch", "momentum" or "minibatch"'),
        (lambda _, model: model.descend(progress=True), "progress must be a function"),
        (lambda _, model: model.descend(max_seconds="1"), "max_seconds must be a number"),
        (lambda _, model: model.descend().history("all"), "every must be a whole number"),
        (lambda _, model: model.to_json(reading="csv"), "reading must be a dict"),
        (lambda _, model: model.to_json(validated=True), "validated must be"),
        (lambda _, model: model.from_json(None), "text must be"),
        (lambda _, model: linreg.regression_table({"a": model}, robust="HC1"), "robust must be"),
        (lambda _, __: linreg.compare({"a": FORMULA}), "dict of names to models"),
        (lambda _, __: linreg.Polynomial("age", True), "whole number from 1 to 10"),
        (lambda _, __: linreg.gradient_descent([[1]], [1], [0], None, 5), "alpha must be a number"),
    ],
)
def test_invalid_value_is_refused(houses, call, message):
    with pytest.raises(DataError, match=message):
        call(houses, linreg.fit(houses, FORMULA))


def test_numpy_booleans_turn_group_and_time_on_or_off(houses):
    spec = linreg.fit(houses, FORMULA, group=np.False_, time=np.True_).spec
    assert spec.group is None and spec.time is True
