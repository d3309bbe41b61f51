"""Word documents: the body, headers, footers, footnotes and endnotes."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from kospace.formats.containers import ChunkSpacer, ContainerOptions
from kospace.formats.markup import DocumentChunk
from kospace.formats.office.archive import Archive, open_archive
from kospace.formats.office.paragraphs import (
    Paragraph,
    distribute_edits,
    iter_paragraph_chunks,
    space_paragraphs,
)
from kospace.formats.office.relationships import read_main_part, read_relationships
from kospace.formats.office.revisions import RevisionWriter
from kospace.formats.office.text_nodes import splice_text_elements
from kospace.formats.office.word_paragraphs import ParagraphReader
from kospace.formats.office.xml_parts import Splice, XmlPart

_TEXT_PART_TYPES = ("header", "footer", "footnotes", "endnotes")
_ANNOTATED_PART_TYPES = ("comments", "styles", "numbering")  # their revisions have IDs too


def rewrite_file(
    path: Path, output: BinaryIO, options: ContainerOptions, space_chunks: ChunkSpacer
) -> None:
    with open_archive(path) as archive:
        parts = _read_text_parts(archive)
        paragraphs, originals_by_copy = _read_paragraphs(parts)
        spaced_texts = space_paragraphs(paragraphs, space_chunks)
        for copy, original in originals_by_copy.items():
            if original in spaced_texts:
                spaced_texts[copy] = spaced_texts[original]
        revision_writer = None
        if options.track_changes:
            other_parts = _read_related_parts(archive, parts[0], _ANNOTATED_PART_TYPES)
            revision_writer = RevisionWriter([*parts, *other_parts])
        splices: defaultdict[XmlPart, list[Splice]] = defaultdict(list)
        for paragraph, spaced_text in spaced_texts.items():
            if revision_writer:
                splices[paragraph.part] += (
                    revision_writer.splice_revisions(paragraph, segment, edits)
                    for segment, edits in distribute_edits(paragraph, spaced_text)
                )
            else:
                splices[paragraph.part] += splice_text_elements(paragraph, spaced_text)
        archive.write_copy(output, splices)


def read_chunks(path: Path, options: ContainerOptions) -> Iterator[DocumentChunk]:
    with open_archive(path) as archive:
        paragraphs, _ = _read_paragraphs(_read_text_parts(archive))
    yield from iter_paragraph_chunks(paragraphs)


def _read_text_parts(archive: Archive) -> list[XmlPart]:
    body = read_main_part(archive, "w:document", ".docx")
    return [body, *_read_related_parts(archive, body, _TEXT_PART_TYPES)]


def _read_related_parts(archive: Archive, body: XmlPart, types: tuple[str, ...]) -> list[XmlPart]:
    names = {
        relationship.member_name.lower(): relationship.member_name
        for relationship in read_relationships(archive, body.name)
        if relationship.type in types
    }
    names.pop(body.name.lower(), None)
    return list(map(archive.read_part, names.values()))


def _read_paragraphs(parts: list[XmlPart]) -> tuple[list[Paragraph], dict[Paragraph, Paragraph]]:
    """Return the paragraphs to space, and the original of each paragraph that is only a copy.

    Word stores a text box twice, with the copy for older readers in `mc:Fallback`.
    """
    paragraphs, originals_by_copy = [], {}
    for part in parts:
        reader = ParagraphReader(part)
        originals_by_text: dict[str, Paragraph] = {}
        for paragraph in reader.paragraphs:
            original = originals_by_text.get(paragraph.text)
            if original and paragraph in reader.fallback_paragraphs:
                originals_by_copy[paragraph] = original
            else:
                originals_by_text[paragraph.text] = paragraph
                paragraphs.append(paragraph)
    return paragraphs, originals_by_copy
