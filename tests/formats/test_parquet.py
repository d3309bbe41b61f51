"""Parquet: the selected strings change, and the schema and storage settings do not."""

import base64
import datetime
import decimal
import io
import itertools
import pickle
import random
import sys
from collections import deque

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow.parquet import encryption

from kospace.errors import KospaceError
from kospace.formats import parquet
from kospace.formats.containers import ContainerOptions
from kospace.formats.parquet import chunks, reading
from kospace.formats.registry import read_items
from kospace.parallel.task import SpacingTask
from tests.formats.helpers import SPACER
from tests.helpers import assert_cli_error, invoke_cli

TEXTS = ["밥을먹었다", None, "", "비가온다\r\n\nseeyoulater\n", "밥을 먹었다"]
EXPECTED = ["밥을 먹었다", None, "", "비가 온다\r\n\nsee you later\n", "밥을 먹었다"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "input.parquet"


def space_chunks(document_chunks):
    """Read three chunks ahead, and pickle each, as the worker pool does."""
    queue = deque()
    for chunk in document_chunks:
        queue.append(SpacingTask(SPACER).space_chunk(pickle.loads(pickle.dumps(chunk))))
        if len(queue) > 3:
            yield queue.popleft()
    yield from queue


def rewrite_file(path, *columns, output_column=None):
    output = io.BytesIO()
    parquet.rewrite_file(path, output, ContainerOptions(columns, output_column), space_chunks)
    return output


def list_column_chunks(file, attribute):
    group = pq.read_metadata(file).row_group(0)
    return [getattr(group.column(index), attribute) for index in range(group.num_columns)]


def create_nested_table(texts):
    messages = [[{"role": "밥을먹었다", "content": text}, None] for text in texts]
    lists = [texts, None, [], texts[:1], texts[3:]]
    return pa.table(
        {
            "messages": [*messages[:3], None, messages[3] + messages[4]],
            "large": pa.array(lists, pa.large_list(pa.large_string())),
            "view": pa.array(lists, pa.list_view(pa.string())),
            "fixed": pa.array([[text, text] for text in texts], pa.list_(pa.string(), 2)),
            "deep": [{"id": 1, "lists": [each, None]} for each in lists[:4]] + [None],
            "map": pa.array(
                [[("밥을먹었다", text)] for text in texts], pa.map_(pa.string(), pa.string())
            ),
        }
    )


@pytest.mark.parametrize(
    "data_type",
    [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int32(), pa.string())],
    ids=str,
)
@pytest.mark.parametrize("row_group_size", [1, 2, 10])
def test_string_column_is_spaced(path, data_type, row_group_size):
    table = pa.table({"other": TEXTS, "Text": pa.array(TEXTS, data_type)})
    pq.write_table(table, path, row_group_size=row_group_size)
    result = pq.ParquetFile(rewrite_file(path, "text"))
    assert result.read().to_pydict() == {"other": TEXTS, "Text": EXPECTED}
    assert result.schema_arrow == table.schema
    assert result.num_row_groups == pq.read_metadata(path).num_row_groups
    assert list(read_items(path, None, ["text"], None)) == list(filter(None, TEXTS))


@pytest.mark.parametrize("max_batch_bytes", [300, reading.MAX_BATCH_BYTES])
def test_nested_columns_are_spaced(path, monkeypatch, max_batch_bytes):
    monkeypatch.setattr(reading, "MAX_BATCH_BYTES", max_batch_bytes)
    monkeypatch.setattr(chunks, "_CHUNK_LENGTH", 20)
    pq.write_table(create_nested_table(TEXTS), path)
    columns = ["map.value", "messages.content", "large", "view", "fixed", "deep.lists"]
    result = pq.ParquetFile(rewrite_file(path, *columns))
    assert result.read().to_pydict() == create_nested_table(EXPECTED).to_pydict()
    assert result.schema_arrow.equals(pq.read_schema(path), check_metadata=True)
    assert (result.num_row_groups > 1) == (max_batch_bytes == 300)
    for column in columns:
        assert set(read_items(path, None, [column], None)) == set(filter(None, TEXTS))


