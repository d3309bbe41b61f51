"""Finding the mistakes of one chunk, at their offsets in its source.

The model's edits go through the same rewriting and verification as those of `space`. A finding is
an edit that is still in the result, so it is never one that the format would drop.
"""

import bisect
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kospace.core.protected_spans import Span
from kospace.formats.edits import find_space_edits
from kospace.formats.markup import (
    DocumentChunk,
    ParsedField,
    parse_fields,
    parse_plain_field,
    rewrite_fields,
)
from kospace.parallel.task import Chunk
from kospace.proofreading import Edit, apply_edits, find_edits_many, select_findings
from kospace.spacer import Spacer

_MAX_CONTEXT_LENGTH = 20  # characters on each side
_TWO_WORDS = re.compile(r"[^ \r\n]*+(?: ++[^ \r\n]++)?")


class Finding(NamedTuple):
    start: int  # offsets in the chunk's source, like those of `Edit`
    end: int
    edit: Edit  # with its offsets in the field's text without markup
    field_index: int
    left_context: str
    right_context: str


class CheckedChunk(NamedTuple):
    findings: list[Finding]  # in order of offset
    corrected_source: str


@dataclass(frozen=True)
class CheckTask:
    spacer: Spacer
    language: str = "en"
    ignored_rules: frozenset[str] = frozenset()

    def check_chunk(self, chunk: Chunk) -> CheckedChunk:
        chunk = to_document_chunk(chunk)
        parsed_fields = list(parse_fields(chunk))
        texts = [parsed.model_text for parsed in parsed_fields]
        edits_by_field = {
            index: [
                edit
                for edit in select_findings(texts[index], edits)
                if edit.rule not in self.ignored_rules
            ]
            for index, edits in enumerate(find_edits_many(self.spacer, texts, self.language))
            if edits
        }
        return _verify_edits(chunk, parsed_fields, edits_by_field)


def to_document_chunk(chunk: Chunk) -> DocumentChunk:
    if isinstance(chunk, DocumentChunk):
        return chunk
    return DocumentChunk(chunk, [(0, len(chunk))], parse_plain_field)


def apply_findings(chunk: DocumentChunk, findings: Iterable[Finding]) -> CheckedChunk:
    """Apply some of the findings of `chunk`, without any that is valid only with the others."""
    edits_by_field: dict[int, list[Edit]] = {}
    for finding in findings:
        edits_by_field.setdefault(finding.field_index, []).append(finding.edit)
    if not edits_by_field:
        return CheckedChunk([], chunk.source)
    return _verify_edits(chunk, list(parse_fields(chunk)), edits_by_field)


def _verify_edits(
    chunk: DocumentChunk,
    parsed_fields: Sequence[ParsedField],
    edits_by_field: Mapping[int, Sequence[Edit]],
) -> CheckedChunk:
    predictions = [parsed.model_text for parsed in parsed_fields]
    for index, edits in edits_by_field.items():
        predictions[index] = apply_edits(predictions[index], edits)
    corrected_source = rewrite_fields(chunk, parsed_fields, predictions)
    if chunk.parse_field is parse_plain_field and not chunk.verify_result:  # no edit was dropped
        return CheckedChunk(list(_iter_plain_findings(chunk, edits_by_field)), corrected_source)
    findings: list[Finding] = []
    for index, spans in itertools.groupby(
        _iter_changed_spans(chunk.source, corrected_source),
        lambda span: bisect.bisect(chunk.fields, (span[0] + 1,)) - 1,
    ):
        findings += _create_findings(
            chunk, index, parsed_fields[index], list(spans), edits_by_field[index]
        )
    return CheckedChunk(findings, corrected_source)


def _iter_plain_findings(
    chunk: DocumentChunk, edits_by_field: Mapping[int, Sequence[Edit]]
) -> Iterator[Finding]:
    for index, edits in edits_by_field.items():
        field_start, field_end = chunk.fields[index]
        field = chunk.source[field_start:field_end]
        for edit in edits:
            left, right = _extract_contexts(field, edit.start, edit.end)
            yield Finding(
                field_start + edit.start, field_start + edit.end, edit, index, left, right
            )


def _iter_changed_spans(source: str, result: str) -> Iterator[Span]:
    """Yield an empty span for each inserted space, and the span of each removed run of spaces."""
    if source == result:
        return
    line_start = 0
    for line, new_line in zip(source.split("\n"), result.split("\n"), strict=True):
        end = -1
        for offset, is_insertion in find_space_edits(line, new_line) if line != new_line else ():
            if offset >= end:
                end = offset
                while not is_insertion and line.startswith(" ", end):
                    end += 1
                yield line_start + offset, line_start + end
        line_start += len(line) + 1


def _create_findings(
    chunk: DocumentChunk, index: int, parsed: ParsedField, spans: list[Span], edits: Sequence[Edit]
) -> Iterator[Finding]:
    """Pair each of `spans`, which changed in the field at `index`, with its edit."""
    field_start, field_end = chunk.fields[index]
    field = chunk.source[field_start:field_end]
    is_escaped = "\\u" in field and "\\u" not in parsed.model_text  # JSON, unreadable as it is
    edits_by_start = {edit.start: edit for edit in edits}
    model_offsets = parsed.find_model_offsets([start - field_start for start, _ in spans])
    for (start, end), model_offset in zip(spans, model_offsets, strict=True):
        edit = edits_by_start[model_offset]
        if is_escaped:
            contexts = _extract_contexts(parsed.model_text, edit.start, edit.end)
        else:
            contexts = _extract_contexts(field, start - field_start, end - field_start)
        yield Finding(start, end, edit, index, *contexts)


def _extract_contexts(text: str, start: int, end: int) -> tuple[str, str]:
    """Return up to two words of the same line on each side of `text[start:end]`."""
    left = _TWO_WORDS.match(text[max(start - _MAX_CONTEXT_LENGTH, 0) : start][::-1])
    right = _TWO_WORDS.match(text, end, end + _MAX_CONTEXT_LENGTH)
    assert left
    assert right
    return left[0][::-1], right[0]
