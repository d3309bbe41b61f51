"""The network's inputs for a batch of windows. Stored models depend on every value."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import NamedTuple

import numpy as np

from kospace.array_types import Bytes, Codes, Flags, Indices, InputSpaces
from kospace.core import lexicon_features, word_list_features
from kospace.core.characters import normalize_case, to_code_points, to_half_width
from kospace.core.lexicon import Lexicon
from kospace.core.ngram_features import SPACE_ROW_COUNT, NgramHasher
from kospace.core.window_encoder import WindowEncoder
from kospace.core.word_list import WordList

type Vocabulary = Lexicon | WordList

_MAX_OFFSET = 16

# Characters that are spaced identically share their rows.
_DEFAULT_CHARACTER_MAP = to_half_width(np.arange(0x32400, dtype=np.uint32))
_DEFAULT_CHARACTER_MAP[_DEFAULT_CHARACTER_MAP - ord("0") < 10] = ord("0")
# Emoji are rare in training text, and are spaced like laughter.
_DEFAULT_CHARACTER_MAP[0x2600:0x27C0] = _DEFAULT_CHARACTER_MAP[0x1F000:0x1FB00] = ord("ㅋ")


@dataclass(frozen=True)
class NgramSpec:
    """An n-gram column of the embedding table. Offset 0 is the character before the gap."""

    start_offset: int
    end_offset: int  # inclusive
    bucket_count: int

    def __post_init__(self) -> None:
        is_ordered = -_MAX_OFFSET <= self.start_offset <= self.end_offset <= _MAX_OFFSET
        if not is_ordered or self.bucket_count < 1:
            raise ValueError(
                f"an n-gram needs -{_MAX_OFFSET} <= first <= last <= {_MAX_OFFSET} and rows >= 1; "
                f"received {astuple(self)}"
            )


class NetworkInputs(NamedTuple):
    rows: Indices  # shaped (windows, gaps, columns)
    dense_features: Bytes  # shaped (windows, gaps, features); there are none without a vocabulary


class FeatureExtractor:
    """With a `Lexicon`, n-grams ignore case and accents, and further columns describe words."""

    def __init__(
        self,
        ngrams: Sequence[NgramSpec],
        vocabulary: Vocabulary | None = None,
        character_map: Sequence[str] = ("", ""),
    ) -> None:
        self.vocabulary = vocabulary
        self.column_sizes = [*(ngram.bucket_count for ngram in ngrams), SPACE_ROW_COUNT]
        self.dense_feature_count = word_list_features.DENSE_FEATURE_COUNT if vocabulary else 0
        if isinstance(vocabulary, Lexicon):
            self.column_sizes += lexicon_features.COLUMN_SIZES
            self.dense_feature_count = lexicon_features.DENSE_FEATURE_COUNT
        self._character_map = build_character_map(*character_map)
        first_rows = np.cumsum([0, *self.column_sizes[:-1]])
        self._hasher = NgramHasher([astuple(ngram) for ngram in ngrams], first_rows)

    def create_encoder(self, capacity: int) -> WindowEncoder:
        return WindowEncoder(self._hasher, self._character_map, self.vocabulary, capacity)

    def compute_inputs(
        self, code_points: Codes, input_spaces: InputSpaces, is_hashtag: Flags | bool = False
    ) -> NetworkInputs:
        """Return the inputs for `code_points` and `input_spaces` shaped (windows, gaps).

        `is_hashtag` marks the windows that are hashtags or identifiers.
        """
        window_count, size = code_points.shape
        arrays = code_points, input_spaces.view(np.uint8), np.full(window_count, is_hashtag)
        return NetworkInputs(*self.create_encoder(size).encode_batch(*arrays))


class Alphabet:
    """The input of the papers' networks: each character's index, with 0 for an unknown one."""

    def __init__(self, characters: str) -> None:
        self._indices = np.zeros(0x10000, np.int64)
        self._indices[to_code_points(characters)] = np.arange(len(characters)) + 1

    def get_indices(self, code_points: Codes) -> Indices:
        return self._indices.take(normalize_case(code_points))


def build_character_map(variants: str, replacements: str) -> Codes:
    """Return the code point that each one is hashed as: the default map, then the model's own."""
    if not variants:
        return _DEFAULT_CHARACTER_MAP
    table = np.arange(len(_DEFAULT_CHARACTER_MAP), dtype=np.uint32)
    table[to_code_points(variants)] = to_code_points(replacements)
    return table[_DEFAULT_CHARACTER_MAP]
