"""The network inputs that describe the words and the letter case around each gap.

Each gap has seven context words, in this order. Given a space: the word on its left, and the word
on its right. Given none: the word across it. Then their neighbours: the word before the left one,
after the right one, before the crossing one, and after it.
"""

import cython
import numpy as np

from kospace.array_types import Bytes, Indices
from kospace.core import characters, hashing
from kospace.core import lexicon as lexicon_format
from kospace.core.characters import MARK
from kospace.core.hashing import PerfectHashTable, compute_divisor
from kospace.core.lattice import Lattice

LOWER = cython.declare(cython.int, characters.LOWER)
UPPER = cython.declare(cython.int, characters.UPPER)
PAIR_FACTOR = cython.declare(cython.ulonglong, hashing.PAIR_FACTOR)
COST_PER_NAT = cython.declare(cython.int, lexicon_format.COST_PER_NAT)
PAIR_VALUE_OFFSET = cython.declare(cython.int, lexicon_format.PAIR_VALUE_OFFSET)
UNKNOWN_PAIR = cython.declare(cython.int, lexicon_format.UNKNOWN_PAIR)
UNKNOWN_WORD = cython.declare(cython.int, lexicon_format.UNKNOWN_WORD)
_as_view = np.asarray if cython.compiled else memoryview

DENSE_FEATURE_COUNT = 32

