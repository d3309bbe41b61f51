"""Pseudo-labels for the sources whose spacing is unreliable or absent."""

import functools
import hashlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from kospace.array_types import Floats
from kospace.inference.model import Model
from kospace.io.writing import open_atomic_writer
from kospace.training.data.corpus import Corpus
from kospace.training.data.dataset import TrainingDataset
from kospace.training.labeling.korean_teacher import Teacher, apply_pseudo_labels
from kospace.training.labeling.morphemes import annotate_morphemes
from kospace.training.loop import TrainingLoop
from kospace.training.manifest import EncoderSettings, Manifest, TeacherConfig
from kospace.training.progress import ProgressCallback
from kospace.training.runtime import RuntimeOptions


def relabel_noisy_sources(
    corpora: list[Corpus],
    manifest: Manifest,
    config: TeacherConfig,
    cache_directory: Path,
    runtime: RuntimeOptions,
    progress_callback: ProgressCallback,
) -> list[Corpus]:
    """Train the Korean teacher, and replace the targets of the sources that have `relabel` set."""
    sources = manifest.sources
    progress_callback("tagging the sources with Kiwi")
    corpora = [
        annotate_morphemes(corpus, source_id, cache_directory)
        if source.teacher_weight or source.relabel
        else corpus
        for source_id, (source, corpus) in enumerate(zip(sources, corpora, strict=True))
    ]
    dataset = TrainingDataset.from_corpora(corpora, [source.teacher_weight for source in sources])
    teacher = Teacher(config.recipe.limit_bucket_counts(dataset.character_count))
    TrainingLoop(teacher, dataset, cache_directory, runtime, "teacher").run_steps(progress_callback)
    progress_callback("proofreading")
    reference_source_id = [source.path for source in sources].index(config.reference_source)
    predict = functools.partial(teacher.predict_in_style, reference_source_id=reference_source_id)
    return _relabel_sources(
        corpora, manifest, predict, f"{config!r}{dataset.digest}", cache_directory
    )


def relabel_with_base_model(
    corpora: list[Corpus],
    manifest: Manifest,
    base_model: Model,
    cache_directory: Path,
    progress_callback: ProgressCallback,
) -> list[Corpus]:
    """Like `relabel_noisy_sources`, with the frozen `base_model` as the teacher."""

    def predict_spaces(corpus: Corpus) -> Floats:
        # From the input spaces alone, the base model would keep most of the writers' mistakes.
        as_written, spaceless = (
            base_model.predict_gaps(corpus.create_gaps(input_spaces)).probabilities
            for input_spaces in (corpus.input_spaces, np.zeros_like(corpus.input_spaces))
        )
        odds = np.sqrt(as_written / (1 - as_written) * spaceless / (1 - spaceless))
        probabilities: Floats = odds / (1 + odds)
        return probabilities

    progress_callback("tagging the edited sources with Kiwi")
    corpora = [
        annotate_morphemes(corpus, source_id, cache_directory) if source.teacher_weight else corpus
        for source_id, (source, corpus) in enumerate(zip(manifest.sources, corpora, strict=True))
    ]
    progress_callback("proofreading with the base model")
    cache_key = repr(base_model.config.checksums)
    return _relabel_sources(corpora, manifest, predict_spaces, cache_key, cache_directory)


def label_raw_sources(
    corpora: list[Corpus],
    manifest: Manifest,
    settings: EncoderSettings,
    cache_directory: Path,
    runtime: RuntimeOptions,
    progress_callback: ProgressCallback,
) -> list[Corpus]:
    """Fine-tune an encoder on the gold text, and label the raw sources. Each stage is cached."""
    pairs = list(zip(manifest.sources, corpora, strict=True))
    gold = Corpus.from_parts([corpus for source, corpus in pairs if source.kind == "text"])
    weights_path = cache_directory / f"encoder-{_compute_digest(gold, repr(settings))}.pt"
    encoder, result = None, []
    for source, corpus in pairs:
        if source.kind == "raw":
            path = cache_directory / f"labels-{_compute_digest(corpus, weights_path.name)}.npy"
            if not path.exists():
                from kospace.training.labeling.transformer_teacher import fine_tune_encoder

                if encoder is None:
                    encoder = fine_tune_encoder(
                        settings, gold, weights_path, runtime, progress_callback
                    )
                progress_callback(f"labelling {source.path.name}")
                probabilities = encoder.predict_spaces(corpus).astype(np.float16)
                with open_atomic_writer(path) as stream:
                    np.save(stream, probabilities)
            # A space in the raw text, as between Latin words, remains a word boundary.
            corpus = replace(corpus, targets=np.maximum(np.load(path), corpus.targets))
        result.append(corpus)
    return result


def _relabel_sources(
    corpora: list[Corpus],
    manifest: Manifest,
    predict_spaces: Callable[[Corpus], Floats],
    cache_key: str,
    cache_directory: Path,
) -> list[Corpus]:
    """Replace the targets of the sources that have `relabel` set. Predictions are cached."""
    result = []
    for source, corpus in zip(manifest.sources, corpora, strict=True):
        if source.relabel:
            path = cache_directory / f"labels-{_compute_digest(corpus, cache_key)}.npy"
            if not path.exists():
                probabilities = predict_spaces(corpus).astype(np.float16)
                with open_atomic_writer(path) as stream:
                    np.save(stream, probabilities)
            corpus = apply_pseudo_labels(corpus, np.load(path))
        result.append(corpus)
    return result


def _compute_digest(corpus: Corpus, cache_key: str) -> str:
    parts = cache_key.encode(), corpus.code_points.tobytes(), corpus.input_spaces.tobytes()
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
