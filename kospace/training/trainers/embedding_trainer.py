"""The update step of the default recipe: a CNN+BiLSTM over a sparse embedding table."""

from itertools import islice
from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnx
from keras import ops

from kospace.array_types import Flags, Floats, Indices
from kospace.core.windows import Batch
from kospace.inference.config import GRAPH_FILE, TABLE_FILE
from kospace.inference.model import Model
from kospace.training.backends.interface import Tensor, backend
from kospace.training.data.batch_features import BatchFeatureExtractor
from kospace.training.data.corpus import Corpus
from kospace.training.data.dataset import TrainingDataset
from kospace.training.data.spacing_noise import add_spacing_noise, compute_sample_weights
from kospace.training.export.model_files import assign_weights, load_weights, save_embedding_model
from kospace.training.export.quantization import (
    DENSE_FEATURE_SCALE,
    ZERO_POINT,
    compute_table_scales,
    dequantize_table,
    quantize_network,
    quantize_table,
)
from kospace.training.networks.cnn_bilstm import build_network
from kospace.training.recipes import Recipe
from kospace.training.trainers.base import StepInputs, Trainer
from kospace.training.trainers.sparse_embedding import SparseEmbedding

_CALIBRATION_BATCHES = 16


class EmbeddingTrainer(Trainer):
    """Trains the layers with Adam, and the embedding table with Adagrad."""

    recipe: Recipe

    def __init__(self, recipe: Recipe, features: BatchFeatureExtractor) -> None:
        keras.utils.set_random_seed(recipe.seed)
        self.recipe, self.features = recipe, features
        self.embedding = SparseEmbedding(recipe, features.column_sizes)
        self._embedding_width = len(features.column_sizes) * recipe.layer_sizes.embedding_size
        input_size = self._embedding_width + features.dense_feature_count
        self.network = build_network(input_size, recipe.layer_sizes, backend.select_lstm_class())
        self.optimizer = keras.optimizers.Adam(recipe.dense_learning_rate, beta_2=0.99)
        self.optimizer.build(self.network.trainable_variables)
        self._base_model: Model | None = None

        row_shape = None, None, len(features.column_sizes)
        rows, dropout_mask = (row_shape, "int64"), (row_shape, "float32")
        dense_features = (None, None, features.dense_feature_count), "uint8"
        unique_rows, per_gap = ((None,), "int64"), ((None, None), "float32")
        self._compiled_update = backend.compile_function(
            self._update_weights,
            *(unique_rows, rows, dense_features, dropout_mask, per_gap, per_gap, ((), "float32")),
        )
        self._run_network = backend.compile_function(
            self._compute_probabilities, rows, dense_features
        )

    def get_learning_rate(self, scale: float) -> float:
        """Return Adam's rate, or the table's if the layers are frozen."""
        return scale * (self.recipe.dense_learning_rate or self.recipe.embedding_learning_rate)

    def prepare_batch(self, shard: Corpus, batch: Batch, rng: np.random.Generator) -> StepInputs:
        recipe = self.recipe
        windows = add_spacing_noise(shard, batch.positions, recipe.spacing_noise, rng)
        input_spaces, targets = windows.input_spaces, windows.targets
        rows, dense_features = self.features.compute_inputs(shard, batch.positions, input_spaces)
        sample_weights = compute_sample_weights(
            windows,
            shard.site_kinds[batch.positions],
            batch.output_mask,
            recipe.agreement_loss_weight,
        )
        return (
            *self.embedding.find_unique_rows(rows),
            dense_features,
            self.embedding.sample_dropout_mask(rows.shape, rng),
            targets,
            sample_weights,
        )

    def train_step(self, inputs: StepInputs, learning_rate_scale: float) -> float:
        return float(self._compiled_update(*inputs, np.float32(learning_rate_scale)))

    def get_variables(self) -> list[Any]:
        return [self.embedding.table, self.embedding.accumulators, *super().get_variables()]

    def load_base_weights(self, base_model: Model) -> None:
        weights, scales = load_weights(base_model.file_directory)
        self._base_model, self._base_scales = base_model, scales
        assign_weights(self.network, weights)
        table = np.load(base_model.file_directory / TABLE_FILE)
        self.embedding.load_base_table(dequantize_table(table, scales, self.features.column_sizes))

    def export_model(self, dataset: TrainingDataset, directory: Path, script: str) -> None:
        table, column_sizes = self.embedding.table.numpy(), self.features.column_sizes
        if self._base_model and not self.recipe.dense_learning_rate:
            # The base model's graph is calibrated on all kinds of text; a new one would not be.
            scales = self._base_scales
            graph = onnx.load(self._base_model.file_directory / GRAPH_FILE)
        else:
            scales = compute_table_scales(table, column_sizes)
            samples = self._sample_calibration_inputs(dataset)
            graph = quantize_network(self.network, self.recipe, scales, samples)
        save_embedding_model(
            directory,
            self.recipe,
            script,
            graph,
            self.network.get_weights(),
            quantize_table(table, scales, column_sizes),
            scales,
            self.features,
        )

    def _sample_calibration_inputs(self, dataset: TrainingDataset) -> list[Floats]:
        rng, samples = np.random.default_rng(self.recipe.seed), []
        shards = self.iter_batched_shards(dataset)
        batches = ((shard, batch) for shard, shard_batches in shards for batch in shard_batches)
        for shard, (positions, _) in islice(batches, _CALIBRATION_BATCHES):
            input_spaces, *_ = add_spacing_noise(shard, positions, self.recipe.spacing_noise, rng)
            rows, dense_features = self.features.compute_inputs(shard, positions, input_spaces)
            embeddings = self.embedding.look_up(ops.convert_to_tensor(rows, "int64"))
            inputs = self._concatenate_inputs(embeddings, dense_features)
            samples.append(ops.convert_to_numpy(inputs))
        return samples

    def _predict_windows(self, corpus: Corpus, positions: Indices, input_spaces: Flags) -> Floats:
        inputs = self.features.compute_inputs(corpus, positions, input_spaces)
        return ops.convert_to_numpy(self._run_network(*inputs))

    def _concatenate_inputs(self, embeddings: Tensor, dense_features: Tensor) -> Tensor:
        flat = ops.reshape(embeddings, (*ops.shape(embeddings)[:2], self._embedding_width))
        dequantized = (ops.cast(dense_features, "float32") - ZERO_POINT) * DENSE_FEATURE_SCALE
        return ops.concatenate([flat, dequantized], axis=2)

    def _compute_probabilities(self, rows: Tensor, dense_features: Tensor) -> Tensor:
        inputs = self._concatenate_inputs(self.embedding.look_up(rows), dense_features)
        return ops.sigmoid(ops.squeeze(self.network(inputs), -1))

    def _compute_losses(self, inputs: Tensor, targets: Tensor) -> Tensor:
        logits = ops.squeeze(self.network(inputs), -1)
        return ops.binary_crossentropy(targets, logits, from_logits=True)

    def _update_weights(
        self,
        unique_rows: Tensor,
        inverse_indices: Tensor,
        dense_features: Tensor,
        dropout_mask: Tensor,
        targets: Tensor,
        sample_weights: Tensor,
        learning_rate_scale: Tensor,
    ) -> Tensor:
        embeddings = self.embedding.look_up(backend.gather_rows(unique_rows, inverse_indices))

        def compute_loss() -> Tensor:
            inputs = self._concatenate_inputs(embeddings * dropout_mask[..., None], dense_features)
            return ops.sum(self._compute_losses(inputs, targets) * sample_weights)

        learning_rate = self.recipe.dense_learning_rate
        variables = self.network.trainable_variables if learning_rate else []
        table_sources = [embeddings] if self.recipe.embedding_learning_rate else []
        loss, gradients = backend.compute_gradients(compute_loss, [*table_sources, *variables])
        if variables:
            self.optimizer.learning_rate.assign(learning_rate * learning_rate_scale)
            self.optimizer.apply(gradients[len(table_sources) :], variables)
        if table_sources:
            self.embedding.apply_gradients(
                unique_rows, inverse_indices, embeddings, gradients[0], learning_rate_scale
            )
        return loss
