"""Writing a Parquet file with the schema, the metadata and the storage settings of its source."""

import io
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from kospace.errors import KospaceError, OptionError
from kospace.formats.columns import find_column_indices, normalize_column_name
from kospace.formats.parquet.reading import ParquetSource, convert_read_errors, has_dictionary

_LOGGER = logging.getLogger("kospace.formats")

_ARROW_SCHEMA_KEY = b"ARROW:schema"
_POLARS_ENUM_KEY_PREFIX = b"_PL_ENUM_VALUES"
# These list the columns, and would hide a new one. Without them, readers use the Parquet schema.
_COLUMN_LIST_KEYS = (
    *(b"org.apache.spark.sql.parquet.row.metadata", b"parquet.avro.schema", b"avro.schema"),
    b"iceberg.schema",
)
# pyarrow reports Hadoop's deprecated LZ4 framing as unknown, and writes only its successor.
_WRITER_CODECS = {"UNCOMPRESSED": "NONE", "UNKNOWN": "LZ4"}
_PLAIN_LOGICAL_TYPES = ("NONE", "INT")  # writers differ in whether they annotate a signed integer

type BatchWriter = Callable[[pa.RecordBatch, pa.RecordBatch], None]


@contextmanager
def open_writer(
    output: BinaryIO, source: ParquetSource, output_column: str | None
) -> Iterator[BatchWriter]:
    """Yield a function that writes a row group, given the original batch and the spaced one."""
    _check_enum_columns(source, output_column)
    schema = source.schema
    metadata = dict(source.metadata.metadata or {})
    stores_arrow_schema = metadata.pop(_ARROW_SCHEMA_KEY, None) is not None
    source_indices = list(range(len(source.leaves)))  # for each Parquet column of the output
    changed_indices = set(source.selected_leaves)
    if output_column is not None:
        field_index = _find_copied_field(source, output_column)
        field = schema.field(field_index)
        schema = schema.append(pa.field(output_column, field.type, field.nullable))
        source_indices += (
            index
            for index, leaf in enumerate(source.leaves)
            if leaf.field_indices[0] == field_index
        )
        metadata = {key: value for key, value in metadata.items() if key not in _COLUMN_LIST_KEYS}
        changed_indices = set()
    schema = schema.with_metadata(metadata)

    with convert_read_errors(source.name):
        options = _select_type_options(source) | {"store_schema": stores_arrow_schema}
        parquet_schema = _convert_schema(schema, options)
        _log_changed_types(source, parquet_schema)
        paths = [column.path for column in parquet_schema]
        if source.row_groups:
            options |= _select_storage_options(
                source, dict(zip(paths, source_indices, strict=True))
            )
            options["sorting_columns"] = _select_sorting_columns(source, changed_indices)

    def write_batch(original: pa.RecordBatch, spaced: pa.RecordBatch) -> None:
        arrays = spaced.columns
        if output_column is not None:
            arrays = [*original.columns, arrays[field_index]]
        with convert_read_errors(source.name):
            writer.write_batch(pa.RecordBatch.from_arrays(arrays, schema=schema), len(original))

    with pq.ParquetWriter(output, schema, **options) as writer:
        yield write_batch
        if metadata:
            writer.add_key_value_metadata(metadata)


def _check_enum_columns(source: ParquetSource, output_column: str | None) -> None:
    """polars lists an Enum's categories in its field's metadata, and reads other values as null.

    An output column is a new field without that metadata, but its children are copied with theirs.
    """
    for leaf in source.selected_leaves.values():
        field, child_indices = source.schema.field(leaf.field_indices[0]), [*leaf.field_indices[1:]]
        is_nested = field.type.num_fields > 0
        while field.type.num_fields:
            field = field.type.field(child_indices.pop(0) if pa.types.is_struct(field.type) else 0)
        is_enum = any(key.startswith(_POLARS_ENUM_KEY_PREFIX) for key in field.metadata or ())
        if is_enum and (is_nested or output_column is None):
            raise KospaceError(
                f"{source.name}: {'.'.join(leaf.names)!r} is a polars Enum, whose categories are "
                f"fixed; {'' if is_nested else 'set `output_column`, or '}cast it to String first"
            )


