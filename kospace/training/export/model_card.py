"""The model card."""

import re
from collections.abc import Mapping
from pathlib import Path

from kospace.evaluation.rules import read_marked_file
from kospace.inference.config import ModelConfig
from kospace.training.export.learning_curve import CURVE_FILE
from kospace.training.manifest import Manifest, OrthographySettings, Source

CARD_FILE = "README.md"

_NETWORK_NAMES = {
    "default": "A CNN+BiLSTM+MLP",
    "cho2018": "The network of Cho et al. (2018)",
    "duan2018": "The network of Duan et al. (2018)",
}


def format_model_card(
    manifest: Manifest,
    config: ModelConfig,
    character_counts: Mapping[int, int],
    feedback_character_count: int,
    base_directory: Path | None,
    base_scores: dict[str, float],
) -> str:
    """`character_counts` has the size of each source, by its index in `manifest`."""
    scores = [
        _format_row(
            name, *(f"{values[name]:.4f}" for values in (base_scores, config.dev_scores) if values)
        )
        for name in config.dev_scores
    ]
    sources = [
        _format_source_row(source, character_counts[index])
        for index, source in enumerate(manifest.sources)
    ]
    if manifest.orthography:
        sources += _format_contrast_rows(manifest.orthography)
    if feedback_character_count:
        size = f"{feedback_character_count:,}"
        sources.append(
            _format_row("feedback", size, "", "confirmed by writers", "none stated", "", "")
        )
    network = _NETWORK_NAMES[config.recipe.get("name", "default")]
    unit = "words" if config.script == "chinese" else "gaps that hold a space"
    sections = [
        f"# {manifest.title}",
        manifest.description.strip(),
        f"{network} for kospace. Every training setting is in `config.json`."
        + " Its layers are distilled from those of the manifest's recipe." * bool(manifest.student)
        + " Hashtags go to smaller layers, which are distilled from it."
        * bool(manifest.hashtags and manifest.hashtags.student),
        "## Dev scores",
        f"F1 of the {unit}, with all spaces removed from the input."
        + " For tags, the share that is exactly right, with the input in lower case."
        * bool(manifest.dev_hashtag_files)
        + " For marked sentences, the share that passes each measure of `kospace evaluate`."
        * bool(manifest.dev_rule_files)
        + " For corrupt and correct pairs, the share of lines that `fix` gets exactly right."
        * bool(manifest.dev_pair_files)
        + " For the confirmed lines, which it learned from, the share that is exactly right."
        * bool(feedback_character_count),
        _format_table(
            ["Set", "Base model", "This model"] if base_scores else ["Set", "Score"], scores
        ),
        f"![Training loss and dev F1 by epoch]({CURVE_FILE})",
        "## Sources",
        "The weight is how often a line comes up in one epoch.",
        _format_table(
            ["File", "Characters", "Weight", "Spacing", "Licence", "Credit", "Origin"], sources
        ),
    ]
    if base_directory:
        card = base_directory / CARD_FILE
        text = card.read_text("utf-8", "replace") if card.is_file() else "It has no card."
        quoted = [f"> {line}".rstrip() for line in text.splitlines() if CURVE_FILE not in line]
        intro = "This model is fine-tuned from another, whose licence and sources apply to it too."
        sections += ["## Base model", intro, "\n".join(quoted)]
    return "\n\n".join(filter(None, sections)) + "\n"


def _format_source_row(source: Source, character_count: int) -> str:
    spacing = "model-labelled" if source.relabel or source.kind == "raw" else "as written"
    name = source.path.absolute().name
    attribution = source.licence, source.credit, source.origin
    return _format_row(name, f"{character_count:,}", f"{source.weight:g}", spacing, *attribution)


def _format_contrast_rows(settings: OrthographySettings) -> list[str]:
    sentence_count = len(read_marked_file(settings.sentences_file))
    return [
        _format_row(
            path.name, f"{count:,} lines", f"{weight:g}", "model-labelled", "MIT", "kospace", ""
        )
        for path, count, weight in (
            (settings.templates_file, settings.line_count, settings.template_weight),
            (settings.sentences_file, sentence_count, settings.sentence_weight),
        )
    ]


def _format_table(header: list[str], rows: list[str]) -> str:
    return "\n".join([_format_row(*header), _format_row(*["---"] * len(header)), *rows])


def _format_row(*cells: str) -> str:
    escaped = (re.sub(r"[\\|<\[*`]", r"\\\g<0>", " ".join(cell.split())) for cell in cells)
    return f"| {' | '.join(escaped)} |"
