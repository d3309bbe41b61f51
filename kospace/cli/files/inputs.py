"""Expanding the path arguments into input files."""

import functools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from kospace.cli.files.options import FileOptions
from kospace.errors import KospaceError, OptionError
from kospace.formats.registry import (
    BINARY_SUFFIXES,
    CONTAINER_FORMATS,
    HIDDEN_PREFIXES,
    LEGACY_OFFICE_SUFFIXES,
    LOCK_FILE_PREFIX,
    TABLE_FORMATS,
    detect_content_format,
    find_suffix_format,
    has_table,
)
from kospace.io.compression import get_content_suffix
from kospace.io.reading import STDIO_PATH
from kospace.parallel.task import SpacingTask

type PathFilter = Callable[[Path], bool]  # returns whether a directory's entry is excluded

# The `.txt` files that programs parse. A test requires .pre-commit-hooks.yaml to exclude the same.
BUILD_FILE_PATTERN = r"""(?ix)(^|/)(
  ([^/]*[-_.])?(requirements|constraints)[^/]*|requirements/[^/]+|[^/]+\.(egg|dist)-info/[^/]+
  |CMakeLists|CMakeCache|conanfile|meson_options|compile_flags|runtime|apt|packages
  |robots|(app-)?ads|security|vocab|merges|(md5|sha\d*|check)sums?
)\.txt$"""


class InputFile(NamedTuple):
    path: Path
    relative_path: Path  # of its output, below the output directory
    file_format: str | None  # None if the suffix names no format
    columns: tuple[str, ...]
    is_from_directory: bool = False

    @property
    def is_container(self) -> bool:
        return self.file_format in CONTAINER_FORMATS


@dataclass
class Inputs:
    files: list[InputFile] = field(default_factory=list)
    has_directory: bool = False
    skipped_count: int = 0
    # The reasons for which files with a known suffix were skipped, by that suffix or kind.
    skip_reasons: dict[str, list[KospaceError]] = field(default_factory=dict)
    errors: list[OSError] = field(default_factory=list)  # of directories that cannot be listed


def create_path_filter(excluded: Iterable[Path]) -> PathFilter:
    """Return a filter for the entries that `excluded` resolve to, but not for links to them."""
    real_paths = set(map(os.path.realpath, excluded))
    resolve_directory = functools.lru_cache(maxsize=1)(os.path.realpath)
    return lambda path: os.path.join(resolve_directory(path.parent), path.name) in real_paths


def collect_inputs(
    paths: Sequence[Path], task: SpacingTask, options: FileOptions, is_excluded: PathFilter
) -> Inputs:
    """Return `paths` with each directory replaced by its files, except the excluded ones."""
    inputs = Inputs()
    # Without any table, each file keeps `columns`, and reports that as its error.
    non_table_columns = () if has_table(paths, options.file_format) else task.columns
    for path in paths:
        if path.name.startswith(LOCK_FILE_PREFIX) and path.suffix.lower() in BINARY_SUFFIXES:
            reason = KospaceError(f"{path}: the lock file of an open Office document")
            inputs.skip_reasons.setdefault("lock files", []).append(reason)
            inputs.skipped_count += 1
            continue
        if path == STDIO_PATH or not os.path.isdir(path):
            file_format = options.file_format or find_suffix_format(path)
            columns = task.columns if file_format in TABLE_FORMATS else non_table_columns
            inputs.files.append(InputFile(path, Path(path.name), file_format, columns))
            continue
        inputs.has_directory = True
        prefix = Path(os.path.abspath(path)).name if len(paths) > 1 else ""
        for file in _walk_directory(path, is_excluded, inputs.errors):
            try:
                file_format = _select_format(file, task, options)
            except KospaceError as error:
                inputs.skip_reasons.setdefault(get_content_suffix(file), []).append(error)
                file_format = None
            if file_format is None:
                inputs.skipped_count += 1
                continue
            columns = task.columns if file_format in TABLE_FORMATS else ()
            relative_path = prefix / file.relative_to(path)
            inputs.files.append(
                InputFile(file, relative_path, file_format, columns, is_from_directory=True)
            )
    return inputs


def _walk_directory(root: Path, is_excluded: PathFilter, errors: list[OSError]) -> Iterator[Path]:
    """Yield the visible files in sorted order. Links to directories are not followed."""

    def select_names(directory: str, names: list[str]) -> list[str]:
        return sorted(
            name
            for name in names
            if not name.startswith(HIDDEN_PREFIXES) and not is_excluded(Path(directory, name))
        )

    for directory, directory_names, file_names in os.walk(root, onerror=errors.append):
        directory_names[:] = select_names(directory, directory_names)
        yield from (Path(directory, name) for name in select_names(directory, file_names))


def _select_format(path: Path, task: SpacingTask, options: FileOptions) -> str | None:
    """Return the format of a directory's file, or None to skip it.

    Raises:
        KospaceError: The file is skipped for a reason that the user can remove.
    """
    if get_content_suffix(path) in LEGACY_OFFICE_SUFFIXES:
        detect_content_format(path)
    file_format = find_suffix_format(path)
    # In place, a link would lead outside the directory, or to a file that is listed anyway.
    if not file_format or not os.path.isfile(path) or (options.in_place and path.is_symlink()):
        return None
    if re.search(BUILD_FILE_PATTERN, path.absolute().as_posix()):
        return None
    if options.file_format:
        is_mislabeled_jsonl = (file_format, options.file_format) == ("json", "jsonl")
        if file_format not in ("text", options.file_format) and not is_mislabeled_jsonl:
            return None
        file_format = options.file_format
    task.check_format(file_format, str(path))
    if file_format in TABLE_FORMATS and not task.columns:
        raise OptionError(f"{path}: {file_format} needs `columns`")
    return file_format
