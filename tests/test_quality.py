"""The shipped models on sentences written for this test, which no model has trained on."""

import csv
from pathlib import Path

import pytest

import kospace
from kospace.evaluation.metrics import remove_spaces, score_lines
from kospace.evaluation.rules import read_marked_file, run_rule_tests, score_rules
from tests.helpers import ROOT

ROWS = [
    row
    for path in sorted(Path(__file__).with_name("quality").glob("*.tsv"))
    for row in csv.DictReader(
        path.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
    )
]


def read_pairs(kind):
    """Return (input, expected) for each row. The default input is `expected` without its spaces."""
    rows = [row for row in ROWS if row["kind"] == kind]
    return [(row["input"] or remove_spaces(row["expected"]), row["expected"]) for row in rows]


def find_failures(pairs, fix):
    outputs = ((kospace.space(text, fix=fix), expected) for text, expected in pairs)
    return [
        f"{output}  should be  {expected}" for output, expected in outputs if output != expected
    ]


@pytest.mark.parametrize("kind", sorted({row["kind"] for row in ROWS} - {"one_error_allowed"}))
def test_sentences_are_spaced_exactly(kind):
    assert find_failures(read_pairs(kind), fix=kind.startswith("fix")) == []


@pytest.mark.parametrize(("text", "expected"), read_pairs("one_error_allowed"))
def test_difficult_sentence_has_at_most_one_incorrect_gap(text, expected):
    output = kospace.space(text)
    score = score_lines([expected], [output])
    assert score.false_positives + score.false_negatives <= 1, output


@pytest.mark.parametrize("fix", [False, True])
def test_correct_sentences_are_unchanged(fix):
    assert find_failures([(row["expected"], row["expected"]) for row in ROWS], fix) == []


def test_rule_measures_on_the_held_out_suite():
    sentences = read_marked_file(ROOT / "corpora" / "ko" / "held_out.tsv")
    score = score_rules(run_rule_tests(sentences, kospace.Spacer(fix=True).space_many))
    assert score.spaceless >= 0.94
    assert score.repair >= 0.86
    assert score.unchanged >= 0.96


@pytest.mark.parametrize(
    "expected", ["이사한 지 삼 년이 지났다.", "엿새 만에 비가 그쳤다.", "수리비로 80만 원을 냈다."]
)
def test_missing_space_at_a_rule_site_is_repaired_without_fix(expected):
    for mistake, correct in (("한지", "한 지"), ("새만", "새 만"), ("만원", "만 원")):
        assert kospace.space(expected.replace(correct, mistake)) == expected
