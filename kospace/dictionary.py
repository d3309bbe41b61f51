"""A user's dictionary: its entries, and the spacing of each."""

import functools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from kospace.core.characters import EMPTY
from kospace.core.dictionary_matching import EntryMatcher, encode_for_matching
from kospace.core.gaps import read_gaps
from kospace.errors import KospaceError

type DictionarySource = str | os.PathLike[str] | Iterable[str] | Dictionary
type _Location = tuple[str, int]  # the name of a source, and a line number in it

MAX_ENTRY_LENGTH = 200


class Dictionary(EntryMatcher):
    """Entries as they are matched, without spaces and Latin case, and the spacing of each.

    A tab ends an entry. `locations` gives the file and line of each entry, for error messages.
    """

    def __init__(self, entries: Iterable[str], locations: Sequence[_Location] = ()) -> None:
        def locate_entry(index: int) -> _Location:
            return locations[index] if locations else ("dictionary", index + 1)

        by_index = {}
        for index, entry in enumerate(entries):
            if not isinstance(entry, str):
                raise TypeError(
                    f"dictionary, entry {index + 1}: expected text, not {type(entry).__name__}"
                )
            entry = " ".join(entry.removeprefix("\ufeff").lstrip().partition("\t")[0].split())
            if len(entry) > MAX_ENTRY_LENGTH:
                location = _format_location(locate_entry(index))
                raise KospaceError(f"{location}: over {MAX_ENTRY_LENGTH} characters long")
            if entry:
                by_index[index] = entry
        self.entries = list(by_index.values())
        gaps = read_gaps("\n".join(self.entries))
        encoded, spaces = (
            encode_for_matching(gaps.base_code_points),
            (gaps.input_spaces != EMPTY).tobytes(),
        )
        ends = gaps.line_ends.tolist()
        first_seen: dict[bytes, tuple[bytes, int]] = {}
        for index, start, end in zip(by_index, [0, *ends], ends, strict=False):
            spacing, first_index = first_seen.setdefault(
                encoded[2 * start : 2 * end], (spaces[start : end - 1], index)
            )
            if first_index != index and spacing != spaces[start : end - 1]:
                raise KospaceError(
                    f"{_format_locations(locate_entry(first_index), locate_entry(index))}: "
                    f"{by_index[first_index]!r} and {by_index[index]!r} "
                    "space the same characters differently"
                )
        super().__init__({pattern: spacing for pattern, (spacing, _) in first_seen.items()})

    def __reduce__(self) -> tuple[object, ...]:
        return Dictionary, (self.entries,)


def load_dictionary(source: DictionarySource | None) -> Dictionary | None:
    """Load a file or an iterable of entries. Equal sources return the same cached object."""
    if source is None or isinstance(source, Dictionary):
        return source
    if isinstance(source, str | os.PathLike):
        return load_dictionary_files([source])
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise TypeError(f"dictionary must be a path or entries, not {type(source).__name__}")
    entries = tuple(source)
    return _create_cached(entries) if set(map(type, entries)) <= {str} else Dictionary(entries)


def load_dictionary_files(paths: Sequence[str | os.PathLike[str]]) -> Dictionary | None:
    """Merge the entries of all `paths` into one dictionary. Return None if there is no path."""
    if not paths:
        return None
    return _read_files_cached(tuple(map(Path, paths)), tuple(map(_get_file_signature, paths)))


def _get_file_signature(path: str | os.PathLike[str]) -> tuple[int, int, int]:
    try:
        status = os.stat(path)
    except OSError as error:
        hint = "; give entries as a list" if isinstance(path, str) else ""
        raise KospaceError(f"dictionary {path}: {error.strerror}{hint}") from None
    return status.st_ino, status.st_mtime_ns, status.st_size


@functools.lru_cache(maxsize=4)
def _read_files_cached(paths: tuple[Path, ...], signatures: object) -> Dictionary:
    """`signatures` is only part of the cache key."""
    from kospace.io.dictionary_files import read_entries

    files = {str(path): read_entries(path) for path in dict.fromkeys(paths)}
    locations = [(name, number) for name, entries in files.items() for number, _ in entries]
    return Dictionary([entry for entries in files.values() for _, entry in entries], locations)


_create_cached = functools.lru_cache(maxsize=4)(Dictionary)


def _format_location(location: _Location) -> str:
    return f"{location[0]}, line {location[1]}"


def _format_locations(first: _Location, second: _Location) -> str:
    if first[0] == second[0]:
        return f"{first[0]}, lines {first[1]} and {second[1]}"
    return f"{_format_location(first)}, and {_format_location(second)}"
