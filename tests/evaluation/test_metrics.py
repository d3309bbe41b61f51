import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kospace.evaluation.metrics import (
    Score,
    compute_unseen_recall,
    rank_errors,
    score_by_length,
    score_lines,
)

GOLD = ["할 수 있다", "", "갈 수 없다", "비가 온다"]
PREDICTIONS = ["할수 있다", "", "갈수 없 다", " 비가  온다"]


def test_score_counts_gaps_inside_lines():
    result = score_lines(GOLD, PREDICTIONS)
    assert result == Score(
        true_positives=3, false_positives=1, false_negatives=2, exact_line_count=1, line_count=3
    )
    assert (result.precision, result.recall, result.f1) == pytest.approx((3 / 4, 3 / 5, 2 / 3))


def test_errors_are_grouped_and_ranked():
    assert rank_errors([*GOLD, "다 갈 수도"], [*PREDICTIONS, "다 갈수도"]) == [
        ("missed", "갈|수", ["갈|수 없다", "다 갈|수도"]),
        ("missed", "할|수", ["할|수 있다"]),
        ("extra", "없|다", ["갈 수 없|다"]),
    ]


def test_word_is_correct_only_with_both_boundaries():
    gold, predictions = ["我 喜欢 电子 邮件", "你 好"], ["我 喜欢 电子邮件", "你 好"]
    assert score_lines(gold, predictions, by_words=True) == Score(
        4, 1, 2, exact_line_count=1, line_count=2
    )
    assert compute_unseen_recall(gold, predictions, {"我", "你", "好"}) == pytest.approx(
        (1 / 3, 1 / 2)
    )


@given(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=12))
def test_word_counts_match_span_sets(spaces):
    sides = [[pair[side] for pair in spaces] for side in range(2)]
    ends = ([0, *(index + 1 for index, space in enumerate(side) if space), 99] for side in sides)
    expected_spans, predicted_spans = (set(itertools.pairwise(offsets)) for offsets in ends)
    gold, prediction = ("".join("字" + " " * space for space in side) + "字" for side in sides)
    result = score_lines([gold], [prediction], by_words=True)
    assert (result.true_positives, result.false_positives) == (
        len(expected_spans & predicted_spans),
        len(predicted_spans - expected_spans),
    )


def test_length_buckets_match_the_paper():
    gold = ["字 " * length for length in (1, 30, 31, 90, 91, 120, 121, 500)]
    counts = {name: score.line_count for name, score in score_by_length(gold, gold, True).items()}
    assert counts == {"0-30": 2, "31-60": 1, "61-90": 1, "91-120": 2, "121+": 2}
