import pytest

from kospace.evaluation.metrics import remove_spaces
from kospace.training import train
from tests.helpers import SENTENCES
from tests.training.helpers import QUICK_SETTINGS, write_lines

pytestmark = pytest.mark.slow


def test_interrupted_run_resumes_to_the_same_model(corpus_file, trained_model, tmp_path):
    def interrupt_at_step_30(message):
        if "step 30" in message:
            raise KeyboardInterrupt

    output, messages = tmp_path / "model", []
    with pytest.raises(KeyboardInterrupt):
        train(corpus_file, output, settings=QUICK_SETTINGS, report=interrupt_at_step_30)
    assert not output.exists()
    train(corpus_file, output, settings=QUICK_SETTINGS, report=messages.append)
    assert "resumed at step 30" in messages
    for name in ("table.npy", "network.onnx"):
        assert (output / name).read_bytes() == (trained_model / name).read_bytes()


def test_time_limit_ends_the_run(corpus_file, tmp_path):
    messages = []
    train(corpus_file, tmp_path, minutes=0.01, epochs=1e9, report=messages.append)
    assert any(message.startswith("100%") for message in messages)


def test_early_stopping_restores_the_best_weights(corpus_file, tmp_path):
    """A tie does not stop a run, so the dev spacing contradicts the training data."""
    dev_lines = (" ".join(remove_spaces(line)) + "!" for line in SENTENCES)
    dev_file, messages = write_lines(tmp_path / "dev.txt", dev_lines), []
    settings = QUICK_SETTINGS | {"patience": 2, "min_steps": 160, "threshold": 0.1}
    train(corpus_file, tmp_path / "model", dev=dev_file, settings=settings, report=messages.append)
    assert any(message.startswith("stopped early") for message in messages)
    assert any(message.startswith("keeping the weights of step") for message in messages)


def test_run_without_early_stopping_keeps_the_last_weights(corpus_file, tmp_path):
    dev_lines = (" ".join(remove_spaces(line)) + "!" for line in SENTENCES)
    dev_file, messages = write_lines(tmp_path / "dev.txt", dev_lines), []
    settings = QUICK_SETTINGS | {"patience": 0, "min_steps": 160, "threshold": 0.1}
    train(corpus_file, tmp_path / "model", dev=dev_file, settings=settings, report=messages.append)
    assert not any(message.startswith(("stopped early", "keeping")) for message in messages)
