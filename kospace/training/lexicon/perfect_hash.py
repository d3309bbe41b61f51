"""Constructing a perfect hash function for a `PerfectHashTable`, as in PTHash."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kospace.array_types import Indices, Keys
from kospace.core.hashing import PerfectHashTable, hash_to_index

_KEYS_PER_BUCKET = 3
_LOAD_FACTOR = 0.94


class PerfectHash(NamedTuple):
    keys: Keys
    pilots: NDArray[np.uint16]
    slots: Indices
    size: int

    def create_table(self, values: NDArray[Any]) -> PerfectHashTable:
        """Return a table that maps each key to its value, in entries of the values' dtype."""
        entries = np.zeros(self.size, values.dtype)
        entries[self.slots] = values ^ self.keys.astype(values.dtype)
        return PerfectHashTable(self.pilots, entries)


def build_perfect_hash(keys: Keys) -> PerfectHash:
    """Try each pilot on all pending buckets, largest buckets first. `keys` must be distinct."""
    size = int(len(keys) / _LOAD_FACTOR) + 16
    pilots = np.ones(len(keys) // _KEYS_PER_BUCKET + 2, np.uint16)
    buckets = hash_to_index(keys, len(pilots))
    key_order = buckets.argsort(kind="stable")
    bucket_sizes = np.bincount(buckets)[buckets[key_order]]
    slots, is_occupied, slot_owners = (
        np.empty(len(keys), np.intp),
        np.zeros(size, bool),
        np.empty(size, int),
    )
    for bucket_size in np.unique(bucket_sizes)[::-1]:
        pending = key_order[bucket_sizes == bucket_size].reshape(-1, bucket_size)
        for pilot in np.arange(1, 2**16, 2).astype(np.uint16) * np.uint16(40_503):
            candidates = hash_to_index(keys[pending] * pilot, size)
            slot_owners[candidates] = pending
            is_collision_free = (
                ~is_occupied[candidates] & (slot_owners[candidates] == pending)
            ).all(axis=1)
            is_occupied[candidates[is_collision_free]] = True
            slots[pending[is_collision_free]] = candidates[is_collision_free]
            pilots[buckets[pending[is_collision_free, 0]]] = pilot
            pending = pending[~is_collision_free]
            if not len(pending):
                break
        else:
            raise RuntimeError(f"no pilot is collision-free for a bucket of {bucket_size} keys")
    return PerfectHash(keys, pilots, slots, size)
