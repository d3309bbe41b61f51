"""Extracting the entries of a dictionary file: a plain list, a table, or a tokenizer's word list.

A tab always ends an entry. A comma or a space may also be part of one (`1,000원`, `아이폰 15`), so
it separates columns only where the extension or the lines of the file show that it does. Where
a trailing number or tag may be either, both readings are entries: `아이폰 15` and `아이폰`.
"""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from kospace.errors import KospaceError
from kospace.io.compression import get_content_suffix
from kospace.io.reading import read_lines

type Lines = dict[int, str]  # by line number
type Rows = dict[int, list[str]]

_UNSUPPORTED_SUFFIXES = (".json", ".jsonl", ".ndjson", ".toml", ".xml", ".yaml", ".yml")
_ENTRY_COLUMN_NAME = re.compile(
    "words?|terms?|entry|entries|names?|phrases?|keywords?|surface|form|token|text"
    "|단어|용어|표제어|어휘|이름|명칭|표층형|형태소?|키워드|[词詞][语語条條]?|单词|术语|名称",
    re.IGNORECASE,
)
# Headers that suggest, but do not prove, that the entries are not in the first column.
_CATEGORY_COLUMN_NAME = re.compile(
    r"category|type|kind|class|group|tag|label|pos|id|code|date"
    r"|\w*(?:분류|구분|종류|유형|번호|코드)명?|카테고리|품사|태그|날짜|[分种種][类類]|[类類][别別型]",
    re.IGNORECASE,
)
_NAME_COLUMN_NAME = re.compile(
    r"[가-힣 ]+(?:(?<!설)명|이름)|\w+[_ ]name|\w+名[称稱]?", re.IGNORECASE
)
_MAX_CATEGORY_FRACTION = 0.7  # distinct values per row in a column of categories

# Part-of-speech tags: Sejong's for Kiwi and MeCab-ko, and ICTCLAS's for jieba.
_SEJONG_TAG = (
    "NN[GPB]C?|N[RP]|V[VAX](?:-[IR])?|VC[PN]|MM|MA[GJ]|IC|JK[SCGOBVQ]|J[XC]|E[PFC]|ET[NM]"
    "|XPN|XS[NVAM]|XR|S[LHNW]|USER[0-4]"
)
_JIEBA_TAG = "n(?:r(?:t|fg)?|[stzgwx])|v[dngiq]|a[dng]|u[djlvzg]|[dmrtz]g|r[rz]|mq|df|eng|[a-z]"
_NUMBER = r"[-+]?\d+(?:\.\d+)?"
_NUMBER_CELL = re.compile(_NUMBER)
_TAG_CELL = re.compile(rf"{_SEJONG_TAG}|NNPS?|NNS?|NOUN|PROPN|n[rstz]?|名詞|\*")
_SEJONG_LINE = re.compile(rf"(.+?)(?: +|/)({_SEJONG_TAG})(?: +{_NUMBER})?")
_JIEBA_LINE = re.compile(rf"(.+?)(?: +(\d+))?(?: +({_JIEBA_TAG}))?")
_FREQUENCY_LINE = re.compile(r"(.+?) +\d+(?: +[a-z]+)?")
# The last field of a line, if it can be a count, a weight, a tag or a comment.
_OPTIONAL_FIELD = re.compile(
    rf"[-+]?[\d.,]*\d(?:[Ee][-+]?\d+)?|{_SEJONG_TAG}|{_JIEBA_TAG}|{_TAG_CELL.pattern}|ORG|LOC|PER"
    r"|\(?(?:(?i:(?:proper)?noun|verb|adj(?:ective)?|adv(?:erb)?)"
    r"|\w*명사|동사|형용사|부사|인명|지명|\w*名[词詞])\)?|#.*"
)
_MAX_OPTIONAL_FIELDS = 3
_LAST_FIELD = re.compile(r"(.*?\S)(?:\s+(?=#)|\s+(?=\S+$)|/(?=\w\w+$))(.+)")
_TRAILING_COMMENT = re.compile(r"(?<=\S)\s+#\s+[^\d\s].*")
_CHINESE_CHARACTER = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")
_NUMBER_COMMA = re.compile(r"(?<=\d),(?=\d)")
_UNQUOTED_AMOUNT = re.compile(r'[^,"]*\d(?:,\d{3})+[^\d,.\s][^,"]*(?=,|$)')  # `1,000원`


