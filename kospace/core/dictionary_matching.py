"""Finding the occurrences of many patterns in memory that is linear in the length of the text.

All patterns that match at one position are prefixes of the longest. A search therefore records
only the longest, and `PatternIndex.iter_batches` derives the others when they are needed.
"""

import bisect
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from kospace.array_types import Codes, Flags, Indices
from kospace.core.characters import normalize_case

_MAX_AUTOMATON_DEPTH = 4  # the most matches that the automaton reports for one position
_MIN_BATCH_SIZE = 4096  # matches


class Matches(NamedTuple):
    """Parallel arrays. `starts` and `ends` count characters."""

    patterns: Indices
    starts: Indices
    ends: Indices

    def select_rows(self, rows: Flags | Indices) -> Matches:
        return Matches(self.patterns[rows], self.starts[rows], self.ends[rows])


class PatternIndex:
    """An index of distinct, sorted `patterns` of two bytes per character."""

    def __init__(self, patterns: list[bytes]) -> None:
        from ahocorasick_rs import BytesAhoCorasick

        # A pattern's parent is its longest proper prefix among the patterns, or -1.
        parents, depths = [], []
        ancestors: list[int] = []
        for index, pattern in enumerate(patterns):
            while ancestors and not pattern.startswith(patterns[ancestors[-1]]):
                ancestors.pop()
            parents.append(ancestors[-1] if ancestors else -1)
            ancestors.append(index)
            depths.append(len(ancestors))
        self._patterns, self._parent_list = patterns, parents
        self._parents, self._depths = np.array(parents, np.intp), np.array(depths, np.intp)
        self._lengths = np.fromiter(map(len, patterns), np.intp, len(patterns)) // 2
        self._max_bytes = 2 * int(self._lengths.max(initial=0))
        is_indexed = self._depths <= _MAX_AUTOMATON_DEPTH
        self._indexed_patterns = is_indexed.nonzero()[0]
        self._has_unindexed_child = np.zeros(len(patterns), bool)
        self._has_unindexed_child[self._parents[~is_indexed]] = True
        self._automaton = BytesAhoCorasick(itertools.compress(patterns, is_indexed.tolist()))

    def find_longest(self, text: bytes) -> Matches:
        """Return the longest match at each position of `text` that has one."""
        found = self._automaton.find_matches_as_indexes(text, overlapping=True)
        rows = np.fromiter(itertools.chain.from_iterable(found), np.intp, 3 * len(found))
        if not found:
            return Matches(rows, rows, rows)
        is_aligned = rows[1::3] & 1 == 0
        # A pattern sorts after its prefixes, so the longest has the highest index.
        longest = np.full(len(text) // 2, -1)
        np.maximum.at(
            longest, rows[1::3][is_aligned] >> 1, self._indexed_patterns[rows[::3][is_aligned]]
        )
        starts = (longest >= 0).nonzero()[0]
        for start in starts[self._has_unindexed_child[longest[starts]]].tolist():
            longest[start] = self._find_longest_prefix(
                text[2 * start : 2 * start + self._max_bytes]
            )
        return self._create_matches(longest[starts], starts)

    def iter_batches(
        self, longest: Matches, is_needed: Callable[[Matches], Flags]
    ) -> Iterator[Matches]:
        """Yield `longest` and its prefixes in batches whose size is linear in its own.

        No match is longer than one in an earlier batch. Between batches, a match for which
        `is_needed` is false is dropped together with its prefixes. Ordinary text is one batch.
        """
        max_batch_size = max(_MAX_AUTOMATON_DEPTH * len(longest.starts), _MIN_BATCH_SIZE)
        pending = longest
        while self._depths[pending.patterns].sum() > max_batch_size:
            lengths = pending.ends - pending.starts
            is_longest = lengths == lengths.max()
            yield pending.select_rows(is_longest)
            patterns = np.where(is_longest, self._parents[pending.patterns], pending.patterns)
            pending = self._create_matches(patterns, pending.starts)
            pending = pending.select_rows(is_needed(pending))
        levels = [pending]
        while (parents := self._parents[levels[-1].patterns]).max(initial=-1) >= 0:
            levels.append(self._create_matches(parents, levels[-1].starts))
        yield pending if len(levels) == 1 else Matches(*np.concatenate(levels, axis=1))

    def _find_longest_prefix(self, text: bytes) -> int:
        """Return the index of the longest pattern that `text` starts with. One must exist."""
        index = bisect.bisect_right(self._patterns, text) - 1
        while not text.startswith(self._patterns[index]):
            index = self._parent_list[index]
        return index

    def _create_matches(self, patterns: Indices, starts: Indices) -> Matches:
        """Return the matches of `patterns` at `starts`, omitting the pattern index -1."""
        exists = patterns >= 0
        patterns, starts = patterns[exists], starts[exists]
        return Matches(patterns, starts, starts + self._lengths[patterns])


class EntryMatcher:
    """Finds dictionary entries. `spacings` maps each encoded entry to a byte per inner gap."""

    def __init__(self, spacings: Mapping[bytes, bytes]) -> None:
        # A single character has no inner gap, and would match too often.
        patterns = sorted(pattern for pattern, spacing in spacings.items() if spacing)
        self.spacings = [spacings[pattern] for pattern in patterns]
        self.has_spaces = np.array([1 in spacing for spacing in self.spacings], bool)
        self.index = PatternIndex(patterns)

    def find_longest(self, code_points: Codes) -> Matches:
        """Return the longest match at each position. Its `patterns` index `spacings`."""
        return self.index.find_longest(encode_for_matching(code_points))


def encode_for_matching(code_points: Codes) -> bytes:
    """Return two bytes per character. Code points above U+FFFF map onto the surrogate range."""
    surrogates = 0xD800 | code_points & 0x7FF
    encoded = np.where(code_points > 0xFFFF, surrogates, normalize_case(code_points))
    return encoded.astype("<u2").tobytes()
