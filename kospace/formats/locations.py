"""The cell or paragraph that contains an offset of a chunk."""

from collections.abc import Callable
from typing import NamedTuple


class Location(NamedTuple):
    """A binary file has no lines, so its locations also give `number` and `start`."""

    name: str  # such as "paragraph 3" or "Sheet1!B2"
    number: int | None = None  # of the paragraph or the row, from 1
    start: int = 0  # the offset of its text in the chunk


# Takes an offset in a field of the chunk. A string that cells share has a location for each.
type Locator = Callable[[int], list[Location]]


def format_cell_name(row_number: int, column_name: str) -> str:
    return f"row {row_number}, column {column_name}"
