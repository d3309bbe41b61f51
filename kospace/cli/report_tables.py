"""An evaluation report as aligned text."""

from collections.abc import Iterator

from kospace.evaluation.reports import Report

_MAX_EXAMPLES = 3
_SCORE_COLUMNS = "precision  recall      F1   exact    lines"


def format_report(report: Report) -> str:
    iter_rows = {
        "gaps": _iter_spacing_rows,
        "words": _iter_spacing_rows,
        "edits": _iter_edit_rows,
        "rules": _iter_rule_rows,
        "ranks": _iter_rank_rows,
    }[report["unit"]]
    return "\n".join(iter_rows(report))


def _iter_spacing_rows(report: Report) -> Iterator[str]:
    yield f"{_SCORE_COLUMNS}  file"
    for entry in report["files"]:
        yield _format_score(entry, entry["path"])
        for bucket, score in entry.get("lengths", {}).items():
            yield _format_score(score, f"  {bucket} characters")
        if unseen := entry.get("unseen"):
            yield f"{unseen['recall']:17.4f}{'':29}unseen words, {unseen['fraction']:.1%} of all"
    if report["errors"]:
        yield "\ncount  space   gap    examples, spaced as in the gold text"
    for group in report["errors"]:
        examples = "  /  ".join(group["examples"][:_MAX_EXAMPLES])
        yield f"{len(group['examples']):5}  {group['kind']:6}  {group['gap']}  {examples}"


def _iter_edit_rows(report: Report) -> Iterator[str]:
    yield f"{_SCORE_COLUMNS}  file (scored by edits)"
    for entry in report["files"]:
        yield _format_score(entry, entry["path"])
    for error in report["errors"]:
        yield ""
        yield from (f"{label:10}{line}" for label, line in error.items())


def _iter_rule_rows(report: Report) -> Iterator[str]:
    yield "spaceless  repair  unchanged  sentences  file"
    for entry in report["files"]:
        families = [(f"  {family}", score) for family, score in entry["families"].items()]
        for name, score in [(entry["path"], entry), *families]:
            yield (
                f"{score['spaceless']:9.3f}{score['repair']:8.3f}{score['unchanged']:11.3f}"
                f"{score['sentences']:11}  {name}"
            )
    if report["errors"]:
        yield ""
    for error in report["errors"]:
        yield f"{error['measure']:9}  {error['sentence']}  ->  {error['output']}"


def _iter_rank_rows(report: Report) -> Iterator[str]:
    yield "rank score  mean rank  system"
    for entry in report["systems"]:
        yield f"{entry['rank_score']:10.4f}{entry['mean_rank']:11.4f}  {entry['system']}"


def _format_score(score: Report, name: str) -> str:
    return (
        f"{score['precision']:9.4f}{score['recall']:8.4f}{score['f1']:8.4f}{score['exact']:8.1%}"
        f"{score['lines']:9}  {name}"
    )
