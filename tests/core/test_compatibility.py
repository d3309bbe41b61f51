"""Compatibility characters are read as their letters, and written as they are."""

import numpy as np
import pytest

import hashseg
import kospace
from kospace.core.characters import to_text
from kospace.core.compatibility import expand_compatibility_characters
from kospace.core.gaps import find_character_ends, read_gaps, write_gaps


def test_letters_of_a_ligature_share_its_offsets():
    gaps = read_gaps("o ﬃx")
    assert to_text(gaps.base_code_points) == "offix"
    assert gaps.starts.tolist() == [0, 2, 2, 2, 3]
    assert find_character_ends(gaps).tolist() == [1, 3, 3, 3, 4]
    assert write_gaps(gaps, np.array([0, 1, 1, 0, 1], np.uint8)) == "oﬃx"
    assert write_gaps(gaps, np.array([1, 0, 0, 1, 1], np.uint8)) == "o ﬃ x"


def test_symbols_are_not_expanded():
    assert to_text(read_gaps("3㎏Ⅳ²ℓ½™ﬁ").base_code_points) == "3㎏Ⅳ²ℓ½™fi"


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("auto", "The staﬀ left the oﬃce at ﬁve."),
        ("auto", "𝐓𝐡𝐢𝐬 𝐢𝐬 𝐚 𝐠𝐨𝐨𝐝 𝐝𝐚𝐲"),
        ("auto", "𝑤𝑒 𝑤𝑒𝑛𝑡 𝑡𝑜 𝑡ℎ𝑒 ℎ𝑜𝑢𝑠𝑒"),
        ("auto", "the houſe of the firſt perſon"),
        ("zh", "我们 的 ⼯作 很 重要"),
    ],
)
def test_text_is_spaced_like_its_letters(model, expected):
    assert kospace.space(expected.replace(" ", ""), model=model) == expected


def test_fix_removes_a_space_beside_a_ligature(fixer):
    assert fixer.space("It is diﬃ cult to read.") == "It is diﬃcult to read."


def test_probabilities_omit_the_inner_gaps(fixer):
    expected = fixer.probabilities("thefirstfloor")
    del expected[8], expected[3]
    assert fixer.probabilities("theﬁrstﬂoor") == expected


def test_word_offsets_index_the_input(spacer):
    assert spacer.words("ﬁndthestaﬀ") == [("ﬁnd", 0, 3), ("the", 3, 6), ("staﬀ", 6, 10)]


@pytest.mark.parametrize("entry", ["flo orfix", "ﬂo orﬁx"])
@pytest.mark.parametrize("text", ["floorfix", "ﬂoorﬁx"])
def test_dictionary_matches_either_form(entry, text):
    for split in (kospace.space, hashseg.segment):
        assert expand_compatibility_characters(split(text, dictionary=[entry])) == "flo orfix"


def test_hashtag_is_split_like_its_letters():
    assert hashseg.segment("#ﬁrstdayattheoﬃce") == "ﬁrst day at the oﬃce"
    assert hashseg.segment("#𝐠𝐨𝐨𝐝𝐦𝐨𝐫𝐧𝐢𝐧𝐠") == "𝐠𝐨𝐨𝐝 𝐦𝐨𝐫𝐧𝐢𝐧𝐠"


def test_alternatives_differ_only_between_characters(spacer):
    for alternatives in (spacer.alternatives("ﬁﬂ", 9), hashseg.alternatives("ﬁﬂ", 9)):
        assert sorted(text for text, _ in alternatives) == ["ﬁ ﬂ", "ﬁﬂ"]


def test_foreign_line_is_detected_by_its_letters(fixer):
    line = "diﬃcile, suﬃsant, eﬃcace, magniﬁque"
    assert set(fixer.probabilities(line)) == {0, 1}
