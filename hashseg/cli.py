"""The `hashseg` command."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

import hashseg
from kospace.cli import options
from kospace.cli.errors import ErrorReportingCommand, raise_as_usage_error
from kospace.cli.files.options import FileOptions, add_file_options
from kospace.cli.files.runner import rewrite_files
from kospace.cli.outputs import check_not_overwritten, iter_model_files
from kospace.cli.process import exit_on_termination
from kospace.dictionary import Dictionary, load_dictionary_files
from kospace.formats.registry import find_suffix_format
from kospace.io.reading import STDIO_PATH
from kospace.io.writing import get_standard_output
from kospace.parallel.task import SpacingTask

_FORMATS = ("text", "csv", "tsv", "jsonl", "json", "parquet")  # the others cannot delete a `#`
_LINE_END = re.compile("(\r\n?|\n)")


@dataclass(frozen=True)
class _LineSegmenter:
    """A `TextSpacer` that reads each line as a tag, or with `expand` as a tweet."""

    expand: bool
    dictionary: Dictionary | None

    def segment_lines(self, lines: Iterable[str]) -> Iterator[str]:
        if self.expand:
            return (hashseg.expand(line, dictionary=self.dictionary) for line in lines)
        return hashseg.segment_many(lines, dictionary=self.dictionary)

    def space(self, text: str) -> str:
        return next(self.space_many([text]))

    def space_many(self, texts: list[str]) -> Iterator[str]:
        split_texts = [[text] if self.expand else _LINE_END.split(text) for text in texts]
        results = self.segment_lines([line for parts in split_texts for line in parts[::2]])
        for parts in split_texts:
            parts[::2] = [next(results) for _ in parts[::2]]
            yield "".join(parts)


@click.command(cls=ErrorReportingCommand, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("arguments", nargs=-1, metavar="[TAG... | PATH...]")
@click.option("--expand", is_flag=True, help="Read tweets, and rewrite only their hashtags.")
@options.dictionary_option
@add_file_options
@options.version_option
@exit_on_termination()
def main(
    arguments: tuple[str, ...],
    expand: bool,
    dictionary_files: tuple[Path, ...],
    file_options: FileOptions,
) -> None:
    """Split hashtags and code identifiers into words. With no TAG, read one per line from stdin.

    The arguments are paths if each is an existing text file or table with a known extension, or
    with any option but --expand, --dict and --encoding.

    \b
    Examples:
      hashseg '#ilookreallygood' getUserName     (quote a #, or the shell drops the rest)
      hashseg < tags.txt
      hashseg --expand < tweets.txt
      hashseg posts.csv --column tag --output-column words -o out.csv
    """
    with raise_as_usage_error():
        segmenter = _LineSegmenter(expand, load_dictionary_files(dictionary_files))
    protected_files = [*dictionary_files, *iter_model_files()]
    has_file_option = file_options != FileOptions(encoding=file_options.encoding)
    if has_file_option or all(map(_is_supported_file, arguments)):
        task = SpacingTask(
            segmenter,
            file_options.columns,
            output_column=file_options.output_column,
            formats=_FORMATS,
        )
        rewrite_files(list(map(Path, arguments)), task, file_options, protected_files)
    else:
        check_not_overwritten([STDIO_PATH], protected_files)
        _warn_about_paths(arguments)
        _print_lines(list(segmenter.segment_lines(arguments)), file_options.encoding)


def _is_supported_file(argument: str) -> bool:
    return os.path.isfile(argument) and find_suffix_format(Path(argument)) in _FORMATS


def _warn_about_paths(tags: Sequence[str]) -> None:
    if (path := next(filter(os.path.exists, tags), None)) is None:
        return
    unsupported = next(tag for tag in [path, *tags] if not _is_supported_file(tag))
    if os.path.isdir(unsupported):
        reason = "a directory needs -o, --in-place, --diff or --check"
    elif os.path.exists(unsupported):
        reason = f"{unsupported!r} lacks the extension of a format in {', '.join(_FORMATS)}"
    else:
        reason = f"{unsupported!r} does not exist"
    click.echo(f"warning: the path {path!r} is read as a tag, since {reason}", err=True)


def _print_lines(lines: Sequence[str], encoding: str | None) -> None:
    output, text = get_standard_output(), "".join(f"{line}\n" for line in lines)
    try:
        output.write(text.encode(encoding or "utf-8", "surrogateescape"))
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise click.UsageError(f"--encoding {encoding} cannot encode {character!r}") from None
    output.flush()
