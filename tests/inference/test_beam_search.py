import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kospace.inference.beam_search import get_tag_set


@given(st.sampled_from(["BE", "BEMS"]), st.integers(1, 9), st.integers(0, 10**6))
def test_beam_search_agrees_with_exhaustive_search(name, gap_count, seed):
    tag_set = get_tag_set(name)
    scores = np.random.default_rng(seed).normal(size=(3, gap_count, len(tag_set.successors)))
    spacings = list(itertools.product([0, 1], repeat=gap_count))
    spaces = np.pad(spacings, [[0, 0], [1, 1]], constant_values=1)
    paths = tag_set.label_by_spaces[4 * spaces[:, :-2] + 2 * spaces[:, 1:-1] + spaces[:, 2:]]
    expected = paths[scores[:, np.arange(gap_count), paths].sum(axis=2).argmax(axis=1)]
    assert (tag_set.decode_labels(scores, beam_width=2 ** (gap_count + 1)) == expected).all()
    actual = tag_set.decode_labels(scores)
    assert all(path in paths.tolist() for path in actual.tolist())
    assert gap_count > 3 or (actual == expected).all()
