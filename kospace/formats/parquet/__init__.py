"""The selected string columns of a Parquet file. Only the submodules import pyarrow."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from kospace.formats.containers import ChunkSpacer, ContainerOptions
from kospace.formats.markup import DocumentChunk
from kospace.optional_dependencies import import_modules


def rewrite_file(
    path: Path, output: BinaryIO, options: ContainerOptions, space_chunks: ChunkSpacer
) -> None:
    """Write `path` to `output`, with the strings of `options.columns` spaced."""
    import_modules("parquet", "pyarrow.parquet")
    from kospace.formats.parquet import chunks, reading, writing

    with path.open("rb") as file:
        source = reading.ParquetSource(file, str(path), options.columns)
        with writing.open_writer(output, source, options.output_column) as write_batch:
            for original, spaced in chunks.space_batches(source, space_chunks):
                write_batch(original, spaced)


def read_chunks(path: Path, options: ContainerOptions) -> Iterator[DocumentChunk]:
    """Yield chunks with a field for each string of `options.columns`."""
    import_modules("parquet", "pyarrow.parquet")
    from kospace.formats.parquet import chunks, reading

    with path.open("rb") as file:
        yield from chunks.iter_cell_chunks(reading.ParquetSource(file, str(path), options.columns))
