"""The open word classes of contrast templates, from Korean word lists and dictionary examples."""

import functools
import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from kospace.evaluation.rules import CLOSED_MARK
from kospace.io.reading import read_lines
from kospace.training.orthography.templates import Slot, get_final_consonant, split_word

type _Headwords = dict[str, bool]  # whether each word is on the learners' syllabus

_ENDING_TAGS = dict.fromkeys(("은", "는", "을", "던"), "ETM") | {"기": "ETN", "음": "ETN"}
_FINAL_HIEUH = 27
_MAYBE_IRREGULAR_FINALS = (7, 17, 19, _FINAL_HIEUH)  # ㄷ, ㅂ, ㅅ and ㅎ
_HANGUL_WORD = re.compile("[가-힣]+")
_ARGUMENT = re.compile("[가-힣]+(?:[을를이가에로]|에서|에게)")
_MODIFIER = re.compile("[가-힣]+[한인운된는]")
_SHORT_SENTENCE = re.compile(r"[가-힣][가-힣 ,]{5,24}[.?!]")
_WIKIDATA_PERSON = "Q5"
_MIN_LOANWORD_LOG_ODDS = 1.0  # per syllable, of foreign names against dictionary words


class Predicate(NamedTuple):
    stem: str
    pos_tag: str  # Kiwi's, such as `VV`, or `VA-I` for an irregular adjective


