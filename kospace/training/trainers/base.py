"""The interface between the training loop and a network of any recipe."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np

from kospace.array_types import Flags, Floats, Indices
from kospace.core.windows import Batch, batch_windows, predict_lines
from kospace.inference.model import Model
from kospace.training.data.corpus import Corpus
from kospace.training.data.dataset import TrainingDataset
from kospace.training.recipes import BaseRecipe

type StepInputs = tuple[Any, ...]  # NumPy arrays and scalars

_PREDICTION_BATCH_CHARACTERS = 20_000


class Trainer(ABC):
    recipe: BaseRecipe
    network: keras.Model
    optimizer: keras.Optimizer

    def iter_batched_shards(self, dataset: TrainingDataset) -> Iterator[tuple[Corpus, list[Batch]]]:
        """Yield shards and their batches without end, in an order that depends only on the seed."""
        for shard, rng in dataset.iter_shards(self.recipe):
            batches = list(self._batch_windows(shard))
            yield shard, [batches[index] for index in rng.permutation(len(batches))]

    def predict_spaces(self, corpus: Corpus, input_spaces: Flags) -> Floats:
        """Return the probability of a space in each gap of `corpus`."""
        return predict_lines(
            lambda positions: self._predict_windows(corpus, positions, input_spaces[positions]),
            corpus.line_ends,
            self.recipe.windowing,
            _PREDICTION_BATCH_CHARACTERS,
        )

    def get_variables(self) -> list[Any]:
        """Return every variable that a checkpoint stores."""
        return [*self.network.variables, *self.optimizer.variables]

    @abstractmethod
    def get_learning_rate(self, scale: float) -> float:
        """Return the rate to log for a step whose `learning_rate_scale` is `scale`."""

    @abstractmethod
    def prepare_batch(self, shard: Corpus, batch: Batch, rng: np.random.Generator) -> StepInputs:
        """Return the inputs of `train_step`. This is thread-safe, and reads no weights."""

    @abstractmethod
    def train_step(self, inputs: StepInputs, learning_rate_scale: float) -> float:
        """Update the weights on one batch, and return its summed loss."""

    @abstractmethod
    def export_model(self, dataset: TrainingDataset, directory: Path, script: str) -> None:
        """Write the files of a model directory, except the card and the learning curve."""

    @abstractmethod
    def load_base_weights(self, base_model: Model) -> None:
        """Load the weights of a model with the same architecture."""

    @abstractmethod
    def _predict_windows(self, corpus: Corpus, positions: Indices, input_spaces: Flags) -> Floats:
        """Return probabilities shaped (windows, gaps), like `positions` and `input_spaces`."""

    def _batch_windows(self, shard: Corpus) -> Iterator[Batch]:
        return batch_windows(shard.line_ends, self.recipe.windowing, self.recipe.batch_characters)
