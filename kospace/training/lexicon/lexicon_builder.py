"""Building lexicons from word counts and frequency lists.

A lexicon that has counted a line contains all of its words, so a network trained on that line would
see no out-of-vocabulary word. Each fold is therefore trained with a lexicon of the other folds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kospace.array_types import Bytes, Flags, Floats
from kospace.core import lexicon as lexicon_format
from kospace.core.features import Vocabulary
from kospace.core.hashing import compute_pair_keys
from kospace.core.lexicon import Lexicon, compute_lexicon_keys, concatenate_letters
from kospace.training.data.corpus import FOLD_COUNT
from kospace.training.lexicon.counts import Counts, Tokens, count_words
from kospace.training.lexicon.perfect_hash import build_perfect_hash
from kospace.training.manifest import LexiconSettings

_FOREIGN_FRACTION = 0.004  # of all words, for each foreign language
_MIN_FOREIGN_RATIO = 20  # a word this many times as common in another language belongs to that one
_SMOOTHING = 10  # the weight of the bigram prior, in trigram counts


@dataclass(frozen=True)
class WordFrequencies:
    """Probabilities by word."""

    native: dict[str, float] = field(default_factory=dict)
    foreign: dict[str, float] = field(default_factory=dict)
    misspelled: dict[str, float] = field(default_factory=dict)


class Lexicons(NamedTuple):
    complete: Vocabulary
    without_fold: Sequence[Vocabulary]


def build_lexicons(
    tokens: Sequence[Tokens],
    frequencies: WordFrequencies,
    rare_words: Sequence[str],
    settings: LexiconSettings,
) -> Lexicons:
    """`rare_words` train the spelling model for out-of-vocabulary words."""
    lists = frequencies.native, frequencies.foreign, frequencies.misspelled
    counts = count_words(tokens, compute_lexicon_keys([word for words in lists for word in words]))
    probabilities = [_align_probabilities(counts, words) for words in lists]
    word_values = [
        _compute_word_values(counts, fold_mask, *probabilities) for fold_mask in get_fold_masks()
    ]
    pair_values = [_compute_pair_values(counts, fold_mask) for fold_mask in get_fold_masks()]

    words = word_values[0].argsort(kind="stable")[: settings.max_words]
    # The most frequent pairs, with ties broken by pointwise mutual information.
    pair_order = np.lexsort([-pair_values[0].astype(int), -counts.bigram_counts.sum(axis=1)])
    pairs = pair_order[: settings.max_bigrams]
    pair_keys = compute_pair_keys(
        counts.keys[counts.first_indices[pairs]], counts.keys[counts.second_indices[pairs]]
    )
    pair_keys, unique_indices = np.unique(pair_keys, return_index=True)
    word_hash, pair_hash = build_perfect_hash(counts.keys[words]), build_perfect_hash(pair_keys)
    spelling = _build_spelling_model(rare_words)
    complete, *without_fold = (
        Lexicon(
            word_hash.create_table(fold_word_values[words]),
            pair_hash.create_table(fold_pair_values[pairs[unique_indices]]),
            spelling,
        )
        for fold_word_values, fold_pair_values in zip(word_values, pair_values, strict=True)
    )
    return Lexicons(complete, without_fold)


def get_fold_masks() -> Flags:
    """Return a mask of all folds, then a mask without each fold."""
    return np.arange(-1, FOLD_COUNT)[:, None] != np.arange(FOLD_COUNT)


def _align_probabilities(counts: Counts, probabilities: dict[str, float]) -> Floats:
    indices = counts.keys.searchsorted(compute_lexicon_keys(list(probabilities)))
    return np.bincount(indices, list(probabilities.values()), len(counts.keys)).astype(np.float32)


def _compute_word_values(
    counts: Counts, fold_mask: Flags, listed: Floats, foreign: Floats, misspelled: Floats
) -> NDArray[np.uint32]:
    observed = counts.word_counts @ fold_mask
    native = (observed / max(float(observed.sum()), 1) + listed) / (2 if listed.any() else 1)
    probability = native + _FOREIGN_FRACTION * foreign + misspelled
    costs = -np.log(probability.clip(min=1e-30))
    rarity = np.rint(costs / lexicon_format.RARITY_STEP).clip(0, lexicon_format.MAX_RARITY)
    origin = np.select(
        [foreign > _MIN_FOREIGN_RATIO * native, listed > 0, counts.name_counts @ fold_mask > 0],
        [lexicon_format.FOREIGN, lexicon_format.LISTED, lexicon_format.NAME_ONLY],
        lexicon_format.TEXT_ONLY,
    )
    values = 16 * rarity + 4 * origin + (fold_mask @ counts.case_counts).argmax(axis=1)
    return np.where(probability > 0, values, lexicon_format.UNKNOWN_WORD).astype(np.uint32)


def _compute_pair_values(counts: Counts, fold_mask: Flags) -> NDArray[np.uint16]:
    words, observed = (counts.word_counts @ fold_mask).clip(min=1), counts.bigram_counts @ fold_mask
    expected = words[counts.first_indices] * words[counts.second_indices] / words.sum()
    values = np.rint(np.log(observed.clip(min=1) / expected)) + lexicon_format.PAIR_VALUE_OFFSET
    values = np.where(
        observed > 1, values.clip(0, lexicon_format.UNKNOWN_PAIR - 1), lexicon_format.UNKNOWN_PAIR
    )
    return values.astype(np.uint16)


def _build_spelling_model(words: Sequence[str]) -> Bytes:
    """Return the quantized negative log-probability of each character trigram."""
    letters, starts = concatenate_letters(words)
    symbols = np.append(
        np.insert(lexicon_format.SYMBOL_MAP.take(letters, mode="clip"), starts.repeat(2), 0), 0
    )
    trigrams = np.zeros((lexicon_format.SYMBOL_COUNT,) * 3)
    np.add.at(trigrams, (symbols[:-2], symbols[1:-1], symbols[2:]), 1)
    trigrams[:, 0, 0] = trigrams[1:, 0] = 0  # these span a word boundary
    bigrams = trigrams.sum(axis=0) + 0.1
    trigrams += _SMOOTHING * bigrams / bigrams.sum(axis=1, keepdims=True)
    costs = -np.log(trigrams / trigrams.sum(axis=2, keepdims=True)) / lexicon_format.SPELLING_STEP
    return np.rint(costs).clip(0, 120).astype(np.uint8).ravel()
