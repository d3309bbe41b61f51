"""Spacing the text of a structured file, and nothing else in it.

A format locates the fields that contain text. The model receives each field without its markup,
and its edits are then mapped back to the text between the markup spans.
"""

import enum
import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from kospace.core.protected_spans import Span
from kospace.core.token_particles import is_particle
from kospace.formats.locations import Locator

VERBATIM_PLACEHOLDER = "API"  # a word that both Korean and English text surround with spaces

_SPACED_WORD = re.compile(r" (\w++)")


class MarkupRole(enum.Enum):
    OPENING = enum.auto()  # like `<i>`: a space is inserted before it
    CLOSING = enum.auto()  # like `</i>`: a space is inserted after it
    SUBSTITUTED = enum.auto()  # like `&amp;` or a URL: a space is inserted on either side
    VERBATIM = enum.auto()  # like a code span: substituted, and a particle may be attached to it
    NON_BREAKING = enum.auto()  # no space is inserted on either side


class MarkupSpan(NamedTuple):
    """A span of markup in a field. It is never edited."""

    start: int
    end: int
    role: MarkupRole
    model_text: str = ""  # replaces the span in the model's input


class _Segment(NamedTuple):
    source: str
    model_text: str
    role: MarkupRole | None  # None for plain text


class ParsedField(NamedTuple):
    """A field's text without markup, and the function that restores the markup."""

    model_text: str  # the model's input
    rewrite: Callable[[str], str]  # maps the spaced `model_text` to the spaced field
    # Maps ascending offsets in the field to offsets in `model_text`.
    find_model_offsets: Callable[[Sequence[int]], list[int]] = list


class DocumentChunk(NamedTuple):
    """A chunk of a file. The `source` values of a file's chunks concatenate to the file.

    Chunks are sent to workers, so `parse_field` and `verify_result` must be picklable.
    """

    source: str
    fields: list[Span]  # sorted offsets into `source`
    parse_field: Callable[[str], ParsedField]
    # Takes `source` and its spaced version, and returns the latter without its invalid edits.
    verify_result: Callable[[str, str], str] | None = None
    original: str | None = None  # the file's text, if `source` also has a new output column
    locate_offset: Locator | None = None  # in a table or a document; it is not sent to workers


def parse_plain_field(text: str) -> ParsedField:
    return ParsedField(text, str)


def parse_field_with_markup(field: str, markup_spans: Iterable[MarkupSpan]) -> ParsedField:
    """Parse `field`, given its `markup_spans`, which are sorted and do not overlap."""
    if not (markup_spans := list(markup_spans)):
        return ParsedField(field, str)
    segments = list(_split_segments(field, markup_spans))
    model_text = "".join([segment.model_text for segment in segments])
    rewrite = functools.partial(_restore_markup, segments, _count_non_spaces(model_text))
    return ParsedField(model_text, rewrite, functools.partial(_find_model_offsets, segments))


def space_fields(chunk: DocumentChunk, space_many: Callable[[list[str]], Iterable[str]]) -> str:
    """Return `chunk.source` with its fields spaced by one call to `space_many`."""
    parsed_fields = list(parse_fields(chunk))
    predictions = space_many([parsed.model_text for parsed in parsed_fields])
    return rewrite_fields(chunk, parsed_fields, predictions)


def rewrite_fields(
    chunk: DocumentChunk, parsed_fields: Iterable[ParsedField], predictions: Iterable[str]
) -> str:
    """Return `chunk.source` with those edits of `predictions`, one per field, that are valid."""
    source = chunk.source
    parts: list[str] = []
    offset = 0
    for (start, end), parsed, prediction in zip(
        chunk.fields, parsed_fields, predictions, strict=True
    ):
        if prediction != parsed.model_text:
            parts += source[offset:start], parsed.rewrite(prediction)
            offset = end
    result = "".join([*parts, source[offset:]])
    return chunk.verify_result(source, result) if parts and chunk.verify_result else result


def iter_plain_texts(chunk: DocumentChunk) -> Iterator[str]:
    """Yield each field of `chunk` without its markup."""
    return (parsed.model_text for parsed in parse_fields(chunk))


def parse_fields(chunk: DocumentChunk) -> Iterator[ParsedField]:
    return (chunk.parse_field(chunk.source[start:end]) for start, end in chunk.fields)


