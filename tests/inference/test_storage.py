"""Lexicons and word lists that are malformed, although their checksums are valid."""

import json
import shutil

import numpy as np
import pytest

import kospace
from kospace.inference.config import LEXICON_FILE, WORD_LIST_FILE, compute_checksum
from kospace.inference.model import find_model

FILE_NAMES = {"en": LEXICON_FILE, "zh": WORD_LIST_FILE}
HASH_TABLE_FIELDS = [
    *[("en", field) for field in ("words", "word_pilots", "pairs", "pair_pilots")],
    *[("zh", field) for field in ("words", "word_pilots")],
]
CORRUPTIONS = {
    "missing": lambda array: None,
    "empty": lambda array: array[:0],
    "one element": lambda array: array[:1],
    "scalar": lambda array: np.array(array[0]),
    "two dimensions": lambda array: array[:64].reshape(8, 8),
    "signed": lambda array: array.astype(np.int16),
    "64 bits": lambda array: array.astype(np.uint64),
    "float": lambda array: array.astype(np.float32),
    "big-endian": lambda array: array.astype(">u2"),
}
# Has letters at both ends of the spelling model's alphabet.
TEXT = "aaasunnydayжжжinthepark'0我们明天去北京" * 8


@pytest.fixture(scope="module")
def corrupt_model(tmp_path_factory):
    """Return a function that replaces one field of a shipped model's copy, and returns its path."""
    root = tmp_path_factory.mktemp("models")
    for language in FILE_NAMES:
        shutil.copytree(find_model(language), root / language)

    def replace_field(language, field, corrupt):
        path = root / language / FILE_NAMES[language]
        record = np.load(find_model(language) / path.name, mmap_mode="r")[0]
        fields = {name: record[name][: 1 << 15] for name in record.dtype.names}
        fields[field] = corrupt(fields[field])
        fields = {name: array for name, array in fields.items() if array is not None}
        layout = [(name, array.dtype, array.shape) for name, array in fields.items()]
        path.unlink()  # an earlier model may still map it
        np.save(path, np.array([tuple(fields.values())], layout))
        config_path = path.with_name("config.json")
        config = json.loads(config_path.read_bytes())
        config["checksums"][path.name] = compute_checksum(path)
        config_path.write_text(json.dumps(config))
        return path.parent

    return replace_field


@pytest.mark.parametrize("corruption", CORRUPTIONS)
@pytest.mark.parametrize(("language", "field"), HASH_TABLE_FIELDS)
def test_malformed_hash_table_is_rejected(corrupt_model, language, field, corruption):
    directory = corrupt_model(language, field, CORRUPTIONS[corruption])
    with pytest.raises(kospace.ModelError, match="damaged model directory"):
        kospace.Spacer(directory).space(TEXT)


@pytest.mark.parametrize("corruption", CORRUPTIONS)
def test_malformed_spelling_table_is_rejected(corrupt_model, corruption):
    directory = corrupt_model("en", "spelling", CORRUPTIONS[corruption])
    with pytest.raises(kospace.ModelError, match="damaged model directory"):
        kospace.Spacer(directory).space(TEXT)


@pytest.mark.parametrize("length", [1000, 31_000])
def test_short_spelling_table_is_rejected(corrupt_model, length):
    directory = corrupt_model("en", "spelling", lambda array: array[:length])
    with pytest.raises(kospace.ModelError, match="damaged model directory"):
        kospace.Spacer(directory).space(TEXT)


@pytest.mark.parametrize("length", [2, 3, 1000])
@pytest.mark.parametrize(("language", "field"), HASH_TABLE_FIELDS)
def test_random_hash_table_of_valid_shape_is_read_in_bounds(corrupt_model, language, field, length):
    def randomize_array(array):
        return np.random.default_rng(0).integers(0, np.iinfo(array.dtype).max, length, array.dtype)

    spacer = kospace.Spacer(corrupt_model(language, field, randomize_array))
    assert spacer.space(TEXT).replace(" ", "") == TEXT
