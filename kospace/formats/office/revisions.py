"""Writing edits as Word's tracked changes (ECMA-376, part 1, section 17.13.5)."""

import itertools
import re
from collections.abc import Iterable, Sequence

from kospace.formats.edits import Operation, SpaceEdit, split_at_edits
from kospace.formats.office.paragraphs import Paragraph, Segment
from kospace.formats.office.text_nodes import encode_source, split_character_sources
from kospace.formats.office.xml_parts import WORD_NAMESPACE, Element, Splice, XmlPart, set_attribute

AUTHOR = "kospace"

_ID_ATTRIBUTE = re.compile(rb"""(:id\s*+=\s*+["'])(-?\d{1,10})(?=["'])""")
_INSERTIONS = ("w:ins", "w:moveTo")


class RevisionWriter:
    """Writes revisions whose IDs occur in none of `parts`.

    They have no date, so that the output depends only on the input.
    """

    def __init__(self, parts: Iterable[XmlPart]) -> None:
        used_ids = {int(match[2]) for part in parts for match in _ID_ATTRIBUTE.finditer(part.data)}
        self._unused_ids = itertools.filterfalse(used_ids.__contains__, itertools.count(1))

    def splice_revisions(
        self, paragraph: Paragraph, segment: Segment, edits: Sequence[SpaceEdit]
    ) -> Splice:
        """Return the splice that splits the run of `segment` around a revision per edit.

        An insertion also splits an enclosing insertion, and a removal nests in it, as in Word.
        """
        part = paragraph.part
        parent, run, text_element = segment.elements
        ancestors = [parent, run] if parent.name in _INSERTIONS else [run]
        path = [*ancestors, text_element]
        # The splice includes the tags of each ancestor that has nothing else on that side, so
        # that splitting leaves no empty element. A depth counts the ancestors that are open.
        depth = end_depth = len(ancestors)
        while depth and _is_first_content(path[depth - 1], path[depth]):
            depth -= 1
        while end_depth and path[end_depth - 1].children[-1] is path[end_depth]:
            end_depth -= 1
        start, end = path[depth].start, part.get_end(path[end_depth])
        openers = [_get_opener(part, ancestor) for ancestor in ancestors]
        closers = [b"</%b>" % part.get_qualified_name(ancestor) for ancestor in ancestors]
        are_ids_used = [index < depth for index in range(len(ancestors))]
        output: list[bytes] = []

        def copy_opener(index: int) -> bytes:
            if are_ids_used[index]:
                return _ID_ATTRIBUTE.sub(self._replace_id, openers[index])
            are_ids_used[index] = True
            return openers[index]

        def set_depth(new_depth: int) -> None:
            nonlocal depth
            output.extend(reversed(closers[new_depth:depth]))
            output.extend(map(copy_opener, range(depth, new_depth)))
            depth = new_depth

        for operation, source in split_at_edits(split_character_sources(part, segment), edits):
            content = _format_text_element(part, text_element, source, operation)
            if operation is Operation.KEEP:
                set_depth(len(ancestors))
                output.append(content)
                continue
            is_insertion = operation is Operation.INSERT
            set_depth(0 if is_insertion else len(ancestors) - 1)
            opener = (
                _ID_ATTRIBUTE.sub(self._replace_id, openers[-1])
                if is_insertion
                else copy_opener(len(ancestors) - 1)
            )
            name = b"ins" if is_insertion else b"del"
            output.append(self._format_revision(paragraph, name, opener + content + closers[-1]))
        set_depth(end_depth)
        return Splice(start, end, b"".join(output))

    def _replace_id(self, match: re.Match[bytes]) -> bytes:
        return b"%b%d" % (match[1], next(self._unused_ids))

    def _format_revision(self, paragraph: Paragraph, name: bytes, run: bytes) -> bytes:
        prefix, declaration = paragraph.part.get_prefix(paragraph.element), b""
        if not prefix:  # attributes are never in the default namespace
            prefix, declaration = b"w:", b' xmlns:w="%b"' % WORD_NAMESPACE.encode()
        attributes = b'%b %bid="%d" %bauthor="%b"' % (
            declaration,
            prefix,
            next(self._unused_ids),
            prefix,
            AUTHOR.encode(),
        )
        return b"<%b%b>%b</%b>" % (prefix + name, attributes, run, prefix + name)


def _is_first_content(parent: Element, element: Element) -> bool:
    return parent.children[parent.children[0].name == "w:rPr"] is element


def _get_opener(part: XmlPart, element: Element) -> bytes:
    """Return the start tag of `element`, followed by its run properties if it has any."""
    first_child = element.children[0]
    properties = part.get_source(first_child) if first_child.name == "w:rPr" else b""
    return part.get_start_tag(element) + properties


def _format_text_element(
    part: XmlPart, element: Element, source: str, operation: Operation
) -> bytes:
    original_name = part.get_qualified_name(element)
    name = part.get_prefix(element) + b"delText" if operation is Operation.REMOVE else original_name
    tag = b"<" + name + part.get_start_tag(element)[1 + len(original_name) :]
    return b"%b%b</%b>" % (
        set_attribute(tag, b"xml:space", "preserve"),
        encode_source(source),
        name,
    )
