import threading

import pytest

from kospace.training import train
from tests.training.helpers import QUICK_SETTINGS

pytestmark = pytest.mark.slow


def list_pipeline_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("kospace-")]


@pytest.mark.parametrize("jobs", [1, 5])
def test_thread_count_does_not_change_the_model(corpus_file, trained_model, tmp_path, jobs):
    thread_counts = []

    def count_threads(message):
        thread_counts.append(len(list_pipeline_threads()))

    train(corpus_file, tmp_path / "model", settings=QUICK_SETTINGS, jobs=jobs, report=count_threads)
    assert any(thread_counts) == (jobs > 1)
    for name in ("table.npy", "network.onnx"):
        assert (tmp_path / "model" / name).read_bytes() == (trained_model / name).read_bytes()


def test_interrupt_stops_the_threads(corpus_file, tmp_path):
    def interrupt_at_first_validation(message):
        if "step" in message:
            raise KeyboardInterrupt

    options = {"settings": QUICK_SETTINGS, "jobs": 3, "report": interrupt_at_first_validation}
    with pytest.raises(KeyboardInterrupt) as raised:
        train(corpus_file, tmp_path / "model", **options)
    assert raised.traceback  # the frames are still referenced, so nothing is garbage-collected
    assert not list_pipeline_threads()


@pytest.mark.parametrize(
    "target",
    [
        "kospace.training.data.dataset._split_into_shards",
        "kospace.training.trainers.embedding_trainer.add_spacing_noise",
    ],
)
def test_error_in_a_thread_reaches_the_caller(corpus_file, tmp_path, monkeypatch, target):
    def raise_error(*arguments):
        raise MemoryError("injected")

    monkeypatch.setattr(target, raise_error)
    with pytest.raises(MemoryError, match="injected"):
        train(corpus_file, tmp_path / "model", jobs=3)
    assert not list_pipeline_threads()