def create_deletion_filter(prediction: str) -> Callable[[str], bool]:
    """Return a predicate that takes the input's characters in order: is it in `prediction`?"""
    remaining = list(reversed(prediction.replace(" ", "")))

    def is_kept(character: str) -> bool:
        return character == " " or (remaining[-1:] == [character] and bool(remaining.pop()))

    return is_kept


def _split_segments(field: str, markup_spans: list[MarkupSpan]) -> Iterator[_Segment]:
    offset = 0
    for start, end, role, model_text in markup_spans:
        if start > offset:
            yield _Segment(field[offset:start], field[offset:start], None)
        yield _Segment(field[start:end], model_text, role)
        offset = end
    if offset < len(field):
        yield _Segment(field[offset:], field[offset:], None)


def _restore_markup(segments: list[_Segment], character_count: int, prediction: str) -> str:
    if _count_non_spaces(prediction) < character_count:
        segments = list(_drop_deleted_characters(segments, prediction))
    parts: list[str] = []
    pending_openers = ""  # buffered, so that an inserted space precedes them
    offset, previous_role = 0, None
    accepts_particle = False  # whether the text so far ends in a word, ignoring closing markup
    for source, model_text, role in segments:
        if role is MarkupRole.OPENING or (pending_openers and not model_text):
            pending_openers += source
            continue
        start, offset = offset, _find_segment_end(model_text, prediction, offset)
        spaced_text = prediction[start:offset]
        if spaced_text[:1] == " " != model_text[0] and MarkupRole.NON_BREAKING not in (
            previous_role,
            role,
        ):
            parts.append(" ")
        if role is None:
            if accepts_particle and not pending_openers and spaced_text[:1] != " " == source[:1]:
                source = _attach_particle(source)
            # Any other space next to markup is kept: `_a_ b` is emphasis, and `_a_b` is not.
            stripped = source.strip(" ")
            index = source.find(stripped) if stripped else len(source)
            source = source[:index] + spaced_text.strip(" ") + source[index + len(stripped) :]
        parts += pending_openers, source
        pending_openers, previous_role = "", role
        if role is not MarkupRole.CLOSING:
            accepts_particle = role in (None, MarkupRole.VERBATIM) and not source[-1:].isspace()
    return "".join([*parts, pending_openers])


def _attach_particle(text: str) -> str:
    """Remove the leading space of `text`, if its first word is a Korean particle."""
    word = _SPACED_WORD.match(text)
    return text[1:] if word and is_particle(word[1]) else text


def _find_model_offsets(segments: list[_Segment], offsets: Sequence[int]) -> list[int]:
    """Each of `offsets` is in plain text, or at the start of markup."""
    model_offsets: list[int] = []
    end = model_end = 0
    for source, model_text, _ in segments:
        shift, end, model_end = model_end - end, end + len(source), model_end + len(model_text)
        while len(model_offsets) < len(offsets) and offsets[len(model_offsets)] < end:
            model_offsets.append(offsets[len(model_offsets)] + shift)
    return model_offsets


def _drop_deleted_characters(segments: list[_Segment], prediction: str) -> Iterator[_Segment]:
    """Remove the characters that `prediction` lacks. Only hashseg deletes any, such as `#`."""
    is_kept = create_deletion_filter(prediction)
    for source, model_text, role in segments:
        kept_text = "".join(filter(is_kept, model_text))
        if role is None:
            yield _Segment(kept_text, kept_text, role)
        elif kept_text or not model_text:
            yield _Segment(source, kept_text, role)


def _count_non_spaces(text: str) -> int:
    return len(text) - text.count(" ")


def _find_segment_end(model_text: str, prediction: str, offset: int) -> int:
    """Return the end of `model_text` in `prediction`, where it starts at `offset`, respaced."""
    remaining_count = _count_non_spaces(model_text)
    while remaining_count:
        end = offset + remaining_count
        offset, remaining_count = end, prediction.count(" ", offset, end)
    if model_text.endswith(" "):
        suffix = prediction[offset : offset + len(model_text) - len(model_text.rstrip(" "))]
        offset += len(suffix) - len(suffix.lstrip(" "))
    return offset
