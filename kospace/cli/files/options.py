"""The options that select the input format, the output and the workers."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import click

from kospace.cli import options


@dataclass(frozen=True)
class FileOptions:
    """The values of `add_file_options`."""

    output: str | None = None
    in_place: bool = False
    skip_existing: bool = False
    columns: tuple[str, ...] = ()
    output_column: str | None = None
    file_format: str | None = None
    encoding: str | None = None
    diff: bool = False
    check: bool = False
    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if (self.output is not None) + self.in_place + self.is_dry_run > 1:
            raise click.UsageError("give only one of -o, --in-place, and --diff or --check")
        if self.jobs and self.scheduler:
            raise click.UsageError("give only one of --jobs and --scheduler")
        if self.skip_existing and self.output in (None, "-"):
            raise click.UsageError("--skip-existing needs -o, whose existing files it skips")
        if (name := self.output_column) is None:
            return
        from kospace.formats.formulas import is_formula  # its patterns would slow the start-up

        if len(self.columns) != 1:
            raise click.UsageError(
                f"--output-column needs exactly one --column; received {len(self.columns)}"
            )
        if not name.strip() or not name.isprintable() or is_formula(name):
            raise click.UsageError(
                f"--output-column must be printable text that is not a formula; received {name!r}"
            )

    @property
    def is_dry_run(self) -> bool:
        return self.diff or self.check


_FILE_OPTIONS = (
    click.option(
        "-o",
        "--output",
        metavar="OUT",
        help="Write to this file, which may be the input, or for several files or a directory into "
        "this directory. A .gz, .bz2, .xz or .zst file is compressed.",
    ),
    click.option("--in-place", is_flag=True, help="Rewrite each file that changes."),
    click.option(
        "--skip-existing", is_flag=True, help="Skip each file whose output exists, to resume a run."
    ),
    options.column_option,
    click.option(
        "--output-column",
        metavar="NAME",
        help="Keep --column as it is, and write the result to this new column.",
    ),
    options.format_option,
    options.encoding_option,
    click.option("--diff", is_flag=True, help="Show what would change, and write nothing."),
    click.option(
        "--check", is_flag=True, help="Exit with 1 if anything would change; write nothing."
    ),
    options.jobs_option,
    options.scheduler_option,
)


def add_file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add an option per field of `FileOptions`, and pass them to `command` as `file_options`."""

    @functools.wraps(command)
    def run_command(**values: Any) -> None:
        file_values = {field.name: values.pop(field.name) for field in fields(FileOptions)}
        command(file_options=FileOptions(**file_values), **values)

    for option in reversed(_FILE_OPTIONS):
        option(run_command)
    return run_command
