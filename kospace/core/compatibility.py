"""The compatibility characters that are read as the letters of their NFKC form: `ﬁ` as `fi`.

Unicode never changes a decomposition, so these need no stored table. Symbols such as `㎏`, `Ⅳ` and
`²` are excluded, since they are not parts of words. The case map covers full-width letters.
"""

import functools
import unicodedata

COMPATIBILITY_RANGES = (
    *((0x132, 0x134), (0x1C4, 0x1CD), (0x1F1, 0x1F4)),  # digraphs
    (0x17F, 0x180),  # the long s
    (0xFB00, 0xFB07),  # ligatures
    (0x2F00, 0x2FD6),  # Kangxi radicals, which PDF text has for the Han characters that they match
    (0x1D400, 0x1D800),  # mathematical letters and digits, which also serve as bold and italic
    *((ord(letter), ord(letter) + 1) for letter in "ℂℊℋℌℍℎℐℑℒℕℙℚℛℜℝℤℨℬℭℯℰℱℳℴ"),  # the rest of those
)


@functools.cache
def get_expansions() -> dict[int, str]:
    """Return the `str.translate` table from each compatibility character to its letters."""
    return {
        code_point: unicodedata.normalize("NFKC", chr(code_point))
        for start, end in COMPATIBILITY_RANGES
        for code_point in range(start, end)
    }


def expand_compatibility_characters(text: str) -> str:
    return text.translate(get_expansions())
