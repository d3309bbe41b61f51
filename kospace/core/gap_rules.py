"""The constraints that hold in every script, and applying constraints to probabilities."""

import re

import cython
import numpy as np

from kospace.array_types import Integers
from kospace.core import characters, gap_flags
from kospace.core.buffers import ZERO_SHORT
from kospace.core.gaps import Gaps, GapScores
from kospace.core.graphemes import MAY_COMBINE
from kospace.core.machine_tokens import find_protected_spans
from kospace.core.protected_spans import Span, find_numbers_and_runs
from kospace.core.punctuated_names import find_dot_names, find_hyphenated_identifiers
from kospace.core.token_particles import find_attached_particles

EMPTY = cython.declare(cython.int, characters.EMPTY)
SPACE = cython.declare(cython.int, characters.SPACE)
HARD = cython.declare(cython.int, gap_flags.HARD)
SOFT = cython.declare(cython.int, gap_flags.SOFT)
FORCED = cython.declare(cython.int, gap_flags.FORCED)
BIASED = cython.declare(cython.int, gap_flags.BIASED)

_BIAS_ODDS = cython.declare(cython.double, 2.0)
_MAX_FREE_PROBABILITY = cython.declare(cython.double, 1 - 2**-24)  # in float32; 1 is a constraint

_GREEK_SYMBOL = re.compile("[Α-ϵ]{1,2}")  # a longer run is a word
_TWO_NUMBERS = re.compile(r"\d(?=((?: ++[.,:/-]? *+|[.,:/-] +)\d))")


class GapFlags:
    """The bits of `gap_flags` for each gap. `flags & bits` is a NumPy array."""

    def __init__(self, gaps: Gaps) -> None:
        self.view = ZERO_SHORT * len(gaps.space_view)

    def __and__(self, bits: int) -> Integers:
        return np.bitwise_and(self.view, bits, dtype=np.int32)

    def mark_spans(self, gaps: Gaps, spans: list[Span], bits: cython.int) -> None:
        """Set `bits` on each gap whose two characters both start within one of `spans`."""
        if not spans:
            return
        start: cython.Py_ssize_t
        end: cython.Py_ssize_t
        gap: cython.Py_ssize_t = 0
        # `gap` only advances, so overlapping spans take linear time.
        for start, end in sorted(spans):
            while gap < len(gaps.start_view) and gaps.start_view[gap] < start:
                gap += 1
            while gap + 1 < len(gaps.start_view) and gaps.start_view[gap + 1] < end:
                self.view[gap] |= bits
                gap += 1


def mark_protected_gaps(gaps: Gaps, remove_spaces: cython.bint) -> GapFlags:
    """Return the `gap_flags` that keep input whitespace, tokens, numbers and runs as they are."""
    text = gaps.text
    flags: GapFlags = GapFlags(gaps)
    max_editable_kind: cython.int = SPACE if remove_spaces else EMPTY
    gap: cython.Py_ssize_t
    for gap in range(len(flags.view)):
        flags.view[gap] = HARD if gaps.space_view[gap] > max_editable_kind else 0

    flags.mark_spans(gaps, find_numbers_and_runs(text), HARD)
    if "." in text:
        flags.mark_spans(gaps, list(find_dot_names(text)), HARD)
    if "-" in text:
        flags.mark_spans(gaps, list(find_hyphenated_identifiers(text)), SOFT)
    if tokens := find_protected_spans(text):
        flags.mark_spans(gaps, [token[1:] for token in tokens], HARD | gap_flags.IN_TOKEN)
        flags.mark_spans(gaps, list(find_attached_particles(text, tokens)), HARD)
    if remove_spaces:
        # Without these spaces, two numbers, two clusters, or a token and a word would merge.
        numbers = [(match.start(), match.end(1)) for match in _TWO_NUMBERS.finditer(text)]
        flags.mark_spans(gaps, numbers, gap_flags.BETWEEN_NUMBERS)
        if tokens or gaps.may_combine:
            is_needed = np.zeros(len(flags.view), bool)
            is_needed[gaps.starts.searchsorted([token[1:] for token in tokens]) - 1] = True
            if gaps.may_combine:
                for match in MAY_COMBINE.finditer(characters.to_text(gaps.base_code_points)):
                    adjacent_gaps = slice(max(match.start() - 1, 0), match.end())
                    if _GREEK_SYMBOL.fullmatch(match[0]):
                        np.asarray(flags.view)[adjacent_gaps] |= gap_flags.BESIDE_GREEK
                    else:
                        is_needed[adjacent_gaps] = True
            np.asarray(flags.view)[is_needed & (gaps.input_spaces == SPACE)] |= HARD
    return flags


def apply_constraints(flags: GapFlags, scores: GapScores) -> None:
    """Set each constrained gap's probability to exactly 0 or 1, or bias it, in place."""
    is_expanded: cython.bint = scores.gaps.is_expanded
    gap: cython.Py_ssize_t
    for gap in range(len(flags.view)):
        if is_expanded and scores.gaps.is_inner_gap(gap):
            scores.probability_view[gap] = 0
        elif flags.view[gap] & (FORCED | HARD) == FORCED:
            scores.probability_view[gap] = 1
        elif flags.view[gap] & (HARD | SOFT):
            scores.probability_view[gap] = scores.gaps.space_view[gap] != EMPTY
        elif flags.view[gap] & BIASED:
            probability: cython.double = scores.probability_view[gap]
            weight: cython.double = _BIAS_ODDS if scores.gaps.space_view[gap] else 1.0 / _BIAS_ODDS
            probability = weight * probability / (weight * probability + (1.0 - probability))
            scores.probability_view[gap] = min(probability, _MAX_FREE_PROBABILITY)
