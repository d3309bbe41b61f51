"""The selected strings of a JSON file."""

import functools
import itertools
import json
import re
from collections.abc import Iterator, Sequence

from kospace.core.protected_spans import Span
from kospace.errors import KospaceError
from kospace.formats.columns import MissingColumnError, create_column_error, normalize_column_name
from kospace.formats.json_paths import JsonLocator
from kospace.formats.json_strings import find_strings, match_ignoring_case, parse_string
from kospace.formats.markup import DocumentChunk

MAX_NESTING_DEPTH = 500

_CHUNK_LENGTH = 1 << 18
# Only validates: objects and numbers are discarded, and `int` would reject a very long number.
_VALIDATOR = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_float=len)
_NON_BRACKETS = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)++')
_EMPTY_DOCUMENT = re.compile(r"\s*+(?:\[\s*+\]|\{\s*+\})\s*+")
_DEPTH_CHANGES = {"[": 1, "{": 1, "]": -1, "}": -1}


def read_json_chunks(text: str, name: str, columns: Sequence[str]) -> Iterator[DocumentChunk]:
    """A column is a path of keys joined by dots, or `.` for the root. Arrays are traversed."""
    fields: list[Span] = []
    if text.strip():
        _validate_json(text, name, columns)
        fields = _select_strings(text, name, columns)
    locator = JsonLocator(text)

    def create_chunk(start: int, end: int, fields: list[Span]) -> DocumentChunk:
        locate_offset = functools.partial(locator.locate_offset, chunk_start=start)
        return DocumentChunk(text[start:end], fields, parse_string, locate_offset=locate_offset)

    start = 0
    chunk_fields: list[Span] = []
    for field_start, field_end in fields:
        chunk_fields.append((field_start - start, field_end - start))
        if field_end - start >= _CHUNK_LENGTH:
            yield create_chunk(start, field_end, chunk_fields)
            start, chunk_fields = field_end, []
    yield create_chunk(start, len(text), chunk_fields)


def _validate_json(text: str, name: str, columns: Sequence[str]) -> None:
    depths = itertools.accumulate(map(_DEPTH_CHANGES.__getitem__, _NON_BRACKETS.sub("", text)))
    if max(depths, default=0) > MAX_NESTING_DEPTH:
        raise KospaceError(f"{name}: JSON nested more than {MAX_NESTING_DEPTH} levels deep")
    try:
        _VALIDATOR.decode(text)
    except json.JSONDecodeError as error:
        message = f"{name}, line {error.lineno}: not JSON: {error.msg}, column {error.colno}"
        if error.msg == "Extra data" and text.startswith("{", error.pos):
            message += "; for one record a line, set `form` to jsonl"
        # A settings file with comments, such as tsconfig.json, is not a corrupt table.
        keys = (f'"{column.rpartition(".")[2]}"' for column in columns)
        has_column = any(re.search(re.escape(key), text, re.IGNORECASE) for key in keys)
        raise (KospaceError if has_column else MissingColumnError)(message) from None


def _select_strings(text: str, name: str, columns: Sequence[str]) -> list[Span]:
    strings = find_strings(text, 0, len(text))
    if columns and _EMPTY_DOCUMENT.fullmatch(text):
        return []
    string_paths = [path for path, spans in strings.items() if spans]
    if not columns:
        raise create_column_error(name, None, string_paths)
    fields: set[Span] = set()
    for column in map(normalize_column_name, columns):
        if not (spans := match_ignoring_case(column, strings, name)):
            raise create_column_error(name, column, string_paths)
        fields.update(spans)
    return sorted(fields)
