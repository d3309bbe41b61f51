"""Decode input into blocks of whole lines that encode back to the same bytes."""

import codecs
import io
import re
import select
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import numpy as np

from kospace.errors import KospaceError
from kospace.io.compression import is_compressed, open_decompressor
from kospace.io.encodings import detect_encoding, find_double_byte_codecs
from kospace.io.signatures import check_text_signature

STDIO_PATH = Path("-")
BOM = "\ufeff"
MAX_LINE_LENGTH = 50_000_000  # characters; a line is held in memory whole

_BLOCK_BYTES = 1 << 19
_ERROR_CONTEXT_BYTES = 12
_ISO_2022_ESCAPE = re.compile(r"\x1b\$[()@AB]")  # selects a double-byte character set
# Some characters have two codes in these codecs, so the input bytes are copied to the output.
_DUPLICATE_CODE_CODECS = ("big5", "cp950")
# The bytes that spacing and dehyphenation change. None is a trail byte in those codecs.
_EDITABLE_BYTES = bytes(range(ord(" ") + 1)) + b"-"
# These codecs write their own BOM. Their replacements decode the file's BOM as a character.
_CODECS_WITHOUT_BOM = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}
_BIG_ENDIAN_BOMS = {"utf-16": codecs.BOM_UTF16_BE, "utf-32": codecs.BOM_UTF32_BE}


class TextStream:
    """Yields blocks of the complete lines read so far, without blocking on a pipe for more.

    `alternative_codecs` are multibyte codecs in which the file is as valid as in `encoding`.
    """

    def __init__(
        self,
        stream: io.BufferedIOBase,
        encoding: str,
        name: str,
        alternative_codecs: Sequence[str] = (),
    ) -> None:
        self.name = name
        self.bytes_read = 0
        self.get_file_offset: Callable[[], int] = lambda: self.bytes_read  # before decompression
        self._stream = stream
        self._codec = codecs.lookup(encoding).name
        self._encoder = codecs.getincrementalencoder(self._codec)()
        self._pending_bom = ""
        self._pending_input_bytes = bytearray()
        self._alternative_decoders = {
            codec: codecs.getincrementaldecoder(codec)() for codec in alternative_codecs
        }

    def __iter__(self) -> Iterator[str]:
        chunk = self._stream.read1(_BLOCK_BYTES)
        check_text_signature(chunk, self.name)
        if self._codec in _BIG_ENDIAN_BOMS and chunk.startswith(_BIG_ENDIAN_BOMS[self._codec]):
            self._codec += "-be"
        self._codec = _CODECS_WITHOUT_BOM.get(self._codec, self._codec)
        decoder = codecs.getincrementaldecoder(self._codec)()
        self._encoder = codecs.getincrementalencoder(self._codec)()
        partial_line: list[str] = []
        line_number, is_first_text = 1, True
        while True:
            text = self._decode_chunk(decoder, chunk, line_number, partial_line)
            if is_first_text and text:
                self._pending_bom = BOM if text.startswith(BOM) else ""
                text, is_first_text = text[len(self._pending_bom) :], False
            # A trailing `\r` may be the first half of `\r\n`.
            block_end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
            if block_end or not chunk:
                block = "".join([*partial_line, text[:block_end] if chunk else text])
                partial_line = []
                line_number += count_lines(block)
                yield block
            if not chunk:
                return
            partial_line.append(text[block_end:])
            if sum(map(len, partial_line)) > MAX_LINE_LENGTH:
                raise KospaceError(
                    f"{self.name}, line {line_number}: exceeds the limit of {MAX_LINE_LENGTH:,} "
                    "characters per line"
                )
            chunk = self._stream.read1(_BLOCK_BYTES)

    def is_ready(self) -> bool:
        """Return whether the next block can be read without blocking."""
        try:
            return self._stream.seekable() or bool(select.select([self._stream], [], [], 0.02)[0])
        except OSError:  # select() supports neither a decompressor nor, on Windows, a pipe
            return False

    def encode_text(self, text: str) -> bytes:
        """Encode `text` with the input's codec. The first call prepends the input's BOM."""
        encoded, self._pending_bom = self._encoder.encode(self._pending_bom + text, final=True), ""
        return encoded

    def encode_respaced(self, text: str) -> bytes:
        """Encode `text`, the next part of the input with only whitespace and hyphens changed.

        Raises:
            KospaceError: A new space would split a character of one of the alternative codecs.
        """
        encoded = self.encode_text(text)
        self._check_alternative_codecs(encoded)
        if not self._codec.startswith(_DUPLICATE_CODE_CODECS):
            return encoded
        result = np.frombuffer(encoded, np.uint8).copy()
        kept_indices = np.isin(result, list(_EDITABLE_BYTES), invert=True).nonzero()[0]
        result[kept_indices] = self._pending_input_bytes[: len(kept_indices)]
        del self._pending_input_bytes[: len(kept_indices)]
        return result.tobytes()

    def encode_edited(self, text: str) -> bytes:
        """Encode `text`, the next part of the input with other characters added or removed."""
        self._pending_input_bytes.clear()
        try:
            encoded = self.encode_text(text)
        except UnicodeEncodeError as error:
            raise KospaceError(
                f"{self.name}: its encoding, {self._codec}, cannot encode "
                f"{error.object[error.start]!r}"
            ) from None
        self._check_alternative_codecs(encoded)
        return encoded

    def _check_alternative_codecs(self, encoded: bytes) -> None:
        """A space is never a trail byte, so a split character fails to decode."""
        for codec, decoder in self._alternative_decoders.items():
            try:
                decoder.decode(encoded)
            except UnicodeDecodeError as error:
                start = max(error.start - _ERROR_CONTEXT_BYTES, 0)
                context = error.object[start : error.start + _ERROR_CONTEXT_BYTES]
                raise KospaceError(
                    f"{self.name}: valid as both {self._codec} and {codec}, and a space in "
                    f"{context.decode(self._codec)!r} would split a {codec} character; "
                    "name its encoding with `encoding`"
                ) from None

    def _decode_chunk(
        self,
        decoder: codecs.IncrementalDecoder,
        chunk: bytes,
        line_number: int,
        partial_line: list[str],
    ) -> str:
        """Decode `chunk`. It continues `partial_line`, which starts at `line_number`."""

        def create_error(valid_prefix: str, error_message: str) -> KospaceError:
            error_line = line_number + count_lines("".join([*partial_line, valid_prefix]))
            return KospaceError(
                f"{self.name}, line {error_line}: {error_message}; "
                "save it as UTF-8, or for an input file name its encoding with `encoding`"
            )

        codec, raw = self._codec, decoder.getstate()[0] + chunk
        self.bytes_read += len(chunk)
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            error_message = f"not {codec} text (byte 0x{error.object[error.start]:02x})"
            raise create_error(raw[: error.start].decode(codec, "ignore"), error_message) from None
        if (index := text.find("\0")) >= 0:
            raise create_error(text[:index], f"not a text file, or not {codec} (it contains NULs)")
        if escape := _ISO_2022_ESCAPE.search(text):
            raise create_error(text[: escape.start()], f"not {codec} text (ISO-2022 escape)")
        if codec.startswith(_DUPLICATE_CODE_CODECS):
            self._pending_input_bytes += chunk.translate(None, _EDITABLE_BYTES)
        elif not raw.startswith(text.encode(codec, "replace")):
            raise KospaceError(
                f"{self.name}: {codec} does not re-encode this file to the same bytes"
            )
        return text


