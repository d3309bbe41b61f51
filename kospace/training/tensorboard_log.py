"""TensorBoard's event files, written without TensorFlow."""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kospace.training.progress import ValidationRecord

_STEPS_PER_POINT = 50


class TensorBoardLog:
    """The log of one stage of a run, in its own subdirectory of `log_directory`.

    Without a `log_directory`, nothing is written. The file is complete after every call.
    """

    def __init__(self, log_directory: Path | None, stage: str) -> None:
        # TensorBoard reads a directory's files in the order of their names.
        name = f"events.out.tfevents.{time.time_ns()}.{os.getpid()}"
        self._path = log_directory and log_directory / stage / name
        self._loss_sum, self._gap_count, self._start_time = 0.0, 0, time.perf_counter()

    def start_run(self, first_step: int) -> None:
        """Make TensorBoard discard the points that an earlier run logged from `first_step` on."""
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
        self._write_event(file_version="brain.Event:2")
        self._write_event(step=first_step, session_log={"status": "START"})
        self._reset_interval()

    def add_step(self, step: int, loss: float, gap_count: int, learning_rate: float) -> None:
        """Accumulate the summed `loss` of a batch, and periodically log the means."""
        self._loss_sum, self._gap_count = self._loss_sum + loss, self._gap_count + gap_count
        if step % _STEPS_PER_POINT == 0:
            seconds = time.perf_counter() - self._start_time
            scalars = {
                "train/loss": self._loss_sum / max(self._gap_count, 1),
                "train/learning_rate": learning_rate,
                "train/characters_per_second": self._gap_count / seconds,
            }
            self.add_scalars(step, scalars)
            self._reset_interval()

    def add_validation(self, record: ValidationRecord, has_score: bool) -> None:
        scalars = {"train/epoch": record.epochs} | (
            {"dev/score": record.score} if has_score else {}
        )
        self.add_scalars(record.step, scalars)

    def add_scalars(self, step: int, scalars: Mapping[str, float]) -> None:
        values = [{"tag": tag, "simple_value": value} for tag, value in scalars.items()]
        self._write_event(step=step, summary={"value": values})

    def _reset_interval(self) -> None:
        self._loss_sum, self._gap_count, self._start_time = 0.0, 0, time.perf_counter()

    def _write_event(self, **fields: Any) -> None:
        if self._path is None:
            return
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.summary.writer.record_writer import RecordWriter

        with self._path.open("ab") as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
