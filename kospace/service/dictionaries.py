"""Merging the server's dictionary with the entries of a request."""

import functools
import unicodedata

from kospace.dictionary import Dictionary, load_dictionary


def merge_dictionaries(
    server_dictionary: Dictionary | None, request_entries: list[str] | None
) -> Dictionary | None:
    """Return the entries of both. Where they space the same characters, the request's applies."""
    if not request_entries:
        return server_dictionary
    request_dictionary = load_dictionary(request_entries)
    if server_dictionary is None or request_dictionary is None:
        return request_dictionary
    return _merge_cached(server_dictionary, request_dictionary)


@functools.lru_cache(maxsize=4)
def _merge_cached(server_dictionary: Dictionary, request_dictionary: Dictionary) -> Dictionary:
    overridden_keys = set(map(_get_matching_key, request_dictionary.entries))
    server_entries = (
        entry
        for entry in server_dictionary.entries
        if _get_matching_key(entry) not in overridden_keys
    )
    return Dictionary([*request_dictionary.entries, *server_entries])


def _get_matching_key(entry: str) -> str:
    return unicodedata.normalize("NFC", entry).replace(" ", "").lower()
