"""Recall, rule accuracy, false findings and speed of proofreading. Method: docs/rules.md."""

import random
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
from measurement import (
    DIRECTORY,
    Row,
    measure_cpu_seconds,
    measure_process,
    print_table,
    print_versions,
    read_gold_sets,
    rules_option,
    wrap_batch_function,
)

from kospace import Spacer
from kospace.evaluation.metrics import remove_spaces_from_lines
from kospace.evaluation.rules import CLOSED_MARK, SPACE_MARK, MarkedSentence, read_marked_file
from kospace.proofreading import Edit, find_edits_many, select_findings

_EDITED_SETS = ("news_klue", "speech", "ud_kaist", "wiki")
_SAMPLE_CONTEXT_LENGTH = 15
_COMMAND_RUN_COUNT = 3
_COMMAND_PROGRAM = """
import runpy
try:
    runpy.run_module("kospace", run_name="__main__")
except SystemExit as error:
    if error.code not in (None, 0, 1):  # 1 means that there are findings
        raise
"""
# For each family, the rules of its required spaces and of its closed gaps. Model-labelled. Where
# a family has gaps of several rules, any of them counts as right.
_FAMILY_RULES = {
    "ji": ("bound-noun", "ending"),
    "de": ("bound-noun", "ending"),
    "man": ("bound-noun", "particle"),
    "ppun_daero_mankeum": ("bound-noun", "particle"),
    "bakke": ("word-boundary", "particle"),
    "su_geot_jul": ("bound-noun", "ending single-word"),
    "other_bound_nouns": ("bound-noun", "affix ending single-word"),
    "negation": ("negation", "negation single-word"),
    "hada_doeda": ("word-boundary", "affix"),
    "particles": ("word-boundary bound-noun", "particle"),
    "counters": ("counter number", "affix number single-word"),
    "affixes": ("word-boundary", "affix"),
    "lexicalized": ("word-boundary bound-noun", "single-word"),
    "names_titles": ("title", "title affix particle"),
    "loanwords": ("word-boundary", "single-word"),
    "latin_mixed": ("word-boundary", "particle"),
    "auxiliaries": ("word-boundary", "word-boundary affix"),
    "endings": ("word-boundary", "ending"),
}


@click.command("proofreading", help=__doc__)
@click.argument("gold_directory", type=DIRECTORY)
@rules_option
@click.option("--sample", "sample_size", default=0, help="Print this many findings in edited text.")
def proofreading_command(
    gold_directory: Path, rule_files: tuple[Path, ...], sample_size: int
) -> None:
    spacer, gold_sets = Spacer(fix=True), read_gold_sets(gold_directory)
    edited_lines = [line for name in _EDITED_SETS for line in gold_sets.get(name, ())]
    if not edited_lines:
        raise click.ClickException(f"{gold_directory} must contain one of {_EDITED_SETS}")
    print_versions("kospace")
    if rule_files:
        print_table(
            ["Marked gaps, flipped", "Gaps", "Found", "Right rule", "General rule", "Wrong rule"],
            ([path.stem, *score_marked(spacer, read_marked_file(path))] for path in rule_files),
        )
    print_table(
        ["Text as published", "Lines", "Edits", "Findings", "Findings in 20 lines"],
        (
            [name, *count_findings(spacer, lines)]
            for name, lines in (gold_sets | {"all edited sets": edited_lines}).items()
        ),
    )
    inputs = {
        "Edited text": edited_lines,
        "One space removed from each line": [line.replace(" ", "", 1) for line in edited_lines],
        "No spaces": remove_spaces_from_lines(edited_lines),
    }
    print_table(
        ["Speed, as a ratio to spacing", "`find_edits_many`", "`kospace check`"],
        (
            [name, f"{compare_functions(spacer, lines):.2f}", f"{compare_commands(lines):.2f}"]
            for name, lines in inputs.items()
        ),
    )
    if sample_size:
        rows = list(describe_findings(spacer, edited_lines))
        sample = random.Random(0).sample(rows, min(sample_size, len(rows)))
        print_table(["Sample of findings", "Rule", "Confidence"], sample)


def find_findings(spacer: Spacer, lines: list[str]) -> list[list[Edit]]:
    return list(map(select_findings, lines, find_edits_many(spacer, lines), strict=True))


def score_marked(spacer: Spacer, sentences: list[MarkedSentence]) -> Row:
    """Return the gap count, the share with a finding, and the shares of those by their rule."""
    inputs = [sentence.flipped for sentence in sentences]
    outcomes = []
    for sentence, text, edits in zip(sentences, inputs, find_findings(spacer, inputs), strict=True):
        for edit in edits:
            if len(text[: edit.start].replace(" ", "")) in sentence.get_marked_gaps():
                expected_rules = _FAMILY_RULES[sentence.family][not edit.replacement].split()
                other_outcome = "general" if edit.rule == "word-boundary" else "wrong"
                outcomes.append("right" if edit.rule in expected_rules else other_outcome)
    gap_count = sum(len(sentence.get_marked_gaps()) for sentence in sentences)
    shares = [outcomes.count(name) / len(outcomes) for name in ("right", "general", "wrong")]
    return [str(gap_count), *(f"{share:.1%}" for share in (len(outcomes) / gap_count, *shares))]


def count_findings(spacer: Spacer, lines: list[str]) -> Row:
    edit_count = sum(map(len, find_edits_many(spacer, lines)))
    finding_count = sum(map(len, find_findings(spacer, lines)))
    counts = (f"{count:,}" for count in (len(lines), edit_count, finding_count))
    return [*counts, f"{20 * finding_count / len(lines):.2f}"]


def describe_findings(spacer: Spacer, lines: list[str]) -> Iterator[Row]:
    for line, edits in zip(lines, find_findings(spacer, lines), strict=True):
        for edit in edits:
            before = line[: edit.start][-_SAMPLE_CONTEXT_LENGTH:]
            after = line[edit.end :][:_SAMPLE_CONTEXT_LENGTH]
            mark = SPACE_MARK if edit.replacement else CLOSED_MARK
            yield [before + mark + after, edit.rule, f"{edit.confidence:.2f}"]


def compare_functions(spacer: Spacer, lines: list[str]) -> float:
    """Return the speed of `find_findings` over that of `space_many`, after a warm-up."""

    def check_lines(batch: list[str]) -> list[str]:
        find_findings(spacer, batch)
        return batch

    segmenters = {"space": wrap_batch_function(spacer.space_many), "check": check_lines}
    seconds = measure_cpu_seconds(segmenters, lines[1::2], lines[::2])
    return seconds["space"] / seconds["check"]


def compare_commands(lines: list[str]) -> float:
    """Return the speed of `kospace check` over that of `kospace space --fix`, with start-up."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "input.txt")
        path.write_text("\n".join(lines), "utf-8")

        def measure_command(*arguments: str) -> float:
            return measure_process("-c", _COMMAND_PROGRAM, *arguments, str(path)).cpu_seconds

        return statistics.median(
            measure_command("space", "--fix") / measure_command("check")
            for _ in range(_COMMAND_RUN_COUNT)
        )


if __name__ == "__main__":
    proofreading_command()
