"""The stages of a run, from a `TrainingJob` to an installed model directory."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

from kospace.errors import KospaceError, OptionError
from kospace.inference.config import (
    GRAPH_FILE,
    HASHTAG_GRAPH_FILE,
    WEIGHTS_FILE,
    read_config,
    write_config,
)
from kospace.inference.model import Model
from kospace.training.data.base_language import (
    detect_base_language,
    detect_corpus_script,
    filter_by_language,
)
from kospace.training.data.splits import DataSplits, read_splits
from kospace.training.export.installation import (
    PARTIAL_FILES,
    check_destination,
    check_writable_directory,
    install_model,
)
from kospace.training.export.learning_curve import CURVE_FILE, draw_learning_curve
from kospace.training.export.model_card import CARD_FILE, format_model_card
from kospace.training.frameworks import import_frameworks, use_default_keras_settings
from kospace.training.job import TrainingJob
from kospace.training.loop import TrainingLoop
from kospace.training.runtime import find_gpu, use_device
from kospace.training.validation import Validator

_CACHE_FILES = ("checkpoint-*.npz", "tags-*.npy", "labels-*.npy", "encoder-*.pt", PARTIAL_FILES)
_SCRIPT_SAMPLE_LINES = 5000
_LANGUAGE_SAMPLE_LINES = 2000


class Outcome(NamedTuple):
    """The result of `train`.

    Attributes:
        scores: The new model's score on each dev set, by name: F1 for text, and the exact-match
            rate for hashtags and for "confirmed lines". The default set is "held-out lines".
        base_scores: The base model's scores on the same sets. Empty without a base model.
    """

    scores: dict[str, float]
    base_scores: dict[str, float]


def run_training(
    job: TrainingJob,
    output_directory: Path,
    checkpoint_directory: Path | None,
    overwrite: bool,
    notes: list[str],
) -> Outcome:
    """The default `checkpoint_directory` is beside the output, and is removed on success.

    `notes` are messages about the input, which are reported after the one that names the device.
    """
    is_temporary = checkpoint_directory is None
    checkpoint_directory = checkpoint_directory or Path(f"{output_directory.resolve()}.work")
    log_directory = job.runtime.log_directory
    for parameter, directory in {
        "work": checkpoint_directory,
        "tensorboard": log_directory,
    }.items():
        if directory and directory.resolve().is_relative_to(output_directory.resolve()):
            raise OptionError(
                f"`{parameter}` must be outside the model directory {output_directory}; "
                f"received {directory}"
            )
    if log_directory:
        check_writable_directory(log_directory)
    check_destination(output_directory, overwrite)
    job.check_settings()
    if job.runtime.device == "gpu":  # fail before reading the corpus, which can take minutes
        import_frameworks(job.get_required_modules())
        find_gpu(job.runtime.device)
    with (
        _create_temporary_directory(checkpoint_directory, "lines") as line_directory,
        _create_temporary_directory(checkpoint_directory, "model") as model_directory,
    ):
        splits = _read_splits(job, line_directory, notes)
        if job.base_model:
            script = job.base_model.config.script
        else:
            script = detect_corpus_script(splits.line_store.sample_lines(_SCRIPT_SAMPLE_LINES))
        job = job.adapt_to_corpus(script, splits.line_store.character_counts.total())
        job.resolve_recipe(script)
        # A backend takes seconds to import, so all input is validated first.
        import_frameworks(job.get_required_modules())
        with use_default_keras_settings(), use_device(job.runtime.device) as device_message:
            for message in (device_message, *notes):
                job.progress_callback(message)
            validator = Validator(splits, job.feedback_lines, job.base_model, script)
            loop = _train_model(
                job, script, splits, validator, checkpoint_directory, model_directory
            )
            outcome = _finalize_model(job, splits, validator, loop, model_directory)
        check_destination(output_directory, overwrite)  # another run may have finished meanwhile
        install_model(model_directory, output_directory)
        for pattern in _CACHE_FILES if is_temporary else ():
            for path in checkpoint_directory.glob(pattern):
                path.unlink()
    for name, score in outcome.scores.items():
        if outcome.base_scores:
            base_score = outcome.base_scores[name]
            job.progress_callback(f"{name}: {base_score:.4f} before, {score:.4f} after")
        else:
            job.progress_callback(f"{name}: {score:.4f}")
    job.progress_callback(f"the model is in {output_directory}")
    return outcome


def _read_splits(job: TrainingJob, line_directory: Path, notes: list[str]) -> DataSplits:
    """Append the messages to `notes`. On failure they are reported, since they may explain it."""
    try:
        return read_splits(job.manifest, line_directory, notes.append)
    except KospaceError:
        for note in notes:
            job.progress_callback(note)
        raise


def _train_model(
    job: TrainingJob,
    script: str,
    splits: DataSplits,
    validator: Validator,
    checkpoint_directory: Path,
    model_directory: Path,
) -> TrainingLoop:
    """Train, distill if the manifest has a student, and export. Return the main loop."""
    from kospace.training.trainer_factory import create_trainer
    from kospace.training.trainers.distillation import DistillationTrainer
    from kospace.training.trainers.embedding_trainer import EmbeddingTrainer

    trainer, dataset = create_trainer(job, job.resolve_recipe(script), splits, checkpoint_directory)
    checksums = job.base_model and job.base_model.config.checksums
    settings = job.manifest.lexicon, job.manifest.word_list
    run_key = repr((checksums, settings, splits.dev_lines, splits.dev_hashtags, splits.dev_pairs))
    loop = TrainingLoop(
        trainer,
        dataset,
        checkpoint_directory,
        job.runtime,
        "model",
        lambda: validator.score_network(trainer),
        run_key,
    )
    loop.run_steps(job.progress_callback)
    if hashtag_recipe := job.resolve_hashtag_student_recipe(trainer.recipe):
        student = DistillationTrainer(hashtag_recipe, cast(EmbeddingTrainer, trainer))
        hashtags = dataset.select_hashtags()
        student_loop = TrainingLoop(
            student,
            hashtags,
            checkpoint_directory,
            job.runtime,
            "hashtag_student",
            run_key=f"{run_key}{loop.best_record}",
        )
        student_loop.run_steps(job.progress_callback)
        # The next export replaces the other files, and has the same table.
        student.export_model(hashtags, model_directory, script)
        (model_directory / GRAPH_FILE).rename(model_directory / HASHTAG_GRAPH_FILE)
    if student_recipe := job.resolve_student_recipe(trainer.recipe):
        student = DistillationTrainer(student_recipe, cast(EmbeddingTrainer, trainer))
        student_loop = TrainingLoop(
            student,
            dataset,
            checkpoint_directory,
            job.runtime,
            "student",
            lambda: validator.score_network(student),
            f"{run_key}{loop.best_record}",
        )
        student_loop.run_steps(job.progress_callback)
        student.export_model(dataset, model_directory, script)
    else:
        trainer.export_model(dataset, model_directory, script)
    return loop


def _finalize_model(
    job: TrainingJob, splits: DataSplits, validator: Validator, loop: TrainingLoop, directory: Path
) -> Outcome:
    """Score the exported model, fall back to a better base model, and write the card and curve."""
    base_model = job.base_model
    scores = validator.score_exported_model(Model(directory))
    base_scores = validator.score_exported_model(base_model) if base_model else {}
    is_worse = validator.is_worse(scores, base_scores)
    if base_model and is_worse:
        job.progress_callback("fine-tuning gave no gain, so the base model's weights are kept")
        for name in [*base_model.config.checksums, WEIGHTS_FILE]:
            shutil.copyfile(base_model.file_directory / name, directory / name)
        write_config(base_model.config, directory)
        scores = base_scores
    config = replace(
        read_config(directory),
        dev_scores={name: round(score, 4) for name, score in scores.items()},
        base_language=_detect_language(job, splits),
    )
    write_config(config, directory)
    card = format_model_card(
        job.manifest,
        config,
        splits.line_store.character_counts,
        sum(map(len, job.feedback_lines)),
        base_model.file_directory if base_model else None,
        base_scores,
    )
    (directory / CARD_FILE).write_text(card, "utf-8", "replace")
    # The score of an untrained network would flatten the curve.
    records = loop.records if base_model else loop.records[1:]
    selected = None if is_worse else loop.best_record
    draw_learning_curve(records, selected, validator.metric_name, directory / CURVE_FILE)
    final_scores = {f"exported/{name}": score for name, score in scores.items()}
    loop.log.add_scalars(loop.records[-1].step, final_scores)
    return Outcome(scores, base_scores)


def _detect_language(job: TrainingJob, splits: DataSplits) -> str | None:
    """Return the base model's language, unless most of the corpus is in another one."""
    if job.manifest.fine_tuning_overrides is not None:  # the result replaces its base model
        return None
    if not job.base_model or not (language := detect_base_language(job.base_model)):
        return None
    sample = splits.line_store.sample_lines(_LANGUAGE_SAMPLE_LINES)
    return language if 2 * len(filter_by_language(sample, language)) >= len(sample) else None


@contextmanager
def _create_temporary_directory(parent: Path, name: str) -> Iterator[Path]:
    """Yield an empty directory in `parent`. The system's temporary directory may be in memory."""
    directory = parent / f".kospace-{name}"
    shutil.rmtree(directory, ignore_errors=True)  # left by a killed run
    directory.mkdir(parents=True)
    try:
        yield directory
    finally:
        shutil.rmtree(directory, ignore_errors=True)
        with suppress(OSError):
            parent.rmdir()
