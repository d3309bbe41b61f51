"""The block structure of Markdown, with the source offsets that markdown-it does not record."""

import functools
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from kospace.core.protected_spans import Span
from kospace.io.reading import iter_line_spans

MAX_NESTING_DEPTH = 50


class TextBlock(NamedTuple):
    """The inline content of a paragraph, heading or table cell."""

    start: int
    end: int
    line_range: Span  # indexes of its first line and of the line after its last
    quote_depth: int  # number of enclosing block quotes
    is_heading: bool


class BlockTree(NamedTuple):
    tokens: list[Token]
    lines: list[Span]
    text_blocks: list[TextBlock]
    references: dict[str, dict[str, Any]]  # link reference definitions by normalized label


def create_parser(**options: Any) -> MarkdownIt:
    """Return a CommonMark parser that accepts every link destination and does not rewrite it."""

    class Parser(MarkdownIt):
        def normalizeLink(self, url: str) -> str:
            return url

        def validateLink(self, url: str) -> bool:
            return True

    # markdown-it skips content past `maxNesting`, and counts a list and its item as two levels.
    return Parser("commonmark", {"maxNesting": 2 * MAX_NESTING_DEPTH + 4, **options})


@functools.cache
def _get_block_parser() -> MarkdownIt:
    parser = create_parser().use(footnote_plugin, inline=False, move_to_end=False)
    return parser.enable("table").disable(["inline", "text_join"])


def parse_blocks(source: str) -> BlockTree:
    environment: dict[str, Any] = {}
    tokens = _get_block_parser().parse(source, environment)
    lines = list(iter_line_spans(source))
    source = source.replace("\0", "\ufffd")  # as in the tokens' content
    text_blocks = []
    quote_depth = end = 0
    for index, token in enumerate(tokens):
        if token.tag == "blockquote":
            quote_depth += token.nesting
        elif token.type == "inline" and token.content and token.map:
            parent = tokens[index - 1]
            start, end = _locate_content(source, lines, token, parent, end)
            line_range = token.map[0], token.map[1]
            is_heading = parent.type == "heading_open"
            text_blocks.append(TextBlock(start, end, line_range, quote_depth, is_heading))
    return BlockTree(tokens, lines, text_blocks, environment.get("references", {}))


def _locate_content(
    source: str, lines: list[Span], token: Token, parent: Token, previous_end: int
) -> Span:
    """Return the offsets of `token.content`, whose lines have lost their container prefixes."""
    assert token.map
    content, (line_start, line_end) = token.content, lines[token.map[0]]
    if parent.tag in ("th", "td"):
        content = content.replace("|", "\\|")
        start = source.index(content, max(line_start, previous_end), line_end)
    elif parent.markup.startswith("#"):
        marker_end = source.index(parent.markup, line_start, line_end) + len(parent.markup)
        start = source.index(content, marker_end, line_end)
    else:
        start = source.rindex(content.partition("\n")[0], line_start, line_end)
        if "\n" in content:
            last_line = content.rpartition("\n")[2].lstrip(" \t")
            last_span = lines[token.map[0] + content.count("\n")]
            return start, source.rindex(last_line, *last_span) + len(last_line)
    return start, start + len(content)
