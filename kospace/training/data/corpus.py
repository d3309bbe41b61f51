"""Spaced text as flat arrays, with one entry for each character and the gap after it."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kospace.array_types import Bytes, Codes, Flags, Indices
from kospace.core.characters import BREAK, EMPTY, SPACE
from kospace.core.gaps import Gaps, compute_line_lengths, read_gaps

FOLD_COUNT = 8
_PUNCTUATION = [code for code in range(0x3020) if unicodedata.category(chr(code))[0] == "P"]


class SiteKind(IntEnum):
    """What the Korean orthography says of a gap. It sets the noise and the loss weight there."""

    NONE = 0
    RULE = 1  # matches the rule-site table
    DOUBTFUL = 2  # matches sites of both spacings, in a source that often confuses them
    MARKED = 3  # the gap that a contrast sentence is about
    COMPOUND = 4  # between the parts of a one-word dictionary entry
    CONVENTION = 5  # an optional space that dictionaries write and everyday text often omits
    NOUN_PAIR = 6  # any other gap between two nouns, which a careful writer may space or close


@dataclass(frozen=True)
class Corpus:
    """Every field after `line_ends` is a column, with one entry per character."""

    line_ends: Indices
    code_points: Codes
    input_spaces: Flags  # the spacing of the source text
    targets: NDArray[np.float16]  # the probability that a space belongs in the gap
    morpheme_boundaries: Flags  # spurious spaces are most likely in these gaps
    optional_mask: Flags  # the gaps where both spacings are correct
    teacher_features: Bytes  # the inputs that only the teacher has, a row per character
    is_hashtag: Flags  # the line is a hashtag or an identifier
    fold_indices: Bytes  # the line's fold, or FOLD_COUNT if no vocabulary has counted the line
    site_kinds: Bytes  # values of SiteKind

    @classmethod
    def from_text(cls, text: str) -> Corpus:
        gaps = read_gaps(text)
        input_spaces = gaps.input_spaces != EMPTY
        all_false = np.zeros_like(input_spaces)
        return cls(
            line_ends=gaps.line_ends,
            code_points=gaps.base_code_points,
            input_spaces=input_spaces,
            targets=input_spaces.astype(np.float16),
            morpheme_boundaries=all_false,
            optional_mask=all_false,
            teacher_features=np.zeros((len(input_spaces), 0), np.uint8),
            is_hashtag=all_false,
            fold_indices=np.full(len(input_spaces), FOLD_COUNT, np.uint8),
            site_kinds=all_false.view(np.uint8),
        )

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> Corpus:
        return cls.from_text("\n".join(lines))

    @classmethod
    def from_parts(cls, parts: Sequence[Corpus]) -> Corpus:
        lengths = np.concatenate([part.line_lengths for part in parts])
        columns = zip(*(part._get_columns() for part in parts), strict=True)
        return cls(lengths.cumsum(), *map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.code_points)

    @property
    def line_lengths(self) -> Indices:
        return compute_line_lengths(self.line_ends)

    def create_gaps(self, input_spaces: Flags) -> Gaps:
        """Return the characters with `input_spaces` as a model's input, which needs no text."""
        gaps = Gaps("", len(self), False)
        gaps.base_code_points[:] = self.code_points
        gaps.input_spaces[:] = input_spaces * np.uint8(SPACE)
        gaps.input_spaces[self.line_ends - 1] = BREAK
        gaps.truncate_arrays(len(self))
        return gaps

    def select_lines(self, line_indices: Indices) -> Corpus:
        lengths = self.line_lengths[line_indices]
        line_ends = lengths.cumsum()
        offsets = (self.line_ends[line_indices] - line_ends).repeat(lengths)
        positions = offsets + np.arange(lengths.sum())
        return Corpus(line_ends, *(column[positions] for column in self._get_columns()))

    def remove_punctuation(self, line_mask: Flags) -> Corpus:
        """Imitate speech recognition in the lines of `line_mask`: `네, 좋아요.` -> `네 좋아요`."""
        is_punctuation = np.isin(self.code_points, _PUNCTUATION)
        return self.remove_characters(is_punctuation & line_mask.repeat(self.line_lengths))

    def remove_characters(self, mask: Flags) -> Corpus:
        """A line's first character stays. A merged gap has a space if any of its parts had one."""
        is_kept = ~mask
        is_kept[self.line_ends - self.line_lengths] = True
        positions = is_kept.nonzero()[0]
        columns = (column[positions] for column in self._get_columns())
        return replace(
            Corpus(is_kept.cumsum()[self.line_ends - 1], *columns),
            input_spaces=np.maximum.reduceat(self.input_spaces, positions),
            targets=np.maximum.reduceat(self.targets, positions),
        )

    def _get_columns(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)[1:]]
