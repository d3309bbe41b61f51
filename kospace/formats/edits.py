"""The insertions and removals of spaces that turn one text into another."""

import bisect
import enum
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kospace.core.protected_spans import Span


class Operation(enum.Enum):
    KEEP = enum.auto()
    INSERT = enum.auto()
    REMOVE = enum.auto()


class SpaceEdit(NamedTuple):
    offset: int  # of the space to remove, or of the character before which one is inserted
    is_insertion: bool


def find_space_edits(original: str, spaced: str) -> list[SpaceEdit]:
    """Return the edits, in order, between two texts that differ only in spaces."""
    edits = []
    shift = 0  # the insertions so far, minus the removals
    old_offset, new_offset = original.find(" "), spaced.find(" ")
    while old_offset >= 0 or new_offset >= 0:
        if new_offset < 0 or 0 <= old_offset < new_offset - shift:
            edits.append(SpaceEdit(old_offset, False))
            shift -= 1
            old_offset = original.find(" ", old_offset + 1)
            continue
        if old_offset == new_offset - shift:
            old_offset = original.find(" ", old_offset + 1)
        else:
            edits.append(SpaceEdit(new_offset - shift, True))
            shift += 1
        new_offset = spaced.find(" ", new_offset + 1)
    return edits


def split_at_edits(
    characters: Sequence[str], edits: Iterable[SpaceEdit]
) -> Iterator[tuple[Operation, str]]:
    """Yield the kept, inserted and removed substrings of `characters`, none of them empty."""
    start = 0
    for offset, is_insertion in edits:
        if start < offset:
            yield Operation.KEEP, "".join(characters[start:offset])
        yield (Operation.INSERT, " ") if is_insertion else (Operation.REMOVE, characters[offset])
        start = offset if is_insertion else offset + 1
    if start < len(characters):
        yield Operation.KEEP, "".join(characters[start:])


def apply_space_edits(characters: Sequence[str], edits: Iterable[SpaceEdit]) -> str:
    parts: list[str] = []
    start = 0
    for offset, is_insertion in edits:
        parts += characters[start:offset]
        if is_insertion:
            parts.append(" ")
        start = offset if is_insertion else offset + 1
    parts += characters[start:]
    return "".join(parts)


def drop_edits_in_spans(spans: list[Span], source: str, spaced_source: str) -> str:
    """Return `spaced_source` without its edits inside `spans`, which are sorted and disjoint."""

    def is_allowed(edit: SpaceEdit) -> bool:
        # The spans that start before an insertion, or at or before a removal.
        count = bisect.bisect_left(spans, (edit.offset + (not edit.is_insertion),))
        return count == 0 or spans[count - 1][1] <= edit.offset

    return apply_space_edits(source, filter(is_allowed, find_space_edits(source, spaced_source)))
