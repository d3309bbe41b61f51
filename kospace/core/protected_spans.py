"""Addresses, markup and numbers in text whose spaces may be missing.

The ends of an address in run-together text are unknown, so a span covers only the part that is
certain, and the model decides the remaining gaps. `machine_tokens` finds the delimited tokens.
"""

import re
import string

from kospace.core.token_syntax import (
    COMMON_DOMAINS,
    COMMON_EXTENSIONS,
    TokenSpan,
    compile_verbose,
    scan_tokens,
)

type Span = tuple[int, int]

_AMBIGUOUS_DOMAINS = "co|me|us|in|it|is|be|to|so|no|at|ca|au|es"  # `it.so` may span two sentences
# A CJK run is part of an address if more address syntax follows it. A digit is weak evidence.
_WIDE_PART = (
    r"(?<=[/\\=_+#?&(\d-])(?:[^\W!-~]{1,30}+(?=[/\\_&#=%+]|\.[a-z]|\?\w{1,30}=)"
    r"|(?<!\d)[^\W!-~]{1,6}+(?=[(\d-]))"
)
_URL_PART = rf"[!#-'*-;=?-~]++|{_WIDE_PART}"
# An unbalanced `)` is the last character of the span.
_URL_REST = rf"(?:{_URL_PART}|\((?:{_URL_PART}|\()*+\)?)*+(?:\)[\](]*+)?"
_HOST = r"[A-Za-z0-9-]{1,63}+(?:\.[A-Za-z0-9-]{1,63}+){1,8}+"
_PATH_PART = rf"(?:[A-Za-z0-9_.~$%+-]++|{_WIDE_PART})++"
ROOT_DIRECTORY = "/(?:usr|etc|home|var|opt|tmp)/"
_HTML_TAG = (
    r"<(?:/?[A-Za-z][A-Za-z0-9:-]{0,30}+"
    r"""(?: ++[A-Za-z_:-]{1,40}+(?: *+= *+(?:"[^"<\n]*+"|'[^'<\n]*+'|[^\s"'<>]++))?)*+ *+/?"""
    r"|!--[^<>\n]{0,500}--|![A-Za-z][^<>\n]{0,200}+)>"
)
ENTITY = r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,7});"
# The ANSI sequences for color and cursor control, titles and links, and character sets.
ESCAPE_SEQUENCE = r"(?<=\x1b)(?:\[[0-?]*+[@-~]|\][^\a\x1b\n\r]*+(?:\a|\x1b\\)|[()][0-~])"

# Each kind is matched from a punctuation mark, so the scan skips letters at full speed.
# `_extend_span` then extends the match backward.
_MARK = re.compile(r"[:./\\@#_<&](?:(?<![.:])|(?=[A-Za-z0-9/\\-]))")
_ADDRESS = rf"""
        (?P<url>(?<=[A-Za-z])://{_URL_REST})
      | (?P<www>(?<=[Ww]{{3}})\.{_HOST}(?:(?=[/?:]){_URL_REST})?)
      | (?P<email>(?<=[A-Za-z0-9_])@{_HOST})
      | (?P<site>(?<=[A-Za-z0-9])\.(?:
            (?:{COMMON_DOMAINS}|{_AMBIGUOUS_DOMAINS})(?=[/?:]\w){_URL_REST}
          | (?:{COMMON_DOMAINS}|co)(?![A-Za-z0-9])(?:\.[a-z]{{2}}\b)?(?:(?=[/?:]\w){_URL_REST})?))
      | (?P<file>(?<=[\w)])\.(?:{COMMON_EXTENSIONS})(?![A-Za-z0-9]))
      | (?P<path>
            (?:(?<=[A-Za-z]):(?=\\)|(?=\\)|(?<![A-Za-z0-9/<])(?=/[A-Za-z.])|(?={ROOT_DIRECTORY}))
            (?:[/\\]{{1,2}}{_PATH_PART})++[/\\]?)
      | (?P<identifier>(?<=[A-Za-z0-9])_++[A-Za-z0-9]\w{{0,40}}?(?![A-Za-z0-9_]))
      | (?P<wide_identifier>(?<=[^\W_])(?:_++[^\W_]{{1,10}}+(?=_|\.[a-z])|_++[^\W_])++)
      | (?P<markup>{_HTML_TAG.replace(" ", "[ ]")}|{ENTITY.replace("#", "[#]")})
      | (?P<tag>(?:(?<![CF&])\#(?!(?<=[a-z].)\d)|(?<![A-Za-z0-9])@)
            \d*+(?:[A-Za-z_][A-Za-z0-9_]*+|(?=[^\W!-~])))
"""
_KNOWN_SCHEME = r"(?i:https?|s?ftp|file|www)\Z"
# `example.comfordetails`, but not `example.company.org`.
_DOMAIN_BEFORE_PROSE = (
    rf"(?!.*(?:[/?:]|\.(?:{COMMON_DOMAINS}|{_AMBIGUOUS_DOMAINS})$))"
    r".[^.]+.*?\.(?:com|org|net|edu|gov|co\.uk)"
)
# From the start of a stem to the last letter of its first part, or of its last very long part.
_LEADING_PROSE = re.compile(r"(?:.*[A-Za-z]{12}|[._+/~-]*+)[^._+/-]*(?=[^._+/-])")
_STEM_CHARACTERS = string.ascii_letters + string.digits + "._+-/~"
_WIDE_WORD = re.compile(r"[^\W!-~]\w{0,40}+")
_DELIMITER = re.compile(r" |[^\W!-~]")

