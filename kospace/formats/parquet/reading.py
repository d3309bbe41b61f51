"""Opening a Parquet file, selecting its columns, and reading it in batches of bounded size."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kospace.errors import KospaceError, OptionError
from kospace.formats.columns import create_column_error, find_column_indices, normalize_column_name
from kospace.frames import arrow

MAX_SCHEMA_DEPTH = 100
MAX_BATCH_BYTES = 1 << 27  # decoded; a larger row group is read, and written, in several parts
# A file may decode to the larger of these two sizes.
MIN_EXPANSION_LIMIT_BYTES = 1 << 30
MAX_EXPANSION_RATIO = 1000

_MAGIC, _ENCRYPTED_MAGIC = b"PAR1", b"PARE"
_NOT_IMPLEMENTED_PREFIX = "Not yet implemented"  # of the message of an `OSError`
_READ_BUFFER_BYTES = 1 << 20
_MEASURED_BATCH_ROWS = 1 << 16
_VALUE_BYTES = 8  # a number, or the offset of a string
_MAX_NANOSECOND_TIMESTAMP = (1 << 63) // 1000  # in microseconds: the years 1677 to 2262


@contextmanager
def convert_read_errors(name: str) -> Iterator[None]:
    """Raise `KospaceError` for the exceptions with which pyarrow rejects a file."""
    try:
        yield
    except UnicodeDecodeError:
        raise KospaceError(f"{name}: damaged Parquet file: a string is not valid UTF-8") from None
    except MemoryError:
        raise KospaceError(f"{name}: not enough memory to decode a Parquet row group") from None
    except (pa.ArrowException, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # from the operating system
            raise
        detail = "".join(filter(str.isprintable, str(error).strip().partition("\n")[0]))[:200]
        if "crypt" in detail.lower():
            cause = "the Parquet file is encrypted; decrypt it first"
        elif "deeply nested" in detail.lower():
            cause = f"the Parquet schema is nested more than {MAX_SCHEMA_DEPTH} levels deep"
        elif isinstance(error, NotImplementedError) or detail.startswith(_NOT_IMPLEMENTED_PREFIX):
            cause = f"unsupported Parquet feature: {detail}"
        else:
            cause = f"damaged Parquet file: {detail}"
        raise KospaceError(f"{name}: {cause}") from None


def has_dictionary(chunk: pq.ColumnChunkMetaData) -> bool:
    """Unlike `has_dictionary_page`, this does not rely on an offset that some writers omit."""
    return any("DICTIONARY" in encoding for encoding in chunk.encodings)


class ParquetSource:
    """A Parquet file that is within the limits, and has strings at each of `columns`.

    Attributes:
        leaves: The leaves of `schema`. A leaf's index is that of its Parquet column.
        selected_leaves: The leaves of `columns` by index, in ascending order.
    """

    def __init__(self, file: BinaryIO, name: str, columns: Sequence[str]) -> None:
        self._file, self.name = file, name
        file_size = _check_magic(file, name)
        with convert_read_errors(name):
            self.metadata: Any = None  # the first `_open_file` parses it, and the others reuse it
            parquet_file = self._open_file()
            self.metadata, self.parquet_schema = parquet_file.metadata, parquet_file.schema
            self.leaves = list(arrow.iter_leaves(pa.struct(parquet_file.schema_arrow)))
            self.selected_leaves = _select_leaves(self.leaves, columns, name)
            dictionary_file = self._open_file(read_dictionary=self._find_columns("BYTE_ARRAY"))
            self.row_groups = _load_row_groups(dictionary_file)
            self._batch_row_counts = self._plan_batches(dictionary_file, file_size)
            self._parquet_file = self._open_file(
                coerce_int96_timestamp_unit=self._select_int96_unit()
            )
            self.schema = self._parquet_file.schema_arrow

    def iter_batches(self) -> Iterator[pa.RecordBatch]:
        """Yield all rows and columns. No batch extends over two row groups."""
        selected_indices = {leaf.field_indices[0] for leaf in self.selected_leaves.values()}
        row_count = 0
        for batch in self._read_batches(self._parquet_file, None):
            batch.validate(full=True)
            row_count += len(batch)
            arrays = [
                arrow.compact_array(array) if index in selected_indices else array
                for index, array in enumerate(batch.columns)
            ]
            yield pa.RecordBatch.from_arrays(arrays, schema=self.schema)
        if row_count != (expected_count := sum(group.num_rows for group in self.row_groups)):
            raise KospaceError(
                f"{self.name}: damaged Parquet file: read {row_count} of {expected_count} rows"
            )

    def iter_leaf_batches(self, column_index: int) -> Iterator[list[pa.Array]]:
        """Yield `arrow.list_nested_arrays` for each batch of one selected leaf."""
        # Each struct is read with only the field that leads to the leaf, after any map key.
        field_indices = (-1,) * (len(self.leaves[column_index].field_indices) - 1)
        for batch in self._read_batches(self._parquet_file, [column_index]):
            yield arrow.list_nested_arrays(arrow.compact_array(batch.column(0)), field_indices)

    def _open_file(self, **options: Any) -> pq.ParquetFile:
        return pq.ParquetFile(
            self._file,
            metadata=self.metadata,
            buffer_size=_READ_BUFFER_BYTES,
            pre_buffer=False,
            page_checksum_verification=True,
            schema_depth_limit=MAX_SCHEMA_DEPTH,
            **options,
        )

    def _read_batches(
        self, parquet_file: pq.ParquetFile, column_indices: list[int] | None
    ) -> Iterator[pa.RecordBatch]:
        for group_index, row_count in enumerate(self._batch_row_counts):
            # `ParquetFile.iter_batches` takes names, which can be ambiguous.
            yield from parquet_file.reader.iter_batches(
                row_count, [group_index], column_indices, use_threads=False
            )

    def _plan_batches(self, dictionary_file: pq.ParquetFile, file_size: int) -> list[int]:
        """Return the rows per batch for each row group. Raise if the file expands too much."""
        limit = max(MIN_EXPANSION_LIMIT_BYTES, MAX_EXPANSION_RATIO * file_size)
        row_counts, total_size = [], 0
        for group_index, group in enumerate(self.row_groups):
            group_size = 0
            for column_index in range(len(self.leaves)):
                chunk = group.column(column_index)
                value_bytes = max(_VALUE_BYTES, self.parquet_schema.column(column_index).length)
                group_size += chunk.total_uncompressed_size + chunk.num_values * value_bytes
                budget = limit - total_size - group_size
                if chunk.physical_type == "BYTE_ARRAY" and budget >= 0:
                    group_size += self._estimate_repeated_bytes(
                        dictionary_file, group_index, column_index, budget
                    )
                if total_size + group_size > limit:
                    raise KospaceError(
                        f"{self.name}: the Parquet data expands to more than {limit:,} bytes, "
                        f"the limit for a file of {file_size:,} bytes"
                    )
            total_size += group_size
            part_count = max(1, -(-group_size // MAX_BATCH_BYTES))
            row_counts.append(max(1, -(-group.num_rows // part_count)))
        return row_counts

    def _estimate_repeated_bytes(
        self, dictionary_file: pq.ParquetFile, group_index: int, column_index: int, budget: int
    ) -> int:
        """Return the decoded size of strings beyond what a dictionary or shared prefixes store.

        The footer does not record that size. Measuring stops as soon as it exceeds `budget`.
        """
        chunk = self.row_groups[group_index].column(column_index)
        stored_size = max(1, chunk.total_uncompressed_size)  # no string is longer

        def read_arrays(parquet_file: pq.ParquetFile, row_count: int) -> Iterator[pa.Array]:
            batches = parquet_file.reader.iter_batches(
                row_count, [group_index], [column_index], use_threads=False
            )
            return map(_get_last_leaf_array, batches)

        if not has_dictionary(chunk) and "DELTA_BYTE_ARRAY" not in chunk.encodings:
            return 0
        if any(encoding.startswith("DELTA") for encoding in chunk.encodings):
            arrays = read_arrays(
                self._open_file(), max(1, MIN_EXPANSION_LIMIT_BYTES // stored_size)
            )
        else:
            first_array = next(read_arrays(dictionary_file, 1), None)  # has the whole dictionary
            if isinstance(first_array, pa.DictionaryArray) and len(first_array.dictionary):
                lengths = _compute_lengths(first_array.dictionary).to_numpy()
                upper_bound = int(lengths.max()) * chunk.num_values
                if upper_bound <= MAX_EXPANSION_RATIO * chunk.total_compressed_size:
                    return max(0, int(lengths.mean() * chunk.num_values) - stored_size)
            arrays = read_arrays(dictionary_file, _MEASURED_BATCH_ROWS)
        size = -stored_size
        for array in arrays:
            size += pc.sum(_compute_lengths(array), min_count=0).as_py()
            if size > budget:
                break
        return max(0, size)

    def _select_int96_unit(self) -> str:
        """Return a unit that holds every legacy INT96 timestamp. Nanoseconds wrap silently."""
        microsecond_file = self._open_file(coerce_int96_timestamp_unit="us")
        nanosecond_file = self._open_file()
        has_distant_date = has_nanoseconds = False
        for column_index in self._find_columns("INT96"):
            for batches in zip(
                self._read_batches(microsecond_file, [column_index]),
                self._read_batches(nanosecond_file, [column_index]),
                strict=True,
            ):
                microseconds, nanoseconds = (
                    _get_last_leaf_array(batch).drop_null().cast(pa.int64()).to_numpy()
                    for batch in batches
                )
                has_distant_date |= (abs(microseconds) >= _MAX_NANOSECOND_TIMESTAMP).any()
                has_nanoseconds |= (microseconds * 1000 != nanoseconds).any()  # both wrap alike
        if has_distant_date and has_nanoseconds:
            raise KospaceError(
                f"{self.name}: unsupported Parquet feature: INT96 timestamps with both "
                "nanoseconds and years outside 1677 to 2262"
            )
        return "us" if has_distant_date else "ns"

    def _find_columns(self, physical_type: str) -> list[int]:
        return [
            index
            for index, column in enumerate(self.parquet_schema)
            if column.physical_type == physical_type
        ]


def _check_magic(file: BinaryIO, name: str) -> int:
    """Return the size of `file`. Raise `KospaceError` unless it starts and ends as Parquet."""
    header = file.read(len(_MAGIC))
    file_size = file.seek(0, 2)
    if header == _ENCRYPTED_MAGIC:
        raise KospaceError(f"{name}: the Parquet file is encrypted; decrypt it first")
    if header != _MAGIC:
        cause = f"it starts with {header!r}, not {_MAGIC!r}" if header else "it is empty"
        raise KospaceError(f"{name}: not a Parquet file: {cause}")
    file.seek(-len(_MAGIC), 2)
    if file.read() != _MAGIC:
        raise KospaceError(f"{name}: truncated Parquet file: it has no footer")
    return file_size


def _load_row_groups(dictionary_file: pq.ParquetFile) -> list[pq.RowGroupMetaData]:
    """Return the metadata of each row group, after validating it by reading one row.

    For a column whose metadata is damaged or encrypted, pyarrow's reader raises an exception,
    whereas `RowGroupMetaData.column` aborts the process.
    """
    group_indices = range(dictionary_file.num_row_groups)
    for index in group_indices:
        try:
            next(dictionary_file.iter_batches(1, [index], use_threads=False), None)
        except OSError as error:
            # A delta encoding cannot be read as a dictionary, but validation precedes decoding.
            if not str(error).startswith(_NOT_IMPLEMENTED_PREFIX):
                raise
    return list(map(dictionary_file.metadata.row_group, group_indices))


def _select_leaves(
    leaves: list[arrow.Leaf], columns: Sequence[str], name: str
) -> dict[int, arrow.Leaf]:
    paths = [".".join(map(normalize_column_name, leaf.names)) for leaf in leaves]
    text_paths = [path for path, leaf in zip(paths, leaves, strict=True) if leaf.is_text]
    if not columns:
        raise OptionError(str(create_column_error(name, None, text_paths)))
    selected_indices = set()
    for column in map(normalize_column_name, columns):
        if not (indices := find_column_indices(column, paths)):
            raise create_column_error(name, column, text_paths)
        if len(indices) > 1:
            raise KospaceError(f"{name}: `columns` {column!r} matches {len(indices)} columns")
        if not (leaf := leaves[indices[0]]).is_text:
            raise KospaceError(
                f"{name}: `columns` {column!r} must hold strings, other than map keys or an "
                f"extension type; its type is {leaf.data_type}"
            )
        selected_indices.add(indices[0])
    return {index: leaves[index] for index in sorted(selected_indices)}


def _get_last_leaf_array(batch: pa.RecordBatch) -> pa.Array:
    """Return the flat values of a batch that was read for one Parquet column."""
    array = batch.column(0)
    while True:
        if isinstance(array, pa.ExtensionArray):
            array = array.storage
        elif isinstance(array, pa.StructArray):
            array = array.field(array.type.num_fields - 1)
        elif array.type.num_fields:
            array = arrow.compact_array(array).values
        else:
            return array


def _compute_lengths(array: pa.Array) -> pa.Array:
    """Return the size in bytes of each value."""
    if isinstance(array, pa.DictionaryArray):
        return _compute_lengths(array.dictionary).take(array.indices)
    if pa.types.is_decimal(array.type):  # legacy writers store decimals as byte arrays
        return pa.repeat(array.type.byte_width, len(array))
    return pc.binary_length(array.cast(pa.large_binary()))
