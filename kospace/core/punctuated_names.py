"""Names whose punctuation a model would take for the sentence's: `.NET` and `BSD-3-Clause`.

Unlike a machine-readable token, such a name does not protect the space after it, so `fix` can
attach a particle.
"""

import re
from collections.abc import Iterator

from kospace.core.protected_spans import Span
from kospace.core.token_syntax import compile_verbose

_LEADING_DOT = re.compile(r"""\.(?:(?<!\S.)|(?<=[(\["'“‘*].)(?<!\S..))(?=[A-Za-z0-9])""")
# Matched at a `_LEADING_DOT`. It rejects a period that has its space on the wrong side.
_DOT_NAME = r"""\.(?:
      # One letter, but not in `e .g.`, `U .S` or `a .m.`:
      (?<!\b[B-Zb-z][ ].)(?!(?<=\b[Aa][ ].).[ ]?\.)[a-zCR](?![A-Za-z])
    | [a-z][A-Za-z0-9]
      # Capitals, but not a capitalized word, which may start a sentence:
    | [A-Z][A-Z0-9]{1,2} | Net\b | R(?:profile|environ|history|proj|md) | X(?:authority|resources)
    | (?<=[은는을를의와과에][ ].)[A-Z]
      # A fraction, but not after a number, an abbreviation or the end of a Korean sentence:
    | (?<![\d다요죠까][ ].)(?<!\b(?i:no|pp|al|eq)[ ].)(?<!\b(?i:fig|vol|sec)[ ].)\d
    | (?<=보다[ ].)\d
)"""

_MAX_IDENTIFIER_LENGTH = 80
# From a hyphen to the end of its line or tab-separated cell.
_HYPHENATED_END = re.compile(
    rf"-(?<=[A-Za-z0-9].)[A-Za-z0-9][!-~]{{0,{_MAX_IDENTIFIER_LENGTH}}}+(?= *+(?:[^\S ]|\Z))"
)
_CELL_SEPARATOR = re.compile(r"[^\S ]")
_VERSION = r"\d++(?:\.\d++)*+"
# The letters of a part have the length and the case of one word.
_PART = (
    rf"(?:(?:[A-Z]?[a-z]{{1,14}}+|[A-Z]{{1,10}}+)(?:{_VERSION}[a-z]?)?|{_VERSION}[A-Za-z]{{0,2}})"
)
_CAPITALIZED_PART = r"(?:[A-Z][a-z]{1,9}+|[A-Z]{1,10}+)"
_SHORT_PART = r"(?:(?:lib)?[a-z]{1,6}+(?:\d++[a-z]?)?)"
_HYPHENATED_IDENTIFIER = rf"""
    (?!.*?(?:
        \d-(?:year|month|week|day|hour|minute)     # `a10-year-old`
      | [a-z]{{2}}\d++-\d++(?![\w.-])              # `pages10-12`
    ))
    [(\["']?(?:
        (?=.*?-v?\d)(?:[A-Z]++[/,])*+{_PART}(?:-{_PART})++\+?(?:[/,][A-Z]++)*+  # `MIT/Apache-2.0`
      | {_CAPITALIZED_PART}(?:-{_CAPITALIZED_PART})++                           # `X-Forwarded-For`
      | (?!the){_SHORT_PART}(?:-{_SHORT_PART})++                                # `libssl-dev`
    )[)\]"']?"""


def find_dot_names(text: str) -> Iterator[Span]:
    """Yield the span of the start of each `.md`, `.NET` or `.5`, and of the spaces before it."""
    for match in _LEADING_DOT.finditer(text):
        start = match.start()
        if name := compile_verbose(_DOT_NAME).match(text, start):
            while start and text[start - 1] == " ":
                start -= 1
            yield start - (start < match.start()), name.end()


def find_hyphenated_identifiers(text: str) -> Iterator[Span]:
    """Yield the span of each line or tab-separated cell that is one hyphenated identifier."""
    for match in _HYPHENATED_END.finditer(text):
        end = match.end()
        cell = _CELL_SEPARATOR.split(text[max(end - 2 * _MAX_IDENTIFIER_LENGTH, 0) : end])[-1]
        name = cell.lstrip(" ")
        is_short = len(name) <= _MAX_IDENTIFIER_LENGTH
        if is_short and compile_verbose(_HYPHENATED_IDENTIFIER).fullmatch(name):
            yield end - len(name), end
