"""Saving the graph, weights and configuration of a model, and loading weights to fine-tune."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnx

from kospace.array_types import Bytes, Floats
from kospace.inference.config import GRAPH_FILE, TABLE_FILE, WEIGHTS_FILE, ModelConfig, write_config
from kospace.inference.storage import save_vocabulary
from kospace.training.data.batch_features import BatchFeatureExtractor
from kospace.training.recipes import BaseRecipe, PaperRecipe, Recipe


def save_embedding_model(
    directory: Path,
    recipe: Recipe,
    script: str,
    graph: onnx.ModelProto,
    weights: list[Floats],
    table: Bytes,
    table_scales: Floats,
    features: BatchFeatureExtractor,
) -> None:
    onnx.save(graph, directory / GRAPH_FILE)
    np.save(directory / TABLE_FILE, table)
    np.savez(directory / WEIGHTS_FILE, *weights, table_scales=table_scales)
    if features.vocabulary:
        save_vocabulary(features.vocabulary, directory)
    _save_config(
        directory,
        recipe,
        script,
        ngrams=recipe.ngrams,
        character_map=features.character_map,
        edit_odds=(recipe.clean_edit_odds, recipe.damaged_edit_odds),
    )


def save_baseline_model(
    directory: Path,
    recipe: PaperRecipe,
    script: str,
    graph: onnx.ModelProto,
    weights: list[Floats],
    alphabet: str,
    tag_set_name: str,
) -> None:
    onnx.save(graph, directory / GRAPH_FILE)
    np.savez(directory / WEIGHTS_FILE, *weights)
    _save_config(directory, recipe, script, alphabet=alphabet, tag_set=tag_set_name)


def load_weights(directory: Path) -> tuple[list[Floats], Floats]:
    """Return the weights in Keras' order, and the table's scales, which are empty without one."""
    with np.load(directory / WEIGHTS_FILE) as stored:
        arrays = dict(stored)
    table_scales = arrays.pop("table_scales", np.empty(0, np.float32))
    return list(arrays.values()), table_scales


def assign_weights(network: keras.Model, weights: list[Floats]) -> None:
    for variable, values in zip(network.weights, weights, strict=True):
        variable.assign(values.reshape(variable.shape))  # a stride of 1 may lack its axis


def _save_config(directory: Path, recipe: BaseRecipe, script: str, **fields: Any) -> None:
    thresholds = recipe.threshold, recipe.hashtag_threshold
    config = ModelConfig(recipe.windowing, *thresholds, recipe.to_table(), script, **fields)
    write_config(config, directory)
