"""Distinguishing spreadsheet formulas from prose that starts with `+`, `-` or `@`."""

import re

# An apostrophe escapes a formula, and braces enclose an array formula.
_PREFIX = re.compile(r"""[\s"'{]*+[-+@=－＋＠＝]""")
_FULL_WIDTH_SIGNS = str.maketrans("－＋＠＝", "-+@=")

_NAME = r"[_\\]*+[^\W\d_ㄱ-ㆎ][\w.]*+"  # `-_-` and `-ㅅ-` are emoticons
_CALL = r"[A-Za-zÀ-ӿ_][A-Za-zÀ-ӿ\d_.]*+\("  # function names are localized, but not into CJK
_CELL = r"\$?[A-Za-z]{1,3}+\$?\d++(?!\w)"
_RANGE = r"[A-Za-z\d$]++:[A-Za-z\d$]++(?!\w)"
_REFERENCE = rf"(?:{_RANGE}|{_CELL})"
_BRACKETS = r"\[(?:[^][]|\[[^][]*+\])*+\]"
_QUOTED_NAME = r"'(?:[^']|'')*+'"
# `Sheet1!`, `'My sheet'!`, `[Book1.xlsx]Sheet1!`, LibreOffice's `$Sheet1.`, DDE's `app|'topic'!`
_SHEET = (
    rf"(?:\w++\|)?(?:{_QUOTED_NAME}!|(?:{_BRACKETS})?[\w.]++!(?={_REFERENCE}|#|\w*_)"
    rf"|\$?(?:{_QUOTED_NAME}|\w++)\.(?={_REFERENCE}))"
)
_VALUE = (
    rf'(?:{_SHEET})?(?>"(?:[^"]|"")*+"|#[A-Z/0]++[!?]?|{_REFERENCE}(?: ++{_REFERENCE})*+#?'
    rf"|[\d.]++(?:[Ee][-+]?\d++)?|(?:{_NAME})?{_BRACKETS}|{_NAME})"
)
_OPERAND = rf"(?:[-+@({{\s]|{_CALL})*+(?:{_VALUE}|(?<=[(,;\s])(?=[),;]))[)}}%\s]*+"
_EXPRESSION = re.compile(rf"{_OPERAND}(?:(?:[-+*/^&,;:]|[<>=]{{1,2}}){_OPERAND})*+")
_UPPERCASE_CALL = re.compile(r"[-+@(\s]++[A-Z][A-Z\d.]++\(")
# Syntax that an expression of undefined names, such as `- 품질/가격`, does not have.
_FORMULA_SYNTAX = re.compile(
    rf"""(?<![\w.$])(?:{_CALL}|{_CELL}|[A-Z]{{1,3}}:[A-Z]{{1,3}}\b)|["\[{{#$]|!\w|\A[\W\dEe]++\Z"""
)
_DEFINED_NAME = re.compile(r"[-+](?:\w*?_|(?=[A-Za-z\d]++\Z)\w*?[a-z][A-Z])")
_ARITHMETIC = re.compile(r"[\w)%]\s*+[-+*/^&<>=]")
# No operand follows the equals sign: an arrow, an emoticon or a rule. LibreOffice has `==A1`.
_MISSING_OPERAND = re.compile(r"""=(?!=[A-Za-z$(])\s*+(?:[^-+@\w(（"'$\[{#.\\]|[ㄱ-ㆎ]|[-_.]++=)""")
# A defined name is a noun, such as `수요`, `부가세포함` or `좋아요`, and not a sentence.
_KOREAN_SENTENCE = re.compile(
    r"[가-힣]{2}(?:[가-힣](?:(?<![수필소개주중적])요|(?<!캐나)(?<!바)다|죠|(?<![포편고])함)"
    r"|[좋없있많않같았었했]음|빠름|느림|나쁨|[ㄱ-ㆎ]++)\b"
)


def has_formula_prefix(cell: str) -> bool:
    """Return whether `cell`, quoted or not, starts with a sign that can start a formula."""
    return _PREFIX.match(cell) is not None


def is_formula(value: str) -> bool:
    """Return whether the unquoted cell `value` is a formula.

    After `=`, anything is that starts with an operand and is not a sentence. After `+`, `-` or `@`,
    the value must also parse as an expression and be more than a bullet or a mention followed by
    words: `+A1*2` is a formula, `-좋아요` is not.
    """
    if (prefix := _PREFIX.match(value)) is None:
        return False
    expression = value[prefix.end() - 1 :].translate(_FULL_WIDTH_SIGNS)
    if _UPPERCASE_CALL.match(expression):
        return True
    has_equals_sign = expression[0] == "="
    if _MISSING_OPERAND.match(expression) or not (
        has_equals_sign or _EXPRESSION.fullmatch(expression)
    ):
        return False
    if _FORMULA_SYNTAX.search(expression):
        return True
    if _KOREAN_SENTENCE.search(expression):
        return False
    if has_equals_sign:
        return True
    if expression.startswith(("@", "- ")) or re.search("[,;:]", expression):
        return False
    return bool(_ARITHMETIC.search(expression) or _DEFINED_NAME.match(expression))
