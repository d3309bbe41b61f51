"""Scheduling by request size, so that large requests do not block small ones."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from starlette.exceptions import HTTPException

_MAX_INLINE_BYTES = 1500  # up to this size, a task takes less time than a thread handoff
_MAX_MEDIUM_BYTES = 50_000
_MAX_PENDING_TASKS = 64


class RequestExecutor:
    """Runs medium and large requests on one thread each, which also bounds memory use."""

    def __init__(self) -> None:
        self._executors = [ThreadPoolExecutor(1), ThreadPoolExecutor(1)]
        self._pending_counts = [0, 0]

    async def run_task[T](self, body_size: int, task: Callable[[], T]) -> T:
        """Run `task` on the thread for `body_size` bytes. Raise a 429 if its queue is full."""
        if body_size <= _MAX_INLINE_BYTES:
            return task()
        index = int(body_size > _MAX_MEDIUM_BYTES)
        if self._pending_counts[index] >= _MAX_PENDING_TASKS:
            raise HTTPException(429, f"{_MAX_PENDING_TASKS} large requests are queued; retry later")
        self._pending_counts[index] += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._executors[index], task)
        finally:
            self._pending_counts[index] -= 1
