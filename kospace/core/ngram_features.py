"""The embedding rows of the character n-grams and the input spaces around each gap."""

from collections.abc import Sequence

import cython
import numpy as np

from kospace.array_types import Indices

_as_view = np.asarray if cython.compiled else memoryview

_MASK = cython.declare(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
_DENSITY_LEVELS = cython.declare(cython.int, 24)
SPACE_ROW_COUNT = 2 * (_DENSITY_LEVELS + 1)


class NgramHasher:
    """Maps a window of letters to rows of the embedding table.

    Args:
        ngrams: For each column, the offsets of its first and last character, where 0 is the
            character before the gap, and its number of hash buckets.
        first_rows: The first table row of each column: those of `ngrams`, the column for input
            spaces, and any columns that the caller fills.
    """

    def __init__(self, ngrams: Sequence[tuple[int, int, int]], first_rows: Indices) -> None:
        self._ngrams = _as_view(np.array(ngrams, np.intp).reshape(-1, 3))
        self.first_rows = _as_view(first_rows)
        max_length = max([last - first + 1 for first, last, _ in ngrams])
        multipliers = [
            [_compute_multiplier(64 * column + index + 1) for index in range(max_length)]
            for column in range(len(ngrams))
        ]
        self._multipliers = _as_view(np.array(multipliers, np.uint64))

    def write_rows(
        self,
        letters: cython.const[cython.uint][::1],
        input_spaces: cython.const[cython.uchar][::1],
        rows: cython.Py_ssize_t[:, ::1],
    ) -> None:
        """`rows` is shaped (gaps, columns). The caller's columns get their first row."""
        size: cython.Py_ssize_t = len(letters)
        space_column: cython.Py_ssize_t = len(self._ngrams)
        gap: cython.Py_ssize_t
        column: cython.Py_ssize_t
        index: cython.Py_ssize_t
        for column in range(len(self.first_rows)):
            first_row: cython.Py_ssize_t = self.first_rows[column]
            for gap in range(size):
                rows[gap, column] = first_row

        for column in range(space_column):
            start_offset: cython.Py_ssize_t = self._ngrams[column, 0]
            end_offset: cython.Py_ssize_t = self._ngrams[column, 1]
            bucket_count: cython.ulonglong = self._ngrams[column, 2]
            for gap in range(size):
                start: cython.Py_ssize_t = gap + start_offset
                key: cython.ulonglong = 0
                for index in range(max(start, 0), min(gap + end_offset + 1, size)):
                    key += letters[index] * self._multipliers[column, index - start]
                rows[gap, column] += (key & _MASK) % bucket_count

        # The density of the input's spaces determines how much a missing one means.
        space_count: cython.Py_ssize_t = 0
        for gap in range(size - 1):
            space_count += input_spaces[gap] != 0
        if space_count:
            level: cython.Py_ssize_t = (space_count * _DENSITY_LEVELS + size - 2) // (size - 1)
            for gap in range(size):
                has_space: cython.bint = gap < size - 1 and input_spaces[gap] != 0
                rows[gap, space_column] += 2 * level + has_space


def _compute_multiplier(seed: int) -> int:
    """SplitMix64, made odd. Unlike a library's generator, it cannot change between versions."""
    mask = (1 << 64) - 1
    value = seed * 0x9E3779B97F4A7C15 & mask
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & mask
    value = (value ^ value >> 27) * 0x94D049BB133111EB & mask
    return value ^ value >> 31 | 1
