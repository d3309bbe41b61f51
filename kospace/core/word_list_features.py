"""The network inputs that describe the listed words that touch or cross each gap."""

import cython
import numpy as np

from kospace.array_types import Bytes, Codes
from kospace.core import word_list as word_list_format
from kospace.core.hashing import SubstringLookup
from kospace.core.word_list import CLASS, COUNT, LISTED, WHOLENESS, WordList

MIN_LENGTH = cython.declare(cython.int, word_list_format.MIN_LENGTH)
MAX_LENGTH = cython.declare(cython.int, word_list_format.MAX_LENGTH)
NO_MATCH = cython.declare(cython.int, word_list_format.NO_MATCH)
_as_view = np.asarray if cython.compiled else memoryview

# A substring of length n touches or crosses n + 1 gaps, and gives each of them four bytes.
_SLOT_COUNT = cython.declare(cython.int, sum(range(MIN_LENGTH + 1, MAX_LENGTH + 2)))
DENSE_FEATURE_COUNT = 4 * _SLOT_COUNT


def _build_feature_table() -> Codes:
    """Return the four feature bytes of each word value, packed into 32 bits."""
    values = np.arange(NO_MATCH + 1, dtype=np.int16)
    count, wholeness, listed = values // COUNT % 16, values // WHOLENESS % 16, values // LISTED % 16
    features = [
        (count > 0) * (12 + 3 * count),
        (wholeness > 0) * (wholeness - 8) * 6,
        (listed > 0) * (16 + 3 * listed),
        np.array([0, 48, 32, 16, -16, -32, -48, 0], np.int16)[values // CLASS],
    ]
    return (np.stack(features, axis=1) + 128).astype(np.uint8).view(np.uint32).ravel()


_FEATURE_TABLE = cython.declare(cython.const[cython.uint][::1], _as_view(_build_feature_table()))


class WordListFeatureWriter:
    """Writes the features of one window to `dense_features`, shaped (capacity, features).

    A gap's slots are ordered by the substring's length, then by its start.
    """

    def __init__(self, word_list: WordList, dense_features: Bytes) -> None:
        lengths = range(MIN_LENGTH, MAX_LENGTH + 1)
        self._words = SubstringLookup(word_list.words, NO_MATCH, lengths, len(dense_features))
        self._slots = _as_view(dense_features.view(np.uint32))

    def write_features(self, letters: cython.const[cython.uint][::1]) -> None:
        self._words.load_window(letters)
        slots: cython.uint[:, ::1] = self._slots
        size: cython.Py_ssize_t = len(letters)
        features: cython.uint = _FEATURE_TABLE[NO_MATCH]
        gap: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        for gap in range(size):
            for slot in range(slots.shape[1]):
                slots[gap, slot] = features

        word: cython.Py_ssize_t = 0
        start: cython.Py_ssize_t
        length: cython.Py_ssize_t
        for start in range(size):
            first_slot: cython.Py_ssize_t = 0
            for length in range(MIN_LENGTH, min(MAX_LENGTH, size - start) + 1):
                if self._words.values[word] != NO_MATCH:
                    features = _FEATURE_TABLE[self._words.values[word]]
                    last_gap: cython.Py_ssize_t = start + length - 1
                    for gap in range(max(start - 1, 0), last_gap + 1):
                        slots[gap, first_slot + last_gap - gap] = features
                first_slot += length + 1
                word += 1
