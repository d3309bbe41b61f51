"""The progress of a run on standard error: a bar on a terminal, and otherwise periodic lines."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from kospace.parallel.pipeline import MIN_PARALLEL_BYTES

LOG_INTERVAL_SECONDS = 30.0


class Progress:
    """Counts the input's bytes. `file_sizes` has 0 for a pipe."""

    def __init__(
        self,
        label: str,
        file_sizes: Sequence[int],
        update_bar: Callable[[int], None],
        is_logging: bool,
    ) -> None:
        self.has_logged = False
        self._label = label
        self._file_sizes, self._total_bytes = file_sizes, sum(file_sizes)
        self._update_bar, self._is_logging = update_bar, is_logging
        self._file_index = self._file_offset = self._finished_bytes = self._character_count = 0
        self._start_time = self._log_time = time.monotonic()

    def add_chunk(self, byte_count: int, character_count: int) -> None:
        """Advance within the current file. `byte_count` may be an overestimate."""
        self._character_count += character_count
        self._advance_bytes(min(byte_count, self._count_remaining_bytes()))
        self._log_periodically()

    def finish_file(self) -> None:
        self._advance_bytes(self._count_remaining_bytes())
        self._file_index, self._file_offset = self._file_index + 1, 0
        self._log_periodically()

    def _count_remaining_bytes(self) -> int:
        return self._file_sizes[self._file_index] - self._file_offset

    def _advance_bytes(self, byte_count: int) -> None:
        self._file_offset += byte_count
        self._finished_bytes += byte_count
        self._update_bar(byte_count)

    def _log_periodically(self) -> None:
        now = time.monotonic()
        if not self._is_logging or now - self._log_time < LOG_INTERVAL_SECONDS:
            return
        self._log_time, self.has_logged = now, True
        click.echo(
            f"{self._label}: {self._finished_bytes / self._total_bytes:.0%}, "
            f"{self._file_index:,} of {len(self._file_sizes):,} files, "
            f"{self._character_count:,} characters in {now - self._start_time:,.0f} s",
            err=True,
        )


@contextmanager
def show_progress(
    label: str, file_sizes: Sequence[int], *, writes_to_terminal: bool
) -> Iterator[Progress]:
    """A pipe shows no progress: its size is unknown, and it may be idle."""
    total_bytes, is_terminal = sum(file_sizes), sys.stderr.isatty()
    is_hidden = total_bytes < MIN_PARALLEL_BYTES or writes_to_terminal or not is_terminal
    with click.progressbar(
        length=total_bytes, label=label, file=sys.stderr, hidden=is_hidden
    ) as progress_bar:
        yield Progress(label, file_sizes, progress_bar.update, total_bytes > 0 and not is_terminal)
