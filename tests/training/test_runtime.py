from contextlib import nullcontext

import pytest

from kospace.training.runtime import use_device
from tests.helpers import assert_cli_error, invoke_cli

pytestmark = pytest.mark.slow


@pytest.fixture
def backend():
    from kospace.training.backends.interface import backend

    return backend


@pytest.mark.parametrize(
    ("device", "gpu_name", "expected"),
    [
        ("auto", None, "CPU"),
        ("auto", "Mock 100", "GPU (Mock 100)"),
        ("gpu", "Mock 100", "GPU (Mock 100)"),
        ("cpu", "Mock 100", "CPU"),
    ],
)
def test_message_names_the_selected_device(backend, monkeypatch, device, gpu_name, expected):
    calls = []
    monkeypatch.setattr(backend, "find_gpu_name", lambda: gpu_name)
    monkeypatch.setattr(backend, "use_device", lambda is_gpu: nullcontext(calls.append(is_gpu)))
    with use_device(device) as message:
        assert message == f"device: {expected}, with {backend.DESCRIPTION}"
    assert calls == [expected != "CPU"]


def test_absent_gpu_is_an_error_before_the_corpus_is_read(backend, monkeypatch, tmp_path):
    monkeypatch.setattr(backend, "find_gpu_name", lambda: None)
    result = invoke_cli("train", tmp_path / "absent.txt", "-o", tmp_path / "model", "--device=gpu")
    assert_cli_error(result, f"--device is gpu, but {backend.DESCRIPTION} finds no GPU")
    assert not list(tmp_path.iterdir())
