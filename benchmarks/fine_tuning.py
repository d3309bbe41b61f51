"""F1 in and out of domain after fine-tuning on 1,000 lines. Method: docs/benchmarks.md."""

import random
import statistics
import tempfile
from pathlib import Path

import click
from measurement import DIRECTORY, Row, measure_process, print_table, read_gold_sets

from kospace import Spacer
from kospace.evaluation.metrics import remove_spaces, score_model
from kospace.io.reading import read_lines

_TRAINING_LINE_COUNT = 1000
_MAX_TEST_LINE_COUNT = 3000


@click.command("fine_tuning", help=__doc__)
@click.argument("base")
@click.argument("dev_directory", type=DIRECTORY)
@click.argument("domains", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def fine_tuning_command(base: str, dev_directory: Path, domains: tuple[Path, ...]) -> None:
    dev_sets = list(read_gold_sets(dev_directory).values())
    header = ["Domain", "Seconds", "F1 before", "F1 after", "Dev sets, mean", "Worst dev set"]
    print_table(header, (measure_domain(base, dev_sets, domain) for domain in domains))


def measure_domain(base: str, dev_sets: list[list[str]], domain: Path) -> Row:
    lines = sorted({remove_spaces(line): line for line in read_lines(domain)}.values())
    random.Random(0).shuffle(lines)
    gold_sets = [
        lines[_TRAINING_LINE_COUNT : _TRAINING_LINE_COUNT + _MAX_TEST_LINE_COUNT],
        *dev_sets,
    ]
    with tempfile.TemporaryDirectory() as directory:
        corpus, model = f"{directory}/corpus.txt", f"{directory}/model"
        Path(corpus).write_text("\n".join(lines[:_TRAINING_LINE_COUNT]), "utf-8")
        usage = measure_process("-m", "kospace", "train", corpus, "--from", base, "-o", model)
        before, after = (
            [score_model(spacer, gold).f1 for gold in gold_sets]
            for spacer in map(Spacer, (base, model))
        )
    changes = [new - old for old, new in zip(before[1:], after[1:], strict=True)]
    return [
        domain.name.partition(".")[0],
        f"{usage.wall_seconds:.0f}",
        *(f"{scores[0]:.4f}" for scores in (before, after)),
        *(f"{summary:+.4f}" for summary in (statistics.mean(changes), min(changes))),
    ]


if __name__ == "__main__":
    fine_tuning_command()
