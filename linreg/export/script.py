"""A short Python script that repeats an analysis."""

import sys
from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from linreg.descent.run import Descent
from linreg.export.formatted import Evaluation
from linreg.model.spec import Spec
from linreg.tagged import Tagged
from linreg.terms import Plain
from linreg.text import cell

# Everything the user wrote reaches the script through repr(), so it stays a literal.
_SCRIPT = '''\
"""Repeats a linreg analysis. To use another copy of the table, give its path as the argument."""

import sys

import linreg
{imports}
if hasattr(sys.stdout, "reconfigure"):  # A console may lack some letters of the names.
    sys.stdout.reconfigure(errors="backslashreplace")
has_path = len(sys.argv) > 1 and not sys.argv[1].startswith("-")  # A notebook kernel passes -f.
path = sys.argv[1] if has_path else {path}
table = linreg.read_table({reading})
model = linreg.fit(
    table.frame,
{fitting},
)
run = model.descend({descent})

format_float = "{{:.7g}}".format
print(*table.notes, *model.notes, *model.warnings, sep="\\n")
print(model.formula)
print(model.coefficients({inference}).assign(descent=run.theta){thetas}.to_string(float_format=format_float))
print(model.tests({errors}).to_string(float_format=format_float))
print(model.effects({inference}).to_string(float_format=format_float))
print(f"R2 {{model.r2:.4f}} on {{model.rows:,}} rows; descent {{run.status}}")

inputs = {house}
print(model.predict(inputs).to_string(index=False, float_format=format_float))
'''


def _arguments(values: Mapping[str, object], defaults: object = None) -> list[str]:
    return [
        f"{name}={value.item() if isinstance(value, np.generic) else value!r}"
        for name, value in values.items()
        if value != getattr(defaults, name, None)
    ]


def _dictionary(house: Mapping[str, object]) -> str:
    values = {
        name: value if isinstance(value, str | float | None) else cell(value) for name, value in house.items()
    }
    return "{\n" + "".join(f"    {name!r}: {value!r},\n" for name, value in values.items()) + "}"


def _import_line(kind: type) -> str:
    package = "linreg" if hasattr(sys.modules["linreg"], kind.__name__) else kind.__module__
    return f"from {package} import {kind.__name__}\n"


def script(
    spec: Spec,
    descent: Descent,
    path: str,
    reading: Mapping[str, object],
    sample: bool = False,
    options: Evaluation | None = None,
    house: Mapping[str, object] | None = None,
) -> str:
    """`path` is the table's file name or, with `sample`, the sample's name."""
    defaults, options = Spec(spec.target, ()), options or Evaluation()
    choices = {
        name: value
        for name, value in vars(spec).items()
        if name == "target" or value != getattr(defaults, name)
    }
    written = {name: repr(dict(value) if name == "derive" else value) for name, value in choices.items()}
    written["features"] = "[\n" + "".join(f"        {feature!r},\n" for feature in spec.features) + "    ]"
    fitting = ",\n".join(f"    {name}={text}" for name, text in written.items())
    used = [spec.target, *choices.values(), *(part for term in spec.terms for part in (term, *term.factors))]
    classes = {type(value) for value in used if isinstance(value, Tagged) and not isinstance(value, Plain)}
    return _SCRIPT.format(
        imports="".join(sorted(map(_import_line, classes))),
        path=f"linreg.sample_path({path!r})" if sample else repr(path),
        reading=", ".join(["path", *_arguments(reading)]),
        fitting=fitting,
        house="model.typical" if house is None else _dictionary(house),
        thetas=".drop(model.smooth_thetas)" if any(term.is_smooth for term in spec.terms) else "",
        inference=", ".join(_arguments({"robust": options.robust, "level": options.level}, Evaluation)),
        errors=", ".join(_arguments({"robust": options.robust}, Evaluation)),
        descent=", ".join(_arguments(asdict(descent), Descent)),
    )