@pytest.mark.parametrize("store_schema", [False, True])
def test_schema_metadata_and_storage_settings_are_kept(path, store_schema):
    fields = [
        pa.field("id", pa.uint32(), nullable=False, metadata={"PARQUET:field_id": "7"}),
        pa.field("text", pa.string()),
        pa.field("tags", pa.list_(pa.string())),
        pa.field("price", pa.decimal128(5, 2)),
        pa.field("time", pa.time64("us")),
        pa.field("json", pa.json_()),
    ]
    row = [1, "비가온다", ["비가온다"], decimal.Decimal("1.50"), datetime.time(1), "{}"]
    table = pa.table([[value] for value in row], schema=pa.schema(fields))
    with pq.ParquetWriter(
        path,
        table.schema,
        compression={"id": "gzip", "text": "zstd", "tags.list.element": "brotli", "time": "lz4"},
        use_dictionary=["text"],
        store_schema=store_schema,
        store_decimal_as_integer=True,
        write_time_adjusted_to_utc=True,
        write_page_index=True,
        bloom_filter_options={"text": {"ndv": 1}},
        sorting_columns=[pq.SortingColumn(0), pq.SortingColumn(1), pq.SortingColumn(3)],
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"source": b"\xff"})
    output = rewrite_file(path, "text")
    original, result = pq.ParquetFile(path), pq.ParquetFile(output)
    assert result.schema.equals(original.schema)
    assert result.schema_arrow.field(0).metadata == {b"PARQUET:field_id": b"7"}
    assert result.read().drop_columns("text") == original.read().drop_columns("text")
    assert set(result.metadata.metadata) == set(original.metadata.metadata)
    assert result.metadata.metadata[b"source"] == b"\xff"
    assert result.metadata.row_group(0).sorting_columns == (pq.SortingColumn(0),)
    for name in ("compression", "has_dictionary_page", "has_offset_index", "bloom_filter_length"):
        assert list_column_chunks(output, name) == list_column_chunks(path, name)


@pytest.mark.parametrize(
    ("unit", "values"), [("ns", [-1, 1, None]), ("us", [-(6 * 10**16) - 1, 25 * 10**16, None])]
)
def test_int96_timestamps_are_kept(path, unit, values):
    table = pa.table({"text": TEXTS[:3], "time": pa.array(values, pa.timestamp(unit))})
    pq.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)
    result = pq.ParquetFile(rewrite_file(path, "text"), coerce_int96_timestamp_unit=unit)
    assert result.schema.column(1).physical_type == "INT96"
    assert result.read()["time"] == table["time"]


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_every_string_encoding_is_read(path, encoding):
    pq.write_table(pa.table({"text": TEXTS}), path, use_dictionary=False, column_encoding=encoding)
    assert pq.read_table(rewrite_file(path, "text"))["text"].to_pylist() == EXPECTED


def test_pandas_index_and_categories_are_kept(path):
    import pandas as pd

    def create_frame(categories):
        values = pd.Categorical([categories[1], None], categories, ordered=True)
        return pd.DataFrame({"text": values}, index=pd.Index([5, 3], name="id"))

    create_frame(["비가온다", "밥을먹었다"]).to_parquet(path)
    result = pd.read_parquet(rewrite_file(path, "text"))
    pd.testing.assert_frame_equal(result, create_frame(["비가 온다", "밥을 먹었다"]))


def test_independent_library_writes_the_input_and_reads_the_output(path):
    def create_frame(texts):
        return pl.DataFrame({"text": texts, "nested": [[{"text": text}] for text in texts]})

    create_frame(TEXTS).write_parquet(path)
    output = rewrite_file(path, "text", "nested.text")
    assert pl.read_parquet(output.getvalue()).equals(create_frame(EXPECTED))


@pytest.mark.parametrize(
    "column", [pa.array([], pa.string()), pa.nulls(2), pa.array([[]], pa.list_(pa.string()))]
)
def test_column_without_strings_is_unchanged(path, column):
    pq.write_table(pa.table({"text": column}), path)
    assert pq.read_table(rewrite_file(path, "text")) == pq.read_table(path)


