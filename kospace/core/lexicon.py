"""A lexicon: the frequencies of words and word pairs, and a spelling model for unknown words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kospace.array_types import Bytes, Codes, Floats, Indices, Integers, Keys
from kospace.core.characters import normalize_for_lexicon, to_code_points
from kospace.core.compatibility import expand_compatibility_characters
from kospace.core.hashing import PerfectHashTable, compute_word_keys

MAX_WORD_LENGTH = 20
MAX_WINDOW_SIZE = 400  # bounds the lattice's memory, and its costs to 32 bits
COST_PER_NAT = 20  # the unit of the lattice's integer costs

# A word's value is 16 * rarity + 4 * origin + case. Its probability is e^(-rarity * RARITY_STEP).
RARITY_STEP = 0.35
UNKNOWN_WORD = 1023
MAX_RARITY = UNKNOWN_WORD // 16 - 1
TEXT_ONLY, LISTED, FOREIGN, NAME_ONLY = range(4)
LOWER_CASE, CAPITALISED, UPPER_CASE, MIXED_CASE = range(4)

# A pair's value is its pointwise mutual information in nats, plus this offset.
PAIR_VALUE_OFFSET = 4
UNKNOWN_PAIR = 15

# The alphabet of the spelling model. Symbol 0 is the word boundary.
SYMBOL_COUNT = 32
SPELLING_STEP = 0.1  # nats per unit of `Lexicon.spelling`
SYMBOL_MAP = np.full(0x2001, 29, np.uint8)  # punctuation, and scripts without an alphabet
SYMBOL_MAP[0xC0:0x2000] = 30  # letters of other alphabets
SYMBOL_MAP[ord("a") : ord("z") + 1] = range(1, 27)
SYMBOL_MAP[ord("0")] = 27
SYMBOL_MAP[ord("'")] = 28


def check_window_size(size: int) -> None:
    if size > MAX_WINDOW_SIZE:
        raise ValueError(
            f"windowing.size must be at most {MAX_WINDOW_SIZE} with a lexicon; received {size}"
        )


class Lexicon(NamedTuple):
    words: PerfectHashTable
    pairs: PerfectHashTable
    spelling: Bytes  # -log P(third symbol | first two) in unknown words, flattened

    def get_word_values(self, keys: Keys) -> Integers:
        return self.words.get_values(keys, UNKNOWN_WORD)

    def get_log_probabilities(self, words: Sequence[str]) -> Floats:
        """`words` are in NFC and in any case. An unknown word is rarer than any known one."""
        keys = compute_lexicon_keys(list(map(expand_compatibility_characters, words)))
        rarities = self.get_word_values(keys) // 16
        return rarities.astype(np.float32) * -RARITY_STEP


def compute_lexicon_keys(words: Sequence[str]) -> Keys:
    return compute_word_keys(*concatenate_letters(words))


def concatenate_letters(words: Sequence[str]) -> tuple[Codes, Indices]:
    """Return the normalized letters of all `words` in one array, and the start of each word."""
    lengths = np.fromiter(map(len, words), np.intp, len(words))
    return normalize_for_lexicon(to_code_points("".join(words))), lengths.cumsum() - lengths
