"""Converts tweets to training lines, following section 3.1.2 of Cho et al. (2018)."""

import functools
import html
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from kospace.cleaning.base import Cleaner
from kospace.inference.model import load_english_lexicon

PLAIN_WORD_PROBABILITY = 3e-7  # a rarer lexicon entry may itself be a compound hashtag

_ENTITY = re.compile(r"&(?:amp;){0,4}(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
_METADATA = re.compile(
    r"""(?=[RMVvHhWwp@＠#＃.]|\b\w)(?:
        (?P<URL>(?i:https?:/|\bwww\.|\bpic\.twitter\.com/)\S* | \bh(?:t(?:tps?:?)?)?…)
      | (?P<retweet_mark>^RT\b:? | \b(?:[RM]T|[Vv]ia):?\s{0,3}[@＠]\w+:?)
      | (?P<mention>(?:^\.|(?<!\w))(?:[@＠]\w++)++(?:['’]s\b|[:,])?)
      | (?P<hashtag>(?<![\w&])(?:[#＃]\d*+[^\W\d]\w*+)++)
      | (?P<cut_off_word>\b\w++…$)
    )""",
    re.VERBOSE,
)
_METADATA_PREFILTER = re.compile(r"[@＠#＃…/]|^RT|[Ww]{3}\.")
_WORD = re.compile(r"\w+")
_OUTSIDE_PAPER_ALPHABET = re.compile("[^a-z0-9 ]")


@functools.lru_cache(maxsize=1 << 16)
def _is_english_word(tag: str) -> bool:
    return bool(
        load_english_lexicon().get_log_probabilities([tag])[0] > math.log(PLAIN_WORD_PROBABILITY)
    )


class TweetCleaner(Cleaner):
    """Removes URLs, mentions, retweet marks, compound hashtags and duplicate tweets.

    Args:
        is_word: Returns whether a hashtag is a single word, which is kept without its `#`.
        paper_alphabet: Whether to lower-case, and replace all but `a-z`, digits and spaces by `#`.
    """

    item_name = "tweets"

    def __init__(
        self, is_word: Callable[[str], bool] = _is_english_word, *, paper_alphabet: bool = False
    ) -> None:
        super().__init__()
        self._is_word = is_word
        self._paper_alphabet = paper_alphabet
        self._seen_keys: set[str] = set()

    def clean_items(self, items: Iterable[str]) -> Iterator[str]:
        """Yield the cleaned tweets that contain a letter and are not duplicates."""
        for tweet in items:
            if line := self._filter_line(self.strip_metadata(tweet)):
                yield line

    def strip_metadata(self, tweet: str) -> str:
        """Return `tweet` without its URLs, mentions and other tokens that are not prose."""
        line = _ENTITY.sub(_unescape_entity, unicodedata.normalize("NFC", tweet)).strip()
        if _METADATA_PREFILTER.search(line):
            line = _METADATA.sub(self._replace_metadata, line)
            # A dropped token must not leave a space before its punctuation.
            line = " ".join(
                re.sub(r"(?<![\s\0])\s*+\0[\s\0]*+(?=[.,!?;:)](?:\W|$))", "", line).split("\0")
            )
        return " ".join(line.split()).lstrip(":,; ")

    def _filter_line(self, line: str) -> str | None:
        duplicate_key = "".join(_WORD.findall(line.casefold()))
        if not any(map(str.isalpha, duplicate_key)):
            self.drop_counts["empty tweet"] += 1
            return None
        if duplicate_key in self._seen_keys:
            self.drop_counts["duplicate"] += 1
            return None
        self._seen_keys.add(duplicate_key)
        self.kept_count += 1
        return _OUTSIDE_PAPER_ALPHABET.sub("#", line.lower()) if self._paper_alphabet else line

    def _replace_metadata(self, match: re.Match[str]) -> str:
        if match.lastgroup != "hashtag":
            self.drop_counts[str(match.lastgroup).replace("_", " ")] += 1
            return "\0"
        tags = _WORD.findall(match.group())
        words = list(filter(self._is_word, tags))
        self.drop_counts["hashtag"] += len(tags) - len(words)
        return " ".join(words) or "\0"


def _unescape_entity(match: re.Match[str]) -> str:
    """Tweets that were escaped repeatedly contain `&amp;amp;` and `&amp;lt;`."""
    return html.unescape(re.sub("^&(?:amp;)+(?=.)", "&", match.group()))
