"""Writing output atomically, compressed according to its suffix."""

import functools
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from kospace.errors import KospaceError, OptionError
from kospace.io.compression import is_compressed, open_compressor
from kospace.io.reading import STDIO_PATH

_PRIVATE_MODE = 0o600


def get_standard_output() -> BinaryIO:
    if sys.stdout is None:
        raise KospaceError("standard output is closed")
    return sys.stdout.buffer


@contextmanager
def open_output(
    output: Path, *, private: bool = False, should_replace: Callable[[], bool] | None = None
) -> Iterator[BinaryIO]:
    """Open `output`, or standard output for `-`. A compression suffix is honoured.

    `should_replace` is that of `open_atomic_writer`.
    With `private`, only the file's owner can read it.
    """
    if output == STDIO_PATH:
        stream = get_standard_output()
        yield stream
        stream.flush()
        return
    with (
        open_atomic_writer(output, private=private, should_replace=should_replace) as stream,
        open_compressor(stream, output) if is_compressed(output) else nullcontext(stream) as writer,
    ):
        yield writer


@contextmanager
def open_binary_output(
    output: Path, *, should_replace: Callable[[], bool] | None = None
) -> Iterator[BinaryIO]:
    """Like `open_output`, but the stream is seekable, and a terminal is an error.

    A pipe or a device receives the content only on success, from a temporary file.
    """
    with open_output(output, should_replace=should_replace) as stream:
        if stream.isatty():
            raise OptionError("a binary format is not written to a terminal; set `output`")
        if output != STDIO_PATH and (output.is_file() or not output.exists()):
            yield stream
            return
        import tempfile  # too slow for the start-up of `kospace space`

        with tempfile.TemporaryFile() as buffer:
            yield buffer
            buffer.seek(0)
            shutil.copyfileobj(buffer, stream)


@contextmanager
def open_atomic_writer(
    path: Path, *, private: bool = False, should_replace: Callable[[], bool] | None = None
) -> Iterator[BinaryIO]:
    """Yield a stream whose content replaces `path` on success, through any symbolic link.

    The permissions and owner are kept, unless `private` restricts the file to the current user.
    `should_replace` is called after the last write. If it returns false, `path` is left untouched.
    """
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    temporary_path = target.with_name(f".kospace-{os.urandom(6).hex()}.part")
    try:
        exists = target.exists()
        if exists and not should_replace:
            check_writable(target)
        opener = functools.partial(os.open, mode=_PRIVATE_MODE if private or exists else 0o666)
        with open(temporary_path, "xb", opener=opener) as stream:
            yield stream
            stream.flush()
            if exists and should_replace:
                if not should_replace():
                    return
                check_writable(target)
            os.fsync(stream.fileno())
        if target.exists() and not private:
            with suppress(OSError, AttributeError):  # only root may change the owner
                os.chown(temporary_path, target.stat().st_uid, target.stat().st_gid)
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)
    except OSError as error:
        if error.filename in (None, str(temporary_path)):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):  # absent after a rename, or if it could not be created
            temporary_path.unlink()


def check_writable(path: Path) -> None:
    """Raise `OSError` for a read-only file, which a rename would replace regardless."""
    path.open("ab").close()
