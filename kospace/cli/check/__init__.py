"""`kospace check`. Its other modules are imported when it runs, so that `space` starts quickly."""

import sys
from pathlib import Path
from typing import Any

import click

from kospace.cli import options
from kospace.cli.errors import raise_as_usage_error
from kospace.cli.process import exit_on_termination


@click.command("check")
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH...]")
@click.option(
    "--output-format",
    type=click.Choice(["text", "json", "github"], case_sensitive=False),
    default="text",
    help="text by default; github prints annotations for GitHub Actions.",
)
@click.option("--apply", is_flag=True, help="Write the corrections to the files.")
@click.option(
    "--interactive", is_flag=True, help="Accept or skip each, or add it to the dictionary."
)
@click.option(
    "--ignore",
    "ignored_rules",
    multiple=True,
    metavar="RULE",
    help="Do not report this rule, such as counter; may be repeated.",
)
@click.option(
    "--language",
    type=click.Choice(["ko", "en"], case_sensitive=False),
    help="Of the messages. By default, that of the locale.",
)
@click.option(
    "--config",
    "settings_file",
    type=options.PATH,
    metavar="FILE",
    help="The settings. By default, the nearest kospace.toml, or [tool.kospace] in pyproject.toml.",
)
@click.option("--no-config", "ignores_settings", is_flag=True, help="Read no settings file.")
@options.model_option
@options.dictionary_option
@options.threshold_option
@options.column_option
@options.format_option
@options.encoding_option
@options.jobs_option
@options.scheduler_option
@exit_on_termination()
def check_command(paths: tuple[Path, ...], model: str, **values: Any) -> None:
    """Report each spacing mistake in files, directories or standard input, with its rule.

    The exit status is 0 if no finding remains, 1 if any does, and 2 after an error.

    \b
    Examples:
      kospace check README.md docs/
      kospace check report.docx --interactive
      kospace check --apply --ignore counter notes.txt
      kospace check reviews.csv --column text --output-format json
    """
    from kospace.cli.check.runner import CheckOptions, check_files

    model_source = click.get_current_context().get_parameter_source("model")
    is_default_model = model_source is click.core.ParameterSource.DEFAULT
    with raise_as_usage_error():  # exit status 1 is reserved for findings
        status = check_files(
            paths, CheckOptions(model=None if is_default_model else model, **values)
        )
    sys.exit(status)
