"""The rules by which a dictionary's entries override the network's prediction."""

import functools
import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kospace.array_types import Flags, Floats, Indices
from kospace.core.characters import (
    BREAK,
    MARK,
    get_character_kinds,
    is_chinese,
    is_wide,
    normalize_case,
    to_code_points,
    to_text,
)
from kospace.core.dictionary_matching import EntryMatcher, Matches
from kospace.core.gaps import Gaps
from kospace.core.token_particles import ENDING, ENDINGS

# The minimum probability at each edge of a match, by its size in syllables: short entries match
# by chance across other words (`가방` in `친구가방금`), and long ones do not. Chance matches grow
# with the entry count, so the thresholds are interpolated between a small and a large dictionary.
_SMALL_ENTRY_COUNT, _LARGE_ENTRY_COUNT = 100, 3000
_SMALL_EDGE_THRESHOLDS = np.array([0.3, 0.03, 0.008, 5e-5, 1e-7, 1e-7, 1e-7])
_LARGE_EDGE_THRESHOLDS = np.array([0.5, 0.3, 0.07, 0.004, 2e-4, 1e-5, 1e-7])
_LETTERS_PER_SYLLABLE = 2.5
_WORD_END_THRESHOLD = 0.004  # below this, the text after an entry is its suffix
# The probability, by size, at which a match that is unsplit but joined to a neighbour is separated.
_SEPARATION_THRESHOLDS = np.array([1, 1, 1, 0.4, 0.15, 0.05, 0.01])

# These are also independent words, so a predicted space before one may be correct.
_AMBIGUOUS_ENDING = re.compile("이$|[나야아요들든만보하밖씨님]")
_STARTS_ENDING = np.zeros(0xD7A5, bool)
_STARTS_ENDING[to_code_points("".join(ending[0] for ending in ENDINGS))] = True
_MAX_ENDING_LENGTH = 6


def apply_dictionary(
    dictionary: EntryMatcher, gaps: Gaps, probabilities: Floats, spaced: Flags, hard_mask: Flags
) -> None:
    """Set `probabilities` to 0 or 1 in and around each entry, except where `hard_mask` is true.

    `spaced` is the network's own prediction. Of overlapping matches, the longest applies.
    """
    longest = dictionary.find_longest(gaps.base_code_points)
    if len(longest.starts):
        if gaps.is_expanded:
            hard_mask = hard_mask | gaps.get_inner_gaps()
        _MatchResolver(dictionary, gaps, probabilities, spaced, hard_mask).apply_matches(longest)


