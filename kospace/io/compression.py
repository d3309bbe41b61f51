"""The compression formats that are read and written, selected by a file name's suffix."""

import importlib
import io
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO, NamedTuple

from kospace.errors import KospaceError

# A file may expand to MAX_EXPANSION_RATIO times the bytes read so far, plus EXPANSION_ALLOWANCE.
MAX_EXPANSION_RATIO = 200  # prose expands about 4 times, and logs up to about 100
EXPANSION_ALLOWANCE = 64_000_000

_INPUT_BYTES = 1 << 15
_OUTPUT_BYTES = 1 << 19
_MAX_HEAD_BYTES = 1 << 22  # cached, since encoding detection rereads the start of a file
_ORDINARY_RATIO = 50  # a start below this ratio needs no further check in advance


class _GzipDecompressor:
    """Gives zlib's decompressor the interface that the other three share."""

    def __init__(self, zlib: ModuleType) -> None:
        self._decompressor = zlib.decompressobj(zlib.MAX_WBITS + 16)  # 16 selects gzip's framing
        self.needs_input, self.eof, self.unused_data = True, False, b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        decompressor = self._decompressor
        output = decompressor.decompress(decompressor.unconsumed_tail + data, max_length)
        self.needs_input = len(output) < max_length and not decompressor.unconsumed_tail
        self.eof, self.unused_data = decompressor.eof, decompressor.unused_data
        return output


def _open_gzip_writer(_: ModuleType, stream: BinaryIO) -> Any:
    # By default the header would hold the temporary file's name and the current time.
    return _import_codec("gzip").GzipFile("", "wb", compresslevel=4, fileobj=stream, mtime=0)


def _create_zstd_decompressor(zstd: ModuleType) -> Any:
    window_log_max = zstd.DecompressionParameter.window_log_max  # the default rejects `--long=31`
    return zstd.ZstdDecompressor(options={window_log_max: window_log_max.bounds()[1]})


class _Codec(NamedTuple):
    module_name: str  # in the standard library's `compression` package
    error_name: str | None  # the module's own error for corrupt data
    create_decompressor: Callable[[ModuleType], Any]
    open_writer: Callable[[ModuleType, BinaryIO], Any]


# The default levels of gzip and xz would take about as long as the spacing, or longer.
_CODECS = {
    ".gz": _Codec("zlib", "error", _GzipDecompressor, _open_gzip_writer),
    ".bz2": _Codec(
        "bz2", None, lambda bz2: bz2.BZ2Decompressor(), lambda bz2, stream: bz2.open(stream, "wb")
    ),
    ".xz": _Codec(
        "lzma",
        "LZMAError",
        lambda lzma: lzma.LZMADecompressor(),
        lambda lzma, stream: lzma.open(stream, "wb", preset=1),
    ),
    ".zst": _Codec(
        "zstd",
        "ZstdError",
        _create_zstd_decompressor,
        lambda zstd, stream: zstd.open(
            stream, "wb", options={zstd.CompressionParameter.checksum_flag: 1}
        ),
    ),
}
COMPRESSION_SUFFIXES = tuple(_CODECS)


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in _CODECS


def strip_compression_suffix(path: Path) -> Path:
    """Return `a.csv` for `a.csv.gz`, and any path without such a suffix unchanged."""
    return path.with_suffix("") if is_compressed(path) else path


def get_content_suffix(path: Path) -> str:
    """Return `.csv` for both `a.CSV` and `a.csv.gz`."""
    return strip_compression_suffix(path).suffix.lower()


def open_compressor(stream: BinaryIO, path: Path) -> Any:
    """Return a writer that compresses into `stream`, in the format that `path` names."""
    codec = _CODECS[path.suffix.lower()]
    return codec.open_writer(_import_codec(codec.module_name), stream)


def open_decompressor(stream: BinaryIO, path: Path) -> io.BufferedReader:
    """Return a reader of the decompressed `stream`, in the format that `path` names.

    It can seek only to the start. Reading raises `KospaceError` for corrupt data, and past the
    expansion limit.
    """
    return io.BufferedReader(_DecompressingReader(stream, path))


class _DecompressingReader(io.RawIOBase):
    """Unlike `BZ2File` and `LZMAFile`, it does not mistake a corrupt later member for the end."""

    def __init__(self, stream: BinaryIO, path: Path) -> None:
        self._stream, self._path = stream, path
        self._codec = _CODECS[path.suffix.lower()]
        self._module = _import_codec(self._codec.module_name)
        self._reset_state()
        if stream.seekable():
            self._check_initial_expansion()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._stream.seekable()

    def tell(self) -> int:
        return self._output_count - len(self._pending)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (offset, whence) != (0, io.SEEK_SET):
            raise io.UnsupportedOperation(f"`offset` must be 0; received {offset}")
        if len(self._head) == self._output_count:
            self._pending = self._head.copy()
            return 0
        self._reset_state()
        return self._stream.seek(0)

    def readinto(self, buffer: Any) -> int:
        while len(self._pending) < len(buffer) and (block := self._read_block()):
            self._pending += block
        count = min(len(buffer), len(self._pending))
        buffer[:count] = self._pending[:count]
        del self._pending[:count]
        return count

    def _reset_state(self) -> None:
        self._input_count = self._output_count = 0
        self._pending = bytearray()
        self._head: bytearray = bytearray()
        self._blocks = self._iter_blocks()

    def _check_initial_expansion(self) -> None:
        """Reject a file that starts above the limit now, as spacing up to the limit is slow."""
        while self._read_block() and self._input_count <= _OUTPUT_BYTES:
            if self._output_count < _ORDINARY_RATIO * (self._input_count - _INPUT_BYTES):
                break
        self.seek(0)

    def _read_block(self) -> bytes:
        """Return the next decompressed bytes, which are empty only at the end of the file."""
        error_type = getattr(self._module, self._codec.error_name or "", OSError)
        try:
            block = next(filter(None, self._blocks), b"")
        except (error_type, EOFError, MemoryError) as error:
            raise KospaceError(
                f"{self._path}: cannot be read as {self._path.suffix}: "
                f"{str(error) or 'out of memory'}"
            ) from None
        self._output_count += len(block)
        if self._output_count <= _MAX_HEAD_BYTES:
            self._head += block
        if self._output_count > EXPANSION_ALLOWANCE + MAX_EXPANSION_RATIO * self._input_count:
            raise KospaceError(
                f"{self._path}: expands to more than {MAX_EXPANSION_RATIO} times its size, the "
                "limit for compressed input; if that is intended, decompress it first"
            )
        return block

    def _iter_blocks(self) -> Iterator[bytes]:
        """Decompress each member of the file. NUL bytes may follow a member as padding."""
        data = b""
        while True:
            decompressor = self._codec.create_decompressor(self._module)
            while not decompressor.eof:
                if decompressor.needs_input and not (data := data or self._read_input()):
                    raise EOFError("the file is truncated")
                yield decompressor.decompress(data, _OUTPUT_BYTES)
                data = b""
            data = decompressor.unused_data
            while not (data := data.lstrip(b"\0")):
                if not (data := self._read_input()):
                    return

    def _read_input(self) -> bytes:
        data = self._stream.read(_INPUT_BYTES)
        self._input_count += len(data)
        return data


def _import_codec(module_name: str) -> ModuleType:
    try:
        return importlib.import_module(f"compression.{module_name}")
    except ImportError:
        raise KospaceError(f"this Python was built without {module_name} compression") from None
