"""Worker processes on this machine."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from kospace.parallel.task import Chunk
from kospace.parallel.worker_pool import ChunkProcessor

_MAX_WINDOWS_WORKERS = 61  # `ProcessPoolExecutor` rejects more

_processor: ChunkProcessor[Any]  # set in each worker process


@dataclass(frozen=True)
class LocalPool[Result]:
    worker_count: int
    executor: ProcessPoolExecutor

    def submit_chunk(self, chunk: Chunk) -> Future[Result]:
        return self.executor.submit(_process_chunk, chunk)


@contextmanager
def open_local_pool[Result](
    processor: ChunkProcessor[Result], worker_count: int
) -> Iterator[LocalPool[Result]]:
    if sys.platform == "win32":
        worker_count = min(worker_count, _MAX_WINDOWS_WORKERS)
    with _block_hangup_signal():
        executor = ProcessPoolExecutor(
            worker_count, initializer=_initialize_worker, initargs=(processor,)
        )
    try:
        yield LocalPool(worker_count, executor)
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def _block_hangup_signal() -> Iterator[None]:
    """Let the resource tracker, which the executor spawns, inherit a blocked SIGHUP.

    It ignores only SIGINT and SIGTERM. If a hangup kills it, the cleanup prints tracebacks.
    """
    if sys.platform == "win32":
        yield
        return
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def _initialize_worker(processor: ChunkProcessor[Any]) -> None:
    global _processor
    _processor = processor
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl+C
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Exit when the parent does: a worker would otherwise block on its queue indefinitely."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _process_chunk(chunk: Chunk) -> Any:
    return _processor(chunk)
