from dataclasses import replace

import numpy as np
import pytest

from kospace.core.characters import to_code_points
from kospace.core.features import FeatureExtractor, NgramSpec, build_character_map
from kospace.core.lexicon import UNKNOWN_WORD, compute_lexicon_keys
from kospace.training.data.corpus import Corpus
from kospace.training.data.preprocessing import get_fold_index
from kospace.training.lexicon.word_list_builder import build_simplification_map, build_word_lists
from kospace.training.manifest import WordListSettings
from tests.training.helpers import preprocess_manifest


def test_lexicon_of_a_fold_excludes_its_words(english_manifest, tmp_path):
    lexicons = preprocess_manifest(english_manifest, tmp_path).lexicons
    keys = compute_lexicon_keys(["quorrin", "soyummy"])
    is_known = [
        (lexicon.get_word_values(keys) < UNKNOWN_WORD).tolist() for lexicon in lexicons.without_fold
    ]
    assert is_known.pop(get_fold_index("Lake Quorrin")) == [False, False]
    assert is_known == [[True, False]] * 7


@pytest.mark.slow
def test_word_list_of_a_fold_excludes_its_words():
    corpus = Corpus.from_lines(["博物馆 很 大", "我们 很 好"])
    corpus = replace(corpus, fold_indices=np.array([0, 1], np.uint8).repeat(corpus.line_lengths))
    character_map = build_character_map(*build_simplification_map())
    word_lists = build_word_lists([corpus], [], character_map, WordListSettings(jieba=False))
    letters = character_map[to_code_points("博物館")][None]
    extractors = [
        FeatureExtractor([NgramSpec(0, 0, 1)], word_list)
        for word_list in (word_lists.complete, *word_lists.without_fold)
    ]
    is_known = [
        (extractor.compute_inputs(letters, letters == 0).dense_features != 128).any()
        for extractor in extractors
    ]
    assert is_known == [True, False, *[True] * 7]
