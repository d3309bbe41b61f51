"""The tags of template languages in HTML: Jinja, Django, Handlebars, Vue, PHP, JSP and ERB."""

import re
from collections.abc import Iterable, Iterator

from kospace.core.protected_spans import Span

_TEMPLATE_ENDS = {
    "{{": r"\}\}+",
    "{{!--": r"--\}\}",
    "{%": r"%\}",
    "{#": r"#\}",
    "<%": "%>",
    "<%--": "--%>",
    "<?": r"\?>",
    "<?php": r"\?>|\Z",
}
# JavaScript and CSS contain the same delimiters, unpaired.
_SKIPPED_ENDS = {"<!--": "-->", "<script": "</script", "<style": "</style"}
_END_PATTERNS = {
    delimiter: re.compile(pattern, re.IGNORECASE)
    for delimiter, pattern in (_TEMPLATE_ENDS | _SKIPPED_ENDS).items()
}
_START = re.compile(
    r"\{\{!--|\{[{%#]|<(?:%--|%|\?php|\?(?!xml)|!--|(?:script|style)(?=[\s/>]))"
    r"|\$\{(?:[^{}]|\{[^{}]*+\})*+\}",
    re.IGNORECASE | re.ASCII,
)
_TAG_REMAINDER = re.compile(r"[^<>]{0,1000}+>")


def find_templates(text: str) -> Iterator[Span]:
    """Yield the template tags, in order. A delimiter that is never closed is literal text."""
    unclosed_delimiters: set[str] = set()  # searched for once, which keeps the time linear
    offset = 0
    while start := _START.search(text, offset):
        delimiter, offset = start[0].lower(), start.end()
        if delimiter[0] == "$":
            yield start.span()
        elif delimiter not in unclosed_delimiters:
            if not (end := _END_PATTERNS[delimiter].search(text, offset)):
                unclosed_delimiters.add(delimiter)
                continue
            offset = end.end()
            if delimiter in _TEMPLATE_ENDS:
                yield start.start(), offset


def mask_templates(text: str, templates: Iterable[Span]) -> str:
    """Replace each template tag with as many characters that are neutral to the tokenizer."""
    parts: list[str] = []
    offset = 0
    for start, end in templates:
        # Letters stand for a tag name or an unquoted value. After `<pre`, they would rename it.
        is_word = text.endswith("=", 0, start) or (
            text.endswith(("<", "</"), 0, start) and _TAG_REMAINDER.match(text, end)
        )
        parts += text[offset:start], ("x" if is_word else " ") * (end - start)
        offset = end
    return "".join([*parts, text[offset:]])
