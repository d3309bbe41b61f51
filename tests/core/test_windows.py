import random

import numpy as np
import pytest

from kospace.core.windows import Windowing, batch_windows, compute_windows, predict_lines

BATCH_CHARACTERS = 500


@pytest.mark.parametrize("fixed_stride", [False, True])
@pytest.mark.parametrize(("size", "overlap"), [(100, 30), (7, 0), (7, 3), (7, 6), (1, 0)])
def test_each_gap_is_output_by_one_window_of_its_line(size, overlap, fixed_stride):
    windowing = Windowing(size, overlap, fixed_stride)
    lengths = np.array(random.Random(0).sample(range(1, 3 * size + 3), 3 * size + 2), np.intp)
    line_ends = lengths.cumsum()
    line_indices = np.arange(len(lengths)).repeat(lengths)
    outputs = []
    for positions, output_mask in batch_windows(line_ends, windowing, BATCH_CHARACTERS):
        assert positions.shape[1] <= size
        assert (np.diff(positions) == 1).all()
        assert np.array_equal(line_indices[positions[:, 0]], line_indices[positions[:, -1]])
        outputs += positions[output_mask].tolist()
        if not fixed_stride:  # an output gap has half the overlap as context on each side
            is_first = np.isin(positions[:, 0], line_ends - lengths)
            is_last = np.isin(positions[:, -1] + 1, line_ends)
            assert not output_mask[~is_first, : overlap // 2].any()
            assert not output_mask[~is_last, ::-1][:, : overlap // 2].any()
    expected = list(range(lengths.sum()))
    assert sorted(outputs) == expected
    assert predict_lines(np.float32, line_ends, windowing, BATCH_CHARACTERS).tolist() == expected


@pytest.mark.parametrize(
    ("fixed_stride", "expected"),
    [(False, [[0, 45], [75, 75], [0, 60, 120]]), (True, [[0, 70], [100, 50], [0, 70, 120]])],
)
def test_starts_sizes_and_boundaries_of_a_long_line(fixed_stride, expected):
    windows = compute_windows(np.array([120], np.intp), Windowing(100, 30, fixed_stride))
    assert [field.tolist() for field in windows] == expected


def test_no_lines_give_no_batches():
    line_ends = np.array([], np.intp)
    assert list(batch_windows(line_ends, Windowing(), BATCH_CHARACTERS)) == []
    assert predict_lines(np.float32, line_ends, Windowing(), BATCH_CHARACTERS).size == 0
