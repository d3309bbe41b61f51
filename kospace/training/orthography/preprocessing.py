"""Adding rule labels to a manifest's sources, and contrast data after them."""

import random
from collections.abc import Sequence

import numpy as np

from kospace.evaluation.rules import read_marked_file
from kospace.training.data.corpus import Corpus
from kospace.training.manifest import Manifest, OrthographySettings
from kospace.training.orthography.contrast import (
    create_marked_corpus,
    exclude_sentences,
    generate_sentences,
    read_template_families,
    read_word_classes,
)
from kospace.training.orthography.rule_labels import RuleLabeler, mark_optional_gaps
from kospace.training.orthography.templates import TemplateExpander
from kospace.training.orthography.vocabulary import KoreanVocabulary
from kospace.training.progress import ProgressCallback


def apply_orthography(
    corpora: Sequence[Corpus],
    lines: Sequence[Sequence[str]],
    manifest: Manifest,
    excluded_lines: Sequence[str],
    seed: int,
    progress_callback: ProgressCallback,
) -> tuple[list[Corpus], list[float]]:
    """Return the labelled sources followed by the contrast corpora, and the weight of each.

    Args:
        corpora: One for each source of `manifest`.
        lines: The text of each source.
        excluded_lines: Dev and held-out text, which no contrast sentence may equal.
    """
    settings = manifest.orthography
    assert settings is not None
    examples = [
        line
        for source, source_lines in zip(manifest.sources, lines, strict=True)
        if source.spacing == "dictionary"
        for line in source_lines
    ]
    vocabulary = KoreanVocabulary(manifest.data_directory / settings.lexicon_directory, examples)
    labeler = RuleLabeler(vocabulary.list_compounds())
    progress_callback("labelling rule sites")
    labelled, correction_count = [], 0
    for source, corpus in zip(manifest.sources, corpora, strict=True):
        result = labeler.label_corpus(corpus, is_reliable=source.spacing != "mixed")
        correction_count += int(np.sum((result.targets > 0.5) != (corpus.targets > 0.5)))
        labelled.append(mark_optional_gaps(result, source.spacing == "dictionary"))
    progress_callback(f"{correction_count:,} labels corrected; generating contrast data")
    contrast = create_contrast_corpora(settings, vocabulary, labeler, excluded_lines, seed)
    weights = [source.weight for source in manifest.sources]
    return labelled + contrast, [*weights, settings.template_weight, settings.sentence_weight]


def create_contrast_corpora(
    settings: OrthographySettings,
    vocabulary: KoreanVocabulary,
    labeler: RuleLabeler,
    excluded_lines: Sequence[str],
    seed: int,
) -> list[Corpus]:
    """Return the corpus of expanded templates and that of the listed sentences."""
    rng = random.Random(seed)
    word_classes = read_word_classes(settings.word_classes_file)
    expander = TemplateExpander(word_classes, vocabulary.create_slots(rng), rng)
    families = read_template_families(settings.templates_file)
    generated = generate_sentences(families, expander, settings.line_count, rng)
    corpora = (
        create_marked_corpus(exclude_sentences(sentences, excluded_lines))
        for sentences in (generated, read_marked_file(settings.sentences_file))
    )
    return [
        mark_optional_gaps(labeler.label_corpus(corpus, is_reliable=True), is_dictionary_text=True)
        for corpus in corpora
    ]