def read_entries(path: Path) -> list[tuple[int, str]]:
    """Return each entry after its line number. Raise `KospaceError` if the file is ambiguous."""
    if (suffix := get_content_suffix(path)) in _UNSUPPORTED_SUFFIXES:
        raise KospaceError(
            f"{path}: `dictionary` must be a list or a table; received a {suffix} file"
        )
    all_lines = {
        line_number: line for line_number, line in enumerate(read_lines(path), 1) if line.strip()
    }
    lines = {
        line_number: line for line_number, line in all_lines.items() if not line.startswith("#")
    }
    try:
        cells, plain_lines = _parse_lines(lines, suffix)
    except KospaceError as error:
        raise KospaceError(f"{path}, {error}") from None
    if cells | plain_lines == _strip_comments(lines):
        # Without columns, `#1 Fan` is an entry and only `# text` is a comment.
        cells |= {
            line_number: line
            for line_number, line in all_lines.items()
            if re.match(r"#+[^#\s]", line)
        }
    entries = list((cells | plain_lines).items())
    # A shorter reading never conflicts with another entry's spacing.
    keys = {_get_matching_key(entry) for _, entry in entries}
    for line_number, entry in _iter_shorter_readings(plain_lines):
        if (key := _get_matching_key(entry)) not in keys:
            keys.add(key)
            entries.append((line_number, entry))
    return sorted(entries, key=lambda entry: entry[0])


def _get_matching_key(entry: str) -> str:
    return "".join(entry.casefold().split())


def _iter_shorter_readings(lines: Lines) -> Iterator[tuple[int, str]]:
    """Yield each line without its last field, repeatedly, while that field may be a column."""
    last_words = Counter(line.split()[-1] for line in lines.values())
    for line_number, line in lines.items():
        entry = line.strip()
        for _ in range(_MAX_OPTIONAL_FIELDS):
            if not (match := _LAST_FIELD.fullmatch(entry)):
                break
            entry, field = match.groups()
            # A word that ends most lines may be a tag of any tag set.
            if not (_OPTIONAL_FIELD.fullmatch(field) or 2 * last_words[field] > max(len(lines), 2)):
                break
            yield line_number, entry


def _strip_comments(lines: Lines) -> Lines:
    return {line_number: _TRAILING_COMMENT.sub("", line) for line_number, line in lines.items()}


def _parse_lines(lines: Lines, suffix: str) -> tuple[Lines, Lines]:
    """Return the entries that a delimiter ends, and the lines that have no delimiter."""
    first_line = next(iter(lines.values()), "")
    if declaration := re.fullmatch("sep=(.)", first_line):
        return _parse_table(dict(itertools.islice(lines.items(), 1, None)), declaration[1]), {}
    if suffix in (".csv", ".psv") and any(re.search('[,\t;|"]', line) for line in lines.values()):
        sample = list(itertools.islice(lines.values(), 100))
        delimiter = max(",\t;|", key=lambda candidate: sum(candidate in line for line in sample))
        return _parse_table(lines, delimiter), {}
    if suffix in (".tsv", ".tab"):
        return _parse_table(lines, "\t"), {}
    tabbed_lines = {
        line_number: line for line_number, line in lines.items() if "\t" in line.lstrip()
    }
    other_lines = {
        line_number: line for line_number, line in lines.items() if line_number not in tabbed_lines
    }
    # The lines that continue a quoted cell have no tab.
    if not other_lines or any(map(_is_quoted_tsv, tabbed_lines.values())):
        return _parse_table(lines, "\t"), {}
    cells, plain_lines = _parse_table(tabbed_lines, "\t"), _strip_comments(other_lines)
    for delimiter in ",;|":
        if _has_delimited_columns(plain_lines, delimiter):
            return cells | _parse_table(other_lines, delimiter), {}
    return cells, _strip_tags(plain_lines)


