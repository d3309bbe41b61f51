"""Finding a model directory, loading it, and predicting with it."""

import functools
import os
from pathlib import Path

from kospace.core.features import FeatureExtractor, Vocabulary
from kospace.core.gaps import Gaps, read_gaps
from kospace.core.lexicon import Lexicon, check_window_size
from kospace.errors import ModelError
from kospace.inference.config import (
    CONFIG_FILE,
    GRAPH_FILE,
    HASHTAG_GRAPH_FILE,
    INCOMING_DIRECTORY,
    TABLE_FILE,
    compute_checksum,
    read_config,
)
from kospace.inference.error_context import scale_edit_odds
from kospace.inference.network import CharacterNetwork, EmbeddingNetwork
from kospace.inference.prediction import Prediction
from kospace.inference.storage import find_vocabulary_file, load_array, load_vocabulary

_PACKAGE_DIRECTORY = Path(__file__).parent.parent
# Inside the package once installed, and beside it in a checkout.
_SHIPPED_DIRECTORY = _PACKAGE_DIRECTORY / "models"
if not _SHIPPED_DIRECTORY.is_dir():
    _SHIPPED_DIRECTORY = _PACKAGE_DIRECTORY.parent / "models"


def list_shipped_models() -> list[str]:
    return sorted(path.parent.name for path in _SHIPPED_DIRECTORY.glob(f"*/{CONFIG_FILE}"))


def find_model(name: str | os.PathLike[str]) -> Path:
    """Return the directory of a shipped model's name, or of a path."""
    if isinstance(name, str) and name in list_shipped_models():
        return _SHIPPED_DIRECTORY / name
    if not os.fspath(name) or not os.path.isdir(name):
        choices = ", ".join(["auto", *list_shipped_models()])
        raise ModelError(
            f"unknown model {os.fspath(name)!r}: expected {choices} or a model directory"
        )
    return Path(name).absolute()


class Model:
    """A loaded model directory.

    Args:
        directory: The model directory.
        memory_map: Pass False if the files may be replaced, since Windows locks a mapped file.

    Raises:
        ModelError: A file is missing or damaged, or the format is newer than this release.
    """

    def __init__(self, directory: Path, *, memory_map: bool = True) -> None:
        self.directory = directory
        # A shipped model is pickled by name, since its path differs between machines.
        is_shipped = directory.parent == _SHIPPED_DIRECTORY
        self.name: str | Path = directory.name if is_shipped else directory
        incoming = directory / INCOMING_DIRECTORY
        self.file_directory = incoming if incoming.is_dir() else directory
        self._current_file = CONFIG_FILE  # the one that an error is attributed to
        try:
            self._load_files(memory_map)
        except ModelError:
            raise
        except Exception as error:  # ONNX Runtime's errors have no narrower base class
            message = getattr(error, "strerror", None) or " ".join(str(error).split())
            if isinstance(error, KeyError):
                message = f"{message} is missing"
            raise ModelError(
                f"damaged model directory {directory}: {self._current_file}: {message}"
            ) from error
        self.language = directory.name if is_shipped else self.config.base_language

    def predict_gaps(
        self, gaps: Gaps, threshold: float | None = None, is_hashtag: bool = False
    ) -> Prediction:
        """Return the probability of a space in each of `gaps`, never exactly 0 or 1.

        `threshold` overrides the model's own. `is_hashtag` applies to every line.
        """
        prediction = Prediction(gaps, threshold or self.config.threshold)
        network = self._hashtag_network if is_hashtag else self._network
        network.write_probabilities(prediction, is_hashtag)
        if not is_hashtag and self.config.edit_odds != (1, 1):
            scale_edit_odds(prediction, *self.config.edit_odds)
        return prediction

    def _load_files(self, memory_map: bool) -> None:
        config = self.config = read_config(self.file_directory)
        for name, expected in config.checksums.items():
            if (actual := compute_checksum(self._select_file(name))) != expected:
                raise ValueError(f"expected the checksum {expected}; found {actual}")

        self.vocabulary: Vocabulary | None = None
        if file_name := find_vocabulary_file(config.checksums):
            self.vocabulary = load_vocabulary(self._select_file(file_name), memory_map)
        self._current_file = CONFIG_FILE
        if isinstance(self.vocabulary, Lexicon):
            check_window_size(config.windowing.size)

        self._network: CharacterNetwork | EmbeddingNetwork
        if config.alphabet:
            self._network = CharacterNetwork(self._select_file(GRAPH_FILE), config)
        else:
            self.features = FeatureExtractor(config.ngrams, self.vocabulary, config.character_map)
            table = load_array(self._select_file(TABLE_FILE), memory_map)
            row_count = sum(self.features.column_sizes)
            if len(table) != row_count or table.ndim != 2 or table.dtype != "uint8":
                raise ValueError(
                    f"{CONFIG_FILE} requires {row_count} rows of uint8; "
                    f"found {table.dtype} of shape {table.shape}"
                )
            graph_path = self._select_file(GRAPH_FILE)
            self._network = EmbeddingNetwork(graph_path, table, self.features, config.windowing)
        self.predict_gaps(read_gaps("00\n00"))  # fails if the graph does not match its inputs

        self._hashtag_network = self._network
        if HASHTAG_GRAPH_FILE in config.checksums and not config.alphabet:
            graph_path = self._select_file(HASHTAG_GRAPH_FILE)
            self._hashtag_network = EmbeddingNetwork(
                graph_path, table, self.features, config.windowing
            )

    def _select_file(self, name: str) -> Path:
        self._current_file = name
        return self.file_directory / name


@functools.cache
def load_shipped_model(name: str) -> Model:
    return Model(find_model(name))


def load_english_lexicon() -> Lexicon:
    lexicon = load_shipped_model("en").vocabulary
    assert isinstance(lexicon, Lexicon)
    return lexicon
