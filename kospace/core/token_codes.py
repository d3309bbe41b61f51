"""Distinguishing product codes and random keys, which have no fixed syntax, from prose."""

import math
import re
import string

_CODE_TEXT = re.compile("(?!.*?://)[A-Za-z0-9+/_-][A-Za-z0-9+/_.:#=-]*+")
_DIGIT = re.compile("[0-9]")
_SERIAL_NUMBER = re.compile("[0-9]{5}")
_LETTER_RUN = re.compile("[A-Za-z]++")
_INITIALS = re.compile(r"[A-Z]\.[A-Z]\Z")
_LONG_WORD_BESIDE_DIGIT = re.compile("(?<=[0-9])[a-z]{7,}+|(?<![a-z])[a-z]{7,}+(?=[0-9])")
_CLASS_CHANGE = re.compile("[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])")

_MIN_CODE_LENGTH = 5
_MAX_CODE_LETTER_RUN = 6
_MIN_CODE_DIGIT_SHARE = 1 / 3

# Scores are log-likelihood ratios: positive favors a random string, negative favors English.
_ENGLISH_LETTERS_PER_THOUSAND = (
    *(82, 15, 28, 43, 127, 22, 20, 61, 70, 3, 8, 40, 24),
    *(67, 75, 19, 3, 60, 63, 91, 28, 10, 24, 3, 20, 3),
)
_LETTER_SCORES = {
    letter: math.log(1000 / 26 / frequency)
    for letter, frequency in zip(string.ascii_lowercase, _ENGLISH_LETTERS_PER_THOUSAND, strict=True)
}
_CLASS_CHANGE_SCORE = 1.4  # for each change between lower case, upper case and digits
_CHARACTER_SCORE = -0.3
_MIN_RANDOM_SCORE = 3.0
_MIN_RANDOM_LENGTH = 8
_MIN_CLASS_CHANGES = 2
_MAX_WORD_SCORE = -3.0
_MAX_WORD_SHARE = 0.15


def is_code(text: str) -> bool:
    """Return whether all of `text` is a product code, an order number or a random key."""
    if len(text) < _MIN_CODE_LENGTH or not _CODE_TEXT.fullmatch(text):
        return False
    return (_is_product_code(text) or _is_random_string(text)) and not _has_adjoining_prose(text)


def _is_product_code(text: str) -> bool:
    """Accept `AB-1234XL` and `inv-20310517`, but not `WEOPENAT9AMDAILY` or `a10-year-old`."""
    digit_count = len(_DIGIT.findall(text))
    letter_runs = _LETTER_RUN.findall(text)
    if not digit_count or not letter_runs or _INITIALS.search(text):
        return False
    has_many_digits = digit_count >= _MIN_CODE_DIGIT_SHARE * len(text)
    if not text.isupper():
        return has_many_digits and "-" in text and bool(_SERIAL_NUMBER.search(text))
    has_short_runs = max(map(len, letter_runs)) <= _MAX_CODE_LETTER_RUN
    return has_short_runs or has_many_digits or text.count("-") >= 2


def _is_random_string(text: str) -> bool:
    """Accept `x7Kq9ZpL2m`, whose letters are rare in English and alternate with digits."""
    change_count = len(_CLASS_CHANGE.findall(text))
    if len(text) < _MIN_RANDOM_LENGTH or change_count < _MIN_CLASS_CHANGES:
        return False
    score = _CLASS_CHANGE_SCORE * change_count + _CHARACTER_SCORE * len(text)
    return score + _score_letters(text) >= _MIN_RANDOM_SCORE


def _has_adjoining_prose(text: str) -> bool:
    """Return whether `text` is a code with English words run together with it."""
    runs = _LONG_WORD_BESIDE_DIGIT.findall(text)
    word_length = sum(len(run) for run in runs if _score_letters(run) <= _MAX_WORD_SCORE)
    return word_length > _MAX_WORD_SHARE * len(text)


def _score_letters(text: str) -> float:
    lower_case = text.lower()
    return sum(score * lower_case.count(letter) for letter, score in _LETTER_SCORES.items())
