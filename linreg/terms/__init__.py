"""The kinds of term, and the design matrix that they make. Importing a kind here registers it."""

from linreg.terms.category import Category
from linreg.terms.curve import Curve
from linreg.terms.interaction import Interaction
from linreg.terms.location import Location
from linreg.terms.log import Log
from linreg.terms.plain import Feature, Plain, as_term
from linreg.terms.polynomial import Polynomial
from linreg.terms.term import Term

__all__ = [
    "Category",
    "Curve",
    "Feature",
    "Interaction",
    "Location",
    "Log",
    "Plain",
    "Polynomial",
    "Term",
    "as_term",
]
