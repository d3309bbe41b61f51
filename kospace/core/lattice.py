"""The cheapest segmentations of a window into words, with and without a space at each boundary.

A word costs its negative log-probability, in units of `1 / COST_PER_NAT`. Boundary `b` lies before
character `b`. The candidate words are in one array, ordered by start and length.
"""

import cython
import numpy as np

from kospace.core import characters
from kospace.core import lexicon as lexicon_format
from kospace.core.hashing import SubstringLookup
from kospace.core.lexicon import (
    COST_PER_NAT,
    RARITY_STEP,
    SPELLING_STEP,
    SYMBOL_MAP,
    UNKNOWN_WORD,
    Lexicon,
)

LOWER = cython.declare(cython.int, characters.LOWER)
UPPER = cython.declare(cython.int, characters.UPPER)
CHARACTER_KINDS = cython.declare(cython.const[cython.uchar][::1], characters.CHARACTER_KINDS)
LEXICON_MAP = cython.declare(cython.const[cython.uint][::1], characters.LEXICON_MAP)
MAX_RARITY = cython.declare(cython.int, lexicon_format.MAX_RARITY)
MAX_WORD_LENGTH = cython.declare(cython.int, lexicon_format.MAX_WORD_LENGTH)
SYMBOL_COUNT = cython.declare(cython.int, lexicon_format.SYMBOL_COUNT)
_as_view = np.asarray if cython.compiled else memoryview

_SYMBOL_MAP = cython.declare(cython.const[cython.uchar][::1], _as_view(SYMBOL_MAP))
_RARITY_COST = cython.declare(cython.int, round(RARITY_STEP * COST_PER_NAT))
_SPELLING_COST = cython.declare(cython.int, round(SPELLING_STEP * COST_PER_NAT))
_OOV_PENALTY = cython.declare(cython.int, 4 * COST_PER_NAT)
# Subtracted from the cost of a word that starts after an input space, or at `aB`.
_SPACE_REWARD = cython.declare(cython.int, 6 * COST_PER_NAT)
_CAPITAL_REWARD = cython.declare(cython.int, 3 * COST_PER_NAT)
# On the dev hashtags, half of all windows pass both limits, at no cost in exact match.
_DECISIVE_MARGIN = cython.declare(cython.int, 5 * COST_PER_NAT)
_MAX_DECISIVE_RARITY = cython.declare(cython.int, 45)
_MAX_MARGIN = cython.declare(cython.int, 13 * COST_PER_NAT)  # keeps a probability above 1e-6
_PROBABILITY_BY_MARGIN = cython.declare(
    cython.const[cython.double][::1],
    _as_view(1 / (1 + np.exp(np.arange(_MAX_MARGIN, -_MAX_MARGIN - 1, -1) / COST_PER_NAT))),
)

_INFINITE_COST = cython.declare(cython.int, 1 << 28)
_NO_PATH = cython.declare(cython.longlong, (1 << 28) << 32)  # see `_pack_path`
_MAX_START = cython.declare(cython.int, (1 << 24) - 1)

_ENDING = cython.declare(cython.int, 0)
_STARTING = cython.declare(cython.int, 1)
_CROSSING = cython.declare(cython.int, 2)


