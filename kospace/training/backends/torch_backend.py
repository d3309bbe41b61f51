"""PyTorch's implementation of `interface.Backend`."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import keras
import torch
from torch import Tensor

DESCRIPTION = f"PyTorch {torch.__version__}"

# Keras stores each weight separately, and the default network has a kernel of length 4.
_PERFORMANCE_WARNINGS = (
    "RNN module weights are not part of single contiguous chunk",
    "Using padding='same' with even kernel lengths",
)


@keras.saving.register_keras_serializable("kospace")  # Bidirectional copies its layer by name
class FusedLSTM(keras.layers.LSTM):
    """The same layer as one kernel call: on a CPU, Keras' step-by-step loop is far slower.

    On a GPU, `Bidirectional` bypasses `inner_loop`, and runs both directions in one cuDNN call.
    """

    def inner_loop(
        self, sequences: Tensor, initial_state: list[Tensor], mask: None, training: bool
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        kernel, recurrent_kernel, bias = (weight.value for weight in self.cell.weights)
        outputs, hidden_state, cell_state = torch.lstm(
            sequences.flip(1) if self.go_backwards else sequences,
            [state[None] for state in initial_state],
            [kernel.T.contiguous(), recurrent_kernel.T.contiguous(), bias, torch.zeros_like(bias)],
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=torch.is_grad_enabled(),
            bidirectional=False,
            batch_first=True,
        )
        return hidden_state[0], outputs, [hidden_state[0], cell_state[0]]


def find_gpu_name() -> str | None:
    return torch.cuda.get_device_name() if torch.cuda.is_available() else None


@contextmanager
def use_device(is_gpu: bool) -> Iterator[None]:
    with keras.device("cuda" if is_gpu else "cpu"), warnings.catch_warnings():
        for message in _PERFORMANCE_WARNINGS:
            warnings.filterwarnings("ignore", message, UserWarning)
        yield


def select_lstm_class() -> type[keras.layers.LSTM]:
    return FusedLSTM


def seed_dropout(seed: int) -> None:
    torch.manual_seed(seed)


def compile_function(function: Callable[..., Tensor], *specs: Any) -> Callable[..., Tensor]:
    """The function runs eagerly, since `torch.compile` requires a C++ compiler at run time."""

    @torch.no_grad()
    def call_function(*arrays: Any) -> Tensor:
        pairs = zip(arrays, specs, strict=True)
        return function(*(keras.ops.convert_to_tensor(array, dtype) for array, (_, dtype) in pairs))

    return call_function


def compute_gradients(
    compute_loss: Callable[[], Tensor], sources: Sequence[Any], divisor: Tensor | None = None
) -> tuple[Tensor, list[Tensor]]:
    tensors = [_get_value(source).requires_grad_() for source in sources]
    with torch.enable_grad():
        loss = compute_loss()
        objective = loss if divisor is None else loss / divisor
    return loss.detach(), list(torch.autograd.grad(objective, tensors)) if tensors else []


def gather_rows(table: Tensor | keras.Variable, indices: Tensor) -> Tensor:
    return _get_value(table).index_select(0, indices.flatten()).unflatten(0, indices.shape)


def apply_sparse_adagrad(
    table: keras.Variable,
    accumulators: keras.Variable,
    unique_rows: Tensor,
    inverse_indices: Tensor,
    gradients: Tensor,
    learning_rate: Tensor,
) -> None:
    row_gradients = gradients.new_zeros(len(unique_rows), gradients.shape[-1])
    row_gradients.index_add_(0, inverse_indices.flatten(), gradients.flatten(0, -2))
    square_sums = gather_rows(accumulators, unique_rows) + row_gradients.square().mean(dim=1)
    accumulators.value.index_copy_(0, unique_rows, square_sums)
    rates = learning_rate * square_sums.rsqrt()
    rows = gather_rows(table, unique_rows) - row_gradients * rates[:, None]
    table.value.index_copy_(0, unique_rows, rows)


def _get_value(source: Tensor | keras.Variable) -> Tensor:
    return source.value if isinstance(source, keras.Variable) else source
