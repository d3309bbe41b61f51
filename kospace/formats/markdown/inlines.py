"""The inline markup of a text block, with the source offsets that markdown-it does not record.

CommonMark's syntax comes from markdown-it's own rules. Extensions such as maths are matched in a
second pass, so that they never hide markup that a renderer without them would find.
"""

import enum
import functools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline

from kospace.formats.markdown.blocks import MAX_NESTING_DEPTH, create_parser


class Kind(enum.StrEnum):
    OPENER = enum.auto()  # an emphasis delimiter, or the `[` of a link
    CLOSER = enum.auto()  # an emphasis delimiter, or the `](destination)` of a link
    VERBATIM = enum.auto()  # code, maths, an autolink, a wiki link or a template tag
    URL = enum.auto()
    LITERAL = enum.auto()  # text that is also a name: a shortcut reference or an emoji's code
    HTML = enum.auto()  # a tag or an entity
    ESCAPE = enum.auto()
    SEPARATOR = enum.auto()  # a line break, a task's checkbox or an alert's type
    SUFFIX = enum.auto()  # a footnote reference or an undefined reference's label
    UNPAIRED = enum.auto()  # a run of delimiters that is rendered literally
    AMBIGUOUS = enum.auto()  # a delimiter that only some renderers pair, as in `3~5개,7~9개`
    MATH_OPENER = enum.auto()  # opens display maths that does not end in this block
    TOO_DEEP = enum.auto()  # a whole block with a bracket past MAX_NESTING_DEPTH


class Element(NamedTuple):
    start: int
    end: int
    kind: Kind


class _NestingError(Exception):
    """Aborts a parse at a bracket past MAX_NESTING_DEPTH."""


type _Rule = Callable[[StateInline, bool], bool]

# Rules by their first character. Delimiters and links have no single kind.
_RULES: dict[str, list[tuple[_Rule, Kind | None]]] = {
    "\\": [(rules_inline.escape, Kind.ESCAPE)],
    "`": [(rules_inline.backtick, Kind.VERBATIM)],
    "<": [(rules_inline.autolink, Kind.VERBATIM), (rules_inline.html_inline, Kind.HTML)],
    "&": [(rules_inline.entity, Kind.HTML)],
    "*": [(rules_inline.emphasis.tokenize, None)],
    "_": [(rules_inline.emphasis.tokenize, None)],
    "~": [(rules_inline.strikethrough.tokenize, None)],
    "[": [(rules_inline.link, None)],
    "!": [(rules_inline.image, None)],
}
_RULE_START = re.compile(r"[\\`<&*_~[]")
_ESCAPABLE = re.compile(r"[\n!-/:-@[-`{-~]")
_QUOTE_PREFIX = r"\n(?:[ \t]*+>){{1,{depth}}}"
_VERBATIM_TAGS = "code|kbd|samp|var|pre|script|style|textarea|math|svg"
_VERBATIM_TAG = re.compile(rf"</?(?:{_VERBATIM_TAGS})\b", re.IGNORECASE)

