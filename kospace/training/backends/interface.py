"""What training needs from a Keras backend beyond `keras.ops`."""

import importlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

import keras

type Tensor = Any  # `tf.Tensor` or `torch.Tensor`
type TensorSpec = tuple[Sequence[int | None], str]  # a shape and a dtype


class Backend(Protocol):
    """Implemented by the module `NAME_backend`, where NAME is the value of `KERAS_BACKEND`."""

    DESCRIPTION: str  # the framework's name and version

    def find_gpu_name(self) -> str | None:
        """Return the name of the first GPU that the framework can use, if there is one."""

    def use_device(self, is_gpu: bool) -> AbstractContextManager[object]:
        """Return a context in which variables and computations are on that GPU, or on the CPU."""

    def select_lstm_class(self) -> type[keras.layers.LSTM]:
        """Return the fastest implementation for the current device."""

    def seed_dropout(self, seed: int) -> None:
        """Seed any dropout state that is not in a variable, and so is not in a checkpoint."""

    def compile_function(
        self, function: Callable[..., Tensor], *specs: TensorSpec
    ) -> Callable[..., Tensor]:
        """Return `function` with NumPy arrays that match `specs` as its arguments."""

    def compute_gradients(
        self,
        compute_loss: Callable[[], Tensor],
        sources: Sequence[Tensor | keras.Variable],
        divisor: Tensor | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        """Return the loss, and the gradient of loss / `divisor` for each of `sources`."""

    def gather_rows(self, table: Tensor | keras.Variable, indices: Tensor) -> Tensor:
        """Like `keras.ops.take` on axis 0, which would copy a variable that is updated sparsely."""

    def apply_sparse_adagrad(
        self,
        table: keras.Variable,
        accumulators: keras.Variable,
        unique_rows: Tensor,
        inverse_indices: Tensor,
        gradients: Tensor,
        learning_rate: Tensor,
    ) -> None:
        """Update `unique_rows` of `table` by Adagrad, with one accumulator per row.

        `gradients[i]` belongs to the row `unique_rows[inverse_indices[i]]`.
        """


backend: Backend = importlib.import_module(f"{__package__}.{keras.config.backend()}_backend")
