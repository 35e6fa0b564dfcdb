"""Many numbers as one short text."""

import base64

import numpy as np


def packed(values: np.ndarray) -> str:
    return base64.b64encode(values.astype("<f8").tobytes()).decode()


def unpacked(text: str) -> np.ndarray:
    """Raises ValueError for text that is not such."""
    return np.frombuffer(base64.b64decode(text, validate=True), "<f8")
