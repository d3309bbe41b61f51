"""Precision, recall, F1 and error reports for predicted spacing against gold text."""

import reprlib
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from kospace.array_types import Flags, Indices
from kospace.core.characters import BREAK, EMPTY, to_text
from kospace.core.gaps import Gaps, compose_gaps, read_gaps
from kospace.errors import KospaceError
from kospace.spacer import Spacer

_CONTEXT_LENGTH = 5  # characters shown on each side of an error


@dataclass(frozen=True)
class Score:
    """Counts of the spaces inside lines, or of words, summed over a whole set."""

    true_positives: int
    false_positives: int
    false_negatives: int
    exact_line_count: int
    line_count: int

    @property
    def precision(self) -> float:
        return _compute_ratio(self.true_positives, self.true_positives + self.false_positives)

    @property
    def recall(self) -> float:
        return _compute_ratio(self.true_positives, self.true_positives + self.false_negatives)

    @property
    def f1(self) -> float:
        return _compute_ratio(
            2 * self.true_positives,
            2 * self.true_positives + self.false_positives + self.false_negatives,
        )

    @property
    def exact(self) -> float:
        return _compute_ratio(self.exact_line_count, self.line_count)


class ErrorGroup(NamedTuple):
    kind: str  # "missed" or "extra"
    pair: str  # the characters on either side: `할|수`
    examples: list[str]  # each in its gold context


def remove_spaces(line: str) -> str:
    return "".join(line.split())


def remove_spaces_from_lines(lines: Iterable[str]) -> list[str]:
    return list(map(remove_spaces, lines))


def split_words(text: str) -> list[str]:
    """Return the words of `text`, normalized as `compute_unseen_recall` compares them."""
    return _split_normalized_words(read_gaps(text))


def score_lines(gold: Sequence[str], predictions: Sequence[str], by_words: bool = False) -> Score:
    gaps, predicted = _align_gaps(gold, predictions)
    return score_gaps(gaps.input_spaces != EMPTY, predicted, gaps.line_ends, by_words)


def score_model(spacer: Spacer, gold: Sequence[str]) -> Score:
    """Score `spacer` on `gold` without its spaces: by words for Chinese, otherwise by gaps."""
    return score_lines(
        gold, list(spacer.space_many(remove_spaces_from_lines(gold))), spacer.script == "chinese"
    )


def score_gaps(expected: Flags, predicted: Flags, line_ends: Indices, by_words: bool) -> Score:
    """Score per-gap flags. Line ends must be True in both `expected` and `predicted`."""
    incorrect_lines = np.unique(
        line_ends.searchsorted((expected != predicted).nonzero()[0], "right")
    )
    line_end_count = 0 if by_words else len(line_ends)
    is_match = _mark_correct_words(expected, predicted) if by_words else expected & predicted
    true_positives = int(is_match.sum()) - line_end_count
    return Score(
        true_positives=true_positives,
        false_positives=int(predicted.sum()) - line_end_count - true_positives,
        false_negatives=int(expected.sum()) - line_end_count - true_positives,
        exact_line_count=len(line_ends) - len(incorrect_lines),
        line_count=len(line_ends),
    )


def compute_unseen_recall(
    gold: Sequence[str], predictions: Sequence[str], vocabulary: Container[str]
) -> tuple[float, float]:
    """Return the recall of the gold words outside `vocabulary`, and their fraction of all words."""
    gaps, predicted = _align_gaps(gold, predictions)
    words = _split_normalized_words(gaps)
    is_unseen = np.array([word not in vocabulary for word in words], bool)
    is_correct = _mark_correct_words(gaps.input_spaces != EMPTY, predicted)
    recall = _compute_ratio(int(is_correct[is_unseen].sum()), int(is_unseen.sum()))
    return recall, float(is_unseen.mean())


def score_by_length(
    gold: Sequence[str], predictions: Sequence[str], by_words: bool
) -> dict[str, Score]:
    """Score the lines in each length bucket of Duan et al. (2018)."""
    buckets = [min(max(len(read_gaps(line).base_code_points) - 1, 0) // 30, 4) for line in gold]
    scores = {}
    for index, name in enumerate(["0-30", "31-60", "61-90", "91-120", "121+"]):
        is_selected = [bucket == index for bucket in buckets]
        scores[name] = score_lines(
            [*compress(gold, is_selected)], [*compress(predictions, is_selected)], by_words
        )
    return scores


def _split_normalized_words(gaps: Gaps) -> list[str]:
    return compose_gaps(gaps).text.split()


def _mark_correct_words(expected: Flags, predicted: Flags) -> Flags:
    """Return for each gold word whether `predicted` has a space at both ends and none inside."""
    ends = expected.nonzero()[0]
    starts = np.concatenate([[0], ends + 1])[:-1]
    error_counts = np.concatenate([[0, 0], (expected != predicted).cumsum()])
    return error_counts[ends + 2] == error_counts[starts]


def rank_errors(gold: Sequence[str], predictions: Sequence[str]) -> list[ErrorGroup]:
    """Group the errors by kind and by the characters around the gap, most frequent first."""
    gaps, predicted = _align_gaps(gold, predictions)
    characters = to_text(gaps.base_code_points)
    separators = [
        "\n" if kind == BREAK else " " * (kind != EMPTY) for kind in gaps.input_spaces.tolist()
    ]

    def format_context(start: int, end: int) -> str:
        start = max(start, 0)
        return "".join(map(str.__add__, characters[start:end], separators[start:end], strict=True))

    groups = defaultdict(list)
    for gap in (predicted != (gaps.input_spaces != EMPTY)).nonzero()[0].tolist():
        left = format_context(gap + 1 - _CONTEXT_LENGTH, gap + 1).rpartition("\n")[2].rstrip()
        right = format_context(gap + 1, gap + 1 + _CONTEXT_LENGTH).partition("\n")[0].rstrip()
        kind = "extra" if predicted[gap] else "missed"
        groups[kind, f"{left[-1]}|{right[0]}"].append(f"{left}|{right}")
    ranked = sorted(groups.items(), key=lambda group: -len(group[1]))
    return [ErrorGroup(kind, pair, examples) for (kind, pair), examples in ranked]


def _align_gaps(gold: Sequence[str], predictions: Sequence[str]) -> tuple[Gaps, Flags]:
    """Return the gaps of `gold`, and whether `predictions` has a space in each."""
    if len(gold) != len(predictions):
        raise KospaceError(
            f"the input must have the gold text's {len(gold)} lines; received {len(predictions)}"
        )
    gold_gaps, predicted_gaps = (
        read_gaps("\n".join(" ".join(line.split()) for line in lines))
        for lines in (gold, predictions)
    )
    if not (
        np.array_equal(gold_gaps.base_code_points, predicted_gaps.base_code_points)
        and np.array_equal(gold_gaps.line_ends, predicted_gaps.line_ends)
    ):
        for line_number, (line, prediction) in enumerate(zip(gold, predictions, strict=True), 1):
            if not np.array_equal(
                read_gaps(line).base_code_points, read_gaps(prediction).base_code_points
            ):
                raise KospaceError(
                    f"line {line_number} must differ from its input only in spaces; "
                    f"received {reprlib.repr(line)} and {reprlib.repr(prediction)}"
                )
    return gold_gaps, predicted_gaps.input_spaces != EMPTY


def _compute_ratio(numerator: int, denominator: int) -> float:
    """0 / 0 is 1, since a set with no positives has no errors."""
    return numerator / denominator if denominator else 1.0
