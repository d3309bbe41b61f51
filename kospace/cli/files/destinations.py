"""Pairing each input file with its output, before anything is written."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

from kospace.cli.files.inputs import InputFile, Inputs
from kospace.cli.files.options import FileOptions
from kospace.cli.outputs import check_output_file
from kospace.formats.registry import find_suffix_format
from kospace.io.compression import get_content_suffix, is_compressed
from kospace.io.reading import STDIO_PATH


class FileJob(NamedTuple):
    source: InputFile
    destination: Path


def plan_jobs(inputs: Inputs, options: FileOptions) -> list[FileJob]:
    """Raise `UsageError` if an output cannot hold its input's format, or would replace another."""
    files, output = inputs.files, options.output
    if output in (None, "-") and not options.in_place:
        if not options.is_dry_run:
            _check_standard_output(inputs)
        return [FileJob(file, STDIO_PATH) for file in files]
    is_directory = output and (
        inputs.has_directory
        or len(files) + inputs.skipped_count > 1
        or output.endswith(("/", os.sep))
        or os.path.isdir(output)
    )
    if any(file.path == STDIO_PATH for file in files) and (options.in_place or is_directory):
        raise click.UsageError("standard input has no file name; write it with -o FILE")
    if output is None:
        distinct: dict[str, FileJob] = {}
        for file in files:
            distinct.setdefault(os.path.realpath(file.path), FileJob(file, file.path))
        return list(distinct.values())
    if is_directory:
        return _plan_directory_jobs(files, Path(output))
    for file in files:  # one, or none if it is skipped
        _check_output_format(file, Path(output))
    return [FileJob(file, Path(output)) for file in files]


def _check_standard_output(inputs: Inputs) -> None:
    if inputs.has_directory:
        raise click.UsageError("a directory needs -o DIRECTORY, --in-place, --diff or --check")
    container = next((file for file in inputs.files if file.is_container), None)
    if container and len(inputs.files) > 1:
        raise click.UsageError(
            f"{container.path}: {container.file_format} cannot share standard output with other "
            "files; give -o DIRECTORY or --in-place"
        )


def _plan_directory_jobs(files: Sequence[InputFile], directory: Path) -> list[FileJob]:
    if directory.exists() and not directory.is_dir():
        raise click.UsageError(f"{directory} is a file; several inputs need a directory for -o")
    real_paths = [os.path.realpath(file.path) for file in files]
    inputs_by_real_path = dict(zip(real_paths, files, strict=True))
    jobs_by_target: dict[str, FileJob] = {}
    for file, real_path in zip(files, real_paths, strict=True):
        destination = directory / file.relative_path
        target = os.path.realpath(destination)
        # Many file systems ignore case.
        previous = jobs_by_target.setdefault(target.casefold(), FileJob(file, destination))
        for other in (previous.source, inputs_by_real_path.get(target, file)):
            if other is not file and os.path.realpath(other.path) != real_path:
                raise click.UsageError(
                    f"{other.path} and {file.path} would both be written to {destination}"
                )
    directory.mkdir(parents=True, exist_ok=True)
    return list(jobs_by_target.values())


def _check_output_format(source: InputFile, output: Path) -> None:
    source_format, output_format = source.file_format or "text", find_suffix_format(output)
    # With `--format`, the input's suffix may name another format.
    has_same_suffix = get_content_suffix(output) == get_content_suffix(source.path)
    is_conversion = not has_same_suffix and output_format not in (None, source_format)
    if is_conversion and (source.is_container or "text" not in (source_format, output_format)):
        raise click.UsageError(
            f"{output}: kospace does not convert {source_format} to {output_format}; "
            "give the output the input's extension"
        )
    is_office_variant = find_suffix_format(source.path) == output_format in ("docx", "xlsx")
    if is_office_variant and not has_same_suffix:
        raise click.UsageError(  # Office rejects a file whose content type contradicts its suffix
            f"{output}: kospace does not convert {source.path.suffix} to {output.suffix}; "
            "give the output the input's extension"
        )
    if source.is_container and is_compressed(output):
        raise click.UsageError(
            f"{output}: {source_format} has its own compression; remove {output.suffix}"
        )
    is_same_container = source.is_container and output_format == source_format
    check_output_file(output, allow_binary=has_same_suffix or is_same_container)
