"""TensorFlow's implementation of `interface.Backend`."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import keras
import tensorflow as tf
from tensorflow import Tensor

DESCRIPTION = f"TensorFlow {tf.__version__}"


@keras.saving.register_keras_serializable("kospace")  # Bidirectional copies its layer by name
class FusedLSTM(keras.layers.LSTM):
    """The same layer as one kernel call: on a CPU, Keras' step-by-step loop is far slower."""

    def inner_loop(
        self, sequences: Tensor, initial_state: list[Tensor], mask: None, training: bool
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        steps = tf.transpose(sequences, [1, 0, 2])
        no_peephole = tf.zeros([self.units])

        def reorder_gates(weights: Tensor) -> Tensor:
            input_gate, forget_gate, cell_gate, output_gate = tf.split(weights, 4, axis=-1)
            return tf.concat([input_gate, cell_gate, forget_gate, output_gate], axis=-1)

        # BlockLSTMV2 has Keras' gate order, but TensorFlow gives it this kernel's gradient.
        _, cells, *_, outputs = tf.raw_ops.BlockLSTM(
            seq_len_max=tf.shape(steps, tf.int64)[0],
            x=tf.reverse(steps, [0]) if self.go_backwards else steps,
            h_prev=initial_state[0],
            cs_prev=initial_state[1],
            w=reorder_gates(tf.concat([self.cell.kernel, self.cell.recurrent_kernel], axis=0)),
            b=reorder_gates(self.cell.bias),
            forget_bias=0,
            cell_clip=0,
            wci=no_peephole,
            wcf=no_peephole,
            wco=no_peephole,
        )
        return outputs[-1], tf.transpose(outputs, [1, 0, 2]), [outputs[-1], cells[-1]]


def find_gpu_name() -> str | None:
    for gpu in tf.config.get_visible_devices("GPU"):
        return str(tf.config.experimental.get_device_details(gpu).get("device_name", gpu.name))
    return None


def use_device(is_gpu: bool) -> AbstractContextManager[object]:
    """By default, TensorFlow runs every operation that has a GPU kernel on the first GPU."""
    return nullcontext() if is_gpu else tf.device("CPU:0")


def select_lstm_class() -> type[keras.layers.LSTM]:
    device_type = tf.DeviceSpec.from_string(tf.identity(0.0).device).device_type
    return FusedLSTM if device_type == "CPU" else keras.layers.LSTM


def seed_dropout(seed: int) -> None:
    """Keras keeps all of the state in each layer's variables."""


def compile_function(function: Callable[..., Tensor], *specs: Any) -> Callable[..., Tensor]:
    """Trace `function` once for all input shapes that match `specs`."""
    return tf.function(function, input_signature=[tf.TensorSpec(*spec) for spec in specs])


def compute_gradients(
    compute_loss: Callable[[], Tensor], sources: Sequence[Any], divisor: Tensor | None = None
) -> tuple[Tensor, list[Tensor]]:
    with tf.GradientTape() as tape:
        tape.watch([source for source in sources if isinstance(source, tf.Tensor)])
        loss = compute_loss()
        objective = loss if divisor is None else loss / divisor
    return loss, tape.gradient(objective, list(sources))


def gather_rows(table: Tensor | keras.Variable, indices: Tensor) -> Tensor:
    return tf.gather(table.value if isinstance(table, keras.Variable) else table, indices)


def apply_sparse_adagrad(
    table: keras.Variable,
    accumulators: keras.Variable,
    unique_rows: Tensor,
    inverse_indices: Tensor,
    gradients: Tensor,
    learning_rate: Tensor,
) -> None:
    row_gradients = tf.math.unsorted_segment_sum(gradients, inverse_indices, tf.size(unique_rows))
    square_sums = gather_rows(accumulators, unique_rows) + tf.reduce_mean(row_gradients**2, axis=1)
    accumulators.value.scatter_update(tf.IndexedSlices(square_sums, unique_rows))
    rates = learning_rate * tf.math.rsqrt(square_sums)
    table.value.scatter_sub(tf.IndexedSlices(row_gradients * rates[:, None], unique_rows))
