"""Sentence templates: `(a|b)` picks an alternative, and `{name:argument}` fills a slot."""

import random
import re
from collections.abc import Callable, Mapping

from kospace.errors import KospaceError
from kospace.evaluation.rules import CLOSED_MARK, SPACE_MARK

type Slot = Callable[[str], str]  # from the slot's argument to its text
type _Writer = Callable[[list[str]], None]  # appends its text to the parts so far

# Each particle's form after a consonant, and its form after a vowel.
_PARTICLES = {
    "이": "가",
    "은": "는",
    "을": "를",
    "과": "와",
    "으로": "로",
    "이에요": "예요",
    "이었": "였",
}
_PARTICLES |= {form: form[1:] for form in ("이야", "이랑", "이나", "이라", "이든")}
_RIEUL = 8  # the index of ㄹ among the final consonants
_FINALS_BY_READING = dict.fromkeys("036mnMNg", 1) | dict.fromkeys("178lLR", _RIEUL)
_TOKEN = re.compile(r"[(|)]|\{[^{}]*\}|[^(|){}]+|.")
_SPACES_BESIDE_MARK = re.compile(f" ?([{SPACE_MARK}{CLOSED_MARK}]) ?")


class TemplateExpander:
    """Expands templates at random. `word_classes` maps slot names to further templates."""

    def __init__(
        self, word_classes: Mapping[str, str], slots: Mapping[str, Slot], rng: random.Random
    ) -> None:
        self._word_classes, self._rng = word_classes, rng
        self._slots = {"split": lambda name: split_word(self.expand(f"{{{name}}}"), rng), **slots}
        self._writers: dict[str, _Writer] = {}
        self._compiling: set[str] = set()

    def expand(self, template: str) -> str:
        """Return one expansion. A line end in `template` separates alternatives, as `|` does."""
        parts: list[str] = []
        self._compile(template)(parts)
        text = _SPACES_BESIDE_MARK.sub(r"\1", " ".join("".join(parts).split()))
        return text.strip(SPACE_MARK + CLOSED_MARK)

    def _compile(self, template: str) -> _Writer:
        if template not in self._writers:
            if template in self._compiling:
                raise KospaceError(f"the word class {template!r} refers to itself")
            self._compiling.add(template)
            tokens = _TOKEN.findall(template.strip().replace("\n", "|"))[::-1]
            writer = self._parse_alternatives(tokens, template)
            if tokens:
                raise KospaceError(f"unmatched ')' in the template {template!r}")
            self._writers[template] = writer
            self._compiling.remove(template)
        return self._writers[template]

    def _parse_alternatives(self, tokens: list[str], template: str) -> _Writer:
        """Consume `tokens` from their end, up to an unmatched `)`."""
        alternatives: list[list[str | _Writer]] = [[]]
        while tokens and tokens[-1] != ")":
            token = tokens.pop()
            if token == "|":
                alternatives.append([])
            elif token == "(":
                alternatives[-1].append(self._parse_alternatives(tokens, template))
                if not tokens:
                    raise KospaceError(f"unmatched '(' in the template {template!r}")
                tokens.pop()
            elif token[0] in "{}":
                alternatives[-1].append(self._parse_slot(token, template))
            else:
                alternatives[-1].append(token)
        draw, count = self._rng.random, len(alternatives)

        def write_alternative(parts: list[str]) -> None:
            for item in alternatives[int(draw() * count)]:
                if isinstance(item, str):
                    parts.append(item)
                else:
                    item(parts)

        return write_alternative

    def _parse_slot(self, token: str, template: str) -> _Writer:
        name, _, argument = token[1:-1].partition(":")
        if name in _PARTICLES:
            return lambda parts: parts.append(select_particle(name, "".join(parts[-4:])))
        if name in self._word_classes:
            return self._compile(self._word_classes[name])
        if name not in self._slots:
            raise KospaceError(f"unknown or empty slot {token} in the template {template!r}")
        slot = self._slots[name]
        return lambda parts: parts.append(slot(argument))


def get_final_consonant(syllable: str) -> int:
    """Return the index of a Hangul syllable's final consonant, which is 0 if it has none."""
    return (ord(syllable) - ord("가")) % 28


def select_particle(consonant_form: str, preceding_text: str) -> str:
    """Return the form that follows `preceding_text`: `select_particle("을", "사과")` is `를`."""
    last = preceding_text.rstrip(f" '\"’”》]{SPACE_MARK}{CLOSED_MARK}")[-1:]
    final = get_final_consonant(last) if "가" <= last <= "힣" else _FINALS_BY_READING.get(last, 0)
    takes_vowel_form = not final or (final == _RIEUL and consonant_form == "으로")
    return _PARTICLES[consonant_form] if takes_vowel_form else consonant_form


def split_word(word: str, rng: random.Random) -> str:
    """Mark a random inner gap as closed, preferring those that leave two syllables on each side."""
    margin = 2 if len(word) > 3 and rng.random() < 0.8 else 1
    index = rng.randint(margin, max(len(word) - margin, margin))
    return f"{word[:index]}{CLOSED_MARK}{word[index:]}".rstrip(CLOSED_MARK)
