"""The prose of a Markdown file. Each paragraph, heading and table cell is a field."""

import bisect
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kospace.errors import KospaceError
from kospace.formats.html import create_html_span
from kospace.formats.ignore_comments import DIRECTIVE_COMMENT, exempt_spans, find_ignored_spans
from kospace.formats.markdown.anchors import find_linked_headings
from kospace.formats.markdown.blocks import MAX_NESTING_DEPTH, BlockTree, TextBlock, parse_blocks
from kospace.formats.markdown.inlines import Element, Kind, parse_inlines
from kospace.formats.markdown.verification import revert_structural_edits
from kospace.formats.markup import (
    VERBATIM_PLACEHOLDER,
    DocumentChunk,
    MarkupRole,
    MarkupSpan,
    ParsedField,
    parse_field_with_markup,
)
from kospace.io.reading import count_lines, iter_line_spans

_FRONT_MATTER = re.compile(
    r"\ufeff?(?:(---|\+\+\+)[ \t]*+(?=[\r\n]).*?[\r\n](?:\1|\.\.\.)[ \t]*+(?:\r\n?|\n|\Z))?",
    re.DOTALL,
)
_CONTAINERS = ("blockquote", "list_item", "footnote_reference")
_MATH_OPENER = re.compile(r"\$\$|\\\[|\\begin\{")
_BLANK_LINE = re.compile(r"(?>\r\n?|\n)[ \t>]*+[\r\n]")
_WHOLE_STRING = re.compile(".+", re.DOTALL)
_MAX_MATH_LENGTH = 20_000
_MIN_CHUNK_LENGTH = 200_000
_MIN_SECTION_LENGTH = 500


def iter_markdown_chunks(source: str, name: str) -> Iterator[DocumentChunk]:
    """Split `source` into chunks. `name` is the file's path, for errors and its own links."""
    front_matter = _FRONT_MATTER.match(source)
    assert front_matter
    if front_matter[0]:
        yield DocumentChunk(front_matter[0], [], _ChunkParser(frozenset()).parse_field)
    source = source[front_matter.end() :]
    tree = parse_blocks(source)
    labels, first_line_number = frozenset(tree.references), count_lines(front_matter[0]) + 1
    if (line_index := _find_excess_nesting(source, tree, labels)) is not None:
        raise KospaceError(
            f"{name}, line {first_line_number + line_index}: lists, quotes and "
            f"brackets may be nested at most {MAX_NESTING_DEPTH} levels deep"
        )
    linked_headings = find_linked_headings(tree, name)
    blocks = [
        block
        for block in _exclude_display_math(source, tree.text_blocks, labels)
        if block not in linked_headings
    ]
    comments = _find_directive_comments(source, tree, labels)
    ignored_spans = find_ignored_spans(source, comments, name, first_line_number)
    yield from exempt_spans(_group_blocks(source, tree, blocks, labels), ignored_spans)


def _group_blocks(
    source: str, tree: BlockTree, blocks: list[TextBlock], labels: frozenset[str]
) -> Iterator[DocumentChunk]:
    block_starts = [block.start for block in blocks]
    for start, end, section_lines in _group_sections(source, tree):
        fields = blocks[
            bisect.bisect_left(block_starts, start) : bisect.bisect_left(block_starts, end)
        ]
        quote_depths = {
            source[block.start : block.end]: block.quote_depth
            for block in fields
            if block.quote_depth
        }
        parser = _ChunkParser(labels, quote_depths, section_lines)
        spans = [(block.start - start, block.end - start) for block in fields]
        yield DocumentChunk(source[start:end], spans, parser.parse_field, parser.verify_result)


@dataclass
class _ChunkParser:
    """The document context that a worker needs to parse one chunk."""

    labels: frozenset[str]
    quote_depths: dict[str, int] = field(default_factory=dict)  # by field text, if not 0
    section_lines: list[int] = field(default_factory=list)  # the index of each one's first line
    _cache: dict[tuple[str, int], list[Element]] = field(default_factory=dict)

    def parse_field(self, text: str) -> ParsedField:
        key = text, self.quote_depths.get(text, 0)
        elements = self._cache[key] = self._parse_inlines(*key)
        return parse_field_with_markup(text, _create_markup_spans(text, elements))

    def verify_result(self, source: str, result: str) -> str:
        sections = zip(self._split_sections(source), self._split_sections(result), strict=True)
        return "".join(
            before
            if before == after
            else revert_structural_edits(before, after, self._parse_inlines)
            for before, after in sections
        )

    def _parse_inlines(self, text: str, quote_depth: int) -> list[Element]:
        elements = self._cache.get((text, quote_depth))
        return parse_inlines(text, quote_depth, self.labels) if elements is None else elements

    def _split_sections(self, text: str) -> Iterator[str]:
        lines = list(iter_line_spans(text))
        offsets = [*(lines[index][0] for index in self.section_lines), len(text)]
        return (text[start:end] for start, end in itertools.pairwise(offsets))


def _find_excess_nesting(source: str, tree: BlockTree, labels: frozenset[str]) -> int | None:
    """Return the index of a line that is nested deeper than `MAX_NESTING_DEPTH`, if any."""
    depth = 0
    for token in tree.tokens:
        if token.type.startswith(_CONTAINERS):
            depth += token.nesting
            if depth > MAX_NESTING_DEPTH and token.map:
                return token.map[0]
    for start, end, (line_index, _), quote_depth, _ in tree.text_blocks:
        if source.count("[", start, end) > MAX_NESTING_DEPTH:
            elements = parse_inlines(source[start:end], quote_depth, labels)
            if any(element.kind is Kind.TOO_DEEP for element in elements):
                return line_index
    return None


