"""Linear regression with many features, by gradient descent and by the normal equation."""

from linreg.api.fitting import compare, fit
from linreg.api.model import Model
from linreg.api.side_by_side import regression_table
from linreg.api.suggesting import suggest
from linreg.descent.run import Descent, Run
from linreg.errors import DataError
from linreg.reading import Table, read_table
from linreg.samples import sample_path
from linreg.solvers.penalties import Lasso, Ridge
from linreg.solvers.textbook import compute_cost, feature_normalize, gradient_descent, normal_equation
from linreg.terms import Category, Curve, Interaction, Location, Log, Polynomial

__all__ = [
    "Category",
    "Curve",
    "DataError",
    "Descent",
    "Interaction",
    "Lasso",
    "Location",
    "Log",
    "Model",
    "Polynomial",
    "Ridge",
    "Run",
    "Table",
    "compare",
    "compute_cost",
    "feature_normalize",
    "fit",
    "gradient_descent",
    "normal_equation",
    "read_table",
    "regression_table",
    "sample_path",
    "suggest",
]
