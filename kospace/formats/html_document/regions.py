"""Dividing an HTML file into text and markup, with the standard library's tokenizer."""

import enum
import itertools
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import NamedTuple, override

_INLINE_TAGS = frozenset(
    """
    a abbr acronym b bdi bdo big cite data del dfn em font i ins label mark nobr q rb ruby s small
    span strike strong sub sup time u wbr
    """.split()  # noqa: SIM905
)
_RUBY_ANNOTATION_TAGS = ("rp", "rt")
_FOREIGN_TAGS = frozenset(["math", "svg"])  # their content is XML, in which `/>` closes an element
_RAW_TEXT_TAGS = frozenset([*HTMLParser.CDATA_CONTENT_ELEMENTS, "plaintext", "textarea"])
_VERBATIM_TAGS = frozenset(["code", "kbd", "math", "samp", "tt", "var"])  # words of a sentence
_PROTECTED_TAGS = _VERBATIM_TAGS | _RAW_TEXT_TAGS | _FOREIGN_TAGS | {"listing", "pre"}
_SCRIPT_ESCAPE = re.compile(r"<!(?=--)|-->|<script[\t\r\f />]", re.IGNORECASE | re.ASCII)


class RegionKind(enum.Enum):
    TEXT = enum.auto()
    OPENING = enum.auto()  # an inline start tag
    CLOSING = enum.auto()  # an inline end tag, a comment or a ruby annotation
    VERBATIM = enum.auto()  # an inline element that is never edited, with its content
    BLOCK = enum.auto()  # any other tag, or protected element; it separates two fields


class Region(NamedTuple):
    start: int
    end: int
    kind: RegionKind


class _ScriptState(enum.Enum):
    """The states of "script data" in the HTML standard, which `HTMLParser` does not track."""

    PLAIN = enum.auto()
    ESCAPED = enum.auto()  # after `<!--`
    DOUBLE_ESCAPED = enum.auto()  # after `<!-- <script>`: `</script>` does not end the element


class RegionParser(HTMLParser):
    """Parses `text` when it is constructed. It builds no tree, so nesting has no limit."""

    def __init__(self, text: str, is_xhtml: bool) -> None:
        super().__init__()
        self._is_xhtml, self._text_length = is_xhtml, len(text)
        # A region ends where the next one starts.
        self._starts, self._kinds = [0], [RegionKind.BLOCK]
        self._protected_offsets: dict[str, list[int]] = {}  # of the open elements, by tag
        self._is_in_annotation = False
        self._script_state = _ScriptState.PLAIN
        # On a single line, a column is an offset. Without `&`, data has the length of its source.
        self.feed(text.replace("\n", " ").replace("&", "_"))
        self.close()

    def iter_regions(self) -> Iterator[Region]:
        """Yield nonempty regions that cover the text."""
        bounds = itertools.pairwise([*self._starts, self._text_length])
        for (start, end), kind in zip(bounds, self._kinds, strict=True):
            if start < end:
                yield Region(start, end, kind)

    def list_unclosed_elements(self) -> list[tuple[int, str]]:
        """Return the offset and the tag of the protected elements that have no end tag."""
        return [(offsets[0], tag) for tag, offsets in self._protected_offsets.items()]

    @override
    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _PROTECTED_TAGS:
            self._start_region(RegionKind.VERBATIM if tag in _VERBATIM_TAGS else RegionKind.BLOCK)
            self._protected_offsets.setdefault(tag, []).append(self.getpos()[1])
        elif tag in _RUBY_ANNOTATION_TAGS:
            self._start_region(RegionKind.CLOSING)
            self._is_in_annotation = True
        else:
            self._handle_other_tag(tag, RegionKind.OPENING)

    @override
    def handle_endtag(self, tag: str) -> None:
        if self._script_state is _ScriptState.DOUBLE_ESCAPED:
            return
        if offsets := self._protected_offsets.get(tag):
            offsets.pop()
            if not offsets:
                del self._protected_offsets[tag]
        elif tag in _RUBY_ANNOTATION_TAGS:
            self._is_in_annotation = False
            self._start_region(RegionKind.CLOSING)
        else:
            self._handle_other_tag(tag, RegionKind.CLOSING)

    @override
    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        if self._is_xhtml or not _FOREIGN_TAGS.isdisjoint(self._protected_offsets):
            self.handle_endtag(tag)
        elif tag in _RAW_TEXT_TAGS:  # HTML ignores the slash of `<script/>`
            self.set_cdata_mode(tag)

    @override
    def clear_cdata_mode(self) -> None:
        """`HTMLParser` calls this after each end tag."""
        if self._script_state is _ScriptState.DOUBLE_ESCAPED:
            self._script_state = _ScriptState.ESCAPED
        else:
            self._script_state = _ScriptState.PLAIN
            super().clear_cdata_mode()

    @override
    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "script":
            self._update_script_state(data)
        elif data[0] == "<" and len(data) > 1 and not self.cdata_elem:  # a malformed tag
            self._start_region(RegionKind.BLOCK)
        elif not (self._protected_offsets or self._is_in_annotation):
            start = self.getpos()[1]
            if self._starts[-1] == start and self._kinds[-2:-1] == [RegionKind.TEXT]:
                self._starts[-1] += len(data)  # a literal `<` arrives as separate data
            else:
                # The second region is empty, unless the tokenizer drops what follows, like `</>`.
                self._starts += start, start + len(data)
                self._kinds += RegionKind.TEXT, RegionKind.CLOSING

    @override
    def handle_comment(self, data: str) -> None:
        self._start_region(RegionKind.CLOSING)

    @override
    def handle_decl(self, decl: str) -> None:
        self._start_region(RegionKind.BLOCK)

    @override
    def handle_pi(self, data: str) -> None:
        self._start_region(RegionKind.BLOCK)

    @override
    def unknown_decl(self, data: str) -> None:
        self._start_region(RegionKind.BLOCK)

    def _handle_other_tag(self, tag: str, inline_kind: RegionKind) -> None:
        if tag not in _INLINE_TAGS or tag in ("rb", "ruby"):
            self._is_in_annotation = False  # its end tag is optional
        self._start_region(inline_kind if tag in _INLINE_TAGS else RegionKind.BLOCK)

    def _start_region(self, kind: RegionKind) -> None:
        if not (self._protected_offsets or self._is_in_annotation):
            self._starts.append(self.getpos()[1])
            self._kinds.append(kind)

    def _update_script_state(self, data: str) -> None:
        for token in _SCRIPT_ESCAPE.findall(data):
            if token == "-->":
                self._script_state = _ScriptState.PLAIN
            elif token == "<!" and self._script_state is _ScriptState.PLAIN:
                self._script_state = _ScriptState.ESCAPED
            elif token != "<!" and self._script_state is _ScriptState.ESCAPED:
                self._script_state = _ScriptState.DOUBLE_ESCAPED
