"""The gaps of Korean text that a spacing rule applies to, by the table in `rule_sites.toml`."""

import functools
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any, Literal

import regex

type Spacing = Literal["space", "closed", "optional"]

_FINAL_CONSONANT_INDICES = {"final_none": 0, "final_n": 4, "final_l": 8, "final_ss": 20}
_SYLLABLE_CLASSES = {
    name: f"[{''.join(map(chr, range(ord('가') + index, ord('힣') + 1, 28)))}]"
    for name, index in _FINAL_CONSONANT_INDICES.items()
}
_CLASS_REFERENCE = re.compile(r"\{([a-z_]+)\}")


@dataclass(frozen=True)
class RuleSite:
    """One row of the table. Offsets are those of the first character after a gap."""

    rule: str
    article: int  # of 한글 맞춤법
    spacing: Spacing
    certain: bool  # the other spacing is a mistake wherever the patterns match
    example: str  # with `|` at the gap
    left_source: str
    left: regex.Pattern[str]  # a lookbehind, which `re` allows only at a fixed width
    right: re.Pattern[str]

    def matches(self, text: str, offset: int) -> bool:
        """Return whether the gap before `text[offset]` matches, with or without a space in it."""
        return bool(self.right.match(text, offset)) and bool(self.left.match(text, offset))

    def find_offsets(self, text: str) -> Iterator[int]:
        """Yield the offsets of matching gaps. Their `right` matches do not overlap."""
        for match in self.right.finditer(text):
            if self.left.match(text, offset := match.start()):
                yield offset


def read_table(file_name: str) -> dict[str, Any]:
    """Parse one of this package's TOML files."""
    return tomllib.loads(resources.read_text(__package__, file_name, encoding="utf-8"))


def expand_classes(pattern: str, classes: Mapping[str, str]) -> str:
    """Replace each `{name}` in `pattern` with its entry in `classes`, or with a syllable class."""

    def expand_reference(reference: re.Match[str]) -> str:
        name = reference[1]
        return f"(?:{_SYLLABLE_CLASSES.get(name) or expand_classes(classes[name], classes)})"

    return _CLASS_REFERENCE.sub(expand_reference, pattern)


def create_lookbehind(row: Mapping[str, Any]) -> str:
    """Return the pattern that matches after a gap if the text before it suits a table's `row`."""
    exception = f"(?<!{row['except_left']})" if "except_left" in row else ""
    return f"(?<=(?:{row['left']}){exception} ?)"


@functools.cache
def load_rule_sites() -> tuple[RuleSite, ...]:
    """Return the table's rows in order of precedence: optional, certain, then the others."""
    table = read_table("rule_sites.toml")
    classes = table["classes"]
    return tuple(
        RuleSite(
            rule=row["rule"],
            article=table["articles"][row["rule"]],
            spacing=row["spacing"],
            certain=row.get("certain", False),
            example=row["example"],
            left_source=expand_classes(row["left"], classes),
            left=regex.compile(expand_classes(create_lookbehind(row), classes)),
            right=re.compile(expand_classes(row["right"], classes)),
        )
        for row in table["sites"]
    )


def classify_gap(text: str, offset: int) -> RuleSite | None:
    """Return the site that accounts for the spacing of a gap, or None if there is none.

    Args:
        text: Correctly spaced text in NFC, with at most one space in each gap.
        offset: The index in `text` of the first character after the gap.
    """
    spacing = "space" if text[offset - 1 : offset] == " " else "closed"
    for site in load_rule_sites():
        if site.spacing in (spacing, "optional") and site.matches(text, offset):
            return site
    return None
