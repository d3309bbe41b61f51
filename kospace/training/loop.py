"""The training loop: validation, checkpoints, the time limit and early stopping."""

import hashlib
import json
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from kospace.io.writing import open_atomic_writer
from kospace.training.batch_pipeline import iter_prepared_batches
from kospace.training.data.dataset import TrainingDataset
from kospace.training.progress import ProgressCallback, ValidationRecord
from kospace.training.recipes import BaseRecipe
from kospace.training.runtime import RuntimeOptions
from kospace.training.tensorboard_log import TensorBoardLog

if TYPE_CHECKING:
    from kospace.training.trainers.base import Trainer

type CheckpointName = Literal["best", "last"]

_WARM_UP_STEPS = 50
_DECAY_FRACTION = 0.7  # the learning rates decay linearly over this final fraction of the run
_MIN_VALIDATIONS = 16
_MIN_STEPS_PER_VALIDATION = 10
_INFERENCE_KEYS = ("threshold", "tag_threshold", "clean_edit_odds", "damaged_edit_odds")


@dataclass
class TrainingLoop:
    """Saves the last and the best checkpoint in `checkpoint_directory`, and resumes from them."""

    trainer: Trainer
    dataset: TrainingDataset
    checkpoint_directory: Path
    runtime: RuntimeOptions
    stage: Literal["model", "teacher", "student", "hashtag_student"]
    compute_score: Callable[[], float] | None = None  # without it, the last checkpoint is the best
    run_key: str = ""  # identifies the run's inputs other than the recipe and `dataset`
    records: list[ValidationRecord] = field(default_factory=list)  # the first is for step 0

    def __post_init__(self) -> None:
        self.log = TensorBoardLog(self.runtime.log_directory, self.stage)

    @property
    def best_record(self) -> ValidationRecord:
        if not self.trainer.recipe.early_stopping_checks:
            return self.records[-1]
        return max(reversed(self.records[1:]), key=lambda record: record.score)

    def run_steps(self, progress_callback: ProgressCallback) -> None:
        """Train until the run is finished. The trainer ends with its best weights."""
        prefix = "" if self.stage == "model" else f"{self.stage} "
        with closing(self._iter_messages()) as messages:
            for message in messages:
                progress_callback(prefix + message)

    def _iter_messages(self) -> Generator[str]:
        has_score = self.compute_score is not None
        self.records = [ValidationRecord(0, 0, 0, 0, 0, self._compute_score())]
        if self._get_checkpoint_path("last").exists():
            self.records = self._load_checkpoint("last")
            yield f"resumed at step {self.records[-1].step}"
            self.log.start_run(self.records[-1].step + 1)
        else:
            self.log.start_run(0)
            self.log.add_validation(self.records[0], has_score)
        with closing(self._iter_validations()) as records:
            while not self._is_finished():
                self.records.append(record := next(records))
                self.log.add_validation(record, has_score)
                if self.best_record is record:
                    self._save_checkpoint("best")
                self._save_checkpoint("last")
                yield str(record)
        if self.records[-1].progress < 1:
            check_count = self.trainer.recipe.early_stopping_checks
            yield f"stopped early: no better dev score in {check_count} checks"
        if self.best_record is not self.records[-1]:
            self._load_checkpoint("best")
            yield f"keeping the weights of step {self.best_record.step}"

    def _is_finished(self) -> bool:
        last, check_count = self.records[-1], self.trainer.recipe.early_stopping_checks
        scores = [record.score for record in self.records]
        earlier, recent = scores[1:-check_count], scores[-check_count:]
        has_plateaued = bool(earlier) and max(recent) < max(earlier)
        return last.progress == 1 or (has_plateaued and last.epochs >= 1)

    def _compute_score(self) -> float:
        return self.compute_score() if self.compute_score else 0.0

    def _iter_validations(self) -> Generator[ValidationRecord]:
        """Train from the step of the last record, and yield a record for each validation."""
        trainer, recipe, last = self.trainer, self.trainer.recipe, self.records[-1]
        loss_sum, loss_gaps, start_time = 0.0, 0, None
        with closing(
            iter_prepared_batches(trainer, self.dataset, last.step + 1, self.runtime.thread_count)
        ) as batches:
            for (step, gap_count, total_gap_count), inputs in batches:
                start_time = start_time or time.monotonic() - last.seconds
                epochs = total_gap_count / self.dataset.epoch_characters
                seconds = time.monotonic() - start_time
                progress = _compute_progress(recipe, step, epochs, seconds)
                rate_scale = min(step / _WARM_UP_STEPS, 1, 0.01 + (1 - progress) / _DECAY_FRACTION)
                loss = trainer.train_step(inputs, rate_scale)
                self.log.add_step(step, loss, gap_count, trainer.get_learning_rate(rate_scale))
                loss_sum, loss_gaps = loss_sum + loss, loss_gaps + gap_count
                is_due = int(progress * _MIN_VALIDATIONS) > int(last.progress * _MIN_VALIDATIONS)
                interval = _MIN_STEPS_PER_VALIDATION if is_due else recipe.checkpoint_steps
                if progress == 1 or step - last.step >= interval:
                    mean_loss, score = loss_sum / max(loss_gaps, 1), self._compute_score()
                    last = ValidationRecord(step, progress, epochs, seconds, mean_loss, score)
                    yield last
                    loss_sum, loss_gaps = 0.0, 0

    def _get_checkpoint_path(self, name: CheckpointName) -> Path:
        """The digest prevents a run from resuming from the checkpoint of a different one."""
        recipe = self.trainer.recipe.to_table() | dict.fromkeys(_INFERENCE_KEYS)
        digest = hashlib.sha256(f"{recipe}{self.dataset.digest}{self.run_key}".encode())
        return self.checkpoint_directory / f"checkpoint-{digest.hexdigest()[:16]}-{name}.npz"

    def _save_checkpoint(self, name: CheckpointName) -> None:
        values = (variable.numpy() for variable in self.trainer.get_variables())
        with open_atomic_writer(self._get_checkpoint_path(name)) as stream:
            np.savez(stream, json.dumps(self.records), *values)

    def _load_checkpoint(self, name: CheckpointName) -> list[ValidationRecord]:
        with np.load(self._get_checkpoint_path(name)) as stored:
            records, *values = stored.values()
        for variable, value in zip(self.trainer.get_variables(), values, strict=True):
            variable.assign(value)
        return [ValidationRecord(*record) for record in json.loads(str(records))]


def _compute_progress(recipe: BaseRecipe, step: int, epochs: float, seconds: float) -> float:
    """Return the completed fraction of the run."""
    progress = min(epochs / recipe.epochs, step / recipe.min_steps)
    return min(max(progress, seconds / 60 / recipe.minutes if recipe.minutes else 0), 1)
