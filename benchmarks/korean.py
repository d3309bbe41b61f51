"""Korean accuracy beside Kiwi, as Markdown tables. Method: docs/benchmarks.md."""

import itertools
import random
import re
import statistics
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import click
from kiwipiepy import Kiwi
from measurement import (
    DIRECTORY,
    Row,
    measure_cpu_seconds,
    print_table,
    print_versions,
    read_gold_sets,
    rules_option,
    wrap_batch_function,
)

from kospace import KospaceError, Spacer
from kospace.evaluation.metrics import remove_spaces_from_lines, score_lines
from kospace.evaluation.rules import MEASURES, read_marked_file, run_rule_tests, score_rules
from kospace.io.reading import read_lines

# Typesetting breaks Hangul anywhere, but not a number or a Latin word, nor before punctuation.
_WRAPPED_LINE = re.compile(r".{1,35}[!-~]*")
_LINES_PER_PARAGRAPH = 6
_LARGE_DICTIONARY_SIZE = 100_000
_WARM_UP_LINES = ["오늘은날씨가좋아서공원에갔다", "sunnydayinthepark"]


class EvaluationSet(NamedTuple):
    name: str
    gold: list[str]
    inputs: list[str]
    fix: bool = False


@click.command("korean", help=__doc__)
@click.argument("gold_directory", type=DIRECTORY)
@click.option("--model", default="auto", help="A model's name or directory.")
@rules_option
def korean_command(gold_directory: Path, model: str, rule_files: tuple[Path, ...]) -> None:
    gold_sets = read_gold_sets(gold_directory)
    try:
        spacers = {fix: Spacer(model, fix=fix) for fix in (False, True)}
    except KospaceError as error:
        raise click.ClickException(str(error)) from None
    kiwi = Kiwi(num_workers=1)
    print_versions("kiwipiepy")

    def compare_f1(evaluation_set: EvaluationSet, include_inputs: bool = False) -> Row:
        name, gold, inputs, fix = evaluation_set
        columns = [
            *([inputs] if include_inputs else []),
            [kiwi.space(line, reset_whitespace=fix) for line in inputs],
            list(spacers[fix].space_many(inputs)),
        ]
        return [name, *(f"{score_lines(gold, predictions).f1:.4f}" for predictions in columns)]

    if rule_files:
        rows = (row for path in rule_files for row in compare_rules(path, kiwi, spacers[True]))
        print_table(["Rules, share of sentences", "Kiwi", "kospace"], rows)
    print_table(
        ["Spaceless, F1", "Kiwi", "kospace"],
        (
            compare_f1(EvaluationSet(name, gold, remove_spaces_from_lines(gold)))
            for name, gold in gold_sets.items()
        ),
    )
    print_table(
        ["Partly spaced, F1", "As typed", "Kiwi", "kospace"],
        (
            compare_f1(evaluation_set, include_inputs=True)
            for evaluation_set in read_partly_spaced_sets(gold_directory, gold_sets)
        ),
    )
    print_table(
        ["Correct lines left alone", "Kiwi", "kospace", "kospace with fix"],
        (
            [name, *score_unchanged(gold, kiwi, spacers.values())]
            for name, gold in gold_sets.items()
        ),
    )
    print_table(
        ["Over-spaced, with fix, F1", "Spaceless", "After each syllable", "After each morpheme"],
        ([name, *score_over_spaced(gold, kiwi, spacers[True])] for name, gold in gold_sets.items()),
    )
    print_table(
        ["Wrapped at 35 characters", "Line breaks", "Always a space", "Never", "`unwrap`"],
        ([name, *score_unwrapping(gold, spacers[False])] for name, gold in gold_sets.items()),
    )
    print_table(
        ["Dictionary", "Entries", "Seconds to load", "Throughput", "Largest fall in F1"],
        measure_dictionaries(gold_sets, model, kiwi),
    )


def compare_rules(path: Path, kiwi: Kiwi, fixer: Spacer) -> Iterator[Row]:
    def fix_with_kiwi(lines: list[str]) -> list[str]:
        return [kiwi.space(line, reset_whitespace=True) for line in lines]

    sentences = read_marked_file(path)
    scores = [
        score_rules(run_rule_tests(sentences, fix_many))
        for fix_many in (fix_with_kiwi, fixer.space_many)
    ]
    for measure in MEASURES:
        yield [f"{path.stem}, {measure}", *(f"{getattr(score, measure):.3f}" for score in scores)]


