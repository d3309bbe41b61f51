"""The batches, loss and ONNX graph of Cho et al. (2018)."""

import string
from collections.abc import Iterator

import keras
import numpy as np
from keras import ops

from kospace.array_types import Flags, Floats, Indices
from kospace.core.windows import Batch, compute_windows
from kospace.training.backends.interface import Tensor, backend
from kospace.training.data.corpus import Corpus
from kospace.training.export.onnx_builder import OnnxGraphBuilder
from kospace.training.networks.cho2018 import apply_output_activation, build_network
from kospace.training.recipes import ChoRecipe
from kospace.training.trainers.baseline_trainer import BaselineTrainer

# Anything else is the paper's `#`, which is the unknown character here.
ENGLISH_ALPHABET = string.ascii_lowercase + string.digits


class ChoTrainer(BaselineTrainer):
    """Windows are padded with an additional character, whose vectors are all zeros."""

    recipe: ChoRecipe

    def _build_network(self, vectors: Floats) -> keras.Model:
        self._padding_index = len(vectors)
        return build_network(self.recipe, vectors, backend.select_lstm_class())

    def _batch_windows(self, shard: Corpus) -> Iterator[Batch]:
        """Batch windows of all lengths together. `output_mask` is false for the padding."""
        starts, sizes, _ = compute_windows(shard.line_ends, self.recipe.windowing)
        offsets = np.arange(self.recipe.windowing.size)
        for start in range(0, len(starts), self.recipe.batch_windows):
            selection = slice(start, start + self.recipe.batch_windows)
            is_character = offsets < sizes[selection, None]
            yield Batch((starts[selection, None] + offsets) * is_character, is_character)

    def _compute_step_arrays(self, shard: Corpus, batch: Batch) -> tuple[Indices, Floats, Floats]:
        positions, is_character = batch
        characters = np.where(
            is_character,
            self.alphabet.get_indices(shard.code_points[positions]),
            self._padding_index,
        )
        is_inner = np.pad(is_character[:, 1:], [[0, 0], [0, 1]])
        labels = (shard.targets[positions] * is_inner).astype(np.float32)
        return characters, labels, np.ones_like(labels)

    def _compute_losses(self, labels: Tensor, outputs: Tensor) -> Tensor:
        if self.recipe.variant == "english":
            return ops.binary_crossentropy(labels, outputs, from_logits=True)
        return (labels - ops.relu(outputs)) ** 2

    def _compute_outputs(self, characters: Tensor) -> Tensor:
        return apply_output_activation(self.recipe, self.network(characters))

    def _predict_windows(self, corpus: Corpus, positions: Indices, input_spaces: Flags) -> Floats:
        length = positions.shape[1]
        padding = [[0, 0], [0, self.recipe.windowing.size - length]]
        indices = self.alphabet.get_indices(corpus.code_points[positions])
        padded = np.pad(indices, padding, constant_values=self._padding_index)
        return ops.convert_to_numpy(self._run_network(padded))[:, :length]

    def _add_onnx_nodes(self, builder: OnnxGraphBuilder) -> list[str]:
        size, is_english = self.recipe.windowing.size, self.recipe.variant == "english"
        length = builder.add_node("Shape", "characters", start=1)
        padding_length = builder.add_node("Sub", [size], length)
        padding = builder.add_node("Concat", [0, 0, 0], padding_length, axis=0)
        characters = builder.add_node("Pad", "characters", padding, np.int64(self._padding_index))
        embeddings = builder.add_node("Gather", *builder.get_weights("vectors"), characters)
        feature_map = builder.add_node("Transpose", embeddings, perm=[0, 2, 1])
        for index in range(2):
            kernel, bias = builder.get_weights(f"convolution{index}")
            feature_map = builder.add_node("Conv", feature_map, kernel.T, bias)
            feature_map = builder.add_node("Relu", feature_map)
            feature_map = builder.add_node("MaxPool", feature_map, kernel_shape=[2], strides=[2])
        steps = embeddings
        if is_english:
            steps = builder.add_node("Gather", *builder.get_weights("one_hot"), characters)
        feature_map = builder.add_node("Transpose", feature_map, perm=[0, 2, 1])
        states = builder.add_lstm("lstm", steps)
        flattened = [builder.add_node("Flatten", part) for part in (feature_map, states)]
        hidden = builder.add_node("Concat", *flattened, axis=1)
        for index in range(2):
            hidden = builder.add_node("Relu", builder.add_dense(f"hidden{index}", hidden))
        logits = builder.add_dense("output", hidden)
        output = builder.add_node("Sigmoid" if is_english else "Relu", logits)
        builder.clip_probabilities(builder.add_node("Slice", output, [0], length, [1]))
        return ["windows", "gaps"]
