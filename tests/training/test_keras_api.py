import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from kospace import KospaceError
from kospace.core.gaps import read_gaps
from kospace.inference.model import Model, find_model
from kospace.training import compute_keras_inputs, load_keras_model
from tests.helpers import ROOT, UNSEEN, assert_cli_error, invoke_cli
from tests.training.helpers import create_other_backend_environment

KOREAN_TEXTS = ["처음보는 낱말도섞여있다면어떨까?", f"{UNSEEN}\n{UNSEEN.replace(' ', '')}"]
ENGLISH_TEXTS = ["Whatif ithasawordlikezorbling?"]
CHINESE_TEXTS = ["这句话里有几个从来没见过的词。"]

PREDICTION_SCRIPT = """
import sys
sys.modules["kospace"] = None
import keras, numpy
model = keras.saving.load_model("model.keras")
numpy.save("output.npy", model.predict(dict(numpy.load("inputs.npz")), verbose=0))
"""


def assert_matches_onnx_graph(probabilities, directory, text):
    """The graph's layers are quantized to 8 bits."""
    model = Model(directory)
    model.config = replace(model.config, edit_odds=(1, 1))  # they apply after the graph
    expected = model.predict_gaps(read_gaps(text)).probabilities
    differences = np.abs(probabilities - expected.reshape(probabilities.shape))
    assert differences.max() < 0.08
    assert differences.mean() < 0.01


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("models/ko", KOREAN_TEXTS),
        ("models/en", ENGLISH_TEXTS),
        ("models/zh", CHINESE_TEXTS),
        ("tests/stored/model_1", KOREAN_TEXTS),
        ("tests/stored/model_2", ENGLISH_TEXTS),
        ("tests/stored/model_3", CHINESE_TEXTS),
    ],
    ids=["ko", "en", "zh", "format_1", "format_2", "format_3"],
)
def test_keras_model_matches_the_onnx_graph(name, texts):
    model = load_keras_model(ROOT / name)
    from keras import ops

    for text in texts:
        probabilities = ops.convert_to_numpy(model(compute_keras_inputs(ROOT / name, text)))
        assert_matches_onnx_graph(probabilities, ROOT / name, text)


@pytest.mark.slow
def test_exported_file_loads_on_the_other_backend_without_kospace(tmp_path):
    result = invoke_cli("export", "zh", "-o", tmp_path / "model.keras")
    assert (result.returncode, result.stdout) == (0, b"")
    np.savez(tmp_path / "inputs.npz", **compute_keras_inputs("zh", CHINESE_TEXTS[0]))
    environment = create_other_backend_environment()
    command = [sys.executable, "-c", PREDICTION_SCRIPT]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=300)
    assert_matches_onnx_graph(np.load(tmp_path / "output.npy"), find_model("zh"), CHINESE_TEXTS[0])


@pytest.mark.slow
def test_documented_example_runs():
    page = (ROOT / "docs" / "training.md").read_text("utf-8")
    example, variables = re.search(r"(?s)## Keras models.*?```python\n(.*?)```", page)[1], {}
    exec(example, variables)
    assert (variables["probabilities"][0, :-1] > 0.5).nonzero()[0].tolist() == [1, 4, 5]


@pytest.mark.slow
@pytest.mark.parametrize("content", [b"", b"PK\x03\x04", None], ids=["empty", "truncated", "other"])
def test_damaged_weights_give_one_line(tmp_path, content):
    directory = shutil.copytree(ROOT / "tests/stored/model_4", tmp_path / "model")
    other_weights = (find_model("zh") / "weights.npz").read_bytes()
    (directory / "weights.npz").write_bytes(other_weights if content is None else content)
    result = invoke_cli("export", directory, "-o", tmp_path / "model.keras")
    assert_cli_error(result, "damaged model directory", "weights.npz")
    assert list(tmp_path.iterdir()) == [directory]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ko -o model.h5", "-o must end in .keras; received 'model.h5'"),
        ("ko -o absent/model.keras", "model.keras: No such file"),
        ("kr -o model.keras", "unknown model 'kr'"),
        ("auto -o model.keras", "must be a single one"),
        ("stripped -o model.keras", "has no weights.npz"),
    ],
)
def test_invalid_export_writes_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    ignore_weights = shutil.ignore_patterns("weights.npz")
    shutil.copytree(ROOT / "tests/stored/model_4", "stripped", ignore=ignore_weights)
    assert_cli_error(invoke_cli("export", *arguments.split()), message)
    assert [path.name for path in tmp_path.iterdir()] == ["stripped"]


@pytest.mark.parametrize(
    ("text", "lengths"),
    [(" \n", "[]"), ("가\n가 나", "[1, 2]"), ("가" * 5000, "[5000]")],
    ids=["empty", "unequal", "long"],
)
def test_lines_must_fit_windows_of_one_length(text, lengths):
    with pytest.raises(KospaceError, match=re.escape(f"received the lengths {lengths}")):
        compute_keras_inputs("ko", text)
