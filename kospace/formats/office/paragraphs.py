"""A paragraph as a sequence of segments: its chunks for the model, and the edits per segment."""

import bisect
import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from kospace.core.protected_spans import Span
from kospace.formats.containers import ChunkSpacer
from kospace.formats.edits import SpaceEdit, drop_edits_in_spans, find_space_edits
from kospace.formats.locations import Location
from kospace.formats.markup import DocumentChunk, ParsedField, parse_plain_field
from kospace.formats.office.xml_parts import Element, XmlPart

# Stands for an equation or an inline picture. It ends a field, so the spaces beside it stay.
OBJECT_CHARACTER = "\ufffc"

_FIELD = re.compile(f"[^{OBJECT_CHARACTER}]+")
_CHUNK_CHARACTERS = 1 << 16
_BODY_PART_NAME = re.compile(r"document\d*|section0", re.IGNORECASE)

type ParagraphLocator = Callable[[Paragraph], list[Location]]


@dataclass(slots=True)
class Segment:
    """The text of one XML text node, or text that the model reads but cannot edit."""

    text: str
    span: Span | None = None  # byte offsets in the part; None if the segment is read-only
    elements: tuple[Element, ...] = ()  # the innermost ancestors, ending with the parent
    # An underline, a link and the like. A new space between two segments joins the one with fewer.
    decoration_count: int = 0
    precedes_note: bool = False  # a new space follows the footnote reference after this segment


@dataclass(slots=True, eq=False)
class Paragraph:
    part: XmlPart
    element: Element
    segments: list[Segment] = field(default_factory=list)  # none is empty
    text: str = ""
    number: int = 0  # of a document's paragraph in its part, from 1; empty ones count too

    def add_segment(self, segment: Segment) -> None:
        if segment.text:
            self.segments.append(segment)

    def add_note_reference(self) -> None:
        if self.segments:
            self.segments[-1].precedes_note = True

    def join_segments(self) -> None:
        """Set `text`, after the last segment is added."""
        self.text = "".join([segment.text for segment in self.segments])

    def has_editable_text(self) -> bool:
        return any(segment.span and not segment.text.isspace() for segment in self.segments)


def locate_paragraph(paragraph: Paragraph) -> list[Location]:
    """Name a paragraph of a document, and its part unless that is the (first) body."""
    part_name = PurePosixPath(paragraph.part.name).stem
    prefix = "" if _BODY_PART_NAME.fullmatch(part_name) else f"{part_name}, "
    return [Location(f"{prefix}paragraph {paragraph.number}", paragraph.number)]


def iter_paragraph_chunks(
    paragraphs: Sequence[Paragraph],
    parse_field: Callable[[str], ParsedField] = parse_plain_field,
    locate: ParagraphLocator = locate_paragraph,
) -> Iterator[DocumentChunk]:
    """Yield the text of `paragraphs`, with a newline after each."""
    lines: list[str] = []
    starts: list[int] = []
    fields: list[Span] = []
    read_only_spans: list[Span] = []
    offset = 0
    for number, paragraph in enumerate(paragraphs, 1):
        text = paragraph.text
        if OBJECT_CHARACTER in text:
            fields += ((offset + run.start(), offset + run.end()) for run in _FIELD.finditer(text))
        else:
            fields.append((offset, offset + len(text)))
        for start, end in _find_read_only_spans(paragraph):
            read_only_spans.append((offset + start, offset + end))
        lines += text, "\n"
        starts.append(offset)
        offset += len(text) + 1
        if offset >= _CHUNK_CHARACTERS or number == len(paragraphs):
            verify_result = functools.partial(drop_edits_in_spans, read_only_spans)
            chunk_paragraphs = paragraphs[number - len(starts) : number]
            yield DocumentChunk(
                "".join(lines),
                fields,
                parse_field,
                verify_result if read_only_spans else None,
                locate_offset=functools.partial(_locate_offset, chunk_paragraphs, starts, locate),
            )
            lines, starts, fields, read_only_spans, offset = [], [], [], [], 0


def _locate_offset(
    paragraphs: Sequence[Paragraph], starts: list[int], locate: ParagraphLocator, offset: int
) -> list[Location]:
    index = bisect.bisect(starts, offset) - 1
    return [location._replace(start=starts[index]) for location in locate(paragraphs[index])]


def space_paragraphs(
    paragraphs: Sequence[Paragraph],
    space_chunks: ChunkSpacer,
    parse_field: Callable[[str], ParsedField] = parse_plain_field,
    locate: ParagraphLocator = locate_paragraph,
) -> dict[Paragraph, str]:
    """Return the spaced text of those `paragraphs` that change."""
    sources = space_chunks(iter_paragraph_chunks(paragraphs, parse_field, locate))
    lines = iter([line for source in sources for line in source.split("\n")[:-1]])
    spaced_texts = {}
    for paragraph in paragraphs:
        spaced_text = "\n".join(itertools.islice(lines, paragraph.text.count("\n") + 1))
        if spaced_text != paragraph.text:
            spaced_texts[paragraph] = spaced_text
    return spaced_texts


def distribute_edits(
    paragraph: Paragraph, spaced_text: str
) -> list[tuple[Segment, list[SpaceEdit]]]:
    """Return each segment that changes, and its edits, with offsets relative to the segment."""
    segments, edits = paragraph.segments, find_space_edits(paragraph.text, spaced_text)
    if len(segments) == 1:
        return [(segments[0], edits)]
    starts = [0, *itertools.accumulate(len(segment.text) for segment in segments[:-1])]
    edits_by_index: dict[int, list[SpaceEdit]] = {}
    for offset, is_insertion in edits:
        index = bisect.bisect_right(starts, offset) - 1
        is_at_boundary = is_insertion and index > 0 and offset == starts[index]
        if is_at_boundary and _should_append(segments[index - 1], segments[index]):
            index -= 1
        edits_by_index.setdefault(index, []).append(SpaceEdit(offset - starts[index], is_insertion))
    return [
        (segments[index], edits) for index, edits in edits_by_index.items() if segments[index].span
    ]


def _should_append(previous: Segment, following: Segment) -> bool:
    """Return whether a new space between two segments becomes part of `previous`."""
    if previous.span is None or following.span is None:
        return following.span is None
    return not previous.precedes_note and previous.decoration_count <= following.decoration_count


def _find_read_only_spans(paragraph: Paragraph) -> list[Span]:
    """Return the maximal spans of `paragraph.text` inside which nothing can be edited."""
    spans: list[Span] = []
    end = 0
    for segment in paragraph.segments:
        start, end = end, end + len(segment.text)
        if segment.span is None:
            previous_end = spans[-1][1] if spans else 0
            if segment.text[0] == " ":
                # The result does not tell which of adjacent spaces was removed, so all stay.
                start = previous_end + len(paragraph.text[previous_end:start].rstrip(" "))
            spans.append((spans.pop()[0] if spans and previous_end == start else start, end))
    return spans
