"""Data and assertions that the training tests share."""

import itertools
import os
from dataclasses import replace

import numpy as np

from kospace.core.gaps import read_gaps
from kospace.inference.model import Model
from kospace.settings import parse_settings
from kospace.training import compute_keras_inputs, load_keras_model
from kospace.training.data.corpus import Corpus
from kospace.training.data.preprocessing import preprocess_sources
from kospace.training.data.splits import read_splits
from kospace.training.frameworks import get_keras_modules, import_frameworks, select_backend
from kospace.training.job import TrainingJob
from kospace.training.manifest import Manifest, read_manifest

QUICK_SETTINGS = {"epochs": 1, "min_steps": 120, "batch_characters": 400}


def combine_phrases(*alternatives):
    """Return every sentence that has one phrase from each list."""
    return [" ".join(phrases) for phrases in itertools.product(*alternatives)]


CHINESE_SENTENCES = combine_phrases(
    ["我们", "那 位 老师", "他 的 朋友", "学生"],
    ["昨天", "每 个 星期", "很 少"],
    ["使用 电子邮件", "参观 博物馆", "研究 人工智能", "买 书"],
    ["。", "吗 ？", "和 报纸 。"],
)
ENGLISH_SENTENCES = combine_phrases(
    ["My sister", "The old man", "Nobody", "Our teacher"],
    ["likes", "never buys", "is selling", "found"],
    ["green apples", "a red bicycle", "fresh bread", "two small boats"],
    ["today.", "at the market.", "in winter."],
)


def write_lines(path, lines):
    path.write_text("\n".join(lines), "utf-8")
    return path


def create_environment(**variables):
    """Training in the test process sets variables that a user's shell would lack."""
    names = (name for name in os.environ if not name.startswith(("TF_", "KERAS_", "OMP_WAIT")))
    return {name: os.environ[name] for name in names} | variables


def create_other_backend_environment():
    """Return an environment that selects the backend that the test process does not use."""
    name = "torch" if select_backend() == "tensorflow" else "tensorflow"
    return create_environment(KERAS_BACKEND=name)


def create_splits(directory, **manifest_table):
    store_directory = directory / "checkpoints" / "lines"
    store_directory.mkdir(parents=True)
    return read_splits(parse_settings(Manifest, manifest_table), store_directory, print)


def preprocess_manifest(path, store_directory, **overrides):
    manifest = read_manifest(path).model_copy(update=overrides)
    splits = read_splits(manifest, store_directory, print)
    return preprocess_sources(manifest, splits.group_lines_by_source(len(manifest.sources)), 0)


def assert_agrees_with_keras(directory, text, max_difference, max_mean_difference):
    """Compare the ONNX model in `directory` with the network that fine-tuning rebuilds from it."""
    import_frameworks(get_keras_modules())
    from kospace.training.trainer_factory import create_trainer_from_base

    model, corpus = Model(directory), Corpus.from_text(text)
    recipe = TrainingJob(Manifest(sources=()), model, print).resolve_recipe()
    input_spaces = corpus.input_spaces & (np.arange(len(corpus)) < 9)
    expected = create_trainer_from_base(model, recipe).predict_spaces(corpus, input_spaces)
    gaps = read_gaps(text)
    gaps.input_spaces[:] = input_spaces
    model.config = replace(model.config, edit_odds=(1, 1))  # they apply after the graph
    actual = model.predict_gaps(gaps).probabilities
    differences = np.abs(actual - expected.clip(0, 1))
    assert differences.max() < max_difference
    assert differences.mean() < max_mean_difference


def assert_keras_model_matches_graph(directory, texts, tmp_path):
    """Compare a paper's ONNX graph with its Keras model, after saving and loading that."""
    load_keras_model(directory).save(tmp_path / "model.keras")
    import keras
    import onnxruntime

    keras_model = keras.saving.load_model(tmp_path / "model.keras")
    session = onnxruntime.InferenceSession(directory / "network.onnx")
    for text in texts:
        inputs = compute_keras_inputs(directory, text)
        (expected,) = session.run(["space"], inputs)
        actual = keras.ops.convert_to_numpy(keras_model(inputs))
        np.testing.assert_allclose(actual, expected, atol=1e-4, strict=True)
