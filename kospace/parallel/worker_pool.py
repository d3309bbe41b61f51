"""Worker pools that process chunks of files, on several cores or on a Dask cluster."""

from collections.abc import Callable
from typing import Protocol

from kospace.parallel.task import Chunk

# Such as `SpacingTask.space_chunk`. It is sent to each worker once, so it must be picklable.
type ChunkProcessor[Result] = Callable[[Chunk], Result]


class ChunkFuture[Result](Protocol):
    """The subset of `concurrent.futures.Future` that the pipeline uses."""

    def result(self) -> Result: ...


class WorkerPool[Result](Protocol):
    @property
    def worker_count(self) -> int: ...

    def submit_chunk(self, chunk: Chunk) -> ChunkFuture[Result]: ...
