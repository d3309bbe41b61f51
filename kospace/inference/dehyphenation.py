"""Classifying the hyphen at the end of a wrapped line, with the English lexicon."""

import bisect
import enum
import functools
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kospace.array_types import Floats, Keys
from kospace.core.compatibility import expand_compatibility_characters
from kospace.core.hashing import compute_pair_keys
from kospace.core.lexicon import (
    PAIR_VALUE_OFFSET,
    RARITY_STEP,
    UNKNOWN_PAIR,
    UNKNOWN_WORD,
    compute_lexicon_keys,
)
from kospace.core.machine_tokens import find_protected_spans
from kospace.core.script_patterns import COORDINATOR
from kospace.core.token_syntax import compile_verbose
from kospace.inference.model import load_english_lexicon

SOFT_HYPHEN = "\xad"
HYPHENS = ("-", "\u2010", SOFT_HYPHEN)

_CONTEXT_LENGTH = 80  # characters on each side of a line break
_MAX_WORD_LENGTH = 25  # a longer run of letters is text without spaces
_RIGHT_PART = r"[^\W_]*+(?:(?<=n)['’]t\b)?"
_HYPHENATED_WORD = r"\w++(?:-\w++)*+"

# A word's cost is its negative log-probability, in nats.
_UNKNOWN_COST = UNKNOWN_WORD // 16 * RARITY_STEP
_MAX_COST_OVER_COORDINATOR = 16.0  # `vend-or` is one word, and `left-or` is not
_MAX_COST_BEFORE_COMPOUND = 11.0  # the same, where a hyphenated word follows: `pro- to anti-war`
_NAME_LOG_ODDS = 5.0  # for a lexical hyphen beside a capital, or in an address


class HyphenKind(enum.Enum):
    DISCRETIONARY = enum.auto()  # only marks the break: `experi-ment`
    LEXICAL = enum.auto()  # belongs to the word: `well-known`
    SUSPENDED = enum.auto()  # ends its word, and a space follows: `pre- and post-war`


class _BrokenWord(NamedTuple):
    """The letters and digits on either side of a hyphen, in NFC."""

    left: str
    right: str
    has_other_hyphen: bool
    is_in_token: bool
    following_text: str  # starts with `right`


def classify_hyphens(
    text: str, offsets: Sequence[int], space_text: Callable[[str], str]
) -> list[HyphenKind]:
    """Return the kind of each hyphen that ended a line.

    Args:
        text: A paragraph on each line, with a space in place of each line break.
        offsets: The indices of the hyphens in `text`.
        space_text: Restores spaces, to find the ends of a word in text that has none.
    """
    line_starts = [0, *(match.end() for match in re.finditer("[\n\r]", text)), len(text)]

    @functools.lru_cache(maxsize=1)
    def collect_words(line: int) -> set[str]:
        paragraph = _normalize_text(text[line_starts[line - 1] : line_starts[line]]).lower()
        return set(compile_verbose(_HYPHENATED_WORD).findall(paragraph))

    words = [_read_broken_word(text, offset, space_text) for offset in offsets]
    kinds = []
    for offset, word, cost, log_odds in zip(offsets, words, *_score_words(words), strict=True):
        if text[offset] == SOFT_HYPHEN:
            kinds.append(HyphenKind.DISCRETIONARY)
        elif _is_suspended(word, cost):
            kinds.append(HyphenKind.SUSPENDED)
        else:
            paragraph_words = collect_words(bisect.bisect(line_starts, offset))
            is_lexical = _is_lexical(word, cost, log_odds, paragraph_words)
            kinds.append(HyphenKind.LEXICAL if is_lexical else HyphenKind.DISCRETIONARY)
    return kinds


def is_cased(character: str) -> bool:
    """Return whether `character` is a letter of an alphabet with case, as hyphenated ones are."""
    return character.islower() or character.isupper()


def _is_suspended(word: _BrokenWord, joined_cost: float) -> bool:
    match = compile_verbose(rf"{COORDINATOR}(?:[ ]++(\w++-))?").match(word.following_text)
    if not match or not word.left or word.is_in_token:
        return False
    max_cost = _MAX_COST_BEFORE_COMPOUND if match[1] else _MAX_COST_OVER_COORDINATOR
    return joined_cost > max_cost or len(word.left) == 1 or not word.left.isalpha()


