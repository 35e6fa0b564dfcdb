"""What a model file holds, once it is open."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from linreg.descent.run import Descent
from linreg.model.effects import Effect
from linreg.model.estimate import Estimate, Profile
from linreg.model.structure import Structure
from linreg.stats.covariance import Covariance
from linreg.stats.residuals import Misses

FORMAT = "linreg-model"


@dataclass(frozen=True)
class Context:
    """What was around a model when it was saved."""

    descent: Descent = field(default_factory=Descent)
    reading: Mapping[str, Any] = field(default_factory=dict)  # The overrides that its table was read with.
    searched: bool = False  # Whether a search picked its terms.


@dataclass(frozen=True)
class Saved:
    """It stands in for a `Training`, as far as that is possible without the rows."""

    estimate: Estimate
    notes: list[str]
    profile: Profile
    structure: Structure
    covariance: Covariance | None  # None under a penalty, or where only the classical one is known.
    validated: Misses | None
    effects: list[Effect] | None  # None in a file from before they were kept.
    context: Context


def looks_like_model(data: bytes) -> bool:
    return data[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and f'"{FORMAT}"'.encode() in data
