import numpy as np
import pytest

from kospace.core.gaps import read_gaps
from kospace.inference.error_context import scale_edit_odds
from kospace.inference.prediction import Prediction


def scale_probabilities(text, probability_by_gap):
    """Every other gap is certain to keep its input spacing."""
    prediction = Prediction(read_gaps(text), 0.5)
    prediction.probabilities[:] = np.where(prediction.gaps.input_spaces, 0.999, 0.001)
    prediction.probabilities[list(probability_by_gap)] = list(probability_by_gap.values())
    scale_edit_odds(prediction, 0.25, 4)
    return prediction.probabilities[list(probability_by_gap)].tolist()


def test_doubtful_edits_are_less_likely_without_other_errors():
    assert scale_probabilities("AB CD", {0: 0.5, 1: 0.5}) == pytest.approx([0.2, 0.8])


def test_splitting_a_lower_case_word_is_the_least_likely_edit():
    split, join = scale_probabilities("ab cd", {0: 0.5, 1: 0.5})
    assert split < 1 - join == pytest.approx(0.2)


def test_confident_edit_makes_the_others_more_likely_but_not_itself():
    probabilities = scale_probabilities("AB CD", {0: 0.5, 1: 0.5, 2: 12 / 13})
    assert probabilities == pytest.approx([0.8, 0.2, 0.75])


@pytest.mark.parametrize(("separator", "gap"), [("\n", 3), (" " + "x" * 300, 303)])
def test_error_in_another_line_or_far_away_does_not_count(separator, gap):
    probabilities = scale_probabilities(f"AB C{separator}DE F", {0: 0.5, gap: 0.99})
    assert probabilities[0] == pytest.approx(0.2)


def test_spaceless_and_heavily_damaged_lines_are_not_scaled():
    assert scale_probabilities("abcd\ne f", {0: 0.5, 1: 0.875}) == [0.5, 0.875]
    assert scale_probabilities("abcdef g", {0: 0.5, 1: 0.99, 2: 0.99, 3: 0.99})[0] == 0.5


def test_probabilities_stay_between_0_and_1():
    low, high = scale_probabilities("AB CD", {0: 1e-30, 1: 1 - 2**-24})
    assert 0 < low < high < 1