URL_PREFIX = re.compile(r"(?i:(?:https?|ftp)://|www\.)(?=\w)")
_URL_ASCII = r"[!#-'*-;=?-_a-{}~]"
_URL_ANY = r"[^\s\0<>()\"|“”‘’「」『』（），。、]"
_URL_PARENTHESES = r"\([^\s\0()]*+\)"
# After a delimiter, a URL with a path runs to the next whitespace. In unspaced text it takes in
# non-ASCII words only where URL syntax precedes or follows them.
_URL = rf"""
    (?<![^\s\0(\[<"'“‘_~]){URL_PREFIX.pattern}[\w.:@-]{{1,300}}+[/?\#]
      (?:{_URL_ANY}|{_URL_PARENTHESES})*+
  | {URL_PREFIX.pattern}(?:{_URL_ASCII}|(?<=[/=_\#+.-])(?<![^w]\.)\w++|\w++(?=[/_=]|\.[a-z])
      |(?<=_){_URL_PARENTHESES})*+
"""
_MATH = r"""
    \$\$(?:[^$]|\$(?!\$))++\$\$
  | \$(?![\s$])(?:[^$\\]|\\.)++(?<!\s)\$(?![\d{])
      (?:(?<=[A-Za-z0-9})\]'|!*]\$)|(?![A-Za-z_]))  # not `$HOME/$USER`
  | (?<!\d)\$[ ](?!\d)(?:[^$\\\n]|\\.)++(?<=[ ])\$(?![ ]?\d)
  | \\\((?:[^\\]|\\[^()])++\\\)
  | \\\[(?=[^\\^_=]*+(?:[\^_=]|\\[A-Za-z]))(?:[^\\]|\\[^][])++\\\]
  | \\begin\{(?P<environment>[A-Za-z*]{1,30}+)\}.{0,5000}?\\end\{(?P=environment)\}
"""
# Group names are `Kind` values. CommonMark's markup is masked with NUL when this is applied.
_EXTENSION = re.compile(
    rf"""(?=[\n$&\\<[\]{{:!_*~=+.hHfFwW])(?:
      (?P<verbatim>{_MATH}
        | !?\[\[[^][\n]++\]\]
        | \$?\{{\{{[^{{}}]++\}}\}} | \{{%[^{{}}]++\}} | \{{[\#:][^{{}}\n]++\}}
        | (?<![A-Za-z0-9_])__[a-z][a-z0-9_]*+(?<=__)(?![A-Z])
        | (?i:<(?P<tag>{_VERBATIM_TAGS})\b(?:(?!<(?P=tag)\b).)*?</(?P=tag)>))
    | (?P<literal>:[a-z0-9_+-]{{2,40}}+: | &\#\d{{8}};)
    | (?P<url>(?:{_URL})(?<![.:]//))
    | (?P<math_opener>\$\$ | \\\[(?=[ \t]*+(?:\n|\Z)) | \\begin\{{[A-Za-z*]++\}})
    | (?P<separator>\n[ \t]*+ | \A\[[ xX]\](?=\s) | \A\[![\w-]++\][+-]?
        | (?<![^\s])(?::{{3,}}+|\A!!!)[ ]*+[A-Za-z-]*+
        | (?<![^\s])(?:\+\+\+|\.\.\.)(?=[ \t]*+(?:\n|\Z)))
    | (?P<suffix>\[\^[^][\s]++\] | (?<=\])\[[^][\n]++\])
    | (?P<unpaired>\*\*++ | ~~++ | ==++)
    | \\[!-~]
    )""",
    re.VERBOSE | re.DOTALL,
)
_HIGHLIGHT = re.compile(r"(?<!=)==(?![\s=])[^=\n]++(?<!\s)==(?!=)")


def parse_inlines(text: str, quote_depth: int, labels: frozenset[str]) -> list[Element]:
    """Return the markup of a text block, sorted by start. Elements may overlap.

    Args:
        text: The block's source, with the container prefixes of its continuation lines.
        quote_depth: The number of block quotes that enclose it.
        labels: The normalized labels of the document's link reference definitions.
    """
    text = _normalize_lines(text, quote_depth)
    elements = set(_find_commonmark(text, labels, single_tilde=True))
    masked_text = _mask_elements(text, sorted(elements))
    if "~" in text:  # only GitHub pairs single tildes, and the result must hold for both dialects
        differences = elements ^ set(_find_commonmark(text, labels, single_tilde=False))
        elements.update(element._replace(kind=Kind.AMBIGUOUS) for element in differences)
    elements.update(_find_extensions(masked_text))
    return sorted(elements, key=lambda element: (element.start, -element.end, element.kind))


def _normalize_lines(text: str, quote_depth: int) -> str:
    """Return `text` with LF line ends and without block quote markers, at the same offsets."""
    text = text.replace("\r\n", "\n ").replace("\r", "\n").replace("\0", "\ufffd")
    if quote_depth and "\n" in text:
        pattern = _QUOTE_PREFIX.format(depth=quote_depth)
        text = re.sub(pattern, lambda prefix: prefix[0].replace(">", " "), text)
    return text


class _References:
    """The `references` mapping that markdown-it's link rules read, over a set of labels."""

    def __init__(self, labels: frozenset[str]) -> None:
        self._labels = labels

    def get(self, label: str, default: None = None) -> dict[str, str] | None:
        return {"href": "", "title": ""} if label in self._labels else default


def _find_commonmark(text: str, labels: frozenset[str], *, single_tilde: bool) -> list[Element]:
    elements: list[Element] = []
    if _RULE_START.search(text):
        parser = _get_inline_parser(single_tilde)
        environment = {"references": _References(labels), "elements": elements, "offset": 0}
        try:
            parser.inline.parse(text, parser, environment, [])
        except _NestingError:
            return [Element(0, len(text), Kind.TOO_DEEP)]
    return elements


