"""Reading and replacing the strings of an Arrow array, at any depth of lists, structs and maps."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa

_SLICE_LENGTH = 4096  # values that are converted to Python objects at once
_LIST_TYPES = (
    *(pa.ListType, pa.LargeListType, pa.FixedSizeListType),
    *(pa.ListViewType, pa.LargeListViewType),
    pa.MapType,  # a list of key and value structs
)


class Leaf(NamedTuple):
    """A field without children. Parquet stores each as one column."""

    names: tuple[str, ...]  # of the struct fields that lead to it; lists add none
    field_indices: tuple[int, ...]  # of the same fields
    data_type: pa.DataType
    is_text: bool  # false for a map's keys, and inside an extension type such as JSON


def is_text_type(data_type: pa.DataType) -> bool:
    """Return whether `data_type` is a string, dictionary-encoded or not, or has only nulls."""
    if pa.types.is_dictionary(data_type):
        data_type = data_type.value_type
    return data_type in (pa.string(), pa.large_string(), pa.string_view(), pa.null())


def iter_leaves(data_type: pa.DataType) -> Iterator[Leaf]:
    """Yield the leaves of `data_type`, depth first."""
    if isinstance(data_type, pa.BaseExtensionType):
        for leaf in iter_leaves(data_type.storage_type):
            yield leaf._replace(is_text=False)
    elif isinstance(data_type, _LIST_TYPES):
        for leaf in iter_leaves(data_type.field(0).type):
            is_key = pa.types.is_map(data_type) and leaf.field_indices[0] == 0
            yield leaf._replace(is_text=False) if is_key else leaf
    elif pa.types.is_struct(data_type):
        for index, field in enumerate(data_type):
            for names, field_indices, leaf_type, is_text in iter_leaves(field.type):
                yield Leaf((field.name, *names), (index, *field_indices), leaf_type, is_text)
    else:
        yield Leaf((), (), data_type, is_text_type(data_type))


def list_nested_arrays(array: pa.Array, field_indices: tuple[int, ...]) -> list[pa.Array]:
    """Return `array` and each array below it, down to the flat array of a leaf.

    `array` must not be a slice: see `compact_array`.
    """
    if isinstance(array.type, _LIST_TYPES):
        return [array, *list_nested_arrays(array.values, field_indices)]
    if field_indices:
        return [array, *list_nested_arrays(array.field(field_indices[0]), field_indices[1:])]
    return [array]


def map_leaf_array(
    array: pa.Array, field_indices: tuple[int, ...], function: Callable[[pa.Array], pa.Array]
) -> pa.Array:
    """Return `array` with `function` applied to the last of `list_nested_arrays`."""
    if isinstance(array.type, _LIST_TYPES):
        children = [map_leaf_array(array.values, field_indices, function)]
    elif field_indices:
        index = field_indices[0]
        children = [array.field(child_index) for child_index in range(array.type.num_fields)]
        children[index] = map_leaf_array(children[index], field_indices[1:], function)
    else:
        return function(array)
    own_buffers = array.buffers()[: array.type.num_buffers]  # validity and offsets
    return pa.Array.from_buffers(array.type, len(array), own_buffers, children=children)


def compact_array(array: pa.Array) -> pa.Array:
    """Copy a nested array, which as a slice has an offset and children that extend past it."""
    return pa.concat_arrays([array]) if array.type.num_fields else array


def iter_values(array: Any) -> Iterator[Any]:
    """Yield the Python values of an `Array` or a `ChunkedArray`."""
    return itertools.chain.from_iterable(
        array.slice(start, _SLICE_LENGTH).to_pylist()
        for start in range(0, len(array), _SLICE_LENGTH)
    )


def iter_stored_texts(array: pa.Array) -> Iterator[str | None]:
    """Yield the values of a flat text array, or if it is dictionary-encoded, its dictionary."""
    return iter_values(array.dictionary if pa.types.is_dictionary(array.type) else array)


def replace_stored_texts(array: pa.Array, texts: Iterator[str | None]) -> pa.Array:
    """Return `array` with each value of `iter_stored_texts` replaced by the next of `texts`."""
    if not pa.types.is_dictionary(array.type):
        return pa.array(itertools.islice(texts, len(array)), array.type, size=len(array))
    # Entries that differ only in their spaces can become equal, and are then merged.
    entries = replace_stored_texts(array.dictionary, texts).dictionary_encode()
    indices = entries.indices.take(array.indices).cast(array.type.index_type)
    return pa.DictionaryArray.from_arrays(indices, entries.dictionary, ordered=array.type.ordered)
