import random
import re

import pytest

from kospace.training.data.augmentation import STRAY_SPACE
from kospace.training.data.synthetic_prose import ProseGenerator
from kospace.training.lexicon.lexicon_builder import WordFrequencies
from kospace.training.manifest import ProseKinds

SENTENCE = "The teacher walked home without the well-known basket, as Quorrin expected."
FREQUENCIES = WordFrequencies({"with": 0.01, "out": 0.01, "home": 0.001}, {"haus": 0.001})


def generate_lines(kind, sentences=(SENTENCE,), names=("Lake Quorrin",), frequencies=FREQUENCIES):
    kinds = ProseKinds(**dict.fromkeys(ProseKinds.model_fields, 0.0) | {kind: 1.0})
    generator = ProseGenerator(sentences, names, frequencies, random.Random(0))
    return list(generator.generate_lines(300, kinds))


@pytest.mark.parametrize("kind", ProseKinds.model_fields)
def test_stray_spaces_are_inside_words(kind):
    lines = generate_lines(kind)
    assert len(lines) == 300
    assert set(lines) != {SENTENCE}
    misplaced = re.compile(rf"(?<!\S){STRAY_SPACE}|{STRAY_SPACE}(?![^\s{STRAY_SPACE}])")
    assert not list(filter(misplaced.search, lines))


@pytest.mark.parametrize("kind", ProseKinds.model_fields)
def test_minimal_fold_gives_no_empty_line(kind):
    assert all(map(str.strip, generate_lines(kind, ["I", "?", "가"], [], WordFrequencies())))
    assert generate_lines(kind, []) == []


@pytest.mark.parametrize("kind", ["typos", "misread", "hyphenated", "rare"])
def test_word_boundaries_stay(kind):
    assert {len(line.split()) for line in generate_lines(kind)} == {len(SENTENCE.split())}


def test_word_is_split_only_into_two_words():
    assert set(generate_lines("split")) == {SENTENCE.replace("without", f"with{STRAY_SPACE}out")}
