"""Data augmentation: weighted sampling, misspelling, case changes, and unusual words in prose."""

import itertools
import random
import re
import string
from collections.abc import Callable, Iterator, Sequence

type Words = list[str]

STRAY_SPACE = "\ufdd0"  # a noncharacter; in a synthetic line, a space that only the input has

_OTHER_SCRIPTS = [range(0xAC00, 0xD7A4)] * 3 + [range(0x4E00, 0x9FA6), range(0x430, 0x450)]
_SAMPLE_BATCH_SIZE = 4096


class WeightedSampler:
    """Samples words in proportion to `count ** exponent`. Below 1, it favours rare words."""

    def __init__(self, counts: dict[str, float], exponent: float, rng: random.Random) -> None:
        words = list(counts) or ["a"]
        totals = list(itertools.accumulate(counts.get(word, 1) ** exponent for word in words))
        batches = iter(lambda: rng.choices(words, cum_weights=totals, k=_SAMPLE_BATCH_SIZE), None)
        self.sample_word: Callable[[], str] = itertools.chain.from_iterable(batches).__next__


def augment_lines(
    lines: Sequence[str],
    segmentations: Sequence[str],
    foreign_frequencies: dict[str, float],
    rng: random.Random,
) -> Iterator[str]:
    """Give each line a typo, an identifier, a word in another script, or only foreign words.

    The identifiers are the camel-case hashtags among `segmentations`.
    """
    identifiers = [
        text.replace(" ", "") for text in segmentations if re.match("[a-z]+ [A-Z]", text)
    ]
    foreign_sampler = WeightedSampler(foreign_frequencies, 0.7, rng)

    def sample_foreign_word(match: re.Match[str]) -> str:
        word = foreign_sampler.sample_word()
        return word.title() if match[0].istitle() else word

    for line in lines:
        words, selector = line.split(), rng.random()
        index = rng.randrange(len(words))
        if selector < 0.2 and identifiers:
            name = rng.choice(identifiers)
            class_name = name[0].upper() + name[1:]
            words[index] = rng.choice([name, name, f"{name}()", class_name, class_name])
        elif selector < 0.3:
            word = "".join(map(chr, rng.choices(rng.choice(_OTHER_SCRIPTS), k=rng.randint(1, 5))))
            words[index] = re.sub(r"\w+", word, words[index], count=1)
        elif selector < 0.5 and foreign_frequencies:
            words = re.sub(r"[^\W\d]+", sample_foreign_word, line).split()
        elif selector < 0.7 and identifiers:
            words = [rng.choice(identifiers)]
        else:
            words = add_typo(add_typo(words, rng), rng)
        yield " ".join(words)


def sample_long_word_index(words: Words, rng: random.Random) -> int:
    """Return the longer of two random words, so that `is` and `the` are seldom selected."""
    return max(rng.choices(range(len(words)), k=2), key=lambda index: len(words[index]))


def add_typo(words: Words, rng: random.Random) -> Words:
    """Delete, transpose, repeat or substitute a letter in one of the longer words."""
    index = sample_long_word_index(words, rng)
    word = words[index]
    if len(word) < 4 or not word.isalpha():
        return words
    offset = rng.randrange(1, len(word))
    letter, following = word[offset], word[offset + 1 : offset + 2]
    substitute = rng.choice("aeiouy" if letter in "aeiouy" else string.ascii_lowercase)
    typos = [following, following + letter, letter * rng.choice([2, 2, 3, 4]) + following]
    typo = rng.choice([*typos, substitute + following if letter.islower() else following])
    return [*words[:index], word[:offset] + typo + word[offset + 2 :], *words[index + 1 :]]


def randomize_case(words: Words, rng: random.Random) -> str:
    """Join `words` in one of the capitalization styles of real hashtags."""
    selector = rng.random()
    if selector < 0.62:
        return " ".join(words).lower()
    if selector < 0.66:
        return " ".join(words).upper()
    if selector < 0.70:
        return " ".join(words).capitalize()
    if selector < 0.78:
        return " ".join(words)
    titled = [word[0].upper() + word[1:] if word.islower() else word for word in words]
    if selector < 0.82:
        titled[0] = words[0].lower()
    elif selector < 0.86:  # `LordoftheRings`
        titled[1:] = [word.lower() if len(word) < 4 else word for word in titled[1:]]
    elif selector < 0.88:
        index = rng.randrange(len(words))
        titled[index] = words[index].upper()
    return " ".join(titled)
