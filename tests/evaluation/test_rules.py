import unicodedata

import pytest

from kospace import KospaceError
from kospace.evaluation.rules import (
    MARKED_HEADER,
    MarkedSentence,
    parse_marked_lines,
    run_rule_tests,
    score_families,
    score_rules,
)

SENTENCE = MarkedSentence("mixed", "너‿만 올␣수 있어")


def test_three_inputs_of_a_sentence():
    assert SENTENCE.correct == "너만 올 수 있어"
    assert SENTENCE.flipped == "너 만 올수 있어"
    assert SENTENCE.spaceless == "너만올수있어"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("너만 올 수 있어", True),
        ("너만올 수있 어", True),
        ("너 만 올 수 있어", False),
        ("너만 올수 있어", False),
    ],
)
def test_only_marked_gaps_are_scored(output, expected):
    assert SENTENCE.has_correct_marks(output) is expected


def test_scores_of_a_spacer_that_changes_nothing():
    sentences = [MarkedSentence("a", "너‿만 와"), MarkedSentence("b", "올␣수 있어")]
    results = run_rule_tests(sentences, lambda lines: lines)
    assert score_rules(results) == (0.5, 0, 1, 2)
    assert score_families(results) == {"a": (1, 0, 1, 1), "b": (0, 0, 1, 1)}


def test_blank_lines_are_skipped_and_text_is_composed():
    line = unicodedata.normalize("NFD", "mixed\t너‿만  올␣수 있어")
    assert parse_marked_lines([MARKED_HEADER, "", line], "rules.tsv") == [SENTENCE]


@pytest.mark.parametrize(
    "line", ["너‿만", "a\t너만", "a\t‿너만", "a\t너만␣", "a\t너 ‿만", "a\t너␣‿만", "a\t너‿만\tb"]
)
def test_malformed_row_is_rejected_with_its_line_number(line):
    with pytest.raises(KospaceError, match=r"rules\.tsv, line 3"):
        parse_marked_lines([MARKED_HEADER, "a\t너‿만", line], "rules.tsv")


@pytest.mark.parametrize(("lines", "message"), [([], "header"), ([MARKED_HEADER], "no sentence")])
def test_file_without_sentences_is_rejected(lines, message):
    with pytest.raises(KospaceError, match=message):
        parse_marked_lines(lines, "rules.tsv")
