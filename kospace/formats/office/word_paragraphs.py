"""The paragraphs of a WordprocessingML part (ECMA-376, part 1, section 17)."""

from dataclasses import dataclass

from kospace.formats.office.paragraphs import OBJECT_CHARACTER, Paragraph, Segment
from kospace.formats.office.text_nodes import read_text_element
from kospace.formats.office.xml_parts import XML_SPACE, Element, XmlPart

_LINK_KEYWORD = "HYPERLINK"  # the only field whose result the author writes
_DELETIONS = frozenset({"w:del", "w:moveFrom"})
_RUN_CONTAINERS = frozenset(
    {"w:ins", "w:moveTo", "w:smartTag", "w:customXml", "w:sdtContent", "w:dir", "w:bdo"}
)
_CHARACTERS_BY_ELEMENT = {
    "w:tab": "\t",
    "w:ptab": "\t",
    "w:br": "\n",
    "w:cr": "\n",
    "w:noBreakHyphen": "\u2011",
}
_NOTE_REFERENCES = frozenset({"w:footnoteReference", "w:endnoteReference"})
_OBJECTS = frozenset(
    {"w:drawing", "w:pict", "w:object", "w:sym", "w:ruby", "w:pgNum", "w:contentPart"}
    | {"oMath", "oMathPara", "AlternateContent"}
)
_DECORATIONS = frozenset(
    {"w:u", "w:strike", "w:dstrike", "w:highlight", "w:shd", "w:bdr", "w:vertAlign", "w:em"}
    | {"w:rStyle", "w:b", "w:i"}
)
_DISABLED_VALUES = frozenset({"0", "false", "off", "none", "baseline"})
_CONTAINER_DECORATION_COUNT = len(_DECORATIONS) + 1  # outweighs any run's own formatting
# Word generates the text of these content controls, or matches it with a list.
_GENERATED_CONTROLS = frozenset(
    {"w:showingPlcHdr", "w:dataBinding", "dataBinding", "w:dropDownList", "w:comboBox", "w:date"}
    | {"checkbox", "w:citation", "w:bibliography"}
)


@dataclass
class _Field:
    """A field whose `begin` character has been read. It can span paragraphs."""

    instruction: str = ""  # only its start, which has the keyword
    is_in_result: bool = False


