"""Symbolic operations that several networks share."""

import keras
from keras import ops


def compute_gap_indices(values: keras.KerasTensor) -> keras.KerasTensor:
    """Return `arange(gaps)` for `values` shaped (windows, gaps).

    A functional model cannot slice by a length that is unknown until it runs, but it can gather.
    """
    return ops.cumsum(ops.ones_like(values[0], dtype="int32"), axis=0) - 1
