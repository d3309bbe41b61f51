"""Duan et al. (2018): BiLSTM layers, and a biaffine scorer of the two sides of each gap."""

import keras
from keras import layers, ops

from kospace.array_types import Floats
from kospace.inference.beam_search import get_tag_set
from kospace.training.recipes import DuanRecipe


def count_labels(recipe: DuanRecipe) -> int:
    return 2 if recipe.tag_set == "01" else len(get_tag_set(recipe.tag_set).successors)


def build_network(
    recipe: DuanRecipe, vectors: Floats, lstm_class: type[layers.LSTM] = layers.LSTM
) -> keras.Model:
    """Map character indices to the log-probabilities of each gap's labels."""
    label_count = count_labels(recipe)
    characters = keras.Input((None,), dtype="int64")
    states = layers.Embedding(*vectors.shape, weights=[vectors], name="vectors")(characters)
    for index in range(recipe.layer_count):
        lstm = lstm_class(recipe.hidden_size, return_sequences=True)
        states = layers.Bidirectional(lstm, name=f"lstm{index}")(states)
    front, rear = (
        layers.Dense(recipe.hidden_size, name=name)(layers.Dropout(recipe.dropout)(states))
        for name in ("front", "rear")
    )
    rear = layers.ZeroPadding1D((0, 1))(rear)[:, 1:]
    front, rear = (layers.Dropout(recipe.dropout)(side) for side in (front, rear))
    # front' W rear + U [front, rear] + b, for each label.
    transformed = layers.Dense(
        label_count * recipe.hidden_size,
        use_bias=False,
        kernel_initializer="zeros",
        name="bilinear",
    )(front)
    transformed = layers.Reshape((-1, label_count, recipe.hidden_size))(transformed)
    bilinear = ops.sum(transformed * ops.expand_dims(rear, 2), axis=3)
    linear = layers.Dense(label_count, name="linear")(layers.Concatenate()([front, rear]))
    return keras.Model(characters, ops.log_softmax(bilinear + linear))
