"""Labeled hashtag files, and the exact-match metric."""

import re
import reprlib
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from kospace.errors import KospaceError
from kospace.io.reading import read_lines


class LabeledHashtag(NamedTuple):
    tag: str
    answers: list[str]


def read_hashtags(path: Path) -> list[LabeledHashtag]:
    """Read a file in which each line is a tag and its accepted answers, separated by tabs."""
    tags = []
    for line_number, line in enumerate(read_lines(path), 1):
        if line.strip():
            tag, *answers = line.strip().split("\t")
            if not answers:
                raise KospaceError(
                    f"{path}, line {line_number}: expected a tag, a tab and an answer; "
                    f"received {reprlib.repr(tag)}"
                )
            tags.append(LabeledHashtag(tag, answers))
    return tags


def compute_exact_match(tags: Sequence[LabeledHashtag], predictions: Iterable[str]) -> float:
    """Return the fraction that equal an accepted answer, ignoring case and reading `_` as ` `."""
    match_count = sum(
        _normalize_words(prediction) in map(_normalize_words, tag.answers)
        for tag, prediction in zip(tags, predictions, strict=True)
    )
    return match_count / len(tags)


def is_held_out(tag: str, fraction: float) -> bool:
    """Select `fraction` of all tags by a stable hash that ignores case and spacing."""
    return zlib.crc32("".join(_normalize_words(tag)).encode("utf-8", "replace")) < fraction * 2**32


def join_spelled_acronyms(answer: str) -> str:
    """Convert `Open B S D` to `Open BSD`. Sets made for speech synthesis spell acronyms out."""
    spelled_acronym = re.compile(r"\b[A-Z](?: [A-Z]){1,}\b")
    return spelled_acronym.sub(lambda match: match[0].replace(" ", ""), answer)


def _normalize_words(answer: str) -> list[str]:
    return answer.lower().replace("_", " ").split()
