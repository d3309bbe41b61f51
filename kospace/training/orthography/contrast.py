"""Contrast data: marked sentences, with both forms of each confusable pair equally common."""

import random
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from kospace.errors import KospaceError
from kospace.evaluation.rules import CLOSED_MARK, SPACE_MARK, MarkedSentence
from kospace.io.reading import read_file
from kospace.settings import SettingsModel, parse_settings
from kospace.training.data.corpus import Corpus, SiteKind
from kospace.training.orthography.templates import TemplateExpander

_NON_WORD = re.compile(r"[\W‿]+")
_FULL_STOP_SHARE = 0.55


class TemplateFamily(SettingsModel):
    """One template a line. Those of `space` mark a space, and those of `closed` its look-alike."""

    space: str
    closed: str
    weight: float = Field(default=1.0, gt=0)


def read_template_families(path: Path) -> dict[str, TemplateFamily]:
    families = {}
    for name, table in _read_toml(path, dict).items():
        try:
            families[name] = parse_settings(TemplateFamily, table)
        except KospaceError as error:
            raise KospaceError(f"{path}: [{name}]: {error}") from None
    return families


def read_word_classes(path: Path) -> dict[str, str]:
    return _read_toml(path, str)


def generate_sentences(
    families: dict[str, TemplateFamily],
    expander: TemplateExpander,
    line_count: int,
    rng: random.Random,
) -> Iterator[MarkedSentence]:
    """Yield about `line_count` sentences, divided among the families by weight."""
    total_weight = sum(family.weight for family in families.values())
    for name, family in families.items():
        for _ in range(round(line_count * family.weight / total_weight / 2)):
            for templates in (family.space, family.closed):
                text = expander.expand(templates)
                has_stop = text[-1:].isalnum() and rng.random() < _FULL_STOP_SHARE
                yield MarkedSentence(name, text + "." * has_stop)


def exclude_sentences(
    sentences: Iterable[MarkedSentence], excluded_lines: Iterable[str]
) -> list[MarkedSentence]:
    """Drop the sentences that differ from an excluded line only in spacing and punctuation."""
    excluded = {_NON_WORD.sub("", line) for line in excluded_lines}
    return [each for each in sentences if _NON_WORD.sub("", each.marked) not in excluded]


def create_marked_corpus(sentences: Sequence[MarkedSentence]) -> Corpus:
    marked = "\n".join(sentence.marked for sentence in sentences)
    corpus = Corpus.from_text(marked.replace(SPACE_MARK, " ").replace(CLOSED_MARK, ""))
    # The same characters, with a space only at the marks.
    marks_only = marked.replace(" ", "").replace(SPACE_MARK, " ").replace(CLOSED_MARK, " ")
    is_marked = Corpus.from_text(marks_only).input_spaces
    is_marked[corpus.line_ends - 1] = False
    return replace(corpus, site_kinds=np.where(is_marked, SiteKind.MARKED, 0).astype(np.uint8))


def _read_toml(path: Path, value_type: type) -> dict[str, Any]:
    try:
        table = tomllib.loads(read_file(path, "utf-8"))
    except tomllib.TOMLDecodeError as error:
        raise KospaceError(f"{path}: {error}") from None
    for key, value in table.items():
        if not isinstance(value, value_type):
            expected = "a string" if value_type is str else "a table"
            raise KospaceError(f"{path}: {key} must be {expected}; received {value!r}")
    return table
