"""Every interface in every language, on small and large input. Method: docs/benchmarks.md.

CORPORA_DIRECTORY contains ko/SPLIT, en/SPLIT and zh/SPLIT.
"""

import asyncio
import csv
import html
import itertools
import json
import math
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import click
import pyarrow as pa
import pyarrow.parquet as pq
import rjieba
from english_peers import INSTANT_SEGMENT, instant_segment_option, load_english_peers
from kiwipiepy import Kiwi
from measurement import (
    DIRECTORY,
    ResourceUsage,
    Row,
    Segmenter,
    measure_cpu_seconds,
    measure_process,
    print_table,
    print_versions,
    read_gold_sets,
    read_hashtag_sets,
    repeat_to_size,
    select_fastest_usages,
    wrap_line_function,
    wrap_word_splitter,
)
from service import post_texts, run_server

from kospace.evaluation.metrics import remove_spaces_from_lines

_PEER_NAMES = {"ko": "Kiwi", "en": "wordninja", "zh": "rjieba"}
_PEER_SAMPLE_STEP = 10  # the peers read every tenth line
_LINES_PER_REQUEST = 1000
_DICTIONARY_SIZE = 1000
_INPUT_NAMES = ("one_line", "many_lines", "long_line")
_READ_LINES = "import sys; lines = open(sys.argv[1], encoding='utf-8').read().splitlines()\n"

type Measurement = Callable[[], list[ResourceUsage]]  # for each input, start-up included


class Workload(NamedTuple):
    line_count: int
    long_line_megabytes: float
    run_count: int


@click.command("interfaces", help=__doc__, context_settings={"show_default": True})
@click.argument("corpora_directory", type=DIRECTORY)
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@click.option(
    "--language",
    "languages",
    multiple=True,
    type=click.Choice(list(_PEER_NAMES)),
    help="Only this.",
)
@click.option(
    "--lines",
    "line_count",
    type=click.IntRange(1),
    default=30_000,
    help="The number of lines in the large input.",
)
@click.option(
    "--megabytes",
    "long_line_megabytes",
    type=click.FloatRange(0, min_open=True),
    default=2,
    help="The size of the long line.",
)
@click.option(
    "--runs", "run_count", type=click.IntRange(1), default=2, help="Each cell is the best of these."
)
@instant_segment_option
def interfaces_command(
    corpora_directory: Path,
    split: str,
    languages: tuple[str, ...],
    line_count: int,
    long_line_megabytes: float,
    run_count: int,
    instant_segment_python: Path | None,
) -> None:
    print_versions("kiwipiepy", "wordninja", "rjieba")
    languages = languages or tuple(_PEER_NAMES)
    peers = {**load_english_peers(instant_segment_python), "rjieba": wrap_word_splitter(rjieba.cut)}
    if "ko" in languages:
        peers["Kiwi"] = wrap_line_function(Kiwi(num_workers=1).space)
    workload = Workload(line_count, long_line_megabytes, run_count)
    for language in languages:
        header = [
            language,
            "One line",
            f"{line_count:,} lines",
            f"Against {_PEER_NAMES[language]}",
            f"One {long_line_megabytes:g} MB line",
        ]
        gold_directory = corpora_directory / language / split
        with tempfile.TemporaryDirectory() as directory:
            rows = measure_language(language, gold_directory, Path(directory), peers, workload)
            print_table(header, rows)


def measure_language(
    language: str,
    gold_directory: Path,
    input_directory: Path,
    peers: dict[str, Segmenter],
    workload: Workload,
) -> Iterator[Row]:
    gold = [line for gold_set in read_gold_sets(gold_directory).values() for line in gold_set]
    lines = sample_evenly(remove_spaces_from_lines(gold), workload.line_count)
    long_line = repeat_to_size("".join(lines), workload.long_line_megabytes)
    for name, content in zip(_INPUT_NAMES, ([lines[0][:20]], lines, [long_line]), strict=True):
        write_formats(content, input_directory / name)
    words = dict.fromkeys(word for line in gold for word in line.split() if 2 < len(word) < 20)
    dictionary_path = input_directory / "dictionary"
    dictionary_path.write_text("\n".join(list(words)[:_DICTIONARY_SIZE]), "utf-8")

    def create_measurement(
        arguments: list[str], extension: str = "txt", names: Iterable[str] = _INPUT_NAMES
    ) -> Measurement:
        paths = [f"{input_directory / name}.{extension}" for name in names]
        return lambda: [measure_process(*arguments, path) for path in paths]

    setup = f"{_READ_LINES}import kospace; spacer = kospace.Spacer({language!r})\n"
    command = ["-m", "kospace", "space", "--jobs", "1", "--model", language]
    measurements = {
        "`space`": create_measurement(["-c", setup + "for line in lines: spacer.space(line)"]),
        "`space_many`": create_measurement(
            ["-c", setup + "for _ in spacer.space_many(lines): pass"]
        ),
        "command, text": create_measurement(command),
        "command, CSV": create_measurement([*command, "--column", "text"], "csv"),
        "command, JSON Lines": create_measurement([*command, "--column", "text"], "jsonl"),
        "command, JSON": create_measurement([*command, "--column", "text"], "json"),
        "command, Parquet": create_measurement(
            [*command, "--column", "text", "-o", str(input_directory / "output.parquet")], "parquet"
        ),
        "command, HTML": create_measurement(command, "html"),
        "command, Markdown": create_measurement(command, "md"),
        "command, subtitles": create_measurement(command, "srt"),
        "command, `--dict`": create_measurement([*command, "--dict", str(dictionary_path)]),
        "command, `--fix`": create_measurement([*command, "--fix"]),
        "HTTP": lambda: measure_http(language, lines),
    }
    peer = peers[_PEER_NAMES[language]]
    yield from run_measurements(measurements, peer, workload.run_count, lines, long_line)
    if language == "en":
        hashtags = itertools.chain(*read_hashtag_sets(gold_directory).values())
        tags = sample_evenly([hashtag.tag.lower() for hashtag in hashtags], workload.line_count)
        write_formats(tags, input_directory / "tags")
        program = f"{_READ_LINES}import hashseg\nfor _ in hashseg.segment_many(lines): pass"
        peer_name = INSTANT_SEGMENT if INSTANT_SEGMENT in peers else _PEER_NAMES["en"]
        measurement = create_measurement(["-c", program], names=("one_line", "tags"))
        measurements = {f"`hashseg` on tags, against {peer_name}": measurement}
        yield from run_measurements(measurements, peers[peer_name], workload.run_count, tags)


