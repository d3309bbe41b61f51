"""Using the words of a tweet as evidence for its hashtags, which often repeat them."""

import math
import re
import unicodedata
from itertools import pairwise

import numpy as np

from kospace.core.characters import normalize_case, to_code_points, to_text
from kospace.inference.model import load_english_lexicon
from kospace.inference.prediction import Prediction, compute_log_odds

_MAX_TAG_LENGTH = 100  # the search is quadratic, and real hashtags are shorter
_WORD = re.compile(r"[^\W\d_]+|\d+")
_URL_OR_APOSTROPHE = re.compile(r"https?://\S+|(?<=\w)['’](?=\w)")
_HASHTAG_OR_MENTION = re.compile(r"[#@]\w+")
_CASE_BOUNDARY = re.compile("(?<=[a-z])(?=[A-Z])")

# In log-odds. A context word's bonus grows with its negative log-probability above the minimum.
_RARITY_WEIGHT = 0.3
_MIN_RARITY = 6.0
_PAIR_BONUS = 3.0
_WHOLE_TAG_BONUS = 6.0  # in addition, where a pair of context words is the whole hashtag
_FRAGMENT_PENALTY = 3.0  # for one or two leftover letters, as `rock` would leave of `rocky`
_MAX_LOG_ODDS = 12


def apply_context(prediction: Prediction, context: str) -> None:
    """Shift one hashtag's probabilities, in place, to the segmentation that `context` supports."""
    gaps = prediction.gaps
    probabilities, thresholds = prediction.probabilities, prediction.thresholds
    if not 1 < len(probabilities) <= _MAX_TAG_LENGTH:
        return
    tag = to_text(normalize_case(gaps.base_code_points))
    words = _extract_words(context, tag)
    contained_words = [word for word in set(words) if len(word) > 1 and word in tag]
    pairs = {pair for pair in pairwise(words) if "".join(pair) in tag}
    if not contained_words and not pairs:
        return
    rarities = -load_english_lexicon().get_log_probabilities(contained_words) - _MIN_RARITY
    weights = (_RARITY_WEIGHT * rarities.clip(min=0)).tolist()
    bonuses = dict(zip(contained_words, weights, strict=True))
    log_odds = compute_log_odds(probabilities, thresholds).tolist()

    def score_segmentation(spaced: list[bool]) -> float:
        letters = zip(tag, spaced, strict=True)
        parts = "".join(letter + " " * has_space for letter, has_space in letters).split()
        score = sum(bonuses.get(part, 0) for part in parts)
        score -= _FRAGMENT_PENALTY * sum(len(part) < 3 and part not in words for part in parts)
        score += _WHOLE_TAG_BONUS * (tuple(parts) in pairs)
        score += _PAIR_BONUS * sum(map(pairs.__contains__, pairwise(parts)))
        decisions = zip(log_odds, spaced, strict=True)
        return score - sum(abs(odds) for odds, has_space in decisions if has_space != (odds > 0))

    best = original = [odds > 0 for odds in log_odds]
    phrases = [*pairs, *zip(contained_words)]
    for phrase in sorted(phrases, key=lambda phrase: (-len("".join(phrase)), phrase)):
        start, candidate = tag.find("".join(phrase)), list(best)
        candidate[start - 1] = True
        for word in phrase:
            candidate[start : start + len(word)] = [False] * (len(word) - 1) + [True]
            start += len(word)
        best = max(best, candidate, key=score_segmentation)
    # Reflecting a probability about the threshold preserves its uncertainty.
    for gap in np.not_equal(best, original).nonzero()[0]:
        threshold_logit = math.log(thresholds[gap] / (1 - thresholds[gap]))
        clipped = max(min(log_odds[gap], _MAX_LOG_ODDS), -_MAX_LOG_ODDS)
        probabilities[gap] = 1 / (1 + math.exp(clipped - threshold_logit))


def _extract_words(context: str, tag: str) -> list[str]:
    """Return the normalized words, excluding `tag`. Other hashtags count if they are camel case."""

    def split_token(token: re.Match[str]) -> str:
        words = _CASE_BOUNDARY.sub(" ", token[0].replace("_", " "))
        is_hashtag = token[0][0] == "#"
        is_own_tag = is_hashtag and _normalize_text(token[0][1:]).replace("_", "") == tag
        return " " if is_own_tag or (is_hashtag and words == token[0]) else words

    text = _URL_OR_APOSTROPHE.sub("", unicodedata.normalize("NFC", context))
    return _WORD.findall(_normalize_text(_HASHTAG_OR_MENTION.sub(split_token, text)))


def _normalize_text(text: str) -> str:
    return to_text(normalize_case(to_code_points(text)))