class KoreanVocabulary:
    """Word classes and their inflection.

    Args:
        lexicon_directory: Holds the word lists that docs/training.md names.
        examples: Correctly spaced phrases (`단감을 깎다.`) and sentences. They supply the
            arguments of verbs, and show which stems are irregular.
    """

    def __init__(self, lexicon_directory: Path, examples: Sequence[str]) -> None:
        import kiwipiepy

        self._kiwi = kiwipiepy.Kiwi(1, load_default_dict=False, load_multi_dict=False)
        self._directory = lexicon_directory
        self._word_counts = Counter(_HANGUL_WORD.findall("\n".join(examples)))
        self.inflect = functools.cache(self._inflect)
        # Each maps a slot's name to its choices, in which common words are repeated.
        self._words: dict[str, list[str]] = {}
        self._predicates: dict[str, list[Predicate]] = {}
        self._phrases: dict[str, list[tuple[str, Predicate]]] = {}

        headwords: defaultdict[str, _Headwords] = defaultdict(dict)
        for word, part_of_speech, _, level in self._read_rows("krdict_headwords", 4):
            if _HANGUL_WORD.fullmatch(word):
                words = headwords[part_of_speech]
                words[word] = words.get(word) or level != "없음"
        entries = self._read_rows("stdict_words", 2)
        verbs = self._find_predicates(headwords["동사"], "VV")
        adjectives = self._find_predicates(headwords["형용사"], "VA")
        self._add_headwords(headwords, verbs, adjectives)
        self._add_examples(examples, headwords["명사"], verbs, adjectives)
        self._add_compounds(entries, headwords, verbs)
        self._add_names_and_loanwords(headwords["명사"], [word for word, _ in entries])

    def create_slots(self, rng: random.Random) -> dict[str, Slot]:
        """Return the slots that have words. A predicate's slot takes its ending: `{v:었+다}`."""

        def create_word_slot(words: list[str]) -> Slot:
            return lambda _: rng.choice(words)

        def create_predicate_slot(predicates: list[Predicate]) -> Slot:
            return lambda ending: self.inflect(rng.choice(predicates), ending)

        def create_phrase_slot(phrases: list[tuple[str, Predicate]]) -> Slot:
            def fill_slot(ending: str) -> str:
                argument, predicate = rng.choice(phrases)
                return f"{argument} {self.inflect(predicate, ending)}"

            return fill_slot

        slots = {
            **{name: create_word_slot(words) for name, words in self._words.items() if words},
            **{name: create_predicate_slot(p) for name, p in self._predicates.items() if p},
            **{name: create_phrase_slot(p) for name, p in self._phrases.items() if p},
        }
        if loanwords := self._words["loanword"]:
            slots["split_loanword"] = lambda _: split_word(rng.choice(loanwords), rng)
        return slots

    def list_compounds(self) -> set[str]:
        """Return one-word entries with `‿` between their parts; of a verb, each form's start."""
        verb_forms = {
            self.inflect(verb, ending)
            for verb in set(self._predicates["compound_verb"])
            for ending in ("", "어", "었+", "은", "을")
        }
        return verb_forms | set(self._words["compound_noun"])

    def _read_rows(self, name: str, column_count: int) -> list[list[str]]:
        """Read a word list, and pad or cut its rows to `column_count` cells."""
        lines = read_lines(self._directory / f"{name}.tsv.xz", "utf-8")
        return [(line + "\t" * column_count).split("\t")[:column_count] for line in lines if line]

    def _add_headwords(
        self,
        headwords: dict[str, _Headwords],
        verbs: dict[str, Predicate],
        adjectives: dict[str, Predicate],
    ) -> None:
        nouns = headwords["명사"]
        self._words["noun"] = [w for w in _repeat_common(nouns) if len(w) > 1 or nouns[w]]
        for name, suffix in (("hada", "하다"), ("doeda", "되다"), ("sikida", "시키다")):
            roots = _list_roots(headwords["동사"], suffix)
            self._words[f"{name}_noun"] = [root for root in roots if root in nouns]
        self._words["hada_root"] = _list_roots(headwords["형용사"], "하다")
        for name, plain_name, words, predicates in (
            ("v", "plain_verb", headwords["동사"], verbs),
            ("a", "plain_adjective", headwords["형용사"], adjectives),
        ):
            choices = [predicates[word] for word in _repeat_common(words) if word in predicates]
            self._predicates[name] = choices
            self._predicates[plain_name] = [p for p in choices if p.stem[-1] not in "하되있없"]

    def _add_examples(
        self,
        examples: Sequence[str],
        nouns: _Headwords,
        verbs: dict[str, Predicate],
        adjectives: dict[str, Predicate],
    ) -> None:
        pairs = [words for line in examples if len(words := line.rstrip(".").split()) == 2]
        for name, predicates in (("vp", verbs), ("ap", adjectives)):
            self._phrases[name] = [
                (left, predicates[right])
                for left, right in pairs
                if right in predicates and _ARGUMENT.fullmatch(left)
            ]
        self._words["argument"] = [left for left, _ in self._phrases["vp"]]
        self._words["np"] = [
            f"{left} {right}"
            for left, right in pairs
            if right in nouns and _MODIFIER.fullmatch(left)
        ]
        self._words["sentence"] = [
            line.rstrip(".")
            for line in examples
            if line.count(" ") > 1 and _SHORT_SENTENCE.fullmatch(line)
        ]

    def _add_compounds(
        self,
        entries: list[list[str]],
        headwords: dict[str, _Headwords],
        verbs: dict[str, Predicate],
    ) -> None:
        marked = {
            word: parts.replace("-", CLOSED_MARK)
            for word, parts in entries
            if parts.count("-") == 1
        }
        known_words = {word for words in headwords.values() for word in words}
        self._predicates["compound_verb"] = [
            Predicate(marked[word][:-1], verbs[word].pos_tag)
            for word in _repeat_common(headwords["동사"])
            if word in verbs and not word.endswith(("하다", "되다"))
            if marked.get(word, "").partition(CLOSED_MARK)[2] in verbs
        ]
        self._words["compound_noun"] = [
            marked[word]
            for word in _repeat_common(headwords["명사"])
            if len(word) > 2 and word in marked
            if known_words.issuperset(marked[word].split(CLOSED_MARK))
        ]

    def _add_names_and_loanwords(self, nouns: _Headwords, dictionary_words: list[str]) -> None:
        foreign_names = [
            name
            for name, _, wikidata_class in self._read_rows("wikidata_multiword_names", 3)
            if wikidata_class == _WIKIDATA_PERSON and name.count(" ") == 1
            if _HANGUL_WORD.fullmatch(name.replace(" ", ""))
        ]
        self._words["foreign_name"] = foreign_names
        self._words["foreign_word"] = [
            word for name in foreign_names for word in name.split() if len(word) > 3
        ]
        self._words["listed_given"] = [
            name[1:]
            for name, _, name_class in self._read_rows("mecab_names", 3)
            if name_class == "인명" and len(name) == 3 and name[0] in "김박최정"
        ]
        simple_nouns = [
            word
            for word, pos_tag, _, parts in self._read_rows("mecab_words", 4)
            if pos_tag == "NNG" and not parts
        ]
        candidates = [*nouns] * 3 + simple_nouns
        self._words["loanword"] = _select_loanwords(candidates, foreign_names, dictionary_words)

    def _inflect(self, predicate: Predicate, ending: str) -> str:
        """The last part of `ending` is a final ending, and any before it are pre-final."""
        *pre_finals, final = ending.split("+")
        prefix, mark, stem = predicate.stem.rpartition(CLOSED_MARK)
        morphemes = [(stem, predicate.pos_tag), *((form, "EP") for form in pre_finals)]
        if final:
            morphemes.append((final, _ENDING_TAGS.get(final, "EC")))
        return f"{prefix}{mark}{self._kiwi.join(morphemes, lm_search=False)}"

    def _find_predicates(self, words: Iterable[str], pos_tag: str) -> dict[str, Predicate]:
        """Keep the words whose inflection the examples attest, which settles irregular stems."""
        predicates = {}
        for word in words:
            final = get_final_consonant(word[-2:][0])
            suffixes = ("-R", "-I") if final in _MAYBE_IRREGULAR_FINALS else ("",)
            candidates = (Predicate(word[:-1], pos_tag + suffix) for suffix in suffixes)
            best = max(candidates, key=self._count_uses)
            # Kiwi drops the ㅎ of an irregular stem before consonants too.
            is_unsupported = final == _FINAL_HIEUH and best.pos_tag.endswith("-I")
            if self._count_uses(best) and not is_unsupported:
                predicates[word] = best
        return predicates

    def _count_uses(self, predicate: Predicate) -> int:
        forms = (self.inflect(predicate, ending) for ending in ("었+다", "어서", "었+어"))
        return sum(self._word_counts[form] for form in forms)


def _repeat_common(words: _Headwords) -> list[str]:
    """Repeat the words of the learners' syllabus, and the short ones among them most."""
    return [
        word
        for word, is_common in words.items()
        for _ in range(1 if not is_common else 10 if len(word) < 4 else 5)
    ]


def _list_roots(words: _Headwords, suffix: str) -> list[str]:
    roots = (word.removesuffix(suffix) for word in _repeat_common(words))
    return [root for root in roots if len(root) > 1 and root + suffix in words]


def _select_loanwords(
    candidates: Iterable[str], foreign_names: Iterable[str], dictionary_words: Iterable[str]
) -> list[str]:
    """Keep the candidates whose syllables are typical of transliterated names."""
    foreign, native = Counter("".join(foreign_names)), Counter("".join(dictionary_words))
    if not foreign or not native:
        return []
    prior = math.log(native.total() / foreign.total())
    log_odds = {
        syllable: prior + math.log((foreign[syllable] + 1) / (count + 1))
        for syllable, count in native.items()
    }
    return [
        word
        for word in candidates
        if len(word) > 2
        if sum(log_odds.get(syllable, 0) for syllable in word) > _MIN_LOANWORD_LOG_ODDS * len(word)
    ]
