import random

import pytest

from kospace.orthography.reasons import (
    LANGUAGES,
    find_reason,
    format_message,
    iter_valid_spans,
    load_reason_sites,
    load_reasons,
)
from kospace.orthography.rule_sites import read_table
from kospace.proofreading import RULES

EXTENSION = read_table("reason_sites.toml")
EXTENSION_EXAMPLES = {row["example"] for row in EXTENSION["exceptions"] + EXTENSION["sites"]}


def find_marked_reason(marked):
    """`|` precedes the first character after the gap."""
    return find_reason(marked.replace("|", ""), marked.index("|"))


def scan_sites(text, offset):
    """Return the first matching site, without the index by character."""
    excluded_spacing = "closed" if text[offset - 1] == " " else "space"
    sites = (site for site in load_reason_sites() if site.spacing != excluded_spacing)
    return next((site for site in sites if site.match_reason(text, offset)), None)


def mark_example(site):
    return site.example.replace("|", " |" if site.spacing == "space" else "|")


@pytest.mark.parametrize("site", load_reason_sites(), ids=lambda site: site.example)
def test_example_gets_a_reason_of_its_own_site(site):
    marked = mark_example(site)
    assert find_marked_reason(marked)[0] in site.reasons
    if site.example in EXTENSION_EXAMPLES:
        assert scan_sites(marked.replace("|", ""), marked.index("|")) is site


@pytest.mark.parametrize("row", EXTENSION["valid_spans"], ids=lambda row: row["example"])
@pytest.mark.parametrize("separator", ["", " "])
def test_example_is_a_valid_span_with_either_spacing(row, separator):
    text = row["example"].replace("|", separator)
    spans = iter_valid_spans(text, range(len(text)))
    assert row["reason"] in [reason.name for _, _, reason in spans]


def test_index_by_character_agrees_with_a_scan():
    words = " ".join(site.example.replace("|", " ") for site in load_reason_sites()).split()
    rng = random.Random(0)
    text = "".join(word + rng.choice(["", " "]) for word in words).strip()
    for offset in range(1, len(text)):
        if text[offset] != " " and (site := scan_sites(text, offset)):
            assert find_reason(text, offset) == site.match_reason(text, offset)


@pytest.mark.parametrize(
    ("marked", "name", "term"),
    [
        ("이사한 |지 한 해가 넘었다", "bound-noun", "지"),
        ("어디로 갈|지 정했다", "ending", "지"),
        ("소금|만 넣었다", "particle", "만"),
        ("나흘 |만에 나았다", "bound-noun", "만"),
        ("동전|밖에 없다", "particle", "밖에"),
        ("울타리 |밖에 섰다", "noun", "밖"),
        ("감기 |때문에 쉬었다", "bound-noun", "때문"),
        ("잠을 잘 |수가 없다", "bound-noun", "수"),
        ("잠을 잘 수가 |없다", "after-bound-noun", "수"),
        ("마실 |게 없다", "contracted-bound-noun", "게"),
        ("그릇 세 |개를", "counter", "개"),
        ("나무 열 |그루가", "counter", "그루"),
        ("윤 |교수님께서", "title", "교수님"),
        ("여기가 끝|입니다", "copula", "입"),
        ("**설정**|을 연다", "particle", "을"),
    ],
)
def test_gap_gets_its_reason_and_term(marked, name, term):
    reason, found_term = find_marked_reason(marked)
    assert (reason.name, found_term) == (name, term)


@pytest.mark.parametrize(
    ("marked", "wrong_rule"),
    [
        ("밥을 먹을 |때 온다", "bound-noun"),  # 때, 동안 and 정도 are ordinary nouns
        ("열흘 |동안 쉬었다", "bound-noun"),
        ("나는 |바로 잤다", "bound-noun"),
        ("그는 이 |말을 믿었다", "bound-noun"),
        ("많은 |수의 사람", "bound-noun"),
        ("건물 |측면 도로", "bound-noun"),
        ("기타를 칠 |줄 안다", "counter"),
        ("주민 |대표가 왔다", "title"),
        ("정밀 |검사를 받았다", "title"),
        ("긴 편|지를 썼다", "ending"),
        ("밥을 먹|는 사람", "particle"),
        ("검은 고양|이", "particle"),
        ("일을 마무리하|였다", "particle"),
        ("다섯 시|간이 걸렸다", "affix"),
    ],
)
def test_look_alike_does_not_get_the_wrong_rule(marked, wrong_rule):
    assert find_marked_reason(marked)[0].rule != wrong_rule


@pytest.mark.parametrize("marked", ["적어|주세요", "귤 5|개를", "올|듯한", "30|%가", "꺼져|있다"])
def test_optional_gap_is_optional_with_either_spacing(marked):
    assert find_marked_reason(marked)[0].is_optional
    assert find_marked_reason(marked.replace("|", " |"))[0].is_optional


@pytest.mark.parametrize(
    "marked", ["좀 도와|주세요", "열쇠를 잃어|버렸다", "후배와 |봤다", "9만 |원"]
)
def test_required_gap_that_resembles_an_optional_one_is_not_optional(marked):
    assert not find_marked_reason(marked)[0].is_optional


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_message_is_one_sentence_with_its_article(language):
    for reason in load_reasons().values():
        assert reason.rule in RULES
        for term in ["말", *reason.entry.get("senses", ())]:
            message = format_message(reason, term, language)
            assert message.index(".") == len(message) - 1
            assert ("한글 맞춤법" in message) == (str(reason.article) in message)


def test_every_reason_that_quotes_a_term_has_a_pattern_for_it():
    for reason in load_reasons().values():
        if reason.rule != "dictionary" and "{term}" in reason.entry["en"] + reason.entry["ko"]:
            assert reason.term_source, reason.name


def test_korean_topic_particle_agrees_with_the_term():
    reason = load_reasons()["bound-noun"]
    assert format_message(reason, "것", "ko").startswith("여기서 ‘것’은 ")
    assert format_message(reason, "수", "ko") == (
        "여기서 ‘수’는 의존 명사이므로 앞말과 띄어 씁니다(한글 맞춤법 제42항)."
    )


@pytest.mark.parametrize("marked", ["some|thing", "two |words", "end|.", "我们 |喜欢"])
def test_other_scripts_cite_no_korean_article(marked):
    assert find_marked_reason(marked)[0].article == 0
