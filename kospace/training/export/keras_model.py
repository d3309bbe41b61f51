"""Rebuilding a stored network as a Keras model that has the output of its ONNX graph."""

import zipfile

import keras
import numpy as np
from keras import layers, ops

from kospace.array_types import Floats
from kospace.errors import ModelError
from kospace.inference.config import MIN_PROBABILITY, TABLE_FILE, WEIGHTS_FILE
from kospace.inference.model import Model
from kospace.training.export.model_files import assign_weights, load_weights
from kospace.training.export.quantization import DENSE_FEATURE_SCALE, ZERO_POINT, dequantize_table
from kospace.training.networks import cho2018, cnn_bilstm, duan2018
from kospace.training.networks.operations import compute_gap_indices
from kospace.training.recipes import (
    ChoRecipe,
    DuanRecipe,
    PaperRecipe,
    Recipe,
    apply_settings,
    get_recipe,
)


def build_keras_model(model: Model) -> keras.Model:
    """The result has no custom layer, so a saved copy loads on any backend, without kospace."""
    settings = model.config.recipe
    recipe = apply_settings(get_recipe(settings.get("name", "default")), settings)
    try:
        weights, table_scales = load_weights(model.file_directory)
        if isinstance(recipe, PaperRecipe):
            return _build_paper_model(model, recipe, weights)
        assert isinstance(recipe, Recipe)
        return _build_embedding_model(model, recipe, weights, table_scales)
    except (EOFError, ValueError, zipfile.BadZipFile) as error:
        message = " ".join(str(error).split())
        raise ModelError(
            f"damaged model directory {model.directory}: {WEIGHTS_FILE}: {message}"
        ) from error


def _build_embedding_model(
    model: Model, recipe: Recipe, weights: list[Floats], table_scales: Floats
) -> keras.Model:
    column_sizes = model.features.column_sizes
    table = dequantize_table(np.load(model.file_directory / TABLE_FILE), table_scales, column_sizes)
    inputs = {"rows": keras.Input((None, len(column_sizes)), dtype="int64", name="rows")}
    embedding = layers.Embedding(*table.shape, "zeros", weights=[table], name="table")
    features = layers.Reshape((-1, table_scales.size))(embedding(inputs["rows"]))
    if dense_feature_count := model.features.dense_feature_count:
        name = "dense_features"
        inputs[name] = keras.Input((None, dense_feature_count), dtype="uint8", name=name)
        dequantized = (ops.cast(inputs[name], "float32") - ZERO_POINT) * DENSE_FEATURE_SCALE
        features = layers.Concatenate()([features, dequantized])
    network = cnn_bilstm.build_network(features.shape[-1], recipe.layer_sizes, is_portable=True)
    network.name = "network"
    assign_weights(network, weights)
    probabilities = _clip_probabilities(ops.sigmoid(network(features)[..., 0]))
    return keras.Model(inputs, probabilities, name="kospace")


def _build_paper_model(model: Model, recipe: PaperRecipe, weights: list[Floats]) -> keras.Model:
    vectors = np.zeros((len(model.config.alphabet) + 1, recipe.vector_size), np.float32)
    characters = keras.Input((None,), dtype="int64", name="characters")
    if isinstance(recipe, ChoRecipe):
        network, size = cho2018.build_network(recipe, vectors), recipe.windowing.size
        padded = ops.pad(characters, [[0, 0], [0, size]], constant_values=len(vectors))
        outputs = network(ops.reshape(padded[:, :size], (-1, size)))
        outputs = ops.take(outputs, compute_gap_indices(characters), axis=1)
        outputs = _clip_probabilities(cho2018.apply_output_activation(recipe, outputs))
    else:
        assert isinstance(recipe, DuanRecipe)
        network = duan2018.build_network(recipe, vectors)
        outputs = network(characters)
        if recipe.tag_set == "01":
            outputs = _clip_probabilities(ops.exp(outputs[..., 1]))
    network.name = "network"
    assign_weights(network, weights)
    return keras.Model({"characters": characters}, outputs, name="kospace")


def _clip_probabilities(probabilities: keras.KerasTensor) -> keras.KerasTensor:
    return ops.clip(probabilities, MIN_PROBABILITY, 1 - MIN_PROBABILITY)
