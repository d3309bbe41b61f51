import os

import pytest

import kospace
from kospace.evaluation.metrics import remove_spaces
from tests.helpers import UNSEEN, run_command
from tests.training.helpers import QUICK_SETTINGS, create_environment

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("absent_package", "expected_backend"), [("tensorflow", "PyTorch"), ("torch", "TensorFlow")]
)
def test_command_trains_with_one_framework(corpus_file, tmp_path, absent_package, expected_backend):
    (tmp_path / "sitecustomize.py").write_text(
        f"import sys\nsys.modules['{absent_package}'] = None"
    )
    search_path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    options = [f"--set={name}={value}" for name, value in QUICK_SETTINGS.items()]
    options += ["--device", "cpu", "--tensorboard", tmp_path / "logs", "-o", tmp_path / "model"]
    environment = create_environment(PYTHONPATH=search_path)
    result = run_command("train", corpus_file, *options, env=environment)
    assert (result.returncode, result.stderr) == (0, b"")
    assert result.stdout.decode().startswith(f"device: CPU, with {expected_backend} ")
    assert kospace.space(remove_spaces(UNSEEN), model=tmp_path / "model") == UNSEEN
    assert list((tmp_path / "logs" / "model").iterdir())
