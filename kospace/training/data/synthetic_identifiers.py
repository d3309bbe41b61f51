"""Synthetic segmented identifiers, which have more abbreviations than any labelled set of them."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from kospace.training.data.augmentation import WeightedSampler, Words

_WORD_COUNTS = [1] * 5 + [2] * 10 + [3] * 4 + [4]
_SCOPE_PREFIXES = "ppnnmmbsfgkcialdhrtuwx"  # as in `pNext`, `nbytes` and `mCount`
_NUMBERS = ["0", "1", "1", "2", "2", "3", "4", "8", "16", "32", "32", "64", "128", "256"]


class IdentifierGenerator:
    """Combines `abbreviations` with the words of the camel-case identifiers in `segmentations`."""

    def __init__(
        self, segmentations: Sequence[str], abbreviations: Sequence[str], rng: random.Random
    ) -> None:
        identifiers = filter(re.compile("[a-z]+ [A-Z]").match, segmentations)
        counts = Counter(re.findall(r"\b[a-z]{2,}\b", "\n".join(identifiers).lower()))
        self._sample_word = WeightedSampler(dict(counts), 0.6, rng).sample_word
        self._abbreviations, self._rng = abbreviations, rng

    def generate_identifiers(self, count: int) -> Iterator[str]:
        rng = self._rng
        for _ in range(count):
            words = [self._sample_component() for _ in range(rng.choice(_WORD_COUNTS))]
            selector = rng.random()
            if selector < 0.08:
                words.insert(0, rng.choice(_SCOPE_PREFIXES))
            elif selector < 0.15:
                words.insert(rng.choice([1, len(words)]), rng.choice(_NUMBERS))
            yield " ".join(self._apply_naming_style(words))

    def _sample_component(self) -> str:
        rng = self._rng
        selector = rng.random()
        if selector < 0.55 and self._abbreviations:
            return rng.choice(self._abbreviations)
        word = self._sample_word()
        if selector < 0.9:
            return word
        if selector < 0.94:
            return word[: rng.randint(3, 5)]
        if selector < 0.96:
            return (word[0] + re.sub("[aeiou]", "", word[1:]))[:5]
        return "".join(self._sample_word()[0] for _ in range(rng.randint(2, 4))).upper()

    def _apply_naming_style(self, words: Words) -> Words:
        """Without capitals, programmers join at most two words and a prefix or a number."""
        selector = self._rng.random()
        if selector < 0.4:
            return [word.lower() for word in words[:3]]
        if selector < 0.55:
            return [word.upper() for word in words[:3]]
        titled = [word[0].upper() + word[1:] for word in words]
        return titled if selector < 0.75 else [words[0].lower(), *titled[1:]]
