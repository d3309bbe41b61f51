"""`train`, the entry point for the command and for Python callers."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from kospace.errors import KospaceError, OptionError
from kospace.inference.model import Model, find_model
from kospace.settings import merge_settings, parse_settings
from kospace.training.data.base_language import detect_base_language, filter_by_language
from kospace.training.data.feedback import read_feedback
from kospace.training.job import TrainingJob
from kospace.training.manifest import Manifest, Source, read_manifest
from kospace.training.pipeline import Outcome, run_training
from kospace.training.progress import ProgressCallback
from kospace.training.runtime import RuntimeOptions

type PathName = str | os.PathLike[str]

# The key in a manifest's source that each parameter of `train` overrides.
_SOURCE_KEYS = {"columns": "columns", "form": "format", "encoding": "encoding", "clean": "clean"}


def train(
    corpus: PathName | Iterable[PathName],
    output: PathName,
    *,
    base: PathName | None = None,
    feedback: PathName | None = None,
    recipe: str | None = None,
    clean: str | None = None,
    columns: str | Iterable[str] = (),
    form: str | None = None,
    encoding: str | None = None,
    dev: PathName | Iterable[PathName] = (),
    minutes: float | None = None,
    epochs: float | None = None,
    seed: int | None = None,
    settings: dict[str, Any] | None = None,
    vectors: PathName | None = None,
    data: PathName | None = None,
    work: PathName | None = None,
    overwrite: bool = False,
    device: str = "auto",
    jobs: int | None = None,
    tensorboard: PathName | None = None,
    report: ProgressCallback = lambda line: None,
) -> Outcome:
    """Train or fine-tune a model. After an interrupt, the same call resumes from a checkpoint.

    Args:
        corpus: Files and directories of correctly spaced text, or one manifest (`.toml`). It may
            be empty if `base` and `feedback` are given.
        output: The model directory to write.
        base: The model to fine-tune: "ko", "en", "zh" or a model directory.
        feedback: A feedback database, whose confirmed texts are added to the training data.
        recipe: "default", "cho2018" or "duan2018".
        clean: The cleaner for the corpus: "drama", "subtitles", "transcript" or "tweets".
        columns: The columns to read from tables.
        form: The file format of the corpus. By default, each file's extension selects it.
        encoding: The text encoding of the corpus. By default it is detected.
        dev: Files of spaced text to validate on. By default, some training lines are held out.
        minutes: The time limit of the training loop.
        epochs: The maximum number of passes over the corpus.
        seed: The random seed.
        settings: Overrides of the recipe by key, such as `{"shape.lstm": 32}`.
        vectors: For a paper's recipe, character vectors: a text file or a fastText `.bin` model.
        data: The directory that a manifest's paths are relative to.
        work: The checkpoint directory. The default, `OUTPUT.work`, is removed on success.
        overwrite: Whether to replace a model that is in `output`.
        device: "cpu", "gpu", or "auto" for a GPU if the Keras backend finds one.
        jobs: The number of threads that prepare batches, which does not affect the result. The
            default is the number of cores, up to 8.
        tensorboard: The directory to write TensorBoard logs to.
        report: Called with each progress message. The first one names the device.

    Returns:
        The dev scores of the new model, and of `base`.

    Raises:
        ModelError: `base` is unknown or damaged.
        KospaceError: An argument, the manifest or the corpus is invalid, a required package is
            not installed, or `device` is "gpu" and there is none.
        OSError: A file cannot be read or written.
    """
    corpus_paths = _to_paths(corpus)
    _check_arguments(corpus_paths, base, feedback, minutes)
    runtime = RuntimeOptions(device, jobs, None if tensorboard is None else Path(tensorboard))
    column_names = (columns,) if isinstance(columns, str) else tuple(columns)
    source_overrides = _parse_source_overrides(
        _drop_none(columns=column_names or None, form=form, encoding=encoding, clean=clean)
    )
    recipe_overrides = (settings or {}) | _drop_none(
        name=recipe, minutes=minutes, epochs=epochs, seed=seed, vectors=vectors
    )
    manifest = _load_manifest(corpus_paths)
    if base is not None and (fine_tuning := manifest.fine_tuning_overrides) is not None:
        # The base model already has the student's layers.
        overrides = merge_settings(manifest.recipe_overrides, fine_tuning)
        manifest = manifest.model_copy(update={"recipe_overrides": overrides, "student": None})
    manifest_overrides = _drop_none(
        sources=tuple(source.model_copy(update=source_overrides) for source in manifest.sources),
        recipe_overrides=merge_settings(manifest.recipe_overrides, recipe_overrides),
        dev_files=tuple(path.absolute() for path in _to_paths(dev)) or None,
        data_directory=None if data is None else Path(data),
    )
    manifest = manifest.model_copy(update=manifest_overrides)

    notes: list[str] = []
    feedback_lines = {} if feedback is None else read_feedback(Path(feedback))
    base_model = None if base is None else Model(find_model(base), memory_map=False)
    if feedback_lines and base_model and (language := detect_base_language(base_model)):
        feedback_lines = _filter_feedback(feedback_lines, language, notes.append)
    job = TrainingJob(manifest, base_model, report, feedback_lines, runtime)
    if recipe_overrides:
        try:
            job.resolve_recipe()
        except KospaceError as error:
            raise OptionError(str(error)) from None
    return run_training(job, Path(output), None if work is None else Path(work), overwrite, notes)


def _check_arguments(
    corpus_paths: list[Path], base: object, feedback: object, minutes: float | None
) -> None:
    if not corpus_paths and feedback is None:
        raise OptionError("`corpus` is required: a file or a directory of correctly spaced text")
    if not corpus_paths and base is None:
        raise OptionError("`base` is required when `feedback` is given without `corpus`")
    if len(corpus_paths) > 1 and any(path.suffix == ".toml" for path in corpus_paths):
        raise OptionError(
            f"a manifest must be the only path in `corpus`; received {len(corpus_paths)} paths"
        )
    if base == "auto":
        raise OptionError("`base` must be a single model, such as ko or en; received 'auto'")
    if minutes is not None and not minutes > 0:
        raise OptionError(f"`minutes` must be greater than 0; received {minutes}")


def _parse_source_overrides(arguments: dict[str, Any]) -> dict[str, Any]:
    """Validate the arguments that apply to every source, and return them by field name."""
    overrides: dict[str, Any] = {}
    for parameter, value in arguments.items():
        key = _SOURCE_KEYS[parameter]
        try:
            source = parse_settings(Source, {"file": Path(), key: value})
        except KospaceError as error:
            raise OptionError(str(error).replace(key, f"`{parameter}`", 1)) from None
        overrides |= source.model_dump(include=source.model_fields_set - {"path"})
    return overrides


def _load_manifest(corpus_paths: list[Path]) -> Manifest:
    if corpus_paths and corpus_paths[0].suffix == ".toml":
        return read_manifest(corpus_paths[0])
    return Manifest(sources=tuple(Source(file=path) for path in corpus_paths))


def _filter_feedback(
    feedback_lines: dict[str, str], language: str, progress_callback: ProgressCallback
) -> dict[str, str]:
    """Keep the lines in `language`, since one database holds every language that was served."""
    lines = filter_by_language(list(feedback_lines), language)
    if not lines:
        raise KospaceError(
            f"none of the {len(feedback_lines):,} confirmed lines is in the base model's language, "
            f"{language}"
        )
    if skipped_count := len(feedback_lines) - len(lines):
        progress_callback(
            f"skipped {skipped_count:,} confirmed lines whose language is not {language}"
        )
    return {line: feedback_lines[line] for line in lines}


def _to_paths(names: PathName | Iterable[PathName]) -> list[Path]:
    return [Path(names)] if isinstance(names, str | os.PathLike) else list(map(Path, names))


def _drop_none(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
