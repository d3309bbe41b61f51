"""Selecting the edits that are worth reporting as mistakes."""

import re
from collections.abc import Iterable, Iterator

from kospace.inference.prediction import Edit

# The other rules find a word of a closed class, which confirms the model. These find none, or one
# that is also a bound noun (`-는데`, `는 데`), and in edited text about half of their edits below
# `MIN_CONFIDENCE` are the model's mistakes.
_UNCONFIRMED_RULES = ("word-boundary", "single-word", "ending")
MIN_CONFIDENCE = 0.85

_MIN_LAYOUT_SPACES = 3  # a run this long aligns a column or pads a label
_WHITESPACE = re.compile(r"\s")


def select_findings(text: str, edits: Iterable[Edit]) -> list[Edit]:
    """Return the edits to report as mistakes.

    An optional spacing is never one, nor is a run of three or more spaces. The other edits are
    selected by input word, all or none, so that a run of text with no spaces is repaired
    completely, and a space is never half moved.

    Args:
        text: The input text.
        edits: Its edits, in order of offset.

    Returns:
        The edits of each word that has one whose rule confirms it, or whose confidence is at least
        `MIN_CONFIDENCE`.
    """
    required = [
        edit for edit in edits if edit.confidence and edit.end - edit.start < _MIN_LAYOUT_SPACES
    ]
    if all(map(_is_reliable, required)):
        return required
    return [
        edit
        for group in _group_by_word(text, required)
        if any(map(_is_reliable, group))
        for edit in group
    ]


def _is_reliable(edit: Edit) -> bool:
    return edit.confidence >= MIN_CONFIDENCE or edit.rule not in _UNCONFIRMED_RULES


def _group_by_word(text: str, edits: list[Edit]) -> Iterator[list[Edit]]:
    """Yield the runs of `edits` that have no whitespace between one and the next."""
    group: list[Edit] = []
    for edit in edits:
        if group and _WHITESPACE.search(text, group[-1].end, edit.start):
            yield group
            group = []
        group.append(edit)
    yield group
