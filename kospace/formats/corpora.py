"""The files of a corpus directory, and the lines of a corpus in any format."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kospace.errors import KospaceError
from kospace.formats.registry import (
    HIDDEN_PREFIXES,
    TABLE_FORMATS,
    detect_content_format,
    read_items,
)
from kospace.inference.config import GRAPH_FILE
from kospace.io.reading import STDIO_PATH, read_lines


def list_corpus_files(
    directory: Path,
    file_format: str | None,
    report: Callable[[str], object],
    excluded_directory: Path | None = None,
) -> list[Path]:
    """List files recursively, except hidden ones, models and unsupported formats."""
    files, skipped = [], []
    for file in sorted(filter(Path.is_file, directory.rglob("*"))):
        is_hidden = any(
            part.startswith(HIDDEN_PREFIXES) for part in file.relative_to(directory).parts
        )
        if is_hidden or file.name in ("Thumbs.db", "desktop.ini"):
            continue
        if (file.parent / GRAPH_FILE).exists():
            continue
        if excluded_directory and file.resolve().is_relative_to(excluded_directory.resolve()):
            continue
        try:
            file_format or detect_content_format(file)
            files.append(file)
        except KospaceError:
            skipped.append(file)
    if skipped:
        report(f"{directory}: skipped {len(skipped)} that are not plain text, such as {skipped[0]}")
    return files


def iter_corpus_lines(
    path: Path,
    file_format: str | None,
    columns: Sequence[str],
    encoding: str | None,
    report: Callable[[str], object],
) -> Iterator[str]:
    """Yield the lines of a file or directory. `columns` applies only to tables.

    Plain text is read verbatim, with its empty lines.
    """
    for file in list_corpus_files(path, file_format, report) if path.is_dir() else [path]:
        if file != STDIO_PATH:
            file.stat()  # report a missing file before an unsupported extension
        content_format = file_format or detect_content_format(file)
        if content_format == "text":
            yield from read_lines(file, encoding)
            continue
        file_columns = columns if content_format in TABLE_FORMATS else ()
        for item in read_items(file, content_format, file_columns, encoding):
            yield from item.splitlines()
