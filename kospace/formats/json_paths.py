"""The JSONPath of a string value, such as `$.messages[2].content`."""

import json
import re
from collections.abc import Iterator

from kospace.formats.json_strings import STRING_TOKEN
from kospace.formats.locations import Location

_TOKEN = re.compile(rf"{STRING_TOKEN}|[][{{}},]")


class JsonLocator:
    """Locates offsets in `text`, which is a valid JSON value, or one on each line.

    It scans only as far as it is asked, and resumes from there for a later offset.
    """

    def __init__(self, text: str, *, is_line_delimited: bool = False) -> None:
        self._text, self._is_line_delimited = text, is_line_delimited
        self._strings: Iterator[re.Match[str]] | None = None
        self._start = self._end = 0  # of the last string that was scanned
        self._path: list[str | int] = []  # a key or an index for each open container

    def locate_offset(self, offset: int, chunk_start: int = 0) -> list[Location]:
        offset += chunk_start
        record_start = 0
        if self._is_line_delimited:  # the search stops at the last string, to stay linear
            lower = self._start if self._start <= offset else 0
            record_start = max(self._text.rfind(end, lower, offset) for end in "\r\n") + 1
        if self._strings is None or offset < self._start or record_start:
            self._strings, self._end, self._path = self._scan_strings(record_start), 0, []
        while self._end <= offset:
            self._start, self._end = next(self._strings).span()
        return [Location("$" + "".join(map(_format_step, self._path)))]

    def _scan_strings(self, start: int) -> Iterator[re.Match[str]]:
        """Yield each string value, while `_path` is its path."""
        path = self._path
        for token in _TOKEN.finditer(self._text, start):
            string, colon = token.groups()
            if colon:
                path[-1] = string
            elif string is not None:
                yield token
            elif token[0] in "[{":
                path.append(0 if token[0] == "[" else "")
            elif token[0] != ",":
                path.pop()
            elif isinstance(path[-1], int):
                path[-1] += 1


def _format_step(step: str | int) -> str:
    """Format an index, or the source of a key."""
    if isinstance(step, int):
        return f"[{step}]"
    key = json.loads(f'"{step}"') if "\\" in step else step
    return f".{key}" if key.isidentifier() else f"[{json.dumps(key, ensure_ascii=False)}]"