class ParagraphReader:
    """Reads `part` into `paragraphs`, omitting those without editable text."""

    def __init__(self, part: XmlPart) -> None:
        self.paragraphs: list[Paragraph] = []
        self.fallback_paragraphs: set[Paragraph] = set()  # those inside `mc:Fallback`
        self._part = part
        self._preserves_space = part.read_root().attributes.get(XML_SPACE) == "preserve"
        self._fields: list[_Field] = []
        self._paragraph_count = 0
        for element in part.iter_elements({"w:p", "w:sdt"}):
            self._read_block(element, is_read_only=False, is_fallback=False)
        self.paragraphs.sort(key=lambda paragraph: paragraph.element.start)

    def _read_block(self, element: Element, *, is_read_only: bool, is_fallback: bool) -> None:
        """Read the paragraphs at or below `element`."""
        if element.name == "w:p":
            self._paragraph_count += not is_fallback
            paragraph = Paragraph(self._part, element, number=max(self._paragraph_count, 1))
            if is_fallback:
                self.fallback_paragraphs.add(paragraph)
            self._read_runs(paragraph, element, 0, is_read_only=is_read_only)
            if paragraph.has_editable_text():
                paragraph.join_segments()
                self.paragraphs.append(paragraph)
        elif element.name not in _DELETIONS:
            is_read_only = is_read_only or _is_read_only_control(element)
            is_fallback = is_fallback or element.name == "Fallback"
            for child in element.children:
                self._read_block(child, is_read_only=is_read_only, is_fallback=is_fallback)

    def _read_runs(
        self, paragraph: Paragraph, parent: Element, decoration_count: int, *, is_read_only: bool
    ) -> None:
        for element in parent.children:
            name = element.name
            if name == "w:r":
                self._read_run(
                    paragraph, parent, element, decoration_count, is_read_only=is_read_only
                )
            elif name in _RUN_CONTAINERS or name in ("w:hyperlink", "w:sdt", "w:fldSimple"):
                is_generated = _is_read_only_control(element) or (
                    name == "w:fldSimple" and not _is_hyperlink(element.get_attribute("instr"))
                )
                self._read_runs(
                    paragraph,
                    element,
                    decoration_count + _CONTAINER_DECORATION_COUNT,
                    is_read_only=is_read_only or is_generated,
                )
            elif name in _OBJECTS:
                self._read_object(paragraph, element, is_read_only=is_read_only)

    def _read_run(
        self,
        paragraph: Paragraph,
        parent: Element,
        run: Element,
        decoration_count: int,
        *,
        is_read_only: bool,
    ) -> None:
        for element in run.children:
            name = element.name
            if name == "w:rPr":
                decoration_count += _count_decorations(element)
            elif name == "w:fldChar":
                self._read_field_character(element.get_attribute("fldCharType"))
            elif self._fields and not self._fields[-1].is_in_result:
                if name == "w:instrText" and len(self._fields[-1].instruction) < len(_LINK_KEYWORD):
                    instruction = self._fields[-1].instruction + self._part.get_text(element)
                    self._fields[-1].instruction = instruction.lstrip()
            elif name == "w:t":
                segment = read_text_element(
                    self._part, (parent, run, element), preserves_space=self._preserves_space
                )
                segment.decoration_count = decoration_count
                if self._fields:
                    segment.decoration_count += _CONTAINER_DECORATION_COUNT
                    is_link = len(self._fields) == 1 and _is_hyperlink(self._fields[0].instruction)
                    segment.span = segment.span if is_link else None
                if is_read_only:
                    segment.span = None
                paragraph.add_segment(segment)
            elif name in _CHARACTERS_BY_ELEMENT:
                paragraph.add_segment(Segment(_CHARACTERS_BY_ELEMENT[name]))
            elif name in _NOTE_REFERENCES:
                paragraph.add_note_reference()
            elif name in _OBJECTS:
                self._read_object(paragraph, element, is_read_only=is_read_only)

    def _read_field_character(self, character_type: str) -> None:
        if character_type == "begin":
            self._fields.append(_Field())
        elif self._fields and character_type == "separate":
            self._fields[-1].is_in_result = True
        elif self._fields and character_type == "end":
            self._fields.pop()

    def _read_object(self, paragraph: Paragraph, element: Element, *, is_read_only: bool) -> None:
        """Read an equation, picture or shape. A text box in it has its own fields."""
        if not _is_floating(element):
            paragraph.add_segment(Segment(OBJECT_CHARACTER))
        outer_fields, self._fields = self._fields, []
        is_fallback = paragraph in self.fallback_paragraphs
        self._read_block(element, is_read_only=is_read_only, is_fallback=is_fallback)
        self._fields = outer_fields


def _is_hyperlink(instruction: str) -> bool:
    return instruction.lstrip().upper().startswith(_LINK_KEYWORD)


def _is_read_only_control(element: Element) -> bool:
    if element.name != "w:sdt" or (properties := element.find_child("w:sdtPr")) is None:
        return False
    return any(
        child.name in _GENERATED_CONTROLS
        or (child.name == "w:lock" and child.get_attribute("val").lower().endswith("contentlocked"))
        for child in properties.children
    )


def _is_floating(element: Element) -> bool:
    """Return whether the object `element` is positioned outside its paragraph's lines."""
    if element.name in ("AlternateContent", "Choice", "w:r", "w:drawing", "w:pict"):
        return any(map(_is_floating, element.children))
    style = element.attributes.get("style", "")  # of a VML shape
    return element.name == "anchor" or "position:absolute" in style.replace(" ", "")


def _count_decorations(properties: Element) -> int:
    return sum(
        _CONTAINER_DECORATION_COUNT if child.name == "w:vanish" else 1
        for child in properties.children
        if (child.name in _DECORATIONS or child.name == "w:vanish")
        and child.get_attribute("val") not in _DISABLED_VALUES
    )
