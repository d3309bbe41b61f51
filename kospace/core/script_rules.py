"""The constraints that depend on a line's script.

A model knows one script and no source code, so the words of another script, and code, keep their
input spacing.
"""

import re

import cython

from kospace.core import characters, gap_flags, script_patterns
from kospace.core.gap_rules import GapFlags
from kospace.core.gaps import Gaps
from kospace.core.token_syntax import compile_verbose

EMPTY = cython.declare(cython.int, characters.EMPTY)
SPACE = cython.declare(cython.int, characters.SPACE)
LOWER = cython.declare(cython.int, characters.LOWER)
UPPER = cython.declare(cython.int, characters.UPPER)
DIGIT = cython.declare(cython.int, characters.DIGIT)
LETTER = cython.declare(cython.int, characters.LETTER)
ALPHANUMERIC = cython.declare(cython.int, characters.ALPHANUMERIC)
LATIN_LETTER = cython.declare(cython.int, characters.LATIN_LETTER)
SYLLABLE = cython.declare(cython.int, characters.SYLLABLE)
HAN = cython.declare(cython.int, characters.HAN)
PROPERTIES = cython.declare(cython.const[cython.uchar][::1], characters.PROPERTIES)
CHARACTER_KINDS = cython.declare(cython.const[cython.uchar][::1], characters.CHARACTER_KINDS)
HARD = cython.declare(cython.int, gap_flags.HARD)
SOFT = cython.declare(cython.int, gap_flags.SOFT)
FORCED = cython.declare(cython.int, gap_flags.FORCED)
BIASED = cython.declare(cython.int, gap_flags.BIASED)
BESIDE_GREEK = cython.declare(cython.int, gap_flags.BESIDE_GREEK)
IN_AMBIGUOUS_WORD = cython.declare(cython.int, gap_flags.IN_AMBIGUOUS_WORD)
IN_AMBIGUOUS_SEPARATOR = cython.declare(cython.int, gap_flags.IN_AMBIGUOUS_SEPARATOR)
IN_EMBEDDED_ENGLISH = cython.declare(cython.int, gap_flags.IN_EMBEDDED_ENGLISH)
BETWEEN_NUMBERS = cython.declare(cython.int, gap_flags.BETWEEN_NUMBERS)
IN_CODE = cython.declare(cython.int, gap_flags.IN_CODE)
IN_LATIN_RUN = cython.declare(cython.int, gap_flags.IN_LATIN_RUN)
IN_JOINED_LATIN = cython.declare(cython.int, gap_flags.IN_JOINED_LATIN)
BEFORE_LATIN = cython.declare(cython.int, gap_flags.BEFORE_LATIN)
OTHER = cython.declare(cython.int, gap_flags.OTHER)
LATIN = cython.declare(cython.int, gap_flags.LATIN)
CHINESE = cython.declare(cython.int, gap_flags.CHINESE)

_MIN_LETTER_SPACED_LENGTH = cython.declare(cython.int, 8)
_MIN_PROSE_SPACES = cython.declare(cython.int, 2)
_MAX_MEAN_RUN_LENGTH = cython.declare(cython.double, 5.5)  # letters between spaces or capitals
_MIN_EMBEDDED_LENGTH = cython.declare(cython.int, 6)  # a shorter run is seldom two words
_MAX_IDENTIFIER_PREFIX = cython.declare(cython.int, 11)  # letters before its first capital


