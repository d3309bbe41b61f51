"""`kospace export`."""

from pathlib import Path

import click

from kospace.cli import options
from kospace.cli.process import exit_on_termination


@click.command("export")
@click.argument("model")
@click.option(
    "-o", "--output", required=True, type=options.PATH, metavar="FILE", help="The .keras file."
)
@exit_on_termination()
def export_command(model: str, output: Path) -> None:
    """Save the network of ko, en, zh or a model directory as a Keras file.

    keras.saving.load_model opens the file without kospace.

    \b
    Example:
      kospace export my-model -o my-model.keras
    """
    from kospace import training

    training.export_keras_model(model, output)
