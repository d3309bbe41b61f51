"""Pairs of corrupt and correct lines, and the edit metrics of Bast et al. (2021)."""

import itertools
import reprlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kospace.errors import KospaceError
from kospace.evaluation.metrics import Score, remove_spaces
from kospace.io.reading import read_lines

_HEADER = "corrupt\tcorrect"  # optional


class LinePair(NamedTuple):
    corrupt: str
    correct: str


def has_pairs(lines: Sequence[str]) -> bool:
    """Return whether the first line is `_HEADER`, or two cells that differ only in spaces."""
    first_line = next(filter(str.strip, lines), "")
    cells = list(map(remove_spaces, first_line.split("\t")))
    return first_line == _HEADER or (len(cells) == 2 and cells[0] == cells[1])


def read_pairs(path: Path) -> list[LinePair]:
    return parse_pairs(read_lines(path), str(path))


def parse_pairs(lines: Sequence[str], file_name: str) -> list[LinePair]:
    """Each line is a corrupt text, a tab and its correction. Blank lines are skipped."""
    pairs = []
    for line_number, line in enumerate(lines, 1):
        if not line.strip() or line == _HEADER:
            continue
        cells = line.split("\t")
        if len(cells) != 2 or remove_spaces(cells[0]) != remove_spaces(cells[1]):
            raise KospaceError(
                f"{file_name}, line {line_number}: expected two cells that differ only in spaces; "
                f"received {reprlib.repr(cells)}"
            )
        pairs.append(LinePair(*cells))
    if not pairs:
        raise KospaceError(f"{file_name}: expected at least one pair; found only the header")
    return pairs


def score_edits(pairs: Sequence[LinePair], predictions: Sequence[str]) -> Score:
    """Count the inserted and removed spaces of `predictions` against those that `pairs` need."""
    true_positives = false_positives = false_negatives = exact_line_count = 0
    for pair, prediction in zip(pairs, predictions, strict=True):
        corrupt, correct, predicted = map(_find_space_offsets, (*pair, prediction))
        needed, made = corrupt ^ correct, corrupt ^ predicted
        true_positives += len(needed & made)
        false_positives += len(made - needed)
        false_negatives += len(needed - made)
        exact_line_count += needed == made
    return Score(true_positives, false_positives, false_negatives, exact_line_count, len(pairs))


def _find_space_offsets(line: str) -> set[int]:
    """Offsets count code points, since a stray space may separate a letter from its accent."""
    return set(itertools.accumulate(map(len, line.split()[:-1])))
