"""Applying the rule-site table to training text: label corrections, and each gap's site kind."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import ahocorasick_rs
import numpy as np
import regex

from kospace.array_types import Flags, Indices
from kospace.core.characters import to_text
from kospace.evaluation.rules import CLOSED_MARK
from kospace.orthography.rule_sites import RuleSite, load_rule_sites
from kospace.training.data.corpus import Corpus, SiteKind
from kospace.training.labeling.morphemes import find_noun_pairs

# Rules whose sites found text gets wrong most often, and that are cheap to scan for.
_CONFUSED_RULES = ("bound-noun", "ending", "single-word")
_SCANNED_CHARACTERS = "".join(map(chr, [*range(0x21, 0x7F), *range(0xAC00, 0xD7A4)])) + "℃’”"
_MAX_LEFT_CHARACTERS = 2000  # a larger set filters less than the `right` pattern does


class RuleLabeler:
    """`compounds` are one-word dictionary entries, with `‿` where writers may split them."""

    def __init__(self, compounds: Iterable[str]) -> None:
        entries = sorted(compounds)
        self._compounds = ahocorasick_rs.AhoCorasick(
            [f" {entry.replace(CLOSED_MARK, '')}" for entry in entries]
        )
        self._boundary_offsets = np.array(
            [entry.index(CLOSED_MARK) + 1 for entry in entries], np.intp
        )

    def label_corpus(self, corpus: Corpus, is_reliable: bool) -> Corpus:
        """Return `corpus` with corrected `targets`, and with its site kinds and optional gaps.

        `input_spaces` keeps the source's mistakes, so they serve as input. Unless `is_reliable`,
        a gap that could be read either way is doubtful.
        """
        is_spaced = corpus.targets > 0.5
        text, gap_indices = _join_text(corpus, is_spaced)
        masks = {
            (spacing, certain): np.zeros(len(corpus), bool)
            for spacing in ("space", "closed", "optional")
            for certain in (False, True)
        }
        for site in load_rule_sites():
            is_needed = site.certain or site.spacing == "optional" or site.rule in _CONFUSED_RULES
            if is_reliable or is_needed:
                masks[site.spacing, site.certain][gap_indices[_find_offsets(site, text)]] = True
        matches = np.array(self._compounds.find_matches_as_indexes(text), np.intp).reshape(-1, 3)
        is_compound = np.zeros(len(corpus), bool)
        is_compound[gap_indices[matches[:, 1] + self._boundary_offsets[matches[:, 0]]]] = True

        is_optional = masks["optional", False] & ~is_compound
        may_space, may_close = masks["space", False], masks["closed", False]
        must_space, must_close = masks["space", True], masks["closed", True]
        is_marked = corpus.site_kinds == SiteKind.MARKED
        is_certain = (must_space ^ must_close) & ~is_optional & ~is_marked
        is_rule = is_certain | np.where(is_spaced, may_space, may_close) & ~is_optional
        is_optional = (is_optional | corpus.optional_mask & ~is_rule & ~is_compound) & ~is_marked

        sites = corpus.site_kinds.copy()
        sites[is_compound] = SiteKind.COMPOUND
        sites[is_rule] = SiteKind.RULE
        if not is_reliable:
            sites[may_space & may_close & ~is_certain & ~is_optional] = SiteKind.DOUBTFUL
        sites[is_marked] = SiteKind.MARKED
        targets = np.where(is_certain, must_space, corpus.targets).astype(np.float16)
        return replace(corpus, targets=targets, optional_mask=is_optional, site_kinds=sites)


def mark_optional_gaps(corpus: Corpus, is_dictionary_text: bool) -> Corpus:
    """Record the noun pairs, and the optional spaces that are only the dictionaries' convention."""
    sites, is_noun_pair = corpus.site_kinds.copy(), find_noun_pairs(corpus)
    has_no_rule = sites == SiteKind.NONE
    sites[has_no_rule & is_noun_pair] = SiteKind.NOUN_PAIR
    if is_dictionary_text:
        sites[has_no_rule & (is_noun_pair | corpus.optional_mask) & corpus.input_spaces] = (
            SiteKind.CONVENTION
        )
    return replace(corpus, site_kinds=sites)


def _join_text(corpus: Corpus, is_spaced: Flags) -> tuple[str, Indices]:
    """Return the text, and for each offset in it the index of the gap before that character."""
    cells = np.zeros((len(corpus), 3), np.uint32)
    cells[:, 0] = corpus.code_points
    cells[is_spaced, 1] = ord(" ")
    cells[corpus.line_ends - 1, 1:] = ord("\n"), ord(" ")  # so that every word follows a space
    (cell_indices,) = cells.ravel().nonzero()
    return " " + to_text(cells.ravel()[cell_indices]), np.append(0, cell_indices // 3 - 1)


def _find_offsets(site: RuleSite, text: str) -> Sequence[int]:
    """Like `site.find_offsets`, but several times as fast for the sites with a common `right`."""
    if scanner := _compile_scanner(site):
        candidates = (match.end() for match in scanner.finditer(text))
        return [offset for offset in candidates if site.left.match(text, offset)]
    return list(site.find_offsets(text))


@functools.cache
def _compile_scanner(site: RuleSite) -> re.Pattern[str] | None:
    """Return a pattern for a character that can end the site's left side, and then its right."""
    backwards = regex.compile(site.left_source, regex.REVERSE)
    characters = [each for each in _SCANNED_CHARACTERS if backwards.match(each, partial=True)]
    if len(characters) > _MAX_LEFT_CHARACTERS or site.right.pattern.isalpha():
        return None
    return re.compile(f"[{re.escape(''.join(characters))}] ?(?={site.right.pattern})")
