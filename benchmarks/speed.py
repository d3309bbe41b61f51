"""Speed and start-up beside the peers, as Markdown tables. Method: docs/benchmarks.md.

CORPORA_DIRECTORY contains ko/SPLIT, en/SPLIT and zh/SPLIT.
"""

import logging
import random
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import click
import jieba
import rjieba
from english_peers import instant_segment_option, load_english_peers, read_prose_sets
from kiwipiepy import Kiwi
from measurement import (
    DIRECTORY,
    Row,
    Segmenter,
    measure_cpu_seconds,
    measure_median_usage,
    print_table,
    print_versions,
    read_gold_sets,
    read_hashtag_sets,
    read_spaceless_lines,
    wrap_batch_function,
    wrap_line_function,
    wrap_word_splitter,
)

import hashseg
from kospace import Spacer
from kospace.evaluation.metrics import remove_spaces_from_lines

_SPEED_HEADER = [
    "Task",
    "Peer",
    "Ratio",
    "Unit",
    "Ours a second",
    "Peer a second",
    "Ours, µs an item",
    "Peer, µs an item",
]
_WARM_UP_FRACTION = 0.02
_KOREAN_BATCH_DIVISOR = 4  # Kiwi needs over a millisecond for a line of the written sets

_KOREAN_LINE = "오늘은날씨가좋아서공원에갔다"
_ENGLISH_LINE = "sunnydayinthepark"
_CHINESE_LINE = "今天天气很好所以我们去了公园"
_KIWI_PROGRAM = "from kiwipiepy import Kiwi; print(Kiwi(num_workers=1).space(input()))"
_WORDNINJA_PROGRAM = "import wordninja; print(*wordninja.split(input()))"
_JIEBA_PROGRAM = "import jieba; jieba.setLogLevel(30); print(*jieba.cut(input()))"
_RJIEBA_PROGRAM = "import rjieba; print(*rjieba.cut(input()))"


class SpeedTask(NamedTuple):
    name: str
    items: list[str]  # distinct, and in no other task, so that no cache of results can help
    segmenter: Segmenter
    peers: dict[str, Segmenter]
    unit: str = "characters"  # or "tags"


@click.command("speed", help=__doc__)
@click.argument("corpora_directory", type=DIRECTORY)
@click.option("--split", type=click.Choice(["dev", "test"]), default="test", show_default=True)
@click.option(
    "--language",
    "languages",
    multiple=True,
    type=click.Choice(["ko", "en", "zh"]),
    help="Only this.",
)
@click.option(
    "--max-items",
    type=click.IntRange(20),
    default=20_000,
    show_default=True,
    help="The maximum number of lines or tags in a task.",
)
@click.option(
    "--start-up-runs",
    "start_up_run_count",
    type=click.IntRange(0),
    default=3,
    show_default=True,
    help="The number of processes timed for each first answer; 0 omits that table.",
)
@instant_segment_option
def speed_command(
    corpora_directory: Path,
    split: str,
    languages: tuple[str, ...],
    max_items: int,
    start_up_run_count: int,
    instant_segment_python: Path | None,
) -> None:
    languages = languages or ("ko", "en", "zh")
    print_versions("kiwipiepy", "wordninja", "jieba", "rjieba")
    tasks: list[SpeedTask] = []
    if "ko" in languages:
        tasks += create_korean_tasks(corpora_directory / "ko" / split, max_items)
    if "en" in languages:
        peers = load_english_peers(instant_segment_python)
        tasks += create_english_tasks(corpora_directory / "en" / split, max_items, peers)
    if "zh" in languages:
        tasks += create_chinese_tasks(corpora_directory / "zh" / split, max_items)
    print_table(_SPEED_HEADER, (row for task in tasks for row in measure_task(task)))
    if start_up_run_count:
        rows = measure_startup(languages, start_up_run_count)
        print_table(["First answer", "Language", "Seconds", "Peak MB"], rows)


