"""The strings of a workbook: plain or rich, in a cell or in the shared string table."""

import re
from collections.abc import Collection, Iterator

from kospace.formats.edits import find_space_edits
from kospace.formats.formulas import has_formula_prefix, is_formula
from kospace.formats.markup import ParsedField
from kospace.formats.office.cell_ranges import parse_index
from kospace.formats.office.paragraphs import Paragraph
from kospace.formats.office.text_nodes import CELL_ESCAPE, read_text_element, splice_text_elements
from kospace.formats.office.xml_parts import Element, Splice, XmlPart

_DECORATIONS = frozenset({"x:u", "x:strike", "x:vertAlign", "x:b", "x:i"})
_DISABLED_VALUES = frozenset({"0", "false", "none", "baseline"})


def read_string(part: XmlPart, element: Element) -> Paragraph:
    """Read an `si` or `is` element without its phonetic runs, or the `v` element of a string."""
    paragraph = Paragraph(part, element)
    for text_element, decoration_count in _iter_text_elements(element):
        segment = read_text_element(part, (text_element,))
        segment.decoration_count = decoration_count
        if "_x" in segment.text:
            segment.text = CELL_ESCAPE.sub(_decode_escape, segment.text)
        paragraph.add_segment(segment)
    paragraph.join_segments()
    return paragraph


def parse_cell_field(text: str) -> ParsedField:
    """Parse the text of a cell. No edit may make it a formula, or an escape such as `_x0041_`."""
    if "_" not in text and not has_formula_prefix(text):
        return ParsedField(text, str)

    def rewrite_cell(spaced_text: str) -> str:
        has_same_escapes = CELL_ESCAPE.findall(spaced_text) == CELL_ESCAPE.findall(text)
        return spaced_text if has_same_escapes and not is_formula(spaced_text) else text

    return ParsedField(text, rewrite_cell)


def splice_string(paragraph: Paragraph, spaced_text: str) -> list[Splice]:
    splices = splice_text_elements(paragraph, spaced_text)
    if paragraph.element.find_child("x:rPh"):
        splices += _splice_phonetic_runs(paragraph, spaced_text)
    return splices


def copy_string(paragraph: Paragraph, spaced_text: str) -> bytes:
    """Return the source of the string's element, with `spaced_text` as its text."""
    part, element = paragraph.part, paragraph.element
    splices = splice_string(paragraph, spaced_text)
    return part.copy_range(element.start, part.get_end(element), splices)


class SharedStrings:
    """The shared string table, or an empty one if `part` is None.

    Any cell of any sheet may use a string, so none is edited: a spaced copy is appended.
    """

    def __init__(self, part: XmlPart | None) -> None:
        self.part = part
        self.paragraphs: dict[int, Paragraph] = {}
        self.added_reference_count = 0
        self._count = self._end = 0  # of the original strings
        self._copies: list[bytes] = []
        self._copy_indices: dict[Paragraph, int] = {}

    def load_strings(self, indices: Collection[int], *, is_final: bool) -> None:
        """Add `indices` to `paragraphs`. The final call also finds the end of the table."""
        if not self.part or not indices:
            return
        last_index, element = max(indices), None
        for index, element in enumerate(self.part.iter_elements({"x:si"})):
            self._count = index + 1
            if index in indices:
                self.paragraphs[index] = read_string(self.part, element)
            if index == last_index and not is_final:
                return
        self._end = self.part.get_end(element) if element else 0

    def append_copy(self, paragraph: Paragraph, spaced_text: str) -> int:
        """Return the index of the spaced copy of the shared string `paragraph`."""
        if paragraph not in self._copy_indices:
            self._copy_indices[paragraph] = self._count + len(self._copies)
            self._copies.append(copy_string(paragraph, spaced_text))
        return self._copy_indices[paragraph]

    def build_splices(self) -> dict[XmlPart, list[Splice]]:
        if not self.part or not (self._copies or self.added_reference_count):
            return {}
        root = self.part.read_root()
        counts = {}
        if "uniqueCount" in root.attributes:
            counts["uniqueCount"] = self._count + len(self._copies)
        if "count" in root.attributes:
            count = parse_index(self.part, root.attributes["count"], "string count")
            counts["count"] = count + self.added_reference_count
        copies = Splice(self._end, self._end, b"".join(self._copies))
        return {self.part: [self.part.splice_attributes(root, **counts), copies]}


def _iter_text_elements(element: Element) -> Iterator[tuple[Element, int]]:
    """Yield each text element of a string, and its `Segment.decoration_count`."""
    if element.name == "x:v":
        yield element, 0
    for child in element.children:
        if child.name == "x:t":
            yield child, 0
        elif child.name == "x:r" and (text_element := child.find_child("x:t")):
            properties = child.find_child("x:rPr")
            decorations = properties.children if properties else []
            yield text_element, sum(map(_is_decoration, decorations))


def _is_decoration(element: Element) -> bool:
    return element.name in _DECORATIONS and element.get_attribute("val") not in _DISABLED_VALUES


def _decode_escape(match: re.Match[str]) -> str:
    code = int(match[1], 16)
    return "\ufffd" if code == 0 or 0xD800 <= code <= 0xDFFF else chr(code)


def _splice_phonetic_runs(paragraph: Paragraph, spaced_text: str) -> Iterator[Splice]:
    """Keep each phonetic run over the same characters. `sb` and `eb` count UTF-16 code units."""
    part = paragraph.part
    original, spaced = (
        re.sub("[\U00010000-\U0010ffff]", "..", text) for text in (paragraph.text, spaced_text)
    )
    edits = find_space_edits(original, spaced)

    def shift_offset(text: str, *, is_start: bool) -> int:
        offset = parse_index(part, text, "phonetic run offset")
        return offset + sum(
            1 if edit.is_insertion else -1
            for edit in edits
            if edit.offset < offset + (is_start and edit.is_insertion)
        )

    for run in paragraph.element.children:
        if run.name == "x:rPh":
            start = shift_offset(run.get_attribute("sb"), is_start=True)
            end = shift_offset(run.get_attribute("eb"), is_start=False)
            yield part.splice_attributes(run, sb=start, eb=max(start, end))
