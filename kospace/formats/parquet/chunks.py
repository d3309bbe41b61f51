"""Record batches to chunks of text, and spaced chunks back to record batches.

A chunk's source is its strings, each followed by a line feed. Spacing keeps every line feed, so
counting them recovers the strings. Its `parse_field` is defined outside this package, so that a
worker does not need pyarrow to unpickle it.
"""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator

import pyarrow as pa

from kospace.core.protected_spans import Span
from kospace.errors import KospaceError
from kospace.formats.containers import ChunkSpacer
from kospace.formats.markup import DocumentChunk, parse_plain_field
from kospace.formats.parquet.reading import ParquetSource, convert_read_errors
from kospace.formats.parquet.rows import LeafRows, RowLocator
from kospace.frames import arrow
from kospace.io.reading import MAX_LINE_LENGTH

_CHUNK_LENGTH = 1 << 18
# Read-ahead is counted in chunks, so a batch gets at least one chunk for each of these.
_MAX_BATCH_BYTES_PER_CHUNK = 1 << 22


def iter_cell_chunks(source: ParquetSource) -> Iterator[DocumentChunk]:
    """Yield the selected strings as fields, without reading any other column."""
    with convert_read_errors(source.name):
        for column_index, leaf in source.selected_leaves.items():
            row_number = 1
            for arrays in source.iter_leaf_batches(column_index):
                rows = LeafRows(leaf, arrays, row_number, is_stored=False)
                for locator in _group_leaf_texts(rows, source.name):
                    fields = [(start, end - 1) for start, end in itertools.pairwise(locator.starts)]
                    yield _create_chunk(locator, fields)
                row_number += len(arrays[0])


def space_batches(
    source: ParquetSource, space_chunks: ChunkSpacer
) -> Iterator[tuple[pa.RecordBatch, pa.RecordBatch]]:
    """Yield each batch of `source`, and its spaced copy."""
    pending_batches: deque[pa.RecordBatch] = deque()

    def generate_chunks() -> Iterator[DocumentChunk]:
        with convert_read_errors(source.name):
            row_number = 1
            for batch in source.iter_batches():
                pending_batches.append(batch)
                yield from _iter_batch_chunks(source, batch, row_number)
                row_number += len(batch)

    lines = itertools.chain.from_iterable(
        spaced_text.split("\n")[:-1] for spaced_text in space_chunks(generate_chunks())
    )

    def replace_texts(array: pa.Array) -> pa.Array:
        return arrow.replace_stored_texts(array, _join_lines(arrow.iter_stored_texts(array), lines))

    for _ in lines:  # the empty line that starts each batch
        batch = pending_batches.popleft()
        arrays = batch.columns
        for leaf in source.selected_leaves.values():
            index = leaf.field_indices[0]
            arrays[index] = arrow.map_leaf_array(
                arrays[index], leaf.field_indices[1:], replace_texts
            )
        yield batch, pa.RecordBatch.from_arrays(arrays, schema=batch.schema)


def _iter_batch_chunks(
    source: ParquetSource, batch: pa.RecordBatch, first_row_number: int
) -> Iterator[DocumentChunk]:
    padding_count = batch.get_total_buffer_size() // _MAX_BATCH_BYTES_PER_CHUNK
    for index, leaf in enumerate(source.selected_leaves.values()):
        column_index, *field_indices = leaf.field_indices
        arrays = arrow.list_nested_arrays(batch.column(column_index), tuple(field_indices))
        rows = LeafRows(leaf, arrays, first_row_number, is_stored=True)
        for locator in _group_leaf_texts(rows, source.name, starts_batch=index == 0):
            yield _create_chunk(locator)
            padding_count -= 1
    yield from itertools.repeat(DocumentChunk("", [], parse_plain_field), padding_count)


def _create_chunk(locator: RowLocator, fields: list[Span] | None = None) -> DocumentChunk:
    text = "\n".join(locator.texts) + "\n"
    # Lines are spaced independently, so one field gives the same result as a field a string.
    fields = fields or [(0, len(text))]
    return DocumentChunk(text, fields, parse_plain_field, locate_offset=locator.locate_offset)


def _group_leaf_texts(
    rows: LeafRows, name: str, *, starts_batch: bool = False
) -> Iterator[RowLocator]:
    """Yield the strings of each chunk. With `starts_batch`, an empty one precedes them."""
    text_index = -starts_batch
    for texts in _group_texts(itertools.chain([""] * starts_batch, rows.iter_texts()), name):
        yield RowLocator(texts, rows, text_index)
        text_index += len(texts)


def _group_texts(texts: Iterable[str], name: str) -> Iterator[list[str]]:
    group: list[str] = []
    length = 0
    for text in texts:
        group.append(text)
        length += len(text) + 1
        if length >= _CHUNK_LENGTH:
            if len(text) > MAX_LINE_LENGTH:
                raise KospaceError(
                    f"{name}: a string has {len(text):,} characters; "
                    f"the limit is {MAX_LINE_LENGTH:,}"
                )
            yield group
            group, length = [], 0
    if group:
        yield group


def _join_lines(originals: Iterable[str | None], lines: Iterator[str]) -> Iterator[str | None]:
    """Yield the spaced version of each of `originals`. Null and empty ones have no line."""
    for text in originals:
        if not text:
            yield text
        elif "\n" in text:
            yield "\n".join(itertools.islice(lines, text.count("\n") + 1))
        else:
            yield next(lines)
