"""Shared by the benchmarks: reading corpora, measuring time and memory, and printing tables."""

import json
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import click

from kospace.evaluation.hashtags import LabeledHashtag, read_hashtags
from kospace.evaluation.metrics import remove_spaces_from_lines
from kospace.io.reading import read_lines

type Row = list[str]
type Segmenter = Callable[[list[str]], list[str]]

DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
rules_option = click.option(
    "--rules",
    "rule_files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file of marked sentences; may be repeated.",
)

_ROUND_COUNT = 5
# A child inherits its parent's peak memory, so a small intermediate process measures it.
_MEASURE_PROGRAM = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class ResourceUsage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float  # of the largest process


class SubprocessSegmenter:
    """A segmenter in another interpreter, which runs until the current Click command ends.

    For each JSON list of lines on its stdin, `script` writes [lines, CPU seconds] on one line.
    """

    def __init__(self, interpreter: Path, script: Path) -> None:
        self.cpu_seconds = 0.0  # the sum over all calls, without start-up and JSON conversion
        pipe = subprocess.PIPE
        process = subprocess.Popen([interpreter, script], stdin=pipe, stdout=pipe, text=True)
        click.get_current_context().with_resource(process)
        assert process.stdin
        assert process.stdout
        self._requests, self._responses = process.stdin, process.stdout
        if not self._responses.readline():  # written once the segmenter is loaded
            raise click.ClickException(f"{script.name} failed to start under {interpreter}")

    def __call__(self, lines: list[str]) -> list[str]:
        print(json.dumps(lines), file=self._requests, flush=True)
        segmented_lines, cpu_seconds = json.loads(self._responses.readline())
        self.cpu_seconds += cpu_seconds
        return segmented_lines


def print_versions(*packages: str) -> None:
    versions = ", ".join(f"{name} {version(name)}" for name in (*packages, "onnxruntime"))
    print(f"{versions}, Python {platform.python_version()}, {platform.machine()}")


def print_table(header: Row, rows: Iterable[Row]) -> None:
    print()
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)


def wrap_word_splitter(split_words: Callable[[str], Iterable[str]]) -> Segmenter:
    """Return a segmenter that calls `split_words` once per line, and joins the words."""
    return lambda lines: [" ".join(split_words(line)) for line in lines]


def wrap_line_function(space_line: Callable[[str], str]) -> Segmenter:
    """Return a segmenter that calls `space_line` once per line."""
    return lambda lines: list(map(space_line, lines))


def wrap_batch_function(space_lines: Callable[[list[str]], Iterable[str]]) -> Segmenter:
    """Return a segmenter that calls `space_lines` once, and consumes its result."""
    return lambda lines: list(space_lines(lines))


def measure_cpu_seconds(
    segmenters: Mapping[str, Segmenter], lines: list[str], warm_up_lines: list[str]
) -> dict[str, float]:
    """Return each segmenter's CPU time on `lines`, after an untimed call on `warm_up_lines`.

    The segmenters alternate on slices of `lines`, so that background load affects all equally.
    """
    seconds = dict.fromkeys(segmenters, 0.0)
    for segmenter in segmenters.values():
        segmenter(warm_up_lines)
    for round_index in range(_ROUND_COUNT):
        round_lines = lines[round_index::_ROUND_COUNT]
        for name, segmenter in segmenters.items():
            start = _get_cpu_time(segmenter)
            segmenter(round_lines)
            seconds[name] += _get_cpu_time(segmenter) - start
    return seconds


def _get_cpu_time(segmenter: Segmenter) -> float:
    if isinstance(segmenter, SubprocessSegmenter):
        return segmenter.cpu_seconds
    return time.process_time()


def measure_process(*arguments: str, stdin: str = "") -> ResourceUsage:
    """Run Python with `arguments`, and discard its stdout."""
    command = [sys.executable, "-c", _MEASURE_PROGRAM, sys.executable, *arguments]
    output = subprocess.check_output(command, input=stdin.encode())
    wall_seconds, cpu_seconds, max_rss = map(float, output.split())
    units_per_megabyte = 1e6 if sys.platform == "darwin" else 1e3
    return ResourceUsage(wall_seconds, cpu_seconds, max_rss / units_per_megabyte)


def measure_median_usage(*arguments: str, stdin: str = "", run_count: int) -> ResourceUsage:
    """Return the median of each field over `run_count` calls of `measure_process`."""
    usages = [measure_process(*arguments, stdin=stdin) for _ in range(run_count)]
    return ResourceUsage(*map(statistics.median, zip(*usages, strict=True)))


def select_fastest_usages(runs: Iterable[list[ResourceUsage]]) -> list[ResourceUsage]:
    """Return for each input the usage with the least CPU time. A run has one usage per input."""
    return [min(usages, key=lambda usage: usage.cpu_seconds) for usages in zip(*runs, strict=True)]


def repeat_to_size(text: str, megabytes: float) -> str:
    """Repeat `text` up to `megabytes` of UTF-8, truncated at a character boundary."""
    size, unit = int(megabytes * 1e6), text.encode()
    return (unit * (size // len(unit) + 1))[:size].decode(errors="ignore")


def read_gold_sets(directory: Path) -> dict[str, list[str]]:
    """Return the lines of each gold file in `directory`, by the name of the set."""
    gold_sets = {_get_set_name(path): read_lines(path) for path in sorted(directory.glob("*.txt*"))}
    if not gold_sets:
        raise click.ClickException(f"{directory} must contain gold files (*.txt or *.txt.xz)")
    return gold_sets


def read_spaceless_lines(directory: Path) -> list[str]:
    """Return the lines of all the gold files in `directory`, without their spaces."""
    gold_sets = read_gold_sets(directory)
    return remove_spaces_from_lines(line for gold in gold_sets.values() for line in gold)


def read_hashtag_sets(directory: Path) -> dict[str, list[LabeledHashtag]]:
    """Return the hashtag files of `directory` by name. `freiburg_*.tsv` holds sentences instead."""
    paths = (path for path in sorted(directory.glob("*.tsv*")) if not path.match("freiburg_*"))
    hashtag_sets = {_get_set_name(path): read_hashtags(path) for path in paths}
    if not hashtag_sets:
        raise click.ClickException(f"{directory} must contain hashtag files (*.tsv or *.tsv.xz)")
    return hashtag_sets


def _get_set_name(path: Path) -> str:
    return path.name.partition(".")[0]
