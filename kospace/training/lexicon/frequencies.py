"""Word frequencies from wordfreq, in Latin letters."""

import itertools
import re
import unicodedata
from collections import defaultdict

from kospace.errors import KospaceError
from kospace.training.lexicon.lexicon_builder import WordFrequencies
from kospace.training.manifest import LexiconSettings

_PLAIN_WORD = re.compile(r"[^\W_]+(?:'[^\W\d_]+)*")
_INDIC = {"hi", "bn"}
_MIN_MISSPELLED_LENGTH = 5
_MISSPELLING_RATE = 0.0005  # of each misspelling, relative to its word

# Unicode names an Indic letter by its sound. These have another informal romanization.
_COMMON_SPELLINGS = {
    **{"TT": "T", "TTH": "TH", "DD": "D", "DDH": "DH", "NN": "N", "NNN": "N", "NY": "N", "NG": "N"},
    **{"C": "CH", "CH": "CHH", "SS": "SH", "LL": "L", "LLL": "L", "RR": "R", "YY": "Y"},
    **{"VOCALIC R": "RI", "CANDRA O": "O", "CANDRA E": "E", "KHANDA T": "T"},
}
_WITH_NUKTA = {"J": "Z", "PH": "F", "K": "Q"}


def read_word_frequencies(settings: LexiconSettings) -> WordFrequencies:
    native: dict[str, float] = defaultdict(float)
    foreign: dict[str, float] = defaultdict(float)
    if settings.language:
        for word, probability in _read_wordfreq_list(settings.language).items():
            native[word] += probability
            if "'" in word:  # hashtags have no apostrophes
                native[word.replace("'", "")] += probability / 2
    for language in settings.foreign_languages:
        most_frequent = itertools.islice(
            _read_wordfreq_list(language).items(), settings.max_foreign_words
        )
        for word, probability in most_frequent:
            for spelling in romanize_word(word) if language in _INDIC else [word]:
                foreign[spelling] = max(foreign[spelling], probability)
    native, foreign = (
        {word: frequency for word, frequency in frequencies.items() if _PLAIN_WORD.fullmatch(word)}
        for frequencies in (native, foreign)
    )
    return WordFrequencies(
        native, foreign, list_misspellings(native, settings.misspelled_word_count)
    )


def list_misspellings(frequencies: dict[str, float], word_count: int) -> dict[str, float]:
    """Drop, double or transpose an inner letter of each long word among the first `word_count`.

    The lattice matches words exactly, so without these it would cover a misspelling with fragments.
    """
    misspellings: dict[str, float] = defaultdict(float)
    for word, probability in itertools.islice(frequencies.items(), word_count):
        if len(word) < _MIN_MISSPELLED_LENGTH or not word.isalpha():
            continue
        for index in range(1, len(word) - 1):
            letter, following = word[index], word[index + 1]
            for typo in (following, following + letter, 2 * letter + following):
                misspelling = word[:index] + typo + word[index + 2 :]
                if misspelling not in frequencies:
                    misspellings[misspelling] += _MISSPELLING_RATE * probability
    return dict(misspellings)


def _read_wordfreq_list(language: str) -> dict[str, float]:
    import wordfreq

    if language not in wordfreq.available_languages():
        raise KospaceError(f"a [lexicon] language must have a wordfreq list; received {language!r}")
    return dict(wordfreq.get_frequency_dict(language))


def romanize_word(word: str) -> list[str]:
    """Return informal Latin spellings of Hindi or Bengali: `सरकार` -> `sarkar`, `sarkaar`."""
    sounds: list[str] = []  # a consonant's inherent vowel is a lower-case `a`
    for character in word:
        _, is_letter, name = (
            unicodedata.name(character, " ").partition(" ")[2].rpartition("LETTER ")
        )
        if not is_letter and sounds and sounds[-1] == "a" and re.search("VOWEL|VIRAMA", name):
            sounds.pop()
        if is_letter and name[0] not in "AEIOU" and name.endswith("A"):
            sounds += [_COMMON_SPELLINGS.get(name[:-1], name[:-1]), "a"]
        elif is_letter or name.startswith("VOWEL SIGN "):
            vowel = name.removeprefix("VOWEL SIGN ")
            sounds.append(_COMMON_SPELLINGS.get(vowel, vowel))
        elif name == "SIGN NUKTA" and len(sounds) > 1:
            sounds[-2] = _WITH_NUKTA.get(sounds[-2], sounds[-2])
        elif name in ("SIGN ANUSVARA", "SIGN CANDRABINDU"):
            sounds.append("N")
        elif name != "SIGN VIRAMA":
            return []
    # The inherent vowel is silent at the end (except as in `mishra`), and between full syllables.
    pattern = "".join(
        "a" if sound == "a" else "A" if sound[0] in "AEIOU" else "C" for sound in sounds
    )
    reversed_pattern = re.sub(
        "^a(?=C[Aa])" if sounds[-2:-1] in (["R"], ["Y"]) else "^a(?=C.)", "-", pattern[::-1]
    )
    while (
        reduced := re.sub("(?<=[Aa]C)a(?=C[Aa])", "-", reversed_pattern, count=1)
    ) != reversed_pattern:
        reversed_pattern = reduced
    spelling = "".join(
        sound for sound, mark in zip(sounds, reversed_pattern[::-1], strict=True) if mark != "-"
    ).lower()
    spelling = re.sub("n(?=[bp])", "m", spelling)
    short = re.sub(r"([aiu])\1", r"\1", spelling)
    long = re.sub("(aa|ii|uu)$", lambda vowel: vowel[0][0], spelling)
    long = long.replace("ii", "ee").replace("uu", "oo")
    return list(dict.fromkeys([short, long, long.replace("aa", "a"), short.replace("v", "w")]))
