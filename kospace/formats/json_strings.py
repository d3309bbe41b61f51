"""The scanner that JSON and JSON Lines share: string values, by their path of keys."""

import bisect
import functools
import itertools
import json
import re
from collections.abc import Sequence

from kospace.core.protected_spans import Span
from kospace.errors import KospaceError
from kospace.formats.columns import find_column_indices, normalize_column_name
from kospace.formats.markup import ParsedField, create_deletion_filter

ROOT_PATH = "."  # the path of a string that is in no object
STRING_TOKEN = r'"((?:[^"\\]++|\\.)*+)"(\s*+:)?'  # its content, and the colon of a key

_TOKEN = re.compile(f"{STRING_TOKEN}|[{{}}]")
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|[^ ]")
_CHARACTER_OR_SPACE = re.compile(f"{_CHARACTER.pattern}| ")
_ESCAPED_SPACE = re.compile(r"(?<!\\)((?:\\\\)*+)\\u0020")
_MAX_PREFIX_LENGTH = 1000  # bounds the copying of a long key into the path of each nested key


def find_strings(
    block: str, start: int, end: int, keys: list[tuple[str, re.Match[str]]] | None = None
) -> dict[str, list[Span]]:
    """Map each key path of the valid JSON `block[start:end]` to its string values, if any.

    The path of each key is appended to `keys`, with the match of the key and its colon.
    """
    strings: dict[str, list[Span]] = {}
    stack: list[tuple[str, str, list[Span]]] = []
    prefix = path = ""
    spans: list[Span] = []
    for token in _TOKEN.finditer(block, start, end):
        string, colon = token.groups()
        if colon:
            path = prefix + normalize_column_name(
                json.loads(f'"{string}"') if "\\" in string else string
            )
            spans = strings.setdefault(path, [])
            if keys is not None:
                keys.append((path, token))
        elif string is not None:
            spans.append(token.span(1))
        elif token[0] == "{":
            stack.append((prefix, path, spans))
            prefix = path[:_MAX_PREFIX_LENGTH] + "." if len(stack) > 1 else ""
        else:
            prefix, path, spans = stack.pop()
    if spans:  # outside every object
        strings[ROOT_PATH] = spans
    return strings


def match_ignoring_case(
    column: str, strings: dict[str, list[Span]], location: str
) -> list[Span] | None:
    """Return the strings of the one path that matches `column`, or None if there is none."""
    paths = list(strings)
    matches = [paths[index] for index in find_column_indices(column, paths)]
    if len(matches) > 1:
        raise KospaceError(
            f"{location}: `columns` {column!r} matches both {matches[0]!r} and {matches[1]!r}; "
            "pass the exact key"
        )
    return strings[matches[0]] if matches else None


def parse_string(string: str) -> ParsedField:
    """Decode the content of a JSON string. Its rewrite keeps each escape as it was written."""
    if "\\" not in string:
        return ParsedField(string, str)

    def rewrite_string(spaced_text: str) -> str:
        source_tokens = _CHARACTER.findall(string)
        tokens = iter(source_tokens)
        if len(spaced_text) - spaced_text.count(" ") < len(source_tokens):
            is_kept = map(create_deletion_filter(spaced_text), model_text.replace(" ", ""))
            tokens = itertools.compress(source_tokens, is_kept)
        return "".join([" " if character == " " else next(tokens) for character in spaced_text])

    # An escaped space cannot be removed, so the model receives a no-break space.
    escaped = _ESCAPED_SPACE.sub(r"\1\\u00a0", string) if r"\u0020" in string else string
    model_text: str = json.loads(f'"{escaped}"')
    return ParsedField(model_text, rewrite_string, functools.partial(_find_decoded_offsets, string))


def _find_decoded_offsets(string: str, offsets: Sequence[int]) -> list[int]:
    starts = [character.start() for character in _CHARACTER_OR_SPACE.finditer(string)]
    return [bisect.bisect_left(starts, offset) for offset in offsets]
