"""Creating the trainer and the dataset of a `TrainingJob`."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from kospace.array_types import Floats
from kospace.inference.model import Model
from kospace.training.data.batch_features import BatchFeatureExtractor
from kospace.training.data.dataset import TrainingDataset
from kospace.training.data.feedback import create_feedback_corpus
from kospace.training.data.preprocessing import PreprocessedData, add_word_list, preprocess_sources
from kospace.training.data.splits import DataSplits
from kospace.training.job import TrainingJob
from kospace.training.labeling.pseudo_labels import (
    label_raw_sources,
    relabel_noisy_sources,
    relabel_with_base_model,
)
from kospace.training.lexicon.lexicon_builder import Lexicons
from kospace.training.orthography.preprocessing import apply_orthography
from kospace.training.recipes import BaseRecipe, ChoRecipe, PaperRecipe, Recipe
from kospace.training.trainers.base import Trainer
from kospace.training.trainers.character_vectors import (
    TRAINING_CHARACTERS,
    read_vectors,
    train_skip_gram_vectors,
)
from kospace.training.trainers.cho2018 import ENGLISH_ALPHABET, ChoTrainer
from kospace.training.trainers.duan2018 import DuanTrainer
from kospace.training.trainers.embedding_trainer import EmbeddingTrainer

_COMMON_CHARACTER_COUNT = 400
_FEEDBACK_WEIGHT = 5  # relative to a corpus, since each line is an error that a user encountered


def create_trainer(
    job: TrainingJob, recipe: BaseRecipe, splits: DataSplits, cache_directory: Path
) -> tuple[Trainer, TrainingDataset]:
    manifest = job.manifest
    if manifest.is_streamable:
        data = PreprocessedData([], [], None)
        weights = [source.weight for source in manifest.sources]
        dataset = TrainingDataset.from_line_store(splits.line_store, weights)
    else:
        data = _preprocess_data(job, recipe, splits, cache_directory)
        dataset = TrainingDataset.from_corpora(data.corpora, data.weights)
    if job.feedback_lines:
        weight = _FEEDBACK_WEIGHT if manifest.sources else 1
        dataset = dataset.add_corpus(create_feedback_corpus(job.feedback_lines), weight)
    if job.base_model:
        return create_trainer_from_base(job.base_model, recipe), dataset
    if isinstance(recipe, PaperRecipe):
        alphabet, vectors = _create_initial_vectors(job, recipe, dataset)
        return _create_baseline_trainer(recipe, alphabet, vectors), dataset
    assert isinstance(recipe, Recipe)
    recipe = recipe.limit_bucket_counts(dataset.character_count)
    features = BatchFeatureExtractor(recipe.ngrams, data.lexicons, data.character_map)
    return EmbeddingTrainer(recipe, features), dataset


def create_trainer_from_base(base_model: Model, recipe: BaseRecipe) -> Trainer:
    """Return a trainer that has the weights of `base_model`."""
    trainer: Trainer
    if isinstance(recipe, Recipe):
        lexicons = Lexicons(base_model.vocabulary, []) if base_model.vocabulary else None
        features = BatchFeatureExtractor(recipe.ngrams, lexicons, base_model.config.character_map)
        trainer = EmbeddingTrainer(recipe, features)
    else:
        assert isinstance(recipe, PaperRecipe)
        alphabet = base_model.config.alphabet
        vectors = np.zeros((len(alphabet) + 1, recipe.vector_size), np.float32)
        trainer = _create_baseline_trainer(recipe, alphabet, vectors)
    trainer.load_base_weights(base_model)
    return trainer


def _preprocess_data(
    job: TrainingJob, recipe: BaseRecipe, splits: DataSplits, cache_directory: Path
) -> PreprocessedData:
    manifest = job.manifest
    lines_by_source = splits.group_lines_by_source(len(manifest.sources))
    data = preprocess_sources(manifest, lines_by_source, recipe.seed)
    if manifest.teacher and job.base_model:
        corpora = relabel_with_base_model(
            data.corpora, manifest, job.base_model, cache_directory, job.progress_callback
        )
        data = data._replace(corpora=corpora)
    elif manifest.teacher:
        corpora = relabel_noisy_sources(
            data.corpora,
            manifest,
            manifest.teacher,
            cache_directory,
            job.runtime,
            job.progress_callback,
        )
        data = data._replace(corpora=corpora)
    if manifest.orthography:
        corpora, weights = apply_orthography(
            data.corpora,
            lines_by_source,
            manifest,
            splits.excluded_lines,
            recipe.seed,
            job.progress_callback,
        )
        data = data._replace(corpora=corpora, weights=weights)
    if manifest.teacher:  # only some sources have these features, and no later stage reads them
        corpora = [replace(c, teacher_features=c.teacher_features[:, :0]) for c in data.corpora]
        data = data._replace(corpora=corpora)
    if manifest.encoder:
        corpora = label_raw_sources(
            data.corpora,
            manifest,
            manifest.encoder,
            cache_directory,
            job.runtime,
            job.progress_callback,
        )
        data = data._replace(corpora=corpora)
    return add_word_list(data, manifest, lines_by_source) if manifest.word_list else data


def _create_baseline_trainer(recipe: PaperRecipe, alphabet: str, vectors: Floats) -> Trainer:
    trainer_class = ChoTrainer if isinstance(recipe, ChoRecipe) else DuanTrainer
    recipe = recipe.model_copy(update={"vector_size": vectors.shape[1]})
    return trainer_class(recipe, alphabet, vectors)


def _create_initial_vectors(
    job: TrainingJob, recipe: PaperRecipe, dataset: TrainingDataset
) -> tuple[str, Floats]:
    """Return the alphabet, and a row for the unknown character and then for each of its own."""
    if recipe.vectors_file:
        vectors = read_vectors(Path(recipe.vectors_file))
    else:
        job.progress_callback("training character vectors with fastText")
        sample = dataset.sample_corpus(TRAINING_CHARACTERS)
        vectors = train_skip_gram_vectors(sample, recipe.vector_size)
    # Skip-gram vectors have a large common mean, which would dominate their differences.
    common = np.array(list(vectors.values())[:_COMMON_CHARACTER_COUNT])
    mean, deviation = common.mean(axis=0), common.std(axis=0).mean() or 1
    is_english = isinstance(recipe, ChoRecipe) and recipe.variant == "english"
    alphabet = ENGLISH_ALPHABET if is_english else "".join(vectors)
    rows = [vectors.get(character, mean) for character in ["#" * is_english, *alphabet]]
    return alphabet, (np.array(rows) - mean) / deviation
