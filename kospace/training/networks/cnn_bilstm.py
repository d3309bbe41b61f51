"""The CNN+BiLSTM+MLP of the default recipe."""

import keras
from keras import layers, ops

from kospace.training.networks.operations import compute_gap_indices
from kospace.training.recipes import LayerSizes

type Shape = tuple[int | None, ...]


class _Upsampling(layers.Layer):
    """Repeats the values of each LSTM step for the gaps that it covers."""

    def __init__(self, stride: int) -> None:
        super().__init__()
        self._stride = stride

    def call(self, steps: keras.KerasTensor, gaps: keras.KerasTensor) -> keras.KerasTensor:
        return ops.repeat(steps, self._stride, axis=1)[:, : ops.shape(gaps)[1]]

    def compute_output_shape(self, steps_shape: Shape, gaps_shape: Shape) -> Shape:
        return *gaps_shape[:2], steps_shape[2]


def build_network(
    input_size: int,
    sizes: LayerSizes,
    lstm_class: type[layers.LSTM] = layers.LSTM,
    is_portable: bool = False,
) -> keras.Model:
    """Map each gap's concatenated embeddings and dense features to the log-odds of a space.

    With `is_portable`, the network has the same weights and outputs, but no custom layer, so a
    saved copy loads without kospace.
    """
    rows = keras.Input((None, input_size))
    projected = layers.Dense(sizes.projection, "relu", name="projection")(rows)
    near = layers.Conv1D(sizes.filters, 4, padding="same", activation="relu", name="near")(
        projected
    )
    wide = layers.Conv1D(sizes.filters, 3, padding="same", activation="relu", name="wide")(near)
    # LSTM latency depends mainly on sequence length, so downsample by `sizes.stride`.
    padded = layers.ZeroPadding1D((0, sizes.stride - 1))(wide)
    downsampled = layers.Conv1D(
        sizes.downsampled_size, sizes.stride, sizes.stride, activation="relu", name="summary"
    )(padded)
    context = layers.Bidirectional(lstm_class(sizes.lstm, return_sequences=True), name="lstm")(
        downsampled
    )
    # Chat, news and minutes are spaced differently; the window's mean identifies the register.
    window_mean = ops.zeros_like(downsampled) + ops.mean(downsampled, axis=1, keepdims=True)
    steps = layers.Concatenate()([context, window_mean])
    if is_portable:
        global_features = ops.take(steps, compute_gap_indices(wide[..., 0]) // sizes.stride, axis=1)
    else:
        global_features = _Upsampling(sizes.stride)(steps, wide)
    states = layers.Concatenate()([near, wide, global_features])
    hidden = layers.Dense(sizes.hidden, "relu", name="hidden")(states)
    return keras.Model(rows, layers.Dense(1, name="output")(hidden))
