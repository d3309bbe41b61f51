"""Replacing the strings of a data frame's column, and keeping all else about it."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

# Maps each text to its replacement, in order, and passes missing values through.
type TextMapper = Callable[[Iterable[Any]], Iterable[Any]]


def unwrap_column(texts: Iterable[Any]) -> Iterable[Any]:
    """Return `texts`, or its Python values if it is an Arrow array.

    Raises:
        TypeError: `texts` is a data frame, which would iterate over its column names or columns.
    """
    if _is_data_frame(texts):
        raise TypeError(
            f"space_many takes one column, such as frame['text']; received a {type(texts).__name__}"
        )
    if _is_instance(texts, "pyarrow", "Array", "ChunkedArray"):
        from kospace.frames.arrow import iter_values

        return iter_values(texts)
    return texts


def map_column(column: Any, map_texts: TextMapper) -> Any:
    """Return a column like `column`, with its strings replaced by `map_texts`."""
    if _is_instance(column, "pandas", "Series"):
        return _map_pandas_series(column, map_texts)
    if _is_instance(column, "polars", "Series"):
        return _map_polars_series(column, map_texts)
    if _is_instance(column, "pyarrow", "Array", "ChunkedArray"):
        return _map_arrow_array(column, map_texts)
    hint = "select one column" if _is_data_frame(column) else "for an iterable, use space_many"
    if type(column).__module__.startswith("dask."):
        hint = "pass space_column to the map_partitions of a Dask column"
    elif _is_instance(column, "polars", "Expr"):
        hint = "pass space_column to its map_batches"
    raise TypeError(
        "`column` must be a pandas or polars Series, or an Arrow array; "
        f"received {type(column).__name__}; {hint}"
    )


def _is_instance(value: object, module_name: str, *class_names: str) -> bool:
    """Import nothing: an instance can exist only if its library is already loaded."""
    module = sys.modules.get(module_name)
    return isinstance(value, tuple(getattr(module, name, ()) for name in class_names))


def _is_data_frame(value: object) -> bool:
    # A Dask Series has `columns` too.
    has_columns = hasattr(type(value), "columns") or hasattr(type(value), "column_names")
    return has_columns and getattr(value, "ndim", 2) != 1


def _map_pandas_series(series: Any, map_texts: TextMapper) -> Any:
    import pandas as pd

    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        # Categories that differ only in their spaces can become equal, and are then merged.
        mapped = pd.Index(list(map_texts(dtype.categories.tolist())), dtype.categories.dtype)
        new_codes, categories = mapped.factorize()
        codes = pd.api.extensions.take(
            new_codes, series.array.codes, allow_fill=True, fill_value=-1
        )
        values = pd.Categorical.from_codes(codes, categories, dtype.ordered)
        dtype = values.dtype
    elif isinstance(dtype, pd.ArrowDtype):
        array = _map_arrow_array(series.array.__arrow_array__(), map_texts)
        values = pd.arrays.ArrowExtensionArray(array)
    else:
        values = list(map_texts(series.tolist()))
    result = type(series)(values, index=series.index, dtype=dtype, name=series.name)
    result.attrs = series.attrs
    return result


def _map_polars_series(series: Any, map_texts: TextMapper) -> Any:
    import polars as pl

    if isinstance(series.dtype, pl.Enum):
        categories = list(series.dtype.categories)
        mapped = dict(zip(categories, map_texts(categories), strict=True))
        dtype = pl.Enum(list(dict.fromkeys(mapped.values())))
        return pl.Series(series.name, list(map(mapped.get, series.to_list())), dtype)
    return pl.Series(series.name, list(map_texts(series.to_list())), series.dtype)


def _map_arrow_array(array: Any, map_texts: TextMapper) -> Any:
    import pyarrow as pa

    from kospace.frames import arrow

    if array.null_count == len(array) and not pa.types.is_dictionary(array.type):
        return array
    if not arrow.is_text_type(array.type):
        raise TypeError(f"`column` must hold strings; received the Arrow type {array.type}")
    chunks = array.chunks if isinstance(array, pa.ChunkedArray) else [array]
    # One stream for all chunks, so that small ones are batched together.
    texts = iter(map_texts(text for chunk in chunks for text in arrow.iter_stored_texts(chunk)))
    chunks = [arrow.replace_stored_texts(chunk, texts) for chunk in chunks]
    return pa.chunked_array(chunks, array.type) if isinstance(array, pa.ChunkedArray) else chunks[0]
