"""The interface of the binary formats, whose modules read and write the file themselves."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Protocol

from kospace.formats.markup import DocumentChunk

# Yields the spaced `source` of each chunk, in order. It is lazy, and may read ahead.
type ChunkSpacer = Callable[[Iterable[DocumentChunk]], Iterator[str]]


@dataclass(frozen=True)
class ContainerOptions:
    columns: tuple[str, ...] = ()
    output_column: str | None = None  # a new column for the result; the original is kept
    track_changes: bool = False


class ContainerFormat(Protocol):
    """The module of a binary format. Both functions raise `KospaceError` for a damaged file."""

    def rewrite_file(
        self, path: Path, output: BinaryIO, options: ContainerOptions, space_chunks: ChunkSpacer
    ) -> None:
        """Write `path` to `output`, with its text spaced by `space_chunks`."""

    def read_chunks(self, path: Path, options: ContainerOptions) -> Iterator[DocumentChunk]:
        """Yield the chunks that `rewrite_file` would space.

        Their `source` is what a diff shows: plain text, with a line per paragraph or cell.
        """
