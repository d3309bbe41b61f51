"""The rows that hold each string of a chunk. They are computed only if a location is requested."""

import bisect
import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from kospace.array_types import Indices
from kospace.formats.locations import Location, format_cell_name
from kospace.frames import arrow


class LeafRows:
    """Maps the nonempty strings of one leaf of one batch to their row numbers.

    Args:
        leaf: A leaf of strings.
        arrays: Its `arrow.list_nested_arrays`.
        first_row_number: That of the batch.
        is_stored: Whether the strings are those of `arrow.iter_stored_texts`, not of `iter_values`.
    """

    def __init__(
        self,
        leaf: arrow.Leaf,
        arrays: Sequence[pa.Array],
        first_row_number: int,
        *,
        is_stored: bool,
    ) -> None:
        self.name = ".".join(leaf.names)
        self._arrays, self._first_row_number = arrays, first_row_number
        self._is_dictionary = is_stored and pa.types.is_dictionary(arrays[-1].type)
        self._strings = arrays[-1].dictionary if self._is_dictionary else arrays[-1]

    def iter_texts(self) -> Iterator[str]:
        return filter(None, arrow.iter_values(self._strings))

    def find_row_numbers(self, text_index: int) -> list[int]:
        """Return the rows of the string that `iter_texts` yields at `text_index`."""
        indices = self._nonempty_indices[text_index : text_index + 1]
        if self._is_dictionary:
            order, sorted_entries = self._sorted_entries
            indices = order[slice(*sorted_entries.searchsorted([indices[0], indices[0] + 1]))]
        for array in reversed(self._arrays[:-1]):
            if pa.types.is_fixed_size_list(array.type):
                indices = indices // array.type.list_size
            elif not pa.types.is_struct(array.type):
                indices = array.offsets.to_numpy().searchsorted(indices, "right") - 1
        return [self._first_row_number + index for index in indices.tolist()]

    @functools.cached_property
    def _nonempty_indices(self) -> Indices:
        return np.fromiter(map(bool, arrow.iter_values(self._strings)), bool).nonzero()[0]

    @functools.cached_property
    def _sorted_entries(self) -> tuple[Indices, Indices]:
        """The indices of the values in order of their dictionary entry, and those entries."""
        entries = self._arrays[-1].indices.cast(pa.int64()).fill_null(-1).to_numpy()
        order = entries.argsort(kind="stable")
        return order, entries[order]


@dataclass
class RowLocator:
    """The strings of one chunk. `first_text_index` is the index of the first in `rows`."""

    texts: list[str]
    rows: LeafRows
    first_text_index: int

    @functools.cached_property
    def starts(self) -> list[int]:
        """The offset of each string in the chunk, and last the chunk's length."""
        return list(itertools.accumulate((len(text) + 1 for text in self.texts), initial=0))

    def locate_offset(self, offset: int) -> list[Location]:
        index = bisect.bisect(self.starts, offset) - 1
        return [
            Location(format_cell_name(row_number, self.rows.name), row_number, self.starts[index])
            for row_number in self.rows.find_row_numbers(self.first_text_index + index)
        ]
