"""Cell references in A1 notation. Rows count from 1, and column indices from 0."""

import functools
import re
import string
from typing import NamedTuple

from kospace.formats.office.xml_parts import XmlPart

MAX_COLUMN_COUNT = 16_384

_COLUMN_LETTERS = re.compile("[A-Za-z]{1,3}")
_RANGE = re.compile(r"([A-Za-z]{1,3})([0-9]{1,9})(?::([A-Za-z]{1,3})([0-9]{1,9}))?")


class CellRange(NamedTuple):
    first_column: int
    first_row: int
    last_column: int
    last_row: int

    def contains_cell(self, column: int, row: int) -> bool:
        return (
            self.first_row <= row <= self.last_row
            and self.first_column <= column <= self.last_column
        )

    def format_reference(self) -> str:
        return (
            f"{format_column(self.first_column)}{self.first_row}:"
            f"{format_column(self.last_column)}{self.last_row}"
        )


@functools.lru_cache(maxsize=MAX_COLUMN_COUNT)
def parse_column(letters: str) -> int | None:
    """Return 0 for `A` and 26 for `AA`, or None if `letters` do not name a column."""
    if not _COLUMN_LETTERS.fullmatch(letters):
        return None
    number = 0
    for letter in letters.upper():
        number = 26 * number + string.ascii_uppercase.index(letter) + 1
    return number - 1


def format_column(index: int) -> str:
    quotient, remainder = divmod(index, 26)
    return (format_column(quotient - 1) if quotient else "") + string.ascii_uppercase[remainder]


def parse_range(reference: str) -> CellRange | None:
    """Parse `A1:C9` or `A1`. Return None for anything else, such as the columns `A:C`."""
    if not (match := _RANGE.fullmatch(reference.replace("$", ""))):
        return None
    first_column, last_column = parse_column(match[1]), parse_column(match[3] or match[1])
    assert first_column is not None
    assert last_column is not None
    return CellRange(first_column, int(match[2]), last_column, int(match[4] or match[2]))


def parse_index(part: XmlPart, text: str, description: str) -> int:
    """Return the non-negative integer `text`, which is the `description` of a value in `part`."""
    text = text.strip()
    if not text.isdecimal() or len(text) > 10:
        raise part.create_error(f"has the invalid {description} {text[:40]!r}")
    return int(text)
