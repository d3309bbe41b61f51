"""Latin words in a spaceless Korean line."""

import pytest

import kospace


@pytest.mark.parametrize("model", ["auto", "ko"])
@pytest.mark.parametrize(
    "expected",
    [
        "오늘 수업에서는 random variable을 배웠습니다",
        "이것을 natural language processing이라고 합니다",
        "제목은 Quantum mechanics라고 적혀 있었다",
        "어제는 trafﬁc control을 공부했습니다",
        "저장소는 PostgreSQL을 씁니다",
        "여기서는 useState를 부릅니다",
        "여기서는 addEventListener를 부릅니다",
        "새로 나온 iPad를 샀습니다",
        "오늘은 JavaScript를 배웠습니다",
        "이것을 internationalization이라고 합니다",
    ],
)
def test_phrase_is_split_and_name_is_not(model, expected):
    assert kospace.space(expected.replace(" ", ""), model=model) == expected


@pytest.mark.parametrize(
    "token",
    [
        "randomvariable.py",
        "my_randomvariable",
        "#randomvariable",
        "$randomvariable",
        "read/writemode",
    ],
)
def test_token_is_not_split(token):
    assert token in kospace.Spacer(threshold=1e-7).space(f"여기에적힌것은{token}이라고들었다")


def test_line_with_a_space_keeps_its_latin_words(spacer):
    assert "randomvariable" in spacer.space("오늘 수업에서는randomvariable을배웠습니다")


def test_dictionary_outranks_the_english_model():
    text = "오늘수업에서는randomvariable을배웠습니다"
    assert " randomvariable을 " in kospace.space(text, dictionary=["RandomVariable"])


def test_english_sentence_that_ends_in_a_korean_word_is_read_as_english(spacer):
    assert spacer.space("yes,thewordforrainis비") == "yes, the word for rain is 비"


def test_lines_are_independent(spacer):
    lines = ["오늘은random", "variable을배웠습니다", "이것은NewZealand의수도입니다"]
    expected = [value for line in lines for value in [*spacer.probabilities(line), 1.0]]
    assert spacer.probabilities("\n".join(lines)) == expected[:-1]


def test_a_lower_case_word_of_the_lexicon_stays_whole(spacer):
    assert spacer.space("tensorflow를설치했다") == "tensorflow를 설치했다"
