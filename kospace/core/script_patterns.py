"""The regular expressions of `script_rules`: code, Latin words in Korean, and Chinese text."""

import re

import numpy as np

from kospace.core.characters import to_code_points, to_half_width, to_text
from kospace.core.protected_spans import ROOT_DIRECTORY

# After a hyphen, one of these shows that the rest of the word is elided: `pre- and post-war`.
COORDINATOR = r"(?:and|n?or|to|but|versus|vs|through|as[ ]well[ ]as|und|oder)\b(?!-)"
ASCII_LETTER = re.compile("[A-Za-z]")
LATIN_RUN = re.compile("[A-Za-z][!-~]+")
# `a.b`, `read/write` and `snake_case`.
JOINED_LATIN = re.compile(r"[A-Za-z](?<![A-Za-z].)[A-Za-z]*+(?:[./-][a-z0-9]+|_\w+)++", re.ASCII)
# Korean training text has too few paths and lower-case Latin words to teach the space before one.
LATIN_AFTER_HANGUL = re.compile(rf"[A-Za-z/](?<=[가-힣](?=[a-z][a-z.]|[A-Z]:\\|{ROOT_DIRECTORY}).)")
CODE_WORD = re.compile(
    r"""(?<!\S)
    (?:(?=[a-z]++\([a-z]++\))|(?!\S{0,200}?[a-z]{12}))  # a call, or no run-together words
    (?=\S{0,200}?(?:
        [`=_\\|{}<>\[\]*#@] | "" | :: | (?<!\S)--?[a-z] | \w\( | \w\.[a-z] | [A-Za-z]\d
      | (?<![a-z])(?:[A-Z][a-z]++|[a-z]++[A-Z][a-z]++)[A-Z]  # `TensorFlow`, but not `beforeFriday`
    ))\S++""",
    re.VERBOSE,
)
# A `CODE_WORD` that may as well be two words without their space: `May2031`, `RedSea`, `law(UK)`.
AMBIGUOUS_WORD = r"""
    (?!.*?(?:
        \w\.[a-z] | (?<![A-Za-z])[A-Za-z][a-z]*+(?:[A-Z][a-z]++){2}  # `os.path`, `getUserName`
    ))
    [("'“‘]*+[^\W_](?:[^\W_]|[-–'’.,/%])*+
    (?:(?<=[^\W\d]{3})\((?:                # the start of a parenthesis, and not of a call:
        [^\W_]++\Z | "?[A-Z][A-Za-z]++ | \d{4}
    )(?:[^\W_]|[-–.])*+)?
    [)"'”’.,;:!?]*+"""
# Spaces beside punctuation that OCR and PDF extraction often add.
AMBIGUOUS_SEPARATOR = r"""
    [ ](?![A-Za-z](?<=[A-Za-z]..))(?:                  # most spaces fail this first test
        (?<=\w[-–].)(?=\w)                             # `self- made`
      | (?<=\w.)(?=–\w|-[A-Z][a-z]{2})                 # `1850 –1900`, `Anglo -Saxon`
      | (?<=\b[A-ZΑ-ϵ].)(?=-[a-z]{3})                  # `X -ray`
      | (?<=[a-z].)-[ ](?=[a-z])                       # `self - made`
      | (?<=\w.)(?<!\w{4}.)(?=\()                      # `f (x)`
      | (?<=\d.)(?=[.,][ ])                            # `5 , 6`
      | (?<=\d\..)(?=\d\d?%) | (?<=\d,.)(?=0\d\d\b)    # `2. 5%`, `10, 000`
    )"""
SUSPENDED_HYPHEN = rf"-(?<=\w-)[ ](?={COORDINATOR})\w"
# A year or a thousands group that may hold spaces: `19 84 was`, `4,2 75 people`. Other digits are
# never joined, since `7 12` and `712` are both plausible.
SPLIT_NUMBER = r"""
    \d(?<!\d\d)(?<!\d[ ]\d)
    (?=(?:(?<=1)[ ]?[5-9] | (?<=2)[ ]?0 | (?<=\d,\d)) (?:[ ]?\d){2} (?![ ]?\d))
    (?: (?<!\d[.,:/]\d)(?:[ ]?\d){1,3}+(?![:/]\d) | (?:[ ]?\d){1,3}+(?![.,:/]\d) )  # not `0.5 0.2`
    (?![ ]*+(?:[\d\t\n\r]|\Z))                         # not a row of a table
    (?!,?[ ](?:and|or)[ ]\d{1,3}\b)                    # not a list without commas
    (?!-[a-z]|[ ]?(?:                                  # not a count and a size: `2 12 oz cans`
        year|month|week|day|hour|minute|inch|foot|oz|ounce|lb|pound|dollar|star|page|point)\b)"""
# The punctuation inside `Wi-Fi`, `AT&T` or `C++` in Chinese text, and the character after it.
LATIN_JOINER = re.compile(r"[-.'’&+#](?:(?<=[A-Za-z].)[A-Za-z0-9+#]|(?<=\d-)[A-Za-z])")

# Commas, colons and brackets are excluded: in full width they are the sentence's own punctuation.
_FULL_WIDTH_RUN = re.compile(
    "[０-９Ａ-Ｚａ-ｚ＠＿．](?:(?<!．)[０-９Ａ-Ｚａ-ｚ＠＿．／－]*|(?<=[0-9]．))"
)
_HAN_PAIR = re.compile("[\u4e00-\u9fff]{2}")
_FROM_HAN_TO_LINE_END = re.compile("[\u4e00-\u9fff][\u4e00-\u9fff][^\n\r]*")
_HANGUL_OR_KANA = re.compile("[가-힣ぁ-ヺ]")
_MAX_CHARACTERS_PER_HAN_PAIR = 12


def has_chinese_line(text: str) -> bool:
    """Korean and Japanese lines also hold Han characters, and English ones may quote a few."""
    end = 0
    for match in _FROM_HAN_TO_LINE_END.finditer(text):
        start = max(text.rfind(line_end, end, match.start()) for line_end in "\n\r") + 1
        line, end = text[start : match.end()], match.end()
        is_dense = _MAX_CHARACTERS_PER_HAN_PAIR * len(_HAN_PAIR.findall(line)) > len(line)
        if is_dense and not _HANGUL_OR_KANA.search(line):
            return True
    return False


def normalize_width(text: str) -> str:
    """Convert `３．５` to `3.5`, at the same offsets, so that the token patterns match it."""
    return _FULL_WIDTH_RUN.sub(lambda run: run[0].translate(_HALF_WIDTH_TABLE), text)


_FULL_WIDTH_FORMS = to_text(np.arange(0xFF00, 0xFF60, dtype=np.uint32))
_HALF_WIDTH_TABLE = str.maketrans(
    _FULL_WIDTH_FORMS, to_text(to_half_width(to_code_points(_FULL_WIDTH_FORMS)))
)
