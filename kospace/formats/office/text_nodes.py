"""Reading a text node as a segment, and splicing a segment's edits into its source."""

import re
from collections.abc import Sequence

from kospace.formats.edits import SpaceEdit, apply_space_edits
from kospace.formats.office.paragraphs import Paragraph, Segment, distribute_edits
from kospace.formats.office.xml_parts import (
    XML_SPACE,
    Element,
    Splice,
    XmlPart,
    escape_text,
    set_attribute,
)

CELL_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")  # a spreadsheet's form of any UTF-16 code unit

_CHARACTER_SOURCE = re.compile(r"&[^;]++;|\r\n|.", re.DOTALL)
_CELL_CHARACTER_SOURCE = re.compile(f"_x[0-9A-Fa-f]{{4}}_|{_CHARACTER_SOURCE.pattern}", re.DOTALL)
_XML_WHITESPACE = b" \t\r\n"


def read_text_element(
    part: XmlPart, elements: tuple[Element, ...], *, preserves_space: bool = False
) -> Segment:
    """Return the text of `elements[-1]`, a `t` element of a .docx or .xlsx file.

    Office ignores its leading and trailing whitespace unless `xml:space` is `preserve`.
    `preserves_space` is the inherited value of that attribute.
    """
    element = elements[-1]
    if element.children:
        raise part.create_error("has an element inside a text element")
    start, end = part.get_content_start(element), element.content_end
    if XML_SPACE in element.attributes:
        preserves_space = element.attributes[XML_SPACE] == "preserve"
    if not preserves_space:
        content = part.data[start:end].lstrip(_XML_WHITESPACE)
        start = end - len(content)
        end = start + len(content.rstrip(_XML_WHITESPACE))
    return Segment(part.decode_text(start, end), (start, end), elements)


def split_character_sources(part: XmlPart, segment: Segment) -> Sequence[str]:
    """Return the source of each character of `segment`, such as `a`, `&amp;` or `_x000D_`."""
    assert segment.span is not None
    source = part.data[slice(*segment.span)].decode()
    if source == segment.text:
        return source
    is_cell = segment.elements[-1].name.startswith("x:")
    pattern = _CELL_CHARACTER_SOURCE if is_cell else _CHARACTER_SOURCE
    if "<" not in source and len(characters := pattern.findall(source)) == len(segment.text):
        return characters
    # A CDATA section cannot be split at any offset, so it becomes escaped text.
    return pattern.findall(escape_text(part.decode_text(*segment.span)))


def encode_source(source: str) -> bytes:
    return source.replace("]]>", "]]&gt;").encode()  # a removal can form this delimiter


def splice_text(part: XmlPart, segment: Segment, edits: Sequence[SpaceEdit]) -> Splice:
    assert segment.span is not None
    source = apply_space_edits(split_character_sources(part, segment), edits)
    return Splice(*segment.span, encode_source(source))


def splice_text_elements(paragraph: Paragraph, spaced_text: str) -> list[Splice]:
    """Return the splices for a `paragraph` whose segments come from `read_text_element`."""
    part, first = paragraph.part, paragraph.segments[0]
    # The common cell, a single text node without escapes, needs no list of edits.
    if (
        first.span
        and len(paragraph.segments) == 1
        and (part.data[slice(*first.span)] == first.text.encode())
    ):
        return [_preserve_space(part, first, Splice(*first.span, encode_source(spaced_text)))]
    return [
        _preserve_space(part, segment, splice_text(part, segment, edits))
        for segment, edits in distribute_edits(paragraph, spaced_text)
    ]


def _preserve_space(part: XmlPart, segment: Segment, splice: Splice) -> Splice:
    """Extend `splice` to set `xml:space`, if its text starts or ends with whitespace."""
    element, source = segment.elements[-1], splice.replacement
    if source.strip(_XML_WHITESPACE) == source or element.attributes.get(XML_SPACE) == "preserve":
        return splice
    tag = set_attribute(part.get_start_tag(element), b"xml:space", "preserve")
    return Splice(element.start, element.content_end, tag + source)
