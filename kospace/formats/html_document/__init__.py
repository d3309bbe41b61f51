"""The text of an HTML file. Each field is a run of text and inline markup between block tags."""

import functools
import itertools
import logging
import re
from collections.abc import Iterable, Iterator

from kospace.core.protected_spans import Span
from kospace.formats.html import CHARACTER_REFERENCE, create_html_span
from kospace.formats.html_document.regions import Region, RegionKind, RegionParser
from kospace.formats.html_document.templates import find_templates, mask_templates
from kospace.formats.ignore_comments import DIRECTIVE_COMMENT, exempt_spans, find_ignored_spans
from kospace.formats.markup import (
    VERBATIM_PLACEHOLDER,
    DocumentChunk,
    MarkupRole,
    MarkupSpan,
    ParsedField,
    parse_field_with_markup,
)

_LOGGER = logging.getLogger("kospace.formats")

_CHUNK_LENGTH = 1 << 18
_MARKUP_BY_KIND = {
    RegionKind.OPENING: (MarkupRole.OPENING, ""),
    RegionKind.CLOSING: (MarkupRole.CLOSING, ""),
    RegionKind.VERBATIM: (MarkupRole.VERBATIM, VERBATIM_PLACEHOLDER),
}
_SYNTAX_CHARACTER = re.compile(r"[\0&<>{}$]")
# NUL marks text that must not change. `</name` is text only in a title, which a space could end.
_TEXT_MARKUP = re.compile(rf"\0+|</[A-Za-z]++|{CHARACTER_REFERENCE}")
# Removing these spaces could create a tag, a character reference, `]]>` or a template delimiter.
_SIGNIFICANT_SPACES = re.compile(
    r"(?:(?:&#?|</)[A-Za-z0-9]{0,32}+|[<{$])( ++)|(?<! )( ++)(?=\]?[>}])"
)

type _FieldMarkup = dict[str, list[MarkupSpan]]  # by the source of the field


def read_html_chunks(text: str, name: str) -> Iterator[DocumentChunk]:
    """Yield the chunks of `text`. As in a browser, no input is invalid."""
    parser, editable_text = _parse_document(text, name)
    comments = (
        comment
        for start, end, kind in (parser.iter_regions() if DIRECTIVE_COMMENT.search(text) else ())
        if kind is RegionKind.CLOSING and (comment := DIRECTIVE_COMMENT.match(text, start, end))
    )
    chunks = _group_fields(text, editable_text, parser.iter_regions())
    yield from exempt_spans(chunks, find_ignored_spans(text, comments, name))


def _group_fields(
    text: str, editable_text: str, regions: Iterable[Region]
) -> Iterator[DocumentChunk]:
    chunk_start = 0
    fields: list[Span] = []
    field_markup: _FieldMarkup = {}
    for (start, end), spans in _iter_fields(text, editable_text, regions):
        source = text[start:end]
        # The same source can parse differently elsewhere: in a title, `<b>` is text.
        if start - chunk_start >= _CHUNK_LENGTH or field_markup.get(source, spans) != spans:
            yield _create_chunk(text[chunk_start:start], fields, field_markup)
            chunk_start, fields, field_markup = start, [], {}
        fields.append((start - chunk_start, end - chunk_start))
        field_markup[source] = spans
    yield _create_chunk(text[chunk_start:], fields, field_markup)


def _create_chunk(source: str, fields: list[Span], field_markup: _FieldMarkup) -> DocumentChunk:
    field_markup = {field: spans for field, spans in field_markup.items() if spans}
    return DocumentChunk(source, fields, functools.partial(_parse_field, field_markup))


def _parse_field(field_markup: _FieldMarkup, field: str) -> ParsedField:
    return parse_field_with_markup(field, field_markup.get(field, ()))


def _parse_document(text: str, name: str) -> tuple[RegionParser, str]:
    """Return the parser, and `text` with NUL for each character that a template protects.

    A file with template tags can be read as a template or as a static page. Only what is text in
    both readings is edited.
    """
    is_xhtml = text.startswith("<?xml") or ".xhtml" in name.lower()
    parsers = [RegionParser(text, is_xhtml)]
    editable_text = text
    if templates := list(find_templates(text)):
        parsers.append(RegionParser(mask_templates(text, templates), is_xhtml))
        static_markup = (
            (start, end)
            for start, end, kind in parsers[0].iter_regions()
            if kind is not RegionKind.TEXT
        )
        editable_text = _fill_with_nul(_fill_with_nul(text, templates), static_markup)
    if unclosed := [element for parser in parsers for element in parser.list_unclosed_elements()]:
        offset, tag = min(unclosed)
        _LOGGER.warning(
            "%s, line %d: <%s> is never closed, so the text after it is unchanged",
            *(name, text.count("\n", 0, offset) + 1, tag),
        )
    return parsers[-1], editable_text


def _fill_with_nul(text: str, spans: Iterable[Span]) -> str:
    parts: list[str] = []
    offset = 0
    for start, end in spans:
        parts += text[offset:start], "\0" * (end - start)
        offset = end
    return "".join([*parts, text[offset:]])


def _iter_fields(
    text: str, editable_text: str, regions: Iterable[Region]
) -> Iterator[tuple[Span, list[MarkupSpan]]]:
    """Yield each field that has text, and its markup in offsets from the field's start."""
    for is_block, group in itertools.groupby(regions, lambda each: each.kind is RegionKind.BLOCK):
        if is_block:
            continue
        field_regions = list(group)
        field_start, field_end = field_regions[0].start, field_regions[-1].end
        has_text = False
        spans: list[MarkupSpan] = []
        for start, end, kind in field_regions:
            offset = start - field_start
            if kind is not RegionKind.TEXT:
                spans.append(MarkupSpan(offset, end - field_start, *_MARKUP_BY_KIND[kind]))
                continue
            content = editable_text[start:end]
            has_text = has_text or bool(content.strip("\0 \t\n\r\f"))
            if _SYNTAX_CHARACTER.search(content):
                spans += (
                    span._replace(start=offset + span.start, end=offset + span.end)
                    for span in sorted(_find_text_markup(text[start:end], content))
                )
        if has_text:
            yield (field_start, field_end), spans


def _find_text_markup(source: str, content: str) -> Iterator[MarkupSpan]:
    """Yield the spans of a text region that must not change. `content` has NUL for templates."""
    for match in _TEXT_MARKUP.finditer(content):
        if match[0][0] == "&":
            yield create_html_span(match)
        else:
            is_statement = source.startswith(("{%", "{#"), match.start())
            model_text = "\n" if is_statement else VERBATIM_PLACEHOLDER
            yield MarkupSpan(*match.span(), MarkupRole.NON_BREAKING, model_text)
    for match in _SIGNIFICANT_SPACES.finditer(content):
        group = 1 if match[1] else 2
        yield MarkupSpan(*match.span(group), MarkupRole.SUBSTITUTED, match[group])
