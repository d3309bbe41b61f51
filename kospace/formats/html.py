"""HTML tags and character references, which subtitles and Markdown also use."""

import html
import html.entities
import re

from kospace.formats.markup import MarkupRole, MarkupSpan

# HTML accepts these names without a semicolon, and takes the longest that matches.
_LEGACY_NAMES = sorted((name for name in html.entities.html5 if name[-1] != ";"), reverse=True)
CHARACTER_REFERENCE = (
    r"&(?:#[0-9]{1,99}+;?|#[xX][0-9a-fA-F]{1,99}+;?|[A-Za-z][A-Za-z0-9]{1,31}+;"
    rf"|(?i:nbsp)|{'|'.join(_LEGACY_NAMES)})"
)

_LINE_BREAK_TAG = re.compile(r"<(?:!|/?(?:br|p|sync|div|li|t[dhr]|hr|r[tp])\b)", re.IGNORECASE)
_QUERY_PARAMETER = re.compile(r"&[A-Za-z][\w-]{0,99}+=")
_MAX_QUERY_LENGTH = 2000


def create_html_span(match: re.Match[str]) -> MarkupSpan:
    """Return the markup span for a `match` of a tag, a comment or a character reference."""
    markup = match[0]
    if markup[0] == "&":
        return MarkupSpan(*match.span(), MarkupRole.SUBSTITUTED, _decode_reference(match))
    if _LINE_BREAK_TAG.match(markup):
        return MarkupSpan(*match.span(), MarkupRole.SUBSTITUTED, "\n")
    return MarkupSpan(*match.span(), MarkupRole.CLOSING if markup[1] == "/" else MarkupRole.OPENING)


def _decode_reference(match: re.Match[str]) -> str:
    if match[0].lower().rstrip(";") == "&nbsp":  # SAMI players ignore its case
        return "\xa0"
    if _is_query_parameter(match.string, match.start()):
        return match[0]
    return html.unescape(match[0]).replace(" ", "\xa0")


def _is_query_parameter(text: str, offset: int) -> bool:
    """Return whether the `&` at `offset` is in a URL's query, where `&region=` is not `®ion=`."""
    if not _QUERY_PARAMETER.match(text, offset):
        return False
    query_start = text.rfind("?", max(offset - _MAX_QUERY_LENGTH, 0), offset)
    return query_start >= 0 and text.find(" ", query_start, offset) < 0