def _find_directive_comments(
    source: str, tree: BlockTree, labels: frozenset[str]
) -> list[re.Match[str]]:
    """Return those that are HTML, in order. The same text in code is not a comment."""
    if not DIRECTIVE_COMMENT.search(source):
        return []
    html_spans = [
        (tree.lines[token.map[0]][0], tree.lines[token.map[1] - 1][1])
        for token in tree.tokens
        if token.type == "html_block" and token.map
    ]
    for start, end, _, quote_depth, _ in tree.text_blocks:
        if DIRECTIVE_COMMENT.search(source, start, end):
            html_spans += (
                (start + element.start, start + element.end)
                for element in parse_inlines(source[start:end], quote_depth, labels)
                if element.kind is Kind.HTML
            )
    return [
        comment
        for span in sorted(html_spans)
        for comment in DIRECTIVE_COMMENT.finditer(source, *span)
    ]


def _exclude_display_math(
    source: str, blocks: list[TextBlock], labels: frozenset[str]
) -> Iterator[TextBlock]:
    """Trim `blocks` around display maths that spans several, as when a line starts with `+ `."""
    math_end = 0
    for block in blocks:
        start, end = max(block.start, math_end), block.end
        if _MATH_OPENER.search(source, start, end):
            for element in parse_inlines(source[start:end], block.quote_depth, labels):
                opener_start, opener_end = start + element.start, start + element.end
                if element.kind is Kind.MATH_OPENER and (
                    closer_end := _find_math_end(source, opener_start, opener_end)
                ):
                    end, math_end = opener_start, closer_end
                    break
        if start < end:
            yield block._replace(start=start, end=end)


def _find_math_end(source: str, opener_start: int, opener_end: int) -> int | None:
    opener = source[opener_start:opener_end]
    closer = opener.replace("[", "]").replace("\\begin", "\\end")
    closer_start = source.find(closer, opener_end, opener_end + _MAX_MATH_LENGTH)
    if closer_start < 0:
        return None
    is_after_text = source[max(opener_start - 2, 0) : opener_start].strip(" \t>")[-1:].strip()
    if opener == "$$" and is_after_text and _BLANK_LINE.search(source, opener_end, closer_start):
        return None  # more likely a price
    return closer_start + len(closer)


def _group_sections(source: str, tree: BlockTree) -> Iterator[tuple[int, int, list[int]]]:
    """Yield each chunk's offsets, and its sections' first lines relative to its own.

    A section parses the same without the text before it: it starts at an item of a top-level
    list, or at a top-level block after a blank line.
    """
    chunk_start = chunk_line = section_start = 0
    section_lines = [0]
    for token in tree.tokens:
        is_item = token.level == 1 and token.type == "list_item_open"
        if not token.map or not (is_item or token.level == 0):
            continue
        line_index = token.map[0]
        start = tree.lines[line_index][0]
        if start - section_start < _MIN_SECTION_LENGTH:
            continue
        if is_item or not source[slice(*tree.lines[line_index - 1])].strip(" \t"):
            if start - chunk_start >= _MIN_CHUNK_LENGTH:
                yield chunk_start, start, section_lines
                chunk_start, chunk_line, section_lines = start, line_index, []
            section_lines.append(line_index - chunk_line)
            section_start = start
    yield chunk_start, len(source), section_lines


def _create_markup_spans(text: str, elements: list[Element]) -> list[MarkupSpan]:
    markup_spans: list[MarkupSpan] = []
    for element in elements:
        if not markup_spans or element.start >= markup_spans[-1].end:
            markup_spans.append(_create_markup_span(text, element))
        elif element.end > markup_spans[-1].end:
            markup_spans[-1] = markup_spans[-1]._replace(end=element.end)
    return markup_spans


def _create_markup_span(text: str, element: Element) -> MarkupSpan:
    start, end, kind = element
    markup = text[start:end]
    role, model_text = MarkupRole.SUBSTITUTED, VERBATIM_PLACEHOLDER
    match kind:
        case Kind.HTML if match := _WHOLE_STRING.match(text, start, end):
            return create_html_span(match)
        case Kind.OPENER:
            role, model_text = MarkupRole.OPENING, ""
        case Kind.CLOSER | Kind.SUFFIX:
            role, model_text = MarkupRole.CLOSING, ""
        case Kind.UNPAIRED | Kind.AMBIGUOUS:
            role, model_text = MarkupRole.NON_BREAKING, markup
        case Kind.SEPARATOR:
            model_text = "\n"
        case Kind.ESCAPE:
            model_text = markup[1]
        case Kind.VERBATIM if markup[0] in "`<":  # some renderers need a space after maths
            role = MarkupRole.VERBATIM
        case Kind.LITERAL:
            role = MarkupRole.VERBATIM if markup[0] == "[" else role
            model_text = "".join(markup.split())
        case Kind.URL:
            model_text += markup[len(markup.rstrip(".,;:!?")) :]
    return MarkupSpan(start, end, role, model_text)
