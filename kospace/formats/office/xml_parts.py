"""Locating the elements of an XML part by byte offset, and splicing edits into its bytes."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from kospace.errors import KospaceError

MAX_NESTING_DEPTH = 256
MAX_DESCENDANT_COUNT = 2_000_000  # of one paragraph or row; an .hwpx table is in a paragraph
XML_SPACE = "http://www.w3.org/XML/1998/namespace space"
WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"

# Readers name elements by these prefixes, whatever prefixes the file declares.
_PREFIXES_BY_NAMESPACE = {
    WORD_NAMESPACE: "w",
    "http://purl.oclc.org/ooxml/wordprocessingml/main": "w",
    "http://schemas.openxmlformats.org/spreadsheetml/2006/main": "x",
    "http://purl.oclc.org/ooxml/spreadsheetml/main": "x",
    "http://www.hancom.co.kr/hwpml/2011/paragraph": "hp",
    "http://www.hancom.co.kr/hwpml/2016/paragraph": "hp",
    "http://www.owpml.org/owpml/2021/paragraph": "hp",
    "http://www.owpml.org/owpml/2024/paragraph": "hp",
}
_PARSE_BLOCK_BYTES = 1 << 16
# These match only XML that expat has already accepted.
_START_TAG = re.compile(rb"""<([^\s/>]++)(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(rb"""\s++([^\s=]++)\s*+=\s*+(?:"[^"]*+"|'[^']*+')""")
_NON_LITERAL_TEXT = re.compile(rb"[&<\r]")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"})

type ChildFilter = Callable[[str, dict[str, str]], bool]


class Element:
    """`name` is like `w:p` in a known namespace, and otherwise the local name."""

    __slots__ = ("attributes", "children", "content_end", "name", "start")

    def __init__(self, name: str, attributes: dict[str, str], start: int) -> None:
        self.name = name
        self.attributes = attributes  # a key is "namespace local_name", or a name without either
        self.start = start
        self.content_end = start  # where the end tag starts, or where an empty-element tag ends
        self.children: list[Element] = []

    def find_child(self, name: str) -> Element | None:
        for child in self.children:
            if child.name == name:
                return child
        return None

    def get_attribute(self, local_name: str) -> str:
        """Return the value of the attribute in any namespace, or "" if there is none."""
        for name, value in self.attributes.items():
            if name.rpartition(" ")[2] == local_name:
                return value
        return ""


class Splice(NamedTuple):
    start: int
    end: int
    replacement: bytes


class _ElementNames(dict[str, str]):
    def __missing__(self, expanded_name: str) -> str:
        namespace, _, local_name = expanded_name.rpartition(" ")
        prefix = _PREFIXES_BY_NAMESPACE.get(namespace)
        name = self[expanded_name] = f"{prefix}:{local_name}" if prefix else local_name
        return name


class XmlPart:
    """An XML member of an archive. Offsets index `data`, which is always UTF-8."""

    def __init__(self, path: Path, name: str, data: bytes) -> None:
        self.name = name
        self._path = path
        self._encoding = _detect_encoding(data)
        try:
            self.data = data if self._encoding == "utf-8" else data.decode(self._encoding).encode()
        except UnicodeError:
            raise self.create_error("is not valid UTF-16") from None
        if b"\0" in self.data[:4]:  # expat would read it as UTF-16
            raise self.create_error("must be UTF-8 or UTF-16")

    def create_error(self, message: str) -> KospaceError:
        return KospaceError(f"{self._path}: damaged: {self.name!r} {message}")

    def read_root(self) -> Element:
        """Return the root element, without its children or its `content_end`."""
        roots: list[Element] = []

        def start_root(name: str, attributes: dict[str, str]) -> None:
            roots.append(Element(_ElementNames()[name], attributes, parser.CurrentByteIndex))
            parser.StartElementHandler = None

        parser = self._create_parser()
        parser.StartElementHandler = start_root
        for _ in self._parse_blocks(parser):
            if roots:
                break
        return roots[0]

    def iter_elements(
        self,
        names: Collection[str],
        include_child: ChildFilter | None = None,
    ) -> Iterator[Element]:
        """Yield the outermost elements that have one of `names`, each with its descendants.

        `include_child` takes the name and attributes of each direct child of such an element,
        and returns False to omit it, which is faster than building it.
        """
        element_names = _ElementNames()
        stack: list[Element | None] = [None]  # None for an element that is not built
        completed: list[Element] = []
        outermost: Element | None = None
        descendant_count = 0

        def start_element(name: str, attributes: dict[str, str]) -> None:
            nonlocal outermost, descendant_count
            element = None
            if parent := stack[-1]:
                name = element_names[name]
                if parent is not outermost or not include_child or include_child(name, attributes):
                    element = Element(name, attributes, parser.CurrentByteIndex)
                    parent.children.append(element)
                    descendant_count += 1
            elif not outermost and (name := element_names[name]) in names:
                element = outermost = Element(name, attributes, parser.CurrentByteIndex)
                descendant_count = 0
            if len(stack) > MAX_NESTING_DEPTH:
                raise KospaceError(
                    f"{self._path}: {self.name!r} nests elements deeper than the limit of "
                    f"{MAX_NESTING_DEPTH} levels"
                )
            stack.append(element)

        def end_element(_: str) -> None:
            nonlocal outermost
            if element := stack.pop():
                element.content_end = parser.CurrentByteIndex
                if element is outermost:
                    completed.append(element)
                    outermost = None

        parser = self._create_parser()
        parser.StartElementHandler, parser.EndElementHandler = start_element, end_element
        for _ in self._parse_blocks(parser):
            if descendant_count > MAX_DESCENDANT_COUNT:
                raise KospaceError(
                    f"{self._path}: {self.name!r} has more than the limit of "
                    f"{MAX_DESCENDANT_COUNT:,} elements in one paragraph or row"
                )
            yield from completed
            completed.clear()

    def get_start_tag(self, element: Element) -> bytes:
        return self._match_start_tag(element)[0]

    def get_qualified_name(self, element: Element) -> bytes:
        return self._match_start_tag(element)[1]

    def get_prefix(self, element: Element) -> bytes:
        """Return the prefix of `element` as the file writes it, with its colon, or b""."""
        name = self.get_qualified_name(element)
        return name[: name.find(b":") + 1]

    def get_content_start(self, element: Element) -> int:
        return self._match_start_tag(element).end()

    def get_end(self, element: Element) -> int:
        """Return the offset after the last tag of `element`."""
        if not element.children and self.get_start_tag(element).endswith(b"/>"):
            return element.content_end
        return self.data.index(b">", element.content_end) + 1

    def get_source(self, element: Element) -> bytes:
        return self.data[element.start : self.get_end(element)]

    def get_text(self, element: Element) -> str:
        """Return the text of an `element` that has no children, and otherwise ""."""
        if element.children:
            return ""
        return self.decode_text(self.get_content_start(element), element.content_end)

    def decode_text(self, start: int, end: int) -> str:
        """Return the value of the character data from `start` to `end`."""
        source = self.data[start:end]
        if not _NON_LITERAL_TEXT.search(source):
            return source.decode()
        parts: list[str] = []
        parser = expat.ParserCreate("utf-8")
        parser.CharacterDataHandler = parts.append
        parser.Parse(b"<t>%b</t>" % source, True)
        return "".join(parts)

    def splice_attributes(self, element: Element, **values: str | int | None) -> Splice:
        """Return the splice that sets attributes of `element`, or removes those that are None."""
        tag = original_tag = self.get_start_tag(element)
        for name, value in values.items():
            tag = set_attribute(tag, name.encode(), value)
        return Splice(element.start, element.start + len(original_tag), tag)

    def copy_range(self, start: int, end: int, splices: Iterable[Splice]) -> bytes:
        """Return `data[start:end]` with `splices`, which must not overlap, applied."""
        result = bytearray()
        for splice in sorted(splices):
            result += self.data[start : splice.start]
            result += splice.replacement
            start = splice.end
        result += self.data[start:end]
        return bytes(result)

    def apply_splices(self, splices: Iterable[Splice]) -> bytes:
        """Return the content of the member with `splices` applied, in its original encoding."""
        data = self.copy_range(0, len(self.data), splices)
        return data if self._encoding == "utf-8" else data.decode().encode(self._encoding)

    def _match_start_tag(self, element: Element) -> re.Match[bytes]:
        match = _START_TAG.match(self.data, element.start)
        assert match is not None
        return match

    def _create_parser(self) -> expat.XMLParserType:
        def reject_doctype(*_: object) -> None:
            raise KospaceError(
                f"{self._path}: {self.name!r} has a DTD, which the format does not allow; "
                "entities are never expanded"
            )

        parser = expat.ParserCreate("utf-8", " ")
        parser.StartDoctypeDeclHandler = reject_doctype
        return parser

    def _parse_blocks(self, parser: expat.XMLParserType) -> Iterator[None]:
        """Parse `data`, and yield after each block."""
        try:
            for start in range(0, len(self.data), _PARSE_BLOCK_BYTES):
                parser.Parse(self.data[start : start + _PARSE_BLOCK_BYTES], False)
                yield
            parser.Parse(b"", True)
            yield
        except expat.ExpatError as error:
            raise self.create_error(f"is not valid XML: {error}") from None


def escape_text(text: str) -> str:
    return text if text.isalnum() else text.translate(_ESCAPES)


def set_attribute(tag: bytes, name: bytes, value: str | int | None) -> bytes:
    """Return the start `tag` with the attribute `name` set, or removed if `value` is None."""
    attribute = b"" if value is None else b' %b="%b"' % (name, escape_text(str(value)).encode())
    for match in _ATTRIBUTE.finditer(tag):
        if match[1] == name:
            return tag[: match.start()] + attribute + tag[match.end() :]
    end = len(tag) - (2 if tag.endswith(b"/>") else 1)
    return tag[:end] + attribute + tag[end:]


def _detect_encoding(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"<\0")):
        return "utf-16-le"
    return "utf-16-be" if data.startswith((b"\xfe\xff", b"\0<")) else "utf-8"
