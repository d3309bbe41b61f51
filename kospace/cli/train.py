"""`kospace train`."""

import tomllib
from typing import Any

import click

from kospace.cli import options
from kospace.cli.process import exit_on_termination


def _parse_settings(
    context: click.Context, option: click.Parameter, assignments: list[str]
) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name, has_value, value in (assignment.partition("=") for assignment in assignments):
        if not has_value:
            raise click.BadParameter(f"expected NAME=VALUE; received {name!r}")
        try:
            parsed = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:  # an unquoted string
            parsed = value
        settings[name.strip()] = parsed
    return settings


@click.command("train")
@click.argument("corpus", nargs=-1, type=options.PATH, metavar="CORPUS...")
@click.option(
    "-o", "--output", required=True, type=options.PATH, metavar="DIR", help="The model directory."
)
@click.option("--from", "base", metavar="MODEL", help="Fine-tune ko, en, zh or a model directory.")
@click.option(
    "--feedback", type=options.PATH, metavar="DB", help="Also train on its confirmed texts."
)
@click.option("--recipe", metavar="NAME", help="default, cho2018 or duan2018.")
@click.option(
    "--clean", metavar="KIND", help="Apply a cleaner: drama, subtitles, transcript or tweets."
)
@options.column_option
@options.format_option
@options.encoding_option
@click.option(
    "--dev",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="Spaced text to score on. By default, some training lines are held out.",
)
@click.option("--minutes", type=float, help="The maximum training time, in minutes.")
@click.option("--epochs", type=float, help="The maximum number of passes over the text.")
@click.option("--seed", type=int, help="The same seed gives the same model.")
@click.option(
    "--set",
    "settings",
    multiple=True,
    callback=_parse_settings,
    metavar="NAME=VALUE",
    help="Change a setting of the recipe, such as shape.lstm=32; may be repeated.",
)
@click.option(
    "--vectors", type=options.PATH, metavar="FILE", help="Character vectors, for a paper's recipe."
)
@click.option("--data", type=options.PATH, metavar="DIR", help="Where a manifest's files are.")
@click.option(
    "--work",
    type=options.PATH,
    metavar="DIR",
    help="Keep checkpoints here. By default they are beside the model until it is finished.",
)
@click.option("--overwrite", is_flag=True, help="Replace the model that is in the directory.")
@click.option(
    "--device",
    default="auto",
    metavar="NAME",
    help="cpu, gpu, or auto (the default), which uses a GPU if there is one.",
)
@click.option(
    "--jobs",
    type=int,
    metavar="N",
    help="Threads that prepare batches. By default, one for each core, up to 8.",
)
@click.option(
    "--tensorboard", type=options.PATH, metavar="DIR", help="Write TensorBoard logs here."
)
@exit_on_termination()
def train_command(**arguments: Any) -> None:
    """Train a model on correctly spaced files and directories, or on one manifest (.toml).

    After an interrupt, the same command resumes from the last checkpoint. Training uses TensorFlow
    if it is installed, and otherwise PyTorch; KERAS_BACKEND=torch selects PyTorch in any case.

    \b
    Examples:
      kospace train notes.txt --from ko -o my-model
      kospace train scripts/ --clean drama --from ko -o my-model
      kospace train chat.csv.gz --column text --minutes 10 -o my-model
      kospace train --from ko --feedback kospace-feedback.db -o my-model
    """
    from kospace import training

    file_format = arguments.pop("file_format")
    training.train(**arguments, form=file_format, report=click.echo)
