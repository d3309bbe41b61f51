"""Detecting the script of each line, and the Latin lines that are not English."""

import cython
import numpy as np

from kospace.core import characters, gap_flags
from kospace.core import lexicon as lexicon_format
from kospace.core.gap_rules import GapFlags
from kospace.core.gaps import Gaps
from kospace.core.hashing import compute_word_keys
from kospace.core.lexicon import Lexicon

SPACE = cython.declare(cython.int, characters.SPACE)
LOWER = cython.declare(cython.int, characters.LOWER)
DIGIT = cython.declare(cython.int, characters.DIGIT)
LETTER = cython.declare(cython.int, characters.LETTER)
LATIN_LETTER = cython.declare(cython.int, characters.LATIN_LETTER)
SYLLABLE = cython.declare(cython.int, characters.SYLLABLE)
JAMO = cython.declare(cython.int, characters.JAMO)
HAN = cython.declare(cython.int, characters.HAN)
PROPERTIES = cython.declare(cython.const[cython.uchar][::1], characters.PROPERTIES)
IN_TOKEN = cython.declare(cython.int, gap_flags.IN_TOKEN)
OTHER = cython.declare(cython.int, gap_flags.OTHER)
LATIN = cython.declare(cython.int, gap_flags.LATIN)
HANGUL = cython.declare(cython.int, gap_flags.HANGUL)
UNKNOWN_WORD = cython.declare(cython.int, lexicon_format.UNKNOWN_WORD)
FOREIGN = cython.declare(cython.int, lexicon_format.FOREIGN)
LISTED = cython.declare(cython.int, lexicon_format.LISTED)
LOWER_CASE = cython.declare(cython.int, lexicon_format.LOWER_CASE)
_as_view = np.asarray if cython.compiled else memoryview

_SYLLABLE_WEIGHT = cython.declare(cython.int, 3)  # in letters; also for a Han character
_MIN_SYLLABLES = cython.declare(cython.int, 4)
_MAX_CHARACTERS_PER_SYLLABLE = cython.declare(cython.int, 8)
_COMMON_WORD_LIMIT = cython.declare(cython.int, 16 * 40)
_MIN_FOREIGN_FRACTION = cython.declare(cython.double, 0.3)  # of the line's letters
_MIN_NATIVE_BALANCE = cython.declare(cython.int, 8)  # from which foreign words count as names


def detect_line_scripts(gaps: Gaps, flags: GapFlags) -> bytearray:
    """Return for each line the script that has most of its letters: OTHER, LATIN or HANGUL.

    Machine-readable tokens do not count, except for their non-ASCII letters in a line that has no
    other letters. A spaceless line that ends in Hangul may have more Latin letters, since the
    English model reads those in a Korean line too.
    """
    scripts = bytearray(gaps.line_count)
    start: cython.Py_ssize_t = 0
    line: cython.Py_ssize_t
    for line in range(gaps.line_count):
        end: cython.Py_ssize_t = gaps.line_end_view[line]
        script: cython.int = _find_script(gaps.code_view, flags.view, start, end, False)
        if script < 0:
            script = _find_script(gaps.code_view, flags.view, start, end, True)
        if script == LATIN and _is_korean_sentence(gaps, start, end):
            script = HANGUL
        scripts[line], start = max(script, OTHER), end
    return scripts


@cython.cfunc
@cython.exceptval(-2, check=False)
def _find_script(
    code_points: cython.uint[::1],
    flags: cython.ushort[::1],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    counts_tokens: cython.bint,
) -> cython.int:
    """Return -1 if no letter counts."""
    other: cython.Py_ssize_t = 0
    latin: cython.Py_ssize_t = 0
    hangul: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(start, end):
        is_in_token: cython.bint = (flags[index] | flags[max(index - 1, 0)]) & IN_TOKEN != 0
        if is_in_token and (code_points[index] < 0x80 or not counts_tokens):
            continue
        properties: cython.int = PROPERTIES[min(code_points[index], PROPERTIES.shape[0] - 1)]
        if properties & (SYLLABLE | JAMO):
            hangul += _SYLLABLE_WEIGHT if properties & SYLLABLE else 1
        elif properties & LATIN_LETTER:
            latin += 1
        elif properties & (HAN | LETTER):
            other += _SYLLABLE_WEIGHT if properties & HAN else 1
    if hangul > max(other, latin):
        return HANGUL
    return LATIN if latin > other else OTHER if other else -1


