"""Dividing the gaps of a hashtag among the English model, the Korean model and fixed rules."""

import cython

from kospace.core import characters
from kospace.core.gaps import Gaps, GapScores

BREAK = cython.declare(cython.int, characters.BREAK)
LOWER = cython.declare(cython.int, characters.LOWER)
UPPER = cython.declare(cython.int, characters.UPPER)
DIGIT = cython.declare(cython.int, characters.DIGIT)
MARK = cython.declare(cython.int, characters.MARK)
LATIN_LETTER = cython.declare(cython.int, characters.LATIN_LETTER)
SYLLABLE = cython.declare(cython.int, characters.SYLLABLE)
JAMO = cython.declare(cython.int, characters.JAMO)
PROPERTIES = cython.declare(cython.const[cython.uchar][::1], characters.PROPERTIES)
CHARACTER_KINDS = cython.declare(cython.const[cython.uchar][::1], characters.CHARACTER_KINDS)


def extract_latin_runs(gaps: Gaps) -> Gaps:
    """Return the Latin letters and ASCII digits, with a line for each unbroken run of them.

    Hashtags seldom have apostrophes, so `don't` is the run `dont`.
    """
    code_points: cython.uint[::1] = gaps.code_view
    runs: Gaps = Gaps(gaps.text, len(code_points), gaps.may_combine)
    count: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(len(code_points)):
        if not _is_latin(code_points[index]):
            continue
        runs.start_view[count], runs.code_view[count] = gaps.start_view[index], code_points[index]
        last: cython.Py_ssize_t = index
        if not gaps.space_view[index] and _is_apostrophe(code_points[index + 1]):
            last += 1
        if gaps.space_view[last] or not _is_latin(code_points[last + 1]):
            runs.space_view[count] = BREAK
        count += 1
    runs.truncate_arrays(count)
    return runs


def merge_scores(english: GapScores, korean: GapScores | None, merged: GapScores) -> None:
    """Write the probability of each gap to `merged`, whose thresholds must be the English one.

    `english` scores the result of `extract_latin_runs`. `korean` scores the gaps of `merged`; it is
    read only beside Hangul, and may be None if there is none.
    """
    code_points: cython.uint[::1] = merged.gaps.code_view
    probabilities: cython.float[::1] = merged.probability_view
    latin_count: cython.Py_ssize_t = 0
    gap: cython.Py_ssize_t
    for gap in range(len(code_points)):
        left: cython.uint = code_points[gap]
        latin_count += _is_latin(left)
        if merged.gaps.space_view[gap]:
            probabilities[gap] = 1
            continue
        if merged.gaps.is_expanded and merged.gaps.is_inner_gap(gap):
            probabilities[gap] = 0
            continue
        right: cython.uint = code_points[gap + 1]
        left_kind: cython.int = _get_kind(left)
        right_kind: cython.int = _get_kind(right)
        left_hangul: cython.int = _get_properties(left) & (SYLLABLE | JAMO)
        right_hangul: cython.int = _get_properties(right) & (SYLLABLE | JAMO)
        if left_kind == MARK or right_kind == MARK or left_kind == right_kind == DIGIT:
            probabilities[gap] = 0
        elif _is_latin(left) and _is_latin(right):
            probabilities[gap] = english.probability_view[latin_count - 1]
        elif (left_hangul or right_hangul) and not left_hangul == right_hangul == JAMO:
            assert korean is not None
            probabilities[gap] = korean.probability_view[gap]
            merged.threshold_view[gap] = korean.threshold_view[gap]
        else:
            # No model knows the other scripts. They split before a capital, and beside Latin.
            are_letters: cython.bint = left_kind < DIGIT and right_kind < DIGIT
            changes_script: cython.bint = are_letters and _is_latin(left) != _is_latin(right)
            probabilities[gap] = changes_script or (left_kind == LOWER and right_kind == UPPER)


@cython.cfunc
@cython.inline
def _is_apostrophe(code: cython.uint) -> cython.bint:
    return code == ord("'") or code == ord("’")


@cython.cfunc
@cython.inline
def _is_latin(code: cython.uint) -> cython.bint:
    return _get_properties(code) & LATIN_LETTER != 0 or ord("0") <= code <= ord("9")


@cython.cfunc
@cython.inline
def _get_properties(code: cython.uint) -> cython.int:
    return PROPERTIES[min(code, PROPERTIES.shape[0] - 1)]


@cython.cfunc
@cython.inline
def _get_kind(code: cython.uint) -> cython.int:
    return CHARACTER_KINDS[min(code, CHARACTER_KINDS.shape[0] - 1)]
