import json
import shutil
from pathlib import Path

import pytest

import kospace
from kospace.feedback_store import FeedbackStore
from kospace.inference.model import find_model
from tests.training.helpers import assert_agrees_with_keras

STORED_DIRECTORY = Path(__file__).parents[1] / "stored"  # as earlier releases wrote them


@pytest.fixture
def model_directory(tmp_path):
    return shutil.copytree(find_model("ko"), tmp_path / "model")


def edit_config(model_directory, **changes):
    path = model_directory / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_directory_is_accepted_like_a_name(model_directory):
    assert kospace.space("밥을먹었다", model=model_directory) == "밥을 먹었다"
    assert kospace.space("밥을먹었다", model=str(model_directory)) == "밥을 먹었다"


def test_space_reloads_a_changed_directory(model_directory):
    assert kospace.space("밥을먹었다", model=model_directory) == "밥을 먹었다"
    edit_config(model_directory, threshold=1 - 1e-7)
    assert kospace.space("밥을먹었다", model=model_directory) == "밥을먹었다"


@pytest.mark.parametrize("name", ["kr", "", "no/such/directory"])
def test_unknown_model_error_lists_the_choices(name):
    with pytest.raises(kospace.ModelError, match=f"unknown model '{name}'.*auto, en, ko"):
        kospace.Spacer(name)


@pytest.mark.parametrize("name", ["config.json", "network.onnx", "table.npy"])
@pytest.mark.parametrize("damage", ["missing", "empty", "truncated", "zeroed"])
def test_damaged_file_is_reported(model_directory, name, damage):
    path = model_directory / name
    first_half = path.read_bytes()[: path.stat().st_size // 2]
    if damage == "missing":
        path.unlink()
    else:
        path.write_bytes(
            {"empty": b"", "truncated": first_half, "zeroed": first_half + bytes(len(first_half))}[
                damage
            ]
        )
    with pytest.raises(kospace.ModelError, match=f"^damaged model directory .*{name}: .+$"):
        kospace.Spacer(model_directory)


@pytest.mark.parametrize(
    "changes",
    [
        {"threshold": "high"},
        {"grams": []},
        {"grams": [{"first": 0, "last": 0, "rows": 5}]},
        {"windowing": {"size": 10, "overlap": 10}},
        {"windowing": {"size": 100.5, "overlap": 10}},
        {"checksums": {}},
    ],
)
def test_invalid_config_is_rejected(model_directory, changes):
    edit_config(model_directory, **changes)
    with pytest.raises(kospace.ModelError, match="damaged model directory"):
        kospace.Spacer(model_directory)


def test_newer_format_is_rejected_with_name_and_version(model_directory):
    edit_config(model_directory, format_version=99)
    with pytest.raises(kospace.ModelError, match=f"{model_directory.name} has format version 99"):
        kospace.Spacer(model_directory)


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_earlier_format_gives_its_recorded_probabilities(version):
    model_directory = STORED_DIRECTORY / f"model_{version}"
    text, expected = json.loads((model_directory / "answers.json").read_bytes())
    assert kospace.Spacer(model_directory).probabilities(text) == pytest.approx(expected, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_earlier_format_is_rebuilt_for_fine_tuning(version):
    model_directory = STORED_DIRECTORY / f"model_{version}"
    text, _ = json.loads((model_directory / "answers.json").read_bytes())
    assert_agrees_with_keras(model_directory, text, 0.08, 0.02)


def test_feedback_database_of_schema_version_1_opens():
    (entry,) = FeedbackStore(STORED_DIRECTORY / "feedback_1.db").list_entries()
    assert entry[2:] == ("ko", "밥을먹었다", "밥을 먹었다")


def test_truncated_lexicon_is_reported(tmp_path):
    model_directory = shutil.copytree(find_model("en"), tmp_path / "model")
    (model_directory / "lexicon.npy").write_bytes(b"truncated")
    with pytest.raises(kospace.ModelError, match=r"damaged model directory .*lexicon\.npy"):
        kospace.Spacer(model_directory)


@pytest.mark.parametrize(
    ("name", "max_bytes"), [("ko", 20_000_000), ("en", 15_000_000), ("zh", 8_000_000)]
)
def test_shipped_model_fits_its_size_limit(name, max_bytes):
    assert sum(path.stat().st_size for path in find_model(name).iterdir()) <= max_bytes