# In run-together text, a longer word after `#`, `/` or `=` is taken to continue into a sentence.
_MAX_RUN_TOGETHER_TAG_LENGTH = 50
_MAX_RUN_TOGETHER_WIDE_LENGTH = 10

# The leading character class lets the regex engine skip other characters at full speed.
_INVISIBLE = r"\0-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff"
_NUMBER_OR_RUN = re.compile(
    rf"""([0-9ㄱ-ㆎ.…!?,~^;*=_@{_INVISIBLE}-])(?:
        (?<=\d)(?:\d|[.:/-]\d|,\d{{3}}(?!\d))++
      | (?<=[ㄱ-ㆎ])[ㄱ-ㆎ]++ | (?<=[.…])[.…]++ | (?<=[!?])[!?]++ | (?<=[,~^;*=_-])\1++ | (?<=@)\w
      | (?P<invisible>{ESCAPE_SEQUENCE}|(?<=[{_INVISIBLE}]))
    )""",
    re.VERBOSE | re.ASCII,
)


def find_numbers_and_runs(text: str) -> list[Span]:
    """Return the spans of `3.95`, `ㅋㅋㅋ`, `...`, and invisible text with both its neighbors."""
    first = _NUMBER_OR_RUN.search(text)
    if first is None:
        return []
    return [
        (match.start() - 1, match.end() + 1) if match.lastgroup else match.span()
        for match in _NUMBER_OR_RUN.finditer(text, first.start())
    ]


def find_addresses(text: str) -> list[TokenSpan]:
    """Return each URL, e-mail address, path, hashtag, mention and HTML tag, in order."""
    spans: list[TokenSpan] = []
    previous_end = 0
    for kind, start, end in scan_tokens(_MARK, _ADDRESS, text):
        spans.append(_extend_span(text, kind, start, end, previous_end))
        previous_end = end
    return spans


def _extend_span(text: str, kind: str, start: int, end: int, previous_end: int) -> TokenSpan:
    """Extend a span that starts at an address's first mark over the letters around it."""
    if kind == "tag":
        end = end if end - start <= _MAX_RUN_TOGETHER_TAG_LENGTH else start + 2
        includes_wide = text[start] == "#" or end == start + 1  # `@minsu님` is a name and a title
        return kind, start, _find_wide_word_end(text, end) if includes_wide else end
    if kind == "markup":  # no space is inserted between a tag and the text that it encloses
        is_closing = text.startswith(("</", "&nbsp;"), start)
        is_opening = text.startswith("&nbsp;", start) or (text[start] == "<" and not is_closing)
        return kind, start - is_closing, end + is_opening
    if kind == "wide_identifier":
        return kind, start - 1, end

    is_open_ended = kind in ("www", "email") and text[end : end + 1] != " "
    if is_open_ended and (domain := compile_verbose(_DOMAIN_BEFORE_PROSE).match(text, start, end)):
        end = domain.end()
    start = _find_address_start(text, kind, start, previous_end)
    if text[end - 1] in "/=\\_":
        end = _find_wide_word_end(text, end)
    return kind, start, end


def _find_address_start(text: str, kind: str, mark_index: int, previous_end: int) -> int:
    """Return the first index that certainly belongs to the address with a mark at `mark_index`."""
    prefix = text[max(previous_end - 1, 0) : mark_index]
    if kind in ("url", "www"):
        if scheme := compile_verbose(_KNOWN_SCHEME).search(prefix[-5:]):
            return mark_index - len(scheme[0])
        return mark_index - len(prefix) + len(prefix.rstrip(string.ascii_letters + string.digits))
    if text[mark_index] == ":":  # a drive letter
        return mark_index - 1
    stem = prefix[len(prefix.rstrip(_STEM_CHARACTERS)) :]
    start = mark_index - len(stem)
    is_delimited = start > 0 and _DELIMITER.match(text, start - 1)
    if not is_delimited and (prose := _LEADING_PROSE.match(stem)):
        start += prose.end()
    return min(start, mark_index - (kind == "file"))


def _find_wide_word_end(text: str, start: int) -> int:
    """Return the end of the CJK word at `start`, or of its first two letters if it is too long."""
    word = _WIDE_WORD.match(text, start)
    if word is None:
        return start
    return word.end() if len(word[0]) <= _MAX_RUN_TOGETHER_WIDE_LENGTH else start + 2