def read_partly_spaced_sets(
    directory: Path, gold_sets: dict[str, list[str]]
) -> Iterator[EvaluationSet]:
    for path in sorted(directory.glob("inputs/*.txt*")):
        name, kind = path.name.split(".")[:2]
        lines = read_lines(path)
        if kind == "marked":  # U+2581 is an incorrect space, U+2594 a missing one
            inputs = [line.replace("\u2581", " ").replace("\u2594", "") for line in lines]
            yield EvaluationSet(f"{name}, damaged, with fix", gold_sets[name], inputs, fix=True)
        else:
            yield EvaluationSet(f"{name}, writers' spacing", gold_sets[name], lines)


def compute_f1(spacer: Spacer, gold: list[str], inputs: Iterable[str]) -> float:
    return score_lines(gold, list(spacer.space_many(inputs))).f1


def score_unchanged(gold: list[str], kiwi: Kiwi, spacers: Iterable[Spacer]) -> Row:
    """Return the fraction of `gold` that Kiwi, and then each spacer, returns unchanged."""
    columns = [map(kiwi.space, gold), *(spacer.space_many(gold) for spacer in spacers)]
    return [
        f"{statistics.mean(map(str.__eq__, gold, predictions, strict=True)):.1%}"
        for predictions in columns
    ]


def score_over_spaced(gold: list[str], kiwi: Kiwi, spacer: Spacer) -> Row:
    def space_morphemes(line: str) -> str:
        starts = {token.start for token in kiwi.tokenize(line)}
        characters = (" " * (index in starts) + character for index, character in enumerate(line))
        return " ".join("".join(characters).split())

    spaceless = remove_spaces_from_lines(gold)
    columns = [spaceless, map(" ".join, spaceless), map(space_morphemes, gold)]
    return [f"{compute_f1(spacer, gold, inputs):.4f}" for inputs in columns]


def score_unwrapping(gold: list[str], spacer: Spacer) -> Row:
    """Return the number of line breaks, and the accuracy on them of two baselines and `unwrap`."""
    is_space, is_correct = [], []
    for sentences in itertools.batched(gold, _LINES_PER_PARAGRAPH, strict=False):
        paragraph = " ".join(" ".join(sentences).split())
        lines = [line.strip() for line in _WRAPPED_LINE.findall(paragraph)]
        break_offsets = set(itertools.accumulate(map(len, remove_spaces_from_lines(lines[:-1]))))
        expected, predicted = (
            set(itertools.accumulate(map(len, text.split())))
            for text in (paragraph, spacer.unwrap(lines))
        )
        is_space += [offset in expected for offset in break_offsets]
        is_correct += [(offset in expected) == (offset in predicted) for offset in break_offsets]
    space_fraction = statistics.mean(is_space)
    accuracies = (space_fraction, 1 - space_fraction, statistics.mean(is_correct))
    return [f"{len(is_correct):,}", *(f"{accuracy:.1%}" for accuracy in accuracies)]


def measure_dictionaries(gold_sets: dict[str, list[str]], model: str, kiwi: Kiwi) -> Iterator[Row]:
    """Build dictionaries from the common nouns of the even lines; evaluate on the odd lines."""
    even_lines = [line for gold in gold_sets.values() for line in gold[::2]]
    odd_sets = [gold[1::2] for gold in gold_sets.values()]
    input_sets = list(map(remove_spaces_from_lines, odd_sets))
    tokens = itertools.chain.from_iterable(kiwi.tokenize(even_lines))
    nouns = sorted({token.form.replace(" ", "") for token in tokens if token.tag == "NNG"})
    rng, baseline = random.Random(0), Spacer(model)
    names = ["".join(rng.sample(nouns, 3)) for _ in range(_LARGE_DICTIONARY_SIZE - len(nouns))]

    for name, entries in (("Common nouns", nouns), ("With synthetic names", nouns + names)):
        start = time.perf_counter()
        spacer = Spacer(model, dictionary=entries)
        load_seconds = time.perf_counter() - start
        segmenters = {
            "baseline": wrap_batch_function(baseline.space_many),
            "dictionary": wrap_batch_function(spacer.space_many),
        }
        seconds = measure_cpu_seconds(segmenters, [*itertools.chain(*input_sets)], _WARM_UP_LINES)
        max_f1_drop = max(
            compute_f1(baseline, gold, inputs) - compute_f1(spacer, gold, inputs)
            for gold, inputs in zip(odd_sets, input_sets, strict=True)
        )
        yield [
            name,
            f"{len(entries):,}",
            f"{load_seconds:.2f}",
            f"{seconds['baseline'] / seconds['dictionary']:.0%}",
            f"{max_f1_drop:.4f}",
        ]


if __name__ == "__main__":
    korean_command()
