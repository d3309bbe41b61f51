"""The progress of a training run."""

from collections.abc import Callable
from typing import NamedTuple

type ProgressCallback = Callable[[str], None]


class ValidationRecord(NamedTuple):
    step: int
    progress: float  # the completed fraction of the run
    epochs: float
    seconds: float
    loss: float  # per gap, since the previous validation
    score: float  # on the dev sets

    def __str__(self) -> str:
        minutes, seconds = divmod(round(self.seconds), 60)
        return (
            f"{self.progress:4.0%}  {minutes:2}:{seconds:02}  step {self.step}  "
            f"epoch {self.epochs:.1f}  loss {self.loss:.4f}"
        ) + (f"  dev {self.score:.4f}" if self.score else "")
