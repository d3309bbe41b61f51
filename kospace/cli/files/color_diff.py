"""A unified diff for a terminal, in which the changed words are highlighted."""

import re
from collections.abc import Iterable, Iterator

import click

from kospace.cli.terminal import escape_control_characters
from kospace.io.diff import iter_hunks

type _Word = tuple[int, str]  # the number of letters and digits before it, and its text

_WORD = re.compile(r"([^ \t]+)")
_NON_ALPHANUMERIC = re.compile(r"[\W_]+")


def format_color_diff(name: str, chunks: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Yield the hunks of `format_unified_diff`, in colour and with control characters escaped."""
    name = escape_control_characters(name)
    header = "".join(click.style(f"{sign} {name}", bold=True) + "\n" for sign in ("---", "+++"))
    for hunk in iter_hunks(chunks):
        removed, added = _split_words(hunk.removed), _split_words(hunk.added)
        lines = [
            click.style(hunk.format_range(), fg="cyan"),
            *_format_lines("-", "red", removed, added),
            *_format_lines("+", "green", added, removed),
        ]
        yield header + "\n".join(lines) + "\n"
        header = ""


def _split_words(lines: list[str]) -> list[list[_Word]]:
    """Split each line into words and the blanks between them.

    Spacing keeps the letters and digits, so their count identifies a word in both texts.
    """
    split_lines, position = [], 0
    for line in lines:
        words = []
        for text in filter(None, _WORD.split(line.rstrip("\r\n"))):
            words.append((position, text))
            position += len(_NON_ALPHANUMERIC.sub("", text))
        split_lines.append(words)
    return split_lines


def _format_lines(
    sign: str, color: str, lines: list[list[_Word]], other_lines: list[list[_Word]]
) -> Iterator[str]:
    unchanged = {word for words in other_lines for word in words}
    line_style = click.style("", fg=color, reset=False)
    for words in lines:
        parts = [line_style, sign]
        for word in words:
            text = word[1]
            if text.strip(" \t"):
                text = escape_control_characters(text)
                if word not in unchanged:
                    text = click.style(text, reverse=True) + line_style
            parts.append(text)
        yield click.style("".join(parts))