def test_output_column_is_a_spaced_copy(path):
    metadata = {"source": "chat", "org.apache.spark.sql.parquet.row.metadata": "{}"}
    table = create_nested_table(TEXTS).replace_schema_metadata(metadata)
    pq.write_table(table, path, compression={"messages.list.element.content": "zstd"})
    output = rewrite_file(path, "messages.content", output_column="spaced")
    result = pq.read_table(output)
    assert result.drop_columns("spaced").to_pydict() == table.to_pydict()
    assert result["spaced"].to_pylist() == create_nested_table(EXPECTED)["messages"].to_pylist()
    assert result.schema.metadata == {b"source": b"chat"}
    assert list_column_chunks(output, "compression")[-2:] == ["UNCOMPRESSED", "ZSTD"]


@pytest.mark.parametrize(
    ("columns", "output_column", "message"),
    [
        ([], None, "it has 'messages.role', 'messages.content', 'large'"),
        (["messages"], None, "no column 'messages'"),
        (["deep.id"], None, "its type is int64"),
        (["map.key"], None, "map keys"),
        (["large"], "View", "already exists"),
        (["large", "view"], "spaced", "takes one column"),
    ],
)
def test_invalid_column_is_reported(path, columns, output_column, message):
    pq.write_table(create_nested_table(TEXTS), path)
    with pytest.raises(KospaceError, match=message):
        rewrite_file(path, *columns, output_column=output_column)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "it is empty"),
        (lambda data: b"id,text\n", "not a Parquet file"),
        (lambda data: data[:-20], "truncated"),
        (lambda data: data[:4] + b"\xff" * 30 + data[34:], "damaged"),
        (lambda data: data.replace("밥".encode(), b"\xff\xff\xff"), "damaged.*UTF"),
    ],
)
def test_damaged_file_is_reported(path, damage, message):
    pq.write_table(pa.table({"text": TEXTS}), path, compression="none")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(KospaceError, match=message):
        rewrite_file(path, "text")
    with pytest.raises(KospaceError, match=message):
        list(read_items(path, None, ["text"], None))


@pytest.mark.parametrize("plaintext_footer", [False, True])
def test_encrypted_file_is_reported(path, plaintext_footer):
    class KeyStore(encryption.KmsClient):
        def wrap_key(self, key, master_key_identifier):
            return base64.b64encode(key)

    configuration = encryption.EncryptionConfiguration(
        "footer", column_keys={"column": ["id"]}, plaintext_footer=plaintext_footer
    )
    properties = encryption.CryptoFactory(lambda _: KeyStore()).file_encryption_properties(
        encryption.KmsConnectionConfig(), configuration
    )
    table = pa.table({"text": ["a"], "id": [1]})
    options = {"use_dictionary": False, "column_encoding": {"text": "DELTA_BYTE_ARRAY"}}
    pq.write_table(table, path, encryption_properties=properties, **options)
    with pytest.raises(KospaceError, match="is encrypted"):
        rewrite_file(path, "text")


@pytest.mark.slow
def test_random_damage_gives_a_result_or_a_one_line_error(path):
    pq.write_table(create_nested_table(TEXTS), path, compression="none", store_schema=False)
    original, generator = path.read_bytes(), random.Random(0)
    messages = []
    for _ in range(300):
        data = bytearray(original)
        data[generator.randrange(len(data))] = generator.randrange(256)
        path.write_bytes(data)
        try:
            rewrite_file(path, "messages.content", "large")
        except KospaceError as error:
            messages.append(str(error))
    assert messages
    assert all(message.isprintable() for message in messages)


def test_deeply_nested_schema_is_rejected(path):
    data_type = pa.string()
    for _ in range(reading.MAX_SCHEMA_DEPTH + 1):
        data_type = pa.struct({"child": data_type})
    pq.write_table(pa.table({"text": pa.nulls(1, data_type)}), path, store_schema=False)
    with pytest.raises(KospaceError, match="more than 100 levels"):
        rewrite_file(path, "text")


