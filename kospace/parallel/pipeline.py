"""The file pipeline: chunks are read ahead, processed by any worker, and yielded in order."""

import dataclasses
import itertools
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import NamedTuple, NoReturn

from kospace.errors import KospaceError
from kospace.formats.markup import DocumentChunk
from kospace.formats.registry import detect_content_format
from kospace.io.reading import STDIO_PATH, TextStream, open_text
from kospace.parallel.task import Chunk, SpacingTask
from kospace.parallel.worker_pool import ChunkProcessor, WorkerPool

MIN_PARALLEL_BYTES = 1_500_000  # smaller input takes less time than starting the workers
_MAX_PENDING_PER_WORKER = 3  # chunks; bounds the memory

type PoolFactory[Result] = Callable[[], AbstractContextManager[WorkerPool[Result]]]


class TextFile(NamedTuple):
    path: Path
    file_format: str | None  # None selects it by the suffix
    columns: tuple[str, ...]


class ProcessedChunk[Result](NamedTuple):
    stream: TextStream
    byte_count: int  # read from the file since the previous chunk
    chunk: Chunk
    result: Result


class _PendingChunk[Result](NamedTuple):
    file_index: int
    get_result: Callable[[], ProcessedChunk[Result]]


class Pipeline[Result]:
    """Splits files into chunks with `task`, and passes each to `processor`.

    It opens the pool after `serial_byte_count` bytes were processed in this process.
    """

    def __init__(
        self,
        task: SpacingTask,
        processor: ChunkProcessor[Result],
        open_pool: PoolFactory[Result] | None,
        serial_byte_count: int,
    ) -> None:
        self._task = task
        self._processor = processor
        self._open_pool = open_pool
        self._serial_byte_count = serial_byte_count
        self._pool: WorkerPool[Result] | None = None
        self._exit_stack = ExitStack()
        self._closed_file_indices: set[int] = set()

    def close(self) -> None:
        self._exit_stack.close()

    def process_files(
        self, files: Iterable[TextFile], encoding: str | None
    ) -> Generator[Iterator[ProcessedChunk[Result]]]:
        """Yield a nonempty iterator of chunks per file, which raises any error of that file."""
        pending = self._prefetch_items(self._read_files(files, encoding))
        for file_index, chunks in itertools.groupby(pending, lambda chunk: chunk.file_index):
            yield (chunk.get_result() for chunk in chunks)
            self._closed_file_indices.add(file_index)

    def process_chunks(
        self, chunks: Iterable[DocumentChunk]
    ) -> Iterator[tuple[DocumentChunk, Result]]:
        """Yield each chunk of a binary file with its result."""
        submitted = (
            ((chunk, self._submit_chunk(chunk, len(chunk.source))), True) for chunk in chunks
        )
        for chunk, get_result in self._prefetch_items(submitted):
            yield chunk, get_result()

    def _prefetch_items[Item](self, items: Iterator[tuple[Item, bool]]) -> Iterator[Item]:
        """Read ahead in `items`, each of which tells whether the next is ready without blocking."""
        queue: deque[Item] = deque()
        for item, is_input_ready in items:
            queue.append(item)
            # Drain the queue before a read that would block, so that a pipe gets its output.
            worker_count = self._pool.worker_count if self._pool and is_input_ready else 0
            while len(queue) > _MAX_PENDING_PER_WORKER * worker_count:
                yield queue.popleft()
        yield from queue

    def _read_files(
        self, files: Iterable[TextFile], encoding: str | None
    ) -> Iterator[tuple[_PendingChunk[Result], bool]]:
        for file_index, file in enumerate(files):
            try:
                if file.path != STDIO_PATH:
                    file.path.stat()  # report a missing file before an unsupported extension
                file_format = file.file_format or detect_content_format(file.path)
                task = dataclasses.replace(self._task, columns=file.columns)
                with open_text(file.path, encoding) as stream:
                    chunks = task.iter_chunks(stream, file_format, stream.name)
                    for get_result in self._submit_text_chunks(stream, chunks):
                        is_input_ready = bool(self._pool) and stream.is_ready()
                        yield _PendingChunk(file_index, get_result), is_input_ready
                        if file_index in self._closed_file_indices:
                            break
            except (KospaceError, OSError) as error:
                yield _PendingChunk(file_index, _defer_error(error)), False

    def _submit_text_chunks(
        self, stream: TextStream, chunks: Iterator[Chunk]
    ) -> Iterator[Callable[[], ProcessedChunk[Result]]]:
        bytes_read = file_offset = 0

        def submit_chunk(chunk: Chunk) -> Callable[[], ProcessedChunk[Result]]:
            nonlocal bytes_read, file_offset
            get_result = self._submit_chunk(chunk, stream.bytes_read - bytes_read)
            byte_count = stream.get_file_offset() - file_offset
            bytes_read, file_offset = stream.bytes_read, file_offset + byte_count
            return lambda: ProcessedChunk(stream, byte_count, chunk, get_result())

        return map(submit_chunk, itertools.chain([next(chunks, "")], chunks))

    def _submit_chunk(self, chunk: Chunk, byte_count: int) -> Callable[[], Result]:
        if self._open_pool and not self._pool and self._serial_byte_count <= 0:
            self._pool = self._exit_stack.enter_context(self._open_pool())
        self._serial_byte_count -= byte_count
        has_text = chunk if isinstance(chunk, str) else chunk.fields
        if self._pool and has_text:
            # A locator may refer to the whole file.
            sent = chunk if isinstance(chunk, str) else chunk._replace(locate_offset=None)
            return self._pool.submit_chunk(sent).result
        return lambda: self._processor(chunk)


def _defer_error(error: Exception) -> Callable[[], NoReturn]:
    def raise_error() -> NoReturn:
        raise error

    return raise_error
