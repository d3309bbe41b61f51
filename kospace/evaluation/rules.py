"""Sentences whose rule gaps are marked, and how many of them a spacer gets right.

A marked file is tab-separated, with the header `family`, `sentence`. In a sentence, `␣` stands for
a required space and `‿` for a gap that must be closed.
"""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from kospace.errors import KospaceError
from kospace.io.reading import read_lines

MARKED_HEADER = "family\tsentence"
SPACE_MARK, CLOSED_MARK = "␣", "‿"
MEASURES = ("spaceless", "repair", "unchanged")

type SpaceFunction = Callable[[list[str]], Iterable[str]]

_MARK = re.compile(f"[{SPACE_MARK}{CLOSED_MARK}]")
_MISPLACED_MARK = re.compile(rf"(?:^|\s|{_MARK.pattern}){_MARK.pattern}|{_MARK.pattern}(?:\s|$)")


class MarkedSentence(NamedTuple):
    family: str
    marked: str

    @property
    def correct(self) -> str:
        return self.marked.replace(SPACE_MARK, " ").replace(CLOSED_MARK, "")

    @property
    def flipped(self) -> str:
        """The sentence with a mistake at each marked gap."""
        return self.marked.replace(SPACE_MARK, "").replace(CLOSED_MARK, " ")

    @property
    def spaceless(self) -> str:
        return "".join(self.correct.split())

    def get_marked_gaps(self) -> list[int]:
        """Return the number of non-space characters before each mark."""
        parts = _MARK.split("".join(self.marked.split()))[:-1]
        return list(itertools.accumulate(map(len, parts)))

    def has_correct_marks(self, output: str) -> bool:
        """Return whether `output` is spaced like the sentence at every marked gap."""
        wrong_gaps = _find_spaced_gaps(output) ^ _find_spaced_gaps(self.correct)
        return wrong_gaps.isdisjoint(self.get_marked_gaps())


class RuleResult(NamedTuple):
    """A spacer's output for each of the three inputs made from a sentence."""

    sentence: MarkedSentence
    from_spaceless: str
    from_flipped: str
    from_correct: str

    def check_measures(self) -> tuple[bool, bool, bool]:
        """Return whether the spaceless, repair and unchanged measures pass."""
        return (
            self.sentence.has_correct_marks(self.from_spaceless),
            self.sentence.has_correct_marks(self.from_flipped),
            self.from_correct == self.sentence.correct,
        )


class RuleScore(NamedTuple):
    """The share of sentences that pass each measure."""

    spaceless: float
    repair: float
    unchanged: float
    sentence_count: int


def is_marked(lines: Sequence[str]) -> bool:
    return bool(lines) and lines[0].strip() == MARKED_HEADER


def read_marked_file(path: Path) -> list[MarkedSentence]:
    return parse_marked_lines(read_lines(path, "utf-8"), str(path))


def parse_marked_lines(lines: Sequence[str], file_name: str) -> list[MarkedSentence]:
    """Parse the lines of a marked file. `file_name` is used in error messages."""
    if not is_marked(lines):
        raise KospaceError(f"{file_name}: the first line must be the header {MARKED_HEADER!r}")
    sentences = []
    for line_number, line in enumerate(lines[1:], 2):
        if not line.strip():
            continue
        cells = unicodedata.normalize("NFC", line).strip().split("\t")
        if len(cells) != 2 or not _MARK.search(cells[1]) or _MISPLACED_MARK.search(cells[1]):
            raise KospaceError(
                f"{file_name}, line {line_number}: expected a family, a tab, and a sentence with "
                f"{SPACE_MARK} or {CLOSED_MARK} between two characters; received {line!r}"
            )
        sentences.append(MarkedSentence(cells[0], " ".join(cells[1].split())))
    if not sentences:
        raise KospaceError(f"{file_name}: no sentence follows the header")
    return sentences


def run_rule_tests(
    sentences: Sequence[MarkedSentence], fix_many: SpaceFunction
) -> list[RuleResult]:
    """Space the three inputs of each sentence with `fix_many`, which may also remove spaces."""
    outputs = (
        fix_many([sentence.spaceless for sentence in sentences]),
        fix_many([sentence.flipped for sentence in sentences]),
        fix_many([sentence.correct for sentence in sentences]),
    )
    return list(map(RuleResult, sentences, *outputs, strict=True))


def score_rules(results: Sequence[RuleResult]) -> RuleScore:
    columns = zip(*(result.check_measures() for result in results), strict=True)
    spaceless, repair, unchanged = (sum(column) / len(results) for column in columns)
    return RuleScore(spaceless, repair, unchanged, len(results))


def score_families(results: Sequence[RuleResult]) -> dict[str, RuleScore]:
    """Return a score for each family, in order of first appearance."""
    by_family: dict[str, list[RuleResult]] = {}
    for result in results:
        by_family.setdefault(result.sentence.family, []).append(result)
    return {family: score_rules(members) for family, members in by_family.items()}


def _find_spaced_gaps(text: str) -> set[int]:
    return set(itertools.accumulate(map(len, text.split())))
