"""Time and memory by input size, job count and line length. Method: docs/benchmarks.md."""

import statistics
import tempfile
from pathlib import Path

import click
from measurement import (
    DIRECTORY,
    ResourceUsage,
    Row,
    measure_cpu_seconds,
    measure_process,
    print_table,
    read_spaceless_lines,
    repeat_to_size,
    wrap_batch_function,
)

from kospace import Spacer

_PATHOLOGICAL_TEXTS = {"digits": "7", "dots": ".", "`@`": "a@", "combining marks": "\u0301"}
_LINE_LENGTHS = (10, 30, 100, 1000, 100_000)
_SIZE = click.FloatRange(0, min_open=True)


@click.command("scaling", help=__doc__, context_settings={"show_default": True})
@click.argument("gold_directory", type=DIRECTORY)
@click.option("--model", default="auto", help="A model's name or directory.")
@click.option(
    "--megabytes",
    "sizes",
    type=_SIZE,
    multiple=True,
    default=(1, 10),
    help="An input size for one job. Repeatable.",
)
@click.option(
    "--parallel-megabytes",
    "parallel_sizes",
    type=_SIZE,
    multiple=True,
    default=(10, 60),
    help="An input size for the comparison of one job with two. Repeatable.",
)
@click.option(
    "--runs", "run_count", type=click.IntRange(1), default=3, help="Runs of that comparison."
)
def scaling_command(
    gold_directory: Path,
    model: str,
    sizes: tuple[float, ...],
    parallel_sizes: tuple[float, ...],
    run_count: int,
) -> None:
    lines = read_spaceless_lines(gold_directory)
    texts = {"many lines": "\n".join(lines), "one line": "".join(lines), **_PATHOLOGICAL_TEXTS}

    def measure_sizes(name: str) -> Row:
        usages = (measure_command(model, texts[name], size, job_count=1) for size in sizes)
        return [name, *(f"{wall:.1f} s, {peak:.0f} MB" for wall, _, peak in usages)]

    print_table(["One job", *(f"{size:g} MB" for size in sizes)], map(measure_sizes, texts))
    print_table(
        ["Wall time", "One job", "Two jobs", "Ratio"],
        (
            compare_job_counts(model, texts["many lines"], size, run_count)
            for size in parallel_sizes
        ),
    )
    print_table(
        ["Line length", *(f"{length:,}" for length in _LINE_LENGTHS)],
        [["Characters a second", *measure_line_lengths(model, texts["one line"])]],
    )


def compare_job_counts(model: str, text: str, megabytes: float, run_count: int) -> Row:
    runs = [
        [measure_command(model, text, megabytes, job_count).wall_seconds for job_count in (1, 2)]
        for _ in range(run_count)
    ]
    serial, parallel = map(statistics.median, zip(*runs, strict=True))
    return [
        f"{megabytes:g} MB",
        f"{serial:.1f} s",
        f"{parallel:.1f} s",
        f"{serial / parallel:.2f}x",
    ]


def measure_line_lengths(model: str, text: str) -> Row:
    """Return the throughput of `space_many` on `text`, cut into lines of each length."""
    segmenters = {model: wrap_batch_function(Spacer(model).space_many)}
    rates = []
    for length in _LINE_LENGTHS:
        lines = [text[start : start + length] for start in range(0, len(text), length)]
        rates.append(len(text) / measure_cpu_seconds(segmenters, lines, lines[:100])[model])
    return [f"{rate:,.0f}" for rate in rates]


def measure_command(model: str, text: str, megabytes: float, job_count: int) -> ResourceUsage:
    """Run `kospace space` on a file of `megabytes` that repeats `text`."""
    content = repeat_to_size(text, megabytes)
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "input.txt")).write_text(content, "utf-8")
        options = ["--model", model, "--jobs", str(job_count)]
        return measure_process("-m", "kospace", "space", *options, str(path))


if __name__ == "__main__":
    scaling_command()