def get_input_name(path: Path) -> str:
    return "standard input" if path == STDIO_PATH else str(path)


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[TextStream]:
    """Open `path`, which may be compressed, or standard input for `-`. Pipes default to UTF-8."""
    if path == STDIO_PATH:
        if sys.stdin is None:
            raise KospaceError("standard input is closed; redirect it or pass a file name")
        yield TextStream(
            cast(io.BufferedReader, sys.stdin.buffer), encoding or "utf-8", "standard input"
        )
        return
    with path.open("rb") as file:
        stream = open_decompressor(file, path) if is_compressed(path) else file
        text_stream = _create_text_stream(stream, encoding, str(path))
        if is_compressed(path) and file.seekable():
            text_stream.get_file_offset = file.tell
        yield text_stream


def read_blocks(path: Path, encoding: str | None) -> Iterator[str]:
    """Yield the text of `path`, which may be compressed, in blocks of whole lines."""
    with open_text(path, encoding) as text_stream:
        yield from text_stream


def check_encoding(name: str | None) -> None:
    try:
        if name is not None:
            "a".encode(name)
    except LookupError, UnicodeError:
        raise KospaceError(f"`encoding` must name a text codec; received {name!r}") from None


def _create_text_stream(stream: io.BufferedIOBase, encoding: str | None, name: str) -> TextStream:
    if encoding is not None or not stream.seekable():
        return TextStream(stream, encoding or "utf-8", name)
    encoding = detect_encoding(stream, name)
    alternative_codecs = find_double_byte_codecs(stream) if encoding == "cp1252" else []
    stream.seek(0)
    return TextStream(stream, encoding, name, alternative_codecs)


def read_file(path: Path, encoding: str | None = None) -> str:
    """Return the text of `path`, which may be compressed or a pipe, without its BOM."""
    if is_compressed(path):
        return "".join(read_blocks(path, encoding))
    return "".join(_create_text_stream(io.BytesIO(path.read_bytes()), encoding, str(path)))


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    return split_lines(read_file(path, encoding))


def split_lines(text: str) -> list[str]:
    return [line.rstrip("\n") for line in io.StringIO(text, newline=None)]


def iter_line_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end index of each line of `text`, excluding the line terminator."""
    return (line.span(1) for line in re.finditer(r"(?!\Z)([^\r\n]*+)(?:\r\n?|\n)?", text))


def count_lines(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")
