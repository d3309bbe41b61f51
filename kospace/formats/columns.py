"""Matching the requested column names with a table's header cells or a record's keys."""

import functools
import unicodedata
from collections.abc import Sequence

from kospace.errors import KospaceError

_MAX_LISTED_NAMES = 30


class MissingColumnError(KospaceError):
    """A file has no column of a requested name."""


@functools.lru_cache(maxsize=1024)  # every record repeats its keys
def normalize_column_name(name: str) -> str:
    """Return `name` in NFC, with whitespace trimmed and collapsed."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def find_column_indices(column: str, names: Sequence[str]) -> list[int]:
    """Return the indices of the `names` equal to `column`, ignoring case if none is exact."""
    if column not in names:
        column, names = column.casefold(), [name.casefold() for name in names]
    return [index for index, name in enumerate(names) if name == column]


def create_existing_column_error(location: str, name: str) -> KospaceError:
    return KospaceError(f"{location}: `output_column` must be a new name; {name!r} exists")


def create_column_error(location: str, missing: str | None, names: Sequence[str]) -> KospaceError:
    """Return the error for a `missing` column, or for no `columns` if `missing` is None."""
    name_list = ", ".join(
        repr(normalize_column_name(name)[:40]) for name in names[:_MAX_LISTED_NAMES]
    )
    name_list += ", ..." * (len(names) > _MAX_LISTED_NAMES)
    message = (
        "name the column of text with `columns`" if missing is None else f"no column {missing!r}"
    )
    return MissingColumnError(f"{location}: {message}; it has {name_list or 'none'}")
