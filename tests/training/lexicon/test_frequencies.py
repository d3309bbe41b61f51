import pytest

from kospace.training.lexicon.frequencies import list_misspellings, romanize_word


@pytest.mark.parametrize(
    ("word", "expected"),
    [("सरकार", "sarkar"), ("मिश्रा", "mishra"), ("ज़रूर", "zaroor"), ("गंभीर", "gambhir")],
)
def test_hindi_has_its_informal_romanization(word, expected):
    assert expected in romanize_word(word)


def test_misspellings_are_of_common_long_words_and_are_not_words():
    frequencies = {"trial": 0.01, "the": 0.05, "trail": 0.001}
    misspellings = list_misspellings(frequencies, word_count=2)
    assert set(misspellings) == {
        *["tial", "tral", "tril", "tiral", "trila", "trrial", "triial", "triaal"]
    }
    assert max(misspellings.values()) < 0.001 * frequencies["trial"]
