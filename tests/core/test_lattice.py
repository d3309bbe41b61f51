"""The lattice, against a brute-force search of every segmentation."""

import itertools
import random

import numpy as np
import pytest

from kospace.core.characters import to_code_points
from kospace.core.lattice import Lattice
from kospace.core.lexicon import COST_PER_NAT, MAX_WORD_LENGTH, compute_lexicon_keys
from kospace.inference.model import load_english_lexicon

FRAGMENTS = ["a", "no", "the", "re", "Here", "qx", "0", "'", ".", "É"]
SPACE_REWARD, CAPITAL_REWARD = 6 * COST_PER_NAT, 3 * COST_PER_NAT


def list_candidates(size):
    """Return (start, end) for each candidate word, in the lattice's order."""
    return [
        (start, end)
        for start in range(size)
        for end in range(start + 1, min(start + MAX_WORD_LENGTH, size) + 1)
    ]


def compute_path_costs(text, input_spaces, word_costs):
    """Return the cost of each segmentation, by its tuple of boundaries."""
    rewards = [0] + [
        SPACE_REWARD if has_space else CAPITAL_REWARD * (left.islower() and right.isupper())
        for (left, right), has_space in zip(itertools.pairwise(text), input_spaces, strict=False)
    ]
    path_costs = {}
    for spacing in itertools.product([False, True], repeat=len(text) - 1):
        path = (0, *itertools.compress(itertools.count(1), spacing), len(text))
        words = itertools.pairwise(path)
        path_costs[path] = sum(word_costs[start, end] - rewards[start] for start, end in words)
    return path_costs


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("size", [1, 2, 3, 6, 8])
def test_lattice_matches_brute_force_search(size, seed):
    generator = random.Random(seed)
    lattice = Lattice(load_english_lexicon(), capacity=size + 3)

    # The lattice is reused, so each window overwrites a longer or a shorter one.
    for length in (size + 3, size, size + 1):
        text = "".join(generator.choices(FRAGMENTS, k=length))[:length]
        input_spaces = bytes(generator.random() < 0.2 for _ in text)
        lattice.load_window(memoryview(to_code_points(text)), input_spaces)
        candidates = list_candidates(length)
        word_costs = dict(zip(candidates, lattice.costs, strict=False))
        path_costs = compute_path_costs(text, input_spaces, word_costs)
        # Sorted in descending order, so that the cheapest path through each word is kept.
        best_costs = {
            word: path_costs[path]
            for path in sorted(path_costs, key=path_costs.get, reverse=True)
            for word in itertools.pairwise(path)
        }
        for boundary in range(1, length):
            split_cost = min(cost for path, cost in path_costs.items() if boundary in path)
            joined_cost = min(cost for path, cost in path_costs.items() if boundary not in path)
            assert lattice.margins[boundary] == joined_cost - split_cost

            best_words = np.asarray(lattice.best_words)[boundary].tolist()
            for start, word_length, index in best_words:
                assert candidates[index] == (start, start + word_length)
            ending, starting, crossing = (candidates[index] for _, _, index in best_words)
            assert crossing[0] < ending[1] == boundary == starting[0] < crossing[1]
            assert best_costs[ending] == best_costs[starting] == split_cost
            assert best_costs[crossing] == joined_cost


def test_candidates_are_the_substrings_up_to_the_maximum_length():
    text, lexicon = "theInternationalizationof1", load_english_lexicon()
    lattice = Lattice(lexicon, capacity=len(text))
    lattice.load_window(memoryview(to_code_points(text)), bytes(len(text)))
    keys = compute_lexicon_keys([text[start:end] for start, end in list_candidates(len(text))])
    assert np.array_equal(lattice.words.keys[: len(keys)], keys)
    assert np.array_equal(lattice.words.values[: len(keys)], lexicon.get_word_values(keys))


def test_window_above_the_capacity_is_rejected():
    lattice = Lattice(load_english_lexicon(), capacity=3)
    with pytest.raises(IndexError):
        lattice.load_window(memoryview(to_code_points("word")), bytes(4))
