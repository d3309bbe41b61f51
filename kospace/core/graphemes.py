"""Finding the grapheme clusters that hold more than one code point, or that NFC changes."""

import re
import unicodedata
from collections.abc import Iterator

# The first and last code point of the common ranges that never combine. Most text has no others.
_NON_COMBINING_RANGES = (
    *((0, 0x2FF), (0x2010, 0x20CF), (0x2100, 0x2BFF), (0x3000, 0x3029), (0x3041, 0x3096)),
    *((0x30A0, 0x9FFF), (0xAC00, 0xD7A3), (0xFF00, 0xFF9D)),
)
MAY_COMBINE = re.compile(
    f"[^{''.join(f'{first:c}-{last:c}' for first, last in _NON_COMBINING_RANGES)}]+"
)
# `\X` alone rescans a whole run of flag emoji at each flag, which is quadratic.
_CLUSTER = r"\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})|\X"
_NON_WHITESPACE = re.compile(r"\S+")
_MAX_COMPOSED_LENGTH = 8  # marks come last in NFC, so a prefix determines the first code point


def build_combining_table() -> bytes:
    """Return 1 for each code point that `MAY_COMBINE` matches. So does any beyond the table."""
    table = bytearray(b"\1" * 0x10000)
    for first, last in _NON_COMBINING_RANGES:
        table[first : last + 1] = bytes(last + 1 - first)
    return bytes(table)


def find_clusters(text: str) -> Iterator[tuple[int, int, int]]:
    """Yield the start, end and first NFC code point of each cluster near a `MAY_COMBINE` match."""
    import regex  # deferred, since plain text does not need it at start-up

    # One neighbour on each side may belong to the cluster, so overlapping spans are merged.
    spans: list[list[int]] = []
    for match in MAY_COMBINE.finditer(text):
        start, end = max(match.start() - 1, 0), match.end() + 1
        if spans and start < spans[-1][1]:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    find_all = regex.compile(_CLUSTER).findall
    for start, end in spans:
        for word in _NON_WHITESPACE.finditer(text, start, end):
            offset = word.start()
            for cluster in find_all(word[0]):
                base = unicodedata.normalize("NFC", cluster[:_MAX_COMPOSED_LENGTH])[0]
                yield offset, offset + len(cluster), ord(base)
                offset += len(cluster)
