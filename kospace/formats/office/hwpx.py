"""Hancom Office documents (OWPML, KS X 6101): the sections and master pages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from kospace.formats.containers import ChunkSpacer, ContainerOptions
from kospace.formats.markup import DocumentChunk
from kospace.formats.office.archive import Archive, open_archive
from kospace.formats.office.paragraphs import (
    OBJECT_CHARACTER,
    Paragraph,
    Segment,
    distribute_edits,
    iter_paragraph_chunks,
    space_paragraphs,
)
from kospace.formats.office.signatures import ENCRYPTED_MESSAGE
from kospace.formats.office.text_nodes import splice_text
from kospace.formats.office.xml_parts import Element, Splice, XmlPart

_TEXT_MEMBER = re.compile(r"contents/(section|masterpage)([0-9]{1,9})\.xml")
_MANIFEST_MEMBER = "meta-inf/manifest.xml"
_HEADER_MEMBER = "contents/header.xml"

_CHARACTERS_BY_ELEMENT = {
    "hp:tab": "\t",
    "hp:lineBreak": "\n",
    "hp:nbSpace": "\u00a0",
    "hp:fwSpace": "\u2005",
}
_DECORATION_CHANGES = {
    "hp:markpenBegin": 1,
    "hp:markpenEnd": -1,
    "hp:insertBegin": 1,
    "hp:insertEnd": -1,
}
# These fields mark text that the author wrote. Hancom Office generates the text of the others.
_ANNOTATION_FIELD_TYPES = ("HYPERLINK", "MEMO", "BOOKMARK", "PROOFREADING_MARKS")


def rewrite_file(
    path: Path, output: BinaryIO, options: ContainerOptions, space_chunks: ChunkSpacer
) -> None:
    with open_archive(path) as archive:
        spaced_texts = space_paragraphs(_read_paragraphs(archive), space_chunks)
        splices: defaultdict[XmlPart, list[Splice]] = defaultdict(list)
        for paragraph, spaced_text in spaced_texts.items():
            part = paragraph.part
            for segment, edits in distribute_edits(paragraph, spaced_text):
                splices[part].append(splice_text(part, segment, edits))
            # Hancom Office recomputes a missing line layout, but draws a stale one as it is.
            if layout := paragraph.element.find_child("hp:linesegarray"):
                splices[part].append(Splice(layout.start, part.get_end(layout), b""))
        archive.write_copy(output, splices)


def read_chunks(path: Path, options: ContainerOptions) -> Iterator[DocumentChunk]:
    with open_archive(path) as archive:
        paragraphs = _read_paragraphs(archive)
    yield from iter_paragraph_chunks(paragraphs)


def _read_paragraphs(archive: Archive) -> list[Paragraph]:
    matches = [match for name in archive.members if (match := _TEXT_MEMBER.fullmatch(name))]
    if not matches:
        raise archive.create_type_error(".hwpx")
    if _MANIFEST_MEMBER in archive.members and any(
        archive.read_part(_MANIFEST_MEMBER).iter_elements({"encryption-data"})
    ):
        raise archive.create_error(ENCRYPTED_MESSAGE)
    decoration_counts = _read_decoration_counts(archive)
    paragraphs = []
    for match in sorted(matches, key=lambda match: (match[1] != "section", int(match[2]))):
        paragraphs += _ParagraphReader(archive.read_part(match[0]), decoration_counts).paragraphs
    return paragraphs


def _read_decoration_counts(archive: Archive) -> dict[str, int]:
    """Return `Segment.decoration_count` by the ID of a run's character properties."""
    if _HEADER_MEMBER not in archive.members:
        return {}
    return {
        properties.get_attribute("id"): sum(map(_is_decoration, properties.children))
        + (properties.get_attribute("shadeColor").upper() not in ("", "NONE", "#FFFFFF"))
        for properties in archive.read_part(_HEADER_MEMBER).iter_elements({"charPr"})
    }


def _is_decoration(element: Element) -> bool:
    if element.name == "underline":
        return element.get_attribute("type") != "NONE"
    if element.name == "strikeout":
        return element.get_attribute("shape") != "NONE"
    return element.name in ("bold", "italic", "supscript", "subscript")


@dataclass
class _OpenRanges:
    """The ranges that are open in one list of paragraphs. Each can span paragraphs."""

    is_deleted: bool = False
    decoration_count: int = 0
    fields: list[bool] = field(default_factory=list)  # whether each one's text is editable


