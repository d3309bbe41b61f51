"""The gap labels of Duan et al. (2018), and the beam search that makes them consistent.

A gap's label is the tags of the characters on its two sides: `EB` ends a word and begins one.
"""

import functools
from typing import NamedTuple

import numpy as np

from kospace.array_types import Flags, Floats, Indices
from kospace.inference.config import MIN_PROBABILITY

BEAM_WIDTH = 10

# The labels that may follow each label: Tables 2 and 3 of the paper.
_TRANSITIONS = {
    "BE": {"BE": "EB EE", "BB": "BB BE", "EB": "BB BE", "EE": "EB EE"},
    "BEMS": {
        **{"BE": "EB ES", "BM": "ME MM", "EB": "BE BM", "ES": "SB SS"},
        **{"SS": "SS SB", "SB": "BE BM", "ME": "EB ES", "MM": "MM ME"},
    },
}
# A character's tag, indexed by whether a word ends before it (2) and after it (1).
_CHARACTER_TAGS = {"BE": "EEBB", "BEMS": "MEBS"}
TAG_SETS = ("01", *_TRANSITIONS)


class TagSet(NamedTuple):
    label_by_spaces: Indices  # indexed by the spaces before (4), in (2) and after (1) the gap
    successors: Indices  # shaped (labels, 2)
    is_space: Flags
    may_start: Flags
    may_end: Flags

    def decode_labels(self, scores: Floats, beam_width: int = BEAM_WIDTH) -> Indices:
        """Return the best valid labels found for `scores` shaped (lines, inner gaps, labels)."""
        line_count, gap_count, label_count = scores.shape
        rows = np.arange(line_count)[:, None]
        scores = scores.copy()
        scores[:, -1, ~self.may_end] = -np.inf
        labels = np.tile(np.arange(label_count)[self.may_start], (line_count, 1))
        totals = scores[rows, 0, labels]
        history = [(labels, labels)]
        for gap in range(1, gap_count):
            labels = self.successors[labels].reshape(line_count, -1)
            totals = totals.repeat(2, axis=1) + scores[rows, gap, labels]
            beam = (-totals).argsort(axis=1, kind="stable")[:, :beam_width]
            labels, totals = labels[rows, beam], totals[rows, beam]
            history.append((labels, beam // 2))
        best, path = totals.argmax(axis=1)[:, None], []
        for labels, parents in reversed(history):
            path.append(labels[rows, best])
            best = parents[rows, best]
        return np.concatenate(path[::-1], axis=1)

    def compute_space_probabilities(self, scores: Floats) -> Floats:
        """`scores` are log-probabilities. A result exceeds 0.5 where the best path has a space."""
        probabilities = (
            np.exp(scores[..., self.is_space])
            .sum(axis=2)
            .clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
        )
        if scores.shape[1] > 1:
            inner = probabilities[:, :-1]
            spaced = self.is_space[self.decode_labels(scores[:, :-1])]
            inner[:] = np.where(spaced, inner.clip(min=0.501), inner.clip(max=0.499))
        return probabilities


@functools.cache
def get_tag_set(name: str) -> TagSet:
    """`name` is `BE` or `BEMS`. The labels of `01` cannot conflict, so it needs no search."""
    transitions, tags = _TRANSITIONS[name], _CHARACTER_TAGS[name]
    labels = list(transitions)
    by_spaces = np.array([labels.index(tags[bits >> 1] + tags[bits & 3]) for bits in range(8)])
    successors = [list(map(labels.index, names.split())) for names in transitions.values()]
    labels_with_space = (by_spaces[np.arange(8) & bit > 0] for bit in (2, 4, 1))
    masks = (np.isin(np.arange(len(labels)), subset) for subset in labels_with_space)
    return TagSet(by_spaces, np.array(successors), *masks)
