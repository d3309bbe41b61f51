"""Finding the machine-readable tokens of a text, inside which no space is inserted or removed.

A token that the writer delimited is protected whole, whatever its length. Delimiters are
whitespace, the ends of the line, a pair of quotes or brackets, and a change of script. Where the
text around an address is run together, `find_addresses` protects only the part that is certain,
and the model decides where the address ends.
"""

import re
from collections.abc import Iterator

from kospace.core.protected_spans import ESCAPE_SEQUENCE, find_addresses
from kospace.core.token_syntax import (
    PLATE_REGION,
    SELF_DELIMITING_START,
    SELF_DELIMITING_TOKEN,
    TOKEN_SIGN,
    TokenSpan,
    compile_verbose,
    scan_tokens,
)

# Every token contains a match of this prefilter. Sentence punctuation alone does not match.
_ANY_SIGN = re.compile(
    r"[0-9/\\@#_$%{=<>&\[\x1b.:(-](?:(?<![.:(-])|[!-\-/-~\d]|한국|中国|(?<= \.))"
)
_NON_WHITESPACE = re.compile(r"\S++")
_NEXT_WORD = re.compile(r" ++(\S)")
# A domain or extension that is also a common first word of a sentence: `late.so we left`.
_SENTENCE_START = r"""[A-Za-z']++\.
    (?:a[hmnst]|b[ey]|[dgnst]o|h[aei]|i[fmnst]|my|o[fhknr]|up|we|best|cool|help|lol|love|one|plus
      | today)"""
# The directories of a Windows path. A name may contain spaces, since a backslash ends it.
_PATH_WORD = r"""[^\s\\/:*?"<>|]++"""
_WINDOWS_DIRECTORIES = rf"""\\(?:(?<=[A-Za-z][:%].)|\\)
    (?:{_PATH_WORD}(?:(?<![.,;!])[ ]{_PATH_WORD}){{0,4}}+\\++)++"""
# `.` as a directory: after a command or an option, or before a word that starts no sentence.
_DOT_ARGUMENT = r"""
    (?:\b(?:git[ ]add|cd|ls)|[ ]--?[a-z][a-z-]*+)[ ]\.(?!\S)
  | \w\w(?<!\b(?:al|cf|vs))(?<!\betc)[ ]\.(?=[ ](?:[a-z]{2}|--?[a-z]|[&|]))"""
_DETACHED_PUNCTUATION = r"[ ][.,;!?](?!\S)"


def find_protected_spans(text: str) -> list[TokenSpan]:
    """Return the kind, start and end of each token. Spans are unordered and may overlap."""
    if _ANY_SIGN.search(text) is None:
        return []
    spans: list[TokenSpan] = []
    # Both substitutions keep the offsets. An escape sequence delimits a token as spaces do.
    if "\x1b" in text:
        escape = compile_verbose(rf"\x1b{ESCAPE_SEQUENCE}")
        spans += [("escape_sequence", *match.span()) for match in escape.finditer(text)]
        text = escape.sub(lambda match: " " * len(match[0]), text)
    if "\\" in text:
        text = compile_verbose(_WINDOWS_DIRECTORIES).sub(lambda m: m[0].replace(" ", "_"), text)
    if " ." in text:
        spans += _find_dot_arguments(text)
    spans += find_addresses(text)
    for kind, start, end in scan_tokens(SELF_DELIMITING_START, SELF_DELIMITING_TOKEN, text):
        if kind == "number_plate" and compile_verbose(PLATE_REGION).match(text, start - 2, start):
            start -= 2
        spans.append((kind, start, end))
    spans += _find_delimited_tokens(text)
    return spans


def _find_dot_arguments(text: str) -> Iterator[TokenSpan]:
    """Yield the `.` of `git add . first`, unless its line has other detached punctuation."""
    for line in compile_verbose(r"[^\n\r]++").finditer(text):
        if marks := compile_verbose(_DETACHED_PUNCTUATION).findall(line[0]):
            ends = [match.end() for match in compile_verbose(_DOT_ARGUMENT).finditer(line[0])]
            if len(ends) == len(marks):
                yield from (("path", line.start() + end - 1, line.start() + end) for end in ends)


def _find_delimited_tokens(text: str) -> Iterator[TokenSpan]:
    """Examine each field (a maximal run of non-whitespace) that contains a `TOKEN_SIGN`."""
    end = 0
    while sign := TOKEN_SIGN.search(text, end):
        # Imported here, so that text without tokens does not pay for compiling its patterns.
        from kospace.core.delimited_tokens import find_tokens_in_field

        prefix = text[end : sign.start() + 1].rsplit(None, 1)[-1]
        start = sign.start() + 1 - len(prefix)
        end = next(_NON_WHITESPACE.finditer(text, sign.start())).end()
        field = text[start:end]
        next_word = _NEXT_WORD.match(text, end)
        precedes_ascii = next_word and next_word[1].isascii()
        if precedes_ascii and compile_verbose(_SENTENCE_START).fullmatch(field):
            continue
        is_spaced = bool(next_word) or _has_previous_word(text, start)
        for kind, token_start, token_end in find_tokens_in_field(field, is_spaced):
            yield kind, start + token_start, start + token_end


def _has_previous_word(text: str, start: int) -> bool:
    while start and text[start - 1] == " ":
        start -= 1
    return start > 0 and not text[start - 1].isspace()