class _ParagraphReader:
    """Reads `part` into `paragraphs`, omitting those without editable text."""

    def __init__(self, part: XmlPart, decoration_counts: dict[str, int]) -> None:
        self.paragraphs: list[Paragraph] = []
        self._part = part
        self._decoration_counts = decoration_counts
        self._paragraph_count = 0
        ranges = _OpenRanges()
        for element in part.iter_elements({"hp:p", "hp:memogroup"}):
            if element.name == "hp:p":
                self._read_paragraph(element, ranges)
        self.paragraphs.sort(key=lambda paragraph: paragraph.element.start)

    def _read_paragraph(self, element: Element, ranges: _OpenRanges) -> None:
        self._paragraph_count += 1
        paragraph = Paragraph(self._part, element, number=self._paragraph_count)
        for run in element.children:
            for child in run.children if run.name == "hp:run" else ():
                if child.name == "hp:t":
                    self._read_text(paragraph, run, child, ranges)
                elif child.name == "hp:ctrl":
                    for control in child.children:
                        self._read_control(paragraph, control, ranges)
                elif child.name in _CHARACTERS_BY_ELEMENT or child.name.endswith(("Begin", "End")):
                    _read_marker(paragraph, child.name, ranges)
                elif child.name != "hp:secPr" and not ranges.is_deleted:
                    position = child.find_child("hp:pos")
                    if not position or position.get_attribute("treatAsChar") in ("1", "true"):
                        paragraph.add_segment(Segment(OBJECT_CHARACTER))
                    self._read_nested_paragraphs(child)
        if paragraph.has_editable_text():
            paragraph.join_segments()
            self.paragraphs.append(paragraph)

    def _read_nested_paragraphs(self, element: Element) -> None:
        ranges = _OpenRanges()
        for child in element.children:
            if child.name == "hp:p":
                self._read_paragraph(child, ranges)
            else:
                self._read_nested_paragraphs(child)

    def _read_text(
        self, paragraph: Paragraph, run: Element, element: Element, ranges: _OpenRanges
    ) -> None:
        """Read an `hp:t` element, whose text nodes alternate with empty marker elements."""
        run_decoration_count = self._decoration_counts.get(run.get_attribute("charPrIDRef"), 0)
        start = self._part.get_content_start(element)
        for marker in (*element.children, None):
            end = marker.start if marker else element.content_end
            if start < end and not ranges.is_deleted:
                paragraph.add_segment(
                    Segment(
                        self._part.decode_text(start, end),
                        (start, end) if all(ranges.fields) else None,
                        (element,),
                        run_decoration_count + ranges.decoration_count + len(ranges.fields),
                    )
                )
            if marker:
                _read_marker(paragraph, marker.name, ranges)
                start = self._part.get_end(marker)

    def _read_control(self, paragraph: Paragraph, control: Element, ranges: _OpenRanges) -> None:
        if control.name == "hp:fieldBegin":
            ranges.fields.append(_is_editable_field(control))
        elif control.name == "hp:fieldEnd":
            del ranges.fields[-1:]
        elif control.name == "hp:autoNum" and not ranges.is_deleted:
            paragraph.add_segment(Segment(OBJECT_CHARACTER))
        elif control.name != "hp:hiddenComment" and not ranges.is_deleted:
            if control.name in ("hp:footNote", "hp:endNote"):
                paragraph.add_note_reference()
            self._read_nested_paragraphs(control)


def _read_marker(paragraph: Paragraph, name: str, ranges: _OpenRanges) -> None:
    if name in ("hp:deleteBegin", "hp:deleteEnd"):
        ranges.is_deleted = name == "hp:deleteBegin"
    elif name in _DECORATION_CHANGES:
        ranges.decoration_count += _DECORATION_CHANGES[name]
    elif name in _CHARACTERS_BY_ELEMENT and not ranges.is_deleted:
        paragraph.add_segment(Segment(_CHARACTERS_BY_ELEMENT[name]))


def _is_editable_field(field_begin: Element) -> bool:
    field_type = field_begin.get_attribute("type")
    if field_type == "CLICK_HERE":  # a form field, which shows its prompt until it is filled in
        return field_begin.get_attribute("dirty") in ("1", "true")
    return field_type.startswith(_ANNOTATION_FIELD_TYPES)
