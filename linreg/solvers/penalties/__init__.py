"""The kinds of penalty on theta. Importing a kind here registers it."""

from linreg.solvers.penalties.lasso import Lasso
from linreg.solvers.penalties.penalty import NoPenalty, Penalty
from linreg.solvers.penalties.ridge import Ridge

__all__ = ["Lasso", "NoPenalty", "Penalty", "Ridge"]
