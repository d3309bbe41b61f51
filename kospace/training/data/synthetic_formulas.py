"""Inline mathematics in English sentences, with the stray spaces that PDF extraction gives it."""

import random
import re
import string

from kospace.training.data.augmentation import STRAY_SPACE

_LOWER_CASE = "xxxyyzzttnnnkkijmmpqrrsuvwffghabcdel"
_GREEK = "ααββγγδεζηθκλλμμνξπρρσστφφχψωωΓΔΘΛΠΣΦΨΩ"
# In italics these lean over the next character, which extraction reads as a space.
_OVERHANGING = "fFMNPTUVWYτ"
_RELATIONS = "=======<>≤≥∈∈→≈∼≠≡⊂"
_OPERATORS = "+++−−×·⊗±"
_FUNCTION_WORDS = "is|are|was|be|as|at|of|in|on|to|for|and|or|with|that|which|has|can|by|from|if"
# A noun phrase that a formula can replace or follow, as in `of the model is` -> `of M is`.
_NOUN_PHRASE = re.compile(
    rf"\b(?:[Tt]he|an?|this|these|our|its)(?: [a-z-]{{3,}}){{1,2}}?"
    rf"(?=[.,;:]| (?:{_FUNCTION_WORDS})\b)"
)
_OPENINGS = """
    Let % be|Let % be a|Let % and % be|Let % denote the|where % is the|where % is a|where % are
    If %, then|If % is|If % and %,|For %,|For any %,|For all %, the|Then % is|Thus %, and|Since %,
    Here % is the|Suppose that % is an|Given %,|When %, the|We have % as|Note that % is|Hence % has
    with % and %, so|As %,|such that % for|and % is the|There is some % with|We call % a|Fix % in
"""
_OPENING_FORMATS = re.split(r"\||\n +", _OPENINGS.strip())


class FormulaGenerator:
    """Formulas are spaced as typesetting does it: around operators, and not before brackets."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng

    def insert_formulas(self, line: str) -> str:
        """Return `line` with at least one formula, and in half of the calls with `STRAY_SPACE`."""
        rng = self._rng

        def rewrite_phrase(match: re.Match[str]) -> str:
            selector = rng.random()
            if selector < 0.3:
                return match[0]
            formula = self._generate_formula()
            return formula if selector < 0.65 else f"{match[0]} {formula}"

        rewritten = _NOUN_PHRASE.sub(rewrite_phrase, line)
        if rewritten == line or rng.random() < 0.3:
            opening = re.sub("%", lambda _: self._generate_formula(), rng.choice(_OPENING_FORMATS))
            words = rewritten.split(" ")
            rewritten = " ".join([opening, *words[min(rng.randint(1, 8), len(words) - 1) :]])
        if rng.random() < 0.5:
            return rewritten.replace(STRAY_SPACE, "")
        return re.sub(f"{STRAY_SPACE}+(?= |$|{STRAY_SPACE})", "", rewritten)

    def _generate_formula(self) -> str:
        rng = self._rng
        selector = rng.random()
        if selector < 0.5:
            return self._generate_symbol()
        if selector < 0.64:
            return self._generate_term()
        if selector < 0.67:
            return f"{self._generate_symbol()}-{rng.choice(['th', 'vector', 'axis', 'term'])}"
        if selector < 0.73:
            return f"{self._generate_symbol()}{rng.choice([',', ' and'])} {self._generate_symbol()}"
        right = self._generate_term() if rng.random() < 0.6 else rng.choice("0011234")
        if rng.random() < 0.35:
            right += f" {rng.choice(_OPERATORS)} {rng.choice([self._generate_term(), '1'])}"
        return f"{self._generate_term()} {rng.choice(_RELATIONS)} {right}"

    def _generate_term(self) -> str:
        rng = self._rng
        selector, symbol = rng.random(), self._generate_symbol()
        if selector < 0.45:
            return symbol
        if selector < 0.53:
            return f"{symbol}/{self._generate_symbol()}"
        if selector < 0.6:
            return rng.choice([symbol, "2", "4"]) + self._generate_symbol()
        arguments = ", ".join(
            self._generate_symbol() for _ in range(rng.choice([1, 1, 1, 2, 2, 3]))
        )
        return f"{symbol}({arguments})" if selector < 0.92 else f"({arguments})"

    def _generate_symbol(self) -> str:
        """Return a letter with any subscript and superscript, after which a space is extracted."""
        rng = self._rng
        letter = rng.choice(rng.choice([_LOWER_CASE, string.ascii_uppercase] * 2 + [_GREEK]))
        overhang = STRAY_SPACE * (letter in _OVERHANGING)
        selector = rng.random()
        if selector < 0.5:
            return letter + overhang
        if selector < 0.58:
            return letter + STRAY_SPACE * (rng.random() < 0.6) + rng.choice("2223n∗′") + STRAY_SPACE
        if selector < 0.88:
            return letter + rng.choice("000111122234iiijjknnmtxcsap") + STRAY_SPACE
        if selector < 0.95:
            return letter + rng.choice(rng.choice([string.ascii_uppercase, _GREEK])) + STRAY_SPACE
        return letter + rng.choice(["ij", "max", "min", "eff", "ab", "cr", "12"]) + STRAY_SPACE