def _is_lexical(
    word: _BrokenWord, joined_cost: float, log_odds: float, paragraph_words: set[str]
) -> bool:
    left, right = word.left, word.right
    # Typesetters break only between letters, and leave two or more on each side.
    if min(len(left), len(right)) < 2 or not all(map(is_cased, left[-1] + right[0])):
        return True
    has_joined, has_hyphenated = (
        f"{left}{separator}{right}".lower() in paragraph_words for separator in ("", "-")
    )
    if has_joined != has_hyphenated:
        return has_hyphenated
    if left[-1].isupper() or right[0].isupper() or word.is_in_token:
        return joined_cost >= _UNKNOWN_COST or log_odds + _NAME_LOG_ODDS > 0
    return log_odds > 0


def _score_words(words: Sequence[_BrokenWord]) -> tuple[list[float], list[float]]:
    """Return the cost of each word without its hyphen, and the log-odds of a lexical hyphen.

    The weights are those of a logistic regression on wrapped Wikipedia and scientific text.
    """
    lexicon = load_english_lexicon()

    def get_costs(parts: list[str]) -> Floats:
        return -lexicon.get_log_probabilities(parts)

    def get_associations(first: Keys, second: Keys) -> tuple[Floats, Floats]:
        """Return each pair's pointwise mutual information or 0, and whether the pair is known."""
        values = lexicon.pairs.get_values(compute_pair_keys(first, second), UNKNOWN_PAIR)
        is_known = (values != UNKNOWN_PAIR).astype(np.float32)
        return is_known * (values - PAIR_VALUE_OFFSET), is_known

    lefts, rights = [word.left or "-" for word in words], [word.right or "-" for word in words]
    left_keys, right_keys, hyphen_key = map(compute_lexicon_keys, (lefts, rights, ["-"]))
    joined_costs = get_costs([left + right for left, right in zip(lefts, rights, strict=True)])
    log_odds = (
        0.95 * joined_costs
        - 0.3 * get_costs(lefts)
        - 0.4 * get_costs(rights)
        + 0.4 * get_associations(left_keys, hyphen_key)[0]
        + 0.35 * get_associations(hyphen_key, right_keys)[0]
        + 2.7 * get_associations(left_keys, right_keys)[1]
        - 1.9 * np.array([left.istitle() for left in lefts])
        + 0.7 * np.array([word.has_other_hyphen for word in words])
        - 10.5
    )
    return joined_costs.tolist(), log_odds.tolist()


def _read_broken_word(text: str, offset: int, space_text: Callable[[str], str]) -> _BrokenWord:
    before = _normalize_text(text[max(offset - _CONTEXT_LENGTH, 0) : offset])
    after = _normalize_text(text[offset + 2 : offset + _CONTEXT_LENGTH])
    left = _match_prefix(r"[^\W_]*+", before[::-1])[::-1]
    right = _match_prefix(_RIGHT_PART, after)
    has_other_hyphen = before.removesuffix(left).endswith("-") or after.startswith(f"{right}-")

    field_start = _match_prefix(r"\S*+", before[::-1])[::-1]
    field = field_start + "-" + _match_prefix(r"\S*+", after)
    is_in_token = any(
        start < len(field_start) < end for _, start, end in find_protected_spans(field)
    )
    if left and right and len(left + right) > _MAX_WORD_LENGTH:
        left, right = _trim_to_words(left, right, space_text(left + right))
    return _BrokenWord(left, right, has_other_hyphen, is_in_token, after)


def _trim_to_words(left: str, right: str, spaced: str) -> tuple[str, str]:
    """Return the parts of `left` and `right` that no space of `spaced` separates from the break."""
    ends = np.cumsum([0, *map(len, spaced.split())])
    start, end = ends[ends < len(left)].max(), ends[ends > len(left)].min()
    return left[start:], right[: end - len(left)]


def _match_prefix(pattern: str, text: str) -> str:
    match = compile_verbose(pattern).match(text)
    return match[0] if match else ""


def _normalize_text(text: str) -> str:
    letters = expand_compatibility_characters(text).replace(SOFT_HYPHEN, "").replace("\u2010", "-")
    return unicodedata.normalize("NFC", letters)
