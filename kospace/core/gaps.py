"""Splitting text into characters and gaps, and joining them again.

A character is a grapheme cluster that is not whitespace. Gap `i` follows character `i`, so every
array here has one entry per character, and the last gap is the end of the text.

A compatibility character is expanded: `ﬁ` has the entries `f` and `i`, which start at the same
offset. The inner gap between them never holds a space.
"""

import codecs
from typing import Self

import cython
import numpy as np

from kospace.array_types import Bytes, Codes, Flags, Floats, Indices
from kospace.core import characters
from kospace.core.buffers import ZERO_BYTE, ZERO_CODE, ZERO_FLOAT, ZERO_INDEX
from kospace.core.compatibility import expand_compatibility_characters, get_expansions
from kospace.core.graphemes import build_combining_table, find_clusters

EMPTY = cython.declare(cython.int, characters.EMPTY)
SPACE = cython.declare(cython.int, characters.SPACE)
BREAK = cython.declare(cython.int, characters.BREAK)
COMPATIBILITY = cython.declare(cython.int, characters.COMPATIBILITY)
PROPERTIES = cython.declare(cython.const[cython.uchar][::1], characters.PROPERTIES)
WHITESPACE_KINDS = cython.declare(cython.const[cython.uchar][::1], characters.WHITESPACE_KINDS)
_MAY_COMBINE = cython.declare(cython.const[cython.uchar][::1], build_combining_table())
_as_view = np.asarray if cython.compiled else memoryview

IS_COMPILED = cython.compiled


class Gaps:
    """A text as characters, with the whitespace that the input has after each.

    The constructor allocates `capacity` characters: fill their views, then call `truncate_arrays`.
    Each property is a NumPy array that shares the memory of a view.
    """

    def __init__(self, text: str, capacity: cython.Py_ssize_t, may_combine: cython.bint) -> None:
        self.text = text
        self.may_combine = may_combine  # if false, each entry is one code point, in NFC
        self.is_expanded = False  # whether `text` has compatibility characters
        self.start_view = ZERO_INDEX * capacity
        self.code_view = ZERO_CODE * capacity
        self.space_view = ZERO_BYTE * capacity

    def truncate_arrays(self, count: cython.Py_ssize_t) -> None:
        """Keep the first `count` characters, and index their lines."""
        self.start_view = self.start_view[:count]
        self.code_view = self.code_view[:count]
        self.space_view = self.space_view[:count]
        self.line_count = 0
        gap: cython.Py_ssize_t
        for gap in range(count):
            self.line_count += self.space_view[gap] == BREAK
        self.line_end_view = ZERO_INDEX * self.line_count
        line: cython.Py_ssize_t = 0
        for gap in range(count):
            if self.space_view[gap] == BREAK:
                self.line_end_view[line] = gap + 1
                line += 1

    def is_inner_gap(self, gap: cython.Py_ssize_t) -> cython.bint:
        """Return whether `gap` is between two letters of one compatibility character."""
        return (
            self.is_expanded
            and gap + 1 < len(self.start_view)
            and self.start_view[gap] == self.start_view[gap + 1]
        )

    def get_inner_gaps(self) -> Flags:
        """Return `is_inner_gap` for every gap."""
        return np.diff(self.starts, append=-1) == 0

    @property
    def starts(self) -> Indices:
        """The offset of each character in `text`."""
        return np.asarray(self.start_view).view(np.intp)

    @property
    def base_code_points(self) -> Codes:
        """The first code point of each character, in NFC."""
        return np.asarray(self.code_view)

    @property
    def input_spaces(self) -> Bytes:
        """EMPTY, SPACE, OTHER_SPACE or BREAK for each gap."""
        return np.asarray(self.space_view)

    @property
    def line_ends(self) -> Indices:
        """The index after the last character of each line that has any."""
        return np.asarray(self.line_end_view).view(np.intp)


