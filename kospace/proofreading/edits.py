"""The names of the rules, and applying edits to a text."""

from collections.abc import Iterable

from kospace.inference.prediction import Edit

RULES = (
    "particle",
    "bound-noun",
    "counter",
    "number",
    "title",
    "ending",
    "affix",
    "negation",
    "single-word",
    "word-boundary",
    "dictionary",
)


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Return `text` with `edits` applied. They may be any subset of its edits, in any order."""
    parts: list[str] = []
    offset = 0
    for edit in sorted(edits):
        parts += text[offset : edit.start], edit.replacement
        offset = edit.end
    return "".join([*parts, text[offset:]])
