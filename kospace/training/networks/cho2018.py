"""Cho et al. (2018), Table 1: encodes a window as one vector, and decodes all gaps from it."""

import keras
import numpy as np
from keras import layers, ops

from kospace.array_types import Floats
from kospace.training.recipes import ChoRecipe

_FILTERS = 32
_LSTM_UNITS = 32
_MLP_WIDTH = 128


def build_network(
    recipe: ChoRecipe, vectors: Floats, lstm_class: type[layers.LSTM] = layers.LSTM
) -> keras.Model:
    """Map a full window of character indices to the input of `apply_output_activation`.

    The index `len(vectors)` is the padding, whose vectors are all zeros.
    """
    size = recipe.windowing.size
    characters = keras.Input((size,), dtype="int64")

    def embed_characters(name: str, rows: Floats) -> keras.KerasTensor:
        table = np.pad(rows, [[0, 1], [0, 0]])
        layer = layers.Embedding(*table.shape, weights=[table], trainable=False, name=name)
        return layer(characters)

    feature_map = embeddings = embed_characters("vectors", vectors)
    for index in range(2):
        # The paper's first filter spans a whole vector, so it is one-dimensional.
        convolution = layers.Conv1D(_FILTERS, 3, activation="relu", name=f"convolution{index}")
        feature_map = layers.MaxPooling1D(2)(convolution(feature_map))
    steps = embeddings
    if recipe.variant == "english":
        steps = embed_characters("one_hot", np.eye(len(vectors), dtype="f"))
    lstm = lstm_class(_LSTM_UNITS, return_sequences=True)
    states = layers.Bidirectional(lstm, name="lstm")(steps)
    hidden = layers.Concatenate()([layers.Flatten()(feature_map), layers.Flatten()(states)])
    for index in range(2):
        hidden = layers.Dense(_MLP_WIDTH, "relu", name=f"hidden{index}")(hidden)
        hidden = layers.Dropout(recipe.dropout)(hidden)
    network = keras.Model(characters, layers.Dense(size, name="output")(hidden))
    _initialize_mlp(network, size, np.random.default_rng(recipe.seed))
    return network


def apply_output_activation(recipe: ChoRecipe, outputs: keras.KerasTensor) -> keras.KerasTensor:
    return ops.sigmoid(outputs) if recipe.variant == "english" else ops.relu(outputs)


def _initialize_mlp(network: keras.Model, size: int, rng: np.random.Generator) -> None:
    """Initialize the MLP so that each output depends on the BiLSTM's states at its own gap.

    The paper specifies no initialization. From a random one, this alignment is learned slowly.
    """
    orthogonal, _ = np.linalg.qr(rng.normal(size=(max(size, _MLP_WIDTH),) * 2))
    position_codes = orthogonal[:size, :_MLP_WIDTH]
    projection = rng.normal(scale=0.4, size=2 * _LSTM_UNITS)
    first, second, last = map(network.get_layer, ("hidden0", "hidden1", "output"))
    kernel, zeros = first.get_weights()
    kernel *= 0.1
    kernel[-size * len(projection) :] += np.kron(position_codes, projection[:, None])
    first.set_weights([kernel, zeros + 0.3])
    second.set_weights([np.eye(_MLP_WIDTH), zeros])
    last.set_weights([0.3 * position_codes.T, np.full(size, 0.2)])