class _MatchResolver:
    """The per-gap arrays of one text, against which its matches are tested."""

    def __init__(
        self,
        dictionary: EntryMatcher,
        gaps: Gaps,
        probabilities: Floats,
        spaced: Flags,
        hard_mask: Flags,
    ) -> None:
        self._dictionary, self._probabilities = dictionary, probabilities
        self._spaced, self._hard_mask = spaced, hard_mask
        self._prediction = spaced.tobytes()
        code_points = self._code_points = gaps.base_code_points
        is_mark = get_character_kinds(code_points) == MARK
        # Beside a mark, an edge is plausible whether it takes a space or not.
        beside_mark = is_mark | _shift_left(is_mark)
        edges = self._edge_scores = np.where(beside_mark | spaced, 1, probabilities)
        in_contraction = (normalize_case(code_points) == ord("'")) & _shift_right(
            (code_points < 0x80) & ~is_mark & ~spaced
        )
        edges[in_contraction] = probabilities[in_contraction]
        edges[hard_mask & ~spaced] = -1
        self._precedes_ending = (
            _STARTS_ENDING.take(_shift_left(code_points), mode="clip") & ~hard_mask
        )
        self._is_joined = ~spaced & ~beside_mark
        self._edge_thresholds = _compute_edge_thresholds(len(dictionary.spacings))
        self._break_counts = _compute_prefix_sums(gaps.input_spaces == BREAK)
        self._space_counts = _compute_prefix_sums(spaced)

    def apply_matches(self, longest: Matches) -> None:
        """Apply `longest` and its prefixes, from the longest to the shortest."""
        index = self._dictionary.index
        longest = longest.select_rows(self._edge_scores[longest.starts - 1] >= 0)

        # Most matches agree with the network. They matter only where they overlap one that does
        # not, so the first pass marks the characters of the conflicting matches.
        in_conflict = np.zeros(len(self._code_points), bool)
        batch_count = 0
        for batch in index.iter_batches(longest, lambda rest: _overlaps_mask(rest, ~in_conflict)):
            plausible = self._select_plausible(batch)
            in_conflict[self._mark_conflicts(plausible)] = True
            batch_count += 1
        if not in_conflict.any():
            return

        applied = bytearray(len(self._code_points))
        is_applied = np.frombuffer(applied, bool)

        def is_needed(matches: Matches) -> Flags:
            return ~is_applied[matches.starts] & _overlaps_mask(matches, in_conflict)

        batches = map(self._select_plausible, index.iter_batches(longest, is_needed))
        for batch in [plausible] if batch_count == 1 else batches:
            batch = batch.select_rows(is_needed(batch))
            batch = batch.select_rows(np.lexsort((batch.starts, batch.starts - batch.ends)))
            columns = (column.tolist() for column in (*batch, self._compute_sizes(batch)))
            for pattern, start, end, size in zip(*columns, strict=True):
                if 1 not in applied[start:end] and self._apply_match(pattern, start, end, size):
                    applied[start:end] = b"\1" * (end - start)

    def _compute_sizes(self, matches: Matches) -> Indices:
        """Return each match's length in syllables, capped to index the threshold arrays."""
        lengths = matches.ends - matches.starts
        in_syllables = is_wide(self._code_points[matches.starts])
        sizes = np.where(in_syllables, lengths, (lengths + 1) // _LETTERS_PER_SYLLABLE)
        return np.minimum(sizes.astype(np.intp), len(_SEPARATION_THRESHOLDS) - 1)

    def _select_plausible(self, matches: Matches) -> Matches:
        """Return the matches that lie within one line and whose edges reach their threshold."""
        starts, last_gaps = matches.starts, matches.ends - 1
        thresholds = self._edge_thresholds[self._compute_sizes(matches)]
        return matches.select_rows(
            (self._edge_scores[starts - 1] >= thresholds)
            & ((self._edge_scores[last_gaps] >= thresholds) | self._precedes_ending[last_gaps])
            & (self._break_counts[last_gaps] == self._break_counts[starts])
        )

    def _mark_conflicts(self, matches: Matches) -> Flags:
        """Return a mask of the characters in the matches that may change the prediction."""
        starts, last_gaps, sizes = matches.starts, matches.ends - 1, self._compute_sizes(matches)
        conflicts = self._dictionary.has_spaces[matches.patterns]
        conflicts |= self._space_counts[last_gaps] > self._space_counts[starts]
        conflicts |= self._spaced[last_gaps] & self._precedes_ending[last_gaps] & (sizes > 2)
        for edge in (starts - 1, last_gaps):
            is_likely = self._edge_scores[edge] >= _SEPARATION_THRESHOLDS[sizes]
            conflicts |= self._is_joined[edge] & is_likely
        deltas = np.bincount(starts[conflicts], minlength=len(self._code_points) + 1)
        deltas -= np.bincount(matches.ends[conflicts], minlength=len(self._code_points) + 1)
        return deltas[:-1].cumsum() > 0

    def _apply_match(self, pattern: int, start: int, end: int, size: int) -> bool:
        """Write the gaps of one match. Return False if the text after it rules it out."""
        code_points, edges, prediction = self._code_points, self._edge_scores, self._prediction
        suffix = to_text(code_points[end : prediction.find(1, end, end + _MAX_ENDING_LENGTH) + 1])
        precedes_ending = self._precedes_ending[end - 1]
        has_ending = precedes_ending and ENDING.fullmatch(re.sub(r"\W.*", "", suffix))
        if edges[end - 1] < self._edge_thresholds[size] and not has_ending and size < 3:
            return False
        spacing = self._dictionary.spacings[pattern]
        values = dict(enumerate(spacing, start))
        # A match that changes the predicted words is always separated from its neighbours.
        threshold = _SEPARATION_THRESHOLDS[size] if spacing == prediction[start : end - 1] else 0
        if self._is_joined[start - 1] and edges[start - 1] >= threshold:
            values[start - 1] = 1
        if has_ending and size > 2 and not _AMBIGUOUS_ENDING.match(suffix):
            values[end - 1] = 0
        elif self._is_joined[end - 1] and not precedes_ending and suffix != "s":
            takes_suffixes = not is_chinese(code_points[end : end + 1])[0]
            threshold = max(threshold, _WORD_END_THRESHOLD * takes_suffixes)
            values[end - 1] = int(edges[end - 1] >= threshold)
        for gap, value in values.items():
            if not self._hard_mask[gap]:
                self._probabilities[gap] = value
        return True


@functools.lru_cache(maxsize=16)
def _compute_edge_thresholds(entry_count: int) -> Floats:
    log_counts = np.log([_SMALL_ENTRY_COUNT, _LARGE_ENTRY_COUNT])
    weight = np.interp(math.log(entry_count), log_counts, [0, 1])
    return _SMALL_EDGE_THRESHOLDS ** (1 - weight) * _LARGE_EDGE_THRESHOLDS**weight


def _compute_prefix_sums(mask: Flags) -> Indices:
    return np.concatenate([[0], mask.cumsum()])


def _overlaps_mask(matches: Matches, mask: Flags) -> Flags:
    counts = _compute_prefix_sums(mask)
    return counts[matches.ends] > counts[matches.starts]


def _shift_left(values: NDArray[Any]) -> NDArray[Any]:
    """`np.roll(values, -1)`, at a fifth of its cost on a short line."""
    return np.concatenate((values[1:], values[:1]))


def _shift_right(values: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate((values[-1:], values[:-1]))
