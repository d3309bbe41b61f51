"""Saves the weight changes of training steps: `python -m ... OUTPUT.npz`.

A process can use only one Keras backend, so test_parity.py runs this module once for each.
"""

import itertools
import sys

import keras
import numpy as np

from kospace.training.batch_pipeline import iter_prepared_batches
from kospace.training.data.batch_features import BatchFeatureExtractor
from kospace.training.data.corpus import Corpus
from kospace.training.data.dataset import TrainingDataset
from kospace.training.recipes import ChoRecipe, DuanRecipe, Recipe, apply_settings
from kospace.training.runtime import use_device
from kospace.training.trainers.cho2018 import ChoTrainer
from kospace.training.trainers.distillation import DistillationTrainer
from kospace.training.trainers.duan2018 import DuanTrainer
from kospace.training.trainers.embedding_trainer import EmbeddingTrainer
from tests.helpers import SENTENCES

ALPHABET = "".join(sorted(set("".join(SENTENCES)) - {" "}))
SHAPE = {"row": 4, "projection": 8, "filters": 8, "summary": 6, "lstm": 4, "hidden": 8}


def randomize_weights(variables):
    """Initializers differ between backends, and a zero weight would hide some gradients."""
    rng = np.random.default_rng(0)
    for variable in variables:
        shape = tuple(variable.shape)
        deviation = np.prod(shape[:-1]) ** -0.5 if len(shape) > 1 else 0.2
        variable.assign(rng.normal(0, deviation, shape).astype(np.float32))


def create_embedding_trainer(**settings):
    recipe = apply_settings(Recipe(), {"shape": SHAPE, **settings}).limit_bucket_counts(50)
    trainer = EmbeddingTrainer(recipe, BatchFeatureExtractor(recipe.ngrams))
    randomize_weights(trainer.network.weights)
    return trainer


def create_fine_tuning_trainer():
    trainer = create_embedding_trainer(dense_rate=0, anchor=0.2)
    table = trainer.embedding.table.numpy()
    trainer.embedding.load_base_table(table + 0.1)
    trainer.embedding.table.assign(table)
    return trainer


def create_student():
    teacher = create_embedding_trainer()
    recipe = apply_settings(teacher.recipe, {"shape.filters": 5, "table_rate": 0, "dense_rate": 1})
    student = DistillationTrainer(recipe, teacher)
    randomize_weights(student.network.weights)
    return student


def create_paper_trainer(trainer_class, recipe, **settings):
    """The backends draw different dropout masks, so there is no dropout."""
    vectors = np.random.default_rng(0).normal(size=(len(ALPHABET) + 1, 5)).astype(np.float32)
    trainer = trainer_class(apply_settings(recipe, {"dropout": 0, **settings}), ALPHABET, vectors)
    randomize_weights(trainer.network.trainable_variables)
    return trainer


def replace_adam(trainer):
    """Under SGD at a rate of 1, each weight changes by exactly minus its gradient."""
    trainer.optimizer = keras.optimizers.SGD(1.0)
    trainer.optimizer.build(trainer.network.trainable_variables)
    return trainer


def record_updates(trainer, step_count):
    """Return the losses, and the change of each weight."""
    dataset = TrainingDataset.from_corpora([Corpus.from_lines(SENTENCES)], [1])
    variables = list(trainer.network.trainable_variables)
    if isinstance(trainer, EmbeddingTrainer):
        variables += [trainer.embedding.table, trainer.embedding.accumulators]
    initial_values = [variable.numpy() for variable in variables]
    batches = itertools.islice(iter_prepared_batches(trainer, dataset, 1, 1), step_count)
    losses = np.array([trainer.train_step(inputs, 1.0) for _, inputs in batches])
    pairs = zip(variables, initial_values, strict=True)
    return [losses, *(variable.numpy() - initial_value for variable, initial_value in pairs)]


def save_updates(path):
    cho_settings = {"windowing": {"size": 16, "overlap": 4}, "batch_windows": 8}
    duan_settings = {"width": 4, "layers": 2}
    trainers = {
        "default": create_embedding_trainer(dense_rate=1),
        "fine_tuning": create_fine_tuning_trainer(),
        "distillation": create_student(),
        "cho_korean": create_paper_trainer(ChoTrainer, ChoRecipe(), **cho_settings),
        "cho_english": create_paper_trainer(
            ChoTrainer, ChoRecipe(), system="english", **cho_settings
        ),
        "duan_01": create_paper_trainer(DuanTrainer, DuanRecipe(), **duan_settings),
        "duan_bems": create_paper_trainer(
            DuanTrainer, DuanRecipe(), tag_set="BEMS", **duan_settings
        ),
    }
    updates = {name: record_updates(replace_adam(trainer), 1) for name, trainer in trainers.items()}
    updates["adam"] = record_updates(create_embedding_trainer(), 5)
    arrays = {
        f"{name}/{index}": array
        for name, values in updates.items()
        for index, array in enumerate(values)
    }
    np.savez(path, **arrays)


if __name__ == "__main__":
    with use_device("cpu"):
        save_updates(sys.argv[1])
