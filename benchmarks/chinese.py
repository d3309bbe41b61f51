"""Chinese accuracy beside jieba and rjieba, as a Markdown table. Method: docs/benchmarks.md."""

import logging
from pathlib import Path

import click
import jieba
import rjieba
from measurement import (
    DIRECTORY,
    Segmenter,
    print_table,
    print_versions,
    read_gold_sets,
    wrap_batch_function,
    wrap_word_splitter,
)

from kospace import Spacer
from kospace.evaluation.metrics import remove_spaces_from_lines, score_lines


@click.command("chinese", help=__doc__)
@click.argument("gold_directory", type=DIRECTORY)
def chinese_command(gold_directory: Path) -> None:
    gold_sets = read_gold_sets(gold_directory)
    jieba.setLogLevel(logging.WARNING)
    print_versions("jieba", "rjieba")
    segmenters = {
        "jieba": wrap_word_splitter(jieba.cut),
        "rjieba": wrap_word_splitter(rjieba.cut),
        "kospace": wrap_batch_function(Spacer("zh").space_many),
    }
    rows = (
        [name, *(f"{compute_word_f1(segmenter, gold):.4f}" for segmenter in segmenters.values())]
        for name, gold in gold_sets.items()
    )
    print_table(["Word F1", *segmenters], rows)


def compute_word_f1(segmenter: Segmenter, gold: list[str]) -> float:
    return score_lines(gold, segmenter(remove_spaces_from_lines(gold)), by_words=True).f1


if __name__ == "__main__":
    chinese_command()
