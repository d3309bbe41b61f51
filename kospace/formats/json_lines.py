"""The selected strings of a JSON Lines file."""

import bisect
import json
import re
from collections.abc import Iterable, Iterator, Sequence

from kospace.core.protected_spans import Span
from kospace.errors import KospaceError
from kospace.formats.columns import (
    create_column_error,
    create_existing_column_error,
    find_column_indices,
    normalize_column_name,
)
from kospace.formats.json_paths import JsonLocator
from kospace.formats.json_strings import find_strings, match_ignoring_case, parse_string
from kospace.formats.line_counter import LineCounter, log_line_counts
from kospace.formats.markup import DocumentChunk
from kospace.io.reading import iter_line_spans

_DECODER = json.JSONDecoder(parse_int=str)  # `int` rejects a very long number
_MAX_LISTED_PATHS = 100
_WHITESPACE = re.compile(r"\s*+")


def read_record_chunks(
    blocks: Iterable[str], name: str, columns: Sequence[str], output_column: str | None = None
) -> Iterator[DocumentChunk]:
    """A column is a key, or a path of keys joined by dots. Arrays on the path are traversed.

    With `output_column`, the fields are in copies of the values, under that key.
    """
    missing_keys = {
        column: LineCounter(f"records without the key {column!r}")
        for column in map(normalize_column_name, columns)
    }
    columns_without_text = set(missing_keys)
    string_paths: dict[str, None] = {}
    line_number = last_record_line = 0
    for block in blocks:
        fields = []
        copier = _ValueCopier(block, output_column) if output_column else None
        for start, end in iter_line_spans(block):
            line_number += 1
            if not (line := block[start:end]).strip():
                continue
            last_record_line = line_number
            if error_message := _validate_record(line):
                raise KospaceError(f"{name}, line {line_number}: {error_message}")
            strings = find_strings(block, start, end, copier.keys if copier else None)
            for column, counter in missing_keys.items():
                spans = strings.get(column)
                if spans is None:
                    spans = match_ignoring_case(column, strings, f"{name}, line {line_number}")
                if spans is None:
                    counter.add_line(line_number)
                elif spans:
                    fields += spans
                    columns_without_text.discard(column)
                if copier:
                    copier.copy_values(column, strings, f"{name}, line {line_number}")
            if (columns_without_text or not columns) and len(string_paths) < _MAX_LISTED_PATHS:
                string_paths |= {path: None for path, spans in strings.items() if spans}
            if not columns:
                raise create_column_error(f"{name}, line {line_number}", None, list(string_paths))
        fields = sorted(set(fields)) if len(columns) > 1 else fields
        if copier:
            yield copier.create_chunk()
        else:
            locator = JsonLocator(block, is_line_delimited=True)
            yield DocumentChunk(block, fields, parse_string, locate_offset=locator.locate_offset)
    if last_record_line and columns_without_text:
        location = f"{name}, lines 1 to {last_record_line}"
        raise create_column_error(location, min(columns_without_text), list(string_paths))
    log_line_counts(name, *missing_keys.values())


class _ValueCopier:
    """Follows each value of a column in `block` with a copy, in the same object, under `name`."""

    def __init__(self, block: str, name: str) -> None:
        self.keys: list[tuple[str, re.Match[str]]] = []  # of the current record
        self._block, self._name = block, name
        self._parts: list[str] = []
        self._fields: list[Span] = []
        self._offset = self._added_length = 0

    def copy_values(self, column: str, strings: dict[str, list[Span]], location: str) -> None:
        """Copy the values of `column` in the record that `keys` and `strings` describe."""
        paths = list(strings)
        selected_paths = [paths[index] for index in find_column_indices(column, paths)]
        for path, key in self.keys:
            if path in selected_paths:
                prefix = path.removesuffix(normalize_column_name(json.loads(f'"{key[1]}"')))
                name = self._name.removeprefix(prefix) or self._name
                if find_column_indices(prefix + normalize_column_name(name), paths):
                    raise create_existing_column_error(location, self._name)
                self._copy_value(key, name, strings[path])
        self.keys.clear()

    def create_chunk(self) -> DocumentChunk:
        source = "".join([*self._parts, self._block[self._offset :]])
        return DocumentChunk(source, self._fields, parse_string, original=self._block)

    def _copy_value(self, key: re.Match[str], name: str, spans: list[Span]) -> None:
        block = self._block
        start = next(_WHITESPACE.finditer(block, key.end())).end()
        end = _DECODER.raw_decode(block, start)[1]
        padding, value = block[key.end() : start], block[start:end]
        is_escaped = "\\u" in value and value.isascii()
        member = f",{padding}{json.dumps(name, ensure_ascii=is_escaped)}:{padding}{value}"
        self._parts += block[self._offset : end], member
        self._offset, self._added_length = end, self._added_length + len(member)
        first, last = (bisect.bisect(spans, (offset, offset)) for offset in (start, end))
        shift = self._added_length
        self._fields += [(left + shift, right + shift) for left, right in spans[first:last]]


def _validate_record(line: str) -> str | None:
    """Return an error message unless `line` is a JSON object."""
    try:
        record = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        return f"not JSON: {error.msg}, column {error.colno}"
    except RecursionError:
        return "JSON nested too deeply"
    return None if isinstance(record, dict) else "not a JSON object, so it has no columns"
