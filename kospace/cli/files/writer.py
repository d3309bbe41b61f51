"""Writing one file's result, or its diff."""

import dataclasses
import itertools
import shutil
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from kospace.cli.files.destinations import FileJob
from kospace.cli.files.options import FileOptions
from kospace.cli.files.progress import Progress
from kospace.cli.terminal import should_use_color
from kospace.formats.containers import ContainerFormat, ContainerOptions
from kospace.formats.markup import DocumentChunk
from kospace.formats.registry import load_container_format, validate_columns
from kospace.io.compression import is_compressed
from kospace.io.diff import format_unified_diff
from kospace.io.reading import STDIO_PATH, get_input_name
from kospace.io.writing import open_binary_output, open_output
from kospace.parallel.pipeline import Pipeline, ProcessedChunk
from kospace.parallel.task import Chunk, SpacingTask, get_source_text


@dataclasses.dataclass
class FileWriter[Result]:
    """Writes one file. With `options.check` alone, it only sets `is_changed`."""

    job: FileJob
    task: SpacingTask
    options: FileOptions
    progress: Progress
    resolve_result: Callable[[Chunk, Result], str]  # returns the text to write for the chunk
    is_changed: bool = False

    def write_text(self, chunks: Iterator[ProcessedChunk[Result]]) -> None:
        first_chunk = next(chunks)  # raises for an unreadable file before its output is opened
        results = self._encode_chunks(itertools.chain([first_chunk], chunks))
        if self.options.diff:
            self._write_diff((original, spaced) for original, spaced, _ in results)
        elif self.options.check:
            deque(results, maxlen=0)
        else:
            self._write_blocks(encoded for _, _, encoded in results)

    def write_container(self, file_format: str, pipeline: Pipeline[Result]) -> None:
        path, columns = self.job.source.path, self.job.source.columns
        container = load_container_format(file_format, path)
        self.task.check_format(file_format, str(path))
        options = dataclasses.replace(self.task.container_options, columns=columns)
        self.is_changed = options.output_column is not None
        with validate_columns(file_format, str(path), columns):
            if not self.options.is_dry_run:
                self._rewrite_container(container, options, pipeline)
                return
            texts = self._space_chunks(container.read_chunks(path, options), pipeline)
            if self.options.diff:
                self._write_diff(texts)
            else:
                deque(texts, maxlen=0)

    def _encode_chunks(
        self, chunks: Iterable[ProcessedChunk[Result]]
    ) -> Iterator[tuple[str, str, bytes]]:
        """Yield the original text of each chunk, the new text, and its bytes.

        It encodes in every mode, so that `check` and `diff` report the errors that a write would.
        """
        is_respacing = self.task.changes_only_whitespace
        for stream, byte_count, chunk, result in chunks:
            original, spaced = get_source_text(chunk), self.resolve_result(chunk, result)
            self.is_changed |= original != spaced
            encode = stream.encode_respaced if is_respacing else stream.encode_edited
            yield original, spaced, encode(spaced)
            self.progress.add_chunk(byte_count, len(original))

    def _space_chunks(
        self, chunks: Iterable[DocumentChunk], pipeline: Pipeline[Result]
    ) -> Iterator[tuple[str, str]]:
        """Yield the source of each chunk before and after spacing."""
        for chunk, result in pipeline.process_chunks(chunks):
            spaced = self.resolve_result(chunk, result)
            self.is_changed |= spaced != chunk.source
            self.progress.add_chunk(len(chunk.source), len(chunk.source))
            yield chunk.source, spaced

    def _rewrite_container(
        self, container: ContainerFormat, options: ContainerOptions, pipeline: Pipeline[Result]
    ) -> None:
        def space_chunks(chunks: Iterable[DocumentChunk]) -> Iterator[str]:
            return (spaced for _, spaced in self._space_chunks(chunks, pipeline))

        path, should_replace = self.job.source.path, self._prepare_destination()
        with open_binary_output(self.job.destination, should_replace=should_replace) as stream:
            container.rewrite_file(path, stream, options, space_chunks)
            if not self.is_changed and not should_replace:  # recompression changes the bytes
                stream.seek(0)
                stream.truncate()
                with path.open("rb") as source:
                    shutil.copyfileobj(source, stream)

    def _write_diff(self, texts: Iterable[tuple[str, str]]) -> None:
        name = get_input_name(self.job.source.path)
        if should_use_color(sys.stdout):
            from kospace.cli.files.color_diff import format_color_diff

            hunks = format_color_diff(name, texts)
        else:
            hunks = format_unified_diff(name, texts)
        self._write_blocks(hunk.encode("utf-8", "surrogateescape") for hunk in hunks)

    def _write_blocks(self, blocks: Iterable[bytes]) -> None:
        destination, should_replace = self.job.destination, self._prepare_destination()
        # A flush would also end a compressor's block.
        needs_flush = not is_compressed(destination)
        with open_output(destination, should_replace=should_replace) as stream:
            for block in blocks:
                stream.write(block)
                if needs_flush:
                    stream.flush()

    def _prepare_destination(self) -> Callable[[], bool] | None:
        """Create its directory. Return the condition for replacing it, if it is the input."""
        source, destination = self.job.source.path, self.job.destination
        if destination == STDIO_PATH:
            return None
        destination.parent.mkdir(parents=True, exist_ok=True)
        is_input = source != STDIO_PATH and destination.exists() and source.samefile(destination)
        return (lambda: self.is_changed) if is_input else None
