"""The `kospace` command."""

import click

from kospace.cli import options
from kospace.cli.check import check_command
from kospace.cli.clean import clean_command
from kospace.cli.errors import ErrorReportingCommand
from kospace.cli.evaluate import evaluate_command
from kospace.cli.export import export_command
from kospace.cli.feedback import feedback_command
from kospace.cli.serve import serve_command
from kospace.cli.space import space_command
from kospace.cli.train import train_command


class _CommandGroup(ErrorReportingCommand, click.Group):
    pass


@click.group(
    cls=_CommandGroup,
    commands=[
        space_command,
        check_command,
        evaluate_command,
        train_command,
        export_command,
        clean_command,
        serve_command,
        feedback_command,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@options.version_option
def main() -> None:
    """Put the spaces back into Korean and English text, or segment Chinese. Only spaces change.

    \b
    Examples:
      echo 오늘날씨가참좋네요 | kospace space
      kospace space notes.txt -o spaced.txt
      kospace check docs/
      kospace evaluate gold.txt --errors 20
      kospace train corpus.txt --from ko -o my-model
      kospace serve
    """
