"""A `Spec` and a `Descent` as JSON values, for model files and addresses."""

from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from linreg.descent.run import Descent
from linreg.model.spec import Spec

_SPEC, _DESCENT = TypeAdapter(Spec), TypeAdapter(Descent)


def storable(spec: Spec) -> Spec:
    return replace(
        spec, exclude=tuple(label if isinstance(label, int) else str(label) for label in spec.exclude)
    )


def to_values(spec: Spec, descent: Descent) -> dict[str, Any]:
    return _SPEC.dump_python(storable(spec), mode="json") | _DESCENT.dump_python(descent, mode="json")


def from_values(values: dict[str, Any]) -> tuple[Spec, Descent]:
    """Raises ValueError for values that are not such."""
    return _SPEC.validate_python(values), _DESCENT.validate_python(values)
