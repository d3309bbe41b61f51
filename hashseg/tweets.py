"""Rewriting the hashtags of a tweet as words."""

import functools
import re
from collections.abc import Iterator
from typing import Any, overload

from hashseg.segmentation import segment_in_contexts
from kospace.core.machine_tokens import find_protected_spans
from kospace.dictionary import DictionarySource, load_dictionary
from kospace.validation import pass_missing

_CONTEXT_LENGTH = 280  # characters on each side, within the line
# Punctuation that twitter-text accepts inside a hashtag, such as the middle dot.
_JOINERS = "\xb7\u05be\u05f3\u05f4\u0f0b\u0f0c\u3003\u301c\u309b\u309c\u30a0\u30fb\ua67e\uff5e"
_COLOR = re.compile(r"#(?=.*\d)(?:[0-9a-f]{6}|[0-9A-F]{6})")
_RANK = re.compile(r"[#＃]\d+(?:st|nd|rd|th|s|[a-z])?", re.IGNORECASE)


@overload
def expand(tweet: str, *, dictionary: DictionarySource | None = None) -> str: ...
@overload
def expand[Missing: float | None](
    tweet: Missing, *, dictionary: DictionarySource | None = None
) -> Missing: ...
def expand(tweet: Any, *, dictionary: DictionarySource | None = None) -> Any:
    """`"so happy #bestdayever"` -> `"so happy best day ever"`. All else stays as it is.

    Each line is the context of its own tags.
    """
    if not isinstance(tweet, str):
        return pass_missing(tweet, "a loop")
    entries = load_dictionary(dictionary)
    spans = list(_find_hashtags(tweet))
    if not spans:
        return tweet
    tags = [tweet[start:end] for start, end in spans]
    contexts = [_get_context(tweet, start, end) for start, end in spans]
    parts, previous_end = [], 0
    for (start, end), words in zip(
        spans, segment_in_contexts(tags, contexts, entries), strict=True
    ):
        needs_space = 0 < previous_end == start or tweet[start - 1 : start].isalnum()
        parts += [tweet[previous_end:start], " " * needs_space, words]
        previous_end = end
    return "".join([*parts, tweet[previous_end:]])


def _find_hashtags(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each hashtag that is not inside a URL, a placeholder or another token."""
    if "#" not in text and "＃" not in text:
        return
    in_token = bytearray(len(text))
    for kind, start, end in find_protected_spans(text):
        if kind not in ("tag", "list"):  # a list may consist of hashtags
            in_token[start + 1 : end - 1] = b"\1" * (end - start - 2)
    for run in _compile_tag_run().finditer(text):
        if not in_token[run.start()]:
            for tag in re.finditer("[#＃][^#＃]+", run[0]):
                is_word = any(map(str.isalpha, tag[0]))
                if is_word and not (_RANK.fullmatch(tag[0]) or _COLOR.fullmatch(tag[0])):
                    yield run.start() + tag.start(), run.start() + tag.end()


@functools.cache
def _compile_tag_run() -> Any:
    import regex  # its `\w` holds combining marks

    # After a Latin letter, `#` is a sharp or a fragment. Korean and Chinese have no such use.
    tag = rf"[#＃](?![\ufe0f\u20e3])\w++(?:[{_JOINERS}]\w++)*+(?!://)"
    return regex.compile(rf"(?<![\p{{Latin}}\d_&#/])(?:{tag})++")


def _get_context(text: str, start: int, end: int) -> str:
    before = text[max(start - _CONTEXT_LENGTH, 0) : start].rpartition("\n")[2]
    return before + text[start : end + _CONTEXT_LENGTH].partition("\n")[0]