@functools.cache
def _get_inline_parser(single_tilde: bool) -> MarkdownIt:
    parser = create_parser(strikethrough_single_tilde=single_tilde)
    parser.inline.terminator_re = re.compile(r"[\\`<&*_~[\]]|!\[")
    parser.inline.ruler.enableOnly(["text"])
    parser.inline.ruler.push("apply_rules", _apply_rules)
    parser.inline.ruler2.enableOnly(["balance_pairs"])
    parser.inline.ruler2.push("record_pairs", _record_pairs)
    return parser


def _record_element(state: StateInline, start: int, end: int, kind: Kind) -> None:
    offset = state.env["offset"]
    state.env["elements"].append(Element(offset + start, offset + end, kind))


def _apply_rules(state: StateInline, silent: bool) -> bool:
    """Apply the rules for the character at `state.pos`, and record what they consume."""
    start, character = state.pos, state.src[state.pos]
    if state.level >= MAX_NESTING_DEPTH and state.src.startswith(("[", "!["), start):
        raise _NestingError
    for rule, kind in _RULES.get(character, ()):
        token_count, delimiter_count = len(state.tokens), len(state.delimiters)
        alt_offset = start + 2 if character == "!" else 0  # alt text is parsed in its own state
        state.env["offset"] += alt_offset
        is_match = rule(state, silent)
        state.env["offset"] -= alt_offset
        if not is_match:
            continue
        if silent:
            return True
        if character in "[!":
            _record_link(state, start)
        elif kind is None:
            _locate_delimiters(state, delimiter_count)
        elif len(state.tokens) > token_count and (  # an unmatched backtick adds no token
            kind is not Kind.ESCAPE or _ESCAPABLE.match(state.src, start + 1)
        ):
            _record_element(state, start, state.pos, kind)
        return True
    return False


def _record_link(state: StateInline, start: int) -> None:
    bracket = state.src.index("[", start)
    text_end = state.md.helpers.parseLinkLabel(state, bracket)
    if state.src[text_end : state.pos] in ("]", "][]"):
        _record_element(state, start, state.pos, Kind.LITERAL)
    else:
        _record_element(state, start, bracket + 1, Kind.OPENER)
        _record_element(state, text_end, state.pos, Kind.CLOSER)


def _locate_delimiters(state: StateInline, first_index: int) -> None:
    """Store the offsets of the run that ends at `state.pos` in its tokens' `meta`."""
    end = state.pos
    for delimiter in reversed(state.delimiters[first_index:]):
        token = state.tokens[delimiter.token]
        token.meta["span"] = end - len(token.content), end
        end -= len(token.content)


def _record_pairs(state: StateInline) -> None:
    in_links = [meta["delimiters"] for meta in state.tokens_meta if meta]
    for delimiters in (state.delimiters, *in_links):
        for delimiter in delimiters:
            if delimiter.end >= 0:
                opener = state.tokens[delimiter.token]
                closer = state.tokens[delimiters[delimiter.end].token]
                if opener.content == closer.content:  # `~a~~` is no strikethrough
                    for token, kind in (opener, Kind.OPENER), (closer, Kind.CLOSER):
                        start, end = token.meta["span"]
                        _record_element(state, start, end, kind)


def _mask_elements(text: str, elements: list[Element]) -> str:
    """Replace markup with NUL, except markup whose characters an extension's pattern includes."""
    parts: list[str] = []
    position = 0
    for start, end, kind in elements:
        is_visible = (
            text[start] in "\\&_"
            or text[start:end] == "~"
            or (kind is Kind.HTML and _VERBATIM_TAG.match(text, start))
        )
        if start >= position and not is_visible:
            parts += text[position:start], "\0" * (end - start)
            position = end
    return "".join([*parts, text[position:]])


def _find_extensions(text: str) -> Iterator[Element]:
    for match in _EXTENSION.finditer(text):
        start, end = match.span()
        if text[start] == "\n":  # trailing spaces make a hard line break
            while text[start - 1 : start] in (" ", "\t"):
                start -= 1
        elif match.lastgroup == Kind.URL:
            end = start + len(match[0].rstrip("_"))  # an emphasis delimiter
        if match.lastgroup:
            yield Element(start, end, Kind(match.lastgroup))
    if "==" in text:
        for match in _HIGHLIGHT.finditer(text):
            yield Element(match.start(), match.start() + 2, Kind.OPENER)
            yield Element(match.end() - 2, match.end(), Kind.CLOSER)
