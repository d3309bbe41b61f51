"""Parsing spaced Markdown again, and reverting the edits that changed its structure.

Positions here are indexes among the non-space characters, which spacing does not move. Reparsing
a section for every rejected edit would take quadratic time, so edits are tested in short windows,
and the section is parsed a bounded number of times to confirm the result.
"""

import bisect
import functools
import itertools
import math
import re
import string
import textwrap
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kospace.core.protected_spans import Span
from kospace.formats.markdown.blocks import parse_blocks
from kospace.formats.markdown.inlines import URL_PREFIX, Element, Kind

type InlineParser = Callable[[str, int], list[Element]]  # takes the text and its quote depth
type _Node = tuple[int, int, str]  # start, end, and a description that spacing must not change

_MIN_WINDOW_LENGTH = 60
_MAX_WINDOW_LENGTH = 400
_WINDOW_PASS_COUNT = 2  # new markup can hide other new markup from the first pass
# For changes that no single window shows: revert the edits within a distance of the change. Each
# step gives that distance, and whether it spares the edits that touch no ASCII punctuation.
_FALLBACK_STEPS = ((0, True), (3, True), (30, True), (30, False), (math.inf, True), (3000, False))
_SPACE_RUN = re.compile("( *)([^ ]|\\Z)")
_WINDOW_BOUNDARY = re.compile(r"(?<=[\r\n])(?!\n)|(?<=[^\W\d_])(?=[^\W\d_])")


class _Edit(NamedTuple):
    position: int  # the number of non-space characters before it
    start: int  # offsets of the replaced run of spaces in the source
    end: int
    replacement: str


def revert_structural_edits(source: str, result: str, parse_inlines: InlineParser) -> str:
    """Return `result` without the edits that make it parse differently from `source`.

    Both are a sequence of top-level blocks, and they differ only in spaces.
    """
    parse_structure = functools.partial(_parse_structure, parse_inlines=parse_inlines)
    expected = parse_structure(source)
    if not (changes := _find_changes(expected, parse_structure(result))):
        return result

    edits = _find_edits(source, result)
    windows = list(_split_into_windows(source, parse_inlines))
    steps = [
        *[functools.partial(_filter_by_window, source, windows, parse_structure)]
        * _WINDOW_PASS_COUNT,
        *[functools.partial(_filter_by_distance, source, *step) for step in _FALLBACK_STEPS],
    ]
    for filter_edits in steps:
        if len(accepted := filter_edits(edits, changes)) < len(edits):
            edits = accepted
            result = _apply_edits(source, (0, len(source)), edits)
            if not (changes := _find_changes(expected, parse_structure(result))):
                return result
    return source


def _parse_structure(source: str, parse_inlines: InlineParser) -> set[_Node]:
    tree = parse_blocks(source)
    nodes: list[_Node] = []
    for token in tree.tokens:
        if token.map and token.type != "inline":
            line_start = tree.lines[token.map[0]][0]
            nodes.append((line_start, line_start, f"{token.type} {token.level} {token.markup}"))
    for offset, block_end, _, quote_depth, _ in tree.text_blocks:
        text = source[offset:block_end]
        nodes.append((offset, block_end, "text"))
        for start, end, kind in parse_inlines(text, quote_depth):
            if kind is Kind.URL and (prefix := URL_PREFIX.match(text, start)):
                end = prefix.end()  # a URL in unspaced text has no definite end yet
            if kind is not Kind.UNPAIRED:
                nodes.append((offset + start, offset + end, f"{kind} {text[start:end]}"))

    positions, position, previous_offset = {}, 0, 0
    for offset in sorted({offset for node in nodes for offset in node[:2]}):
        position += offset - previous_offset - source.count(" ", previous_offset, offset)
        positions[offset], previous_offset = position, offset
    return {(positions[start], positions[end], description) for start, end, description in nodes}


def _find_changes(expected: set[_Node], actual: set[_Node]) -> list[int]:
    """Return the sorted start and end positions of the nodes that are not in both structures."""
    return sorted({position for node in expected ^ actual for position in node[:2]})


def _find_edits(source: str, result: str) -> list[_Edit]:
    gaps = zip(_SPACE_RUN.finditer(source), _SPACE_RUN.finditer(result), strict=False)
    return [
        _Edit(position, *before.span(1), after[1])
        for position, (before, after) in enumerate(gaps)
        if before[1] != after[1]
    ]


