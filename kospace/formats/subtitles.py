"""Locating the cues of SubRip, WebVTT, SAMI and SubStation files."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator

from kospace.core.protected_spans import Span
from kospace.errors import KospaceError
from kospace.formats.cue_text import HTML_COMMENT, SUBRIP_INDEX, SUBRIP_TIMING, parse_cue
from kospace.formats.line_counter import LineCounter, log_line_counts
from kospace.formats.markup import DocumentChunk
from kospace.io.reading import iter_line_spans

type _BlockFields = Iterator[tuple[str, list[Span]]]  # each block with the spans of its cue text

# The next line that is not empty, a timing or a cue index.
_SUBRIP_TEXT = re.compile(
    rf"(?:(?:{SUBRIP_TIMING}[^\r\n]*+|{SUBRIP_INDEX})?(?:[\r\n]|\Z))*+([^\r\n]*+)"
)
_WEBVTT_TIMING = re.compile(r"\s*+\d++:[\d:.,]++\s*+-->")
_WEBVTT_KEYWORD = re.compile(r"\ufeff?(?:WEBVTT|NOTE|STYLE|REGION)\b", re.IGNORECASE)
_WEBVTT_JSON_PAYLOAD = re.compile(r'\s*+(?:\[\s*+)?\{\s*+(?:"[^"]*+"\s*+:|\Z)')
_SAMI_BODY = re.compile(r"<sync\b.*?(?=</body|</sami|\Z)", re.IGNORECASE | re.DOTALL)
_SUBSTATION_FIELD_COUNT = 10  # without a Format line; Text is the last


def read_subtitle_chunks(
    file_format: str, blocks: Iterable[str], name: str
) -> Iterator[DocumentChunk]:
    """SAMI requires a single block; the other formats are streamed."""
    parse_field = functools.partial(parse_cue, file_format)
    has_text = is_recognized = False
    for source, fields in _FIELD_FINDERS[file_format](blocks, name):
        has_text = has_text or bool(source.strip())
        is_recognized = is_recognized or bool(fields or _SIGNATURES[file_format].search(source))
        yield DocumentChunk(source, fields, parse_field)
    if has_text and not is_recognized:
        raise KospaceError(f"{name}: no .{file_format} cues found; name its format with `form`")


def _find_subrip_fields(blocks: Iterable[str], _: str) -> _BlockFields:
    """Blank lines are ignored, because real files have them inside cues and omit them between."""
    has_cues = False
    for source in blocks:
        start = 0
        if not has_cues and (first_timing := re.search(SUBRIP_TIMING, source)):
            has_cues, start = True, first_timing.start()
        lines = _SUBRIP_TEXT.finditer(source, start) if has_cues else ()
        yield source, [line.span(1) for line in lines if line[1]]


def _find_webvtt_fields(blocks: Iterable[str], file_name: str) -> _BlockFields:
    """Only a timing with `-->` starts a cue, and only an empty line or another timing ends it."""
    invalid_blocks = LineCounter("skipped blocks without a timing line")
    state = "between"
    line_number = identifier_line = 0
    has_cues = False
    for source in blocks:
        fields = []
        for start, end in iter_line_spans(source):
            line_number += 1
            if start == end:
                if state == "identifier":
                    invalid_blocks.add_line(identifier_line)
                state = "between"
            elif _WEBVTT_TIMING.match(source, start, end):
                state, has_cues = "timing", True
            elif state == "timing" and _WEBVTT_JSON_PAYLOAD.match(source, start, end):
                state = "metadata"
            elif state in ("timing", "text"):
                state = "text"
                fields.append((start, end))
            elif state == "between" and source[start:end].strip():
                state = "metadata" if _WEBVTT_KEYWORD.match(source, start, end) else "identifier"
                identifier_line = line_number
        yield source, fields
    if state == "identifier":
        invalid_blocks.add_line(identifier_line)
    if invalid_blocks.count and not has_cues:
        raise KospaceError(
            f"{file_name}, line {invalid_blocks.first_line_number}: no .vtt cues found; "
            "expected a timing line such as 00:01.000 --> 00:02.000"
        )
    log_line_counts(file_name, invalid_blocks)


def _find_sami_fields(blocks: Iterable[str], _: str) -> _BlockFields:
    for source in blocks:
        without_comments = re.sub(HTML_COMMENT, lambda comment: " " * len(comment[0]), source)
        yield source, [body.span() for body in _SAMI_BODY.finditer(without_comments)]


def _find_substation_fields(blocks: Iterable[str], file_name: str) -> _BlockFields:
    """Only Text may contain commas, so the fields after it are counted from the line's end."""
    short_lines = LineCounter("skipped Dialogue lines with too few fields")
    leading_count, trailing_count = _SUBSTATION_FIELD_COUNT - 1, 0
    is_in_events, line_number = False, 0
    for source in blocks:
        fields = []
        for start, end in iter_line_spans(source):
            line_number += 1
            key, _, value = source[start:end].partition(":")
            key = key.strip().lower()
            if key.startswith("["):
                is_in_events = key == "[events]"
            elif key == "format" and is_in_events:
                names = [name.strip() for name in value.lower().strip(", \t").split(",")]
                if "text" not in names:
                    raise KospaceError(
                        f"{file_name}, line {line_number}: the Format of [Events] has no Text field"
                    )
                leading_count = names.index("text")
                trailing_count = len(names) - leading_count - 1
            elif key == "dialogue" and value.count(",") < leading_count + trailing_count:
                short_lines.add_line(line_number)
            elif key == "dialogue":
                remainder = value.split(",", leading_count)[-1]
                text_start = end - len(remainder)
                text_length = len(remainder.rsplit(",", trailing_count)[0])
                fields.append((text_start, text_start + text_length))
        yield source, fields
    log_line_counts(file_name, short_lines)


_FIELD_FINDERS: dict[str, Callable[[Iterable[str], str], _BlockFields]] = {
    "srt": _find_subrip_fields,
    "vtt": _find_webvtt_fields,
    "smi": _find_sami_fields,
    "ass": _find_substation_fields,
}
# A file without cues is valid if it has its format's signature.
_SIGNATURES = {
    "srt": re.compile(SUBRIP_TIMING),
    "vtt": re.compile("WEBVTT"),
    "smi": re.compile("(?i)<sami"),
    "ass": re.compile(r"(?i)\[script info]"),
}
