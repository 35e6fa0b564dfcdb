import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

import linreg
from tests.examples import made_up_houses

# No timing checks, which fail on a loaded machine. For other examples: --hypothesis-profile=random.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
    database=None,
    max_examples=60,
)
settings.register_profile("random", settings.get_profile("seeded"), derandomize=False)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of public data sets, which are not part of the repository."""
    folder = os.environ.get("LINREG_REFERENCE_DATA")
    if not folder:
        pytest.skip("set LINREG_REFERENCE_DATA to the folder that holds nist/, course/ and real/")
    return Path(folder)


@pytest.fixture(scope="session")
def course(reference):
    return pd.read_csv(reference / "course/ex1data2.txt", names=["size", "bedrooms", "price"])


@pytest.fixture(scope="session")
def course_model(course):
    return linreg.fit(course, "price", ["size", "bedrooms"])


@pytest.fixture(scope="session")
def king_county():
    return linreg.read_table(linreg.sample_path("king-county")).frame


@pytest.fixture(scope="session")
def houses():
    return made_up_houses(600)