class GapScores:
    """The probability of a space in each gap, initially 0, and the threshold to exceed."""

    def __init__(self, gaps: Gaps, threshold: cython.float) -> None:
        self.gaps = gaps
        self.probability_view: cython.float[::1] = ZERO_FLOAT * len(gaps.code_view)
        self.threshold_view: cython.float[::1] = ZERO_FLOAT * len(gaps.code_view)
        gap: cython.Py_ssize_t
        for gap in range(len(gaps.code_view)):
            self.threshold_view[gap] = threshold

    @property
    def probabilities(self) -> Floats:
        return np.asarray(self.probability_view)

    @property
    def thresholds(self) -> Floats:
        """Each gap has the threshold of the model that predicted it."""
        return np.asarray(self.threshold_view)

    def get_spaced_gaps(self) -> Flags:
        return self.probabilities > self.thresholds

    def render_text(self) -> str:
        spaced: cython.uchar[::1] = ZERO_BYTE * len(self.probability_view)
        gap: cython.Py_ssize_t
        for gap in range(len(spaced)):
            spaced[gap] = self.probability_view[gap] > self.threshold_view[gap]
        return write_gaps(self.gaps, spaced)

    def drop_inner_gaps(self) -> Self:
        """Return the scores with one entry for each character of the text, expanded or not."""
        if not self.gaps.is_expanded:
            return self
        is_kept = ~self.gaps.get_inner_gaps()
        result = type(self)(_read_clusters(self.gaps.text), 0)
        result.probabilities[:] = self.probabilities[is_kept]
        result.thresholds[:] = self.thresholds[is_kept]
        return result

    def select_line(self, start: int, end: int) -> Self:
        """Return a view of the line whose characters are `start` to `end`."""
        result = type(self)(select_lines(self.gaps, slice(start, end)), 0)
        line: GapScores = result
        line.probability_view = _as_view(self.probabilities[start:end])
        line.threshold_view = _as_view(self.thresholds[start:end])
        return result


def read_gaps(text: str) -> Gaps:
    """`"가 나다"` has the characters 가, 나, 다 and the gaps SPACE, EMPTY, BREAK."""
    gaps: Gaps = _read_clusters(text)
    return _expand_gaps(gaps) if _has_compatibility_character(text) else gaps


@cython.cfunc
def _has_compatibility_character(text: str) -> cython.bint:
    code: cython.Py_UCS4
    for code in text:
        if 0x80 <= ord(code) < PROPERTIES.shape[0] and PROPERTIES[ord(code)] & COMPATIBILITY:
            return True
    return False


@cython.cfunc
def _has_combining_character(text: str) -> cython.bint:
    code: cython.Py_UCS4
    for code in text:  # noqa: SIM110 - a generator would not be a C loop
        if ord(code) >= len(_MAY_COMBINE) or _MAY_COMBINE[ord(code)]:
            return True
    return False


def _expand_gaps(gaps: Gaps) -> Gaps:
    """Return `gaps` with an entry for each letter of its compatibility characters."""
    code_points = characters.to_code_points(gaps.text)
    offsets = characters.has_property(code_points, characters.COMPATIBILITY).nonzero()[0]
    expansions, lengths = get_expansions(), np.ones(len(code_points), np.intp)
    lengths[offsets] = [len(expansions[code]) for code in code_points[offsets].tolist()]
    expanded_starts = (lengths.cumsum() - lengths)[gaps.starts]

    result: Gaps = _read_clusters(expand_compatibility_characters(gaps.text))
    result.starts[:] = gaps.starts[expanded_starts.searchsorted(result.starts, "right") - 1]
    result.text, result.is_expanded = gaps.text, True
    return result


@cython.cfunc
def _read_clusters(text: str) -> Gaps:
    length: cython.Py_ssize_t = len(text)
    gaps: Gaps = Gaps(text, length, _has_combining_character(text))
    clusters = find_clusters(text) if gaps.may_combine else iter(())
    cluster_start: cython.Py_ssize_t
    cluster_end: cython.Py_ssize_t
    cluster_start, cluster_end, cluster_base = next(clusters, (length, length, 0))

    count: cython.Py_ssize_t = 0
    offset: cython.Py_ssize_t = 0
    while offset < length:
        code: cython.uint = ord(text[offset])
        kind: cython.int = _get_whitespace_kind(code)
        if kind == EMPTY:
            gaps.start_view[count] = offset
            if offset == cluster_start:
                code, offset = cluster_base, cluster_end - 1
                cluster_start, cluster_end, cluster_base = next(clusters, (length, length, 0))
            gaps.code_view[count] = code
            count += 1
        elif count and kind > gaps.space_view[count - 1]:
            gaps.space_view[count - 1] = kind
        offset += 1
    if count:
        gaps.space_view[count - 1] = BREAK
    gaps.truncate_arrays(count)
    return gaps