def _parse_table(lines: Lines, delimiter: str) -> Lines:
    """Return the first column, or the one that a header row names as holding the entries."""
    rows = dict(_split_rows(lines, delimiter))
    if delimiter == ",":
        _rejoin_amounts(rows, lines)
    header_number, header = next(iter(rows.items()), (0, []))
    column_index = _find_entry_column(header)
    # A value that recurs in its column is a category (`Ada,name`), not a header.
    if column_index:
        count = sum(header[column_index] in row[1:] for row in rows.values())
        column_index = column_index if count == 1 < len(rows) else None
    if column_index is not None:
        del rows[header_number]
    else:
        column_index = 0
        if reason := _diagnose_first_column(list(rows.values())):
            raise KospaceError(
                f"line {header_number}: the first column {reason}, in the row {header[:10]}; "
                "put the entries first, or give their column the header 'word'"
            )
    return {
        line_number: row[column_index]
        for line_number, row in rows.items()
        # In Kiwi's format, `요$<tab>용/EF` is a substitution rule.
        if len(row) > column_index and not (row[0].endswith("$") and "/" in "".join(row[1:2]))
    }


def _diagnose_first_column(rows: list[list[str]]) -> str | None:
    """Return why the first column does not seem to hold the entries, or None if it does."""
    rows = [list(map(str.strip, row)) for row in rows if len(row) > 1 and row[1].strip()]
    if len(rows) < 2:
        return None
    header, *body = rows
    if all(row[0].isdigit() or not row[0] for row in body):
        return "is empty or holds numbers"
    if _TAG_CELL.fullmatch(header[1].rpartition("/")[2]) or _NUMBER_CELL.fullmatch(header[1]):
        return None  # a tokenizer's list, which repeats a word for each of its tags
    first_count, second_count = (len({row[index] for row in rows}) for index in (0, 1))
    names = set(filter(_NAME_COLUMN_NAME.fullmatch, header)).difference(*body)
    if (
        _CATEGORY_COLUMN_NAME.fullmatch(header[0])
        or (names and header[0] not in names)
        or (first_count <= _MAX_CATEGORY_FRACTION * len(rows) < second_count and len(rows) > 2)
    ):
        return "seems to hold categories"
    return None


