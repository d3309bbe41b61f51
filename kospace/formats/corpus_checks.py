"""Recognizing a corpus whose extension says plain text, but whose lines are records or tagged."""

import json
import re
from collections.abc import Sequence

from kospace.errors import KospaceError

SAMPLE_LINE_COUNT = 50

_MIN_MATCH_FRACTION = 0.8
_MIN_TAGGED_TOKEN_COUNT = 4
_MAX_TOKEN_LENGTH = 200
_LABEL = re.compile(r"(?:[^\W\d][\w.()/ -]{0,30})?")
_TEXT_LABEL = re.compile(
    r"(?:\w*_)?(?:text|document|sentence|content|comment|review|tweet|question|title)s?\d?"
    "|문장|본문|내용|원문|리뷰|텍스트|文本|句子|内容",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]?\d[\d.,:-]*")
# `迈向/v`, `[中央/n 电台/n]nt`, `나/NP+는/JX`, `his/PRP$`, `,/,` and `迈向_VV`
_TAGGED_TOKEN = re.compile(r".+(?:/[A-Za-z]{1,6}[\d$]?(?:\]/?[a-z]+)?|_[A-Z]{1,5}\$?)|\W+/\W+")


def check_plain_text(lines: Sequence[str], name: str) -> None:
    """Raise `KospaceError` if the leading `lines` of a corpus are evidently not plain text."""
    lines = [line for line in lines if line.strip()]
    if header := _find_table_header(lines):
        description = f"a tab-separated table with the columns {', '.join(map(repr, header[:10]))}"
        advice = "set `form` to tsv and name the column of text with `columns`"
    elif _are_nearly_all_true([_is_json_object(line) for line in lines]):
        description = "JSON Lines"
        advice = "set `form` to jsonl and name the key of the text with `columns`"
    elif token := _find_tagged_token(lines):
        description, advice = f"text with part-of-speech tags, such as {token!r}", "remove the tags"
    else:
        return
    raise KospaceError(
        f"{name}: looks like {description}; {advice}, or set `form` to text to read it verbatim"
    )


def _find_table_header(lines: Sequence[str]) -> list[str] | None:
    """Require a known label or one above numbers: a script's `name<tab>line` is not a table."""
    if len(lines) < 2 or "\t" not in lines[0].strip():
        return None
    header, *rows = ([cell.strip(' "') for cell in line.split("\t")] for line in lines)
    is_regular = _are_nearly_all_true([len(row) == len(header) for row in rows])
    if not is_regular or not all(map(_LABEL.fullmatch, header)):
        return None
    columns = zip(*(row for row in rows if len(row) == len(header)), strict=True)
    has_number_column = any(
        label and all(map(_NUMBER.fullmatch, cells))
        for label, cells in zip(header, columns, strict=True)
    )
    return header if has_number_column or any(map(_TEXT_LABEL.fullmatch, header)) else None


def _is_json_object(line: str) -> bool:
    try:
        return line.lstrip().startswith("{") and bool(json.loads(line, parse_int=str))
    except ValueError, RecursionError:
        return False


def _find_tagged_token(lines: Sequence[str]) -> str | None:
    tokens = [token[-_MAX_TOKEN_LENGTH:] for line in lines for token in line.split(None, 100)[:100]]
    matches = list(map(_TAGGED_TOKEN.fullmatch, tokens))
    if len(tokens) < max(_MIN_TAGGED_TOKEN_COUNT, 2 * len(lines)) or not _are_nearly_all_true(
        matches
    ):
        return None
    return next(match[0] for match in matches if match)


def _are_nearly_all_true(values: Sequence[object]) -> bool:
    return bool(values) and sum(map(bool, values)) >= _MIN_MATCH_FRACTION * len(values)
