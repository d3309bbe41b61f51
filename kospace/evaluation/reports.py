"""The results of `kospace evaluate` as JSON documents. The keys are documented in docs/usage.md."""

from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

from kospace.errors import KospaceError
from kospace.evaluation import edits, metrics, rules
from kospace.evaluation.rank_scores import RankScore
from kospace.spacer import Spacer

type Report = dict[str, Any]


class GoldFile(NamedTuple):
    name: str
    lines: list[str]
    input_lines: list[str] | None = None  # None stands for `lines` without their spaces


def build_spacing_report(
    gold_files: Iterable[GoldFile],
    spacer: Spacer,
    *,
    by_words: bool,
    by_length: bool,
    vocabulary: Container[str] | None,
    max_error_count: int,
) -> Report:
    """Score `spacer` on correctly spaced text."""
    files, all_gold, all_predictions = [], [], []
    for name, gold, input_lines in gold_files:
        if input_lines is None:
            input_lines = metrics.remove_spaces_from_lines(gold)
        predictions = list(spacer.space_many(input_lines))
        try:
            score = metrics.score_lines(gold, predictions, by_words)
        except KospaceError as error:
            raise KospaceError(f"{name}: {error}") from None
        if not score.line_count:
            raise KospaceError(f"{name}: a gold file must contain text; it has only whitespace")
        entry = {"path": name, **_describe_score(score)}
        if by_length:
            entry["lengths"] = {
                bucket: _describe_score(bucket_score)
                for bucket, bucket_score in metrics.score_by_length(
                    gold, predictions, by_words
                ).items()
                if bucket_score.line_count
            }
        if vocabulary is not None:
            recall, fraction = metrics.compute_unseen_recall(gold, predictions, vocabulary)
            entry["unseen"] = {"recall": recall, "fraction": fraction}
        files.append(entry)
        all_gold += gold
        all_predictions += predictions
    groups = metrics.rank_errors(all_gold, all_predictions) if max_error_count else []
    errors = [
        {"kind": kind, "gap": pair, "examples": examples}
        for kind, pair, examples in groups[:max_error_count]
    ]
    return {"unit": "words" if by_words else "gaps", "files": files, "errors": errors}


def build_edit_report(
    pair_files: Iterable[GoldFile], fixer: Spacer, max_error_count: int
) -> Report:
    """Score `fixer` on files of corrupt and correct lines."""
    files, errors = [], []
    for name, lines, _ in pair_files:
        pairs = edits.parse_pairs(lines, name)
        predictions = list(fixer.space_many(pair.corrupt for pair in pairs))
        files.append({"path": name, **_describe_score(edits.score_edits(pairs, predictions))})
        errors += [
            {"input": corrupt, "output": prediction, "expected": correct}
            for (corrupt, correct), prediction in zip(pairs, predictions, strict=True)
            if prediction.split() != correct.split()
        ]
    return {"unit": "edits", "files": files, "errors": errors[:max_error_count]}


def build_rule_report(
    marked_files: Iterable[GoldFile], fixer: Spacer, max_error_count: int
) -> Report:
    """Score `fixer` on files of sentences with marked gaps."""
    files, errors = [], []
    for name, lines, _ in marked_files:
        results = rules.run_rule_tests(rules.parse_marked_lines(lines, name), fixer.space_many)
        families = {
            family: _describe_rule_score(score)
            for family, score in rules.score_families(results).items()
        }
        total = _describe_rule_score(rules.score_rules(results))
        files.append({"path": name, **total, "families": families})
        for result in results:
            outcomes = zip(rules.MEASURES, result.check_measures(), result[1:], strict=True)
            errors += [
                {"measure": measure, "sentence": result.sentence.marked, "output": output}
                for measure, passes, output in outcomes
                if not passes
            ]
    return {"unit": "rules", "files": files, "errors": errors[:max_error_count]}


def build_rank_report(scores: Sequence[RankScore]) -> Report:
    systems = [
        {"system": system, "mean_rank": mean_rank, "rank_score": value}
        for system, mean_rank, value in scores
    ]
    return {"unit": "ranks", "systems": systems}


def _describe_score(score: metrics.Score) -> Report:
    return {
        "precision": score.precision,
        "recall": score.recall,
        "f1": score.f1,
        "exact": score.exact,
        "lines": score.line_count,
    }


def _describe_rule_score(score: rules.RuleScore) -> Report:
    return {
        "spaceless": score.spaceless,
        "repair": score.repair,
        "unchanged": score.unchanged,
        "sentences": score.sentence_count,
    }
