"""Training lines on disk, so that a corpus need not fit in memory.

A line's hash selects its bucket, which shuffles the lines and puts duplicates in the same bucket.
"""

import hashlib
import itertools
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from kospace.evaluation.metrics import remove_spaces

type Entry = tuple[int, str]  # the index of a source, and one of its lines

PARTITION_CHARACTERS = 8_000_000
_BUCKET_COUNT = 1024
_BUFFER_CHARACTERS = 4_000_000


class LineStore:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._bucket_sizes: Counter[int] = Counter()  # in characters
        self.character_counts: Counter[int] = Counter()  # by source index, without spaces
        self.digest = ""

    def add_entries(self, entries: Iterable[Entry]) -> None:
        """The lines must not contain line breaks or tabs."""
        buffers: defaultdict[int, list[Entry]] = defaultdict(list)
        buffered_size = 0
        for entry in entries:
            buffers[hash_line(entry[1]) % _BUCKET_COUNT].append(entry)
            if (buffered_size := buffered_size + len(entry[1])) > _BUFFER_CHARACTERS:
                self._flush_buffers(buffers)
                buffered_size = 0
        self._flush_buffers(buffers)

    def filter_buckets(self, filter_entries: Callable[[list[Entry]], list[Entry]]) -> None:
        """Rewrite each bucket by `filter_entries`, and update `character_counts` and `digest`."""
        digest = hashlib.sha256()
        self.character_counts.clear()
        for bucket in sorted(self._bucket_sizes):
            entries = filter_entries(self._read_bucket(bucket))
            self._bucket_sizes[bucket] = 0
            digest.update(self._write_bucket(bucket, entries, "wb"))
            for source_index, line in entries:
                self.character_counts[source_index] += len(line) - line.count(" ")
        self.digest = digest.hexdigest()

    def partition_buckets(self) -> list[list[int]]:
        """Return the buckets in groups of similar size, each of which fits in memory."""
        count = self._bucket_sizes.total() // PARTITION_CHARACTERS + 1
        buckets = sorted(+self._bucket_sizes)
        return [buckets[start::count] for start in range(min(count, len(buckets)))]

    def read_entries(self, buckets: Iterable[int] | None = None) -> Iterator[Entry]:
        for bucket in sorted(self._bucket_sizes) if buckets is None else buckets:
            yield from self._read_bucket(bucket)

    def sample_lines(self, max_count: int) -> list[str]:
        """Return the first lines, which the hashing makes a random sample."""
        return [line for _, line in itertools.islice(self.read_entries(), max_count)]

    def _flush_buffers(self, buffers: dict[int, list[Entry]]) -> None:
        for bucket, entries in buffers.items():
            self._write_bucket(bucket, entries, "ab")
        buffers.clear()

    def _write_bucket(self, bucket: int, entries: list[Entry], mode: str) -> bytes:
        text = "".join(f"{source_index}\t{line}\n" for source_index, line in entries)
        self._bucket_sizes[bucket] += len(text)
        with (self._directory / str(bucket)).open(mode) as file:
            file.write(encoded := text.encode("utf-8", "replace"))
        return encoded

    def _read_bucket(self, bucket: int) -> list[Entry]:
        rows = (self._directory / str(bucket)).read_bytes().decode().split("\n")[:-1]
        return [(int(index), line) for index, line in (row.split("\t") for row in rows)]


def hash_line(line: str) -> int:
    """Return a 32-bit hash that is independent of the spacing of `line`."""
    return zlib.crc32(remove_spaces(line).encode("utf-8", "replace"))
