"""The headings that a file's own links target. A space in a heading changes its slug."""

import functools
import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from kospace.formats.markdown.blocks import BlockTree, TextBlock, create_parser

_LINK_SYNTAX = re.compile(r"\]\(|\[\[|href", re.IGNORECASE)
_HREF = re.compile(r"""\bhref\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))""", re.IGNORECASE)
_WIKI_TARGET = re.compile(r"\[\[([^][|]++)")


def find_linked_headings(tree: BlockTree, file_name: str) -> set[TextBlock]:
    """Return each heading that a link targets, and each earlier one that could take its slug.

    Duplicate slugs are numbered in document order, so `#a-1` depends on every `a` before it, and
    spacing `ab` could move `#a-b` away from a later `a b`.
    """
    fragments = set(_find_fragments(tree, PurePath(file_name)))
    if not fragments:
        return set()
    inline_tokens = [token for token in tree.tokens if token.type == "inline" and token.content]
    slug_counts: Counter[str] = Counter()
    headings = []
    for block, token in zip(tree.text_blocks, inline_tokens, strict=True):
        if block.is_heading:
            slug = base_slug = _make_slug(_get_heading_text(token, tree))
            while slug in slug_counts:
                slug_counts[base_slug] += 1
                slug = f"{base_slug}-{slug_counts[base_slug]}"
            slug_counts[slug] = 0
            headings.append((block, base_slug, slug))

    linked_headings, linked_keys = set(), set[str]()
    for block, base_slug, slug in reversed(headings):
        keys = {base_slug.replace("-", ""), slug.replace("-", "")}
        if _collapse_hyphens(slug) in fragments or keys & linked_keys:
            linked_headings.add(block)
            linked_keys |= keys
    return linked_headings


def _make_slug(text: str) -> str:
    """Apply GitHub's algorithm: `Q & A: 설치` gives `q--a-설치`."""
    return re.sub(r"[^\w -]", "", unicodedata.normalize("NFC", text).lower()).replace(" ", "-")


def _collapse_hyphens(slug: str) -> str:
    """Remove the difference between GitHub's slugs and those of GitLab and MkDocs."""
    return re.sub("-+", "-", slug).strip("-")


@functools.cache
def _get_parser() -> MarkdownIt:
    return create_parser()


def _parse_children(token: Token, tree: BlockTree) -> list[Token]:
    return (
        _get_parser().parseInline(token.content, {"references": tree.references})[0].children or []
    )


def _get_heading_text(token: Token, tree: BlockTree) -> str:
    children = _parse_children(token, tree)
    return "".join(child.content for child in children if child.type in ("text", "code_inline"))


def _find_fragments(tree: BlockTree, file_path: PurePath) -> Iterator[str]:
    """Yield the fragment of each link that has no path, or whose path names `file_path`."""
    for destination in _find_destinations(tree):
        path, _, fragment = destination.partition("#")
        name = unicodedata.normalize("NFC", unquote(path.partition("?")[0]).rpartition("/")[2])
        own_names = [unicodedata.normalize("NFC", own) for own in (file_path.name, file_path.stem)]
        if fragment and (not name or name in own_names):
            slug = _make_slug(unquote(fragment)).removeprefix("user-content-")
            yield _collapse_hyphens(slug)


def _find_destinations(tree: BlockTree) -> Iterator[str]:
    yield from (definition["href"] for definition in tree.references.values())
    for token in tree.tokens:
        if "#" not in token.content or not _LINK_SYNTAX.search(token.content):
            continue
        for child in _parse_children(token, tree) if token.type == "inline" else [token]:
            if child.type == "link_open":
                yield str(child.attrs["href"])
            elif child.type in ("html_inline", "html_block"):
                yield from (html.unescape("".join(href)) for href in _HREF.findall(child.content))
            elif child.type == "text":
                yield from _WIKI_TARGET.findall(child.content)
