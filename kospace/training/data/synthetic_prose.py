"""Edited English sentences, rewritten to resemble text from OCR, PDF extraction and typists.

A generated line is correctly spaced, and has `STRAY_SPACE` wherever its input has an extra space.
"""

import itertools
import random
import re
import string
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from kospace.training.data.augmentation import STRAY_SPACE, WeightedSampler, Words
from kospace.training.data.synthetic_formulas import FormulaGenerator
from kospace.training.lexicon.lexicon_builder import WordFrequencies
from kospace.training.manifest import ProseKinds

_LETTERS = re.compile("[A-Za-z]+")
_LONG_WORD = re.compile(r"\b[A-Za-z][a-z]{3,}\b")
_INNER_NAME = re.compile(r"(?<= )[A-Z][a-z]{3,}\b")
_SUBJECT = re.compile(r"(?:[A-Z]\S*+ ){0,3}?[A-Z]\S*+(?= (?:is|was) )")
_MONTHS = [
    *["January", "February", "March", "April", "May", "June", "July", "August", "September"],
    *["October", "November", "December"],
]
_SYLLABLE_END = re.compile("(?<=.[aeiouy])(?=[^aeiouy][aeiouy].)|(?<=.[^aeiouy])(?=[^aeiouyh]..)")
_INNER_HYPHEN = re.compile("(?<=[a-z]-)(?=[A-Za-z])")
_COMMON_WORD_COUNT = 20_000  # the words after these in a frequency list are rare
_MAX_RARE_WORD_LENGTH = 18
_PREFIXES = """
    anti auto bi bio co counter cross de dis electro extra geo hetero hydro hyper hypo in infra
    inter intra iso macro magneto meta micro mid mis mono multi nano neo neuro non out over para
    photo poly post pre proto pseudo quasi re re semi sub super thermo trans tri ultra un un under
"""
_SUFFIXES = """
    able ability age al ally an ance ant ary ate dom ed ee er ers ery es ess ful hood ia ian ic
    ify ine ing ion ish ism ist ite ity ive ization ize less let like ly ment ness oid on or ors
    ous ship some ward wise y
"""
_GENUS_ENDINGS = "a ia us is um es on ella ina ops ium oides odes ea ula optera ophora"
_SPECIES_ENDINGS = "a us is um i ii ae ata atus ensis ensis ica icus alis ella ana osa oides ifera"
_OCR_CONFUSIONS = {
    **{"a": ["o", "s", "~"], "b": ["h", "1)"], "c": ["e", "(:", "o"], "d": ["(l", "cl", "el"]},
    **{"e": ["c", "o", "(~"], "f": ["t", "l'"], "h": ["b", "li", "t~"], "i": ["l", "1", "J", ":"]},
    **{"l": ["1", "I", "]", "t"], "m": ["rn", "in", "nl"], "n": ["u", "r~", "ll", "II"]},
    **{"o": ["e", "0", "()"], "r": ["t", "r'", "n"], "t": ["l", "L", "l;"], "u": ["n", "tl"]},
}
_OCR_NOISE = ["~", "?", "\\", ".", ",", "'", "", "", ""]
_CITATION_FORMATS = [
    "{authors}. {year}. {title}. In Proceedings of the {venue}, pages {pages}, {name}.",
    "{authors}. {year}. {title}. {venue}, {number}({digit}):{pages}.",
    "{authors} ({year}). {title}. {venue} {number}, {pages}.",
    "{authors}, {journal} {number}, {page} ({year}).",
    "{authors}, {journal} {number} ({year}) {page}.",
    "{authors}",
    "{title} ({name} et al., {year}; {name} and {name}, {year}).",
    "{name} et al. ({year}) {title}.",
    "{digit}.{digit} {title}",
    "{digit} {title}",
]


