"""Distillation: smaller layers over a frozen embedding table learn a teacher's probabilities."""

from keras import ops

from kospace.training.backends.interface import Tensor
from kospace.training.recipes import Recipe
from kospace.training.trainers.embedding_trainer import EmbeddingTrainer

_TEMPERATURE = 1.5  # softens the targets, so that confident gaps also contribute gradients


class DistillationTrainer(EmbeddingTrainer):
    def __init__(self, recipe: Recipe, teacher: EmbeddingTrainer) -> None:
        super().__init__(recipe, teacher.features)
        self._teacher_network = teacher.network
        self.embedding.table.assign(teacher.embedding.table)
        if recipe.layer_sizes.projection == teacher.recipe.layer_sizes.projection:
            weights = teacher.network.get_layer("projection").get_weights()
            self.network.get_layer("projection").set_weights(weights)

    def _compute_losses(self, inputs: Tensor, targets: Tensor) -> Tensor:
        soft_targets = ops.stop_gradient(ops.sigmoid(self._teacher_network(inputs) / _TEMPERATURE))
        logits = self.network(inputs) / _TEMPERATURE
        return ops.binary_crossentropy(soft_targets, logits, from_logits=True)[..., 0]