def _split_rows(lines: Lines, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each record with its first line's number. A quoted cell may span lines."""
    remaining = iter(lines.items())
    for line_number, line in remaining:
        if '"' not in line or (delimiter == "\t" and not _is_quoted_tsv(line)):
            yield line_number, line.split(delimiter)
            continue
        record_lines = itertools.chain([line], (text for _, text in remaining))
        try:
            yield line_number, next(csv.reader(record_lines, delimiter=delimiter, strict=True))
        except csv.Error as error:
            raise KospaceError(
                f"line {line_number}: unbalanced quotation marks ({error})"
            ) from None


def _is_quoted_tsv(line: str) -> bool:
    """Return whether the first cell is quoted, or a later one continues on the next line.

    Spreadsheets quote such cells. Kiwi never quotes, so any other quotation mark is literal.
    """
    if re.search(rf"/(?:{_SEJONG_TAG})\b", line):
        return False
    return bool(re.search(r'^"(?:[^"\t]|"")*"(?:\t|$)|\t"(?:[^"]|"")*$', line))


def _rejoin_amounts(rows: Rows, lines: Lines) -> None:
    """Restore an unquoted `1,000원` in `rows`, unless its row is as wide as the other rows."""
    amounts = {
        line_number: match
        for line_number in rows
        if (match := _UNQUOTED_AMOUNT.match(lines[line_number]))
    }
    widths = Counter(len(row) for line_number, row in rows.items() if line_number not in amounts)
    modal_width = max(widths, key=widths.__getitem__, default=1)
    for line_number, match in amounts.items():
        if len(rows[line_number]) > modal_width:
            rows[line_number][: match[0].count(",") + 1] = [match[0]]


def _find_entry_column(row: list[str]) -> int | None:
    """Return the index of the entries' column if `row` is a header of several columns."""
    if len(row) < 2 or not any(cell.strip() for cell in row[1:]) or _has_metadata(row):
        return None
    is_entry_name = (_ENTRY_COLUMN_NAME.fullmatch(cell.strip()) for cell in row)
    return next(itertools.compress(itertools.count(), is_entry_name), None)


def _has_metadata(row: list[str]) -> bool:
    cells = map(str.strip, row[1:])
    return any(_TAG_CELL.fullmatch(cell) or _NUMBER_CELL.fullmatch(cell) for cell in cells)


def _has_delimited_columns(lines: Lines, delimiter: str) -> bool:
    """Return whether `delimiter` separates columns in a file whose extension is inconclusive."""
    # A comma between two digits is no evidence: `1,000`, `1,2호선`.
    rows = {
        line_number: row
        for line_number, line in lines.items()
        if delimiter in line and len(row := _NUMBER_COMMA.sub("", line).split(delimiter)) > 1
    }
    if not rows:
        return False
    first_number = next(iter(lines))
    if any(_TAG_CELL.fullmatch(cell.strip()) for row in rows.values() for cell in row[1:]):
        return True
    if first_number in rows and _find_entry_column(rows[first_number]) is not None:
        return True
    is_on_every_line = all(delimiter in line for line in lines.values())
    if is_on_every_line and all(map(_has_metadata, rows.values())):
        return True
    # Punctuation inside an entry is followed by a space, as in `Earth, Wind & Fire`.
    candidate_lines = [
        line_number for line_number, row in rows.items() if not row[1].startswith(" ")
    ]
    is_frequent = 2 * len(candidate_lines) > len(lines) or len(rows) == len(lines) > 2
    if is_frequent or any(_has_metadata(rows[line_number]) for line_number in candidate_lines):
        line_number = next(iter(candidate_lines or rows))
        raise KospaceError(
            f"line {line_number}: cannot tell whether {delimiter!r} in {lines[line_number]!r} "
            "separates columns; name the file .csv if it does, or .tsv if it is part of the entry"
        )
    return False


def _strip_tags(lines: Lines) -> Lines:
    """Remove the space-separated tags and frequencies, if the list is certainly a tokenizer's."""
    spaced = {
        line_number: line.strip()
        for line_number, line in lines.items()
        if re.search(r"\S[ /]+\S", line)
    }
    sejong = {
        line_number: match
        for line_number in spaced
        if (match := _SEJONG_LINE.fullmatch(spaced[line_number]))
    }
    if any(match[2].startswith("NN") for match in sejong.values()):
        return lines | {line_number: match[1] for line_number, match in sejong.items()}

    jieba = {
        line_number: match
        for line_number, line in spaced.items()
        if (match := _JIEBA_LINE.fullmatch(line)) and (match[2] or match[3])
    }
    words = {line_number: match[1] for line_number, match in jieba.items()}
    words |= {
        line_number: match[1]
        for line_number, line in spaced.items()
        if line_number not in jieba and (match := _FREQUENCY_LINE.fullmatch(line))
    }
    return lines | words if any(map(_is_certainly_jieba, jieba.values())) else lines


def _is_certainly_jieba(match: re.Match[str]) -> bool:
    """Return whether the line's tag cannot be a unit or a model name (`100 m`, `비타민 c`)."""
    word, frequency, tag = match.groups()
    if not tag:
        return False
    if frequency and _CHINESE_CHARACTER.search(word):
        return True
    is_noun_or_verb = tag in ("n", "nr", "ns", "nt", "nz", "v", "vn", "eng")
    return is_noun_or_verb and (not word.isascii() or bool(frequency and tag != "ns"))