def _find_copied_field(source: ParquetSource, output_column: str) -> int:
    """Return the index of the top-level field whose spaced copy becomes `output_column`."""
    field_indices = {leaf.field_indices[0] for leaf in source.selected_leaves.values()}
    if len(field_indices) > 1:
        raise OptionError(
            f"{source.name}: `output_column` takes one column; received {len(field_indices)}"
        )
    names = list(map(normalize_column_name, source.schema.names))
    if find_column_indices(normalize_column_name(output_column), names):
        raise KospaceError(f"{source.name}: `output_column` {output_column!r} already exists")
    return field_indices.pop()


def _select_type_options(source: ParquetSource) -> dict[str, Any]:
    """Return the writer options that map the Arrow types back to the source's Parquet types."""
    types = [
        (column.physical_type, json.loads(column.logical_type.to_json()))
        for column in source.parquet_schema
    ]
    return {
        "use_compliant_nested_type": False,  # keeps the name of a list's element
        "use_deprecated_int96_timestamps": any(physical == "INT96" for physical, _ in types)
        and not any(logical["Type"] == "Timestamp" for _, logical in types),
        "store_decimal_as_integer": any(
            logical["Type"] == "Decimal" and physical.startswith("INT")
            for physical, logical in types
        ),
        "write_time_adjusted_to_utc": any(
            logical["Type"] == "Time" and logical["isAdjustedToUTC"] for _, logical in types
        ),
    }


def _convert_schema(schema: pa.Schema, options: dict[str, Any]) -> pq.ParquetSchema:
    """Return the Parquet schema that the writer creates. Its paths can differ from the source's."""
    buffer = io.BytesIO()
    pq.ParquetWriter(buffer, schema, **options).close()
    return pq.ParquetFile(buffer).schema


def _log_changed_types(source: ParquetSource, parquet_schema: pq.ParquetSchema) -> None:
    changes = [
        f"{before.path!r} from {before.logical_type} to {after.logical_type}"
        for before, after in zip(source.parquet_schema, parquet_schema, strict=False)
        if before.logical_type.type != after.logical_type.type
        and not all(column.logical_type.type in _PLAIN_LOGICAL_TYPES for column in (before, after))
    ]
    if changes:
        _LOGGER.warning(
            "%s: pyarrow changes the logical type of %s", source.name, ", ".join(changes)
        )


def _select_storage_options(source: ParquetSource, indices: dict[str, int]) -> dict[str, Any]:
    """Return the settings of the first row group. `indices` maps output paths to its columns."""
    group = next((group for group in source.row_groups if group.num_rows), source.row_groups[0])
    chunks = {path: group.column(index) for path, index in indices.items()}
    return {
        "data_page_version": "1.0",  # the version that every reader supports
        "compression": {
            path: _WRITER_CODECS.get(chunk.compression, chunk.compression)
            for path, chunk in chunks.items()
        },
        "use_dictionary": [path for path, chunk in chunks.items() if has_dictionary(chunk)],
        "write_page_index": any(chunk.has_offset_index for chunk in chunks.values()),
        "bloom_filter_options": {
            path: {"ndv": max(1, chunk.num_values)}
            for path, chunk in chunks.items()
            if chunk.bloom_filter_offset
        },
    }


def _select_sorting_columns(
    source: ParquetSource, changed_indices: set[int]
) -> list[pq.SortingColumn] | None:
    """Return the sort keys that precede the first changed one: spaces can change the order."""
    sorting_columns = []
    for keys in zip(*(group.sorting_columns for group in source.row_groups), strict=False):
        if keys[0].column_index in changed_indices or any(key != keys[0] for key in keys):
            break
        sorting_columns.append(keys[0])
    return sorting_columns or None