def mark_script_rules(
    gaps: Gaps, line_scripts: bytearray, flags: GapFlags, remove_spaces: cython.bint
) -> bool:
    """Add the constraints for each line's script to `flags`, in place.

    Return whether any gap is IN_EMBEDDED_ENGLISH.
    """
    text = gaps.text
    if CHINESE in line_scripts:
        flags.mark_spans(gaps, _find_spans(script_patterns.LATIN_JOINER, text, -1), SOFT)
    elif LATIN in line_scripts or script_patterns.ASCII_LETTER.search(text):
        if LATIN in line_scripts and " " in text:
            _mark_code_words(gaps, flags, remove_spaces)
            if remove_spaces:
                _mark_ambiguous_separators(gaps, flags)
        if remove_spaces and "- " in text:
            spans = _find_spans(compile_verbose(script_patterns.SUSPENDED_HYPHEN), text, 0)
            flags.mark_spans(gaps, spans, SOFT)
        if not text.isascii():
            spans = _find_spans(script_patterns.LATIN_AFTER_HANGUL, text, -1)
            flags.mark_spans(gaps, spans, BEFORE_LATIN)
        if gap_flags.HANGUL in line_scripts:
            flags.mark_spans(gaps, _find_spans(script_patterns.LATIN_RUN, text, 0), IN_LATIN_RUN)
            spans = _find_spans(script_patterns.JOINED_LATIN, text, 0)
            flags.mark_spans(gaps, spans, IN_JOINED_LATIN)

    line: _Line = _Line(gaps, flags, remove_spaces)
    index: cython.Py_ssize_t
    for index in range(gaps.line_count):
        line.advance_to(gaps.line_end_view[index])
        script: cython.int = line_scripts[index]
        if script == OTHER:
            line.mark_all(HARD)
        elif script == CHINESE:
            line.mark_chinese_line()
        elif script == LATIN:
            line.mark_latin_line()
        else:
            line.mark_hangul_line()
        line.mark_common_rules()
    return line.has_embedded_english


def _mark_code_words(gaps: Gaps, flags: GapFlags, remove_spaces: bool) -> None:
    spans = _find_spans(script_patterns.CODE_WORD, gaps.text, 0)
    if remove_spaces and spans:
        is_ambiguous = compile_verbose(script_patterns.AMBIGUOUS_WORD).fullmatch
        ambiguous = {span for span in spans if is_ambiguous(gaps.text[span[0] : span[1]])}
        flags.mark_spans(gaps, list(ambiguous), IN_AMBIGUOUS_WORD)
        spans = [span for span in spans if span not in ambiguous]
    flags.mark_spans(gaps, spans, IN_CODE)


def _mark_ambiguous_separators(gaps: Gaps, flags: GapFlags) -> None:
    matches = compile_verbose(script_patterns.AMBIGUOUS_SEPARATOR).finditer(gaps.text)
    spans = [(match.start() - 1, match.end() + 1) for match in matches]
    spans += _find_spans(compile_verbose(script_patterns.SPLIT_NUMBER), gaps.text, 0)
    flags.mark_spans(gaps, spans, IN_AMBIGUOUS_SEPARATOR)


def _find_spans(pattern: re.Pattern[str], text: str, start_shift: int) -> list[tuple[int, int]]:
    return [(match.start() + start_shift, match.end()) for match in pattern.finditer(text)]


