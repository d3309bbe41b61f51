"""Splitting long lines into overlapping windows, and merging the windows' predictions.

A batch holds windows of one length, so the network never reads padding, and no prediction depends
on the rest of its batch.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cython
import numpy as np

from kospace.array_types import Flags, Floats, Indices
from kospace.core.buffers import ZERO_INDEX

_as_view = np.asarray if cython.compiled else memoryview


@dataclass(frozen=True)
class Windowing:
    size: int = 100
    overlap: int = 30
    fixed_stride: bool = False  # as in Cho et al.: full windows from the left; the later one wins

    def __post_init__(self) -> None:
        are_integers = isinstance(self.size, int) and isinstance(self.overlap, int)
        if not are_integers or not 0 <= self.overlap < self.size:
            raise ValueError(
                "windowing needs integers with 0 <= overlap < size; "
                f"received size={self.size}, overlap={self.overlap}"
            )


class Windows(NamedTuple):
    starts: Indices
    sizes: Indices
    window_boundaries: Indices  # window `i` outputs the gaps from boundary `i` to boundary `i + 1`


class Batch(NamedTuple):
    """Windows of one length, a row each."""

    positions: Indices  # indices into the characters of the whole text
    output_mask: Flags  # the gaps that lie further from an edge here than in any other window


class WindowPlan:
    """Covers each line with the fewest equal windows: 120 characters make two windows of 75.

    `starts`, `sizes` and `boundaries` are the fields of `Windows`.
    """

    def load_lines(self, line_ends: cython.Py_ssize_t[::1], windowing: Windowing) -> None:
        total: cython.Py_ssize_t = line_ends[len(line_ends) - 1] if len(line_ends) else 0
        max_size: cython.Py_ssize_t = windowing.size
        overlap: cython.Py_ssize_t = windowing.overlap
        has_fixed_stride: cython.bint = windowing.fixed_stride
        stride: cython.Py_ssize_t = max_size - overlap
        capacity: cython.Py_ssize_t = len(line_ends) + total // stride + 1
        storage: cython.Py_ssize_t[::1] = ZERO_INDEX * (3 * capacity)
        self.starts, self.sizes = storage[:capacity], storage[capacity : 2 * capacity]
        self.boundaries = storage[2 * capacity :]

        count: cython.Py_ssize_t = 0
        line_start: cython.Py_ssize_t = 0
        previous_end: cython.Py_ssize_t = 0
        line: cython.Py_ssize_t
        index: cython.Py_ssize_t
        start: cython.Py_ssize_t
        size: cython.Py_ssize_t
        for line in range(len(line_ends)):
            length: cython.Py_ssize_t = line_ends[line] - line_start
            advance: cython.Py_ssize_t = max(length - overlap, 1)
            window_count: cython.Py_ssize_t = (advance + stride - 1) // stride
            for index in range(window_count):
                if has_fixed_stride:
                    start = line_start + index * stride
                    size = min(line_ends[line] - start, max_size)
                    self.boundaries[count] = start
                else:
                    size = min(overlap + (advance + window_count - 1) // window_count, length)
                    start = line_start + index * (length - size) // max(window_count - 1, 1)
                    self.boundaries[count] = (previous_end + start) // 2  # mid-overlap
                self.starts[count], self.sizes[count] = start, size
                previous_end = start + size
                count += 1
            line_start = line_ends[line]
        self.boundaries[count] = total
        self.starts, self.sizes = self.starts[:count], self.sizes[:count]
        self.boundaries = self.boundaries[: count + 1]


def compute_windows(line_ends: Indices, windowing: Windowing) -> Windows:
    plan: WindowPlan = WindowPlan()
    plan.load_lines(_as_view(np.array(line_ends, np.intp)), windowing)
    views = [plan.starts, plan.sizes, plan.boundaries]
    return Windows(*[np.asarray(view).view(np.intp) for view in views])


def batch_windows(
    line_ends: Indices, windowing: Windowing, batch_characters: int
) -> Iterator[Batch]:
    """Yield every window, shortest first, in batches of about `batch_characters` or fewer."""
    windows = compute_windows(line_ends, windowing)
    order, counts = windows.sizes.argsort(kind="stable"), np.bincount(windows.sizes)
    start = 0
    for size in counts.nonzero()[0].tolist():
        count = int(counts[size])
        batch_size = max(batch_characters // size, 1)
        batch_count = (count + batch_size - 1) // batch_size
        for index in range(batch_count):
            first, end = count * index // batch_count, count * (index + 1) // batch_count
            yield _create_batch(windows, order[start + first : start + end], size)
        start += count


def _create_batch(windows: Windows, selection: Indices, size: cython.Py_ssize_t) -> Batch:
    shape = len(selection), size
    batch = Batch(np.empty(shape, np.intp), np.empty(shape, bool))
    positions: cython.Py_ssize_t[:, ::1] = _as_view(batch.positions)
    output_mask: cython.uchar[:, ::1] = _as_view(batch.output_mask)
    selected: cython.const[cython.Py_ssize_t][:] = _as_view(selection)
    starts: cython.const[cython.Py_ssize_t][:] = _as_view(windows.starts)
    boundaries: cython.const[cython.Py_ssize_t][:] = _as_view(windows.window_boundaries)
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    with cython.nogil:
        for row in range(selected.shape[0]):
            window: cython.Py_ssize_t = selected[row]
            for column in range(size):
                position: cython.Py_ssize_t = starts[window] + column
                positions[row, column] = position
                output_mask[row, column] = boundaries[window] <= position < boundaries[window + 1]
    return batch


def predict_lines(
    predict_batch: Callable[[Indices], Floats],
    line_ends: Indices,
    windowing: Windowing,
    batch_characters: int,
) -> Floats:
    """Return one value per gap. `predict_batch` maps the positions of a batch to their values."""
    values = np.empty(line_ends[len(line_ends) - 1] if len(line_ends) else 0, np.float32)
    for positions, output_mask in batch_windows(line_ends, windowing, batch_characters):
        values[positions[output_mask]] = predict_batch(positions)[output_mask]
    return values
