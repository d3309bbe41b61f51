"""Word and bigram counts for each fold of the training text."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kospace.array_types import Bytes, Flags, Floats, Indices, Keys
from kospace.core.characters import (
    DIGIT,
    LOWER,
    MARK,
    UPPER,
    get_character_kinds,
    normalize_for_lexicon,
)
from kospace.core.hashing import compute_word_keys
from kospace.core.lexicon import CAPITALISED, LOWER_CASE, MIXED_CASE, UPPER_CASE
from kospace.training.data.corpus import FOLD_COUNT, Corpus

_NAME_WEIGHT = 2  # a list has each name once, which is below `_MIN_BIGRAM_COUNT`
_MIN_BIGRAM_COUNT = 2


class Tokens(NamedTuple):
    keys: Keys
    cases: Bytes
    fold_indices: Bytes
    has_predecessor: Flags  # the token is not the first of its line
    is_name: Flags


class Counts(NamedTuple):
    keys: Keys  # sorted
    word_counts: Floats  # (words, folds)
    name_counts: Floats  # the part of `word_counts` that comes from lists of names
    case_counts: Floats  # (words, folds, cases), with line-initial capitals downweighted
    first_indices: Indices  # into `keys`: the two words of each bigram
    second_indices: Indices
    bigram_counts: Floats  # (bigrams, folds)


def tokenize_corpus(corpus: Corpus, is_name: bool) -> Tokens:
    """A token is a run of letters and digits, which may have an apostrophe, or a single mark."""
    letters = normalize_for_lexicon(corpus.code_points)
    kinds = get_character_kinds(corpus.code_points)
    is_unspaced = ~corpus.input_spaces
    is_inner_apostrophe = (
        (letters == ord("'")) & is_unspaced & np.roll(is_unspaced & (kinds < MARK), 1)
    )
    is_mark = (kinds == MARK) & ~(is_inner_apostrophe & np.roll(kinds < DIGIT, -1))
    starts = (np.roll(corpus.input_spaces | is_mark, 1) | is_mark).nonzero()[0]

    upper_counts, lower_counts = (
        np.add.reduceat(kinds == kind, starts, dtype=int) for kind in (UPPER, LOWER)
    )
    cases = np.select(
        [upper_counts == 0, lower_counts == 0, (upper_counts == 1) & (kinds[starts] == UPPER)],
        [LOWER_CASE, UPPER_CASE, CAPITALISED],
        MIXED_CASE,
    ).astype(np.uint8)
    has_predecessor = np.ones(len(corpus), bool)
    has_predecessor[corpus.line_ends - corpus.line_lengths] = False
    names = np.full(len(starts), is_name)
    return Tokens(
        compute_word_keys(letters, starts),
        cases,
        corpus.fold_indices[starts],
        has_predecessor[starts],
        names,
    )


def count_words(parts: Iterable[Tokens], extra_keys: Keys) -> Counts:
    """The result also has a row for each of `extra_keys`, even if it does not occur."""
    tokens = Tokens(*map(np.concatenate, zip(*parts, strict=True)))
    keys, word_indices = np.unique(np.concatenate([tokens.keys, extra_keys]), return_inverse=True)
    word_indices = word_indices[: len(tokens.keys)]
    weights = np.where(tokens.is_name, _NAME_WEIGHT, 1).astype(np.float32)

    def sum_by_cell(cells: Indices, cell_weights: Floats, *shape: int) -> Floats:
        sums = np.bincount(cells, cell_weights, int(np.prod(shape)))
        return sums.astype(np.float32).reshape(shape)

    cells: Indices = word_indices * FOLD_COUNT + tokens.fold_indices
    # Any word may be capitalised at the start of a line.
    is_case_informative = tokens.has_predecessor | (tokens.cases != CAPITALISED)
    case_weights = np.where(is_case_informative, 1, 0.1).astype(np.float32)
    second_positions = tokens.has_predecessor.nonzero()[0]
    occurrences = word_indices[second_positions - 1] * len(keys) + word_indices[second_positions]
    bigram_ids, bigram_indices = np.unique(occurrences, return_inverse=True)
    bigram_cells = bigram_indices * FOLD_COUNT + tokens.fold_indices[second_positions]
    bigram_counts = sum_by_cell(
        bigram_cells, weights[second_positions], len(bigram_ids), FOLD_COUNT
    )
    is_frequent = bigram_counts.sum(axis=1) >= _MIN_BIGRAM_COUNT
    first_indices, second_indices = np.divmod(bigram_ids[is_frequent], len(keys))
    return Counts(
        keys,
        sum_by_cell(cells, weights, len(keys), FOLD_COUNT),
        sum_by_cell(cells, weights * tokens.is_name, len(keys), FOLD_COUNT),
        sum_by_cell(cells * 4 + tokens.cases, case_weights, len(keys), FOLD_COUNT, 4),
        first_indices,
        second_indices,
        bigram_counts[is_frequent],
    )
