"""`Spacer.space_column`, and columns passed to `Spacer.space_many`."""

import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

TEXTS = ["밥을먹었다", None, "", "비가온다\nseeyoulater", "밥을 먹었다"]
EXPECTED = ["밥을 먹었다", None, "", "비가 온다\nsee you later", "밥을 먹었다"]
CATEGORIES = ["비가온다\nseeyoulater", "밥을먹었다", "", "밥을 먹었다", "unused"]
EXPECTED_CATEGORIES = ["비가 온다\nsee you later", "밥을 먹었다", "", "unused"]
ARROW_TYPES = [
    *(pa.string(), pa.large_string(), pa.string_view()),
    pa.dictionary(pa.int8(), pa.string(), ordered=True),
]


@pytest.mark.parametrize(
    "dtype", [object, "str", "string[python]", "string[pyarrow]", pd.ArrowDtype(pa.string())]
)
@pytest.mark.parametrize("row_count", [0, 5])
def test_pandas_series_keeps_index_name_dtype_and_nulls(spacer, dtype, row_count):
    index = pd.Index([9, 3, 3, 1, 0], name="id")
    series, expected = (
        pd.Series(values, index, dtype, "text").iloc[:row_count] for values in (TEXTS, EXPECTED)
    )
    series.attrs["source"] = "chat"
    original = series.copy()
    result = spacer.space_column(series)
    pd.testing.assert_series_equal(result, expected)
    pd.testing.assert_series_equal(series, original)
    assert result.attrs == {"source": "chat"}


def test_object_series_keeps_each_kind_of_missing_value(spacer):
    values = [None, pd.NA, float("nan")]
    result = spacer.space_column(pd.Series(values, dtype=object))
    assert list(map(repr, result)) == list(map(repr, values))


def test_pandas_categories_keep_their_order_and_merge(spacer):
    result = spacer.space_column(pd.Series(pd.Categorical(TEXTS, CATEGORIES, ordered=True)))
    expected = pd.Series(pd.Categorical(EXPECTED, EXPECTED_CATEGORIES, ordered=True))
    pd.testing.assert_series_equal(result, expected)


@pytest.mark.parametrize(
    ("dtype", "expected_dtype"),
    [
        (pl.String, pl.String),
        (pl.Categorical, pl.Categorical),
        (pl.Enum(CATEGORIES), pl.Enum(EXPECTED_CATEGORIES)),
    ],
)
def test_polars_series_keeps_name_dtype_and_nulls(spacer, dtype, expected_dtype):
    result = spacer.space_column(pl.Series("text", TEXTS, dtype))
    assert (result.name, result.dtype, result.to_list()) == ("text", expected_dtype, EXPECTED)


@pytest.mark.parametrize("data_type", ARROW_TYPES, ids=str)
def test_arrow_array_keeps_type_chunks_and_nulls(spacer, data_type):
    array = pa.array(TEXTS, data_type)
    chunked = pa.chunked_array([array[:2], array[:0], array[2:]])
    for column in (array, chunked):
        result = spacer.space_column(column)
        result.validate(full=True)
        assert (type(result), result.type) == (type(column), data_type)
        assert result.to_pylist() == list(spacer.space_many(column)) == EXPECTED
    assert list(map(len, result.chunks)) == [2, 0, 3]


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([float("nan")] * 2),
        pd.Series([None, None], dtype="category"),
        pl.Series([None, None]),
        pa.nulls(2),
        pa.chunked_array([], pa.string()),
    ],
)
def test_column_without_values_is_unchanged(spacer, column):
    assert spacer.space_column(column).equals(column)


@pytest.mark.parametrize("create_column", [pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize("values", [[1, 2], [b"bytes"], [["nested"]]])
def test_column_of_other_values_is_rejected(spacer, create_column, values):
    with pytest.raises(TypeError, match=r"expected text|must hold strings"):
        spacer.space_column(create_column(values))


@pytest.mark.parametrize(
    "create_frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch]
)
def test_data_frame_is_rejected(spacer, create_frame):
    frame = create_frame({"text": TEXTS})
    with pytest.raises(TypeError, match="takes one column"):
        spacer.space_many(frame)
    with pytest.raises(TypeError, match="select one column"):
        spacer.space_column(frame)


@pytest.mark.parametrize(("value", "hint"), [(TEXTS, "space_many"), (pl.col("a"), "map_batches")])
def test_other_argument_gets_a_hint(spacer, value, hint):
    with pytest.raises(TypeError, match=hint):
        spacer.space_column(value)


@pytest.mark.slow
def test_spacing_a_list_imports_no_data_frame_library():
    program = (
        "import sys, kospace; list(kospace.Spacer().space_many(['a']));"
        "assert not {'pandas', 'polars', 'pyarrow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
