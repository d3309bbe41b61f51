import numpy as np
import pytest

from kospace.core.lexicon import UNKNOWN_WORD, compute_lexicon_keys
from kospace.inference.model import load_english_lexicon
from kospace.inference.storage import load_vocabulary, save_vocabulary
from kospace.training.lexicon.perfect_hash import build_perfect_hash


@pytest.mark.parametrize("count", [0, 1, 7, pytest.param(20_000, marks=pytest.mark.slow)])
def test_perfect_hash_returns_stored_values_only(count):
    keys = compute_lexicon_keys([f"word{chr(0x4E00 + index)}s" for index in range(count + 500)])
    values = (np.arange(count) % UNKNOWN_WORD).astype(np.uint32)
    actual = build_perfect_hash(keys[:count]).create_table(values).get_values(keys, UNKNOWN_WORD)
    assert actual.tolist() == [*values, *[UNKNOWN_WORD] * 500]


def test_lexicon_is_memory_mapped_and_ignores_case_and_accents(tmp_path):
    save_vocabulary(load_english_lexicon(), tmp_path)
    copy = load_vocabulary(tmp_path / "lexicon.npy")
    assert not copy.words.entries.flags.owndata
    the, cafe, accented, unknown = copy.get_log_probabilities(["the", "cafe", "CAFÉ", "qzxjvkq"])
    assert the > cafe == accented > unknown
