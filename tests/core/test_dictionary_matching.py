import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kospace
from kospace.core import dictionary_matching
from kospace.core.dictionary_matching import PatternIndex

NESTED_ENTRIES = ["나" * length for length in range(2, 200)]
# U+ACAC and U+00AC also match the bytes of `가가` at an odd offset.
patterns_strategy = st.sets(st.text("가\uacac\xac", min_size=2, max_size=9), max_size=30)


@pytest.mark.slow
@given(patterns_strategy, st.text("가\uacac\xac", max_size=40), st.integers(2, 12))
def test_batches_hold_every_match_in_descending_length(entries, text, depth):
    text = "가" * depth + text
    entries |= {text[:length] for length in range(2, depth + 3)}
    patterns = sorted(entry.encode("utf-16-le") for entry in entries)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dictionary_matching, "_MIN_BATCH_SIZE", 0)
        index = PatternIndex(patterns)
        longest = index.find_longest(text.encode("utf-16-le"))
        batches = list(index.iter_batches(longest, lambda rest: np.ones(len(rest.ends), bool)))
    actual = [
        (patterns[pattern].decode("utf-16-le"), start, end)
        for batch in batches
        for pattern, start, end in sorted(zip(*batch, strict=True), key=lambda row: row[1] - row[2])
    ]
    assert sorted(actual) == sorted(
        (entry, start, start + len(entry))
        for entry in entries
        for start in range(len(text))
        if text.startswith(entry, start)
    )
    lengths = [len(entry) for entry, _, _ in actual]
    assert lengths == sorted(lengths, reverse=True)


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(["나" * 7, "나는", "밥을", " ", "\n", "12"]), max_size=20),
    st.booleans(),
)
def test_result_is_independent_of_batch_size(fragments, fix):
    spacer, text = kospace.Spacer(fix=fix, dictionary=NESTED_ENTRIES[:20]), "".join(fragments)
    expected = spacer.probabilities(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dictionary_matching, "_MIN_BATCH_SIZE", 0)
        assert spacer.probabilities(text) == expected


@pytest.mark.slow
def test_memory_does_not_grow_with_nested_entries():
    spacer, text = kospace.Spacer(dictionary=NESTED_ENTRIES), "나" * 20_000
    spacer.space("나나")
    tracemalloc.start()
    try:
        assert spacer.space(text).replace(" ", "") == text
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 1500 * len(text)
