"""Bring an older model file up to date. It keeps its theta and its results within the training range."""

from dataclasses import asdict
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from linreg.model.spec import Spec
from linreg.preparing.columns import Column
from linreg.stats.intervals import ErrorScale
from linreg.storage.opening import damaged
from linreg.storage.packing import packed
from linreg.storage.schema import ModelFile
from linreg.terms.coding import learn_terms
from linreg.terms.design import index_columns
from linreg.terms.term import Identity, Lesson


def up_to_date(content: dict[str, Any]) -> dict[str, Any]:
    if content.get("version") == 1:
        content = _from_version_1(content)
    if content.get("version") == 2:  # It had no derived columns, weights or absorbed category.
        content |= {"version": 3, "log_weights": 0, "learned": {}, "level_means": None, "effects": None}
    if content.get("version") == 3:
        content = _from_version_3(content)
    if content.get("version") == 4:  # All its thetas had the same degrees of freedom.
        content["version"] = 5
        if isinstance(covariance := content.get("covariance"), dict):
            covariance["few_units"] = {}
    if content.get("version") == 5:
        content = _migrate_version_5(_mark_utc_clock(content))
    return content


def _migrate_version_5(old: dict[str, Any]) -> dict[str, Any]:
    """Its curves were level beyond the training range, and its intervals took all rows as alike."""

    def add_bounds(term: object) -> object:
        match term:
            case ["curve", column, _, _, _, _, _, _] if column in old["spans"]:
                span, is_log_target = old["spans"][column], isinstance(old["choices"]["target"], list)
                return [*term, [span["low"], span["high"]], [None, None], is_log_target]
            case ["interaction", *factors]:
                return ["interaction", *map(add_bounds, factors)]
        return term

    try:
        return old | {
            "version": 6,
            "level_noise_ratios": None,
            "terms": list(map(add_bounds, old["terms"])),
            "calibration": old["calibration"]
            and old["calibration"] | {"missing_variances": {}, "leverage_scale": 1},
            "level_means": old["level_means"] and old["level_means"] | {"penalty": 0},
        }
    except (LookupError, TypeError) as error:
        raise damaged("terms") from error


def _mark_utc_clock(old: dict[str, Any]) -> dict[str, Any]:
    """Up to version 5, times with an offset were converted to UTC, and theta was fitted to those."""

    def mark(spelling: dict[str, Any], *kinds: str) -> dict[str, Any]:
        return spelling | {"clock": "utc"} if spelling.get("kind") in kinds else spelling

    try:
        columns = [column | {"spelling": mark(column["spelling"], "date")} for column in old["columns"]]
        # An expression can also read a text column as dates.
        spellings = {
            name: mark(spelling, "date", "text")
            for name, spelling in old["learned"].get("spellings", {}).items()
        }
        return old | {"columns": columns, "learned": old["learned"] | {"spellings": spellings}}
    except (LookupError, TypeError, AttributeError) as error:
        raise damaged("columns") from error


def _from_version_3(old: dict[str, Any]) -> dict[str, Any]:
    """Its triangles were lists of rows, and it had no smooth terms."""
    try:
        covariance = old["covariance"] and old["covariance"] | {
            "middle": _packed_triangle(old["covariance"]["middle"])
        }
        new = {"factor": _packed_triangle(old["factor"]), "covariance": covariance}
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise damaged("factor") from error
    terms = old.get("terms")
    return (
        old
        | new
        | {
            "version": 4,
            "smoothing": None,
            "terms": list(map(_not_pooled, terms)) if isinstance(terms, list | tuple) else terms,
        }
    )


def _packed_triangle(rows: list[list[float]]) -> str:
    if [len(row) for row in rows] != list(range(len(rows), 0, -1)):
        raise ValueError
    return packed(np.concatenate(rows, dtype=float))


def _not_pooled(term: object) -> object:
    match term:
        case ["category", column, baseline, levels]:
            return ["category", column, baseline, False, levels]
        case ["interaction", *factors]:
            return ["interaction", *map(_not_pooled, factors)]
    return term


def _from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    new = {field: value for field, value in old.items() if field in ModelFile.model_fields}
    try:
        # Its errors were classical, and its folds shuffled.
        new["choices"] = old["choices"] | {"group": None, "time": None}
        new["columns"] = [
            column | {"spelling": _spelling(column, old["reading"])} for column in old["columns"]
        ]
        new |= _design(
            old,
            TypeAdapter(Spec).validate_python(new["choices"]),
            TypeAdapter(list[Column]).validate_python(new["columns"]),
        )
        calibration = old["calibration"] and old["calibration"] | {"scale": asdict(ErrorScale())}
        new |= {"weight": old["rows"], "misses": old["errors"], "calibration": calibration}
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise damaged("terms") from error
    return new | {
        "version": 2,
        "structure": {},
        "covariance": None,
        "validated": None,
        "stops_at_zero": False,
    }


def _spelling(column: dict[str, Any], reading: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept only the overrides that its table was read with."""
    kind = column["kind"]
    if kind == "category":
        kind = "boolean" if column["levels"] == ["False", "True"] else "text"
    overrides = {
        option: reading[option]
        for option in ("missing", "decimal", "day_first")
        if reading.get(option) is not None
    }
    return {"kind": kind, **overrides}


def _design(old: dict[str, Any], spec: Spec, listed: list[Column]) -> dict[str, Any]:
    """Version 1 listed the parts of each design column. The terms give the same columns, uncentred."""
    columns = {column.name: column for column in listed}
    lesson = Lesson(columns, lambda _: np.empty(0), spec.terms)
    # Version 1 coded each interaction by the main effects alone, regardless of earlier interactions.
    terms = tuple(
        given.learn(lesson) if len(given.factors) > 1 else learned
        for given, learned in zip(spec.terms, learn_terms(lesson, spec.intercept), strict=True)
    )
    places = index_columns(terms)

    def identity(parts: list[dict[str, Any]]) -> Identity:
        return tuple(sorted((part["column"], _part_name(part, columns)) for part in parts))

    return {
        "terms": terms,
        "places": [places[identity(parts)] for parts in old["terms"]],
        "left_out": [places[identity(parts)] for parts in old["left_out"]],
    }


def _part_name(part: dict[str, Any], columns: dict[str, Column]) -> str:
    name = part["column"]
    if part["level"] is not None:
        return f"{name}[{columns[name].levels[part['level']]}]"
    if part["log"]:
        return f"log({name})"
    return name if part["power"] == 1 else f"{name}^{part['power']}"
