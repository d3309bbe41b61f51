import shutil

import pytest

import kospace
from kospace.core.gaps import read_gaps
from kospace.evaluation.metrics import remove_spaces
from kospace.inference.config import GRAPH_FILE, HASHTAG_GRAPH_FILE, read_config, write_config
from kospace.inference.model import Model
from kospace.training import train
from tests.helpers import UNSEEN
from tests.training.helpers import QUICK_SETTINGS, assert_agrees_with_keras, write_lines


@pytest.mark.slow
def test_student_has_smaller_layers_over_the_same_table(corpus_file, trained_model, tmp_path):
    lines = [f"sources = [{{file = '{corpus_file}'}}]", "student.shape = {filters=24, stride=8}"]
    output = tmp_path / "model"
    train(write_lines(tmp_path / "manifest.toml", lines), output, settings=QUICK_SETTINGS)
    assert kospace.space(remove_spaces(UNSEEN), model=output) == UNSEEN
    assert (output / "table.npy").read_bytes() == (trained_model / "table.npy").read_bytes()
    student_size, size = (
        (path / "network.onnx").stat().st_size for path in (output, trained_model)
    )
    assert student_size < size
    assert_agrees_with_keras(output, UNSEEN, 0.08, 0.01)


@pytest.mark.slow
def test_hashtags_go_to_their_own_student(english_manifest, tmp_path):
    path = shutil.copytree(english_manifest.parent, tmp_path / "data") / english_manifest.name
    write_lines(path.with_name("pairs.tsv"), ["the oldman\tthe old man", "e \u0301\te\u0301"])
    settings = 'dev_pairs = ["pairs.tsv"]\ntags.student.shape = {filters=24, stride=8}\n'
    path.write_text(settings + path.read_text())
    output = tmp_path / "model"
    scores = train(path, output).scores
    assert (scores["dev.tsv"], scores["pairs.tsv"]) == (1, 0.5)
    assert (output / HASHTAG_GRAPH_FILE).stat().st_size < (output / GRAPH_FILE).stat().st_size

    def predict_probabilities():
        model, gaps = Model(output, memory_map=False), read_gaps("zorblaxapples")
        return [model.predict_gaps(gaps, None, flag).probabilities.tolist() for flag in (0, 1)]

    text_probabilities, hashtag_probabilities = predict_probabilities()
    (output / HASHTAG_GRAPH_FILE).unlink()
    with pytest.raises(kospace.ModelError, match=HASHTAG_GRAPH_FILE):
        predict_probabilities()
    write_config(read_config(output), output)
    assert predict_probabilities()[0] == text_probabilities
    assert predict_probabilities()[1] != hashtag_probabilities
