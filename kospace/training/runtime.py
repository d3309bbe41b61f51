"""The options of a run that are not in its recipe: the device, the threads and the logs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from kospace.errors import KospaceError, OptionError

DEVICES = ("auto", "cpu", "gpu")
_MAX_DEFAULT_THREAD_COUNT = 8
_MAX_THREAD_COUNT = 1024


@dataclass(frozen=True)
class RuntimeOptions:
    device: str = "auto"
    jobs: int | None = None  # the number of threads that prepare batches; None for the default
    log_directory: Path | None = None  # for TensorBoard

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise OptionError(
                f"`device` must be one of {', '.join(DEVICES)}; received {self.device!r}"
            )
        is_valid_count = isinstance(self.jobs, int) and 1 <= self.jobs <= _MAX_THREAD_COUNT
        if self.jobs is not None and not is_valid_count:
            raise OptionError(
                f"`jobs` must be an integer from 1 to {_MAX_THREAD_COUNT}; received {self.jobs!r}"
            )

    @property
    def thread_count(self) -> int:
        return self.jobs or min(os.process_cpu_count() or 1, _MAX_DEFAULT_THREAD_COUNT)


def find_gpu(device: str) -> str | None:
    """Return the name of the GPU that `device` selects, or None for the CPU.

    Raises:
        KospaceError: `device` is "gpu", and the backend finds none.
    """
    from kospace.training.backends.interface import backend

    gpu_name = None if device == "cpu" else backend.find_gpu_name()
    if device == "gpu" and gpu_name is None:
        raise KospaceError(
            f"`device` is gpu, but {backend.DESCRIPTION} finds no GPU; "
            "see docs/training.md#backends-and-devices"
        )
    return gpu_name


@contextmanager
def use_device(device: str) -> Iterator[str]:
    """Run the block on `device`, and yield the message that names it."""
    from kospace.training.backends.interface import backend

    gpu_name = find_gpu(device)
    description = "CPU" if gpu_name is None else f"GPU ({gpu_name})"
    with backend.use_device(gpu_name is not None):
        yield f"device: {description}, with {backend.DESCRIPTION}"
