"""The files of a model directory, and the contents of its `config.json`."""

import json
import zlib
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from kospace.core.features import NgramSpec
from kospace.core.windows import Windowing
from kospace.errors import KospaceError, ModelError

FORMAT_VERSION = 4
CONFIG_FILE = "config.json"
GRAPH_FILE = "network.onnx"
HASHTAG_GRAPH_FILE = "hashtag_network.onnx"  # optional: smaller layers, over the same table
TABLE_FILE = "table.npy"
LEXICON_FILE = "lexicon.npy"
WORD_LIST_FILE = "words.npy"
WEIGHTS_FILE = "weights.npz"  # for fine-tuning: the Keras weights, and the table's scales
CHECKED_FILES = (GRAPH_FILE, HASHTAG_GRAPH_FILE, TABLE_FILE, LEXICON_FILE, WORD_LIST_FILE)
# Holds a complete new model while its files replace the old ones. If it exists, it is loaded.
INCOMING_DIRECTORY = ".incoming"
MIN_PROBABILITY = 1e-6  # of a network's output; exactly 0 or 1 denotes a constraint
MAX_EDIT_ODDS = 1000
LANGUAGE_BY_SCRIPT = {"other": "ko", "latin": "en", "chinese": "zh"}

# The stored keys of the fields of `Windowing` and `NgramSpec`, in field order.
_WINDOWING_KEYS = ("size", "overlap", "hopping")
_NGRAM_KEYS = ("first", "last", "rows")


@dataclass(frozen=True)
class ModelConfig:
    """Field names are internal. The stored keys appear only in this module."""

    windowing: Windowing
    threshold: float
    hashtag_threshold: float
    recipe: dict[str, Any]
    script: str  # of the training text: "latin", "alphabet", "chinese" or "other"
    ngrams: tuple[NgramSpec, ...] = ()
    # Each character of the first string is hashed as the corresponding one of the second.
    character_map: tuple[str, str] = ("", "")
    alphabet: str = ""  # without `ngrams`, the network's input is each character's index in this
    tag_set: str = "01"
    checksums: dict[str, int] = field(default_factory=dict)  # CRC-32 by file name
    dev_scores: dict[str, float] = field(default_factory=dict)
    base_language: str | None = None  # the shipped model that a fine-tuned model replaces
    edit_odds: tuple[float, float] = (1.0, 1.0)  # the factors of `scale_edit_odds`


def write_config(config: ModelConfig, directory: Path) -> None:
    """Write `config.json`, with the checksums of the files that are in `directory`."""
    file_names = [name for name in CHECKED_FILES if (directory / name).exists()]
    stored = {
        "format_version": FORMAT_VERSION,
        "windowing": dict(zip(_WINDOWING_KEYS, astuple(config.windowing), strict=True)),
        "threshold": config.threshold,
        "tag_threshold": config.hashtag_threshold,
        "edit_odds": config.edit_odds,
        "recipe": config.recipe,
        "script": config.script,
        "grams": [dict(zip(_NGRAM_KEYS, astuple(ngram), strict=True)) for ngram in config.ngrams],
        "alike": config.character_map,
        "alphabet": config.alphabet,
        "tag_set": config.tag_set,
        "checksums": {name: compute_checksum(directory / name) for name in file_names},
        "dev_scores": config.dev_scores,
        "base_language": config.base_language,
    }
    text = json.dumps(stored, indent=1, ensure_ascii=False)
    (directory / CONFIG_FILE).write_text(text + "\n", "utf-8")


def read_config(directory: Path) -> ModelConfig:
    """Read the `config.json` of any format version up to `FORMAT_VERSION`."""
    stored = json.loads((directory / CONFIG_FILE).read_bytes())
    if stored["format_version"] > FORMAT_VERSION:
        raise ModelError(
            f"model {directory} has format version {stored['format_version']}, and this "
            f"kospace reads up to version {FORMAT_VERSION}: upgrade kospace"
        )
    stored = migrate_config(stored)
    check_threshold(stored["threshold"])
    check_threshold(stored["tag_threshold"])
    clean_factor, damaged_factor = stored.get("edit_odds", (1.0, 1.0))
    if not all(0 < factor <= MAX_EDIT_ODDS for factor in (clean_factor, damaged_factor)):
        raise ValueError(
            f"edit_odds must be above 0 and at most {MAX_EDIT_ODDS}; found {stored['edit_odds']}"
        )
    file_names = [name for name in CHECKED_FILES if name in stored["checksums"]]
    file_names += [GRAPH_FILE] if stored["alphabet"] else [GRAPH_FILE, TABLE_FILE]
    return ModelConfig(
        windowing=Windowing(*(stored["windowing"][key] for key in _WINDOWING_KEYS)),
        threshold=stored["threshold"],
        hashtag_threshold=stored["tag_threshold"],
        recipe=stored["recipe"],
        script=stored["script"],
        ngrams=tuple(NgramSpec(*(ngram[key] for key in _NGRAM_KEYS)) for ngram in stored["grams"]),
        character_map=tuple(stored["alike"]),
        alphabet=stored["alphabet"],
        tag_set=stored["tag_set"],
        checksums={name: stored["checksums"][name] for name in file_names},
        dev_scores=stored["dev_scores"],
        base_language=stored["base_language"],
        edit_odds=(clean_factor, damaged_factor),
    )


def migrate_config(stored: dict[str, Any]) -> dict[str, Any]:
    """Return `stored` in the current format. No other code depends on the format version."""
    version = stored["format_version"]
    if version < 2:
        stored = {"tag_threshold": stored["threshold"], "latin": False} | stored
    if version < 3:
        recipe = {"name": "default"} | stored["recipe"]
        stored = stored | {
            "windowing": {"hopping": False} | stored["windowing"],
            "recipe": recipe | {"shape": {"stride": 1} | recipe.get("shape", {})},
            "script": "latin" if stored["latin"] else "other",
            "alike": ["", ""],
            "alphabet": "",
            "tag_set": "01",
        }
    if version < 4:
        # Only a model that was fine-tuned from a shipped language has this score.
        is_fine_tuned = "everyday sample" in stored["dev_scores"]
        language = LANGUAGE_BY_SCRIPT.get(stored["script"]) if is_fine_tuned else None
        stored = stored | {"base_language": language}
    return stored


def check_threshold(threshold: float) -> None:
    if not 0 < threshold < 1:
        raise KospaceError(f"`threshold` must be between 0 and 1, exclusive; received {threshold}")
    # A gap that cannot change has a probability of exactly 0 or 1, and is compared in float32.
    if (rounded := np.float32(threshold)) in (0, 1):
        raise KospaceError(
            f"`threshold` must be between 0 and 1, exclusive; received {threshold}, "
            f"which rounds to {rounded:.0f} in float32"
        )


def compute_checksum(path: Path) -> int:
    return zlib.crc32(np.memmap(path, mode="r").data)