@cython.cfunc
def _is_korean_sentence(
    gaps: Gaps, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.bint:
    """Return whether the line has no space, and its last letter is one of enough syllables."""
    syllable_count: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(end - 1, start - 1, -1):
        properties: cython.int = PROPERTIES[min(gaps.code_view[index], PROPERTIES.shape[0] - 1)]
        if gaps.space_view[index] == SPACE or (properties & LATIN_LETTER and not syllable_count):
            return False
        syllable_count += properties & SYLLABLE != 0
    return syllable_count >= max(_MIN_SYLLABLES, (end - start) // _MAX_CHARACTERS_PER_SYLLABLE)


def exclude_foreign_lines(gaps: Gaps, line_scripts: bytearray, lexicon: Lexicon) -> None:
    """Change LATIN to OTHER, in place, for the spaced lines in another language than `lexicon`."""
    kinds: cython.const[cython.uchar][::1]
    code_points = gaps.base_code_points
    kinds = _as_view(characters.get_character_kinds(code_points))
    input_spaces: cython.uchar[::1] = gaps.space_view

    # A word is a run of letters. Any other character is a word of its own.
    word_starts = np.empty(kinds.shape[0] + 1, np.intp)
    starts: cython.Py_ssize_t[::1] = _as_view(word_starts)
    word_count: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(kinds.shape[0]):
        if not index or input_spaces[index - 1] or max(kinds[index - 1], kinds[index]) >= DIGIT:
            starts[word_count] = index
            word_count += 1
    starts[word_count] = kinds.shape[0]
    letters = characters.normalize_for_lexicon(code_points)
    keys = compute_word_keys(letters, word_starts[:word_count])
    values: cython.const[cython.int][::1] = _as_view(lexicon.get_word_values(keys))

    word: cython.Py_ssize_t = 0
    line: cython.Py_ssize_t
    for line in range(gaps.line_count):
        letter_count: cython.Py_ssize_t = 0
        foreign_count: cython.Py_ssize_t = 0
        native_count: cython.Py_ssize_t = 0
        lower_case_balance: cython.Py_ssize_t = 0  # of English letters, in words that are not names
        has_space: cython.bint = False
        has_ordinary_word: cython.bint = False  # foreign names also occur in English
        while starts[word] < gaps.line_end_view[line]:
            length: cython.Py_ssize_t = starts[word + 1] - starts[word]
            value: cython.int = values[word] if length > 1 else UNKNOWN_WORD
            if kinds[starts[word]] < DIGIT:
                letter_count += length
            if value < UNKNOWN_WORD and value // 4 % 4 == FOREIGN:
                foreign_count += length
                lower_case_balance -= 2 * length * (kinds[starts[word]] == LOWER)
                has_ordinary_word |= value % 4 == LOWER_CASE or value < _COMMON_WORD_LIMIT
            elif value < _COMMON_WORD_LIMIT and value // 4 % 4 == LISTED:
                native_count += length
                lower_case_balance += length * (kinds[starts[word]] == LOWER)
            has_space |= input_spaces[starts[word + 1] - 1] == SPACE
            word += 1
        is_foreign: cython.bint = (
            foreign_count > native_count
            and foreign_count > _MIN_FOREIGN_FRACTION * letter_count
            and lower_case_balance < _MIN_NATIVE_BALANCE
        )
        if is_foreign and has_ordinary_word and has_space and line_scripts[line] == LATIN:
            line_scripts[line] = OTHER
