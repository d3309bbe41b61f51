"""Formatting spacing changes as a unified diff."""

import io
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Hunk(NamedTuple):
    old_start: int  # line numbers, from 1
    new_start: int
    removed: list[str]  # lines with their terminators
    added: list[str]

    def format_range(self) -> str:
        return f"@@ -{self.old_start},{len(self.removed)} +{self.new_start},{len(self.added)} @@"


def iter_hunks(chunks: Iterable[tuple[str, str]]) -> Iterator[Hunk]:
    """Yield the changes in (original, spaced) `chunks`, whose lines correspond one to one."""
    old_start = new_start = 1
    for original, spaced in chunks:
        old_lines, new_lines = (
            io.StringIO(text, newline="\n").readlines() for text in (original, spaced)
        )
        for removed, added in _group_lines(old_lines, new_lines):
            if removed != added:
                yield Hunk(old_start, new_start, removed, added)
            old_start += len(removed)
            new_start += len(added)


def format_unified_diff(name: str, chunks: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Yield the text of each hunk of `chunks`. The first starts with the file's header."""
    header = f"--- {name}\n+++ {name}\n"
    for hunk in iter_hunks(chunks):
        body = _prefix_lines("-", hunk.removed) + _prefix_lines("+", hunk.added)
        yield f"{header}{hunk.format_range()}\n{body}"
        header = ""


def _group_lines(
    old_lines: list[str], new_lines: list[str]
) -> Iterator[tuple[list[str], list[str]]]:
    if len(old_lines) != len(new_lines):  # a paragraph that was unwrapped
        yield old_lines, new_lines
        return
    for _, run in itertools.groupby(
        zip(old_lines, new_lines, strict=True), lambda pair: pair[0] == pair[1]
    ):
        removed, added = zip(*run, strict=True)
        yield list(removed), list(added)


def _prefix_lines(sign: str, lines: list[str]) -> str:
    text = "".join(sign + line for line in lines)
    return text if text.endswith("\n") else text + "\n\\ No newline at end of file\n"
