"""The base of the two papers' systems: character inputs, Adam, and an unquantized graph."""

from abc import abstractmethod
from pathlib import Path

import keras
import numpy as np
import onnx
from keras import ops

from kospace.array_types import Floats, Indices
from kospace.core.features import Alphabet
from kospace.core.windows import Batch
from kospace.inference.model import Model
from kospace.training.backends.interface import Tensor, backend
from kospace.training.data.corpus import Corpus
from kospace.training.data.dataset import TrainingDataset
from kospace.training.export.model_files import load_weights, save_baseline_model
from kospace.training.export.onnx_builder import OnnxGraphBuilder
from kospace.training.recipes import PaperRecipe
from kospace.training.trainers.base import StepInputs, Trainer


class BaselineTrainer(Trainer):
    """`vectors` has a row for the unknown character, then one for each character of `alphabet`."""

    recipe: PaperRecipe
    tag_set_name = "01"

    def __init__(self, recipe: PaperRecipe, alphabet: str, vectors: Floats) -> None:
        keras.utils.set_random_seed(recipe.seed)
        self.recipe, self._characters, self.alphabet = recipe, alphabet, Alphabet(alphabet)
        self.network = self._build_network(vectors)
        self.optimizer = keras.optimizers.Adam(recipe.learning_rate)
        self.optimizer.build(self.network.trainable_variables)
        shape = self.network.input_shape
        indices, per_gap = (shape, "int64"), (shape, "float32")
        self._compiled_update = backend.compile_function(
            self._update_weights, indices, per_gap, per_gap
        )
        self._run_network = backend.compile_function(self._compute_outputs, indices)

    def get_learning_rate(self, scale: float) -> float:
        """Both papers keep the learning rate constant."""
        return self.recipe.learning_rate

    def prepare_batch(self, shard: Corpus, batch: Batch, rng: np.random.Generator) -> StepInputs:
        return int(rng.integers(2**32)), *self._compute_step_arrays(shard, batch)

    def train_step(self, inputs: StepInputs, learning_rate_scale: float) -> float:
        dropout_seed, *arrays = inputs
        backend.seed_dropout(dropout_seed)
        return float(self._compiled_update(*arrays))

    def export_model(self, dataset: TrainingDataset, directory: Path, script: str) -> None:
        builder = OnnxGraphBuilder(self.network)
        output_axes = self._add_onnx_nodes(builder)
        inputs = {"characters": (onnx.TensorProto.INT64, ["windows", "gaps"])}
        graph, weights = builder.build_model(inputs, output_axes), self.network.get_weights()
        save_baseline_model(
            directory, self.recipe, script, graph, weights, self._characters, self.tag_set_name
        )

    def load_base_weights(self, base_model: Model) -> None:
        weights, _ = load_weights(base_model.file_directory)
        self.network.set_weights(weights)

    def _compute_outputs(self, characters: Tensor) -> Tensor:
        return self.network(characters)

    def _update_weights(self, characters: Tensor, labels: Tensor, sample_weights: Tensor) -> Tensor:
        def compute_loss() -> Tensor:
            outputs = self.network(characters, training=True)
            return ops.sum(self._compute_losses(labels, outputs) * sample_weights)

        variables = self.network.trainable_variables
        total_weight = ops.maximum(ops.sum(sample_weights), 1)
        loss, gradients = backend.compute_gradients(compute_loss, variables, total_weight)
        self.optimizer.apply(gradients, variables)
        return loss

    @abstractmethod
    def _build_network(self, vectors: Floats) -> keras.Model: ...

    @abstractmethod
    def _compute_step_arrays(self, shard: Corpus, batch: Batch) -> tuple[Indices, Floats, Floats]:
        """Return the character indices, and each gap's label and sample weight."""

    @abstractmethod
    def _compute_losses(self, labels: Tensor, outputs: Tensor) -> Tensor:
        """Return the loss of each gap."""

    @abstractmethod
    def _add_onnx_nodes(self, builder: OnnxGraphBuilder) -> list[str]:
        """Mirror `_build_network` layer by layer, and return the names of the output's axes."""
