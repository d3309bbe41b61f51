"""The labels, loss and ONNX graph of Duan et al. (2018)."""

import keras
import numpy as np
from keras import ops

from kospace.array_types import Flags, Floats, Indices
from kospace.core.windows import Batch
from kospace.inference.beam_search import get_tag_set
from kospace.training.backends.interface import Tensor, backend
from kospace.training.data.corpus import Corpus
from kospace.training.export.onnx_builder import OnnxGraphBuilder
from kospace.training.networks.duan2018 import build_network, count_labels
from kospace.training.recipes import DuanRecipe
from kospace.training.trainers.baseline_trainer import BaselineTrainer


class DuanTrainer(BaselineTrainer):
    recipe: DuanRecipe

    def _build_network(self, vectors: Floats) -> keras.Model:
        self.tag_set_name, self._label_count = self.recipe.tag_set, count_labels(self.recipe)
        self._tag_set = None if self.tag_set_name == "01" else get_tag_set(self.tag_set_name)
        return build_network(self.recipe, vectors, backend.select_lstm_class())

    def _compute_step_arrays(self, shard: Corpus, batch: Batch) -> tuple[Indices, Floats, Floats]:
        positions, output_mask = batch
        previous, current, following = (
            shard.targets.take(positions + offset, mode="wrap") > 0.5 for offset in (-1, 0, 1)
        )
        labels = (
            self._tag_set.label_by_spaces[4 * previous + 2 * current + following]
            if self._tag_set
            else current
        )
        sample_weights = output_mask.astype(np.float32)
        sample_weights[:, -1] = 0  # the line end
        characters = self.alphabet.get_indices(shard.code_points[positions])
        return characters, labels.astype(np.float32), sample_weights

    def _compute_losses(self, labels: Tensor, outputs: Tensor) -> Tensor:
        return -ops.sum(ops.one_hot(ops.cast(labels, "int32"), self._label_count) * outputs, 2)

    def _predict_windows(self, corpus: Corpus, positions: Indices, input_spaces: Flags) -> Floats:
        characters = self.alphabet.get_indices(corpus.code_points[positions])
        scores = ops.convert_to_numpy(self._run_network(characters))
        return (
            self._tag_set.compute_space_probabilities(scores)
            if self._tag_set
            else np.exp(scores[..., 1])
        )

    def _add_onnx_nodes(self, builder: OnnxGraphBuilder) -> list[str]:
        states = builder.add_node("Gather", *builder.get_weights("vectors"), "characters")
        for index in range(self.recipe.layer_count):
            states = builder.add_lstm(f"lstm{index}", states)
        front = builder.add_dense("front", states)
        rear = builder.add_node("Pad", builder.add_dense("rear", states), [0, 0, 0, 0, 1, 0])
        rear = builder.add_node("Slice", rear, [1], [2**31], [1])
        transformed = builder.add_node("MatMul", front, *builder.get_weights("bilinear"))
        transformed = builder.add_node("Reshape", transformed, [0, 0, self._label_count, -1])
        terms = builder.add_node("Mul", transformed, builder.add_node("Unsqueeze", rear, [2]))
        linear = builder.add_dense("linear", builder.add_node("Concat", front, rear, axis=2))
        bilinear = builder.add_node("ReduceSum", terms, [3], keepdims=0)
        scores = builder.add_node("LogSoftmax", builder.add_node("Add", bilinear, linear), axis=2)
        if self._tag_set:
            return ["windows", "gaps", "labels"]
        space_scores = builder.add_node("Gather", scores, np.int64(1), axis=2)
        builder.clip_probabilities(builder.add_node("Exp", space_scores))
        return ["windows", "gaps"]
