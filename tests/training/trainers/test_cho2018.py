import numpy as np
import pytest

from kospace.core.windows import batch_windows
from kospace.inference.config import read_config
from kospace.training import train
from kospace.training.data.splits import HELD_OUT_KEY
from kospace.training.recipes import ChoRecipe
from tests.helpers import SENTENCES, UNSEEN
from tests.training.helpers import (
    assert_agrees_with_keras,
    assert_keras_model_matches_graph,
    write_lines,
)


def test_windows_have_a_stride_of_70_and_the_later_one_takes_precedence():
    windows = [
        (positions[0], positions[-1], positions[output_mask][-1])
        for batch in batch_windows(np.array([200]), ChoRecipe().windowing, 1000)
        for positions, output_mask in zip(*batch, strict=True)
    ]
    assert sorted(windows) == [(0, 99, 69), (70, 169, 139), (140, 199, 199)]


@pytest.mark.slow
def test_korean_system_trains_and_fine_tunes(corpus_file, tmp_path):
    output = tmp_path / "model"
    settings = {"rate": 0.002, "batch_windows": 16, "min_steps": 300, "epochs": 1}
    assert (
        train(corpus_file, output, recipe="cho2018", settings=settings).scores[HELD_OUT_KEY] > 0.8
    )
    assert_agrees_with_keras(output, "\n".join(["가", UNSEEN * 9]), 1e-4, 1e-5)
    assert_keras_model_matches_graph(
        output, ["가", f"{UNSEEN}\n{UNSEEN[::-1]}", "가" * 100], tmp_path
    )

    corpus = write_lines(tmp_path / "style.txt", (line.replace(" ", "", 1) for line in SENTENCES))
    settings = {"rate": 0.002, "min_steps": 40, "epochs": 0.1}
    scores, base_scores = train(corpus, output, base=output, overwrite=True, settings=settings)
    assert scores[HELD_OUT_KEY] > base_scores[HELD_OUT_KEY] + 0.02


@pytest.mark.slow
def test_english_system_from_a_vectors_file(tmp_path):
    vectors = write_lines(tmp_path / "glove.txt", ["a 0.1 1", "b -1 0.5", "# 0 2"])
    corpus = write_lines(tmp_path / "en.txt", (f"Bad cab no. {index}" for index in range(30)))
    output, settings = tmp_path / "model", {"min_steps": 5, "epochs": 1}
    train(corpus, output, recipe="cho2018", vectors=vectors, settings=settings)
    config = read_config(output)
    assert (config.threshold, len(config.alphabet), config.recipe["vector_size"]) == (0.35, 36, 2)
    assert_agrees_with_keras(output, "A bad cab!", 1e-4, 1e-5)
    assert_keras_model_matches_graph(output, ["A bad cab!"], tmp_path)
