import pytest

from kospace.training import train
from tests.helpers import assert_cli_error, invoke_cli
from tests.training.helpers import QUICK_SETTINGS, write_lines


def read_scalars(directory):
    """Return the values by tag and step, as TensorBoard reads them."""
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    accumulator = EventAccumulator(str(directory)).Reload()
    return {
        tag: [(event.step, event.value) for event in accumulator.Scalars(tag)]
        for tag in accumulator.Tags()["scalars"]
    }


@pytest.mark.slow
def test_each_stage_has_one_point_per_step_after_resuming(corpus_file, tmp_path):
    def interrupt_at_step_60(message):
        if "step 60" in message:
            raise KeyboardInterrupt

    lines = [f"sources = [{{file = '{corpus_file}'}}]", "student.shape.filters = 8"]
    manifest, output = write_lines(tmp_path / "manifest.toml", lines), tmp_path / "model"
    options = {"settings": QUICK_SETTINGS, "tensorboard": tmp_path / "logs"}
    with pytest.raises(KeyboardInterrupt):
        train(manifest, output, report=interrupt_at_step_60, **options)
    outcome = train(manifest, output, **options)

    scalars = read_scalars(tmp_path / "logs" / "model")
    assert [step for step, _ in scalars["dev/score"]] == list(range(0, 121, 10))
    (first_step, first_loss), (last_step, last_loss) = scalars["train/loss"]
    assert (first_step, last_step) == (50, 100)
    assert first_loss > last_loss > 0
    assert 0.002 > scalars["train/learning_rate"][0][1] > scalars["train/learning_rate"][1][1]
    expected_score = pytest.approx(outcome.scores["held-out lines"])
    assert scalars["exported/held-out lines"] == [(120, expected_score)]
    assert "train/characters_per_second" in read_scalars(tmp_path / "logs" / "student")


def test_file_is_rejected_as_the_log_directory(corpus_file, tmp_path):
    result = invoke_cli("train", corpus_file, "-o", tmp_path, "--tensorboard", corpus_file)
    assert_cli_error(result, f"{corpus_file} is not a writable directory")
