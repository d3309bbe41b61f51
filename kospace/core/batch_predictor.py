"""The inference loop: windows are encoded straight into the buffer that the network reads."""

from collections.abc import Callable

import cython
import numpy as np

from kospace.array_types import Bytes, Floats
from kospace.core.buffers import ZERO_INDEX
from kospace.core.gaps import GapScores
from kospace.core.window_encoder import WindowEncoder
from kospace.core.windows import Windowing, WindowPlan

if cython.compiled:
    from cython.cimports.kospace.core.intrinsics import prefetch
    from cython.cimports.libc.string import memcpy

_as_view = np.asarray if cython.compiled else memoryview


@cython.final
@cython.cclass
class BatchPredictor:
    """Predicts the lines of a text in batches of equal windows. It is not thread-safe.

    Args:
        encoder: It must have the capacity for `windowing.size`.
        table: The embedding table, shaped (rows, bytes).
        windowing: How long lines are split.
        inputs: The network's input buffer, shaped (gaps, bytes). Each gap has its embeddings, and
            then its dense features.
        outputs: The network's output buffer, with a probability for each gap.
        run_network: Called with the number and the size of the windows in `inputs`.
    """

    _encoder: WindowEncoder
    _table: cython.const[cython.uchar][::1]
    _embedding_size: cython.Py_ssize_t
    _windowing: Windowing
    _inputs: cython.uchar[::1]
    _input_size: cython.Py_ssize_t
    _outputs: cython.float[::1]
    _run_network: Callable[[int, int], None]
    _batch: cython.Py_ssize_t[::1]  # the index of each window in `inputs`

    def __init__(
        self,
        encoder: WindowEncoder,
        table: Bytes,
        windowing: Windowing,
        inputs: Bytes,
        outputs: Floats,
        run_network: Callable[[int, int], None],
    ) -> None:
        input_size = encoder.column_count * table.shape[1] + encoder.dense_feature_count
        if inputs.shape[1] != input_size:
            raise ValueError(f"`inputs` must have {input_size} columns; received {inputs.shape[1]}")
        self._encoder, self._windowing, self._run_network = encoder, windowing, run_network
        self._table, self._embedding_size = _as_view(table.ravel()), table.shape[1]
        self._inputs, self._input_size = _as_view(inputs.ravel()), inputs.shape[1]
        self._outputs, self._batch = _as_view(outputs), _as_view(np.empty(len(outputs), np.intp))

    def write_probabilities(self, scores: GapScores, is_hashtag: cython.bint) -> None:
        """If `is_hashtag`, the network is skipped for the windows whose lattice is decisive."""
        plan: WindowPlan = WindowPlan()
        plan.load_lines(scores.gaps.line_end_view, self._windowing)
        order: cython.Py_ssize_t[::1] = ZERO_INDEX * 1
        if len(plan.sizes) != 1:
            order = _as_view(np.argsort(plan.sizes, kind="stable"))

        index: cython.Py_ssize_t = 0
        row: cython.Py_ssize_t
        while index < len(order):
            size: cython.Py_ssize_t = plan.sizes[order[index]]
            max_count: cython.Py_ssize_t = max(len(self._outputs) // size, 1)
            count: cython.Py_ssize_t = 0
            with cython.nogil:
                while index < len(order) and plan.sizes[order[index]] == size and count < max_count:
                    count += self._add_window(plan, order[index], count, scores, is_hashtag)
                    index += 1
            if count:
                self._run_network(count, size)
                for row in range(count):
                    self._copy_outputs(plan, self._batch[row], row * size, scores)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _add_window(
        self,
        plan: WindowPlan,
        window: cython.Py_ssize_t,
        row: cython.Py_ssize_t,
        scores: GapScores,
        is_hashtag: cython.bint,
    ) -> cython.int:
        """Make `window` the batch's `row` and return 1, or write its probabilities and return 0."""
        start: cython.Py_ssize_t = plan.starts[window]
        size: cython.Py_ssize_t = plan.sizes[window]
        if self._encoder.encode_window(
            scores.gaps.code_view[start : start + size],
            scores.gaps.space_view[start : start + size],
            is_hashtag,
            is_hashtag,
        ):
            self._batch[row] = window
            self._write_inputs(row * size, size)
            return 1
        assert self._encoder.lattice is not None
        self._encoder.lattice.estimate_probabilities(self._outputs)
        self._copy_outputs(plan, window, 0, scores)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _write_inputs(self, first_gap: cython.Py_ssize_t, size: cython.Py_ssize_t) -> cython.int:
        """Write the encoder's window to `inputs`, with each row replaced by its embedding."""
        inputs: cython.uchar[::1] = self._inputs
        table: cython.const[cython.uchar][::1] = self._table
        rows: cython.Py_ssize_t[:, ::1] = self._encoder.rows
        dense_features: cython.const[cython.uchar][::1] = self._encoder.dense_features
        embedding_size: cython.Py_ssize_t = self._embedding_size
        dense_size: cython.Py_ssize_t = self._encoder.dense_feature_count
        gap: cython.Py_ssize_t
        column: cython.Py_ssize_t
        if cython.compiled:
            for gap in range(size):
                for column in range(rows.shape[1]):
                    prefetch(cython.address(table[rows[gap, column] * embedding_size]))
        for gap in range(size):
            offset: cython.Py_ssize_t = (first_gap + gap) * self._input_size
            for column in range(rows.shape[1]):
                _copy_bytes(
                    table, rows[gap, column] * embedding_size, inputs, offset, embedding_size
                )
                offset += embedding_size
            _copy_bytes(dense_features, gap * dense_size, inputs, offset, dense_size)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _copy_outputs(
        self,
        plan: WindowPlan,
        window: cython.Py_ssize_t,
        first_output: cython.Py_ssize_t,
        scores: GapScores,
    ) -> cython.int:
        """Copy the probabilities of the gaps between the boundaries of `window`."""
        shift: cython.Py_ssize_t = first_output - plan.starts[window]
        gap: cython.Py_ssize_t
        for gap in range(plan.boundaries[window], plan.boundaries[window + 1]):
            scores.probability_view[gap] = self._outputs[gap + shift]
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _copy_bytes(
    source: cython.const[cython.uchar][::1],
    source_start: cython.Py_ssize_t,
    target: cython.uchar[::1],
    target_start: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
) -> cython.int:
    """A slice assignment, which Cython would compile to a slow copy of any number of dimensions.

    Only the two starts are checked, so each range must lie within one row of its array.
    """
    if not cython.compiled:
        target[target_start : target_start + count] = source[source_start : source_start + count]
    elif count == 16:  # the usual embedding size: with a constant, the compiler inlines the copy
        memcpy(cython.address(target[target_start]), cython.address(source[source_start]), 16)
    elif count:
        memcpy(cython.address(target[target_start]), cython.address(source[source_start]), count)
    return 0
