"""Which edits follow from an entry of the user's dictionary."""

from collections.abc import Iterator

import numpy as np

from kospace.array_types import Codes, Flags, Indices
from kospace.core.characters import ALPHANUMERIC, has_property, to_text
from kospace.core.dictionary_matching import EntryMatcher, Matches
from kospace.orthography.reasons import Reason, load_reasons


def find_dictionary_reasons(
    dictionary: EntryMatcher, code_points: Codes, spaced: Flags, changed: Flags, is_forced: Flags
) -> dict[int, tuple[Reason, str]]:
    """Return the reason and the entry for each changed gap that an entry accounts for.

    Args:
        dictionary: The user's entries.
        code_points: The characters of the text.
        spaced: Whether each gap has a space in the corrected text.
        changed: Whether that differs from the input.
        is_forced: Whether the gap's probability is exactly 0 or 1, as an applied entry leaves it.
    """
    reasons, spacing = load_reasons(), spaced.tobytes()
    is_letter = has_property(code_points, ALPHANUMERIC)
    is_word_edge = spaced | ~is_letter | ~np.roll(is_letter, -1)
    is_separated = changed & spaced & is_forced
    inner: dict[int, tuple[Reason, str]] = {}
    outer: dict[int, tuple[Reason, str]] = {}
    for pattern, start, end in _iter_matches(dictionary, code_points, changed):
        if dictionary.spacings[pattern] != spacing[start : end - 1]:
            continue
        # A match that starts inside a word is a coincidence, unless the spacer applied it.
        if not (is_word_edge[start - 1] or is_forced[start : end - 1].all()):
            continue
        characters = zip(to_text(code_points[start:end]), spacing[start:end], strict=True)
        entry = "".join(character + " " * has_space for character, has_space in characters).strip()
        for gap in changed[start : end - 1].nonzero()[0].tolist():
            inner.setdefault(start + gap, (reasons["dictionary-entry"], entry))
        for gap in (start - 1, end - 1):
            if is_separated[gap] and is_forced[start : end - 1].all():
                outer.setdefault(gap, (reasons["dictionary-boundary"], entry))
    return outer | inner


def _iter_matches(
    dictionary: EntryMatcher, code_points: Codes, changed: Flags
) -> Iterator[tuple[int, int, int]]:
    """Yield the pattern, start and end of each match that touches a change, longest first."""
    change_counts: Indices = np.concatenate([[0, 0], changed.cumsum()])

    def touches_change(matches: Matches) -> Flags:
        return change_counts[matches.ends + 1] > change_counts[matches.starts]

    longest = dictionary.find_longest(code_points)
    longest = longest.select_rows(touches_change(longest))
    for batch in dictionary.index.iter_batches(longest, touches_change):
        batch = batch.select_rows(touches_change(batch))
        batch = batch.select_rows((batch.starts - batch.ends).argsort(kind="stable"))
        yield from zip(*(column.tolist() for column in batch), strict=True)
