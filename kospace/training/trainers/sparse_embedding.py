"""The embedding table of the default recipe: initialization, dropout and sparse updates."""

import threading
from collections.abc import Sequence

import keras
import numpy as np
from numpy.typing import NDArray

from kospace.array_types import Floats, Indices
from kospace.training.backends.interface import Tensor, backend
from kospace.training.recipes import Recipe

_INITIAL_DEVIATION = 0.1


class SparseEmbedding:
    """Updates only the rows of a batch, whereas Keras' optimizers visit the whole table.

    `column_sizes` has the row count of each feature column, starting with the recipe's n-grams.
    """

    def __init__(self, recipe: Recipe, column_sizes: Sequence[int]) -> None:
        self._recipe = recipe
        row_count, ngram_count = sum(column_sizes), len(recipe.ngrams)
        lengths = np.ones(len(column_sizes))
        lengths[:ngram_count] = [
            ngram.end_offset - ngram.start_offset + 1 for ngram in recipe.ngrams
        ]

        # Longer n-grams start at zero, so that an unseen one has no effect.
        shape = row_count, recipe.layer_sizes.embedding_size
        noise = np.random.default_rng(recipe.seed).normal(size=shape)
        deviations = np.where(lengths == 1, _INITIAL_DEVIATION, 0).repeat(column_sizes)
        self.table = _create_variable(noise * deviations[:, None])
        self.accumulators = _create_variable(np.full(row_count, recipe.initial_accumulator_value))
        self._base_table: keras.Variable | None = None

        self._dropout_rates = (recipe.ngram_dropout * np.minimum(lengths - 1, 2)).astype(np.float32)
        self._dropout_rates[:ngram_count][lengths[:ngram_count] == 1] = recipe.character_dropout
        self._row_count, self._thread_state = row_count, threading.local()

    def load_base_table(self, table: Floats) -> None:
        """Start from `table`, and regularize toward it by the recipe's `base_l2_weight`."""
        self.table.assign(table)
        self._base_table = _create_variable(table)

    def look_up(self, rows: Tensor) -> Tensor:
        return backend.gather_rows(self.table, rows)

    def sample_dropout_mask(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        """Return the inverted-dropout multiplier of each (window, gap, column)."""
        is_kept = rng.random(shape, np.float32) >= self._dropout_rates
        return is_kept.astype(np.float32) / (1 - self._dropout_rates)

    def find_unique_rows(self, rows: Indices) -> tuple[Indices, Indices]:
        """Like `np.unique(rows, return_inverse=True)`, but unsorted and ten times as fast."""
        if not hasattr(self._thread_state, "index_by_row"):
            self._thread_state.index_by_row = np.empty(self._row_count, np.int32)
        index_by_row = self._thread_state.index_by_row
        entry_indices = np.arange(rows.size).reshape(rows.shape)
        index_by_row[rows] = entry_indices
        unique_rows = rows[index_by_row[rows] == entry_indices]
        index_by_row[unique_rows] = np.arange(len(unique_rows))
        return unique_rows, index_by_row[rows].astype(np.int64)

    def apply_gradients(
        self,
        unique_rows: Tensor,
        inverse_indices: Tensor,
        embeddings: Tensor,
        gradients: Tensor,
        learning_rate_scale: Tensor,
    ) -> None:
        """Update the table by the `gradients` of the `embeddings` that a batch looked up."""
        if self._base_table is not None and self._recipe.base_l2_weight:
            # The penalty applies per occurrence, so common rows, which all text needs, move least.
            rows = backend.gather_rows(unique_rows, inverse_indices)
            distances = embeddings - backend.gather_rows(self._base_table, rows)
            gradients = gradients + self._recipe.base_l2_weight * distances
        learning_rate = self._recipe.embedding_learning_rate * learning_rate_scale
        backend.apply_sparse_adagrad(
            self.table, self.accumulators, unique_rows, inverse_indices, gradients, learning_rate
        )


def _create_variable(values: NDArray[np.floating]) -> keras.Variable:
    return keras.Variable(values.astype(np.float32), trainable=False)
