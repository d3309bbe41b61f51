"""`kospace clean`."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path

import click

from kospace import KospaceError
from kospace.cli import options
from kospace.cli.outputs import check_not_overwritten, check_output_file, iter_model_files
from kospace.cli.process import exit_on_termination
from kospace.formats.registry import has_table, read_items
from kospace.io.reading import STDIO_PATH
from kospace.io.writing import open_output


@click.group("clean")
def clean_command() -> None:
    """Convert raw text into training lines. The result is UTF-8.

    \b
    Examples:
      kospace clean drama script.txt -o corpus.txt
    """


def _add_cleaner_command(
    kind: str, summary: str, example: str, option: Callable[..., Callable[..., None]]
) -> None:
    @clean_command.command(
        kind, help=f"{summary}\n\n\b\nExamples:\n  kospace clean {kind} {example}"
    )
    @click.argument("files", nargs=-1, type=options.PATH, metavar="[FILE...]")
    @options.output_option
    @option
    @options.column_option
    @options.format_option
    @options.encoding_option
    @exit_on_termination()
    def clean_files(
        files: tuple[Path, ...],
        output: Path,
        columns: tuple[str, ...],
        file_format: str | None,
        encoding: str | None,
        **cleaner_options: bool,
    ) -> None:
        from kospace.cleaning import CLEANERS

        files = files or (STDIO_PATH,)
        check_output_file(output)
        check_not_overwritten([output], chain(files, iter_model_files()))
        cleaner = CLEANERS[kind](**cleaner_options)
        non_table_columns = () if has_table(files, file_format) else columns
        with open_output(output) as stream:
            for path in files:
                file_columns = columns if has_table([path], file_format) else non_table_columns
                lines = cleaner.clean_items(read_items(path, file_format, file_columns, encoding))
                stream.writelines(f"{line}\n".encode(errors="replace") for line in lines)
            if cleaner.drop_counts.total() and not cleaner.kept_count and kind != "tweets":
                raise KospaceError(f"nothing in it looks like {kind}; {cleaner.format_summary()}")
        click.echo(cleaner.format_summary(), err=True)


_punctuation_option = click.option(
    "--punctuation/--no-punctuation",
    default=True,
    help="Keep punctuation (the default), or drop it as Cho et al. (2018) do.",
)
_add_cleaner_command(
    "drama",
    "Keep a script's dialogue, without scene headings, names, stage directions and narration.",
    "episode1.txt episode2.txt -o corpus.txt",
    _punctuation_option,
)
_add_cleaner_command(
    "subtitles",
    "Keep the dialogue of subtitles, without names, sounds, songs, credits and a second language.",
    "*.srt --no-punctuation -o corpus.txt",
    _punctuation_option,
)
_add_cleaner_command(
    "transcript",
    "Keep the utterances of minutes, interviews and chat logs, without names, times and notes.",
    "minutes.txt -o corpus.txt",
    _punctuation_option,
)
_add_cleaner_command(
    "tweets",
    "Keep tweets' text, without mentions, URLs, RT prefixes, duplicates and unspaced hashtags.",
    "export.csv --column text",
    click.option(
        "--paper-alphabet",
        is_flag=True,
        help="Lower case, digits, and # for every other symbol, as in Cho et al. (2018).",
    ),
)
