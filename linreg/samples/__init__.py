"""The tables that ship with linreg. README.md beside them gives their source and licence."""

from pathlib import Path

from linreg.errors import DataError

_FILES = {"king-county": "king_county.parquet", "fifty-houses": "fifty_houses.csv"}


def sample_path(name: str) -> Path:
    if name not in _FILES:
        raise DataError(f"There is no sample '{name}'. Pick {' or '.join(_FILES)}.")
    return Path(__file__).with_name(_FILES[name])
