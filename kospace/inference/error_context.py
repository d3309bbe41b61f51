"""Adapting the odds of an edit to the other errors near it.

A doubtful edit is probably right in a line that has obvious errors, and probably wrong in a line
that has none. The network is too small to learn this from its window.
"""

import numpy as np

from kospace.core.characters import EMPTY, LOWER, SPACE, get_character_kinds
from kospace.core.gaps import compute_line_lengths
from kospace.inference.config import MIN_PROBABILITY
from kospace.inference.prediction import Prediction

_RADIUS = 200  # in gaps, within one line
_MIN_CONFIDENCE = 0.8  # the probability of an edit that counts as an error
_MAX_ERROR_RATE = 0.1  # per gap; the network does detect errors that are more frequent
_WORD_SPLIT_FACTOR = 0.5  # on `clean_factor`: a rare word often looks like two common ones


def scale_edit_odds(prediction: Prediction, clean_factor: float, damaged_factor: float) -> None:
    """Multiply the odds of changing each gap, in place. Text without spaces is not affected.

    The factor is `damaged_factor` near a confident edit of another gap, and else `clean_factor`,
    or less for a new space between lower-case letters.
    """
    gaps = prediction.gaps
    if " " not in gaps.text:  # even one NumPy call would slow a short line measurably
        return
    probabilities, is_space = prediction.probabilities, gaps.input_spaces == SPACE
    is_error = np.abs(probabilities - is_space) > _MIN_CONFIDENCE
    is_error &= gaps.input_spaces <= SPACE

    indices, lengths = np.arange(len(probabilities)), compute_line_lengths(gaps.line_ends)
    starts = np.maximum(indices - _RADIUS, (gaps.line_ends - lengths).repeat(lengths))
    ends = np.minimum(indices + _RADIUS + 1, gaps.line_ends.repeat(lengths))
    totals = np.zeros((2, len(probabilities) + 1), np.int32)
    np.cumsum([is_space, is_error], axis=1, out=totals[:, 1:])
    space_counts, error_counts = totals[:, ends] - totals[:, starts]
    error_counts -= is_error

    is_lower = get_character_kinds(gaps.base_code_points) == LOWER
    factors = np.full(len(probabilities), clean_factor, float)
    factors[:-1][is_lower[1:] & is_lower[:-1] & ~is_space[:-1]] *= _WORD_SPLIT_FACTOR
    factors[error_counts > 0] = damaged_factor
    is_dense = error_counts > 1 + _MAX_ERROR_RATE * (ends - starts)
    factors[is_dense | (space_counts == 0)] = 1
    weighted = probabilities * np.where(gaps.input_spaces == EMPTY, factors, 1 / factors)
    scaled = (weighted / (weighted + (1 - probabilities))).clip(
        MIN_PROBABILITY, 1 - MIN_PROBABILITY
    )
    np.copyto(probabilities, scaled, where=factors != 1)