class Lattice:
    """A forward and a backward Viterbi pass over one window of up to `capacity` characters.

    `load_window` overwrites a prefix of each attribute.

    Attributes:
        letters: Each character, normalized for the lexicon.
        kinds: The kind of each character.
        words: The key and the value of each candidate word.
        costs: The cost of each candidate word.
        best_words: Shaped (boundaries, 3, 3). The second axis is the best word that ends at the
            boundary and the best that starts there, given a space, then the best that crosses it,
            given none. The last is the word's start, its length (0 if there is no such word), and
            its index among the candidates.
        margins: For each boundary, how much cheaper the best path with a space is than without.
    """

    def __init__(self, lexicon: Lexicon, capacity: int) -> None:
        self._spelling = _as_view(
            lexicon.spelling.reshape(SYMBOL_COUNT * SYMBOL_COUNT, SYMBOL_COUNT)
        )
        self.size = 0
        self.letters = _as_view(np.zeros(capacity, np.uint32))
        self.kinds = _as_view(np.zeros(capacity, np.uint8))
        lengths = range(1, MAX_WORD_LENGTH + 1)
        self.words = SubstringLookup(lexicon.words, UNKNOWN_WORD, lengths, capacity)
        self.costs = _as_view(np.empty(capacity * MAX_WORD_LENGTH, np.int32))
        self.best_words = _as_view(np.zeros((capacity + 1, 3, 3), np.int32))

        # Indexed by character or boundary:
        columns = [_as_view(column) for column in np.zeros((6, capacity + 1), np.int32)]
        self.margins, self._symbols, self._rewards = columns[:3]
        self._first_words = columns[3]  # the index of the shortest candidate that starts here
        self._prefix_costs = columns[4]  # of the best path up to here
        self._suffix_costs = columns[5]  # and from here on
        self._best_paths = _as_view(np.zeros((capacity + 1, 3), np.int64))  # as in `best_words`

    def load_window(
        self,
        code_points: cython.const[cython.uint][::1],
        input_spaces: cython.const[cython.uchar][::1],
    ) -> None:
        # The bounds checks of this loop also limit `size` for the unchecked loops.
        index: cython.int
        self.size = 0
        for index in range(len(code_points)):
            code: cython.uint = min(code_points[index], len(LEXICON_MAP) - 1)
            self.letters[index], self.kinds[index] = LEXICON_MAP[code], CHARACTER_KINDS[code]
            self._symbols[index] = _SYMBOL_MAP[min(self.letters[index], len(_SYMBOL_MAP) - 1)]
            word_count: cython.int = min(MAX_WORD_LENGTH, len(code_points) - index)
            self._first_words[index + 1] = self._first_words[index] + word_count
            if index and input_spaces[index - 1]:
                self._rewards[index] = _SPACE_REWARD
            elif index and self.kinds[index - 1] == LOWER and self.kinds[index] == UPPER:
                self._rewards[index] = _CAPITAL_REWARD
            else:
                self._rewards[index] = 0
        self.size = len(code_points)
        self.words.load_window(self.letters[: self.size])
        self._search_forward()
        self._search_backward()
        self._unpack_best_paths()

    def is_decisive(self) -> cython.bint:
        """Return whether every margin is large, and the best path has no rare or unknown word."""
        boundary: cython.int
        for boundary in range(1, self.size + 1):
            margin: cython.int = self.margins[boundary]
            rarity: cython.int = self.words.values[self.best_words[boundary, _ENDING, 2]] >> 4
            if abs(margin) < _DECISIVE_MARGIN or (margin > 0 and rarity > _MAX_DECISIVE_RARITY):
                return False
        return True

    def estimate_probabilities(self, probabilities: cython.float[::1]) -> None:
        """Write the probability of each gap, from its margin alone."""
        gap: cython.int
        for gap in range(self.size):
            margin: cython.int = min(max(self.margins[gap + 1], -_MAX_MARGIN), _MAX_MARGIN)
            probabilities[gap] = _PROBABILITY_BY_MARGIN[margin + _MAX_MARGIN]

    @cython.boundscheck(False)
    def _search_forward(self) -> None:
        """A word costs the lesser of its cost in the lexicon and under the trigram model."""
        start: cython.int
        word: cython.int
        for start in range(self.size):
            self._prefix_costs[start + 1] = _INFINITE_COST
        for start in range(self.size):
            path_cost: cython.int = self._prefix_costs[start] - self._rewards[start]
            spelling_cost: cython.int = _OOV_PENALTY
            previous: cython.int = 0
            bigram: cython.int = 0
            end: cython.int = start
            for word in range(self._first_words[start], self._first_words[start + 1]):
                symbol: cython.int = self._symbols[end]
                spelling_cost += _SPELLING_COST * self._spelling[bigram, symbol]
                bigram, previous = previous * SYMBOL_COUNT + symbol, symbol
                cost: cython.int = spelling_cost + _SPELLING_COST * self._spelling[bigram, 0]
                rarity: cython.int = self.words.values[word] >> 4
                if rarity <= MAX_RARITY:
                    cost = min(cost, rarity * _RARITY_COST)
                self.costs[word] = cost
                end += 1
                self._prefix_costs[end] = min(self._prefix_costs[end], path_cost + cost)

    @cython.boundscheck(False)
    def _search_backward(self) -> None:
        paths: cython.longlong[:, ::1] = self._best_paths
        start: cython.int
        end: cython.int
        for end in range(self.size + 1):
            paths[end, _ENDING] = paths[end, _STARTING] = paths[end, _CROSSING] = _NO_PATH
        self._suffix_costs[self.size] = 0
        for start in range(self.size - 1, -1, -1):
            prefix_cost: cython.int = self._prefix_costs[start] - self._rewards[start]
            # The best path whose word from `start` is longer than the current one.
            longer_path: cython.longlong = _NO_PATH
            for end in range(min(start + MAX_WORD_LENGTH, self.size), start, -1):
                word: cython.int = self._first_words[start] + end - start - 1
                cost: cython.int = prefix_cost + self.costs[word] + self._suffix_costs[end]
                path: cython.longlong = _pack_path(cost, start, end - start)
                paths[end, _ENDING] = min(paths[end, _ENDING], path)
                paths[end, _CROSSING] = min(paths[end, _CROSSING], longer_path)
                longer_path = min(longer_path, path)
            paths[start, _STARTING] = longer_path
            self._suffix_costs[start] = (longer_path >> 32) - self._prefix_costs[start]

    @cython.boundscheck(False)
    def _unpack_best_paths(self) -> None:
        paths: cython.longlong[:, ::1] = self._best_paths
        boundary: cython.int
        role: cython.int
        for boundary in range(self.size + 1):
            joined_cost: cython.int = paths[boundary, _CROSSING] >> 32
            self.margins[boundary] = joined_cost - (paths[boundary, _ENDING] >> 32)
            for role in range(3):
                length: cython.int = paths[boundary, role] & 0xFF
                start: cython.int = ~paths[boundary, role] >> 8 & _MAX_START if length else 0
                self.best_words[boundary, role, 0] = start
                self.best_words[boundary, role, 1] = length
                self.best_words[boundary, role, 2] = self._first_words[start] + max(length - 1, 0)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _pack_path(
    cost: cython.longlong, start: cython.longlong, length: cython.int
) -> cython.longlong:
    """Pack a whole path's cost (32 bits) with the start (24) and length (8) of one of its words.

    The minimum is the cheapest path; in a tie, the word that starts last, and then the shortest.
    """
    return (cost * (_MAX_START + 1) + _MAX_START - start) * 0x100 + length
