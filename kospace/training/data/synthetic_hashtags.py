"""Synthetic segmented hashtags, generated from ordinary text because labelled ones are scarce."""

import itertools
import random
import re
import string
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from kospace.core.lexicon import UNKNOWN_WORD, Lexicon, compute_lexicon_keys
from kospace.training.data.augmentation import (
    WeightedSampler,
    Words,
    add_typo,
    randomize_case,
    sample_long_word_index,
)
from kospace.training.manifest import HashtagKinds

_PHRASE = re.compile(r"[^\W_]+(?: [^\W_]+)*")
_PREFIXED_NAME = re.compile("(?:Ma?c|D[aeiu]|L[ae]|O|Van|Fitz)[A-Z][a-z]+")
_INNER_CAPITAL = re.compile("[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
# Labels separate words from numbers (`jax 09`), except in short codes and ordinals (`mp3`, `21st`).
_NUMBER_EDGE = re.compile(r"(?<=[^\W\d]{3})(?=\d)|(?<=\d)(?=[^\W\d]{3})|(?<=[^\W\d]{2})(?=\d\d)")
_SPAN_LENGTHS = [2] * 8 + [3] * 6 + [4] * 4 + [5] * 2 + [6, 7]
_TYPICAL_FINAL_RATE = 0.08  # the fraction of a content word's occurrences that end a phrase
_TYPO_FRACTION = 0.03


class HashtagGenerator:
    """Generates from one fold. `camel_words` counts words like `YouTube`, but not `ThankYou`."""

    def __init__(
        self,
        text: Sequence[str],
        names: Sequence[str],
        segmentations: Sequence[str],
        foreign_frequencies: dict[str, float],
        camel_words: dict[str, float],
        lexicon: Lexicon,
        rng: random.Random,
    ) -> None:
        def is_single_word(word: str) -> bool:
            return word in camel_words or bool(_PREFIXED_NAME.fullmatch(word))

        def extract_phrases(lines: Sequence[str]) -> list[Words]:
            normalized = re.sub("['’]", "", "\n".join(lines)).replace("-", " ")
            return [
                _NUMBER_EDGE.sub(" ", phrase).split() if not phrase.isalpha() else [phrase]
                for phrase in _PHRASE.findall(normalized)
                if not _INNER_CAPITAL.search(phrase)
                or all(map(is_single_word, filter(_INNER_CAPITAL.search, phrase.split())))
            ]

        self._rng = rng
        phrases = extract_phrases(text)
        self._phrases = [words for words in phrases if len(words) > 1] or [["a"]]
        self._names = extract_phrases(names) or self._phrases
        self._segmentations = list(map(str.split, segmentations)) or self._phrases
        counts = Counter(itertools.chain.from_iterable(phrases))
        final_counts = Counter(words[-1] for words in phrases)
        self._final_rates = {word: (final_counts[word] + 1) / (n + 1) for word, n in counts.items()}
        # Function words such as `the` are rare in hashtags, and are identified by a low final rate.
        content_counts: dict[str, float] = {
            word: count
            for word, count in counts.items()
            if self._final_rates[word] > _TYPICAL_FINAL_RATE / 2 and len(word) > 1
        }
        all_words = sorted({*counts, *itertools.chain.from_iterable(self._names)})
        is_unknown = lexicon.get_word_values(compute_lexicon_keys(all_words)) == UNKNOWN_WORD
        # Longer unknown words are mostly several words with a missing space.
        unknown_counts: dict[str, float] = {
            word: 1 for word in itertools.compress(all_words, is_unknown) if len(word) < 13
        }

        def create_sampler(word_counts: dict[str, float], exponent: float) -> Callable[[], str]:
            return WeightedSampler(word_counts or content_counts, exponent, rng).sample_word

        self._sample_rare_word = create_sampler(content_counts, 0.35)
        self._sample_common_word = create_sampler(content_counts, 0.8)
        self._sample_unknown_word = create_sampler(unknown_counts, 0)
        self._sample_camel_word = create_sampler(camel_words, 0.7)
        self._sample_foreign_word = create_sampler(foreign_frequencies, 0.7)

    def generate_hashtags(self, count: int, kinds: HashtagKinds) -> Iterator[str]:
        """Yield `count` segmented hashtags."""
        rng = self._rng
        generator_by_kind: dict[str, Callable[[], Words]] = {
            "span": self._sample_span,
            "name": self._sample_name,
            "word": lambda: [self._sample_rare_word()],
            "unknown": lambda: [self._sample_unknown_word()],
            "blend": self._generate_blend,
            "acronym": lambda: [self._generate_acronym()],
            "camel": self._generate_camel_phrase,
            "compound": self._generate_compound,
            "variant": self._generate_variant,
            "foreign": lambda: [self._sample_foreign_word() for _ in range(rng.randint(1, 4))],
        }
        weights = dict(kinds)
        for kind in rng.choices(list(weights), list(weights.values()), k=count):
            words = generator_by_kind[kind]()
            if rng.random() < _TYPO_FRACTION:
                words = add_typo(words, rng)
            keeps_case = kind == "camel" and rng.random() < 0.8
            yield " ".join(words) if keeps_case else randomize_case(words, rng)

    def _generate_camel_phrase(self) -> Words:
        word, other = self._sample_camel_word(), self._sample_common_word().capitalize()
        return self._rng.choice([[word], [word], [word, other], [other, word]])

    def _generate_blend(self) -> Words:
        sample_word = self._sample_common_word
        first, second = (max(sample_word(), sample_word(), key=len) for _ in range(2))
        prefix = first[: self._rng.randint(2, 6)]
        # The words are joined at a shared letter if there is one.
        shared_index = second.lower().find(prefix[-1].lower(), 1, -2)
        suffix_start = shared_index + 1 if shared_index > 0 else self._rng.randint(1, 3)
        return [prefix + second[suffix_start:].lower()]

    def _sample_span(self) -> Words:
        """Rejection sampling avoids the spans that end in a function word."""
        rng = self._rng
        for _ in range(5):
            words, length = rng.choice(self._phrases), rng.choice(_SPAN_LENGTHS)
            start = 0 if rng.random() < 0.3 else rng.randint(0, max(len(words) - length, 0))
            words = words[start : start + length]
            if rng.random() * _TYPICAL_FINAL_RATE < self._final_rates.get(words[-1], 1):
                break
        return words

    def _sample_name(self) -> Words:
        words = self._rng.choice(self._names)
        return words if len(words) <= 4 else words[: self._rng.randint(2, 5)]

    def _generate_acronym(self) -> str:
        """The letters follow the distribution of word initials."""
        length = self._rng.choice([2, 3, 3, 3, 4, 4, 4, 5])
        return "".join(self._sample_common_word()[0] for _ in range(length)).upper()

    def _sample_component(self) -> Words:
        selector = self._rng.random()
        if selector < 0.42:
            return [self._sample_common_word()]
        if selector < 0.66:
            return [self._sample_rare_word()]
        if selector < 0.72:
            return [self._sample_unknown_word()]
        if selector < 0.82:
            return self._sample_name()[:2]
        if selector < 0.92:
            return [self._rng.choice(self._rng.choice(self._names))]
        return [self._generate_acronym()]

    def _generate_compound(self) -> Words:
        words, selector = self._sample_component(), self._rng.random()
        if selector < 0.1:
            year = f"20{self._rng.randrange(35):02}"
            return [*words, self._rng.choice([year, year[2:], self._rng.choice(string.digits)])]
        if selector < 0.13:  # `born 2 run`
            words = [*words, self._rng.choice("24")]
        words = words + self._sample_component()
        return words + self._sample_component() if selector > 0.9 else words

    def _generate_variant(self) -> Words:
        words = self._rng.choice(self._segmentations)[:5]
        index = sample_long_word_index(words, self._rng)
        return words[:index] + self._sample_component() + words[index + 1 :]
