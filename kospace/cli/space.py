"""`kospace space`."""

import itertools
from pathlib import Path
from typing import Any

import click

from kospace.cli import options
from kospace.cli.files.options import FileOptions, add_file_options
from kospace.cli.files.runner import rewrite_files
from kospace.cli.outputs import iter_model_files
from kospace.cli.process import exit_on_termination
from kospace.core.script_patterns import has_chinese_line
from kospace.parallel.task import SpacingTask

_CHINESE_NOTE = "Chinese lines are left as they are; to split them into words, pass --model zh"


@click.command("space")
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH...]")
@options.model_option
@options.add_long_model_options
@options.fix_option
@options.dictionary_option
@options.threshold_option
@click.option("--unwrap", is_flag=True, help="Join the lines of each paragraph, as from a PDF.")
@click.option(
    "--dehyphenate",
    is_flag=True,
    help="Like --unwrap, and remove the hyphens that split words at line ends.",
)
@click.option("--track-changes", is_flag=True, help="Write the edits of a .docx as revisions.")
@add_file_options
@exit_on_termination()
def space_command(
    paths: tuple[Path, ...],
    file_options: FileOptions,
    dictionary_files: tuple[Path, ...],
    unwrap: bool,
    dehyphenate: bool,
    track_changes: bool,
    **spacer_options: Any,  # the options that are keywords of `Spacer`
) -> None:
    """Put the spaces back into text, documents, subtitles, tables, directories or standard input.

    Every other character, the line ends and the encoding come out as they went in, except for
    what --unwrap and --dehyphenate remove.

    \b
    Examples:
      echo 오늘날씨가참좋네요 | kospace space
      kospace space notes.txt -o spaced.txt
      kospace space --fix --dict names.txt --in-place *.srt
      kospace space reviews.csv.gz --column text --diff
      kospace space reports/ -o spaced/ --skip-existing
    """
    spacer = options.create_spacer(dictionary_files, spacer_options)
    task = SpacingTask(
        spacer,
        file_options.columns,
        unwrap or dehyphenate,
        file_options.output_column,
        track_changes,
        dehyphenate=dehyphenate,
    )
    model_files = iter_model_files(spacer_options["model"], spacer_options["long_model"])
    find_note = _find_chinese_note if spacer.model == "auto" else None
    rewrite_files(
        paths, task, file_options, itertools.chain(dictionary_files, model_files), find_note
    )


def _find_chinese_note(text: str) -> str | None:
    return _CHINESE_NOTE if has_chinese_line(text) else None