@cython.ccall
def write_gaps(gaps: Gaps, spaced: cython.const[cython.uchar][:]) -> str:
    """Return the text with a space in each `spaced` gap, and no U+0020 in the other SPACE gaps."""
    text: str = gaps.text
    count: cython.Py_ssize_t = len(gaps.start_view)
    result = ZERO_CODE * (len(text) + count)
    output: cython.uint[::1] = result

    length: cython.Py_ssize_t = 0
    next_index: cython.Py_ssize_t = 0
    is_inserting: cython.bint = False
    is_removing: cython.bint = False
    offset: cython.Py_ssize_t
    for offset in range(len(text)):
        if next_index < count and offset == gaps.start_view[next_index]:
            while gaps.is_inner_gap(next_index):
                next_index += 1
            output[length] = 0x20
            length += is_inserting
            is_inserting = gaps.space_view[next_index] == EMPTY and bool(spaced[next_index])
            is_removing = gaps.space_view[next_index] == SPACE and not spaced[next_index]
            next_index += 1
        code: cython.uint = ord(text[offset])
        if code != 0x20 or not is_removing:
            output[length] = code
            length += 1
    return codecs.utf_32_le_decode(result[:length], "surrogatepass", True)[0]


def find_character_ends(gaps: Gaps) -> Indices:
    """Return the offset in the text just past each character."""
    text: str = gaps.text
    result = np.empty(len(gaps.start_view), np.intp)
    ends: cython.Py_ssize_t[::1] = _as_view(result)
    end: cython.Py_ssize_t = len(text)
    index: cython.Py_ssize_t
    for index in range(len(ends) - 1, -1, -1):
        if gaps.is_inner_gap(index):
            ends[index] = ends[index + 1]
            continue
        while _get_whitespace_kind(ord(text[end - 1])) != EMPTY:
            end -= 1
        ends[index], end = end, gaps.start_view[index]
    return result


def replace_text(gaps: Gaps, text: str) -> Gaps:
    """Return the same characters and gaps in `text`, which must have them at the same offsets."""
    result: Gaps = Gaps.__new__(Gaps)
    result.text, result.may_combine, result.is_expanded = text, gaps.may_combine, gaps.is_expanded
    result.start_view, result.code_view = gaps.start_view, gaps.code_view
    result.space_view = gaps.space_view
    result.line_end_view, result.line_count = gaps.line_end_view, gaps.line_count
    return result


def compose_gaps(gaps: Gaps) -> Gaps:
    """Return the same characters and gaps, in a text with one code point for each entry."""
    if gaps.is_expanded:
        gaps = _read_clusters(expand_compatibility_characters(gaps.text))
    if not gaps.may_combine:
        return gaps
    code_points, starts = characters.to_code_points(gaps.text).copy(), gaps.starts
    is_kept = np.take(characters.WHITESPACE_KINDS, code_points, mode="clip") != EMPTY
    is_kept[starts], code_points[starts] = True, gaps.base_code_points
    result: Gaps = replace_text(gaps, characters.to_text(code_points[is_kept]))
    result.start_view = _as_view(is_kept.cumsum()[starts] - 1)
    return result


def select_lines(gaps: Gaps, selection: Flags | slice) -> Gaps:
    """Return only the characters in `selection`, which must be whole lines."""
    result: Gaps = replace_text(gaps, gaps.text)
    result.start_view = _as_view(gaps.starts[selection])
    result.code_view = _as_view(gaps.base_code_points[selection])
    result.space_view = _as_view(gaps.input_spaces[selection])
    result.truncate_arrays(len(result.space_view))
    return result


def compute_line_lengths(line_ends: Indices) -> Indices:
    lengths = line_ends.copy()
    lengths[1:] -= line_ends[: len(line_ends) - 1]
    return lengths


@cython.cfunc
@cython.inline
def _get_whitespace_kind(code: cython.uint) -> cython.int:
    return WHITESPACE_KINDS[code] if code < WHITESPACE_KINDS.shape[0] else EMPTY