class ProseGenerator:
    """Generates from the `sentences` and `names` of one fold, whose lexicon has not counted them.

    A sentence that occurs several times in `sentences` is sampled that much more often.
    """

    def __init__(
        self,
        sentences: Sequence[str],
        names: Sequence[str],
        frequencies: WordFrequencies,
        rng: random.Random,
    ) -> None:
        self._rng, self._sentences = rng, sentences
        self._formulas = FormulaGenerator(rng)
        word_counts = Counter(_LONG_WORD.findall("\n".join(dict.fromkeys(sentences))))
        listed = list(filter(_LONG_WORD.fullmatch, frequencies.native))
        self._common_words = {*listed[:_COMMON_WORD_COUNT]}
        self._short_words = {
            word for word in itertools.islice(frequencies.native, 5000) if len(word) > 1
        }

        def select_rare(words: Sequence[str] | Counter[str]) -> list[str]:
            return [
                word
                for word in dict.fromkeys(words)
                if word.lower() not in self._common_words and len(word) <= _MAX_RARE_WORD_LENGTH
            ] or ["lexeme"]

        self._rare_words = select_rare([word for word in word_counts if word.islower()])
        self._listed_words = select_rare(listed[: 6 * _COMMON_WORD_COUNT])
        self._foreign_words = select_rare(list(filter(str.isalpha, frequencies.foreign)))
        self._names = select_rare([word for word in " ".join(names).split() if word.istitle()])
        stem_counts: dict[str, float] = {
            word: count for word, count in word_counts.items() if word.islower() and len(word) < 10
        }
        self._sample_stem = WeightedSampler(stem_counts, 0.5, rng).sample_word

    def generate_lines(self, count: int, kinds: ProseKinds) -> Iterator[str]:
        """Yield `count` lines, or none if there are no sentences."""
        rewriter_by_kind: dict[str, Callable[[str], str]] = {
            "typos": self._add_typos,
            "misread": self._add_ocr_errors,
            "hyphenated": self._add_hyphens,
            "split": self._split_at_words,
            "rare": self._add_rare_words,
            "names": self._add_rare_names,
            "title": lambda _: self._generate_title(),
            "formula": self._formulas.insert_formulas,
            "citation": self._generate_citation,
        }
        rng, weights = self._rng, dict(kinds)
        for kind in rng.choices(list(weights), list(weights.values()), k=count):
            if self._sentences:
                yield rewriter_by_kind[kind](rng.choice(self._sentences))

    def _replace_some(
        self, pattern: re.Pattern[str], rewrite: Callable[[str], str], line: str, rate: float
    ) -> str:
        """Apply `rewrite` to each match of `pattern` in `line` with the probability `rate`."""
        sample = self._rng.random
        return pattern.sub(lambda match: rewrite(match[0]) if sample() < rate else match[0], line)

    def _add_typos(self, line: str) -> str:
        if self._rng.random() < 0.2:
            line = self._add_rare_names(line)
        return self._replace_some(_LETTERS, self._mistype_word, line, self._rng.uniform(0.04, 0.22))

    def _mistype_word(self, word: str) -> str:
        """Insert, delete, substitute or transpose one letter. The word may be short."""
        rng = self._rng
        index, selector = rng.randrange(len(word)), rng.random()
        letter = rng.choice("aeiousnrtdh" if rng.random() < 0.5 else string.ascii_lowercase)
        if selector < 0.27 or len(word) == 1:
            index = rng.randint(word[0].isupper(), len(word))
            if index and rng.random() < 0.3:
                letter = word[index - 1].lower()
            return word[:index] + letter + word[index:]
        if selector < 0.55:
            return word[:index] + word[index + 1 :]
        if selector < 0.82:
            return word[:index] + letter + word[index + 1 :]
        index = min(index, len(word) - 2)
        return word[:index] + word[index + 1] + word[index] + word[index + 2 :]

    def _add_ocr_errors(self, line: str) -> str:
        line = self._add_hyphens(line) if self._rng.random() < 0.3 else line
        return self._replace_some(
            _LONG_WORD, self._misread_word, line, self._rng.uniform(0.05, 0.3)
        )

    def _misread_word(self, word: str) -> str:
        rng, letters = self._rng, list(word)
        if rng.random() < 0.15:  # a letter that repeats the previous word's last one is often lost
            return word[1:]
        for index in rng.sample(range(len(word)), rng.choice([1, 1, 1, 2, 2, 3])):
            confusions = _OCR_CONFUSIONS.get(word[index]) if rng.random() < 0.7 else None
            letters[index] = rng.choice(confusions or _OCR_NOISE)
        return "".join(letters)

    def _add_hyphens(self, line: str) -> str:
        """Hyphenate words as at a line end, whose line break may have become a space."""
        stray_rate = self._rng.choice([0, 0.3, 1])

        def sample_line_break(_: str = "") -> str:
            return STRAY_SPACE * (self._rng.random() < stray_rate)

        def hyphenate_word(word: str) -> str:
            if not (ends := [match.start() for match in _SYLLABLE_END.finditer(word)]):
                return word
            end = self._rng.choice(ends)
            return f"{word[:end]}-{sample_line_break()}{word[end:]}"

        line = self._replace_some(_INNER_HYPHEN, sample_line_break, line, 0.5)
        return self._replace_some(_LONG_WORD, hyphenate_word, line, 0.12)

    def _split_at_words(self, line: str) -> str:
        """Split a word into two words (`with out`), which random noise seldom does."""
        offsets = [
            match.start() + index
            for match in _LONG_WORD.finditer(line)
            for word in [match[0].lower()]
            for index in range(2, len(word) - 1)
            if word[:index] in self._short_words
            and (word[index:] in self._short_words or word[index:] in self._common_words)
        ]
        for offset in sorted(self._rng.sample(offsets, min(len(offsets), 2)), reverse=True):
            line = line[:offset] + STRAY_SPACE + line[offset:]
        return line

    def _add_rare_words(self, line: str) -> str:
        def replace_word(word: str) -> str:
            return self._sample_rare_name() if word.istitle() else self._sample_rare_word()

        return self._replace_some(_LONG_WORD, replace_word, line, 0.2)

    def _add_rare_names(self, line: str) -> str:
        """Replace names by unknown ones. The subject may get the dates of an encyclopedia entry."""
        line = self._replace_some(_INNER_NAME, lambda _: self._sample_rare_name(), line, 0.5)
        if not (subject := _SUBJECT.match(line)):
            return line
        rng, rest = self._rng, line[subject.end() :]
        if rng.random() < 0.6:
            return self._generate_title() + rest
        day_format = rng.choice(["{day} {month} {year}", "{month} {day}, {year}", "{year}"])
        birth, death = (
            day_format.format(day=rng.randint(1, 28), month=rng.choice(_MONTHS), year=year)
            for year in sorted(rng.sample(range(1500, 2030), 2))
        )
        dash = " – " if " " in day_format else "–"
        dates = rng.choice([f"born {birth}", birth + dash + death])
        return f"{rng.choice(self._names)} {self._sample_rare_name()} ({dates}){rest}"

    def _sample_rare_word(self) -> str:
        rng = self._rng
        selector = rng.random()
        if selector < 0.3:
            return rng.choice(self._rare_words)
        if selector < 0.55:
            return rng.choice(self._listed_words)
        if selector < 0.68:
            return rng.choice(_PREFIXES.split()) + self._sample_stem()
        if selector < 0.82:
            stem, suffix = self._sample_stem(), rng.choice(_SUFFIXES.split())
            return (stem.removesuffix("e") if suffix[0] in "aeiouy" else stem) + suffix
        if selector < 0.87:
            return rng.choice(self._foreign_words)
        return self._splice_words(self._rare_words)

    def _sample_rare_name(self) -> str:
        rng = self._rng
        selector = rng.random()
        if selector < 0.4:
            return rng.choice(self._names)
        if selector < 0.7:
            return self._splice_words(self._names).capitalize()
        if selector < 0.85:
            return self._splice_words(self._foreign_words).capitalize()
        return self._sample_rare_word().capitalize()

    def _splice_words(self, words: Words) -> str:
        """Return an unknown word with a plausible spelling, from two that share a letter."""
        first, second = self._rng.choices(words, k=2)
        prefix = first[: self._rng.randint(len(first) // 2, len(first)) + 1]
        shared_index = second.find(prefix[-1], 1, -1)
        return (
            (prefix + second[shared_index + 1 :])[:_MAX_RARE_WORD_LENGTH]
            if shared_index > 0
            else first
        )

    def _generate_title(self) -> str:
        """A line of one word has no space, but is not run-together text."""
        selector, name = self._rng.random(), self._sample_rare_name()
        if selector < 0.4:
            return name
        if selector < 0.65:  # a species
            genus, species = map(self._generate_latin_word, (_GENUS_ENDINGS, _SPECIES_ENDINGS))
            return f"{genus.capitalize()} {species}"
        if selector < 0.72:
            return f"{name} {self._sample_stem()}"
        return name + self._rng.choice([" ", " ", " ", ", ", "-"]) + self._sample_rare_name()

    def _generate_latin_word(self, endings: str) -> str:
        stem = self._splice_words(self._rare_words)[: self._rng.randint(4, 9)].rstrip("aeiouy")
        return stem + self._rng.choice(endings.split())

    def _generate_citation(self, line: str) -> str:
        rng = self._rng
        words = _LETTERS.findall(line) or ["a"]
        is_surname_first, separator = rng.random() < 0.3, rng.choice([" ", " ", ""])

        def generate_author() -> str:
            letters = rng.choices(string.ascii_uppercase, k=rng.choice([1, 1, 2]))
            initials = separator.join(f"{letter}." for letter in letters)
            surname = rng.choice(self._names)
            if is_surname_first:
                return f"{surname}, {initials}"
            return f"{initials if rng.random() < 0.7 else rng.choice(self._names)} {surname}"

        def generate_field(match: re.Match[str]) -> str:
            page = rng.randint(1, 1500)
            match match[1]:
                case "authors":
                    *others, last = (generate_author() for _ in range(rng.randint(1, 4)))
                    return ", ".join(others) + rng.choice([", and ", " and "]) * bool(others) + last
                case "title":
                    title = " ".join(words[: rng.randint(2, 9)])
                    return title.title() if rng.random() < 0.4 else title
                case "venue":
                    return " ".join(words[-rng.randint(2, 5) :]).title()
                case "journal":
                    return " ".join(f"{word[: rng.randint(3, 5)].title()}." for word in words[-2:])
                case "name":
                    return rng.choice(self._names)
                case "pages":
                    return f"{page}{rng.choice('-–')}{page + rng.randint(1, 30)}"
            ranges = {"year": (1950, 2030), "number": (1, 99), "digit": (1, 9), "page": (1, 1500)}
            return str(rng.randint(*ranges[match[1]]))

        return re.sub(r"\{(\w+)\}", generate_field, rng.choice(_CITATION_FORMATS)).replace(
            "..", "."
        )