@cython.final
@cython.cclass
class _Line:
    """A cursor over the lines of a text. The rules cover each gap but the line's last."""

    code_points: cython.uint[::1]
    input_spaces: cython.uchar[::1]
    flags: cython.ushort[::1]
    remove_spaces: cython.bint
    start: cython.Py_ssize_t
    end: cython.Py_ssize_t
    space_count: cython.Py_ssize_t
    properties: cython.int  # the union over the line's characters
    is_letter_spaced: cython.bint  # as in `2 0 2 4 년 새 해`, where no input space is evidence
    has_embedded_english: cython.bint  # in any line so far

    def __init__(self, gaps: Gaps, flags: GapFlags, remove_spaces: cython.bint) -> None:
        self.code_points = gaps.code_view
        self.input_spaces, self.flags = gaps.space_view, flags.view
        self.remove_spaces, self.end = remove_spaces, 0
        self.has_embedded_english = False

    @cython.cfunc
    def advance_to(self, end: cython.Py_ssize_t) -> cython.int:
        self.start, self.end = self.end, end
        self.space_count = self.properties = 0
        letter_count: cython.Py_ssize_t = 0
        has_empty_gap: cython.bint = False
        index: cython.Py_ssize_t
        for index in range(self.start, end):
            self.properties |= self.get_properties(index)
            letter_count += self.get_properties(index) & LETTER != 0
            self.space_count += self.input_spaces[index] == SPACE
            has_empty_gap |= self.input_spaces[index] == EMPTY
        self.is_letter_spaced = not has_empty_gap and letter_count >= _MIN_LETTER_SPACED_LENGTH
        return 0

    @cython.cfunc
    def mark_all(self, bits: cython.int) -> cython.int:
        gap: cython.Py_ssize_t
        for gap in range(self.start, self.end):
            self.flags[gap] |= bits
        return 0

    @cython.cfunc
    def mark_common_rules(self) -> cython.int:
        gap: cython.Py_ssize_t
        for gap in range(self.start, self.end - 1):
            if self.flags[gap] & BEFORE_LATIN and not self.space_count:
                self.flags[gap] |= FORCED
            is_separator: cython.bint = (
                self.input_spaces[gap] == SPACE and not self.is_letter_spaced
            )
            is_needed: cython.bint = self.flags[gap] & (BETWEEN_NUMBERS | BESIDE_GREEK) != 0
            if is_needed and is_separator and not self.flags[gap] & BIASED:
                self.flags[gap] |= HARD
        return 0

    @cython.cfunc
    def mark_chinese_line(self) -> cython.int:
        """Keep `MP3` whole, and a line without Han characters unchanged."""
        if not self.properties & HAN:
            return self.mark_all(SOFT)
        gap: cython.Py_ssize_t
        for gap in range(self.start, self.end - 1):
            if self.is_non_han_alphanumeric(gap) and self.is_non_han_alphanumeric(gap + 1):
                self.flags[gap] |= SOFT
        return 0

    @cython.cfunc
    def mark_hangul_line(self) -> cython.int:
        """Keep `usb` and `a.b` whole, and in a line that has spaces, `getName()` too."""
        gap: cython.Py_ssize_t
        for gap in range(self.start, self.end - 1):
            left: cython.uint = self.code_points[gap]
            right: cython.uint = self.code_points[gap + 1]
            is_kept: cython.bint = self.flags[gap] & IN_JOINED_LATIN != 0
            if self.flags[gap] & IN_LATIN_RUN and self.properties & SYLLABLE:
                # In a line without spaces, a capital may start a name.
                is_kept |= self.space_count > 0 or (_is_ascii_letter(left) and _is_lower(right))
            if self.input_spaces[gap] == SPACE and not self.is_letter_spaced:
                is_kept |= _is_ascii_alphanumeric(left) and _is_ascii_alphanumeric(right)
            if is_kept:
                self.flags[gap] |= SOFT
        if not self.space_count and self.properties & LATIN_LETTER and self.properties & SYLLABLE:
            run_start: cython.Py_ssize_t = self.start
            for gap in range(self.start, self.end):
                if not self.is_between_latin_letters(gap):
                    self.mark_latin_run(run_start, gap + 1)
                    run_start = gap + 1
        return 0

    @cython.cfunc
    def is_between_latin_letters(self, gap: cython.Py_ssize_t) -> cython.bint:
        """Return false at the end of the line, and inside a token."""
        if self.flags[gap] & (HARD | IN_JOINED_LATIN):
            return False
        return self.get_properties(gap) & self.get_properties(gap + 1) & LATIN_LETTER != 0

    @cython.cfunc
    def mark_latin_run(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        """Mark a run of letters for the English model, and keep the humps of `useState` whole."""
        capital: cython.Py_ssize_t = start
        while capital < end and self.get_kind(capital) == LOWER:
            capital += 1
        is_identifier: cython.bint = 0 < capital - start <= _MAX_IDENTIFIER_PREFIX
        is_english: cython.bint = (
            end - start >= _MIN_EMBEDDED_LENGTH
            and not (start > self.start and chr(self.code_points[start - 1]) in "$\\=<")
            and not (end < self.end and chr(self.code_points[end]) in "=[>")
        )
        self.has_embedded_english |= is_english
        gap: cython.Py_ssize_t
        for gap in range(start, end - 1):
            if is_identifier and self.get_kind(gap + 1) == UPPER:
                self.flags[gap] |= SOFT
            if is_english:
                self.flags[gap] |= IN_EMBEDDED_ENGLISH
        return 0

    @cython.cfunc
    def mark_latin_line(self) -> cython.int:
        """Keep other scripts whole, and in well-spaced prose, `f(x)`, `os.path` and `--all`."""
        is_prose: cython.bint = self.is_well_spaced()
        keeps_separators: cython.bint = (
            is_prose and self.remove_spaces and not self.is_letter_spaced
        )
        gap: cython.Py_ssize_t
        for gap in range(self.start, self.end - 1):
            if (self.is_non_latin_letter(gap) and self.is_non_latin_letter(gap + 1)) or (
                is_prose and self.flags[gap] & IN_CODE
            ):
                self.flags[gap] |= SOFT
            elif self.input_spaces[gap] == SPACE:
                self.flags[gap] |= self.get_separator_flags(gap, keeps_separators)
            elif is_prose and self.flags[gap] & IN_AMBIGUOUS_WORD:
                self.flags[gap] |= BIASED
        return 0

    @cython.cfunc
    def get_separator_flags(
        self, gap: cython.Py_ssize_t, keeps_separators: cython.bint
    ) -> cython.int:
        """Return SOFT, BIASED or 0 for the SPACE gap `gap` of a Latin line."""
        if not self.remove_spaces or self.is_letter_spaced:
            return 0
        if self.flags[gap] & IN_AMBIGUOUS_SEPARATOR:
            return BIASED if keeps_separators or self.flags[gap] & BETWEEN_NUMBERS else 0
        if self.flags[gap] & BETWEEN_NUMBERS:
            return 0  # `mark_common_rules` keeps it
        if keeps_separators and self.is_needed_separator(gap):
            return SOFT
        neighbors: cython.int = self.flags[max(gap - 1, self.start)] | self.flags[gap + 1]
        is_beside_word: cython.bint = keeps_separators and neighbors & IN_AMBIGUOUS_WORD != 0
        if is_beside_word and self.get_properties(gap + 1) & ALPHANUMERIC:
            return BIASED
        return BIASED if self.flags[gap] & BESIDE_GREEK else 0

    @cython.cfunc
    def is_well_spaced(self) -> cython.bint:
        """Return whether the line's runs of letters are as short as words."""
        if self.space_count < _MIN_PROSE_SPACES:
            return False
        letter_count: cython.Py_ssize_t = 0
        run_count: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        for index in range(self.start, self.end):
            kind: cython.int = self.get_kind(index)
            if kind < DIGIT:
                letter_count += 1
                run_count += self.input_spaces[index] != EMPTY or self.get_kind(index + 1) > kind
        return letter_count <= _MAX_MEAN_RUN_LENGTH * run_count

    @cython.cfunc
    def is_needed_separator(self, gap: cython.Py_ssize_t) -> cython.bint:
        """Return whether the gap's space is beside code, or beside what may be a bullet."""
        is_before_mark: cython.bint = not self.get_properties(gap + 1) & ALPHANUMERIC
        if self.flags[gap + 1] & IN_CODE:
            return True
        if gap > 0 and self.flags[gap - 1] & IN_CODE and not is_before_mark:
            return True
        # These attach to a word, as in `( it 's 5 % )`.
        if chr(self.code_points[gap]) in "([{“‘\"'’$£€":
            return False
        if chr(self.code_points[gap + 1]) in ".,;:!?)]}%”’'\"…":
            return False
        return is_before_mark or not self.get_properties(gap) & ALPHANUMERIC

    @cython.cfunc
    def is_non_latin_letter(self, index: cython.Py_ssize_t) -> cython.bint:
        return self.get_properties(index) & (LETTER | LATIN_LETTER) == LETTER

    @cython.cfunc
    def is_non_han_alphanumeric(self, index: cython.Py_ssize_t) -> cython.bint:
        is_han_sign: cython.bint = ord("々") <= self.code_points[index] <= ord("〇")
        return self.get_properties(index) & (ALPHANUMERIC | HAN) == ALPHANUMERIC and not is_han_sign

    @cython.cfunc
    @cython.inline
    def get_properties(self, index: cython.Py_ssize_t) -> cython.int:
        return PROPERTIES[min(self.code_points[index], PROPERTIES.shape[0] - 1)]

    @cython.cfunc
    @cython.inline
    def get_kind(self, index: cython.Py_ssize_t) -> cython.int:
        return CHARACTER_KINDS[min(self.code_points[index], CHARACTER_KINDS.shape[0] - 1)]


@cython.cfunc
def _is_lower(code: cython.uint) -> cython.bint:
    return ord("a") <= code <= ord("z")


@cython.cfunc
def _is_ascii_letter(code: cython.uint) -> cython.bint:
    return _is_lower(code | 0x20)


@cython.cfunc
def _is_ascii_alphanumeric(code: cython.uint) -> cython.bint:
    return _is_ascii_letter(code) or ord("0") <= code <= ord("9")
