import pytest

from kospace.training.data.base_language import detect_corpus_script, filter_by_language


def test_lines_in_other_languages_are_filtered_out():
    lines = ["밥을 먹었다", "I ate lunch", "我 吃 了 饭", "Je ne sais pas ce que vous voulez"]
    for line, language in zip(lines, ["ko", "en", "zh"], strict=False):
        assert filter_by_language(lines, language) == [line]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Ça va bien", "latin"),
        ("Το παιδί", "alphabet"),
        ("我 吃 了 饭", "chinese"),
        ("私 は 学生 です", "other"),
        ("밥을 먹었다", "other"),
    ],
)
def test_corpus_script(line, expected):
    assert detect_corpus_script([line]) == expected