def sample_evenly(lines: list[str], count: int) -> list[str]:
    """Return `count` lines that represent every part of `lines`, which repeats if too short."""
    if count < len(lines):
        return [lines[index * len(lines) // count] for index in range(count)]
    return list(itertools.islice(itertools.cycle(lines), count))


def run_measurements(
    measurements: dict[str, Measurement],
    peer: Segmenter,
    run_count: int,
    lines: list[str],
    long_line: str = "",
) -> Iterator[Row]:
    """Interleave the runs. Each cell keeps its fastest, as background load only adds time."""
    runs, peer_rate = [], 0.0
    for _ in range(run_count):
        runs.append([measure() for measure in measurements.values()])
        peer_rate = max(peer_rate, measure_peer_rate(peer, lines))
    character_counts = (sum(map(len, lines)), len(long_line))
    for name, *results in zip(measurements, *runs, strict=True):
        start_up, *usages = select_fastest_usages(results)
        rates = [
            count / (usage.cpu_seconds - start_up.cpu_seconds)
            for usage, count in zip(usages, character_counts, strict=False)
        ]
        cells = [
            f"{rate:,.0f}/s, {usage.peak_megabytes:.0f} MB"
            for rate, usage in zip(rates, usages, strict=True)
        ]
        yield [
            name,
            f"{start_up.wall_seconds:.2f} s, {start_up.peak_megabytes:.0f} MB",
            cells[0],
            f"{rates[0] / peer_rate:.2f}x",
            *(cells[1:] or ["-"]),
        ]


def measure_peer_rate(peer: Segmenter, lines: list[str]) -> float:
    """Return characters a second once loaded. Kiwi's start-up varies too much to subtract."""
    sample = lines[::_PEER_SAMPLE_STEP]
    return sum(map(len, sample)) / measure_cpu_seconds({"peer": peer}, sample, lines[-1:])["peer"]


def write_formats(lines: list[str], stem: Path) -> None:
    """Write `lines` in each measured format, to `stem` with that format's extension."""
    records = [{"id": index, "text": line} for index, line in enumerate(lines)]
    pq.write_table(pa.Table.from_pylist(records), stem.with_suffix(".parquet"))
    contents = {
        ".txt": "\n".join(lines),
        ".md": "\n\n".join(lines),
        ".html": "".join(f"<p>{html.escape(line, quote=False)}</p>\n" for line in lines),
        ".json": json.dumps(records, ensure_ascii=False),
        ".jsonl": "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records),
        ".srt": "".join(
            f"{cue_number}\n00:00:01,000 --> 00:00:02,000\n{line}\n\n"
            for cue_number, line in enumerate(lines, 1)
        ),
    }
    for extension, content in contents.items():
        stem.with_suffix(extension).write_text(content, "utf-8")
    with stem.with_suffix(".csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(lines)])


def measure_http(language: str, lines: list[str]) -> list[ResourceUsage]:
    """Post one line, then all in lists. Times are wall times; memory is read from Linux's /proc."""
    batches = itertools.batched(lines, _LINES_PER_REQUEST, strict=False)
    usages, start = [], time.perf_counter()
    with run_server("--model", language) as server:
        for texts in (iter(lines[:1]), batches):
            if not all(asyncio.run(post_texts(server, texts, math.inf))):
                raise click.ClickException("the server answered with a status other than 200")
            elapsed = time.perf_counter() - start
            status = Path(f"/proc/{server.process_id}/status").read_text()
            peak_megabytes = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1000
            usages.append(ResourceUsage(elapsed, elapsed, peak_megabytes))
    return usages


if __name__ == "__main__":
    interfaces_command()
