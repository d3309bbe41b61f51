"""Properties that hold for any input text."""

import functools
import unicodedata

import pytest
import regex
from hypothesis import example, given
from hypothesis import strategies as st

import kospace

KOREAN_FRAGMENTS = [
    *[
        "오늘은",
        "학교에",
        "갈수",
        "없어요",
        "밥을",
        "먹었다",
        "를",
        "ㅋㅋ",
        "ㅠ",
        "12",
        "3.5",
        "abc",
    ],
    *[" ", " ", "  ", "\n", "\r\n", "\t", "\u3000", "\xa0", ".", ",", "?", "http://a.kr/b"],
]
CLUSTER_FRAGMENTS = [
    *"\u0301\u200d\ufe0f\u0600\u1100\u1161\u11a8🇰👩🏽\ud800ﬁﬃ𝐚⼈",
    unicodedata.normalize("NFD", "한글날"),
]
texts = st.lists(
    st.sampled_from(KOREAN_FRAGMENTS + CLUSTER_FRAGMENTS) | st.characters(), max_size=70
).map("".join)
english_texts = st.lists(
    st.sampled_from([*" \n.'\"@#/é3", "the", "Rain", "is", "qzx"]), max_size=70
).map("".join)
texts |= english_texts
korean_texts = st.lists(st.sampled_from(KOREAN_FRAGMENTS), max_size=70).map("".join)
get_spacer = functools.cache(kospace.Spacer)


def split_clusters(text):
    return [cluster for word in text.split() for cluster in regex.findall(r"\X", word)]


@given(texts)
def test_spaces_are_only_added(spacer, text):
    pattern = " ?".join(regex.escape(character) for character in text)
    assert regex.fullmatch(pattern, spacer.space(text))


@given(texts)
def test_fix_changes_only_spaces_inside_lines(fixer, text):
    fixed = fixer.space(text)
    assert fixed.replace(" ", "") == text.replace(" ", "")
    protected_whitespace = r"(?m)^\s+|\s+$|\s*[^\S ]\s*"
    assert regex.findall(protected_whitespace, fixed) == regex.findall(protected_whitespace, text)


@pytest.mark.slow
@given(texts, st.booleans(), st.sampled_from([1e-7, 0.5, 1 - 1e-7]))
def test_clusters_are_never_split_or_merged(text, fix, threshold):
    spacer = get_spacer("ko", fix=fix, threshold=threshold)
    assert split_clusters(spacer.space(text)) == split_clusters(text)


@pytest.mark.slow
@given(st.lists(texts, max_size=6))
def test_batch_and_single_agree(spacer, fixer, batch):
    for instance in (spacer, fixer):
        assert list(instance.space_many(batch)) == [instance.space(text) for text in batch]


LINE_FRAGMENTS = [
    *["bonjour", "merci", "the", "f(x)", "Ｗｉｄｅ", "éé", "밥을먹었다", "Мир", "#", "/", "12"],
    *[",", " ", " ", "a.com", "<i>", "</i>", "@", "\u0301", "a- or", "ﬁ"],
]
mixed_lines = st.lists(st.sampled_from(LINE_FRAGMENTS), min_size=1, max_size=7).map("".join)


@pytest.mark.slow
@given(mixed_lines, mixed_lines, st.sampled_from(["auto", "ko", "en"]), st.booleans())
@example("bonjour,merci", "the cat", "auto", False)
@example("밥을먹었다", "the cat", "en", False)
def test_no_rule_depends_on_the_other_lines(first, second, model, fix):
    for threshold in (1e-7, 1 - 1e-7):
        spacer = get_spacer(model, fix=fix, threshold=threshold)
        assert (
            spacer.space(f"{first}\n{second}") == f"{spacer.space(first)}\n{spacer.space(second)}"
        )


@pytest.mark.slow
@given(
    (korean_texts | english_texts).filter(str.strip),
    (korean_texts | english_texts).filter(str.strip),
)
def test_probabilities_do_not_depend_on_the_batch(spacer, first, second):
    expected = [*spacer.probabilities(first), 1.0, *spacer.probabilities(second)]
    assert spacer.probabilities(f"{first}\n{second}\n{first}")[: len(expected)] == expected


chinese_texts = st.lists(
    st.sampled_from([*"的人 ，3a", "我们", "天气", "图书馆"]), max_size=40
).map("".join)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "lines"), [("ko", korean_texts), ("en", english_texts), ("zh", chinese_texts)]
)
@given(data=st.data())
def test_probabilities_do_not_depend_on_lines_of_similar_length(model, lines, data):
    line = data.draw(lines.map(lambda text: " ".join(text.split())))
    lengths = data.draw(st.lists(st.integers(1, 120), min_size=2, max_size=6))
    batch, spacer = [f"{line}."[-length:] for length in lengths], get_spacer(model, fix=True)
    expected = [value for text in batch for value in [*spacer.probabilities(text), 1.0]]
    assert spacer.probabilities("\n".join(batch)) == expected[:-1]


@pytest.mark.slow
@given(texts)
def test_one_probability_per_gap(text):
    spacer = get_spacer(threshold=0.5)
    probabilities = spacer.probabilities(text)
    assert len(probabilities) == max(len(split_clusters(text)) - 1, 0)
    space_count = sum(probability > spacer.threshold for probability in probabilities)
    assert space_count == max(len(spacer.space(text).split()) - 1, 0)


@pytest.mark.slow
@given(texts)
def test_word_offsets_index_the_input(fixer, text):
    words = fixer.words(text)
    assert [word.text for word in words] == fixer.space(text).split()
    for word in words:
        assert text[word.start : word.end].strip().replace(" ", "") == word.text


@pytest.mark.slow
@given(texts)
def test_alternatives_are_distinct_and_ranked(fixer, text):
    alternatives = fixer.alternatives(text, n=4)
    assert alternatives[0].text == fixer.space(text)
    assert len({alternative.text for alternative in alternatives}) == len(alternatives)
    assert [alternative.score for alternative in alternatives] == sorted(
        (alternative.score for alternative in alternatives), reverse=True
    )


@pytest.mark.slow
@given(korean_texts | english_texts)
def test_nfd_is_spaced_like_nfc(fixer, text):
    decomposed = unicodedata.normalize("NFD", text)
    assert fixer.space(decomposed) == unicodedata.normalize("NFD", fixer.space(text))
