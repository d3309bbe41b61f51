"""Words as 64-bit keys, and perfect hash tables that are read straight from a mapped file."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from kospace.array_types import Codes, Indices, Integers, Keys

if cython.compiled:
    from cython.cimports.kospace.core.intrinsics import prefetch

# The key of a word is the sum of `letter[i] * _KEY_BASE ** (i + 1)`, modulo 2**64.
_KEY_BASE = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)
# The key of a word pair is `first_key * PAIR_FACTOR + second_key`, modulo 2**64.
PAIR_FACTOR = 0xBF58476D1CE4E5B9

_MASK = cython.declare(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
_LOW_32 = cython.declare(cython.uint, 0xFFFFFFFF)
_as_view = np.asarray if cython.compiled else memoryview


class PerfectHashTable:
    """Keys are not stored: an entry is its value XOR the low bits of its key.

    Args:
        pilots: For each bucket, a 16-bit factor that maps its keys to distinct slots.
        entries: A 16-bit or 32-bit entry for each slot.
    """

    def __init__(self, pilots: NDArray[np.uint16], entries: NDArray[Any]) -> None:
        if pilots.dtype != np.uint16 or entries.dtype not in (np.uint16, np.uint32):
            raise ValueError(f"unsupported hash table types {pilots.dtype} and {entries.dtype}")
        self.pilots, self.entries = pilots, entries
        self._pilots = _as_view(pilots)
        is_wide = entries.dtype == np.uint32
        # One of these views `entries`, and the other is empty.
        self._entries_16 = _as_view(np.empty(0, np.uint16) if is_wide else entries)
        self._entries_32 = _as_view(entries if is_wide else np.empty(0, np.uint32))
        self._bucket_divisor = compute_divisor(len(pilots))
        self._slot_divisor = compute_divisor(len(entries))

    def get_values(self, keys: Keys, missing_value: cython.uint) -> Integers:
        """Return the value of each of the 1-D `keys`, or `missing_value` if it is absent.

        Values are less than `missing_value`. The false-positive rate is about
        `missing_value / 2**entry_bits`.
        """
        result = np.empty(len(keys), np.int32)
        key_view: cython.const[cython.ulonglong][::1] = _as_view(keys)
        values: cython.int[::1] = _as_view(result)
        with cython.nogil:
            self.write_values(key_view, missing_value, values)
        return result

    def write_values(
        self,
        keys: cython.const[cython.ulonglong][::1],
        missing_value: cython.uint,
        values: cython.int[::1],
    ) -> None:
        index: cython.Py_ssize_t
        # Each loop prefetches what the next one reads, so the cache misses overlap.
        for index in range(len(keys)):
            bucket: cython.Py_ssize_t = keys[index] // self._bucket_divisor
            values[index] = bucket
            if cython.compiled:
                prefetch(cython.address(self._pilots[bucket]))
        for index in range(len(keys)):
            pilot: cython.ulonglong = self._pilots[values[index]]
            slot: cython.Py_ssize_t = (keys[index] * pilot & _MASK) // self._slot_divisor
            values[index] = slot
            if cython.compiled and len(self._entries_32):
                prefetch(cython.address(self._entries_32[slot]))
            elif cython.compiled:
                prefetch(cython.address(self._entries_16[slot]))
        if len(self._entries_32):
            for index in range(len(keys)):
                entry: cython.uint = self._entries_32[values[index]] ^ keys[index] & _LOW_32
                values[index] = min(entry, missing_value)
        else:
            for index in range(len(keys)):
                entry = self._entries_16[values[index]] ^ keys[index] & 0xFFFF
                values[index] = min(entry, missing_value)


class SubstringLookup:
    """The `keys` and `values` of the substrings of one window, ordered by start and length.

    Args:
        table: The table to search.
        missing_value: The value of a substring that is not in `table`.
        lengths: The lengths of the substrings.
        capacity: The maximum window size.
    """

    def __init__(
        self, table: PerfectHashTable, missing_value: int, lengths: range, capacity: int
    ) -> None:
        self._table, self._missing_value = table, missing_value
        self._min_length, self._max_length = min(lengths), max(lengths)
        self.keys = _as_view(np.empty(capacity * len(lengths), np.uint64))
        self.values = _as_view(np.empty(capacity * len(lengths), np.int32))

    def load_window(self, letters: cython.const[cython.uint][::1]) -> None:
        count: cython.Py_ssize_t = _write_substring_keys(
            letters, self._min_length, self._max_length, self.keys
        )
        self._table.write_values(self.keys[:count], self._missing_value, self.values)


def compute_divisor(count: int) -> int:
    """Return the divisor that maps a key to an index below `count`, by its high bits."""
    if count < 2:
        raise ValueError(f"a hash table needs at least 2 slots; received {count}")
    return (1 << 64) // count + 1


def hash_to_index(keys: Keys, count: int) -> Indices:
    return (keys // np.uint64(compute_divisor(count))).view(np.intp)


def compute_word_keys(letters: Codes, starts: Indices) -> Keys:
    """Return the key of each word. A word ends where the next one starts."""
    result = np.empty(len(starts), np.uint64)
    keys: cython.ulonglong[::1] = _as_view(result)
    letter_view: cython.const[cython.uint][:] = _as_view(letters)
    start_view: cython.const[cython.Py_ssize_t][:] = _as_view(starts)
    word: cython.Py_ssize_t
    index: cython.Py_ssize_t
    with cython.nogil:
        end: cython.Py_ssize_t = len(letter_view)
        for word in range(len(keys) - 1, -1, -1):
            key: cython.ulonglong = 0
            for index in range(end - 1, start_view[word] - 1, -1):
                key = (key + letter_view[index]) * _KEY_BASE & _MASK
            keys[word], end = key, start_view[word]
    return result


def compute_substring_keys(letters: Codes, min_length: cython.int, max_length: cython.int) -> Keys:
    """Return the key of each substring of each row of `letters`, by row, start and length.

    The result is 1-D, and omits the substrings that would extend past the end of their row.
    """
    size = letters.shape[1]
    count = sum(range(max(size - max_length + 1, 0), size - min_length + 2))
    result = np.empty((len(letters), count), np.uint64)
    for row, keys in zip(np.ascontiguousarray(letters), result, strict=True):
        _write_substring_keys(_as_view(row), min_length, max_length, _as_view(keys))
    return result.ravel()


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _write_substring_keys(
    letters: cython.const[cython.uint][::1],
    min_length: cython.int,
    max_length: cython.int,
    keys: cython.ulonglong[::1],
) -> cython.Py_ssize_t:
    """Return the number of keys."""
    size: cython.Py_ssize_t = len(letters)
    count: cython.Py_ssize_t = 0
    start: cython.Py_ssize_t
    length: cython.Py_ssize_t
    for start in range(size):
        key: cython.ulonglong = 0
        power: cython.ulonglong = 1
        for length in range(1, min(max_length, size - start) + 1):
            power = power * _KEY_BASE & _MASK
            key = key + letters[start + length - 1] * power & _MASK
            if length >= min_length:
                keys[count] = key
                count += 1
    return count


def compute_pair_keys(first_keys: Keys, second_keys: Keys) -> Keys:
    return first_keys * np.uint64(PAIR_FACTOR) + second_keys
