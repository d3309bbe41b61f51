"""Every file format against `space_many`, and its peak memory at one and ten times the size.

GOLD_DIRECTORY contains gold files. The command runs in one process, and writes a file of the
input's format. Its CPU time on a file of one line is subtracted, as the start-up time.
The defaults take about two minutes, and their ratios are rough. To judge a target, give --suffix,
--lines 20000 and --runs 3.

With --check, it compares `kospace check` with `kospace space` on the same files instead: on the
gold lines, which have few findings, and on those lines without spaces, which have one per word.
"""

import copy
import csv
import html
import itertools
import json
import random
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
from measurement import (
    DIRECTORY,
    ResourceUsage,
    Row,
    measure_process,
    print_table,
    print_versions,
    read_gold_sets,
    read_spaceless_lines,
    select_fastest_usages,
)

from kospace.formats.registry import TABLE_FORMATS, detect_content_format
from kospace.io.compression import COMPRESSION_SUFFIXES
from kospace.io.writing import open_output

type Writer = Callable[[list[str], Path], None]

_BASELINE = "space_many"
_BASELINE_PROGRAM = """
import sys, kospace
with open(sys.argv[1], encoding="utf-8") as file:
    for _ in kospace.Spacer().space_many(line.rstrip("\\n") for line in file): pass
"""
_SIZE_FACTOR = 10
_ROW_GROUP_SIZE = 10_000
_MIN_SPEED_RATIO = 0.8
_MIN_CHECK_SPEED_RATIO = 0.5
# Exit status 1, for findings, is not a failure of the measurement.
_CHECK_PROGRAM = """
import kospace.cli
try: kospace.cli.main()
except SystemExit as exit: raise SystemExit(exit.code not in (0, 1))
"""
_SUFFIXES_WITH_MIN_SPEED = (*(f".txt{suffix}" for suffix in COMPRESSION_SUFFIXES), ".parquet")


def create_text_writer(format_line: Callable[[str], str], prefix: str = "") -> Writer:
    def write_text(lines: list[str], path: Path) -> None:
        with open_output(path) as stream:
            stream.write("".join([prefix, *map(format_line, lines)]).encode())

    return write_text


def format_record(line: str) -> str:
    return json.dumps({"id": len(line), "text": line}, ensure_ascii=False)


def write_json(lines: list[str], path: Path) -> None:
    path.write_text(f"[{',\n'.join(map(format_record, lines))}]", "utf-8")