_MASK = cython.declare(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
_KIND_COUNT = cython.declare(cython.int, MARK + 1)
# A word with a value below this is hashed to a row. Rarer words share rows by value and length.
_COMMON_WORD_LIMIT = cython.declare(cython.int, 16 * 37)
_COMMON_ROW_COUNT = cython.declare(cython.int, 45_007)
_COMMON_ROW_DIVISOR = cython.declare(cython.ulonglong, compute_divisor(_COMMON_ROW_COUNT))
_LENGTH_CLASS_COUNT = cython.declare(cython.int, 8)
# The embedding rows of each column: the case pattern, then the first three context words.
COLUMN_SIZES = [8 * (MARK + 1) ** 4, *[_COMMON_ROW_COUNT + 256 * _LENGTH_CLASS_COUNT] * 3]

# The context words that form the five pairs.
_PAIR_FIRSTS = cython.declare(cython.const[cython.uchar][::1], bytes([3, 0, 1, 5, 2]))
_PAIR_SECONDS = cython.declare(cython.const[cython.uchar][::1], bytes([0, 1, 4, 2, 6]))


class LexiconFeatureWriter:
    """Writes the features of the window that is loaded in `lattice`.

    The dense features are: 0-1 the margin at two scales; 2-8 each context word's cost, and 9-15
    whether it is known; 16-18 the first three's lengths; 19 the gap's offset in the crossing word;
    20-24 each pair's mutual information, and 25-29 whether it is known; 30-31 quotation parity.

    Args:
        lattice: The source of the words.
        pairs: The lexicon's table of word pairs.
        rows: Shaped (capacity, 4). Each gap's row in each of `COLUMN_SIZES` is added to it.
        dense_features: Shaped (capacity, DENSE_FEATURE_COUNT).
    """

    def __init__(
        self, lattice: Lattice, pairs: PerfectHashTable, rows: Indices, dense_features: Bytes
    ) -> None:
        capacity = len(lattice.letters)
        # The loops over the gaps do not check their indices.
        if rows.shape != (capacity, 4) or dense_features.shape != (capacity, DENSE_FEATURE_COUNT):
            raise ValueError(f"`rows` and `dense_features` must have {capacity} gaps, as `lattice`")
        self._lattice, self._pairs = lattice, pairs
        self._rows, self._dense_features = _as_view(rows), _as_view(dense_features)
        self._context_keys = _as_view(np.empty(7, np.uint64))  # of one gap; 0 for an absent word
        self._pair_keys = _as_view(np.empty(5 * capacity, np.uint64))
        self._pair_values = _as_view(np.empty(5 * capacity, np.int32))

    @cython.boundscheck(False)
    def write_features(self, is_hashtag: cython.bint) -> None:
        """`is_hashtag` is true for a hashtag or an identifier."""
        self._add_case_rows(is_hashtag)
        self._write_quotes()
        size: cython.int = self._lattice.size
        gap: cython.int
        pair: cython.int
        for gap in range(size):
            self._write_words(gap)
            for pair in range(5):
                first: cython.ulonglong = self._context_keys[_PAIR_FIRSTS[pair]]
                second: cython.ulonglong = self._context_keys[_PAIR_SECONDS[pair]]
                self._pair_keys[5 * gap + pair] = first * PAIR_FACTOR + second & _MASK

        self._pairs.write_values(self._pair_keys[: 5 * size], UNKNOWN_PAIR, self._pair_values)
        for gap in range(size):
            for pair in range(5):
                value: cython.int = self._pair_values[5 * gap + pair]
                is_known: cython.bint = value < UNKNOWN_PAIR
                self._write_feature(gap, 20 + pair, 12 * (value - PAIR_VALUE_OFFSET) * is_known)
                self._write_feature(gap, 25 + pair, 32 * is_known)

    @cython.boundscheck(False)
    def _add_case_rows(self, is_hashtag: cython.bint) -> None:
        """The row encodes the kinds of the four nearest characters, and the style of the window."""
        kinds: cython.uchar[::1] = self._lattice.kinds
        size: cython.int = self._lattice.size
        gap: cython.int
        index: cython.int
        # In a window that is all in one case, case is no evidence.
        style: cython.int = 4 if is_hashtag else 0
        for index in range(size):
            style |= 2 * (kinds[index] == UPPER) + (kinds[index] == LOWER)
        for gap in range(size):
            row: cython.int = style
            for index in range(gap - 1, gap + 3):
                row = row * _KIND_COUNT + (kinds[index] if 0 <= index < size else 0)
            self._rows[gap, 0] += row

    @cython.boundscheck(False)
    def _write_quotes(self) -> None:
        """A straight quotation mark opens or closes by the parity of those on either side."""
        is_odd_before: cython.bint = False
        is_odd_after: cython.bint = False
        gap: cython.int
        for gap in range(self._lattice.size):
            is_odd_before ^= self._lattice.letters[gap] == ord('"')
            self._write_feature(gap, 30, 32 * is_odd_before)
        for gap in range(self._lattice.size - 1, -1, -1):
            self._write_feature(gap, 31, 32 * is_odd_after)
            is_odd_after ^= self._lattice.letters[gap] == ord('"')

    @cython.boundscheck(False)
    def _write_words(self, gap: cython.int) -> None:
        boundary: cython.int = gap + 1
        margin: cython.int = self._lattice.margins[boundary]
        self._write_feature(gap, 0, margin >> 2)
        self._write_feature(gap, 1, min(max(margin, -4 * COST_PER_NAT), 4 * COST_PER_NAT))

        left_start: cython.int = self._lattice.best_words[boundary, 0, 0]
        right_end: cython.int = boundary + self._lattice.best_words[boundary, 1, 1]
        crossing_length: cython.int = self._lattice.best_words[boundary, 2, 1]
        crossing_start: cython.int = boundary
        if crossing_length:
            crossing_start = self._lattice.best_words[boundary, 2, 0]
        self._write_feature(gap, 19, 6 * (boundary - crossing_start) - 12)

        self._write_word(gap, 0, boundary, 0)
        self._write_word(gap, 1, boundary, 1)
        self._write_word(gap, 2, boundary, 2)
        self._write_word(gap, 3, left_start, 0)
        self._write_word(gap, 4, right_end, 1)
        self._write_word(gap, 5, crossing_start, 0)
        self._write_word(gap, 6, crossing_start + crossing_length, 1)

    @cython.boundscheck(False)
    def _write_word(
        self, gap: cython.int, context_index: cython.int, boundary: cython.int, role: cython.int
    ) -> None:
        """Write the features of `Lattice.best_words[boundary, role]`."""
        length: cython.int = self._lattice.best_words[boundary, role, 1]
        word: cython.int = self._lattice.best_words[boundary, role, 2]
        key: cython.ulonglong = self._lattice.words.keys[word] if length else 0
        value: cython.int = self._lattice.words.values[word] if length else UNKNOWN_WORD
        cost: cython.int = self._lattice.costs[word] if length else 0
        self._context_keys[context_index] = key
        self._write_feature(gap, 2 + context_index, cost // 5 - 48)
        self._write_feature(gap, 9 + context_index, 32 * (value < UNKNOWN_WORD))
        if context_index < 3:
            self._write_feature(gap, 16 + context_index, 6 * length - 24)
            row: cython.Py_ssize_t
            if value < _COMMON_WORD_LIMIT:
                row = key // _COMMON_ROW_DIVISOR
            else:
                row = _COMMON_ROW_COUNT + (value // 64 * 16 + value % 16) * _LENGTH_CLASS_COUNT
                row += min(length, _LENGTH_CLASS_COUNT - 1)
            self._rows[gap, 1 + context_index] += row

    @cython.boundscheck(False)
    def _write_feature(self, gap: cython.int, feature: cython.int, value: cython.int) -> None:
        self._dense_features[gap, feature] = min(max(value + 128, 0), 255)
