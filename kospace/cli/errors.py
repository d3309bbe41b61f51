"""Reporting errors as one line on standard error, with the documented exit status."""

import errno
import re
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

import click

from kospace.cli.process import discard_unwritable_output, prepare_standard_streams
from kospace.errors import KospaceError, ModelError, OptionError, WorkerError

REPORTED_ERRORS = (KospaceError, OSError, WorkerError, BrokenExecutor)

# A library error names a parameter in backticks, and a command shows its flag instead.
FLAGS_BY_PARAMETER = {
    name: f"--{name.replace('_', '-')}"
    for name in (
        *("model", "long_model", "long_over", "threshold", "fix", "unwrap", "encoding", "token"),
        *("feedback", "recipe", "clean", "dev", "minutes", "epochs", "seed", "vectors"),
        *("output_column", "track_changes", "data", "work", "overwrite"),
        *("device", "jobs", "tensorboard"),
    )
} | {
    "base": "--from",
    "columns": "--column",
    "corpus": "CORPUS",
    "dehyphenate": "--dehyphenate",
    "dictionary": "--dict",
    "extra_hosts": "--allow-host",
    "extra_origins": "--allow-origin",
    "form": "--format",
    "output": "-o",
    "settings": "--set",
}
# The second alternative is a received value, as in "; received base=None".
_PARAMETER_NAME = re.compile(r"`(\w+)`|(?<=received )(\w+)(?==)")


class ErrorReportingCommand(click.Command):
    """The top-level command of a program."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        prepare_standard_streams()
        try:
            return super().main(*args, **kwargs)
        finally:
            discard_unwritable_output()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _convert_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _convert_errors():
            return super().invoke(ctx)


@contextmanager
def raise_as_usage_error() -> Iterator[None]:
    """Give exit status 2 to the errors of a block that validates options."""
    try:
        yield
    except REPORTED_ERRORS as error:
        raise click.UsageError(format_error(error)) from error


def create_click_error(error: Exception) -> click.ClickException:
    """Return an exception with exit status 2 if an option caused `error`, and 1 otherwise."""
    is_usage_error = isinstance(error, OptionError | ModelError)
    return (click.UsageError if is_usage_error else click.ClickException)(format_error(error))


def format_error(error: Exception) -> str:
    """Return a one-line message with flags for parameter names.

    Re-raise a broken pipe, on which Click exits silently.
    """
    if isinstance(error, BrokenExecutor):
        return "a worker process died; try fewer --jobs"
    if not isinstance(error, OSError):
        return _PARAMETER_NAME.sub(_get_flag, str(error))
    if error.errno == errno.EPIPE:
        raise error
    prefix = f"{error.filename}: " if error.filename else ""
    return f"{prefix}{error.strerror or error}"


def _get_flag(match: re.Match[str]) -> str:
    return FLAGS_BY_PARAMETER.get(match[1] or match[2], match[0])


@contextmanager
def _convert_errors() -> Iterator[None]:
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        error.ctx = None  # suppresses the usage block above the message
        raise
    except REPORTED_ERRORS as error:
        raise create_click_error(error) from error