def _apply_edits(source: str, window: Span, edits: list[_Edit]) -> str:
    parts: list[str] = []
    offset, window_end = window
    for _, start, end, replacement in sorted(edits):
        parts += source[offset:start], replacement
        offset = end
    return "".join([*parts, source[offset:window_end]])


def _get_distance(changes: list[int], position: int) -> float:
    index = bisect.bisect(changes, position)
    return min(abs(change - position) for change in changes[max(index - 1, 0) : index + 1])


def _split_into_windows(source: str, parse_inlines: InlineParser) -> Iterator[Span]:
    """Yield the lines of each text block or table row, in several windows if they are long."""
    tree = parse_blocks(source)
    for (first_line, end_line), blocks in itertools.groupby(
        tree.text_blocks, lambda block: block.line_range
    ):
        start, end = tree.lines[first_line][0], tree.lines[end_line - 1][1]
        if end - start > _MAX_WINDOW_LENGTH:
            depth_changes = [0] * (end - start + 1)
            for block in blocks:
                offset = block.start - start
                for element in parse_inlines(source[block.start : block.end], block.quote_depth):
                    depth_changes[offset + element.start] += element.kind is not Kind.CLOSER
                    depth_changes[offset + element.end] -= element.kind is not Kind.OPENER
            depths = list(itertools.accumulate(depth_changes))
            offset = start
            while end - start > _MIN_WINDOW_LENGTH * 2:
                limit = min(start + _MAX_WINDOW_LENGTH, end)
                boundaries = _WINDOW_BOUNDARY.finditer(source, start + _MIN_WINDOW_LENGTH, limit)
                outside_markup = (
                    match.start() for match in boundaries if not depths[match.start() - offset]
                )
                window_end = next(outside_markup, limit)
                yield start, window_end
                start = window_end
        yield start, end


def _filter_by_window(
    source: str,
    windows: list[Span],
    parse_structure: Callable[[str], set[_Node]],
    edits: list[_Edit],
    changes: list[int],
) -> list[_Edit]:
    """Parse each window that contains a change by itself, and drop the edits that alter it."""
    rejected: set[_Edit] = set()
    starts = [edit.start for edit in edits]
    position = previous_end = 0
    for start, end in windows:
        start_position = position + start - previous_end - source.count(" ", previous_end, start)
        position, previous_end = start_position + end - start - source.count(" ", start, end), end
        if bisect.bisect_left(changes, start_position) == bisect.bisect_right(changes, position):
            continue
        candidates = edits[bisect.bisect_left(starts, start) : bisect.bisect_left(starts, end)]
        if candidates:
            rejected.update(
                _find_rejected_edits(source, (start, end), parse_structure, candidates, changes)
            )
    return [edit for edit in edits if edit not in rejected]


def _find_rejected_edits(
    source: str,
    window: Span,
    parse_structure: Callable[[str], set[_Node]],
    edits: list[_Edit],
    changes: list[int],
) -> Iterator[_Edit]:
    """Bisect `edits`, starting with the split between those at a change and the others."""

    def parse_window(applied: list[_Edit]) -> set[_Node]:
        return parse_structure(textwrap.dedent(_apply_edits(source, window, applied)))

    expected = parse_window([])
    accepted: list[_Edit] = []
    stack: list[list[_Edit]] = [[], []]
    for edit in edits:
        stack[_get_distance(changes, edit.position) > 0].append(edit)
    while stack:
        group = stack.pop()
        if not group or parse_window(accepted + group) == expected:
            accepted += group
        elif len(group) == 1:
            yield group[0]
        else:
            stack += group[len(group) // 2 :], group[: len(group) // 2]


def _filter_by_distance(
    source: str, max_distance: float, punctuation_only: bool, edits: list[_Edit], changes: list[int]
) -> list[_Edit]:
    def is_rejected(edit: _Edit) -> bool:
        neighbours = source[max(edit.start - 1, 0) : edit.end + 1]
        if punctuation_only and not any(
            character in string.punctuation for character in neighbours
        ):
            return False
        return _get_distance(changes, edit.position) <= max_distance

    return [edit for edit in edits if not is_rejected(edit)]