def write_table(lines: list[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",")
        writer.writerows([("id", "text"), *enumerate(lines)])


def write_parquet(lines: list[str], path: Path) -> None:
    import pyarrow.parquet

    table = pyarrow.table({"id": range(len(lines)), "text": lines})
    pyarrow.parquet.write_table(table, path, row_group_size=_ROW_GROUP_SIZE)


def write_xlsx(lines: list[str], path: Path) -> None:
    import openpyxl

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in [("id", "text"), *enumerate(lines)]:
        sheet.append(row)
    workbook.save(path)


def write_docx(lines: list[str], path: Path) -> None:
    import docx

    document = docx.Document()
    last_paragraph = document.add_paragraph()  # appending to the body would take quadratic time
    for line in lines:
        last_paragraph.insert_paragraph_before(line)
    document.save(str(path))


def write_hwpx(lines: list[str], path: Path) -> None:
    from hwpx import HwpxDocument

    document = HwpxDocument.new()
    paragraph: Any = document.add_paragraph("text").element  # an lxml element
    for line in lines:  # `add_paragraph` would take quadratic time
        paragraph.addnext(paragraph := copy.deepcopy(paragraph))
        paragraph.find(".//{*}t").text = line
    document.save_to_path(path)


_WRITERS: dict[str, Writer] = {
    **{
        f".txt{suffix}": create_text_writer("{}\n".format) for suffix in ("", *COMPRESSION_SUFFIXES)
    },
    ".csv": write_table,
    ".tsv": write_table,
    ".jsonl": create_text_writer(lambda line: f"{format_record(line)}\n"),
    ".json": write_json,
    ".parquet": write_parquet,
    ".md": create_text_writer("{}\n\n".format),
    ".html": create_text_writer(lambda line: f"<p>{html.escape(line)}</p>\n"),
    ".srt": create_text_writer("1\n00:00:01,000 --> 00:00:02,000\n{}\n\n".format),
    ".vtt": create_text_writer("00:01.000 --> 00:02.000\n{}\n\n".format, "WEBVTT\n\n"),
    ".smi": create_text_writer("<SYNC Start=1><P>{}\n".format, "<SAMI><BODY>\n"),
    ".ass": create_text_writer(
        "Dialogue: 0:00:01.00,0:00:02.00,{}\n".format, "[Events]\nFormat: Start, End, Text\n"
    ),
    ".docx": write_docx,
    ".hwpx": write_hwpx,
    ".xlsx": write_xlsx,
}


@click.command("formats", help=__doc__, context_settings={"show_default": True})
@click.argument("gold_directory", type=DIRECTORY)
@click.option(
    "--suffix", "suffixes", multiple=True, type=click.Choice(list(_WRITERS)), help="Only this."
)
@click.option(
    "--lines",
    "line_count",
    type=click.IntRange(1),
    default=2_000,
    help="The number of lines in the smaller input.",
)
@click.option(
    "--runs", "run_count", type=click.IntRange(1), default=1, help="Each cell is the best of these."
)
@click.option("--check", "measures_check", is_flag=True, help="Measure `kospace check`.")
def formats_command(
    gold_directory: Path,
    suffixes: tuple[str, ...],
    line_count: int,
    run_count: int,
    measures_check: bool,
) -> None:
    print_versions()
    if measures_check:
        print_check_table(
            gold_directory, suffixes or _WRITERS, line_count * _SIZE_FACTOR, run_count
        )
        return
    lines = generate_lines(read_spaceless_lines(gold_directory), line_count * _SIZE_FACTOR)
    samples = [lines[:1], lines[:line_count], lines]
    with tempfile.TemporaryDirectory() as directory:
        commands = {
            name: [prepare_command(name, sample, Path(directory)) for sample in samples]
            for name in (_BASELINE, *(suffixes or _WRITERS))
        }
        # The runs are interleaved, so that background load affects all formats equally.
        runs = [
            {name: [measure_process(*command) for command in commands[name]] for name in commands}
            for _ in range(run_count)
        ]
    usages = {name: select_fastest_usages(run[name] for run in runs) for name in commands}
    header = ["Format", "Characters/s", f"Against `{_BASELINE}`", "Target"]
    print_table(
        [*header, *(f"{len(sample):,} lines" for sample in samples[1:])],
        (format_row(name, usages, sum(map(len, lines))) for name in usages),
    )


def print_check_table(
    gold_directory: Path, suffixes: Iterable[str], line_count: int, run_count: int
) -> None:
    corpus = [line for gold in read_gold_sets(gold_directory).values() for line in gold]
    lines = random.Random(0).sample(corpus, min(line_count, len(corpus)))
    samples = [lines[:1], lines, [line.replace(" ", "") for line in lines]]

    def measure_format(suffix: str) -> Row:
        with tempfile.TemporaryDirectory() as directory:
            seconds = [
                measure_both_commands(suffix, each, directory, run_count) for each in samples
            ]
        (space_start_up, check_start_up), *others = seconds
        spaced, spaceless = (
            (space - space_start_up) / (check - check_start_up) for space, check in others
        )
        outcome = "met" if spaced >= _MIN_CHECK_SPEED_RATIO else "missed"
        target = f"{_MIN_CHECK_SPEED_RATIO:.0%}, {outcome}"
        return [
            f"`{suffix}`",
            f"{check_start_up:.2f} s",
            f"{spaced:.0%}",
            target,
            f"{spaceless:.0%}",
        ]

    header = ["Format", "Start-up", f"Against `space`, {len(lines):,} lines", "Target"]
    print_table([*header, "Without spaces"], [*map(measure_format, suffixes)])


def measure_both_commands(
    suffix: str, lines: list[str], directory: str, run_count: int
) -> list[float]:
    """Return the least CPU time of `space` and of `check` on a file of `lines`."""
    space = prepare_command(suffix, lines, Path(directory))
    arguments = space[space.index("space") + 1 : space.index("-o")]
    check = ["-c", _CHECK_PROGRAM, "check", "--no-config", *arguments]
    runs = ([measure_process(*space), measure_process(*check)] for _ in range(run_count))
    return [usage.cpu_seconds for usage in select_fastest_usages(runs)]


def generate_lines(corpus: list[str], count: int) -> list[str]:
    """Join halves of random lines. Repeated lines would favour compression and shared strings."""
    generator = random.Random(0)
    pairs = itertools.pairwise(generator.choices(corpus, k=count + 1))
    return [first[len(first) // 2 :] + second[: len(second) // 2] for first, second in pairs]


def prepare_command(name: str, lines: list[str], directory: Path) -> list[str]:
    """Write the input for the suffix or baseline `name`, and return the arguments of Python."""
    suffix = ".txt" if name == _BASELINE else name
    path = directory / f"{len(lines)}{suffix}"
    _WRITERS[suffix](lines, path)
    if name == _BASELINE:
        return ["-c", _BASELINE_PROGRAM, str(path)]
    options = ["--jobs", "1"]
    if detect_content_format(path) in TABLE_FORMATS:
        options += ["--column", "text"]
    return ["-m", "kospace", "space", str(path), *options, "-o", str(directory / f"output{suffix}")]


def format_row(name: str, usages: dict[str, list[ResourceUsage]], character_count: int) -> Row:
    rate, baseline_rate = (
        character_count / (large.cpu_seconds - start_up.cpu_seconds)
        for start_up, _, large in (usages[name], usages[_BASELINE])
    )
    outcome = "met" if rate >= _MIN_SPEED_RATIO * baseline_rate else "missed"
    return [
        f"`{name}`",
        f"{rate:,.0f}",
        f"{rate / baseline_rate:.0%}",
        f"{_MIN_SPEED_RATIO:.0%}, {outcome}" if name in _SUFFIXES_WITH_MIN_SPEED else "-",
        *(
            f"{usage.cpu_seconds:.1f} s, {usage.peak_megabytes:.0f} MB"
            for usage in usages[name][1:]
        ),
    ]


if __name__ == "__main__":
    formats_command()
