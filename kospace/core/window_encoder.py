"""Computing the network's inputs for one window at a time, in reused buffers."""

import cython
import numpy as np

from kospace.array_types import Bytes, Codes, Flags, Indices
from kospace.core import lexicon_features, word_list_features
from kospace.core.lattice import Lattice
from kospace.core.lexicon import Lexicon
from kospace.core.lexicon_features import LexiconFeatureWriter
from kospace.core.ngram_features import NgramHasher
from kospace.core.word_list import WordList
from kospace.core.word_list_features import WordListFeatureWriter

_as_view = np.asarray if cython.compiled else memoryview


class WindowEncoder:
    """Writes each gap's embedding `rows` and `dense_features`. It is not thread-safe.

    Args:
        hasher: The n-gram columns, and the first row of every column.
        character_map: The code point that each one is hashed as.
        vocabulary: The source of the dense features. A `Lexicon` also adds columns.
        capacity: The maximum window size.
    """

    def __init__(
        self,
        hasher: NgramHasher,
        character_map: Codes,
        vocabulary: Lexicon | WordList | None,
        capacity: int,
    ) -> None:
        self._hasher, self._character_map = hasher, _as_view(character_map)
        self._letters = _as_view(np.empty(capacity, np.uint32))
        self.lattice: Lattice | None = None
        self._lexicon_writer: LexiconFeatureWriter | None = None
        self._word_list_writer: WordListFeatureWriter | None = None

        rows = np.empty((capacity, len(hasher.first_rows)), np.intp)
        dense_features = np.empty((capacity, 0), np.uint8)
        if isinstance(vocabulary, Lexicon):
            dense_features = np.empty((capacity, lexicon_features.DENSE_FEATURE_COUNT), np.uint8)
            self.lattice = Lattice(vocabulary, capacity)
            word_rows = rows[:, rows.shape[1] - len(lexicon_features.COLUMN_SIZES) :]
            self._lexicon_writer = LexiconFeatureWriter(
                self.lattice, vocabulary.pairs, word_rows, dense_features
            )
        elif vocabulary:
            dense_features = np.empty((capacity, word_list_features.DENSE_FEATURE_COUNT), np.uint8)
            self._word_list_writer = WordListFeatureWriter(vocabulary, dense_features)
        self.rows = _as_view(rows)  # shaped (capacity, columns)
        self.dense_features = _as_view(dense_features.ravel())
        self.column_count, self.dense_feature_count = rows.shape[1], dense_features.shape[1]

    def encode_window(
        self,
        code_points: cython.const[cython.uint][::1],
        input_spaces: cython.const[cython.uchar][::1],
        is_hashtag: cython.bint,
        skips_decisive: cython.bint,
    ) -> cython.bint:
        """Return False, with only `lattice` written, if `skips_decisive` and it is decisive."""
        size: cython.Py_ssize_t = len(code_points)
        if self.lattice is not None:
            self.lattice.load_window(code_points, input_spaces)
            if skips_decisive and self.lattice.is_decisive():
                return False
        index: cython.Py_ssize_t
        for index in range(size):
            code: cython.uint = code_points[index]
            if self.lattice is not None:
                code = self.lattice.letters[index]
            self._letters[index] = self._character_map[min(code, len(self._character_map) - 1)]
        self._hasher.write_rows(self._letters[:size], input_spaces, self.rows)
        if self._lexicon_writer is not None:
            self._lexicon_writer.write_features(is_hashtag)
        if self._word_list_writer is not None:
            self._word_list_writer.write_features(self._letters[:size])
        return True

    def encode_batch(
        self, code_points: Codes, input_spaces: Bytes, is_hashtag: Flags
    ) -> tuple[Indices, Bytes]:
        """Return the rows and the dense features of windows of `capacity` gaps."""
        rows = np.empty((*code_points.shape, self.column_count), np.intp)
        dense_features = np.empty((*code_points.shape, self.dense_feature_count), np.uint8)
        if not code_points.size:
            return rows, dense_features
        size: cython.Py_ssize_t = code_points.shape[1]
        code_view: cython.const[cython.uint][::1] = _as_view(code_points.ravel())
        space_view: cython.const[cython.uchar][::1] = _as_view(input_spaces.ravel())
        hashtag_view: cython.const[cython.uchar][::1] = _as_view(is_hashtag)
        row_view: cython.Py_ssize_t[:, :, ::1] = _as_view(rows)
        dense_view: cython.uchar[::1] = _as_view(dense_features.ravel())
        width: cython.Py_ssize_t = len(self.dense_features)
        window: cython.Py_ssize_t
        gap: cython.Py_ssize_t
        column: cython.Py_ssize_t
        with cython.nogil:
            for window in range(row_view.shape[0]):
                start: cython.Py_ssize_t = window * size
                end: cython.Py_ssize_t = start + size
                self.encode_window(
                    code_view[start:end], space_view[start:end], hashtag_view[window], False
                )
                dense_view[window * width : (window + 1) * width] = self.dense_features
                for gap in range(size):
                    for column in range(row_view.shape[2]):
                        row_view[window, gap, column] = self.rows[gap, column]
        return rows, dense_features
