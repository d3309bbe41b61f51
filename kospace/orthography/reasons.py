"""The reason for the spacing of a gap, by `reason_sites.toml`, and its message."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import regex

from kospace.orthography.rule_sites import create_lookbehind, expand_classes, read_table

LANGUAGES = ("en", "ko")

_CITATIONS = {"en": " (한글 맞춤법, article {})", "ko": "(한글 맞춤법 제{}항)"}
_MAX_CACHED_CHARACTERS = 1 << 14
_MAX_CACHED_MESSAGES = 1 << 12
_MAX_SPAN_OFFSET = 10  # characters from the start of a word to that of a valid span
_FINAL_CONSONANT_COUNT = 28
# The only ways in which the tables' patterns match a syllable that they do not spell out.
_SYLLABLE_WILDCARD = re.compile(r"가-힣|\\[wS]|\[\^")


@dataclass(frozen=True, eq=False)
class Reason:
    """One entry of `reasons.toml`."""

    name: str
    rule: str
    article: int  # of 한글 맞춤법, or 0
    is_optional: bool  # the other spacing is correct too
    term_source: str  # a pattern whose group 1 is the word that the message quotes, or ""
    entry: Mapping[str, Any]

    @functools.cached_property
    def term_pattern(self) -> regex.Pattern[str] | None:
        return regex.compile(self.term_source) if self.term_source else None


@dataclass(frozen=True, eq=False)
class ReasonSite:
    """One row of the tables. Each pattern is compiled when a gap first needs it."""

    reasons: tuple[Reason, ...]
    spacing: str
    example: str  # with `|` at the gap
    left_source: str  # a lookbehind
    right_source: str
    left_syllables: frozenset[str] | None  # those that may precede the gap, or None for all

    @functools.cached_property
    def left(self) -> regex.Pattern[str]:
        return regex.compile(self.left_source)

    @functools.cached_property
    def right(self) -> regex.Pattern[str]:
        return regex.compile(self.right_source)

    def match_reason(self, text: str, offset: int) -> tuple[Reason, str] | None:
        """Return the reason and its term if the gap before `text[offset]` matches this row."""
        if self.right.match(text, offset) and self.left.match(text, offset):
            for reason in self.reasons:
                if not reason.term_pattern:
                    return reason, ""
                if match := reason.term_pattern.match(text, offset):
                    return reason, match[1]
        return None


def find_reason(text: str, offset: int) -> tuple[Reason, str]:
    """Return the reason for the spacing of a gap, and the term that its message quotes.

    Args:
        text: Correctly spaced text in NFC, with at most one space in each gap.
        offset: The index in `text` of the first character after the gap.
    """
    is_spaced = text[offset - 1] == " "
    previous = text[offset - 1 - is_spaced]
    follows_syllable = "가" <= previous <= "힣"
    for site in _select_sites(text[offset], is_spaced):
        if follows_syllable and site.left_syllables and previous not in site.left_syllables:
            continue
        if result := site.match_reason(text, offset):
            return result
    if follows_syllable or "가" <= text[offset] <= "힣":
        return load_reasons()["separate-words" if is_spaced else "joined"], ""
    return load_reasons()["missing-space" if is_spaced else "stray-space"], ""


def iter_valid_spans(text: str, word_starts: Iterable[int]) -> Iterator[tuple[int, int, Reason]]:
    """Yield the start, end and reason of spans of `text` whose inner gaps are correct.

    Args:
        text: The uncorrected text in NFC, with at most one space in each gap.
        word_starts: The offsets of the words to search. Each gives at most one span.
    """
    if not re.search("[가-힣]", text):
        return
    pattern, reasons_by_group = _compile_valid_spans()
    for start in word_starts:
        if (match := pattern.match(text, start)) and (group := match.lastgroup):
            yield *match.span(group), reasons_by_group[group]


@functools.lru_cache(maxsize=_MAX_CACHED_MESSAGES)
def format_message(reason: Reason, term: str, language: str) -> str:
    """Return one sentence in `language` that gives `reason`, with its article if it has one."""
    template = reason.entry.get("senses", {}).get(term, reason.entry)[language]
    has_final_consonant = term and (ord(term[-1]) - ord("가")) % _FINAL_CONSONANT_COUNT
    sentence = template.format(term=term, topic="은" if has_final_consonant else "는")
    return f"{sentence}{_CITATIONS[language].format(reason.article) if reason.article else ''}."


@functools.cache
def load_reasons() -> dict[str, Reason]:
    """Return the entries of `reasons.toml` by name."""
    articles, classes = _read_tables()[0]["articles"], _merge_classes()

    def create_term_source(entry: Mapping[str, Any]) -> str:
        if "left_term" in entry:  # a particle may come between the term and the gap
            return f"(?<=({entry['left_term']})\\w?? ?)"
        return f"({entry['term']})" if "term" in entry else ""

    return {
        name: Reason(
            name=name,
            rule=entry["rule"],
            article=entry["article"] if "article" in entry else articles[entry["rule"]],
            is_optional=entry.get("optional", False),
            term_source=expand_classes(create_term_source(entry), classes),
            entry=entry,
        )
        for name, entry in read_table("reasons.toml").items()
    }


@functools.cache
def load_reason_sites() -> tuple[ReasonSite, ...]:
    """Return the rows of both tables, in order of precedence."""
    reasons, classes = load_reasons(), _merge_classes()
    return tuple(
        ReasonSite(
            reasons=tuple(reasons[name] for name in ([names] if isinstance(names, str) else names)),
            spacing=row["spacing"],
            example=row["example"],
            left_source=expand_classes(create_lookbehind(row), classes),
            right_source=expand_classes(row["right"], classes),
            left_syllables=_list_characters(expand_classes(row["left"], classes)),
        )
        for row, names in _iter_rows()
    )


@functools.cache
def _compile_valid_spans() -> tuple[re.Pattern[str], dict[str, Reason]]:
    """Return one pattern with a named group for each row, and the reason of each group."""
    rows = {f"row_{index}": row for index, row in enumerate(_read_tables()[1]["valid_spans"])}
    groups = "|".join(f"(?P<{name}>{row['pattern']})" for name, row in rows.items())
    source = expand_classes(rf"\S{{0,{_MAX_SPAN_OFFSET}}}?(?:{groups})", _merge_classes())
    return re.compile(source), {name: load_reasons()[row["reason"]] for name, row in rows.items()}


def _iter_rows() -> Iterator[tuple[dict[str, Any], str | list[str]]]:
    """Yield each row with the name, or the names, of its reasons."""
    base, extension = _read_tables()
    yield from ((row, row["reason"]) for row in extension["exceptions"])
    for row in base["sites"]:
        names = extension["inherited"].get(row["rule"], {}).get(row["spacing"])
        if names and (row.get("certain") or row["spacing"] == "optional"):
            yield row, names
    yield from ((row, row["reason"]) for row in extension["sites"])


@functools.cache
def _read_tables() -> tuple[dict[str, Any], dict[str, Any]]:
    return read_table("rule_sites.toml"), read_table("reason_sites.toml")


def _merge_classes() -> dict[str, str]:
    base, extension = _read_tables()
    return base["classes"] | extension["classes"]


def _list_characters(pattern: str) -> frozenset[str] | None:
    """Return a superset of the syllables that `pattern` can match, or None if it has a wildcard."""
    return None if _SYLLABLE_WILDCARD.search(pattern) else frozenset(pattern)


@functools.lru_cache(maxsize=_MAX_CACHED_CHARACTERS)
def _select_sites(character: str, is_spaced: bool) -> tuple[ReasonSite, ...]:
    """Return the rows for this spacing whose `right` pattern can start with `character`."""
    excluded_spacing = "closed" if is_spaced else "space"
    return tuple(
        site
        for site in load_reason_sites()
        if site.spacing != excluded_spacing and site.right.match(character, partial=True)
    )
