import pytest

from kospace.proofreading import Edit, apply_edits, select_findings


def create_insertion(start, confidence, rule="word-boundary"):
    return Edit(start, start, " ", rule, "", confidence)


@pytest.mark.parametrize(
    ("rule", "confidence", "is_finding"),
    [
        ("word-boundary", 0.6, False),
        ("single-word", 0.6, False),
        ("ending", 0.6, False),
        ("word-boundary", 0.8, False),
        ("word-boundary", 0.85, True),
        ("counter", 0.5, True),
        ("counter", 0.0, False),
    ],
)
def test_only_an_unconfirmed_rule_needs_a_high_confidence(rule, confidence, is_finding):
    edits = [create_insertion(1, confidence, rule)]
    assert select_findings("ab", edits) == edits * is_finding


def test_edits_of_one_word_are_selected_together():
    edits = [create_insertion(*pair) for pair in [(1, 0.55), (2, 0.0), (3, 0.9), (6, 0.55)]]
    assert select_findings("abcd ef", iter(edits)) == [edits[0], edits[2]]


def test_space_is_never_half_moved():
    edits = [Edit(2, 3, "", "single-word", "", 0.55), create_insertion(4, 0.9)]
    assert apply_edits("th ecat", select_findings("th ecat", edits)) == "the cat"


def test_apply_edits_takes_any_order():
    assert apply_edits("abc", [create_insertion(2, 1), create_insertion(1, 1)]) == "a b c"


@pytest.mark.parametrize(("space_count", "is_finding"), [(1, True), (2, True), (3, False)])
def test_long_run_of_spaces_is_layout(space_count, is_finding):
    edits = [Edit(1, 1 + space_count, "", "single-word", "", 1.0)]
    assert select_findings(f"주{' ' * space_count}소", edits) == edits * is_finding
