"""Options that several commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from kospace import __version__
from kospace.cli.errors import raise_as_usage_error
from kospace.core.gaps import IS_COMPILED
from kospace.dictionary import load_dictionary_files
from kospace.formats.registry import FORMATS
from kospace.io.reading import STDIO_PATH, check_encoding
from kospace.spacer import DEFAULT_LONG_LINE_THRESHOLD, Spacer

# Click does not validate paths: the error from opening one is more precise.
PATH = click.Path(path_type=Path, readable=False)


def _validate_encoding(
    context: click.Context, option: click.Parameter, name: str | None
) -> str | None:
    with raise_as_usage_error():
        check_encoding(name)
    return name


def create_spacer(dictionary_files: Sequence[Path], spacer_options: dict[str, Any]) -> Spacer:
    """Raise `UsageError` if an option, or a model or dictionary that it names, is invalid."""
    with raise_as_usage_error():
        return Spacer(dictionary=load_dictionary_files(dictionary_files), **spacer_options)


def add_long_model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    long_over_option = click.option(
        "--long-over",
        type=click.IntRange(0),
        default=DEFAULT_LONG_LINE_THRESHOLD,
        metavar="N",
        help="The maximum length, in characters, of a line for --model: "
        f"{DEFAULT_LONG_LINE_THRESHOLD} by default.",
    )
    return click.option(
        "--long-model", metavar="M", help="The model for lines longer than --long-over."
    )(long_over_option(command))


model_option = click.option(
    "--model",
    default="auto",
    metavar="M",
    help="ko, en, zh, a model directory, or auto (the default), which picks ko or en per line.",
)
fix_option = click.option("--fix", is_flag=True, help="Also remove wrong spaces.")
dictionary_option = click.option(
    "--dict",
    "dictionary_files",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Entries, one per line or in the first column, to space as written; may be repeated.",
)
threshold_option = click.option(
    "--threshold",
    type=float,
    metavar="T",
    help="The probability that a space needs, between 0 and 1. Higher gives fewer spaces.",
)
encoding_option = click.option(
    "--encoding",
    metavar="E",
    callback=_validate_encoding,
    help="Such as cp949. By default it is detected for files, and UTF-8 for pipes.",
)
column_option = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME",
    help="A table's column of text; may be repeated. Without a header, its number.",
)
format_option = click.option(
    "--format",
    "file_format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="By default, inferred from the extension; a pipe is text.",
)
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes to use. By default, large input uses every core.",
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Use the workers of this Dask cluster."
)
output_option = click.option(
    "-o",
    "--output",
    type=PATH,
    default=STDIO_PATH,
    metavar="OUT",
    help="Write here, not to standard output. A .gz, .bz2, .xz or .zst file is compressed.",
)
database_option = click.option(
    "--db",
    "database",
    type=PATH,
    default="kospace-feedback.db",
    metavar="FILE",
    help="The database of confirmed texts: kospace-feedback.db by default.",
)
version_option = click.version_option(
    __version__,
    message=f"%(prog)s, version %(version)s ({'compiled' if IS_COMPILED else 'interpreted'})",
)
