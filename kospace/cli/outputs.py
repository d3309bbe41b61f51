"""Choosing and validating output paths before anything is written."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import click

from kospace.formats.registry import BINARY_SUFFIXES
from kospace.inference.config import CHECKED_FILES, CONFIG_FILE, WEIGHTS_FILE
from kospace.inference.model import find_model, list_shipped_models
from kospace.io.compression import get_content_suffix
from kospace.io.reading import STDIO_PATH
from kospace.io.writing import get_standard_output


def check_output_file(output: Path, *, allow_binary: bool = False) -> None:
    """Raise `UsageError` unless `output` can name a text file, which may be compressed."""
    if output == STDIO_PATH:
        return
    if os.path.isdir(output):
        raise click.UsageError(f"-o must name a file; {output} is a directory")
    if not os.path.isdir(output.parent):
        raise click.UsageError(f"{output}: No such file or directory: {output.parent}")
    if (suffix := get_content_suffix(output)) in BINARY_SUFFIXES and not allow_binary:
        raise click.UsageError(
            f"{output}: cannot write the {suffix} format; "
            "name a text file, optionally ending in .gz, .bz2, .xz or .zst"
        )


def check_not_overwritten(
    outputs: Iterable[Path], inputs: Iterable[Path], role: str = "also an input"
) -> None:
    """Raise `UsageError` if any of `outputs` is one of `inputs`, under whatever name.

    `-` stands for the file that standard output, or standard input, is redirected to.
    """
    output_ids = {_get_file_id(output, is_output=True): output for output in outputs}
    output_ids.pop(None, None)
    for path in inputs if output_ids else ():
        if output := output_ids.get(_get_file_id(path, is_output=False)):
            if output != STDIO_PATH:
                raise click.UsageError(f"{output} is {role}; write to another file")
            name = "standard input" if path == STDIO_PATH else path
            raise click.UsageError(f"{name} is also the standard output; use -o to write a file")


def create_standard_output_test() -> Callable[[Path], bool]:
    """Return a predicate: is this the file that standard output is redirected to?"""
    output_id = _get_file_id(STDIO_PATH, is_output=True)
    return lambda path: output_id is not None and _get_file_id(path, is_output=False) == output_id


def iter_model_files(*model_names: str | None) -> Iterator[Path]:
    """Yield the files of the named models, and of the shipped ones that `auto` may load."""
    for name in [*list_shipped_models(), *model_names]:
        if name not in (None, "auto"):
            directory = find_model(name)
            yield from (directory / file for file in (CONFIG_FILE, WEIGHTS_FILE, *CHECKED_FILES))


def _get_file_id(path: Path, is_output: bool) -> tuple[int, int] | None:
    """Return the device and inode of a regular file, or None for anything else."""
    stream = None
    if path == STDIO_PATH:
        stream = get_standard_output() if is_output else sys.stdin
    try:
        status = os.fstat(stream.fileno()) if stream else path.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
