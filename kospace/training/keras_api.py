"""A model directory as a Keras model, for use outside kospace."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kospace.core.features import Alphabet
from kospace.errors import KospaceError, ModelError, OptionError
from kospace.inference.config import WEIGHTS_FILE
from kospace.inference.model import Model, find_model
from kospace.io.writing import open_atomic_writer
from kospace.training.data.corpus import Corpus
from kospace.training.frameworks import (
    get_keras_modules,
    import_frameworks,
    use_default_keras_settings,
)

if TYPE_CHECKING:
    import keras


def load_keras_model(model: str | os.PathLike[str]) -> keras.Model:
    """Rebuild a model's network in floats, from built-in Keras layers only.

    Args:
        model: "ko", "en", "zh" or a model directory.

    Returns:
        A functional model. Its inputs are those of `compute_keras_inputs`, for any number of
        windows of one length. Its output is that of `network.onnx`: the probability of a space
        after each character, shaped (windows, gaps), or for the tag sets BE and BEMS the
        log-probability of each label, shaped (windows, gaps, labels).

    Raises:
        ModelError: `model` is unknown or damaged, or has no `weights.npz`.
        KospaceError: Keras or its backend is not installed, or the backend is not supported.
    """
    loaded_model = _load_model(model)
    if not (loaded_model.file_directory / WEIGHTS_FILE).is_file():
        raise ModelError(f"{loaded_model.directory} has no {WEIGHTS_FILE} to build a network from")
    import_frameworks(get_keras_modules("onnx"))
    from kospace.training.export.keras_model import build_keras_model

    with use_default_keras_settings():
        return build_keras_model(loaded_model)


def export_keras_model(model: str | os.PathLike[str], output: str | os.PathLike[str]) -> None:
    """Save `load_keras_model(model)` as a file that `keras.saving.load_model` opens on its own.

    Args:
        model: "ko", "en", "zh" or a model directory.
        output: The `.keras` file to write or replace.

    Raises:
        KospaceError: `output` has another suffix, or `load_keras_model` fails.
        OSError: `output` cannot be written.
    """
    if Path(output).suffix != ".keras":
        raise OptionError(f"`output` must end in .keras; received {os.fspath(output)!r}")
    with open_atomic_writer(Path(output)) as stream, tempfile.TemporaryDirectory() as directory:
        load_keras_model(model).save(path := Path(directory, "model.keras"))
        with path.open("rb") as saved_file:
            shutil.copyfileobj(saved_file, stream)


def compute_keras_inputs(model: str | os.PathLike[str], text: str) -> dict[str, NDArray[Any]]:
    """Return the inputs of `load_keras_model(model)`. This does not import Keras.

    Args:
        model: "ko", "en", "zh" or a model directory.
        text: Lines that each become one window. Without their spaces, they must have one length,
            which is at most the model's `windowing.size`.

    Returns:
        For the default recipe, `rows`: the indices into the embedding table, shaped (windows, gaps,
        columns), and with a lexicon or word list also `dense_features`. For a paper's recipe,
        `characters`: the indices into its alphabet, shaped (windows, gaps).

    Raises:
        KospaceError: `model` is unknown or damaged, or the lines have invalid lengths.
    """
    loaded_model, corpus = _load_model(model), Corpus.from_text(text)
    config = loaded_model.config
    lengths = sorted(set(corpus.line_lengths.tolist()))
    if len(lengths) != 1 or lengths[0] > config.windowing.size:
        raise KospaceError(
            f"the lines of `text` must have one length, of 1 to {config.windowing.size} characters "
            f"without spaces; received the lengths {lengths}"
        )
    positions = np.arange(len(corpus)).reshape(-1, lengths[0])
    code_points, input_spaces = corpus.code_points[positions], corpus.input_spaces[positions]
    if config.alphabet:
        return {"characters": Alphabet(config.alphabet).get_indices(code_points)}
    inputs = loaded_model.features.compute_inputs(code_points, input_spaces)
    return {name: array for name, array in inputs._asdict().items() if array.size}


def _load_model(model: str | os.PathLike[str]) -> Model:
    if model == "auto":
        raise OptionError("the model must be a single one, such as ko or en; received 'auto'")
    return Model(find_model(model))