def create_korean_tasks(directory: Path, max_items: int) -> list[SpeedTask]:
    gold_sets = read_gold_sets(directory)
    chat_sets = [gold for name, gold in gold_sets.items() if name.startswith("conversation")]
    if not chat_sets:
        raise click.ClickException(f"{directory} must contain a gold file named conversation*")
    chat_lines = remove_spaces_from_lines(line for gold in chat_sets for line in gold)
    # Half of the chat lines are left for the batch, which samples every set.
    call_lines = shuffle_distinct(chat_lines)[::2][:max_items]
    other_lines = shuffle_distinct(set(read_spaceless_lines(directory)) - set(call_lines))
    spacer, kiwi = create_auto_spacer(), Kiwi(num_workers=1)
    return [
        SpeedTask(
            "Korean chat line, one call",
            call_lines,
            wrap_line_function(spacer.space),
            {"Kiwi": wrap_line_function(kiwi.space)},
        ),
        SpeedTask(
            "Korean batch",
            other_lines[: max_items // _KOREAN_BATCH_DIVISOR],
            wrap_batch_function(spacer.space_many),
            {
                "Kiwi": wrap_batch_function(kiwi.space),
                "Kiwi, line by line": wrap_line_function(kiwi.space),
            },
        ),
    ]


def create_english_tasks(
    directory: Path, max_items: int, peers: dict[str, Segmenter]
) -> list[SpeedTask]:
    hashtag_sets = read_hashtag_sets(directory).values()
    tags = shuffle_distinct(
        hashtag.tag.lower() for hashtags in hashtag_sets for hashtag in hashtags
    )
    call_tags, batch_tags = (tags[start::2][:max_items] for start in range(2))
    prose = (line for gold in read_prose_sets(directory).values() for line in gold)
    sentences = shuffle_distinct(remove_spaces_from_lines(prose))[:max_items]
    space = create_auto_spacer().space
    return [
        SpeedTask(
            "Hashtag, one call", call_tags, wrap_line_function(hashseg.segment), peers, "tags"
        ),
        SpeedTask(
            "Hashtag batch", batch_tags, wrap_batch_function(hashseg.segment_many), peers, "tags"
        ),
        SpeedTask("English sentence, one call", sentences, wrap_line_function(space), peers),
    ]


def create_chinese_tasks(directory: Path, max_items: int) -> list[SpeedTask]:
    jieba.setLogLevel(logging.WARNING)
    peers = {"jieba": wrap_word_splitter(jieba.cut), "rjieba": wrap_word_splitter(rjieba.cut)}
    lines, spacer = shuffle_distinct(read_spaceless_lines(directory)), Spacer("zh")
    call_lines, batch_lines = (lines[start::2][:max_items] for start in range(2))
    return [
        SpeedTask(
            "Chinese sentence, one call", call_lines, wrap_line_function(spacer.space), peers
        ),
        SpeedTask("Chinese batch", batch_lines, wrap_batch_function(spacer.space_many), peers),
    ]


def create_auto_spacer() -> Spacer:
    """Return the default `Spacer` with both of its models loaded, which otherwise load lazily."""
    spacer = Spacer()
    spacer.space(f"{_KOREAN_LINE}\n{_ENGLISH_LINE}")
    return spacer


def shuffle_distinct(items: Iterable[str]) -> list[str]:
    """Return the distinct non-empty items, in a seeded random order."""
    distinct_items = sorted(set(items) - {""})
    random.Random(0).shuffle(distinct_items)
    return distinct_items


def measure_task(task: SpeedTask) -> Iterator[Row]:
    """Yield a row for each peer. The warm-up items are excluded from the timed items."""
    warm_up_count = 1 + int(len(task.items) * _WARM_UP_FRACTION)
    warm_up_items, items = task.items[:warm_up_count], task.items[warm_up_count:]
    seconds = measure_cpu_seconds({"ours": task.segmenter, **task.peers}, items, warm_up_items)
    unit_count = len(items) if task.unit == "tags" else sum(map(len, items))
    for peer in task.peers:
        durations = seconds["ours"], seconds[peer]
        yield [
            task.name,
            peer,
            f"{seconds[peer] / seconds['ours']:.2f}x",
            task.unit,
            *(f"{unit_count / duration:,.0f}" for duration in durations),
            *(f"{1e6 * duration / len(items):,.1f}" for duration in durations),
        ]


def measure_startup(languages: tuple[str, ...], run_count: int) -> Iterator[Row]:
    """Yield the median wall time and peak memory of a new process that segments one line."""
    lines = {"ko": _KOREAN_LINE, "en": _ENGLISH_LINE, "zh": _CHINESE_LINE}
    space = ["-m", "kospace", "space"]
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "line.txt")).write_text(_KOREAN_LINE, "utf-8")
        commands = [
            ("Kiwi", "ko", ["-c", _KIWI_PROGRAM]),
            ("`kospace space` on a pipe", "ko", space),
            ("`kospace space` on a file", "ko", [*space, str(path)]),
            ("wordninja", "en", ["-c", _WORDNINJA_PROGRAM]),
            ("`hashseg`", "en", ["-m", "hashseg"]),
            ("`kospace space`", "en", space),
            ("jieba", "zh", ["-c", _JIEBA_PROGRAM]),
            ("rjieba", "zh", ["-c", _RJIEBA_PROGRAM]),
            ("`kospace space --model zh`", "zh", [*space, "--model", "zh"]),
        ]
        for name, language, arguments in commands:
            if language in languages:
                usage = measure_median_usage(*arguments, stdin=lines[language], run_count=run_count)
                yield [name, language, f"{usage.wall_seconds:.2f}", f"{usage.peak_megabytes:.0f}"]


if __name__ == "__main__":
    speed_command()
