"""A version 5 model file keeps its predictions, although its columns of times are now read differently.

It was fitted on `sold` and `hour(listed)` in UTC, on `month` as text and on `mdate` as Stata's month count.
The expected values are from the release that wrote it.
"""

import io
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

from linreg import DataError, Model, read_table
from tests.reading.files import write_statistical

MODEL_FILE = Path(__file__).parent / "fixtures" / "model_version_5_times.json"
TIMES = pd.to_datetime(["2024-03-25 00:30", "2024-04-05 12:00"]).tz_localize("Europe/Berlin")
NEW_ROWS = pd.DataFrame({"sold": TIMES, "listed": TIMES, "month": ["Feb-10", "Mar-10"], "mdate": [603, 610]})
EXPECTED = [9.01257544987088, 30.8768652311437]


@pytest.fixture(params=["migrated", "saved again"])
def model(request):
    migrated = Model.from_json(MODEL_FILE.read_text())
    return migrated if request.param == "migrated" else Model.from_json(migrated.to_json())


def test_offsets_are_still_converted_to_utc(model):
    files = [NEW_ROWS.to_csv(index=False).encode(), NEW_ROWS.to_parquet()]
    for frame in (NEW_ROWS.astype("str"), *(read_table(file, like=model).frame for file in files)):
        assert list(model.predict(frame)["prediction"]) == approx(EXPECTED)
    # An expression has always read a zone-aware column by its local clock.
    assert list(model.predict(NEW_ROWS)["prediction"]) == approx([9.197206159735456, 30.86081038680765])


def test_rows_that_were_read_in_local_time_are_refused(model):
    with pytest.raises(DataError, match=r"trained on UTC.*like=model"):
        model.predict(read_table(io.BytesIO(NEW_ROWS.to_parquet())).frame)


def test_months_that_are_now_dates_find_their_text_levels(model):
    frame = read_table(NEW_ROWS.to_csv(index=False).encode()).frame
    assert frame["month"].dtype.kind == "M"
    new_rows = frame.assign(sold=NEW_ROWS["sold"].astype("str"), listed=NEW_ROWS["listed"].astype("str"))
    new_rows = new_rows.rename(columns={"sold": "Sold", "listed": "Listed"})  # Drops their spellings.
    assert list(model.predict(new_rows)["prediction"]) == approx(EXPECTED)


def test_stata_months_are_still_counts(model):
    rows = NEW_ROWS.astype({"sold": "str", "listed": "str"})
    data = write_statistical("dta", rows, variable_format={"mdate": "%tm"})
    assert list(model.predict(read_table(data, like=model).frame)["prediction"]) == approx(EXPECTED)
    with pytest.raises(DataError, match=r"'mdate' was read as dates.*like=model"):
        model.predict(read_table(data).frame)
