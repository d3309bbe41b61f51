"""Lookup tables of character properties, which the loops in this package index by code point.

Stored models depend on these tables, so they come from `unicode_tables.json` and not from the
interpreter's Unicode version. `tests/core/test_characters.py` derives that file's contents.
"""

import codecs
import json
from importlib.resources import files

import numpy as np

from kospace.array_types import Bytes, Codes, Flags
from kospace.core.compatibility import COMPATIBILITY_RANGES

# What the input has in a gap. A gap of mixed whitespace takes the highest kind in it.
EMPTY = 0
SPACE = 1  # U+0020 only: the one kind that `fix` may remove
OTHER_SPACE = 2
BREAK = 3  # a line end or a tab: the two sides are predicted independently

# Character kinds, a network input. 0 is outside the window; a caseless letter is LOWER.
LOWER, UPPER, DIGIT, MARK = 1, 2, 3, 4

# Bits of `PROPERTIES`.
LETTER, ALPHANUMERIC, LATIN_LETTER, SYLLABLE, JAMO, HAN, WIDE = (1 << bit for bit in range(7))
COMPATIBILITY = 1 << 7

FULL_WIDTH_START, FULL_WIDTH_END = 0xFF01, 0xFF5F
_FULL_WIDTH_OFFSET = FULL_WIDTH_START - ord("!")
_BMP_SIZE = 0x10000
_PROPERTY_COUNT = 0x40001  # no later plane has a letter

_UNICODE = json.loads(files(__package__).joinpath("unicode_tables.json").read_bytes())


def to_code_points(text: str) -> Codes:
    return np.frombuffer(codecs.utf_32_le_encode(text, "surrogatepass")[0], np.uint32)


def to_text(code_points: Codes) -> str:
    return codecs.utf_32_le_decode(code_points.tobytes(), "surrogatepass", True)[0]


def _build_mask(name: str) -> Flags:
    """Expand the hexadecimal ranges under `name` in the Unicode tables."""
    mask = np.zeros(_PROPERTY_COUNT, bool)
    for item in _UNICODE[name].split():
        first, _, last = item.partition("-")
        mask[int(first, 16) : int(last or first, 16) + 1] = True
    return mask


def _build_whitespace_kinds() -> Bytes:
    table = np.zeros(0x3002, np.uint8)
    table[[0x1F, 0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000]] = OTHER_SPACE
    table[[*range(0x09, 0x0E), 0x1C, 0x1D, 0x1E, 0x85, 0x2028, 0x2029]] = BREAK
    table[0x20] = SPACE
    return table


def _build_kinds_and_properties() -> tuple[Bytes, Bytes]:
    letters, digits = _build_mask("letters"), _build_mask("digits")
    kinds = np.full(_PROPERTY_COUNT, MARK, np.uint8)
    kinds[letters], kinds[_build_mask("upper_case")], kinds[digits] = LOWER, UPPER, DIGIT

    properties = letters * np.uint8(LETTER)
    properties |= (letters | digits | _build_mask("other_numbers")) * np.uint8(ALPHANUMERIC)
    for start, end in [(0, 0x250), (0x1E00, 0x1F00), (0xFF21, 0xFF5B)]:
        properties[start:end] |= letters[start:end] * np.uint8(LATIN_LETTER)
    properties[ord("가") : ord("힣") + 1] |= SYLLABLE
    properties[ord("ㄱ") : ord("ㆎ") + 1] |= JAMO
    for start, end in [(0x3400, 0xA000), (0xF900, 0xFB00), (0x20000, 0x40000)]:
        properties[start:end] |= HAN
    for start, end in COMPATIBILITY_RANGES:
        properties[start:end] |= COMPATIBILITY
    properties[0x2E80:] |= WIDE  # Hangul, Chinese, kana, and every later block
    return kinds[:_BMP_SIZE].copy(), properties


def to_half_width(code_points: Codes) -> Codes:
    """Map full-width ASCII forms to ASCII: `Ａ` to `A`."""
    is_full_width = (code_points >= FULL_WIDTH_START) & (code_points < FULL_WIDTH_END)
    return code_points - is_full_width * np.uint32(_FULL_WIDTH_OFFSET)


def _build_case_map() -> Codes:
    table = np.arange(_BMP_SIZE, dtype=np.uint32)
    table[to_code_points(_UNICODE["case_variants"])] = to_code_points(_UNICODE["case_normalized"])
    return table[to_half_width(np.arange(_BMP_SIZE, dtype=np.uint32))]


_KINDS, _PROPERTIES = _build_kinds_and_properties()
_CASE_MAP = _build_case_map()
# A lexicon also maps every digit to `0`, so that `page 12` is evidence for `page 47`.
_LEXICON_MAP = np.where(_CASE_MAP - ord("0") < 10, np.uint32(ord("0")), _CASE_MAP)

# For the loops. A code point past the end of a table takes its last entry.
WHITESPACE_KINDS = memoryview(_build_whitespace_kinds())
CHARACTER_KINDS, PROPERTIES = memoryview(_KINDS), memoryview(_PROPERTIES)
LEXICON_MAP = memoryview(_LEXICON_MAP)


def normalize_case(code_points: Codes) -> Codes:
    """Remove case and accents: `É` to `e`, `’` to `'`, `Ａ` to `a`."""
    return _CASE_MAP.take(code_points, mode="clip")


def normalize_for_lexicon(code_points: Codes) -> Codes:
    return _LEXICON_MAP.take(code_points, mode="clip")


def get_character_kinds(code_points: Codes) -> Bytes:
    return _KINDS.take(code_points, mode="clip")


def has_property(code_points: Codes, mask: int) -> Flags:
    """Return whether each code point has any of the `PROPERTIES` bits in `mask`."""
    return _PROPERTIES.take(code_points, mode="clip") & mask != 0


def is_letter(code_points: Codes) -> Flags:
    return has_property(code_points, LETTER)


def is_latin(code_points: Codes) -> Flags:
    return has_property(code_points, LATIN_LETTER)


def is_syllable(code_points: Codes) -> Flags:
    return has_property(code_points, SYLLABLE)


def is_jamo(code_points: Codes) -> Flags:
    return has_property(code_points, JAMO)


def is_chinese(code_points: Codes) -> Flags:
    return has_property(code_points, HAN)


def is_wide(code_points: Codes) -> Flags:
    return has_property(code_points, WIDE)
