"""Building word lists from segmented Chinese and jieba's dictionary, one without each fold."""

import importlib.resources
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kospace.array_types import Codes, Keys
from kospace.core import word_list
from kospace.core.characters import to_code_points
from kospace.core.hashing import compute_substring_keys, compute_word_keys
from kospace.core.word_list import MAX_LENGTH, MIN_LENGTH, WordList
from kospace.training.data.corpus import FOLD_COUNT, Corpus
from kospace.training.lexicon.lexicon_builder import Lexicons, get_fold_masks
from kospace.training.lexicon.perfect_hash import build_perfect_hash
from kospace.training.manifest import WordListSettings

_WORD_LENGTHS = range(MIN_LENGTH, MAX_LENGTH + 1)
_CLASS_BY_POS_TAG = {
    **dict.fromkeys(["nr", "nrt", "nrfg"], word_list.PERSON),
    **dict.fromkeys(["nt", "nz", "j"], word_list.OTHER_NAME),
    **dict.fromkeys(["i", "l"], word_list.IDIOM),
    **dict.fromkeys(["v", "vn", "a", "ad", "an", "z"], word_list.PREDICATE),
    **dict.fromkeys(["m", "mq", "t"], word_list.NUMBER),
    "ns": word_list.PLACE,
}


def build_simplification_map() -> tuple[str, str]:
    """Return variant characters and their replacements. Latin letters map to `a` or `A`."""
    import opencc

    converters = [opencc.OpenCC(name).convert for name in ("tw2s", "hk2s")]
    pairs = dict(zip("「」『』‧•・", "“”‘’···", strict=True))
    for character in map(chr, range(0x3400, 0xA000)):
        simplified = character
        for convert in converters * 2:
            simplified = convert(simplified)
        if simplified != character and len(simplified) == 1:
            pairs[character] = simplified
    pairs |= {chr(first + n): chr(first) for first in b"aA" for n in range(1, 26)}
    return "".join(pairs), "".join(pairs.values())


def build_word_lists(
    corpora: Sequence[Corpus],
    extra_words: Sequence[str],
    character_map: Codes,
    settings: WordListSettings,
) -> Lexicons:
    """Each of `extra_words` that is not in the corpora counts once in every word list."""
    corpus = Corpus.from_parts(corpora)
    letters = character_map.take(corpus.code_points, mode="clip")
    starts = np.roll(corpus.targets > 0.5, 1).nonzero()[0]
    has_valid_length = np.isin(np.diff(starts, append=len(letters)), _WORD_LENGTHS)
    tokens = compute_word_keys(letters, starts)[has_valid_length]
    token_folds = corpus.fold_indices[starts[has_valid_length]]
    entries = _read_jieba_entries() if settings.jieba else []
    entries = sorted(
        (entry for entry in entries if len(entry[0]) in _WORD_LENGTHS), key=lambda entry: entry[1]
    )
    jieba_keys = _compute_keys([word for word, _, _ in entries], character_map)
    extra_keys = _compute_keys(
        [word for word in extra_words if len(word) in _WORD_LENGTHS], character_map
    )
    keys = np.unique(np.concatenate([tokens, jieba_keys, extra_keys]))

    def count_by_fold(occurrences: Keys, fold_indices: NDArray[Any]) -> NDArray[Any]:
        indices = keys.searchsorted(occurrences).clip(max=len(keys) - 1)
        cells = (indices * FOLD_COUNT + fold_indices)[keys[indices] == occurrences]
        return np.bincount(cells, minlength=len(keys) * FOLD_COUNT).reshape(-1, FOLD_COUNT)

    word_counts = count_by_fold(tokens, token_folds)
    substring_counts = sum(
        count_by_fold(
            compute_substring_keys(letters[None], length, length), corpus.fold_indices[: 1 - length]
        )
        for length in _WORD_LENGTHS
    )
    is_extra_only = np.isin(keys, extra_keys) & ~word_counts.any(axis=1)
    jieba_values = np.zeros(len(keys), np.intp)
    jieba_values[keys.searchsorted(jieba_keys)] = [
        min(count.bit_length(), 15) * word_list.LISTED
        + _CLASS_BY_POS_TAG.get(pos_tag, 0) * word_list.CLASS
        for _, count, pos_tag in entries
    ]

    def compute_values(fold_mask: NDArray[Any]) -> NDArray[np.uint32]:
        word_count = word_counts @ fold_mask + is_extra_only
        substring_count = substring_counts @ fold_mask + is_extra_only
        count_level = np.ceil(np.log2(word_count + 1)).clip(max=15)
        log_odds = np.log((word_count + 0.3) / (substring_count - word_count + 0.3))
        odds_level = (np.rint(1.3 * log_odds).clip(-7, 7) + 8) * (substring_count > 0)
        value = count_level * word_list.COUNT + odds_level * word_list.WHOLENESS + jieba_values
        return np.where(word_count + jieba_values > 0, value, word_list.NO_MATCH).astype(np.uint32)

    perfect_hash = build_perfect_hash(keys)
    complete, *without_fold = (
        WordList(perfect_hash.create_table(compute_values(mask))) for mask in get_fold_masks()
    )
    return Lexicons(complete, without_fold)


def _read_jieba_entries() -> list[tuple[str, int, str]]:
    """Return each word with its count and part-of-speech tag."""
    text = importlib.resources.files("jieba").joinpath("dict.txt").read_text("utf-8")
    return [
        (word, int(count), pos_tag) for word, count, pos_tag in map(str.split, text.splitlines())
    ]


def _compute_keys(words: Sequence[str], character_map: Codes) -> Keys:
    lengths = np.fromiter(map(len, words), np.intp, len(words))
    letters = character_map.take(to_code_points("".join(words)), mode="clip")
    return compute_word_keys(letters, lengths.cumsum() - lengths)
