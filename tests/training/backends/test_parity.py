import subprocess
import sys

import numpy as np
import pytest

from kospace.training import train
from tests.helpers import ROOT, run_command
from tests.training.helpers import (
    CHINESE_SENTENCES,
    create_environment,
    create_other_backend_environment,
    write_lines,
)

pytestmark = pytest.mark.slow

CASES = [
    *("default", "fine_tuning", "distillation", "adam"),
    *("cho_korean", "cho_english", "duan_01", "duan_bems"),
]


@pytest.fixture(scope="module")
def updates_by_backend(tmp_path_factory):
    directory, result = tmp_path_factory.mktemp("updates"), {}
    for name in ("tensorflow", "torch"):
        path = directory / f"{name}.npz"
        command = [sys.executable, "-m", "tests.training.backends.record_updates", path]
        environment = create_environment(KERAS_BACKEND=name, OMP_NUM_THREADS="1")
        subprocess.run(command, cwd=ROOT, env=environment, check=True, timeout=600)
        with np.load(path) as stored:
            result[name] = dict(stored)
    return result


@pytest.mark.parametrize("case", CASES)
def test_backends_have_the_same_losses_and_gradients(updates_by_backend, case):
    expected, actual = updates_by_backend["tensorflow"], updates_by_backend["torch"]
    assert actual.keys() == expected.keys()
    keys = [key for key in expected if key.startswith(f"{case}/")]
    for key in keys:
        tolerance = 1e-3 * np.abs(expected[key]).max() + 1e-7
        np.testing.assert_allclose(actual[key], expected[key], atol=tolerance, err_msg=key)
    # Fine-tuning changes only the table and its accumulators, and distillation changes all else.
    unchanged_count = {"fine_tuning": len(keys) - 3, "distillation": 2}.get(case, 0)
    assert sum(not expected[key].any() for key in keys) == unchanged_count


def test_run_resumes_from_a_checkpoint_of_the_other_backend(tmp_path):
    """Dropout adds variables whose dtype differs between the backends."""

    def interrupt_at_step_10(message):
        if "step 10" in message:
            raise KeyboardInterrupt

    corpus, output = write_lines(tmp_path / "zh.txt", CHINESE_SENTENCES), tmp_path / "model"
    settings = {"width": 4, "vector_size": 4, "layers": 1, "min_steps": 20, "epochs": 0.1}
    with pytest.raises(KeyboardInterrupt):
        train(corpus, output, recipe="duan2018", settings=settings, report=interrupt_at_step_10)
    options = ["--recipe=duan2018", *(f"--set={name}={value}" for name, value in settings.items())]
    environment = create_other_backend_environment()
    result = run_command("train", corpus, "-o", output, *options, env=environment)
    assert (result.returncode, result.stderr) == (0, b"")
    assert b"resumed at step 10" in result.stdout
