"""Choose the codec of a file: one chardet call, whose result is accepted or rejected."""

import codecs
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from kospace.errors import KospaceError
from kospace.io.signatures import check_text_signature

_CHUNK_BYTES = 1 << 12
_MAX_LINE_BYTES = 1 << 19
_SAMPLE_BYTES = 1 << 18
_MIN_DISTINCTIVE_FRACTION = 0.15
_ASCII_BYTES = bytes(range(0x80))
# Non-ASCII bytes, with the preceding letter and any ASCII trail bytes.
_NON_ASCII_RUN = re.compile(rb"[A-Za-z]?(?:[\x80-\xff]+[0-~]?)+")
# chardet validates Big5 as Big5-HKSCS, which lacks this CP950 character.
_CP950_EURO_SIGN = re.compile(rb"\xa3\xe1(?![\x80-\xa0])")
# Ranked only so that they are not mistaken for one of `_LEGACY_ENCODINGS`.
_COMPETING_ENCODINGS = (
    *("ascii", "utf-8", "cp932", "euc_jp", "cp874", "koi8-r"),
    *("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
)
# A rare character of these, alone in English text, has the bytes of a word such as `don’t`.
_DOUBLE_BYTE_CODECS = ("cp949", "cp932", "gb18030", "cp950")
_MAX_CHANCE_CHARACTERS = 3  # distinct characters of those codecs that all look like CP1252
_CP1252_QUOTATION = re.compile(rb"\x93(?![@-~]\x94)[^\x93\x94]++\x94")
# A lone byte that cannot lead a double-byte character, or CP1252 inside or before a Latin word.
_CP1252_LEAD = rb"[\x85\x91-\x97\xc9\xdc\xdf-\xfc]"
_STRAY_BYTE = re.compile(
    rb"(?<![\x80-\xff])(?:[\x80-\xff](?=[\0-/:-?])|[A-Za-z]%b[A-Za-z](?![\x80-\xff])"
    rb"|(?<![@-~])%b[A-Za-z][a-z])" % (_CP1252_LEAD, _CP1252_LEAD)
)
_MIN_BYTES_PER_STRAY_BYTE = 8
# chardet scores `ㅋㅋㅋ` and `ㅠㅠ` as the EUC-JP hiragana that have the same bytes.
_REPEATED_JAMO = re.compile(rb"(\xa4[\xa1-\xd3])\1+")


@dataclass(frozen=True)
class _LegacyEncoding:
    """The conditions for accepting an encoding, since chardet's confidence is uncalibrated.

    With n distinct common characters in the sample, the confidence must be at least
    `min_confidence_ratio + short_sample_penalty / n` times that of every other encoding,
    weighted by how much of the sample that encoding decodes differently.
    """

    codec: str
    common_pattern: bytes  # matches one frequently used character
    short_sample_penalty: float
    neutral_pattern: bytes = b"(?!)"  # matches a character that is neither common nor uncommon
    min_confidence_ratio: float = 1
    min_common_fraction: float = 0.5
    min_distinct_counts: tuple[int, int] = (4, 7)  # without and with an uncommon character
    # Common characters that are not also Hangul: one invalid byte drops CP949 from the ranking.
    distinctive_pattern: bytes = b""
    # UTF-8 sequences that do not occur by chance in this encoding.
    utf8_pattern: bytes = (
        rb"(?<![\x80-\xff])(?:[\xe1-\xef][\x80-\xbf]{2}){3}|[\xe2\xe3]\x80[\x80-\xa6]"
    )

    def accepts_sample(self, sample: bytes, confidence_ratio: float) -> bool:
        pattern = b"(%b)|(%b)|[\x80-\xff].?" % (self.common_pattern, self.neutral_pattern)
        characters = [common for common, neutral in re.findall(pattern, sample) if not neutral]
        common = list(filter(None, characters))
        distinct_count = len(set(common))
        distinctive = list(filter(re.compile(self.distinctive_pattern).match, common))
        return (
            distinct_count >= self.min_distinct_counts[len(common) < len(characters)]
            and len(common) >= self.min_common_fraction * len(characters)
            and len(distinctive) >= _MIN_DISTINCTIVE_FRACTION * len(common)
            and confidence_ratio
            >= self.min_confidence_ratio + self.short_sample_penalty / distinct_count
        )


# Keyed by chardet's names. The common CJK characters are symbols, and Hangul or level 1 hanzi.
_LEGACY_ENCODINGS = {
    "cp949": _LegacyEncoding(
        "cp949",
        rb"[\xa1-\xa9\xb0-\xc8][\xa1-\xfe]",
        short_sample_penalty=3,
        neutral_pattern=rb"[\xca-\xfd][\xa1-\xfe]",  # Hanja
    ),
    "gb18030": _LegacyEncoding(
        "gb18030",
        rb"[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]",
        short_sample_penalty=10,
        distinctive_pattern=rb"[\xc9-\xd7]",
    ),
    "big5hkscs": _LegacyEncoding(
        "cp950", rb"[\xa1-\xc5].", short_sample_penalty=20, distinctive_pattern=rb".[@-~]"
    ),
    # Punctuation, symbols and letters that do not look like the lead byte of a CJK character.
    # The ratio is below 1 because the other Latin code pages score about the same.
    "cp1252": _LegacyEncoding(
        "cp1252",
        rb"(?:[\x80\x85\x91-\x97\x99\xa0]|[\x86\xa2-\xbf](?![@-\xff])|\xb0(?=[CF])"
        rb"|[\xc7\xc9\xd6\xd7\xdc\xdf-\xef\xf1-\xf4\xf6-\xfa\xfc])(?![\\^`{-~\xa1-\xff])",
        short_sample_penalty=0,
        # The letters of foreign names (`Škoda`, `Ångström`), and `é®`.
        neutral_pattern=rb"(?:[\x9a\x9c\x9e]|(?<![a-z])[\x8a\x8e\xc0-\xcf\xd1-\xda](?=[a-z])"
        rb"|(?<=[a-z])[\xe0-\xfc][\xa9\xae\xbb])(?![\x80-\xff])",
        min_confidence_ratio=0.2,
        min_common_fraction=0.8,
        min_distinct_counts=(1, 1),
        # The end of `“olé”…` is valid UTF-8 by chance.
        utf8_pattern=rb"[\xc2-\xc8\xca-\xde][\x80-\xbf]"
        rb"|[\xe0-\xf4][\x80-\xbf]{2}(?<![A-Za-z].[\x85\x91-\x94\x96\x97\x99\xa0\xbb]{2})",
    ),
}


def detect_encoding(stream: io.BufferedIOBase, name: str) -> str:
    """Return the codec of a seekable `stream`, whose position is left undefined.

    The result is UTF-8 unless another encoding is accepted. An ambiguous file, or UTF-8 with stray
    bytes, therefore fails to decode, and that error names the line. A CP1252 byte in a double-byte
    encoding may decode, so it raises `KospaceError` here.
    """
    import chardet

    head = stream.read(_CHUNK_BYTES)
    check_text_signature(head, name)
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in head:
        raise KospaceError(
            f"{name}: not a text file (it contains NUL bytes); if it is UTF-16 without a byte "
            "order mark, save it as UTF-8, or for an input file set `encoding` to utf-16-le or -be"
        )
    content = _read_non_ascii_content(stream)
    sample = _extract_sample(content)
    results = chardet.detect_all(
        _REPEATED_JAMO.sub(b"", sample),
        ignore_threshold=True,
        compat_names=False,
        include_encodings=[*_LEGACY_ENCODINGS, *_COMPETING_ENCODINGS],
    )
    for result in results:
        if legacy := _LEGACY_ENCODINGS.get(result["encoding"] or ""):
            best_other = max(
                other["confidence"] * _measure_conflict(content, legacy.codec, other["encoding"])
                for other in results
            )
            confidence_ratio = result["confidence"] / max(best_other, 1e-9)
            if legacy.accepts_sample(sample, confidence_ratio) and not any(
                re.search(legacy.utf8_pattern, chunk) for chunk in _read_non_ascii_chunks(stream)
            ):
                if legacy.codec in _DOUBLE_BYTE_CODECS:
                    _check_stray_bytes(stream, name, legacy.codec)
                return legacy.codec
    return "utf-8"


def find_double_byte_codecs(stream: io.BufferedIOBase) -> list[str]:
    """Return the double-byte codecs that the seekable CP1252 `stream` could be in instead."""
    content = _read_non_ascii_content(stream)
    return [
        codec
        for codec in _DOUBLE_BYTE_CODECS
        if _measure_conflict(content, "cp1252", codec) and _is_decodable(stream, codec)
    ]


def _measure_conflict(content: bytes, codec: str, other: str | None) -> float:
    """Return the weight, from 0 to 1, of the encoding `other` as evidence against `codec`."""
    other = _LEGACY_ENCODINGS[other].codec if other in _LEGACY_ENCODINGS else other
    if other is None or codec != "cp1252":
        return other != codec
    if other in _DOUBLE_BYTE_CODECS:
        characters = set(re.findall(rb"[\x80-\xff][@-~]", content))
        quotation_count = len(_CP1252_QUOTATION.findall(content))
        return len(characters) <= _MAX_CHANCE_CHARACTERS and quotation_count < 2
    # The Windows code pages share their punctuation, and the Latin ones many letters.
    counts = Counter(content.translate(None, _ASCII_BYTES))
    conflict_counts = [
        count
        for byte, count in counts.items()
        if (letter := bytes([byte]).decode(other, "ignore")).isalpha()
        and letter != bytes([byte]).decode(codec, "ignore")
    ]
    # The weight is full if half of the distinct bytes differ, or one byte in 200.
    distinct_weight = 2 * len(conflict_counts) / max(len(counts), 1)
    return min(max(distinct_weight, 200 * sum(conflict_counts) / max(len(content), 1)), 1)


def _check_stray_bytes(stream: io.BufferedIOBase, name: str, codec: str) -> None:
    line_count, start = 0, 0
    for chunk in _read_chunks(stream):
        if stray := _STRAY_BYTE.search(chunk, start):
            raise KospaceError(
                f"{name}, line {line_count + len(chunk[: stray.end()].splitlines())}: "
                f"{stray[0].decode('cp1252', 'replace')!r} looks like cp1252 in {codec} text; "
                "save it as UTF-8, or for an input file name its encoding with `encoding`"
            )
        line_count += chunk.count(b"\n") + chunk.count(b"\r") - chunk.count(b"\r\n")
        start = 0 if chunk.endswith(b"\n") else 1  # a long line may be split inside a character


def _is_decodable(stream: io.BufferedIOBase, codec: str) -> bool:
    decoder = codecs.getincrementaldecoder(codec)()
    stream.seek(0)
    try:
        while chunk := stream.read(_SAMPLE_BYTES):
            decoder.decode(chunk)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return False
    return True


def _extract_sample(content: bytes) -> bytes:
    """Return distinct non-ASCII runs: ASCII text and repeated cells would dominate the scores."""
    # A truncated last character is tolerated by chardet only at the very end of its input.
    terminator = b"\n" if len(content) < _SAMPLE_BYTES else b""
    # A few stray bytes are omitted, so that the encoding is found and the error names their line.
    remainder, stray_count = _STRAY_BYTE.subn(b" ", content)
    if len(remainder.translate(None, _ASCII_BYTES)) >= _MIN_BYTES_PER_STRAY_BYTE * stray_count:
        content = remainder
    runs = _NON_ASCII_RUN.findall(_CP950_EURO_SIGN.sub(b"\xa3\xb1", content))
    return b"\n" + b"\n".join(dict.fromkeys(runs)) + terminator


def _read_non_ascii_content(stream: io.BufferedIOBase) -> bytes:
    content = bytearray()
    for chunk in _read_non_ascii_chunks(stream):
        content += chunk
        if len(content) >= _SAMPLE_BYTES:
            break
    return bytes(content)


def _read_non_ascii_chunks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    return itertools.filterfalse(bytes.isascii, _read_chunks(stream))


def _read_chunks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    stream.seek(0)
    while chunk := stream.read(_CHUNK_BYTES) + stream.readline(_MAX_LINE_BYTES):
        yield chunk
