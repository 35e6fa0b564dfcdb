"""The ways to estimate theta's covariance. Importing a kind here registers it."""

from linreg.stats.covariance.classical import Classical
from linreg.stats.covariance.clustered import Clustered, ClusteredByDuplicates
from linreg.stats.covariance.estimator import Covariance, Estimator, Sample
from linreg.stats.covariance.hc3 import HC3
from linreg.stats.covariance.newey_west import NeweyWest

__all__ = [
    "HC3",
    "Classical",
    "Clustered",
    "ClusteredByDuplicates",
    "Covariance",
    "Estimator",
    "NeweyWest",
    "Sample",
]
