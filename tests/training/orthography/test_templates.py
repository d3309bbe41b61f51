import random

import pytest

from kospace import KospaceError
from kospace.training.orthography.templates import TemplateExpander, select_particle


def expand_all(template, **word_classes):
    expander = TemplateExpander(word_classes, {"upper": str.upper}, random.Random(0))
    return {expander.expand(template) for _ in range(200)}


def test_alternatives_nest_and_may_be_empty():
    assert expand_all("(|아) (가|(나|다))\n라") == {
        "가",
        "나",
        "다",
        "아 가",
        "아 나",
        "아 다",
        "라",
    }


def test_particle_agrees_with_the_word_in_a_slot():
    assert expand_all("{food}{을} {upper:ok}", food="밥|국수") == {"밥을 OK", "국수를 OK"}


@pytest.mark.parametrize(
    ("particle", "text", "expected"),
    [
        ("으로", "집", "으로"),
        ("으로", "서울", "로"),
        ("이", "3", "이"),
        ("은", "'차'‿", "는"),
        ("이야", "나", "야"),
    ],
)
def test_select_particle(particle, text, expected):
    assert select_particle(particle, text) == expected


def test_mark_beside_an_empty_alternative_stays_between_two_characters():
    assert expand_all("(|새) ␣책") == {"책", "새␣책"}


def test_split_marks_an_inner_gap():
    assert expand_all("{split:word}", word="바나나") == {"바‿나나", "바나‿나"}


@pytest.mark.parametrize(
    ("template", "message"),
    [("(가", "unmatched"), ("가)", "unmatched"), ("{fod}", "unknown"), ("{loop}", "itself")],
)
def test_malformed_template_is_rejected(template, message):
    with pytest.raises(KospaceError, match=message):
        expand_all(template, loop="가{loop}")
