"""The markup inside subtitle cues, which a spacing edit must neither create nor destroy."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from kospace.core.protected_spans import Span
from kospace.formats.html import CHARACTER_REFERENCE, create_html_span
from kospace.formats.markup import MarkupRole, MarkupSpan, ParsedField, parse_field_with_markup

HTML_COMMENT = r"<!--(?s:(?!<!--).)*?-->"
_BLANKS = r"[^\S\r\n]*+"
_TIME = r"-?\d[\d:：.,， ]*+"
_ARROW = rf"{_BLANKS}(?:[-–—] ?){{1,3}}+>{_BLANKS}"
# A cue's text may start like a timing, as in `10:30->11:00으로`; a short one must fill its line.
SUBRIP_TIMING = (
    rf"(?<![^\r\n]){_BLANKS}(?:-?\d++:\d++:\d++[,.:]\d++{_ARROW}|\d++:[\d:.,]++ --> \d++:[\d:.,]++ "
    rf"(?=[!-~])|{_TIME}{_ARROW}{_TIME}(?:{_BLANKS}[A-Za-z]\w*+:[!-~]++)*+{_BLANKS}(?![^\r\n]))"
)
SUBRIP_INDEX = rf"(?<![^\r\n]){_BLANKS}\d++{_BLANKS}(?![^\r\n])"

# `<1박2일>` and `<TV쇼>` are titles, not tags.
_HTML_TAG = (
    r"""<[/!]?[A-Za-z][A-Za-z0-9:_-]*+(?:[\s./=](?:(?<==)(?:"[^"<]*+"|'[^'<]*+')|[^<>])*+)?>"""
    r"|<\d++:[\d:.,]++>"
)
_ESCAPE = r"\\[Nnh]"
_COMMON_MARKUP = rf"{CHARACTER_REFERENCE}|\{{(?:\\|[A-Za-z]:)[^{{}}]*+\}}|{_ESCAPE}"
_SAMI_NON_TEXT = (
    r"""(?i:<p\s(?=[^<>]*?\bid\s*+=\s*+["']?source\b)(?:[^<]|<(?!/?(?:p|sync)\b))*+"""  # a speaker
    r"|<(?:script|style)\b(?:[^<]|<(?!/script|/style|sync\b))*+)"
)
_DRAWING = r"\{(?=[^}]*?\\p0*+[1-9])[^}]*+\}(?:[^{]|\{(?![^{}]*?\\p0))*+"
_STYLE_RESET = re.compile(r"\{(?:\\(?:[bisu]0|r|[1-4]?c))++\}")
_SYNTAX_CHARACTER = re.compile(r"[<>&{\\]")
_MAX_RESTORE_PASSES = 4


class _Syntax(NamedTuple):
    markup: re.Pattern[str]  # hidden from the model, or decoded for it
    structure: re.Pattern[str]  # the markup, and text that would end the cue


def parse_cue(file_format: str, field: str) -> ParsedField:
    """Return the text of `field` without markup, and a rewrite that preserves the markup."""
    may_become_index = field.lstrip()[:1].isdigit()
    if not (may_become_index or _SYNTAX_CHARACTER.search(field)):
        return ParsedField(field, str)
    syntax = _compile_syntax(file_format)
    parsed = parse_field_with_markup(field, map(_create_markup_span, syntax.markup.finditer(field)))
    if not (may_become_index or _SYNTAX_CHARACTER.search(parsed.model_text)):
        return parsed
    return parsed._replace(
        rewrite=lambda spaced: _restore_syntax(field, parsed.rewrite(spaced), syntax.structure)
    )


@functools.cache
def _compile_syntax(file_format: str) -> _Syntax:
    markup, cue_terminator = {
        "srt": (
            f"{HTML_COMMENT}|{_HTML_TAG}|{_COMMON_MARKUP}",
            f"{SUBRIP_TIMING}|{SUBRIP_INDEX}|-->",
        ),
        "vtt": (f"<[^<>]*+>|{_COMMON_MARKUP}", "-->"),
        "smi": (
            f"(?P<hidden>{_SAMI_NON_TEXT})|{HTML_COMMENT}|{_HTML_TAG}|{_COMMON_MARKUP}",
            "<!--",
        ),
        "ass": (rf"(?P<hidden>{_DRAWING})|\{{[^}}]*+\}}?|{_ESCAPE}", "(?!)"),
    }[file_format]
    if file_format in ("smi", "ass"):  # a named group disables `re`'s scan for a first character
        markup = rf"(?=[<&{{\\])(?:{markup})"
    return _Syntax(re.compile(markup), re.compile(f"{markup}|{cue_terminator}"))


def _create_markup_span(match: re.Match[str]) -> MarkupSpan:
    markup = match[0]
    if match.lastgroup == "hidden" or markup[0] == "\\":
        return MarkupSpan(
            *match.span(), MarkupRole.SUBSTITUTED, "\xa0" if markup == r"\h" else "\n"
        )
    if markup[0] == "{":
        return MarkupSpan(
            *match.span(),
            MarkupRole.CLOSING if _STYLE_RESET.fullmatch(markup) else MarkupRole.OPENING,
        )
    return create_html_span(match)


def _restore_syntax(original: str, spaced: str, pattern: re.Pattern[str]) -> str:
    """Undo the edits in `spaced` that add or remove a match of `pattern`, and keep the others.

    Example: `오늘 은 -- > 내일` respaced as `오늘은 --> 내일` becomes `오늘은 -- > 내일`.
    """
    if not (pattern.search(original) or pattern.search(spaced)):
        return spaced
    original_tokens = set(_find_tokens(original, pattern))
    for _ in range(_MAX_RESTORE_PASSES):
        if not (changed_tokens := original_tokens ^ set(_find_tokens(spaced, pattern))):
            return spaced
        original_gaps, gaps = re.split("[^ ]", original), re.split("[^ ]", spaced)
        for start, end in changed_tokens:
            gaps[start + 1 : end] = original_gaps[start + 1 : end]
        pairs = itertools.zip_longest(gaps, original.replace(" ", ""), fillvalue="")
        spaced = "".join(itertools.chain.from_iterable(pairs))
    return original


def _find_tokens(text: str, pattern: re.Pattern[str]) -> Iterator[Span]:
    """Yield each match's span, in offsets that count only the non-space characters of `text`."""
    space_count = previous_end = 0
    for match in pattern.finditer(text):
        start, end = match.span()
        space_count += text.count(" ", previous_end, start)
        token_start = start - space_count
        space_count += text.count(" ", start, end)
        yield token_start, end - space_count
        previous_end = end
