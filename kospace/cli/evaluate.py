"""`kospace evaluate`."""

import json
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import click

from kospace.cli import options
from kospace.cli.outputs import check_not_overwritten, iter_model_files
from kospace.cli.report_tables import format_report
from kospace.evaluation import reports
from kospace.evaluation.edits import has_pairs
from kospace.evaluation.metrics import split_words
from kospace.evaluation.rank_scores import compute_rank_scores
from kospace.evaluation.rules import is_marked
from kospace.formats.corpora import iter_corpus_lines
from kospace.formats.registry import has_table
from kospace.io.reading import STDIO_PATH, read_file, read_lines
from kospace.io.writing import open_output


@click.command("evaluate")
@click.argument("gold_files", nargs=-1, type=options.PATH, metavar="GOLD...")
@click.option(
    "--input",
    "input_files",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="The same lines as typed; one for each GOLD. By default, GOLD without its spaces.",
)
@click.option(
    "--errors",
    "error_group_count",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="List the N commonest groups of errors; of marked files and pairs, the first N.",
)
@click.option(
    "--words/--gaps",
    "by_words",
    default=None,
    help="Score whole words, as is usual for a Chinese model, or the gaps that hold a space.",
)
@click.option("--by-length", is_flag=True, help="Also score the lines of each length apart.")
@click.option(
    "--known",
    "vocabulary_files",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="Training text or a word list. Adds the recall of the words that it lacks.",
)
@click.option(
    "--ranks",
    "ranks_file",
    type=options.PATH,
    metavar="TABLE",
    help="Instead, score systems by people's ranks: a column a system, a row a judgement.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of a table.")
@options.column_option
@options.format_option
@options.model_option
@options.add_long_model_options
@options.fix_option
@options.dictionary_option
@options.threshold_option
@options.encoding_option
def evaluate_command(
    gold_files: tuple[Path, ...],
    input_files: tuple[Path, ...],
    error_group_count: int,
    by_words: bool | None,
    by_length: bool,
    vocabulary_files: tuple[Path, ...],
    ranks_file: Path | None,
    as_json: bool,
    columns: tuple[str, ...],  # with `ranks_file`, the systems
    file_format: str | None,
    dictionary_files: tuple[Path, ...],
    encoding: str | None,
    **spacer_options: Any,  # the options that are keywords of `Spacer`
) -> None:
    """Score a model on correctly spaced files and directories, in any format that `space` reads.

    A file with the header "family<TAB>sentence" holds sentences with marked gaps. It is scored by
    family, with --fix, on three inputs: spaceless, with the marked gaps flipped, and correct.

    A .tsv file whose lines are "corrupt<TAB>correct" holds pairs. It is scored, with --fix, by the
    edits made against those needed.

    \b
    Examples:
      kospace evaluate gold.txt --errors 20
      kospace evaluate reports/ reviews.xlsx --column text
      kospace evaluate gold.txt --input typed.txt --fix
      kospace evaluate gold.txt --input gold.txt     (exact: correct lines left alone)
      kospace evaluate gold.txt --model zh --by-length --known train.txt
      kospace evaluate rules.tsv --errors 20
      kospace evaluate pairs.tsv --errors 20
      kospace evaluate --ranks survey.csv --column ours --column theirs
    """
    if bool(gold_files) == bool(ranks_file) or (file_format and ranks_file):
        raise click.UsageError("give either GOLD files and any --format, or --ranks")
    if columns and gold_files and not has_table([*gold_files, *input_files], file_format):
        raise click.UsageError("--column is for tables and --ranks; no GOLD file is a table")
    inputs = [
        *([ranks_file] if ranks_file else gold_files),
        *input_files,
        *vocabulary_files,
        *dictionary_files,
    ]
    model_files = iter_model_files(spacer_options["model"], spacer_options["long_model"])
    check_not_overwritten([STDIO_PATH], chain(inputs, model_files))
    if ranks_file:
        _print_report(_score_ranks(ranks_file, columns, encoding), as_json)
        return
    if input_files and len(input_files) != len(gold_files):
        raise click.UsageError(
            f"--input must be given once per gold file; received {len(input_files)} "
            f"for {len(gold_files)}"
        )

    def read_corpus(path: Path) -> list[str]:
        report = partial(click.echo, err=True)
        return list(iter_corpus_lines(path, file_format, columns, encoding, report))

    pair_paths: set[Path] = set()

    def read_gold(path: Path) -> list[str]:
        """A marked file or a file of pairs is a table, but is read as lines."""
        if ".tsv" in path.suffixes and path.is_file() and not (columns or file_format):
            lines = read_lines(path, encoding)
            if has_pairs(lines):
                pair_paths.add(path)
            if path in pair_paths or is_marked(lines):
                return lines
        return read_corpus(path)

    gold_sets = [
        reports.GoldFile(click.format_filename(path), read_gold(path)) for path in gold_files
    ]
    if pair_paths or any(is_marked(gold.lines) for gold in gold_sets):
        if input_files or vocabulary_files or by_length or by_words is not None:
            raise click.UsageError(
                "--input, --known, --by-length, --words and --gaps do not apply to a marked file "
                "or to pairs"
            )
        if pair_paths and (others := [path for path in gold_files if path not in pair_paths]):
            raise click.UsageError(
                f"if a GOLD file has pairs, all must; {click.format_filename(others[0])} does not"
            )
        fixer = options.create_spacer(dictionary_files, spacer_options | {"fix": True})
        build_report = reports.build_edit_report if pair_paths else reports.build_rule_report
        _print_report(build_report(gold_sets, fixer, error_group_count), as_json)
        return
    spacer = options.create_spacer(dictionary_files, spacer_options)
    if input_files:
        gold_sets = [
            gold._replace(input_lines=read_corpus(path))
            for gold, path in zip(gold_sets, input_files, strict=True)
        ]
    vocabulary = {
        word for path in vocabulary_files for word in split_words(read_file(path, encoding))
    }
    report = reports.build_spacing_report(
        gold_sets,
        spacer,
        by_words=spacer.script == "chinese" if by_words is None else by_words,
        by_length=by_length,
        vocabulary=vocabulary if vocabulary_files else None,
        max_error_count=error_group_count,
    )
    _print_report(report, as_json)


def _print_report(report: reports.Report, as_json: bool) -> None:
    """Write UTF-8 whatever the locale, because a report quotes the input."""
    text = json.dumps(report, ensure_ascii=False, indent=2) if as_json else format_report(report)
    with open_output(STDIO_PATH) as stream:
        stream.write(f"{text}\n".encode(errors="backslashreplace"))


def _score_ranks(table: Path, systems: tuple[str, ...], encoding: str | None) -> reports.Report:
    from kospace.formats.delimited import iter_table_rows

    rows = iter_table_rows(read_file(table, encoding), str(table))
    return reports.build_rank_report(compute_rank_scores(rows, systems, str(table)))
