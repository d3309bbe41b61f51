import pytest

from kospace.evaluation.edits import LinePair, has_pairs, score_edits
from kospace.evaluation.metrics import Score


def test_edits_are_counted_against_the_corrupt_line():
    pairs = [LinePair("a bc d e", "ab c d e"), LinePair("fg h", "fg h")]
    # One needed removal, one missed insertion, and one removal that was not needed.
    assert score_edits(pairs, ["abc de", " fg  h"]) == Score(1, 1, 1, 1, 2)


def test_space_before_a_combining_mark_is_an_edit():
    pair = LinePair("H \u0303 3", "H\u03033")
    assert score_edits([pair], ["H \u03033"]) == Score(1, 0, 1, 0, 1)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["", "a b\tab"], True),
        (["corrupt\tcorrect"], True),
        (["id\ttext", "1\t1"], False),
        (["ab\ta b\tab"], False),
        ([], False),
    ],
)
def test_pairs_are_detected_by_the_first_line(lines, expected):
    assert has_pairs(lines) == expected
