"""Choosing the worker pool for the input's size."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager

from kospace.cli.errors import raise_as_usage_error
from kospace.cli.files.inputs import InputFile
from kospace.cli.files.options import FileOptions
from kospace.io.compression import is_compressed
from kospace.optional_dependencies import import_modules
from kospace.parallel.pipeline import MIN_PARALLEL_BYTES, Pipeline, PoolFactory
from kospace.parallel.task import SpacingTask
from kospace.parallel.worker_pool import ChunkProcessor, WorkerPool

_BYTES_PER_JOB = 500_000
_MAX_PIPE_JOBS = 32  # with more workers, reading is the bottleneck
_TYPICAL_EXPANSION_RATIO = 4


def create_pipeline[Result](
    task: SpacingTask,
    processor: ChunkProcessor[Result],
    options: FileOptions,
    files: Iterable[InputFile],
    sizes: Iterable[int],
) -> Pipeline[Result]:
    estimated_bytes = text_bytes = 0
    for file, size in zip(files, sizes, strict=True):
        is_expanded = file.is_container or is_compressed(file.path)
        estimated_size = size * _TYPICAL_EXPANSION_RATIO if is_expanded else size
        estimated_bytes += estimated_size
        text_bytes += 0 if file.is_container else estimated_size  # it may be mostly images
    is_large = bool(options.scheduler) or text_bytes > MIN_PARALLEL_BYTES
    open_pool = _create_pool_factory(processor, options.jobs, options.scheduler, estimated_bytes)
    return Pipeline(task, processor, open_pool, 0 if is_large else MIN_PARALLEL_BYTES)


def _create_pool_factory[Result](
    processor: ChunkProcessor[Result], jobs: int | None, scheduler: str | None, total_bytes: int
) -> PoolFactory[Result] | None:
    if scheduler:
        with raise_as_usage_error():
            import_modules("cluster", "distributed")
            from kospace.parallel.dask_pool import check_address, open_cluster_pool

            check_address(scheduler)
        return lambda: open_cluster_pool(processor, scheduler)
    if jobs is None:
        core_count = os.process_cpu_count() or 1
        jobs = min(core_count, total_bytes // _BYTES_PER_JOB + 1 if total_bytes else _MAX_PIPE_JOBS)

    def open_local() -> AbstractContextManager[WorkerPool[Result]]:
        from kospace.parallel.process_pool import open_local_pool

        return open_local_pool(processor, jobs)

    return open_local if jobs > 1 else None
