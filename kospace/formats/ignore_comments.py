"""The comments that exempt text in Markdown and HTML from every edit.

`<!-- kospace: ignore -->` exempts its line, or if it is alone there, the next line with text.
`<!-- kospace: off -->` exempts the text up to `<!-- kospace: on -->` or the end of the file.
"""

import bisect
import functools
import re
from collections.abc import Callable, Iterable, Iterator

from kospace.core.protected_spans import Span
from kospace.formats.edits import drop_edits_in_spans
from kospace.formats.line_counter import LineCounter, log_line_counts
from kospace.formats.markup import DocumentChunk
from kospace.io.reading import iter_line_spans

DIRECTIVE_COMMENT = re.compile(r"<!--\s*+kospace\s*+:([^<>]{0,100}?)-->", re.IGNORECASE)

_WORD_CHARACTER = re.compile(r"\w")


def find_ignored_spans(
    text: str, comments: Iterable[re.Match[str]], name: str, first_line_number: int = 1
) -> list[Span]:
    """Return disjoint, sorted spans. `comments` are the ordered `DIRECTIVE_COMMENT` matches."""
    if not (comments := list(comments)):
        return []
    lines = list(iter_line_spans(text))
    invalid_comments = LineCounter("kospace comments other than ignore, off and on")
    spans: list[Span] = []
    off_start = None
    for comment in comments:
        line_index = bisect.bisect(lines, (comment.start(), len(text))) - 1
        match comment[1].strip().lower():
            case "ignore":
                spans.append(_find_ignored_lines(comment, lines, line_index))
            case "off":
                off_start = comment.start() if off_start is None else off_start
            case "on":
                spans += [] if off_start is None else [(off_start, comment.end())]
                off_start = None
            case _:
                invalid_comments.add_line(first_line_number + line_index)
    log_line_counts(name, invalid_comments)
    return _merge_spans(spans if off_start is None else [*spans, (off_start, len(text))])


def exempt_spans(chunks: Iterable[DocumentChunk], spans: list[Span]) -> Iterator[DocumentChunk]:
    """Make `chunks` drop their edits inside `spans`, which are offsets in their joined sources."""
    end = 0
    for chunk in chunks:
        start, end = end, end + len(chunk.source)
        first = bisect.bisect(spans, start, key=lambda span: span[1])
        last = bisect.bisect_left(spans, (end,))
        if chunk_spans := [(left - start, right - start) for left, right in spans[first:last]]:
            verify_result = functools.partial(_verify_result, chunk_spans, chunk.verify_result)
            chunk = chunk._replace(verify_result=verify_result)
        yield chunk


def _find_ignored_lines(comment: re.Match[str], lines: list[Span], line_index: int) -> Span:
    text, (start, end) = comment.string, lines[line_index]
    if _WORD_CHARACTER.search(text, start, comment.start()):
        return start, end
    following = _WORD_CHARACTER.search(text, comment.end())
    if following and following.start() > end:
        _, end = lines[bisect.bisect(lines, (following.start(), len(text))) - 1]
    return start, end


def _merge_spans(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _verify_result(
    spans: list[Span], verify_result: Callable[[str, str], str] | None, source: str, result: str
) -> str:
    result = drop_edits_in_spans(spans, source, result)
    return verify_result(source, result) if verify_result else result
