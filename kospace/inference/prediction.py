"""The probability of a space in each gap of a text, and the most likely spacings."""

import heapq
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kospace.array_types import Flags, Floats
from kospace.core.gaps import GapScores, write_gaps
from kospace.errors import KospaceError


class Alternative(NamedTuple):
    """One spacing of a text.

    Attributes:
        text: The spaced text.
        score: The probability of this whole spacing.
    """

    text: str
    score: float


class Edit(NamedTuple):
    """One space to insert, or one run of spaces to remove.

    Attributes:
        start: The offset in the input of the first space to remove, or of the character before
            which a space is missing.
        end: The offset just past the spaces to remove. It equals `start` for an insertion.
        replacement: " " for an insertion, and "" for a removal.
        rule: The name of a rule in docs/rules.md.
        message: One sentence that gives the reason.
        confidence: How likely the input is to be wrong here, from 0.5 at the spacer's threshold
            to 1. It is 0 where both spacings are allowed.
    """

    start: int
    end: int
    replacement: str
    rule: str
    message: str
    confidence: float


class Prediction(GapScores):
    __slots__ = ()

    def list_alternatives(self, n: int) -> list[Alternative]:
        if n < 1:
            raise KospaceError(f"n must be at least 1; received {n}")
        spacings = itertools.islice(iter_spacings(self.probabilities, self.thresholds), n)
        return [Alternative(write_gaps(self.gaps, spaced), score) for spaced, score in spacings]


def compute_log_odds(probabilities: Floats, thresholds: Floats | float) -> Floats:
    """Return log-odds that are 0 at the threshold, and infinite where a gap cannot change."""
    precise = probabilities.astype(np.float64)
    with np.errstate(divide="ignore"):
        return np.log(precise * (1 - thresholds)) - np.log((1 - precise) * thresholds)


def iter_spacings(
    probabilities: Floats, thresholds: Floats | float
) -> Iterator[tuple[Flags, float]]:
    """Yield every spacing with its probability, best first. Gaps at 0 or 1 never change."""
    best = probabilities > thresholds
    free_gaps = ((probabilities > 0) & (probabilities < 1)).nonzero()[0]
    costs = np.abs(compute_log_odds(probabilities, thresholds)[free_gaps])
    order = costs.argsort(kind="stable")
    free_gaps, costs = free_gaps[order], costs[order]
    best_log_probability = -np.logaddexp(0, -costs).sum()

    # Each set of flips has one parent: itself with the last flip removed or decremented.
    frontier: list[tuple[float, list[int]]] = [(0.0, [])]
    while frontier:
        cost, flips = heapq.heappop(frontier)
        spaced = best.copy()
        spaced[free_gaps[flips]] ^= True
        yield spaced, float(np.exp(best_log_probability - cost))
        next_flip = flips[-1] + 1 if flips else 0
        if next_flip < len(free_gaps):
            for prefix in [flips, flips[:-1]] if flips else [flips]:
                child = [*prefix, next_flip]
                heapq.heappush(frontier, (float(costs[child].sum()), child))