@pytest.mark.parametrize("is_nested", [False, True])
def test_dictionary_that_expands_past_the_limit_is_rejected(path, is_nested):
    """The 100 GB that this file of a few kilobytes decodes to are never allocated."""
    array = pa.DictionaryArray.from_arrays(pa.repeat(0, 100_000), ["a" * 1_000_000])
    if is_nested:
        array = pa.ListArray.from_arrays([0, len(array)], array)
    table = pa.table({"text": pa.repeat("a", len(array)), "other": array})
    pq.write_table(table, path, compression="zstd", store_schema=False, write_statistics=False)
    with pytest.raises(KospaceError, match="expands to more than 1,073,741,824 bytes"):
        rewrite_file(path, "text")


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY"])
def test_other_encoding_that_expands_past_the_limit_is_rejected(path, monkeypatch, encoding):
    monkeypatch.setattr(reading, "MIN_EXPANSION_LIMIT_BYTES", 1_000_000)
    table = pa.table({"text": pa.repeat("a" * 100_000, 100)})
    pq.write_table(table, path, compression="zstd", use_dictionary=False, column_encoding=encoding)
    with pytest.raises(KospaceError, match="expands to more than"):
        rewrite_file(path, "text")


def test_overlong_string_is_rejected(path, monkeypatch):
    monkeypatch.setattr(chunks, "MAX_LINE_LENGTH", 300_000)
    pq.write_table(pa.table({"text": ["a" * 300_001]}), path)
    with pytest.raises(KospaceError, match="300,001 characters"):
        rewrite_file(path, "text")


def test_large_other_columns_limit_the_read_ahead(path, monkeypatch):
    monkeypatch.setattr(chunks, "_MAX_BATCH_BYTES_PER_CHUNK", 100)
    pq.write_table(pa.table({"text": TEXTS, "image": [bytes(1000)] * 5}), path, row_group_size=1)
    with path.open("rb") as file:
        source = reading.ParquetSource(file, "sample", ["text"])
        batches = source.iter_batches()
        monkeypatch.setattr(source, "iter_batches", lambda: batches)
        list(itertools.islice(chunks.space_batches(source, space_chunks), 2))
        assert len(list(batches)) == 3


def test_missing_pyarrow_names_the_extra(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(KospaceError, match=r"pyarrow is not installed.*\[parquet\]"):
        rewrite_file(path, "text")


def test_command_rewrites_a_file(path, tmp_path):
    pq.write_table(pa.table({"text": TEXTS}), path)
    output_path = tmp_path / "output.parquet"
    arguments = ["space", path, "--column", "text", "-o", output_path, "--output-column"]
    assert invoke_cli(*arguments, "spaced").returncode == 0
    assert pq.read_table(output_path).to_pydict() == {"text": TEXTS, "spaced": EXPECTED}
    assert_cli_error(invoke_cli(*arguments, "text"), "--output-column 'text' already exists")


CATEGORIES = ["비가온다", "밥을먹었다", "밥을 먹었다"]
SPACED_CATEGORIES = ["비가 온다", "밥을 먹었다", "밥을 먹었다"]


def test_polars_enum_needs_an_output_column(path):
    frame = pl.DataFrame({"text": pl.Series(CATEGORIES, dtype=pl.Enum(CATEGORIES))})
    frame = frame.with_columns(nested=pl.concat_list(pl.struct(id=1, text="text")))
    frame.write_parquet(path)
    with pytest.raises(KospaceError, match=r"'text' is a polars Enum.*`output_column`"):
        rewrite_file(path, "text")
    with pytest.raises(KospaceError, match=r"'nested\.text' is a polars Enum.*fixed; cast"):
        rewrite_file(path, "nested.text", output_column="spaced")
    result = pl.read_parquet(rewrite_file(path, "text", output_column="spaced").getvalue())
    assert result["spaced"].to_list() == SPACED_CATEGORIES
    assert result.drop("spaced").equals(frame)


def test_categories_that_become_equal_are_merged(path):
    pl.DataFrame({"text": pl.Series(CATEGORIES, dtype=pl.Categorical)}).write_parquet(path)
    result = pl.read_parquet(rewrite_file(path, "text").getvalue())
    assert result["text"].to_list() == SPACED_CATEGORIES
    pd.DataFrame({"text": pd.Categorical(CATEGORIES, CATEGORIES, ordered=True)}).to_parquet(path)
    column = pd.read_parquet(rewrite_file(path, "text"), use_threads=False)["text"]
    assert column.tolist() == SPACED_CATEGORIES
    assert column.dtype == pd.CategoricalDtype(SPACED_CATEGORIES[:2], ordered=True)
